"""Which tasks matter to a model's time, and whether tuning has anything left to gain from them."""

from protocol.state import Job, Task

from . import choices, headroom

NEGLIGIBLE = 0.005  # of the model's time: it is shown as 0%
NEGLIGIBLE_TOGETHER = 0.1  # so many small tasks do matter
WORTH_TUNING = 0.02  # of the tasks' time
SETTLED_SCHEDULES = 256  # trials without a gain, for a kernel that the engine searches for
CONTESTED_TRIALS = 64  # that the engine gets for a layer before it is counted out


def negligible(shares: dict[int, float | None]) -> set[int]:
    """The tasks that no finding is about. A share that is not known is not negligible."""
    small = {index: share for index, share in shares.items() if share is not None and share < NEGLIGIBLE}
    return set(small) if sum(small.values()) < NEGLIGIBLE_TOGETHER else {i for i, share in small.items() if not share}


def that_matter(job: Job) -> list[Task]:
    """Of the needed tasks, by the job's estimate."""
    tasks = job.needed_tasks
    total_ms = sum(task.model_ms for task in tasks) + job.contests_ms
    is_known = {task.index: bool(total_ms and task.best_ms and not task.unused) for task in tasks}
    left_out = negligible({task.index: task.model_ms / total_ms if is_known[task.index] else None for task in tasks})
    return [task for task in tasks if task.index not in left_out]


def is_spent(job: Job) -> bool:
    """Whether the job would gain under 2%, even if each task that is still gaining came near its limit."""
    if job.covered_seconds is None or job.estimate_ms is None:
        return False
    untried = {each.layer for each in job.contests if not each.error and each.trials < CONTESTED_TRIALS}
    total_ms = gain_ms = 0.0
    for task, stake in zip(job.tasks, choices.stakes(job), strict=True):
        if task.ended not in ("skipped", "retired"):
            own_ms = stake * task.weight * task.frequency * (task.best_ms or 0) * task.in_model
            total_ms += own_ms
            gain_ms += own_ms * _room(task, task.index in untried)
    return gain_ms < WORTH_TUNING * total_ms


def _room(task: Task, engine_may_win: bool) -> float:
    """A paused task keeps its room, so that the job waits for it."""
    patience = headroom.SETTLED_TRIALS if task.constructed else SETTLED_SCHEDULES
    is_settled = task.ended or (task.record_ms and task.trials - task.last_gain_trial >= patience)
    return 0.0 if is_settled and not engine_may_win else headroom.below_limit(task)
