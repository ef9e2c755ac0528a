"""Where a job's kernels run, and what part of that device each job is due."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from protocol.spec import JobSpec, parse_tracker
from protocol.state import Job

from ..wire.runtime import Server
from .lifecycle import is_held, wants_worker


@dataclass(frozen=True)
class LocalCpu:
    threads: int


@dataclass(frozen=True)
class LocalGpus:
    """Those in the job's `gpus`."""


Placement = LocalCpu | LocalGpus | Server


def placement_of(job: Job) -> Placement:
    if job.is_remote:
        key, _, tracker = job.device.rpartition("@")
        return Server(*parse_tracker(tracker), key, job.threads)
    return LocalCpu(job.threads) if job.device == "cpu" else LocalGpus()


def cores_to_time(job: Job) -> int:
    """Of this machine's. Another device needs one, to drive it."""
    return job.threads if isinstance(placement_of(job), LocalCpu) else 1


def is_native(job: Job, spec: JobSpec) -> bool:
    """Whether its code may use every instruction of the CPU that it was submitted on."""
    return not job.is_remote and (spec.target if job.device == "cpu" else spec.host or "native") == "native"


def shares(jobs: Iterable[Job], cores: int) -> dict[int, float]:
    """For each running job, the part of the time in which it is due all of its device: its threads, or its GPUs."""
    running = [job for job in jobs if wants_worker(job) and not is_held(job)]
    found = _cpu_shares([job for job in running if isinstance(placement_of(job), LocalCpu) and not job.cluster], cores)
    parts = {job.id: _devices(job) for job in running if job.id not in found}
    demand: Counter[str] = Counter()
    for job in running:
        demand.update(dict.fromkeys(parts.get(job.id, ()), job.priority))
    for job in running:
        if job.id in parts:
            found[job.id] = sum(job.priority / demand[part] for part in parts[job.id]) / len(parts[job.id])
    return found


def _devices(job: Job) -> list[str]:
    return [f"{job.device} in {job.cluster}"] if job.cluster and not job.is_remote else job.gpus or [job.device]


def _cpu_shares(jobs: list[Job], cores: int) -> dict[int, float]:
    """Every job can use more cores than its threads, to search and compile, so none leaves its part to others."""
    total = sum(job.priority for job in jobs)
    return {job.id: min(1.0, cores * job.priority / total / job.threads) for job in jobs}
