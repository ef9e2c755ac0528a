"""Whole jobs with cuBLASLt and cuDNN, on their stand-ins."""

import json
import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from tests.support import manual, models
from tests.support.deck import codes, engines
from tests.support.gpus import WITH_PTX, Gpus
from tests.support.vendor_libraries import FILES, library_path
from tuned.worker.compile.cuda import toolkits

full = pytest.mark.full
IMAGE = (2, 8, 4, 4)


@pytest.fixture
def with_libraries(stand_in, driver, vendor_packages):
    """Makes a GPU on which every kernel takes a while, unless it is a library's."""

    def make(**variables):
        variables = {"GPUS_ARCH": "90", "GPUS_KERNEL_US": "5000"} | variables
        return stand_in("NVIDIA H100", LD_LIBRARY_PATH=library_path(vendor_packages, driver), **variables)

    return make


def network(path):
    """A convolution with a bias and ReLU, a pooling, and a product with a sigmoid, which no library fuses."""
    nodes = [models.node("Conv", ["x", "w", "b"], ["h"], pads=[1] * 4), models.node("Relu", ["h"], ["r"])]
    nodes += [models.node("GlobalAveragePool", ["r"], ["p"]), models.node("Flatten", ["p"], ["f"])]
    nodes += [models.node("MatMul", ["f", "a"], ["m"]), models.node("Sigmoid", ["m"], ["y"])]
    return models.save(path, nodes, {"x": (models.FLOAT, IMAGE)}, w=(16, 8, 3, 3), b=(16,), a=(16, 11))


def product(path, rows=8):
    return models.save(path, [models.node("MatMul", ["x", "a"], ["y"])], {"x": (models.FLOAT, [rows, 32])}, a=(32, 16))


def manifest_of(deck, job):
    return json.loads(Path(deck.client.get_build(job.build.id).path, "manifest.json").read_text())


def backends_of(deck, job):
    return sorted(kernel["backend"] for kernel in manifest_of(deck, job)["kernels"])


@full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_offloaded_layers_go_from_submit_to_a_wheel_that_needs_the_libraries(
    deck, with_libraries, driver, vendor_packages, tmp_path, engine
):
    gpus = with_libraries()
    model = network(tmp_path / "model.onnx")
    settings = {"engine": engine, "target": "cuda", "libraries": ["cublas:offload", "cudnn:offload"]}
    job = deck.done(deck.submit(model, precision="float16", trials=4, **settings))
    assert job.failed_trials == 0, deck.log(job.id)
    assert sorted(task.backend for task in job.tasks) == backends_of(deck, job) == ["cublas", "cudnn", "triton"]
    assert (job.build.verified, manifest_of(deck, job)["cuda_graph"]) == (True, True), deck.log(job.id)
    assert "untried_libraries" not in codes(job)

    deck.cli("fetch", job.id, "-o", tmp_path / "dist", "--wheel", "small")
    venv.create(tmp_path / "service")
    (packages,) = tmp_path.glob("service/lib/*/site-packages")
    zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).extractall(packages)
    about = next(packages.glob("small-*/METADATA")).read_text()
    assert "Requires-Dist: nvidia-cublas>=13.1,<14\nRequires-Dist: nvidia-cudnn-cu13>=9.19,<10\n" in about
    for name in ("numpy", "numpy.libs"):
        (packages / name).symlink_to(Path(np.__file__).parents[1] / name)
    np.save(tmp_path / "x.npy", x := np.random.default_rng(7).standard_normal(IMAGE, dtype="float32"))
    script = "import numpy, small; print('loading'); model = small.load(); print('loaded'); x = numpy.load('x.npy')"
    script += "; numpy.save('y.npy', [model(x=-x)['y'], small.load()(x=x)['y'], model(x=x)['y']][1:])"
    env = deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0], "LD_LIBRARY_PATH": str(driver)}

    def serve():
        command = [tmp_path / "service/bin/python", "-c", script]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    refused = serve()
    assert refused.stdout == "loading\n"
    assert "OSError: The build calls cuBLASLt" in refused.stderr
    assert "pip install 'nvidia-cublas>=13.1,<14'" in refused.stderr
    (packages / "nvidia").symlink_to(vendor_packages / "nvidia")
    assert serve().stderr == ""
    expected = onnxruntime.InferenceSession(model).run(None, {"x": x})[0]
    assert np.allclose(np.load(tmp_path / "y.npy"), expected, atol=2e-3)

    runtime = packages / "small/runtime"
    command = ["cc", "example.c", "-L.", "-ltunedeck", f"-Wl,-rpath,{runtime}", "-o", "example"]
    subprocess.run(command, cwd=runtime, check=True)
    example = [runtime / "example", runtime.parent]
    assert "The build calls cuBLASLt" in subprocess.run(example, env=env, capture_output=True, text=True).stderr
    subprocess.run(example, env=env | {"LD_LIBRARY_PATH": library_path(vendor_packages, driver)}, check=True)


@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_a_library_that_is_faster_wins_its_layer(deck, with_libraries, tmp_path, engine):
    with_libraries()
    settings = {"engine": engine, "target": "cuda", "task_trials": 2, "libraries": ["cublas"]}
    job = deck.done(deck.submit(product(tmp_path / "model.onnx"), **settings))
    assert [task.backend for task in job.tasks] == ["triton", *["tvm"] * (engine != "metaschedule")]
    assert (job.failed_trials, job.build.verified, backends_of(deck, job)) == (0, True, ["cublas"]), deck.log(job.id)
    assert [each["file"] for each in manifest_of(deck, job)["nvidia_libraries"]] == ["libcublasLt.so.13"]


@full
@pytest.mark.parametrize(
    ("variables", "causes"),
    [({"GPUS_LIBRARY_US": "50000"}, set()), ({"GPUS_LIBRARY_ERROR": "0.01"}, {"wrong_answer"})],
    ids=["slow", "wrong"],
)
def test_a_library_that_is_slow_or_wrong_loses_and_is_not_needed(deck, with_libraries, tmp_path, variables, causes):
    with_libraries(**variables)
    job = deck.done(deck.submit(product(tmp_path / "model.onnx"), target="cuda", trials=4, libraries=["cublas"]))
    assert {trial.cause for trial in deck.client.trials(job.id) if trial.cause} == causes
    assert (job.build.verified, backends_of(deck, job)) == (True, ["triton"])
    assert manifest_of(deck, job)["nvidia_libraries"] == []


@full
def test_missing_ranks_cost_no_trial_and_the_others_work_without_tunedeck(deck, with_libraries, tmp_path):
    gpus = with_libraries()
    job = deck.done(deck.submit(product(tmp_path / "m.onnx"), target="cuda", trials=50, libraries=["cublas:offload"]))
    assert (job.trials, job.failed_trials, job.end_reason) == (4, 0, "exhausted")

    deck.cli("repro", job.id, next(deck.client.trials(job.id)).id, "-o", tmp_path / "trial.py")
    env = deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0]}
    subprocess.run([sys.executable, "-I", tmp_path / "trial.py"], env=env, cwd=tmp_path, check=True)
    deck.cli("export", job.id, tmp_path / "records", "--module", tmp_path / "module.json")
    steps = ("any engine", "metaschedule, constructed for a GPU", "metaschedule")
    script = [f"import tvm\ntarget = tvm.target.Target({job.target})", *(manual.python("logs.md", s) for s in steps)]
    script.append("library.export_library('exported.so')")
    subprocess.run([sys.executable, "-I", "-c", "\n".join(script)], env=env, cwd=tmp_path, check=True)
    assert " T __tvm_ffi_tunedeck_cublas\n" in subprocess.check_output(["nm", tmp_path / "exported.so"], text=True)

    # Its records are of no use to a job without the library.
    other = deck.done(deck.submit(tmp_path / "m.onnx", target="cuda", trials=1))
    assert (other.build.verified, backends_of(deck, other)) == (True, ["triton"])


@full
def test_shapes_share_a_library_and_its_weights(deck, with_libraries, tmp_path):
    with_libraries()
    model = product(tmp_path / "model.onnx", "rows")
    flags = ["--target", "cuda", "--trials", "4", "--dim", "rows=3,8", "--library", "cublas:offload", "--json"]
    job = deck.done(json.loads(deck.cli("submit", model, *flags).stdout)["id"])
    assert (job.build.verified, backends_of(deck, job)) == (True, ["cublas", "cublas"]), deck.log(job.id)


@full
def test_installed_libraries_that_were_not_asked_for_are_pointed_out(deck, with_libraries, tmp_path):
    with_libraries()
    job = deck.done(deck.submit(network(tmp_path / "model.onnx"), target="cuda", trials=3, libraries=["cublas"]))
    (finding,) = (each for each in job.findings if each.code == "untried_libraries")
    kernels = manifest_of(deck, job)["kernels"]
    (convolution,) = (kernel for kernel in kernels if kernel["untried"])
    share = convolution["ms"] / sum(kernel["ms"] for kernel in kernels)
    assert f"cudnn for layers that take {share:.0%} of the time" in finding.message
    assert "`--library cudnn`" in finding.advice


@full
def test_a_library_that_is_not_installed_is_refused(deck, stand_in, dense):
    if any(Path(entry, "nvidia", FILES["cudnn"]).exists() for entry in sys.path):
        pytest.skip("this Python has NVIDIA's own cuDNN")
    stand_in("NVIDIA H100", GPUS_ARCH="90")
    assert "pip install 'tunedeck[vendor]'" in deck.refusal("submit", dense, "--target", "cuda", "--library", "cudnn")


@full
def test_a_driver_for_cuda_12_cannot_have_them(deck, with_libraries, dense):
    with_libraries(GPUS_CUDA="12040")
    submit = ("submit", dense, "--engine", "ansor", "--target", "cuda -arch=sm_90", "--library", "cublas")
    (no_gpus := dense.parent / "no-gpus").mkdir()
    deck.env["GPUS"] = str(no_gpus)  # or the runtime, which is for CUDA 13, would be refused first
    assert "cuBLASLt needs a driver for CUDA 13" in deck.refusal(*submit, "--dry-run")


@full
def test_a_server_needs_the_library_and_the_daemon_does_not(deck, farm, driver, vendor_packages, tmp_path, monkeypatch):
    board = Gpus(driver, tmp_path / "gpus", "Orin")
    farm.env = board.env | {"CUDA_VISIBLE_DEVICES": board.uuids[0], "GPUS_ARCH": "87"}
    farm.env["LD_LIBRARY_PATH"] = library_path(vendor_packages, driver)
    nvcc = next(each.nvcc for each in toolkits.find() if each.nvcc)
    farm.env |= {"TVM_CUDA_COMPILE_MODE": "nvcc", "PATH": f"{nvcc.parent}:{os.environ['PATH']}"}
    for name, value in WITH_PTX.items():
        monkeypatch.setenv(name, value)
    farm.tracker()
    farm.server("metaschedule")
    settings = {"target": "cuda -arch=sm_87", "trials": 50, "threads": 1, "libraries": ["cublas:offload"]}
    job = deck.done(deck.submit(product(tmp_path / "model.onnx"), **settings, **farm.device()))
    assert (job.trials, job.failed_trials) == (4, 0), deck.log(job.id)
    assert (job.build.verified, backends_of(deck, job)) == (True, ["cublas"])
