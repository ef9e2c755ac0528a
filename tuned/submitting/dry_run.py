"""What a job would tune, and a budget for it, without making the job."""

import msgspec
from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.messages import DryRun
from protocol.state import Survey, SurveyedTask, Task

from ..decide import choice
from ..findings import SENSIBLE_TRIALS
from ..processes.child import CallFailed
from ..tuning import preparation
from ..worker.errors import Refusal
from ..workshop import OPEN_TIMEOUT, Workshop
from . import submission

FEWEST_TRIALS = 32


async def survey(shop: Workshop, command: DryRun) -> Survey:
    """Tasks are timed only on this machine's CPU: a GPU or a board might keep the answer waiting for ever."""
    async with submission.prepared(shop, command) as made:
        with shop.in_flight.claim("submit") as claim:
            try:
                async with shop.worker_for(made.job, made.plan, made.folder, "building", claim) as worker:
                    found = await worker.call("lower", timeout=OPEN_TIMEOUT)
                tasks = [msgspec.convert({"index": index, **task}, Task) for index, task in enumerate(found["tasks"])]
                tasks = choice.applied(tasks, command.spec.tasks)
                if timed := made.job.device == "cpu":
                    async with shop.worker_for(made.job, made.plan, made.folder, "tuning", claim) as worker:
                        for task in tasks:
                            seconds = (await preparation.default_kernel(worker, task.index))["seconds"]
                            tasks[task.index] = replace(task, untuned_ms=seconds and seconds * 1000)
            except (CallFailed, Refusal) as error:
                raise TunedeckError(f"Cannot find the tasks: {error}") from error
    sizes = [task.weight * ((task.untuned_ms if timed else task.flops) or 0) for task in tasks]
    listed = []
    for task, size in zip(tasks, sizes, strict=True):
        share = size / sum(sizes) if size else None
        trials = 0 if task.ended else max(FEWEST_TRIALS, round((share or 0) * SENSIBLE_TRIALS * len(tasks)))
        about = {key: getattr(task, key) for key in ("index", "name", "label", "weight", "untuned_ms")}
        listed.append(SurveyedTask(share=share, trials=trials, **about))
    return Survey(
        framework=made.job.framework,
        framework_ms=made.job.framework_ms,
        shares_of="time" if timed else "flops",
        suggested_trials=sum(task.trials for task in listed),
        tasks=listed,
        notes=[*made.warnings, *found["notes"]],
    )
