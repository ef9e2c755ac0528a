"""Running one build: both libraries are compiled, checked, timed and profiled, and one is delivered."""

import copy
import functools
import shutil
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from protocol.state import ENDED, Build, Job

from .. import findings
from ..decide import delivery, diagnosis, progress
from ..decide.delivery import Variant
from ..ledger import Ledger
from ..worker.errors import Refusal
from ..workshop import Workshop
from . import build_findings, culprits, libraries

TIMINGS = 6  # at most, while the machine is slow
_NOT_IN_MANIFEST = (
    "id",
    "job",
    "state",
    "final",
    "scheduled",
    "force_tuned",
    "error",
    "path",
    "library",
    "finished_at",
)


async def run_build(shop: Workshop, build: Build) -> None:
    ledger, job = shop.ledger, shop.ledger.jobs[build.job]
    file = ledger.store.plan(job.id).library
    with ledger.transaction():
        ledger.put_build(replace(build, state="running"))
        ledger.log(job.id, "info", f"Build {build.id}: starting")
    with shop.cpu.claim(lambda: ledger.jobs.get(job.id, job).priority, "build", job.id) as claim:
        async with libraries.opened(shop, job.id, claim) as made:
            untuned = await made.untuned()
            tuned = await culprits.make_tuned(ledger, made, job.id, build.force_tuned, not untuned.fault)
            for note in made.notes:
                ledger.log(job.id, "info", f"Build {build.id}: {note}")
            await _time(ledger, build, made, tuned.variant, untuned)
            name, noticed = delivery.choose(tuned.variant, untuned, build.force_tuned)
            chosen = tuned.variant if tuned.variant and name == "tuned" else untuned
            if chosen.build_error:
                raise Refusal(chosen.build_error)
            # The estimate is of the tuned library, so that one explains it even when it is not delivered.
            studied = tuned.variant if tuned.variant and not tuned.variant.fault else chosen
            for variant in (chosen,) if studied is chosen else (chosen, studied):
                await made.profile(variant)
            final = await _as_cuda_graph(ledger, build, made, chosen) if job.gpus and not chosen.fault else chosen
            size = (final.folder / file).stat().st_size
            build = _measured(replace(build, delivered=name, findings=noticed, size_bytes=size), tuned, untuned, final)
            build = _diagnosed(build, ledger.jobs[job.id], tuned, chosen, studied, made)
            build = await _install(shop, build, final, made)
    with ledger.transaction():
        if build.gap:
            ledger.put(diagnosis.calibrated(ledger.jobs[job.id], tuned.job, studied.kernels, build.gap))
        ledger.spend(job.id, "build", claim.seconds)
        finish(shop, build)


async def _time(
    ledger: Ledger, build: Build, made: libraries.Libraries, tuned: Variant | None, untuned: Variant
) -> None:
    """A library that was timed before shows when the machine is slow, as a busy neighbour's guest is."""
    variants, yardstick, before_ms = (
        [untuned, tuned] if tuned else [untuned],
        untuned,
        ledger.jobs[build.job].untuned_ms,
    )
    if earlier := delivery.yardstick(ledger.store.builds_of(build.job)):
        yardstick = await made.checked(Variant(Path(earlier.path or ""), cuda_graph=earlier.cuda_graph))
        before_ms = earlier.latency_ms
        variants.append(yardstick)
    timings = []
    for _ in range(TIMINGS):
        await made.time(variants)
        if not (factor := delivery.slowdown(yardstick.latency_ms, before_ms)):
            break
        timings.append((factor, [(each.latency_ms, each.spread_ms) for each in variants]))
    else:
        factor, quietest = min(timings, key=lambda timing: timing[0])
        for variant, (latency_ms, spread_ms) in zip(variants, quietest, strict=True):
            variant.latency_ms, variant.spread_ms = latency_ms, spread_ms
        same = f"build {earlier.id}'s library" if earlier else "the untuned library"
        slow = f"{same} takes {factor:.2f} times as long as it did, so the machine has become slower"
        ledger.log(build.job, "warning", f"Build {build.id}: {slow}")
    if earlier and tuned and tuned.latency_ms and yardstick.latency_ms:
        beside = (
            f"{tuned.latency_ms:.4g} ms, against {yardstick.latency_ms:.4g} for build {earlier.id} in turns with it"
        )
        ledger.log(build.job, "info", f"Build {build.id}: the tuned library takes {beside}")


async def _as_cuda_graph(ledger: Ledger, build: Build, made: libraries.Libraries, plain: Variant) -> Variant:
    """Its twin that launches its kernels as one graph, if that is right and faster."""
    twin, rival = await made.as_cuda_graph(plain), copy.copy(plain)
    if twin.fault:
        ledger.log(build.job, "warning", f"Build {build.id}: as a CUDA graph it {twin.fault}")
        return plain
    await made.time([rival, twin])
    assert twin.latency_ms is not None and rival.latency_ms is not None
    times = f"{twin.latency_ms:.4g} ms as a CUDA graph, and {rival.latency_ms:.4g} ms kernel by kernel"
    ledger.log(build.job, "info", f"Build {build.id}: {times}")
    return twin if twin.latency_ms < rival.latency_ms else plain


def _measured(build: Build, tuned: culprits.Tuned, untuned: Variant, chosen: Variant) -> Build:
    return replace(
        build,
        state="done",
        trials=tuned.job.trials,
        tuning_seconds=tuned.job.tuning_seconds,
        estimate_ms=tuned.job.estimate_ms,
        verified=not chosen.fault,
        latency_ms=chosen.latency_ms,
        warmup_ms=chosen.warmup_ms,
        cuda_graph=chosen.cuda_graph,
        tuned_ms=tuned.variant.latency_ms if tuned.variant else None,
        tuned_spread_ms=tuned.variant.spread_ms if tuned.variant else None,
        untuned_ms=untuned.latency_ms,
        untuned_spread_ms=untuned.spread_ms,
        framework_ms=tuned.job.framework_ms,
    )


def _diagnosed(
    build: Build, now: Job, tuned: culprits.Tuned, chosen: Variant, studied: Variant, made: libraries.Libraries
) -> Build:
    job, noticed = replace(now, tasks=tuned.job.tasks, contests=tuned.job.contests), list(build.findings)
    if not job.tasks:  # the build came before the job had found them
        chosen.kernels = [replace(kernel, task=None) for kernel in chosen.kernels]
    if tuned.rejected:
        noticed.append(build_findings.record_rejected(tuned.rejected))
    noticed += diagnosis.coverage(job, studied.kernels, studied.latency_ms)
    noticed += [findings.records_unmatched(job)] * any(task.unmatched and not task.record_ms for task in job.tasks)
    noticed += diagnosis.against_framework(job, build.latency_ms)
    if build.size_bytes and build.size_bytes > made.size_limit:
        noticed.append(build_findings.oversize_library(build.size_bytes, made.weight_bytes, chosen.largest))
    of_tasks = any(kernel.task is not None and kernel.calls for kernel in studied.kernels)
    gap = diagnosis.gap(job, studied.kernels, studied.latency_ms) if of_tasks and studied.latency_ms else None
    kernels = diagnosis.explained(job, chosen.kernels, tuned.applied, tuned.variant not in (None, chosen))
    passed_over = {"winner": "untuned"} if chosen is not tuned.variant else {}
    contests = [replace(each, **passed_over) if each.mode == "compete" else each for each in tuned.job.contests]
    return replace(build, findings=noticed, gap=gap, kernels=kernels, contests=contests)


async def _install(shop: Workshop, build: Build, chosen: Variant, source: libraries.Libraries) -> Build:
    """Put the delivered library, with a manifest, where it stays. The folder appears whole or not at all."""
    made = chosen.folder if chosen.folder.is_relative_to(source.scratch) else await source.copied(chosen)
    job, plan = shop.ledger.jobs[build.job], shop.ledger.store.plan(build.job)
    about: dict[str, object] = {
        "name": job.name,
        "engine": job.engine,
        "tvm": plan.tvm_version,
        "recipe": plan.recipe_name,
    }
    results = {key: value for key, value in msgspec.structs.asdict(build).items() if key not in _NOT_IN_MANIFEST}
    about |= {"file": plan.library, "target": job.target, "threads": job.threads, "device": job.device}
    manifest = about | plan.model | results
    (made / "manifest.json").write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
    folder = shop.folder(job.id) / "builds" / f"{time.strftime('%Y%m%d-%H%M%S')}-{build.id}"
    folder.parent.mkdir(exist_ok=True)
    made.rename(folder)
    return replace(build, path=str(folder), library=str(folder / plan.library))


def queue_if_due(ledger: Ledger, job: Job) -> None:
    if progress.build_is_due(job) and all(build.job != job.id for build in ledger.pending_builds.values()):
        with ledger.transaction():
            build = ledger.queue_build(job.id, scheduled=True)
            ledger.store.add_history(job.id, "its schedule", f"build {build.id} requested")


def finish(shop: Workshop, build: Build) -> None:
    """Book a build that is done or has failed, and end its job if it was the job's last step."""
    ledger = shop.ledger
    with ledger.transaction():
        ledger.put_build(replace(build, finished_at=time.time()))
        if build.state == "done":
            result = f"{build.latency_ms:.4g} ms, verified" if build.verified else "NOT VERIFIED"
            ledger.log(build.job, "info", f"Build {build.id}: {build.delivered}, {result}, in {build.path}")
            noticed = {finding.code: finding for finding in build.findings}
            for code in build_findings.CODES:
                ledger.set_finding(build.job, code, noticed.get(code))
            if build.verified:
                untuned_ms = build.untuned_ms or ledger.jobs[build.job].untuned_ms
                ledger.update(build.job, built_ms=build.latency_ms, untuned_ms=untuned_ms)
        else:
            ledger.log(build.job, "error", f"Build {build.id} failed: {build.error}")
        if build.final and build.verified:
            ledger.move(build.job, "deliver")
        elif build.final:
            ledger.fail(build.job, f"The build failed: {build.error or build.findings[0].message}", "build")
        prune(shop, build.job, shop.settings.keep_builds)


def prune(shop: Workshop, job: int, keep: int) -> int:
    """Keep the newest builds, and say how many went. Failed ones count apart, so as not to push out a good one."""
    ended = [build for build in shop.ledger.store.builds_of(job) if build.state in ENDED]
    for group in ([b for b in ended if b.verified], [b for b in ended if not b.verified]):
        for build in group[:-keep]:
            shop.ledger.store.remove_build(build.id)
            if build.path:
                folder = shop.folder(job) / "builds" / Path(build.path).name
                shop.ledger.after_commit(functools.partial(shutil.rmtree, folder, ignore_errors=True))
    return len(ended) - sum(build.state in ENDED for build in shop.ledger.store.builds_of(job))
