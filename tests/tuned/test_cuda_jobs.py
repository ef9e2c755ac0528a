"""Whole CUDA jobs on the stand-in driver, and what is refused before one begins."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from tests.support import builds, manual, models, served
from tests.support.deck import engines
from tuned.processes import runtimes
from tuned.worker.compile.cuda import toolkits

full = pytest.mark.full


def small_mlp(path):
    """Its first product has 32 rows, from which AutoTVM has a second template."""
    nodes = [models.node("MatMul", ["x", "a"], ["h"]), models.node("Sigmoid", ["h"], ["s"])]
    nodes += [models.node("ReduceMax", ["s"], ["m"], axes=[1]), models.node("Sub", ["s", "m"], ["y"])]
    return models.save(path, nodes, {"x": (models.FLOAT, [32, 16])}, a=(16, 8))


@pytest.mark.parametrize("engine", engines("autotvm"))
def test_a_job_is_tuned_and_its_cuda_graph_runs_from_its_folder(deck, stand_in, tmp_path, engine):
    gpus = stand_in("NVIDIA A10", "NVIDIA T4", GPUS_LAUNCH_US="20000")  # which a graph's kernels are spared
    model = small_mlp(tmp_path / "model.onnx")
    job = deck.done(deck.submit(model, engine=engine, target="cuda", gpus=0, trials=8))
    build = deck.client.build(job.id, tuned=True, wait=True) if job.build.delivered != "tuned" else job.build
    assert (job.runtime, job.trials, job.failed_trials) == (runtimes.usual_for(engine, "cuda"), 8, 0)
    assert (job.framework, job.framework_gpu) == ("onnxruntime on the CPU", None)
    assert "onnxruntime has no CUDA provider" in deck.log(job.id)
    assert (build.verified, build.cuda_graph) == (True, True)
    assert json.loads(Path(build.path, "manifest.json").read_text())["cuda_graph"]
    assert not gpus.contexts(1)
    kernels = deck.client.get_build(build.id).kernels
    assert len(kernels) > 1 and all(kernel.calls == 1 and kernel.ms for kernel in kernels)
    if engine == "autotvm":  # the faster template gets the calls
        assert [task.name for task in job.tasks] == ["dense_small_batch.gpu", "dense_large_batch.gpu"]
        (used,) = (task for task in job.tasks if not task.unused)
        fastest_record = min(job.tasks, key=lambda task: task.record_ms)
        assert used.best_ms <= fastest_record.record_ms
        assert [kernel.task for kernel in kernels if kernel.source == "tuned"] == [fastest_record.index]

    moved = shutil.copytree(build.path, tmp_path / "moved")
    inputs = {"x": np.random.default_rng(7).standard_normal((32, 16), dtype="float32")}
    python = runtimes.find(runtimes.usual_for(engine)).python  # TVM 0.19 with no plug-in of its own
    output = builds.first_output(moved, tmp_path, inputs, python, deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[1]})
    assert np.allclose(output, onnxruntime.InferenceSession(model).run(None, inputs)[0], atol=1e-5)
    assert gpus.contexts(1)


@full
def test_long_sums_of_few_results_are_split_among_blocks(deck, stand_in, tmp_path):
    stand_in("NVIDIA A10", GPUS_LAUNCH_US="20000")
    nodes = [models.node("Conv", ["x", "w", "b"], ["h"], pads=[1] * 4), models.node("Relu", ["h"], ["r"])]
    nodes += [models.node("Flatten", ["r"], ["f"]), models.node("MatMul", ["f", "a"], ["y"])]
    given = {"w": (20, 32, 3, 3), "b": (20,), "a": (180, 12)}
    model = models.save(tmp_path / "model.onnx", nodes, {"x": (models.FLOAT, [2, 32, 3, 3])}, **given)
    job = deck.done(deck.submit(model, target="cuda", tasks={"only": ["conv2d", "matmul"]}, trials=2))
    tuned = [task for task in job.tasks if task.record_ms]
    assert len(tuned) == 2
    assert all("rfactor" in deck.client.source(job.id, task.index).schedule for task in tuned)
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert (build.verified, build.cuda_graph) == (True, True)
    assert sum(kernel.source == "tuned" for kernel in build.kernels) == 2


@full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_cuda_graph_that_is_slower_is_not_delivered(deck, stand_in, tmp_path, engine):
    stand_in("NVIDIA A10", GPUS_GRAPH_US="300000")
    job = deck.done(deck.submit(small_mlp(tmp_path / "model.onnx"), engine=engine, target="cuda", tune=False))
    assert (job.build.verified, job.build.cuda_graph) == (True, False)
    assert "as a CUDA graph, and" in deck.log(job.id)


@full
def test_a_model_whose_shapes_depend_on_its_data_is_delivered_kernel_by_kernel(deck, stand_in, tmp_path):
    gpus = stand_in("NVIDIA A10")
    model = models.data_dependent(tmp_path / "model.onnx")
    job = deck.done(deck.submit(model, target="cuda", tune=False))
    assert (job.build.verified, job.build.cuda_graph) == (True, False)
    assert "as a CUDA graph it" in deck.log(job.id)
    requests = [{"x": np.random.default_rng(seed).standard_normal((4, 16), "float32")} for seed in range(3)]
    env = deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0], "GPUS_LAZY": "1"}
    for inputs, answer in zip(
        requests, served.served(sys.executable, job.best_path, requests, tmp_path, env), strict=True
    ):
        served.assert_same(answer, served.expected(model, inputs))


@pytest.mark.parametrize("engine", engines("ansor"))
def test_a_dry_run_needs_no_gpu(deck, cuda_runtime, dense, engine):
    submit = ("submit", dense, "--dry-run", "--engine", engine, "--set", "graph.layers=false", "--target")
    (task,) = deck.json(*submit, "cuda -arch=sm_120")["tasks"]
    assert "64→64" in task["label"]
    assert "do not know the architecture sm_999" in deck.refusal(*submit, "cuda -arch=sm_999")
    assert not deck.client.jobs()


@pytest.mark.parametrize(
    ("engine", "fix"),
    [("metaschedule", "Install driver 580"), pytest.param("ansor", "runtime install tvm-0.19-cuda", marks=full)],
)
def test_an_old_driver_is_named_at_submit(deck, stand_in, dense, engine, fix):
    stand_in("NVIDIA A10", GPUS_CUDA="12040")
    refusal = deck.refusal("submit", dense, "--engine", engine, "--target", "cuda")
    assert "too old: it runs CUDA 12.4" in refusal
    assert fix in refusal
    assert not deck.client.jobs()


@full
def test_code_that_the_gpu_cannot_load_is_found_at_submit(deck, stand_in, dense):
    """It compiles, so only running it shows that the GPU is an sm_75."""
    stand_in("NVIDIA A10")
    refusal = deck.refusal("submit", dense, "--target", "cuda -arch=sm_90", "--cuda-compiler", "nvrtc")
    assert "With nvrtc of CUDA" in refusal
    assert "The GPU does not run code for sm_90" in refusal


@full
def test_a_toolkit_that_lacks_a_header_is_named_or_passed_over(deck, own_runtimes, dense, tmp_path):
    whole = next(each for each in toolkits.find() if each.library("libnvrtc.so.*") and each.nvcc)
    broken = tmp_path / "toolkit"
    shutil.copytree(whole.root / "include", broken / "include", ignore=shutil.ignore_patterns("mma.h"))
    api = broken / "include/cuda_runtime_api.h"  # of a version of its own, so that no other toolkit borrows its NVRTC
    api.write_text(f"#define CUDART_VERSION 13990\n#undef CUDART_VERSION\n{api.read_text()}")
    (broken / "lib").symlink_to(whole.library("libnvrtc.so.*").parent)
    base = own_runtimes[runtimes.MANAGED_CUDA].python
    for name, others in (("alone", {toolkits.PACKAGES_VARIABLE: ""}), ("beside", {})):
        env = {"CUDA_PATH": str(broken)} | others
        (runtimes.folder() / f"{name}.json").write_text(json.dumps({"name": name, "python": base, "env": env}))
    submit = ("submit", dense, "--dry-run", "--engine", "ansor", "--target", "cuda -arch=sm_90")
    submit += ("--cuda-compiler", "nvrtc", "--runtime")
    assert deck.json(*submit, "beside")["tasks"]
    if any(each.library("libnvrtc.so.*") for each in toolkits.find() if "site-packages" not in each.root.parts):
        pytest.skip("this machine's own toolkit has an NVRTC, which would be used")
    refusal = deck.refusal(*submit, "alone")
    assert "mma.h" in refusal
    assert "A header is missing. Run `pip install 'tunedeck[cuda]'`" in refusal


@full
def test_doctor_runs_its_kernels_in_the_daemon_s_environment(deck, stand_in):
    def on_gpu(status):
        checks = deck.json("doctor", status=status)["checks"]
        return {check["name"]: check for check in checks if check["name"].endswith("on NVIDIA A10")}

    gpus = stand_in("NVIDIA A10")
    assert [check["status"] for check in on_gpu(0).values()] == ["ok", "ok"]
    assert gpus.contexts(0) and not deck.home.daemon_pid()
    deck.env["GPUS_CUDA"] = "12040"
    deck.cli("daemon", "start")
    del deck.env["GPUS_CUDA"]
    check = on_gpu(1)["kernel in default on NVIDIA A10"]
    assert check["status"] == "problem"
    assert "Install driver 580" in check["fix"]


@full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_trial_becomes_a_script_that_runs_on_the_gpu(deck, stand_in, dense, tmp_path, engine):
    gpus = stand_in("NVIDIA A10")
    job = deck.when(deck.submit(dense, engine=engine, target="cuda"), lambda found: found.trials)
    deck.client.pause(job.id)
    deck.cli("repro", job.id, next(deck.client.trials(job.id)).id, "-o", script := tmp_path / "trial.py")
    env = deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0]}
    done = subprocess.run([runtimes.find(job.runtime).python, "-I", script], env=env, capture_output=True, text=True)
    assert "It runs." in done.stdout, done.stderr


@full
def test_a_product_rounds_to_bfloat16_on_tensor_cores(deck, stand_in, tmp_path):
    gpus = stand_in("NVIDIA A100", GPUS_ARCH="80")
    model = models.dense(tmp_path / "model.onnx", 32, 64)
    job = deck.done(deck.submit(model, target="cuda", precision="bfloat16", graph={"layers": False}, trials=1))
    assert not job.failed_trials, deck.log(job.id)
    assert "wmma_compute_bfloat16" in deck.client.source(job.id, 0).schedule
    build = deck.client.build(job.id, tuned=True, wait=True)
    assert (build.delivered, build.verified) == ("tuned", True)
    assert 1e-4 < build.mean_error < 1e-2

    def in_stock_tvm(*arguments):
        env = deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0]}
        done = subprocess.run([sys.executable, "-I", *arguments], env=env, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    deck.cli("repro", job.id, next(deck.client.trials(job.id)).id, "-o", tmp_path / "trial.py")
    assert "It is right." in in_stock_tvm("trial.py")
    deck.client.export(job.id, tmp_path / "records")
    registering = manual.python("logs.md", "metaschedule, bfloat16 on a GPU")
    reading = "from tvm.s_tir.meta_schedule.database import JSONDatabase; print(len(JSONDatabase(work_dir='records')))"
    assert in_stock_tvm("-c", registering + reading) == "1\n"
