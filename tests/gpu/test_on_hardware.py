"""`make test-gpu`: the whole path on this machine's GPUs. RUNTIME may name a build of TVM 0.19 with CUDA."""

import os

import pytest

from tests.support import models
from tests.support.deck import ENGINES
from tuned.devices import nvml

pytestmark = [pytest.mark.full, pytest.mark.skipif(not nvml.read(), reason="this machine has no NVIDIA GPU")]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_model_is_tuned_built_and_verified(deck, tmp_path, engine):
    runtime = None if engine == "metaschedule" else os.environ.get("RUNTIME") or pytest.skip("RUNTIME is not set")
    first = next(device.gpu for device in deck.client.devices() if device.gpu)
    settings = {"engine": engine, "runtime": runtime, "target": "cuda", "gpus": first.model, "trials": 48}
    job = deck.done(deck.submit(models.convnet(tmp_path / "convnet.onnx"), **settings), timeout=580)
    assert job.target["arch"] == first.arch
    assert job.failed_trials < job.trials / 2
    assert deck.client.build(job.id, tuned=True, wait=True).verified
