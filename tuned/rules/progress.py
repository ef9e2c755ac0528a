"""How far a job has come, and whether it should stop."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.spec import MAX_COUNT
from protocol.state import Budget, JobFacts, JobState, Task, TaskState

from . import remaining_gain
from .job import JobRecord, JobStatus

T = TypeVar("T", JobRecord, Task)

MIN_GAIN = 0.01  # less than this does not put off convergence
COVERED = 0.8
FEWEST_TRIALS, FEWEST_DESIGNS = 12, 2  # for each task; a constructed one starts near its best
MOST_SECONDS = 1e12  # in a budget, as in a job file
HOPELESS_JOB = 16  # trials, all failed, after which a job fails
HOPELESS_TASK = 32  # and after which a task is set aside
# Why a job ends once all of its tasks have: the first of these that one of them has.
_WHEN_TASKS_END = {
    TaskState.CONVERGED: "converged",
    TaskState.FAILED: "set_aside",
    TaskState.CAPPED: "capped",
    TaskState.OUTDONE: "outdone",
    TaskState.EXHAUSTED: "exhausted",
    TaskState.RECORDED: "recorded",
}


def estimate_ms(job: JobRecord) -> float | None:
    """The model's latency with its best kernels, once every task that can still be tuned has a time."""
    needed = job.needed_tasks
    unknown = [task for task in needed if task.best_ms is None]
    awaited = not job.watch and any(not task.ended and not task.paused for task in unknown)
    if len(unknown) == len(needed) or awaited:
        return None
    return sum(task.model_ms for task in job.tasks) + job.contests_ms + job.rest_ms


def with_times(task: Task, **times: Any) -> Task:
    """A task keeps its default kernel until a record beats it.

    A constructed task's default is one of its first candidates, so its best record has been timed beside that.
    """
    task = replace(task, **times)
    if task.constructed and task.record_ms:
        return replace(task, best_ms=task.record_ms)
    return replace(task, best_ms=min(filter(None, (task.record_ms, task.untuned_ms)), default=None))


def with_time_spent(job: JobRecord, spent: Mapping[tuple[str, int | None], float]) -> JobRecord:
    """`spent` is by step and task."""
    steps, tasks = dict(job.spent), list(job.tasks)
    for (step, index), seconds in spent.items():
        steps[step] = steps.get(step, 0.0) + seconds
        if index is not None:
            tasks[index] = replace(tasks[index], tuning_seconds=tasks[index].tuning_seconds + seconds)
    return replace(job, tuning_seconds=job.tuning_seconds + sum(spent.values()), spent=steps, tasks=tasks)


def records_cover_most(job: JobRecord) -> bool:
    """Of the time that its tasks now take. A build from fewer would be about as slow as the untuned one."""
    covered_ms = sum(task.model_ms for task in job.tasks if task.record_ms)
    return covered_ms >= COVERED * sum(task.model_ms for task in job.tasks)


def build_is_due(job: JobRecord) -> bool:
    due = job.schedule
    if job.stage != JobState.TUNING or job.paused or job.covered_seconds is None:
        return False
    if due.every_seconds and job.tuning_seconds - due.last_seconds >= due.every_seconds:
        return True
    return bool(due.gain_percent and due.last_ms and job.tasks_ms <= due.last_ms * (1 - due.gain_percent / 100))


def budget_is_too_small(job: JobRecord) -> bool:
    """Whether the tasks will get less than a first round and one guided round each."""
    if job.end_reason == "nothing_to_gain":
        return False
    limits: list[float] = [job.budget.trials] if job.budget.trials else []
    if job.budget.seconds and job.trials >= FEWEST_TRIALS:
        limits.append(job.trials * max(1, job.budget.seconds / max(job.tuning_seconds, 1e-3)))
    most = min(limits, default=math.inf) + sum(task.inherited or 0 for task in job.tasks)
    wanting = (
        task
        for task in remaining_gain.that_matter(job)
        if task.ended not in (TaskState.EXHAUSTED, TaskState.RECORDED, TaskState.SKIPPED)
    )
    return most < sum(FEWEST_DESIGNS if task.constructed else FEWEST_TRIALS for task in wanting)


def eta_seconds(job: JobRecord, status: JobStatus) -> float | None:
    """Time on the clock until the budget is spent, at the job's present share."""
    if job.stage != JobState.TUNING or not status.share:
        return 0.0 if job.stage == JobState.DONE else None
    left = []
    if job.budget.seconds is not None:
        left.append(job.budget.seconds - job.tuning_seconds)
    if job.budget.trials is not None and job.trials:
        left.append((job.budget.trials - job.trials) * job.tuning_seconds / job.trials)
    # Jobs that share a GPU compile side by side, so each may get on faster than its share.
    pace = max(status.share, status.real_share or 0) if job.gpus else status.share
    return round(max(0.0, min(left)) / pace, 1) if left else None


def note_gain(subject: T, latency_ms: float | None, now: float) -> T:
    """Move a job's or a task's mark of its last real gain, if `latency_ms` is one."""
    mark = subject.last_gain_ms
    if latency_ms is not None and (mark is None or latency_ms < mark * (1 - MIN_GAIN)):
        return replace(subject, last_gain_ms=latency_ms, last_gain_trial=subject.trials, last_gain_at=now)
    return subject


def _converged(subject: JobFacts | Task, patience: int | None) -> bool:
    waited = subject.trials - subject.last_gain_trial
    return patience is not None and subject.last_gain_ms is not None and waited >= patience


def _only_failures(subject: JobFacts | Task, limit: int) -> bool:
    # Counted from the mark, which `extend` moves, so that a job whose fault was mended gets a new chance.
    return subject.trials == subject.failed_trials and subject.trials - subject.last_gain_trial >= limit


def task_ending(task: Task, budget: Budget) -> TaskState | None:
    if _only_failures(task, HOPELESS_TASK):
        return TaskState.FAILED
    if budget.task_trials is not None and task.trials >= budget.task_trials:
        return TaskState.CAPPED
    return TaskState.CONVERGED if _converged(task, budget.task_patience) else None


def ending(job: JobFacts) -> str | None:
    """Why a job that is tuning must stop now, if it must. `failures` fails it; the rest lead to its build."""
    budget = job.budget
    if not job.current_tasks:
        return "nothing_to_tune"
    reason = None
    if job.race and job.race.lost:
        reason = "lost_race"
    elif budget.latency_ms is not None and job.estimate_ms is not None and job.estimate_ms <= budget.latency_ms:
        reason = "target_latency"
    elif budget.trials is not None and job.trials >= budget.trials:
        reason = "trials" if budget.trials else "no_tuning"
    elif budget.seconds is not None and job.tuning_seconds >= budget.seconds:
        reason = "time"
    elif _converged(job, budget.patience):
        reason = "converged"
    elif all(task.ended for task in job.tasks):
        endings = {task.ended for task in job.tasks}
        reason = next((reason for end, reason in _WHEN_TASKS_END.items() if end in endings), "exhausted")
    elif budget.is_default and remaining_gain.is_spent(job):
        reason = "nothing_to_gain"
    all_set_aside = all(task.ended in (TaskState.FAILED, TaskState.SKIPPED) for task in job.current_tasks)
    if (all_set_aside and job.trials == job.failed_trials) or _only_failures(job, 1 if reason else HOPELESS_JOB):
        return "failures"
    return reason


def refunded(old: Budget, trials: int, seconds: float) -> Budget:
    """A budget against which that many trials and seconds do not count."""
    return replace(
        old,
        trials=old.trials and min(old.trials + trials, MAX_COUNT),
        seconds=old.seconds and min(old.seconds + seconds, MOST_SECONDS),
    )


def extended(job: JobRecord, trials: int | None, seconds: float | None) -> Budget:
    """A running job's limits grow. A stopped one gets this much more, and loses any limit that it has reached."""
    if trials is None and seconds is None:
        raise TunedeckError("Say by how much, with --trials N or --time 2h.")
    new = replace(_raised(job, trials, seconds), is_default=False)
    for unit, asked, total, most in (
        ("trials", trials, new.trials, MAX_COUNT),
        ("seconds", seconds, new.seconds, MOST_SECONDS),
    ):
        if asked and total and total > most:
            room = math.floor(most - (total - asked))
            advice = f"Extend it by {room} {unit} at most." if room > 0 else "It has that already."
            raise TunedeckError(f"Cannot extend {job.name}: a budget is {most:,.0f} {unit} at most. {advice}")
    return new


def require_more_tuning(job: JobRecord) -> None:
    """Refuse an extension after which the job, given as it would then be, stops at once."""
    if not job.tasks or not (reason := ending(job)):
        return
    ended, extend = {task.ended for task in job.tasks}, f"`tunedeck extend {job.id}"
    if reason == "target_latency":
        why, fix = "it has reached its latency_ms", f"Lower that with `tunedeck set {job.id} latency_ms=N`."
    elif reason in ("trials", "time"):
        amount = "--trials N" if reason == "trials" else "--time 2h"
        why, fix = f"it has spent its {reason}", f"Give it more with {extend} {amount}`."
    elif TaskState.CAPPED in ended:
        why = f"each task that it can tune has had its {job.budget.task_trials} task_trials"
        fix = f"Raise that with `tunedeck set {job.id} task_trials=N`, and extend it again."
    elif TaskState.SKIPPED in ended:
        why = "the tasks that it does not skip have no schedule left to try"
        fix = f"Choose others with `tunedeck set {job.id} only=... skip=...`, and extend it again."
    else:
        why, fix = "it has no schedule left to try", f"`tunedeck build {job.id}` builds from what it found."
    raise TunedeckError(f"More budget for {job.name} would not be spent: {why}. {fix}")


def _raised(job: JobRecord, trials: int | None, seconds: float | None) -> Budget:
    old = job.budget
    if (
        not job.ended and job.stage != JobState.BUILDING and old.trials != 0
    ):  # with tune = false, it has no limits to raise
        if (trials and old.trials is None) or (seconds and old.seconds is None):
            kind = "trials" if trials and old.trials is None else "time"
            raise TunedeckError(f"{job.name} is running with no limit on its {kind}, so there is none to extend.")
        return replace(
            old,
            trials=old.trials and old.trials + (trials or 0),
            seconds=old.seconds and old.seconds + (seconds or 0),
        )
    unreached = old.latency_ms is not None and (job.estimate_ms is None or job.estimate_ms > old.latency_ms)
    return replace(
        old,
        trials=trials and job.trials + trials,
        seconds=seconds and job.tuning_seconds + seconds,
        latency_ms=old.latency_ms if unreached else None,
    )
