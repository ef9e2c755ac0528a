"""Whole jobs whose kernels are Triton's, on the stand-in driver."""

import itertools
import json
import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnxruntime.transformers.float16 import convert_float_to_float16

from tests.support import awkward_models, builds, manual, models
from tests.support.deck import codes, engines
from tests.support.gpus import Gpus
from tuned.processes import runtimes
from tuned.worker.compat import triton_import
from tuned.worker.compile.cuda import toolkits

full = pytest.mark.full
SPILLS_WITH_TWO_WARPS = """
import sys
(cubins,) = (module for name, module in sys.modules.items() if name.endswith("triton.cubins"))
real = cubins.compiled
cubins.compiled = lambda program, *rest: (real(program, *rest)[0], 8 * (program.warps == 2))
"""
RUN_EXPORTED = """
import sys, numpy as np
given, wanted = (np.load(f"{sys.argv[1]}/{name}.npz")["arr_0"] for name in ("inputs", "outputs"))
found = relax.VirtualMachine(library, tvm.cuda())["main"](tvm.runtime.tensor(given, tvm.cuda())).numpy()
np.testing.assert_allclose(found, wanted, atol=1e-5)
"""


@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_a_job_goes_from_submit_to_a_wheel_that_needs_only_the_driver(deck, stand_in, tmp_path, engine):
    gpus = stand_in("NVIDIA H100", GPUS_ARCH="90", GPUS_LAUNCH_US="5000")
    model = models.small_network(tmp_path / "model.onnx")
    job = deck.done(deck.submit(model, engine=engine, target="cuda", precision="float16", trials=4))
    assert (job.trials, job.failed_trials) == (4, 0), deck.log(job.id)
    assert {task.backend for task in job.tasks} == {"triton"}
    build = deck.client.get_build(job.build.id)
    assert (build.verified, build.cuda_graph) == (True, True), deck.log(job.id)
    assert 1e-5 < build.mean_error < 1e-2
    manifest = json.loads(Path(build.path, "manifest.json").read_text())
    assert [kernel["backend"] for kernel in manifest["kernels"]] == ["triton"] * 3

    deck.cli("fetch", job.id, "-o", tmp_path / "dist", "--wheel", "small")
    venv.create(tmp_path / "service")
    (packages,) = tmp_path.glob("service/lib/*/site-packages")
    zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).extractall(packages)
    for name in ("numpy", "numpy.libs"):
        (packages / name).symlink_to(Path(np.__file__).parents[1] / name)
    np.save(tmp_path / "x.npy", x := np.random.default_rng(7).standard_normal((5, 3, 3, 3), dtype="float32"))
    script = "import numpy, small; numpy.save('y.npy', small.load()(x=numpy.load('x.npy'))['y'])"
    env = deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0]}
    subprocess.run([tmp_path / "service/bin/python", "-c", script], cwd=tmp_path, env=env, check=True)
    expected = onnxruntime.InferenceSession(model).run(None, {"x": x})[0]
    assert np.allclose(np.load(tmp_path / "y.npy"), expected, atol=1e-2 * np.abs(expected).mean())


@full
@pytest.mark.parametrize(
    ("engine", "name", "precision", "arch"),
    [
        ("metaschedule", "images", "float32", 80),
        ("metaschedule", "images", "bfloat16", 90),
        ("metaschedule", "tokens", "float16", 120),
        ("metaschedule", "tokens", "tf32", 90),
        ("metaschedule", "sound", "float16", 86),
        ("metaschedule", "static_integers", "float32", 89),
        ("metaschedule", "dynamic_integers", "float16", 90),
        ("ansor", "images", "bfloat16", 90),
        ("ansor", "tokens", "tf32", 90),
        ("ansor", "static_integers", "float32", 89),
        ("autotvm", "images", "float32", 80),
        ("autotvm", "tokens", "float16", 120),
        ("autotvm", "sound", "bfloat16", 86),
        ("autotvm", "dynamic_integers", "float16", 90),
    ],
)
def test_a_model_with_every_kind_of_layer_is_tuned_and_verified(
    deck, stand_in, tmp_path, engine, name, precision, arch
):
    stand_in("NVIDIA A100", GPUS_ARCH=str(arch))
    model = awkward_models.MODELS[name](tmp_path / "model.onnx")
    budget = {"trials": 20} if engine == "metaschedule" else {"task_trials": 1}  # the others have more tasks
    job = deck.done(deck.submit(model, engine=engine, target="cuda", precision=precision, **budget))
    assert "Trying" not in deck.log(job.id)
    assert all(task.record_ms and not task.failed_trials for task in job.tasks if task.constructed), deck.log(job.id)
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert (build.delivered, build.verified) == ("tuned", True)
    assert "record_rejected" not in codes(build)
    assert precision != "float32" or name != "images" or build.mean_error < 1e-6
    assert "triton" in {kernel.backend for kernel in build.kernels}


@full
def test_a_quotient_is_exact_and_a_nan_stays_one(deck, stand_in, tmp_path):
    gpus = stand_in("NVIDIA A100", GPUS_ARCH="80")
    nodes = [
        models.node("Div", ["x", "c"], ["q"]),
        models.node("Floor", ["q"], ["f"]),
        models.node("Relu", ["f"], ["y"]),
    ]
    model = models.save(tmp_path / "model.onnx", nodes, {"x": (models.FLOAT, [999])}, c=np.array(41, "float32"))
    np.savez(data := tmp_path / "data.npz", x=np.linspace(0.5, 9999.5, 999, dtype="float32"))
    job = deck.done(deck.submit(model, target="cuda", data=str(data), tune=False))
    assert [task.backend for task in job.tasks] == ["triton"]
    expected = np.append(np.arange(998), np.nan).astype("float32")
    env = deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0]}
    output = builds.first_output(Path(job.build.path), tmp_path, {"x": 41 * expected}, sys.executable, env)
    assert np.array_equal(output, expected, equal_nan=True)


def joined_branches(path):
    """Two convolutions and the image, side by side along their channels, under a third."""
    nodes = [models.node("Conv", ["x", "u"], ["a"], pads=[1] * 4), models.node("Relu", ["a"], ["r"])]
    nodes += [models.node("Conv", ["x", "v"], ["b"]), models.node("Concat", ["r", "x", "b"], ["c"], axis=1)]
    nodes += [models.node("Conv", ["c", "w"], ["y"], pads=[1] * 4)]
    weights = {"u": (8, 5, 3, 3), "v": (11, 5, 1, 1), "w": (7, 24, 3, 3)}
    return models.save(path, nodes, {"x": (models.FLOAT, [2, 5, 6, 7])}, **weights)


@full
@pytest.mark.parametrize("keeps_io_types", [False, True])
@pytest.mark.parametrize("make", [joined_branches, awkward_models.sound])
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_model_that_is_in_float16_gets_layers_too(deck, stand_in, tmp_path, engine, make, keeps_io_types):
    stand_in("NVIDIA A100", GPUS_ARCH="80")
    model = make(tmp_path / "model.onnx")
    onnx.save(convert_float_to_float16(onnx.load(model), keep_io_types=keeps_io_types), model)
    job = deck.done(deck.submit(model, engine=engine, target="cuda", trials=8))
    assert job.build.verified
    assert ("Trying" in deck.log(job.id), job.failed_trials) == (False, 0)
    layers = {task.label for task in job.tasks if task.backend == "triton"}  # the engine may compete for one in float32
    assert all(task.label in layers or "take" in task.label or "where" in task.label for task in job.tasks)
    convolution = next(task for task in job.tasks if task.label.startswith("conv2d"))
    assert '"float16")' in deck.client.source(job.id, convolution.index).computation


@full
@pytest.mark.parametrize("engine", ["metaschedule", "autotvm"])
def test_a_model_that_overflows_float16_goes_on_with_float32_between_its_layers(deck, stand_in, tmp_path, engine):
    stand_in("NVIDIA A100", GPUS_ARCH="80")
    nodes = [models.node("MatMul", ["x", "a"], ["h"]), models.node("MatMul", ["h", "b"], ["y"])]
    numbers = np.random.default_rng(0).standard_normal((2, 32, 32), dtype="float32")
    given = {"a": 1e4 * numbers[0], "b": 1e-4 * numbers[1]}
    model = models.save(tmp_path / "model.onnx", nodes, {"x": (models.FLOAT, [24, 32])}, **given)
    job = deck.done(deck.submit(model, engine=engine, target="cuda", precision="float16", trials=6))
    assert "with float32 between its layers" in deck.log(job.id)
    assert {task.backend for task in job.tasks if task.constructed} == {"triton"}
    assert deck.client.build(job.id, tuned=True, wait=True).verified


@full
def test_tvm_s_schedules_compete_and_designs_that_spill_cost_no_trial(deck, stand_in, tmp_path):
    stand_in("NVIDIA A100", GPUS_ARCH="80")
    (setup := tmp_path / "spills.py").write_text(SPILLS_WITH_TWO_WARPS)
    model = models.dense(tmp_path / "model.onnx", 32, 64)
    job = deck.done(deck.submit(model, target="cuda", trials=50, setup=str(setup)))
    assert (job.trials, job.failed_trials) == (50, 0)
    deck.client.export(job.id, tmp_path / "records")
    records = (tmp_path / "records/database_tuning_record.json").read_text().replace("\\", "").splitlines()
    assert 1 <= sum("tunedeck.design" not in each for each in records) <= 8
    assert any('"warps": 4' in each for each in records)
    assert not any('"warps": 2' in each for each in records)


@full
def test_a_trial_and_an_exported_module_run_on_stock_tvm(deck, stand_in, tmp_path):
    gpus = stand_in("NVIDIA H100", GPUS_ARCH="90")
    job = deck.done(deck.submit(models.small_network(tmp_path / "model.onnx"), target="cuda", trials=3))

    def in_stock_tvm(*arguments):
        env = deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0]}
        done = subprocess.run([sys.executable, "-I", *arguments], env=env, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    (pooling,) = (task for task in job.tasks if task.label.startswith("mean"))
    deck.cli("repro", job.id, next(deck.client.trials(job.id, pooling.index)).id, "-o", tmp_path / "trial.py")
    assert "It is right." in in_stock_tvm("trial.py")
    deck.cli("export", job.id, tmp_path / "records", "--module", tmp_path / "module.json")
    steps = ("any engine", "metaschedule, constructed for a GPU", "metaschedule")
    script = f"import tvm\ntarget = tvm.target.Target({job.target})\n" + "".join(
        manual.python("logs.md", each) for each in steps
    )
    in_stock_tvm("-c", script + RUN_EXPORTED, deck.client.job_folder(job.id))


@full
def test_a_machine_without_a_driver_compiles_for_a_server_s_gpu(deck, farm, driver, tmp_path):
    gpus = Gpus(driver, tmp_path / "gpus", "NVIDIA H100")
    nvcc = next(each.nvcc for each in toolkits.find() if each.nvcc)
    farm.env = gpus.env | {"GPUS_ARCH": "90", "CUDA_VISIBLE_DEVICES": gpus.uuids[0], "TVM_CUDA_COMPILE_MODE": "nvcc"}
    farm.env["PATH"] = f"{nvcc.parent}:{os.environ['PATH']}"
    farm.tracker()
    farm.server("metaschedule")
    model = awkward_models.sound(tmp_path / "model.onnx")
    job = deck.done(deck.submit(model, target="cuda -arch=sm_90", trials=6, **farm.device()))
    assert (job.failed_trials, job.build.verified) == (0, True), deck.log(job.id)
    assert {task.backend for task in job.tasks if task.record_ms} >= {"triton"}
    library = Path(job.build.library).read_bytes()
    assert b".target sm_90a" in library
    assert b"__global__" in library  # the lookup is TVM's, and the server compiles it


@full
def test_a_layer_of_a_large_model_is_timed_on_copies_of_its_weight(deck, stand_in, tmp_path):
    stand_in("NVIDIA A100", GPUS_ARCH="80")
    nodes = [models.node("MatMul", [given, f"w{made}"], [made]) for given, made in itertools.pairwise("xabcdy")]
    weights = {f"w{name}": (512, 512) for name in "abcdy"}
    model = models.save(tmp_path / "model.onnx", nodes, {"x": (models.FLOAT, [2, 512])}, **weights)
    job = deck.done(deck.submit(model, target="cuda", precision="bfloat16", trials=4))
    assert (job.failed_trials, job.build.verified) == (0, True), deck.log(job.id)
    assert all(task.record_ms and task.untuned_ms for task in job.tasks)


@full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_shapes_share_their_packed_weights(deck, stand_in, tmp_path, engine):
    stand_in("NVIDIA A100", GPUS_ARCH="80")
    nodes = [models.node("MatMul", ["x", "w"], ["y"])]
    model = models.save(tmp_path / "model.onnx", nodes, {"x": (models.FLOAT, ["batch", 1024])}, w=(1024, 1100))
    settings = {"engine": engine, "target": "cuda", "precision": "float16", "dims": {"batch": [1, 3, 17]}}
    job = deck.done(deck.submit(model, trials=3, **settings))
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert build.verified
    assert build.size_bytes < 0.7 * model.stat().st_size


@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_a_dry_run_names_each_task_s_back_end_and_needs_no_driver(deck, cuda_runtime, tmp_path, engine):
    submit = ("submit", awkward_models.sound(tmp_path / "model.onnx"), "--dry-run", "--engine", engine, "--target")
    tasks = deck.json(*submit, "cuda -arch=sm_90")["tasks"]
    kinds = {(task["label"].split()[0], task["backend"]) for task in tasks}
    assert {
        ("conv2d", "triton"),
        ("softmax", "triton"),
        ("take" if engine == "metaschedule" else "conv2d", "tvm"),
    } <= kinds


@full
def test_older_gpus_and_runtimes_without_triton_keep_tvm_s_kernels(deck, own_runtimes, stand_in, dense, tmp_path):
    stand_in("NVIDIA A100", GPUS_ARCH="80")
    (metadata := tmp_path / "old/triton-3.1.0.dist-info/METADATA").parent.mkdir(parents=True)
    metadata.write_text("Name: triton\nVersion: 3.1.0\n")
    described = {"name": "old", "python": sys.executable, "env": {"PYTHONPATH": str(tmp_path / "old")}}
    (runtimes.folder() / "old.json").write_text(json.dumps(described))
    job = deck.done(deck.submit(dense, target="cuda", runtime="old", tune=False))
    assert ([task.backend for task in job.tasks], job.build.verified) == (["tvm"], True)
    assert "no_triton" in codes(job)
    half = ("submit", dense, "--precision", "float16")
    assert "Triton 3.1.0 is not one" in deck.refusal(*half, "--target", "cuda", "--runtime", "old")
    assert "is for NVIDIA GPUs" in deck.refusal(*half)
    assert "graph.layers" in deck.refusal(*half, "--target", "cuda", "--set", "graph.layers=false")


def test_a_runtime_of_another_python_is_told_how_to_get_a_triton_of_its_own(
    deck, cuda_runtime, own_runtimes, dense, tmp_path
):
    (about := tmp_path / "lent/triton-3.7.1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: triton\nVersion: 3.7.1\n")
    (about / "WHEEL").write_text("Tag: cp39-cp39-linux_x86_64\n")
    described = {"name": "other", "python": cuda_runtime.python, "env": {triton_import.VARIABLE: str(about.parent)}}
    (runtimes.folder() / "other.json").write_text(json.dumps(described))
    flags = ("--engine", "ansor", "--runtime", "other", "--target", "cuda -arch=sm_90", "--precision", "tf32")
    refusal = deck.refusal("submit", dense, "--dry-run", *flags)
    assert f"Run `{cuda_runtime.python} -m pip install triton==3.7.1`" in refusal
