"""Answering `compare`."""

import contextlib
import statistics
from collections import defaultdict
from collections.abc import Sequence

from protocol.errors import TunedeckError
from protocol.messages import Compare
from protocol.state import Comparison, ModelComparison

from ...rules import comparison, lifecycle
from ...rules.job import JobRecord
from ..latency import MeanRequest
from ..submit import job_settings
from . import as_served, framework
from .turns import Sampler, Turns


async def compare(turns: Turns, command: Compare) -> Comparison:
    if not (command.jobs or command.builds):
        raise TunedeckError("Name the jobs or the builds to compare.")
    models = [await as_served.compare(turns, command)] if command.builds else await _of_jobs(turns, command)
    alone = models[0] if len(models) == 1 else None
    return Comparison(
        jobs=[each for model in models for each in model.jobs],
        framework_ms=alone.framework_ms if alone else None,
        winner=alone.winner if alone else None,
        models=models,
    )


async def _of_jobs(turns: Turns, command: Compare) -> list[ModelComparison]:
    ledger, heats = turns.launcher.ledger, defaultdict(list)
    jobs = {job.id: job for job in map(ledger.find, command.jobs)}
    for job in jobs.values():
        lifecycle.require_own(job, "build")
        plan = ledger.store.plan(job.id)
        heats[comparison.heat(job.model, plan.model, job.device)].append(job)
    if not any(map(turns.best_build, jobs.values())):
        make = f"`tunedeck build {' '.join(map(str, jobs))} --wait`"
        raise TunedeckError(f"There is no verified build to time yet. {make} builds now.", "wrong_state")
    return [await _of_one_model(turns, heat, command.env) for heat in heats.values()]


async def _of_one_model(turns: Turns, jobs: Sequence[JobRecord], env: dict[str, str] | None) -> ModelComparison:
    ledger = turns.launcher.ledger
    plans = {job.id: ledger.store.plan(ledger.find(job.id).id) for job in jobs}
    builds = {job.id: build for job in jobs if (build := turns.best_build(job))}
    notes = [f"{job.name} has no verified build, and was not timed." for job in jobs if job.id not in builds]
    name, passes, of_framework = plans[jobs[0].id].model["framework"], [], None
    if timed_jobs := [job for job in jobs if job.id in builds]:
        gpu = turns.common_gpu(timed_jobs)
        async with contextlib.AsyncExitStack() as stack:
            sampler = await _framework(stack, turns, timed_jobs, env, gpu, notes)
            passes = await turns.timed(list(builds.values()), gpu, sampler)
        of_framework = passes.pop() if sampler else None
    timed = dict(zip(builds, passes, strict=True))
    results = [comparison.compared(job, builds.get(job.id), timed, of_framework) for job in jobs]
    return ModelComparison(
        model=jobs[0].model,
        device=str(jobs[0].device),
        framework=name,
        framework_ms=statistics.median(of_framework) if of_framework else None,
        jobs=results,
        winner=comparison.winner(timed),
        settings=comparison.settings([job_settings.effective(job, plans[job.id]) for job in jobs]),
        kernels=comparison.kernels([(job, builds.get(job.id), now) for job, now in zip(jobs, results, strict=True)]),
        notes=notes,
    )


async def _framework(
    stack: contextlib.AsyncExitStack,
    turns: Turns,
    jobs: Sequence[JobRecord],
    env: dict[str, str] | None,
    gpu: str | None,
    notes: list[str],
) -> Sampler | None:
    """The builds are worth comparing even without it."""
    job = max(jobs, key=lambda each: each.threads)
    if job.is_remote:
        notes.append("The framework does not run on a remote device. Each timing took any free server of the key.")
        return None
    account = stack.enter_context(turns.in_flight.account("compare", job.id))
    try:
        loading = framework.sampler(turns.launcher, account, job, notes.append, env, gpu)
        sampler = await stack.enter_async_context(loading)
    except TunedeckError as error:
        notes.append(f"The framework was not timed: {str(error).removesuffix('.')}.")
        return None
    if not gpu and any(each.threads != job.threads for each in jobs):
        notes.append(f"The framework had {job.threads} threads, the most of any of the jobs.")
    return MeanRequest(sampler, [shape.share for shape in job.shapes] or [1])
