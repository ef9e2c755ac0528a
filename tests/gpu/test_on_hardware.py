"""`make test-gpu`: the whole path on this machine's GPUs, which nobody else may be using.

RUNTIME may name a build of TVM 0.19 with CUDA.
"""

import contextlib
import os
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

from tests.support import builds, models
from tests.support.deck import ENGINES, until
from tuned.devices import nvml

pytestmark = [pytest.mark.full, pytest.mark.skipif(not nvml.read(), reason="this machine has no NVIDIA GPU")]
HOLD_A_CONTEXT = "import sys, tvm; held = tvm.runtime.empty((1,), device=tvm.cuda()); sys.stdin.read()"


@pytest.fixture
def gpu(deck):
    return next(device.gpu for device in deck.client.devices() if device.gpu)


@contextlib.contextmanager
def stranger(gpu):
    env = os.environ | {"CUDA_VISIBLE_DEVICES": gpu.uuid}
    with subprocess.Popen([sys.executable, "-c", HOLD_A_CONTEXT], env=env, stdin=subprocess.PIPE):
        yield


@pytest.mark.parametrize("engine", ENGINES)
def test_a_model_is_tuned_built_and_verified(deck, gpu, tmp_path, engine):
    runtime = None if engine == "metaschedule" else os.environ.get("RUNTIME") or pytest.skip("RUNTIME is not set")
    settings = {"engine": engine, "runtime": runtime, "target": "cuda", "gpus": gpu.model, "trials": 48}
    job = deck.done(deck.submit(models.convnet(tmp_path / "convnet.onnx"), **settings), timeout=580)
    assert job.target["arch"] == gpu.arch
    assert job.failed_trials < job.trials / 2
    assert deck.client.build(job.id, tuned=True, wait=True).verified


def test_a_job_gives_way_to_a_stranger_a_drain_and_a_pause_and_its_library_runs_alone(deck, gpu, mlp, tmp_path):
    job = deck.submit(mlp, target="cuda", gpus=gpu.uuid, trials=10_000)

    def waits(words):
        deck.when(job, lambda found: any(words in each.message for each in found.findings))

    deck.goes_on(job)
    with stranger(gpu):
        waits("is in use by process")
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

    build = deck.client.build(job, tuned=True, wait=True)
    deck.cli("cancel", job)
    reference = onnxruntime.InferenceSession(mlp)
    x = np.random.default_rng(0).standard_normal(reference.get_inputs()[0].shape, dtype="float32")
    output = builds.first_output(build.path, tmp_path, {"x": x}, env=os.environ | {"CUDA_VISIBLE_DEVICES": gpu.uuid})
    assert np.allclose(output, reference.run(None, {"x": x})[0], atol=1e-4)


def test_a_server_times_on_its_gpu(deck, gpu, farm, dense):
    farm.env = {"CUDA_VISIBLE_DEVICES": gpu.uuid}
    farm.tracker()
    farm.server("metaschedule")
    job = deck.done(deck.submit(dense, target=f"cuda -arch={gpu.arch}", trials=8, **farm.device()))
    assert job.failed_trials < job.trials / 2
    assert job.build.verified
