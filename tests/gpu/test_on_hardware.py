"""`make test-gpu`: the whole path on this machine's GPUs, which nobody else may be using."""

import contextlib
import os
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

from tests.support import builds, models
from tests.support.deck import ROOT, until
from tuned.compiler.backends.vendor.libraries import LIBRARIES
from tuned.processes import runtimes
from tuned.resources import nvml
from tuned.worker.compile.cuda import toolkits
from tuned.worker.run_library import load_nvidia_library

pytestmark = [pytest.mark.full, pytest.mark.skipif(not nvml.read(), reason="this machine has no NVIDIA GPU")]
HOLD_A_CONTEXT = """
import sys
from tuned.worker.compat.tvm_import import import_tvm
held = import_tvm().runtime.empty((1,), device=import_tvm().cuda())
sys.stdin.read()
"""


def require_runtime(name):
    if name not in runtimes.runtimes():
        pytest.skip(f"the runtime {name} is not installed")


@contextlib.contextmanager
def stranger(gpu):
    env = os.environ | {"CUDA_VISIBLE_DEVICES": gpu.uuid}
    with subprocess.Popen([sys.executable, "-c", HOLD_A_CONTEXT], env=env, cwd=ROOT, stdin=subprocess.PIPE):
        yield


@pytest.mark.parametrize(("engine", "compiler"), [("metaschedule", "nvcc"), ("ansor", None), ("autotvm", None)])
def test_a_model_is_tuned_built_and_verified(deck, gpu, tmp_path, engine, compiler):
    """Its kernels are TVM's own. Where no compiler is named, NVRTC is tried first."""
    require_runtime(runtimes.usual_for(engine, "cuda"))
    model = models.convolution(tmp_path / "convolution.onnx")
    settings = {"engine": engine, "cuda_compiler": compiler, "target": "cuda", "gpus": gpu.model}
    job = deck.submit(model, trials=10_000, graph={"layers": False}, **settings)
    found = deck.when(job, lambda found: found.tasks and all(task.record_ms for task in found.tasks))
    deck.client.pause(job)
    assert found.target["arch"] == gpu.arch
    assert found.failed_trials < found.trials / 2
    build = deck.client.build(job, tuned=True, wait=True)
    assert build.verified
    assert "ms as a CUDA graph" in deck.log(job)

    x = np.random.default_rng(0).standard_normal((1, 32, 12, 12), dtype="float32")
    env, python = os.environ | {"CUDA_VISIBLE_DEVICES": gpu.uuid}, runtimes.find(found.runtime).python
    output = builds.first_output(build.path, tmp_path, {"x": x}, python, env)
    assert np.allclose(output, onnxruntime.InferenceSession(model).run(None, {"x": x})[0], atol=1e-3)


def test_a_job_gives_way_to_a_stranger_a_drain_and_a_pause(deck, gpu, dense):
    job = deck.submit(dense, target="cuda", gpus=gpu.uuid, trials=10_000)

    def waits(words):
        deck.when(job, lambda found: any(words in each.message for each in found.findings))

    deck.goes_on(job)
    with stranger(gpu):
        waits("is in use")
    deck.goes_on(job)
    deck.cli("drain", gpu.index)
    waits("is drained")
    until(lambda: not nvml.users(gpu.uuid))
    deck.cli("undrain", gpu.index)
    deck.goes_on(job)
    deck.client.pause(job)
    until(lambda: not nvml.users(gpu.uuid))
    deck.client.resume(job)
    deck.goes_on(job)


def test_a_server_times_on_its_gpu(deck, gpu, farm, dense):
    require_runtime(runtimes.MANAGED)  # for the tracker
    folders = [str(folder) for toolkit in toolkits.find() for folder in toolkit.library_folders]
    libraries = ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), *folders]))  # a plain TVM looks nowhere else
    farm.env = {"CUDA_VISIBLE_DEVICES": gpu.uuid, "LD_LIBRARY_PATH": libraries}
    farm.tracker()
    farm.server("metaschedule")
    job = deck.done(deck.submit(dense, target=f"cuda -arch={gpu.arch}", trials=8, **farm.device()))
    assert job.failed_trials < job.trials / 2
    assert job.build.verified


@pytest.mark.parametrize("precision", ["float32", "tf32", "float16", "bfloat16"])
@pytest.mark.parametrize(("library", "make"), [("cublas", models.mlp), ("cudnn", models.convolution)])
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_nvidias_libraries_give_right_answers(deck, gpu, tmp_path, engine, library, make, precision):
    require_runtime(runtimes.usual_for(engine, "cuda"))
    if not load_nvidia_library(LIBRARIES[library].file) or int(gpu.arch[3:]) < 80:
        pytest.skip("it needs the extra `vendor`, and a GPU from sm_80")
    settings = {"target": "cuda", "gpus": gpu.model, "precision": precision, "libraries": [f"{library}:offload"]}
    job = deck.done(deck.submit(make(tmp_path / "model.onnx"), engine=engine, trials=12, **settings))
    build = deck.client.get_build(job.build.id)
    assert (job.failed_trials, build.verified) == (0, True), deck.log(job.id)
    assert library in {kernel.backend for kernel in build.kernels}, deck.log(job.id)
