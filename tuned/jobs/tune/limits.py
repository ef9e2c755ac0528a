"""Measuring the peak and the bandwidth of a job's CPU, and from them the least time that each task could take."""

from msgspec.structs import replace

from protocol.state import Limits

from ...processes.devices.pool import Use
from ...rules import headroom, timeouts
from ...store.ledger import Ledger
from ...wire.tuning import CompileProbes, Kernel, TimeKernel
from .stages import Stages, TrialFailed

TIMINGS = 2  # of each probe, of which the fastest counts


async def measure(ledger: Ledger, job: int, stages: Stages) -> None:
    if ledger.jobs[job].limits or not headroom.is_worth_measuring(ledger.jobs[job]):
        return

    async def billions_a_second(kernel: Kernel, amount: float) -> float:
        use = Use(timeouts.UNTUNED, in_quiet=True, size=kernel.size, suspect=str(kernel.path))
        timings = [(await stages.on_device(lambda: TimeKernel(kernel), use)).result for _ in range(TIMINGS)]
        return round(amount / min(timing.seconds for timing in timings) / 1e9, 1)

    try:
        probes, _ = await stages.in_compiler(CompileProbes(stages.path("probe")), None, timeouts.UNTUNED)
        limits = Limits(
            gflops={kind: await billions_a_second(*probe) for kind, probe in probes.arithmetic.items()},
            weights_gb_s=await billions_a_second(*probes.weights),
            cache_gb_s=await billions_a_second(*probes.cache),
        )
    except TrialFailed as failure:
        ledger.log(job, "info", f"The CPU's peak and bandwidth cannot be measured: {failure}")
        return
    pairs = zip(ledger.jobs[job].tasks, probes.demands, strict=True)
    tasks = [replace(task, limit_ms=headroom.limit_ms(demand, limits)) for task, demand in pairs]
    ledger.update(job, limits=limits, tasks=tasks)
