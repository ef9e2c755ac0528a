"""Delivering the untuned model as a job's first build, from the worker that has just built and checked it."""

from msgspec.structs import replace

from protocol.home import Home
from protocol.state import Build, BuildState

from ...rules import build_findings, choices, diagnosis
from ...rules.delivery import Variant
from ...store.ledger import Ledger
from ..latency import ROUGH_SAMPLES
from . import builder, delivering, timing
from .bisect import Tuned
from .selection import Selection
from .variants import Variants


def pending(ledger: Ledger, job: int) -> Build | None:
    """A build that waits for a job which has no records yet is the same as its first."""
    return next((each for each in ledger.pending_builds.values() if each.job == job and not each.force_tuned), None)


async def deliver(ledger: Ledger, home: Home, number: int, made: Variants, untuned: Variant, keep_builds: int) -> None:
    """It is checked as any build is, but only roughly timed, and not profiled."""
    with ledger.transaction():
        if not (build := pending(ledger, number)):
            build = ledger.queue_build(number, scheduled=True)
            ledger.store.add_history(number, "its first designs", f"build {build.id} requested")
        ledger.put_build(replace(build, state=BuildState.RUNNING))
    build = replace(build, is_first=True)
    await made.time([untuned], ROUGH_SAMPLES)
    name, chosen, noticed = await builder.choose(made, build, None, untuned)
    job = ledger.jobs[number]
    plan = ledger.store.plan(number)
    final = await timing.as_cuda_graph(ledger, build, made, chosen) if job.gpus and not chosen.fault else chosen
    size = (final.folder / plan.library).stat().st_size
    if size > made.size_limit:
        noticed.append(build_findings.oversize_library(size, made.weight_bytes, chosen.largest))
    kernels = diagnosis.explained(job, chosen.kernels, set(), passed_over=False)
    contests = [choices.as_built(each, kernels, False) for each in job.contests]
    build = replace(build, delivered=name, findings=noticed, size_bytes=size, kernels=kernels, contests=contests)
    build = builder.measured(build, Tuned(Selection(job, [], [], []), None, [], job), untuned, final)
    build = builder.with_shapes(replace(build, framework_ms=job.framework_ms), job, final, None)
    build, folder = await delivering.packed(job, plan, build, final, made)
    if build.id not in ledger.pending_builds:  # it was made apart while the job was paused
        return
    build = delivering.placed(home, plan, build, folder)
    with ledger.transaction():
        ledger.update(number, shapes=build.shapes)
        builder.finish(ledger, home, build, keep_builds)
        if build.verified:
            ledger.log(number, "info", f"`tunedeck fetch {number} -o DIR` copies that first build. Tuning goes on")
