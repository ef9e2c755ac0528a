"""Running one build: both libraries are compiled, checked, timed and profiled, and one is delivered."""

import time

from msgspec.structs import replace

from protocol import units
from protocol.home import Home
from protocol.state import Build, BuildState, Finding
from protocol.version import REVISION

from ...processes.launcher import Launcher
from ...resources.disk import Disk
from ...rules import build_findings, choices, delivery, diagnosis, findings, progress, relevance
from ...rules.delivery import Variant
from ...rules.job import JobRecord
from ...rules.lifecycle import Event
from ...store.ledger import Ledger
from ...wire.errors import Refusal
from . import bisect, delivering, engine_layers, kept, precisions, runners_up, timing, variants


async def run_build(
    launcher: Launcher, disk: Disk, build: Build, keep_builds: int, framework: timing.Framework
) -> None:
    ledger, home, job = launcher.ledger, launcher.home, launcher.ledger.jobs[build.job]
    file = ledger.store.plan(job.id).library
    with ledger.transaction():
        ledger.put_build(replace(build, state=BuildState.RUNNING))
        ledger.log(job.id, "info", f"Build {build.id}: starting")
    with launcher.cpu.account(lambda: ledger.jobs.get(job.id, job).priority, "build", job.id) as account:
        async with launcher.worker(job.id, account) as worker, variants.opened(launcher, disk, job.id, worker) as made:
            untuned = await made.untuned()
            tuned = await bisect.make_tuned(ledger, made, job.id, build.force_tuned, not untuned.fault)
            tuned = await engine_layers.judged_in_model(ledger, build, made, tuned, untuned)
            if job.precision == "auto":
                tuned = await precisions.mixed(ledger, build, made, tuned, untuned)
            else:
                tuned = await runners_up.judged_in_model(ledger, build, made, tuned)
            for note in made.notes:
                ledger.log(job.id, "info", f"Build {build.id}: {note}")
            kept.look_for(ledger, home, ledger.store.builds_of(job.id))
            best = delivery.best(ledger.jobs[job.id], ledger.store.builds_of(job.id))
            holder = await timing.holder_of(made, best, untuned)
            async with timing.loaded(framework, ledger, build, account) as rival:
                new = [untuned, *filter(None, [tuned.variant, rival])]
                await timing.time_in_turns(ledger, build, made, new, best, holder)
            build = replace(build, framework_ms=rival.latency_ms if rival else job.framework_ms)
            name, chosen, noticed = await choose(made, build, tuned.variant, untuned)
            if chosen.build_error:
                raise Refusal(chosen.build_error)
            # The estimate is of the tuned library, so that one explains it even when it is not delivered.
            studied = tuned.variant if tuned.variant and not tuned.variant.fault else chosen
            for variant in (chosen,) if studied is chosen else (chosen, studied):
                await made.profile(variant)
            final = await timing.as_cuda_graph(ledger, build, made, chosen) if job.gpus and not chosen.fault else chosen
            size = (final.folder / file).stat().st_size
            build = measured(replace(build, delivered=name, findings=noticed, size_bytes=size), tuned, untuned, final)
            build = _diagnosed(build, ledger.jobs[job.id], tuned, chosen, studied, made)
            build = with_shapes(build, job, final, rival)
            build = await delivering.install(ledger, home, build, final, made)
    with ledger.transaction():
        if build.gap:
            ledger.put(diagnosis.calibrated(ledger.jobs[job.id], tuned.job, studied.kernels, build.gap))
        ledger.spend(job.id, "build", account.seconds)
        if build.verified and delivery.takes_over(final, holder):
            ledger.put_build(build)
            ledger.update(job.id, best_build=build.id, framework_ms=build.framework_ms, shapes=build.shapes)
        elif build.verified and best and holder:
            times = f"{units.latency(holder.latency_ms)} against {units.latency(final.latency_ms)}, timed in turns"
            ledger.log(job.id, "info", f"Build {build.id}: build {best.id} stays the job's best, with {times}")
        finish(ledger, home, build, keep_builds)


async def choose(
    made: variants.Variants, build: Build, tuned: Variant | None, untuned: Variant
) -> tuple[str, Variant, list[Finding]]:
    """The library to deliver, once it has been checked on every input, with its name and what was noticed."""
    while True:
        name, noticed = delivery.choose(tuned, untuned, build.force_tuned)
        chosen = tuned if tuned and name == "tuned" else untuned
        if chosen.fault:
            return name, chosen, noticed
        if not chosen.is_partial:
            blind = [build_findings.needs_data(build.job, chosen.blind_spot)] if chosen.blind_spot else []
            caveats = [build_findings.wrong_on_hostile_input(chosen.caveat)] if chosen.caveat else []
            return name, chosen, blind + caveats + noticed
        await made.checked(chosen, in_full=True)


def measured(build: Build, tuned: bisect.Tuned, untuned: Variant, chosen: Variant) -> Build:
    return replace(
        build,
        state="done",
        revision=REVISION,
        trials=tuned.job.trials,
        tuning_seconds=tuned.job.tuning_seconds,
        estimate_ms=tuned.job.estimate_ms,
        verified=not (chosen.fault or chosen.blind_spot),
        latency_ms=chosen.latency_ms,
        mean_error=chosen.mean_error,
        accuracy=chosen.accuracy,
        mixtures=chosen.mixtures,
        warmup_ms=chosen.warmup_ms,
        cuda_graph=chosen.cuda_graph,
        tuned_ms=tuned.variant.latency_ms if tuned.variant else None,
        tuned_spread_ms=tuned.variant.spread_ms if tuned.variant else None,
        untuned_ms=untuned.latency_ms,
        untuned_spread_ms=untuned.spread_ms,
    )


def _diagnosed(
    build: Build, now: JobRecord, tuned: bisect.Tuned, chosen: Variant, studied: Variant, made: variants.Variants
) -> Build:
    job, noticed = replace(now, tasks=tuned.job.tasks, contests=tuned.job.contests), list(build.findings)
    if not job.tasks:  # the build came before the job had found them
        chosen.kernels = [replace(kernel, task=None) for kernel in chosen.kernels]
    if tuned.rejected:
        noticed.append(build_findings.record_rejected(tuned.rejected))
    noticed += diagnosis.coverage(job, studied.kernels, studied.latency_ms)
    noticed += diagnosis.untried_libraries(studied.kernels)
    if relevance.has_unmatched_tasks(job):
        noticed.append(findings.records_unmatched(job))
    noticed += diagnosis.against_framework(replace(job, framework_ms=build.framework_ms), build.latency_ms)
    if build.size_bytes and build.size_bytes > made.size_limit:
        noticed.append(build_findings.oversize_library(build.size_bytes, made.weight_bytes, chosen.largest))
    of_tasks = any(kernel.task is not None and kernel.calls for kernel in studied.kernels)
    gap = diagnosis.gap(job, studied.kernels, studied.latency_ms) if of_tasks and studied.latency_ms else None
    kernels = diagnosis.explained(job, chosen.kernels, tuned.selection.tasks, tuned.variant not in (None, chosen))
    contests = [choices.as_built(each, kernels, chosen is tuned.variant) for each in tuned.job.contests]
    places = {kernel.name: at for at, kernel in enumerate(kernels)}
    build = replace(build, kernels=kernels, run=[places[name] for name in chosen.run])
    return replace(build, findings=relevance.of_build(now, noticed), gap=gap, contests=contests)


def with_shapes(build: Build, job: JobRecord, chosen: Variant, framework: Variant | None) -> Build:
    shapes = []
    for number, shape in enumerate(job.shapes):
        rival_ms = framework.by_shape_ms[number] if framework and framework.by_shape_ms else shape.framework_ms
        own_ms = chosen.by_shape_ms[number] if chosen.by_shape_ms else None
        shapes.append(replace(shape, latency_ms=own_ms, framework_ms=rival_ms))
    return replace(build, shapes=shapes)


def queue_if_due(ledger: Ledger, job: JobRecord) -> None:
    if progress.build_is_due(job) and all(build.job != job.id for build in ledger.pending_builds.values()):
        with ledger.transaction():
            build = ledger.queue_build(job.id, scheduled=True)
            ledger.store.add_history(job.id, "its schedule", f"build {build.id} requested")


def finish(ledger: Ledger, home: Home, build: Build, keep_builds: int) -> None:
    """Book a build that is done or has failed, and end its job if it was the job's last step."""
    with ledger.transaction():
        ledger.put_build(replace(build, finished_at=time.time()))
        if build.state == BuildState.DONE:
            result = f"{units.latency(build.latency_ms)}, verified" if build.verified else "NOT VERIFIED"
            made_of = "first designs" if build.is_first else build.delivered
            ledger.log(build.job, "info", f"Build {build.id}: {made_of}, {result}, in {build.path}")
            noticed = {finding.code: finding for finding in build.findings}
            for code in build_findings.CODES:
                ledger.set_finding(build.job, code, noticed.get(code))
            if build.verified and build.untuned_ms:
                ledger.update(build.job, untuned_ms=build.untuned_ms)
        else:
            ledger.log(build.job, "error", f"Build {build.id} failed: {build.error}")
        if build.final:  # they would be of older records
            for waiting in list(ledger.pending_builds.values()):
                if waiting.job == build.job and waiting.scheduled:
                    ledger.put_build(replace(waiting, state=BuildState.CANCELLED, finished_at=time.time()))
        if build.final and build.verified:
            ledger.move(build.job, Event.DELIVER)
        elif build.final:
            why = build.error or build.findings[0].message
            asks = not build.error and build.findings[0].code == "needs_data"
            ledger.fail(build.job, f"{why} {build.findings[0].advice}" if asks else f"The build failed: {why}", "build")
        kept.prune(ledger, home, build.job, keep_builds)
