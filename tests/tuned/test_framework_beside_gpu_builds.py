"""The framework's turns beside builds on a GPU. torch has no CUDA here, so the model gives it the stand-in's."""

import asyncio
from unittest.mock import AsyncMock, MagicMock

import pytest

from tests.support.gpus import EXCLUSIVE
from tuned.jobs.compare.gpu_guest import NOT_IN_TURNS, GpuGuest
from tuned.jobs.latency import SAMPLES

# Each process's first samples, which it takes alone, say 4 ms. Those after them say 2 ms.
MODEL = f"""
import ctypes, itertools, os, torch
from importlib import import_module

def on_gpu(source, tensors, uuid):
    os.environ["CUDA_VISIBLE_DEVICES"] = uuid
    assert not ctypes.CDLL("libcuda.so.1").cudaSetDevice(0)
    taken, main = itertools.count(), import_module("tunedeck_child.intake.main")
    main.seconds_per_call = lambda *_: 0.004 if next(taken) < {SAMPLES} else 0.002

def make():
    import_module("tunedeck_child.intake.from_torch")._on_gpu = on_gpu
    return torch.nn.Linear(8, 8), torch.randn(1, 8)
"""


@pytest.mark.parametrize(
    ("mode", "framework_ms"), [(0, 2), pytest.param(EXCLUSIVE, 4, marks=pytest.mark.full)], ids=["default", "exclusive"]
)
def test_it_takes_turns_with_the_builds_where_the_gpu_allows_two_contexts(deck, stand_in, tmp_path, mode, framework_ms):
    gpus = stand_in("NVIDIA A10")
    gpus.set(0, mode=mode)
    (path := tmp_path / "model.py").write_text(MODEL)
    submitted = deck.client.submit(f"{path}:make", engine="autotvm", target="cuda", tune=False)
    assert (submitted.framework, submitted.framework_ms) == ("torch on the GPU", 4)

    job = deck.done(submitted.id)
    assert job.framework_ms == framework_ms
    assert (NOT_IN_TURNS in deck.log(job.id)) == (mode == EXCLUSIVE)

    compared = deck.client.compare(job.id).models[0]
    assert compared.framework_ms == framework_ms
    assert compared.notes == ([NOT_IN_TURNS] if mode == EXCLUSIVE else [])
    assert not gpus.refusals(0)


def test_a_sample_that_someone_disturbed_is_taken_again():
    leases, notes = MagicMock(), []
    leases.leased().__aenter__.return_value = MagicMock(counts=AsyncMock(side_effect=[False, True]))
    intake = MagicMock(is_gone=False, call=AsyncMock(side_effect=[0.009, 0.002]))
    guest = GpuGuest(leases, MagicMock(), intake, 1, notes.append, [0.004])
    assert asyncio.run(guest.sample(0)) == 0.002
    assert not notes
