"""What a job would tune, and a budget for it, without making the job."""

from msgspec.structs import replace

from protocol.messages import DryRun
from protocol.state import Survey, SurveyedTask, Task

from ...processes.launcher import Launcher
from ...resources.disk import Disk
from ...resources.in_flight import InFlight
from ...rules import choices, task_filter
from ...rules.findings import SENSIBLE_TRIALS
from ..together import all_of
from ..tune import stages, way_in
from ..tune.untuned import Untuned
from . import submission

FEWEST_TRIALS = 32


async def _with_default_time(untuned: Untuned, task: Task) -> Task:
    if task.contender:
        return task
    try:
        return replace(task, untuned_ms=1000 * await untuned.default_seconds(task.index))
    except stages.TrialFailed:
        return task


async def survey(launcher: Launcher, in_flight: InFlight, disk: Disk, command: DryRun) -> Survey:
    """Tasks are timed only on this machine's CPU: a GPU or a board might keep the answer waiting for ever."""
    async with submission.prepared(launcher, in_flight, disk, command) as made:
        timed = made.job.is_on_cpu
        with in_flight.account("submit") as account:
            async with made.lowered(launcher, account) as (worker, found):
                tasks = task_filter.applied(way_in.tasks_of(found), command.spec.tasks)
                tasks = choices.settled(replace(made.job, tasks=tasks, contests=way_in.contests_of(found))).tasks
                if timed:
                    async with stages.opened(launcher, replace(made.job, cluster=None), made.plan, worker) as ready:
                        tasks = await all_of(_with_default_time(Untuned(ready), task) for task in tasks)
    own = [task for task in tasks if not task.contender]
    sizes = {t.index: t.weight * t.frequency * ((t.untuned_ms if timed else t.flops) or 0) for t in own}
    listed = []
    for task in tasks:
        size = sizes.get(task.index)
        share = size / sum(sizes.values()) if size else None
        trials = 0 if task.ended else max(FEWEST_TRIALS, round((share or 0) * SENSIBLE_TRIALS * len(own)))
        about = {key: getattr(task, key) for key in ("index", "name", "label", "backend", "weight", "untuned_ms")}
        listed.append(SurveyedTask(share=share, contender=task.contender, trials=trials, **about))
    return Survey(
        framework=made.job.framework,
        framework_ms=made.job.framework_ms,
        shares_of="time" if timed else "flops",
        suggested_trials=sum(task.trials for task in listed),
        tasks=listed,
        notes=[*made.warnings, *found.notes],
    )
