"""The load of the host and of its GPUs over the last hour, and the memory and the disk that each job takes."""

import asyncio
import statistics
import time
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import psutil

from protocol.paths import bytes_in
from protocol.state import JobUsage, Load, Usage

from ..processes.launcher import Launcher
from ..processes.worker import Worker

STEP_SECONDS, STEPS = 30, 120
LOOKS = 6  # at each GPU in a step, because NVML tells only of the last second
JOBS_SECONDS = 5  # for which the jobs' figures are good
HOST = "host"

_Sample = tuple[float | None, float | None]  # how busy, and how full


class UsageMeter:
    """Jobs are measured only while someone asks, because that reads their processes' pages and their folders."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._steps: deque[dict[str, _Sample]] = deque(maxlen=STEPS)
        self._looks: list[dict[str, _Sample]] = []  # of the step that is under way
        self._jobs: dict[int, JobUsage] = {}
        self._is_asked = asyncio.Event()

    async def keep_loads(self) -> None:
        psutil.cpu_percent()  # each call gives the load since the one before
        while True:
            await asyncio.sleep(STEP_SECONDS / LOOKS)
            self._looks.append(self._look())
            if len(self._looks) == LOOKS:
                self._steps.append(_mean(self._looks))
                self._looks = []

    async def measure_jobs(self) -> None:
        while await self._is_asked.wait():
            began = time.monotonic()
            folders = {job: self._launcher.home.job_folder(job) for job in self._launcher.ledger.jobs}
            self._jobs = await asyncio.to_thread(_measured, folders, dict(self._launcher.workers))
            self._is_asked.clear()
            await asyncio.sleep(max(JOBS_SECONDS, 20 * (time.monotonic() - began)))

    def usage(self) -> Usage:
        """The jobs' figures are those that the request before this one called for."""
        self._is_asked.set()
        steps = [*self._steps, *([_mean(self._looks)] if self._looks else [])][-STEPS:]
        gpus = self._launcher.gpu_leases.gpus.found
        loads = []
        for name, title in ({HOST: "Host"} | {uuid: f"GPU {gpu.index}" for uuid, gpu in gpus.items()}).items():
            samples = [step.get(name, (None, None)) for step in steps]
            loads.append(Load(name=name, title=title, busy=[a for a, _ in samples], memory=[b for _, b in samples]))
        jobs = {job: own for job, own in self._jobs.items() if job in self._launcher.ledger.jobs}
        return Usage(step_seconds=STEP_SECONDS, loads=loads, jobs=jobs)

    def _look(self) -> dict[str, _Sample]:
        samples: dict[str, _Sample] = {HOST: (psutil.cpu_percent() / 100, psutil.virtual_memory().percent / 100)}
        for uuid, gpu in self._launcher.gpu_leases.gpus.found.items():
            samples[uuid] = gpu.load, (gpu.memory_mb or 0) / gpu.total_memory_mb if gpu.total_memory_mb else None
        return samples


def _mean(looks: Collection[Mapping[str, _Sample]]) -> dict[str, _Sample]:
    def of(values: Iterable[float | None]) -> float | None:
        known = [each for each in values if each is not None]
        return round(statistics.fmean(known), 2) if known else None

    by_name = {name: [look[name] for look in looks if name in look] for each in looks for name in each}
    return {name: (of(a for a, _ in own), of(b for _, b in own)) for name, own in by_name.items()}


def _measured(folders: Mapping[int, Path], workers: Mapping[Worker, int]) -> dict[int, JobUsage]:
    memory = defaultdict[int, float](float)
    for worker, job in workers.items():
        memory[job] += worker.memory_mb()
    return {job: JobUsage(memory_mb=memory[job], disk_mb=bytes_in(folder) / 2**20) for job, folder in folders.items()}
