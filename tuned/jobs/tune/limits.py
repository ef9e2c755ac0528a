"""Measuring the peak and the bandwidth of a job's CPU, and from them the least time that each task could take."""

import asyncio

from msgspec.structs import replace

from protocol.state import JobState, Limits

from ...processes.devices.pool import Use
from ...rules import headroom, timeouts
from ...store.ledger import Ledger
from ...wire.tuning import CompileProbes, Kernel, TimeKernel
from .stages import Stages, TrialFailed

TIMINGS = 2  # of each probe, of which the fastest counts
FIRST_REPEAT_SECONDS = 45.0  # of tuning, which is before the first forecast
LOOK_SECONDS = 2.0


class Gauge:
    """A shared machine may be slow for minutes. A task keeps its fastest timing, so the limits keep theirs too."""

    def __init__(self, ledger: Ledger, job: int) -> None:
        self._ledger, self._id, self._due_seconds = ledger, job, FIRST_REPEAT_SECONDS

    async def measure_first(self, stages: Stages) -> None:
        job = self._ledger.jobs[self._id]
        if not job.limits and headroom.is_worth_measuring(job):
            await self._measure(stages)

    async def keep_measuring(self, stages: Stages) -> None:
        """Each time that the tuning time has doubled."""
        while await stages.worker.account.active.wait():
            job = self._ledger.jobs.get(self._id)
            if job and job.limits and job.stage == JobState.TUNING and job.tuning_seconds >= self._due_seconds:
                self._due_seconds = 2 * job.tuning_seconds
                await self._measure(stages)
            await asyncio.sleep(LOOK_SECONDS)

    async def _measure(self, stages: Stages) -> None:
        try:
            probes, _ = await stages.in_compiler(CompileProbes(stages.path("probe")), None, timeouts.UNTUNED)
            limits = Limits(
                gflops={kind: await _billions_a_second(stages, *probe) for kind, probe in probes.arithmetic.items()},
                weights_gb_s=await _billions_a_second(stages, *probes.weights),
                cache_gb_s=await _billions_a_second(stages, *probes.cache),
            )
        except TrialFailed as failure:
            self._ledger.log(self._id, "info", f"The CPU's peak and bandwidth cannot be measured: {failure}")
            return
        job = self._ledger.jobs[self._id]
        limits = headroom.highest(job.limits or limits, limits)
        pairs = zip(job.tasks, probes.demands, strict=True)
        tasks = [replace(task, limit_ms=headroom.limit_ms(demand, limits)) for task, demand in pairs]
        self._ledger.update(self._id, limits=limits, tasks=tasks)


async def _billions_a_second(stages: Stages, kernel: Kernel, amount: float) -> float:
    use = Use(timeouts.UNTUNED, in_quiet=True, size=kernel.size, suspect=str(kernel.path))
    timings = [(await stages.on_device(lambda: TimeKernel(kernel), use)).result for _ in range(TIMINGS)]
    return round(amount / min(timing.seconds for timing in timings) / 1e9, 1)
