"""Which GPUs `submit` gives a job, and which it refuses."""

import asyncio
import shutil

import pytest

from protocol import TunedeckError
from protocol.spec import DeviceSpec, JobSpec, ModelSpec
from tests.support import ledgers
from tests.support.gpus import EXCLUSIVE, PROHIBITED
from tuned.jobs.submit.placement import local_gpus
from tuned.resources.gpu_inventory import Gpus


@pytest.fixture
def place(gpus, tmp_path):
    def placed(names=(), variable=None, target="cuda", dry_run=False, **env):
        env |= {} if variable is None else {"CUDA_VISIBLE_DEVICES": variable}
        spec = JobSpec(model=ModelSpec(path="m.onnx"), target=target, device=DeviceSpec(gpus=list(names)))
        return [gpu.index for gpu in local_gpus(spec, Gpus(ledger.store), env, dry_run)]

    with ledgers.opened(tmp_path / "store") as ledger:
        yield placed


@pytest.mark.parametrize(
    ("setting", "words"),
    [({"mig": 1}, "GPU 0 is split into MIG .* -mig 0"), ({"mode": PROHIBITED}, "GPU 0 .*PROHIBITED")],
)
def test_an_unfit_gpu_is_passed_over_or_refused_by_name(gpus, place, setting, words):
    gpus.set(0, **setting)
    gpus.set(1, mode=EXCLUSIVE)
    assert place(["a10"]) == place(variable="0,1") == [1]
    for choice in ({"names": [0, 1]}, {"variable": "0"}):
        with pytest.raises(TunedeckError, match=words):
            place(**choice)


def test_a_mig_instance_is_refused_by_name_wherever_it_is_named(place, monkeypatch):
    for choice in ({"names": ["MIG-1a2b"]}, {"variable": "MIG-1a2b"}):
        with pytest.raises(TunedeckError, match="MIG-1a2b is a MIG instance"):
            place(**choice)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "MIG-3c4d")
    with pytest.raises(TunedeckError, match="MIG-3c4d is a MIG instance"):
        place()


def test_the_submitter_s_numbers_are_in_cuda_s_order(gpus, place):
    gpus.set(2, speed=1)
    assert place(variable="0") == [2]
    assert place(variable="2,1,7,0") == [1, 0]
    assert place(variable=f"{gpus.uuids[1]},1") == [1, 0]
    assert place(variable="0", CUDA_DEVICE_ORDER="PCI_BUS_ID") == [0]
    assert place([2]) == place([2], variable="0") == [2]  # --gpu has nvidia-smi's numbers
    assert not any(gpus.contexts(index) for index in range(3))


def test_the_daemon_and_the_submitter_each_have_their_own_order(gpus, place, monkeypatch):
    gpus.set(2, speed=1)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2")
    assert place() == place(variable="1", CUDA_DEVICE_ORDER="PCI_BUS_ID") == [1]
    monkeypatch.setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
    assert place() == place(variable="0") == [2]


def test_the_daemon_s_numbers_keep_their_gpus_when_another_is_lost(gpus, tmp_path, monkeypatch):
    gpus.set(2, speed=1)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    with ledgers.opened(tmp_path / "store") as ledger:
        known = Gpus(ledger.store)
        shutil.rmtree(tmp_path / "gpus/2-T4")
        asyncio.run(known.refresh())
    assert (list(known.found), len(known.hidden)) == ([gpus.uuids[0]], 1)


def test_cuda_is_asked_only_if_its_order_can_differ_and_its_failure_is_told(gpus, place, tmp_path, monkeypatch):
    monkeypatch.setenv("GPUS_INIT_ERROR", "999")
    assert place(variable=gpus.uuids[1]) == place(variable="1", CUDA_DEVICE_ORDER="PCI_BUS_ID") == [1]
    with pytest.raises(TunedeckError, match=r"cannot say which GPUs .*cuInit gave error 999"):
        place(variable="1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    with pytest.raises(TunedeckError, match="cuInit gave error 999"):
        place()
    shutil.rmtree(tmp_path / "gpus/2-T4")
    assert place(variable="1") == [1]


def test_a_dry_run_needs_a_gpu_or_an_architecture(place):
    assert place([2], dry_run=True) == [2]
    for target in ("cuda -arch=sm_90", {"kind": "cuda", "arch": "sm_90"}, "nvidia/nvidia-h100"):
        assert place(variable="", target=target, dry_run=True) == []
    with pytest.raises(TunedeckError, match='Give one: --target "cuda -arch=sm_90"'):
        place(variable="", dry_run=True)
    with pytest.raises(TunedeckError, match="leaves no GPU"):
        place(variable="", target="cuda -arch=sm_90")


def test_in_a_slurm_job_only_its_gpus_are_used(place, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "8")
    with pytest.raises(TunedeckError, match="a Slurm job that has no GPU"):
        place()
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "64")
    assert place(["a10"]) == [0, 1]
    monkeypatch.setenv("SLURM_JOB_GPUS", "1")
    assert place() == [1]
    monkeypatch.setenv("SLURM_JOB_GPUS", "4,5,6")  # a cgroup shows them as 0 to 2
    assert place(["a10"]) == [0, 1]
