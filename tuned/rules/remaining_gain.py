"""Which tasks matter to a model's time, and whether tuning has anything left to gain from them."""

import math

from protocol.state import JobFacts, Task, TaskState

from . import choices, headroom

NEGLIGIBLE = 0.005  # of the model's time: it is shown as 0%
NEGLIGIBLE_TOGETHER = 0.1  # so many small tasks do matter
WORTH_TUNING = 0.02  # of the tasks' time
SETTLED_SCHEDULES = 256  # trials without a gain, for a kernel that the engine searches for
LIMITS_SECONDS = 60  # of tuning, by when the limits have been measured twice
BEATEN = 1.1
CONTESTED_TRIALS = 64  # that the engine gets for a layer before it is counted out


def negligible(shares: dict[int, float | None]) -> set[int]:
    """The tasks that no finding is about. A share that is not known is not negligible."""
    small = {index: share for index, share in shares.items() if share is not None and share < NEGLIGIBLE}
    return set(small) if sum(small.values()) < NEGLIGIBLE_TOGETHER else {i for i, share in small.items() if not share}


def that_matter(job: JobFacts) -> list[Task]:
    """Of the needed tasks, by the job's estimate."""
    tasks = job.needed_tasks
    total_ms = sum(task.model_ms for task in tasks if task.ended != TaskState.SKIPPED) + job.contests_ms
    is_known = {task.index: bool(total_ms and task.best_ms and not task.unused) for task in tasks}
    left_out = negligible({task.index: task.model_ms / total_ms if is_known[task.index] else None for task in tasks})
    return [task for task in tasks if task.index not in left_out]


def is_spent(job: JobFacts) -> bool:
    """Whether the job would gain under 2%, even if each task that is still gaining came near its limit."""
    if job.covered_seconds is None or job.estimate_ms is None:
        return False
    stakes = choices.stakes(job)
    own = (task for task in job.current_tasks if task.ended != TaskState.SKIPPED)
    times = {task.index: stakes[task.index] * task.weight * task.frequency * (task.best_ms or 0) for task in own}
    room = rooms(job)
    return sum(ms * room[index] for index, ms in times.items()) < WORTH_TUNING * sum(times.values())


def rooms(job: JobFacts) -> list[float]:
    """By task, the most of its time that it could still lose. A paused one keeps that, so that the job waits for it."""
    weighty = that_matter(job)
    # A busy machine gives limits that are too low. A kernel may then beat its own, and they are measured again later.
    are_beaten = any((task.limit_ms or 0) > BEATEN * (task.best_ms or math.inf) for task in weighty)
    has_limits = job.tuning_seconds >= LIMITS_SECONDS and not are_beaten
    contested = {each.layer for each in job.contests if not each.error and each.trials < CONTESTED_TRIALS}
    found = [0.0] * len(job.tasks)
    for task in weighty:
        if task.index in contested or not _is_settled(task):
            found[task.index] = headroom.below_limit(task) if has_limits else 1.0
    return found


def _is_settled(task: Task) -> bool:
    patience = headroom.SETTLED_TRIALS if task.constructed else SETTLED_SCHEDULES
    return bool(task.ended or (task.record_ms and task.trials - task.last_gain_trial >= patience))
