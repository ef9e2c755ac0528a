"""Timing a build's libraries in turns with each other, the job's best so far, the framework and a CUDA graph."""

import contextlib
import copy
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from protocol import units
from protocol.errors import TunedeckError
from protocol.state import Build
from protocol.version import REVISION

from ...resources.claims import Account
from ...rules import delivery
from ...rules.delivery import Variant
from ...rules.diagnosis import NOTICEABLE_MS
from ...rules.faster import is_faster
from ...rules.job import JobRecord
from ...store.ledger import Ledger
from ..latency import ShapeSampler
from .variants import Variants

TIMINGS = 6  # at most, while the machine is slow
GRAPH_ALLOWANCE = 0.02  # a CUDA graph may be this much slower, since it leaves the host free

Framework = Callable[[Account, JobRecord, Callable[[str], None]], AbstractAsyncContextManager[ShapeSampler]]


@contextlib.asynccontextmanager
async def loaded(framework: Framework, ledger: Ledger, build: Build, account: Account) -> AsyncIterator[Variant | None]:
    """The model in its framework, if that runs on the job's own device and takes long enough to be worth loading."""
    job, rival = ledger.jobs[build.job], None

    def say(text: str) -> None:
        ledger.log(job.id, "info", f"Build {build.id}: {text}")

    async with contextlib.AsyncExitStack() as stack:
        if (job.rival_ms or 0) >= NOTICEABLE_MS:
            try:
                sampler = await stack.enter_async_context(framework(account, job, say))
                rival = Variant(Path(), warmup_ms=job.framework_ms, sampler=sampler)
            except TunedeckError as error:
                say(f"{job.framework} keeps its earlier timing: {error}")
        yield rival


async def holder_of(made: Variants, best: Build | None, untuned: Variant) -> Variant | None:
    """The library of the job's best build, checked as the new ones are. One of an earlier release gives way.

    So does a mixture of precisions, as the job's limit on accuracy may have changed since.
    """
    if not (best and best.path and best.revision == REVISION) or best.accuracy:
        return None
    if best.delivered == "untuned" and not best.cuda_graph:
        return untuned
    if best.is_first:  # the new build has the same library to fall back on
        return None
    return await made.checked(Variant(Path(best.path), cuda_graph=best.cuda_graph))


async def time_in_turns(
    ledger: Ledger, build: Build, made: Variants, new: list[Variant], best: Build | None, holder: Variant | None
) -> None:
    """`new` starts with the untuned one. One that was timed before shows when the machine is slow."""
    variants = [*new, holder] if holder and holder is not new[0] else new
    yardstick, before_ms, same = new[0], ledger.jobs[build.job].untuned_ms, "the untuned model"
    if best and holder and delivery.is_yardstick(best):
        yardstick, before_ms, same = holder, best.latency_ms, f"build {best.id}"
    timings = []
    for _ in range(1 if any(each.sampler for each in new) else TIMINGS):  # the framework is slowed alike
        await made.time(variants)
        if not (factor := delivery.slowdown(yardstick.latency_ms, before_ms)):
            return
        timings.append((factor, [(each.latency_ms, each.turns_ms) for each in variants]))
    factor, quietest = min(timings, key=lambda timing: timing[0])
    for variant, (latency_ms, turns_ms) in zip(variants, quietest, strict=True):
        variant.latency_ms, variant.turns_ms = latency_ms, turns_ms
    slow = f"{same} takes {factor:.2f} times as long as it did, so the machine has become slower"
    ledger.log(build.job, "warning", f"Build {build.id}: {slow}")


async def as_cuda_graph(ledger: Ledger, build: Build, made: Variants, plain: Variant) -> Variant:
    """Its twin that launches its kernels as one graph, if that is right and no slower."""
    twin, rival = await made.as_cuda_graph(plain), copy.copy(plain)
    if twin.fault:
        ledger.log(build.job, "warning", f"Build {build.id}: as a CUDA graph it {twin.fault}")
        return plain
    await made.time([rival, twin])
    assert twin.latency_ms and rival.latency_ms and plain.latency_ms
    twin.latency_ms *= plain.latency_ms / rival.latency_ms  # as if it had been timed with the others
    times = f"{units.latency(twin.latency_ms)} as a CUDA graph, and {units.latency(plain.latency_ms)} kernel by kernel"
    ledger.log(build.job, "info", f"Build {build.id}: {times}")
    return plain if is_faster([plain.latency_ms], [twin.latency_ms], by=GRAPH_ALLOWANCE) else twin
