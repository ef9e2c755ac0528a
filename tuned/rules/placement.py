"""Where a job's kernels run, and what part of that device each job is due."""

from collections import Counter
from collections.abc import Iterable

from protocol.spec import JobSpec
from protocol.state import JobFacts

from .job import JobRecord
from .lifecycle import is_held, wants_worker


def cores_to_time(job: JobRecord) -> int:
    """Of this machine's. Another device needs one, to drive it."""
    return job.threads if job.is_on_cpu else 1


def is_native(job: JobFacts, spec: JobSpec) -> bool:
    """Whether its code may use every instruction of the CPU that it was submitted on."""
    return not spec.is_remote and (spec.target if job.is_on_cpu else spec.host or "native") == "native"


def shares(jobs: Iterable[JobRecord], cores: int) -> dict[int, float]:
    """For each running job, the part of the time in which it is due all of its device: its threads, or its GPUs."""
    running = [job for job in jobs if wants_worker(job) and not is_held(job)]
    found = _cpu_shares([job for job in running if job.is_on_cpu and not job.cluster], cores)
    parts = {job.id: _devices(job) for job in running if job.id not in found}
    demand: Counter[str] = Counter()
    for job in running:
        demand.update(dict.fromkeys(parts.get(job.id, ()), job.priority))
    for job in running:
        if job.id in parts:
            found[job.id] = sum(job.priority / demand[part] for part in parts[job.id]) / len(parts[job.id])
    return found


def _devices(job: JobRecord) -> list[str]:
    return [f"{job.device} in {job.cluster}"] if job.cluster and not job.is_remote else job.gpus or [str(job.device)]


def _cpu_shares(jobs: list[JobRecord], cores: int) -> dict[int, float]:
    """Every job can use more cores than its threads, to search and compile, so none leaves its part to others."""
    total = sum(job.priority for job in jobs)
    return {job.id: min(1.0, cores * job.priority / total / job.threads) for job in jobs}
