"""A job's stages, and what may happen to it in each."""

import shlex
from enum import StrEnum, auto

from protocol.errors import TunedeckError
from protocol.state import JobState, Task, TaskState

from .findings import DISK_FULL, has
from .job import JobRecord

BEFORE_TUNING = (JobState.QUEUED, JobState.PREPARING)
_LIVE = (*BEFORE_TUNING, JobState.TUNING, JobState.BUILDING)
_GIVEN_UP = (JobState.FAILED, JobState.CANCELLED)
_UNCHANGED = {stage: stage for stage in _LIVE}


class Event(StrEnum):
    PREPARE = auto()
    TUNE = auto()
    FINISH = auto()
    DELIVER = auto()
    FAIL = auto()
    CANCEL = auto()
    PAUSE = auto()
    RESUME = auto()
    REPRIORITIZE = auto()
    RETRY = auto()
    EXTEND = auto()


# event: {stage before: stage after}
TRANSITIONS: dict[Event, dict[JobState, JobState]] = {
    Event.PREPARE: dict.fromkeys(BEFORE_TUNING, JobState.PREPARING),
    Event.TUNE: {JobState.PREPARING: JobState.TUNING},
    Event.FINISH: {JobState.TUNING: JobState.BUILDING},
    Event.DELIVER: {JobState.BUILDING: JobState.DONE},
    Event.FAIL: dict.fromkeys((*_LIVE, JobState.WATCHING), JobState.FAILED),
    Event.CANCEL: dict.fromkeys((*_LIVE, JobState.WATCHING), JobState.CANCELLED),
    Event.PAUSE: _UNCHANGED,
    Event.RESUME: _UNCHANGED,
    Event.REPRIORITIZE: _UNCHANGED,
    Event.RETRY: dict.fromkeys(_GIVEN_UP, JobState.TUNING),
    Event.EXTEND: _UNCHANGED | dict.fromkeys((JobState.BUILDING, JobState.DONE, *_GIVEN_UP), JobState.TUNING),
}


def require_own(job: JobRecord, verb: str) -> None:
    """Refuse what cannot be done to a run that is only watched."""
    if job.watch:
        log = shlex.quote(job.watch.path)
        advice = {
            "build": f"A log has no model: `tunedeck build MODEL --log {log}` builds from it.",
            "export": f"`tunedeck export {log} DEST` merges and trims it.",
        }.get(verb, f"Stop the script, and `tunedeck submit MODEL --log {log}` goes on from its records.")
        raise TunedeckError(f"Cannot {verb} {job.name}: Tunedeck only reads its log. {advice}", "wrong_state")


def next_stage(job: JobRecord, event: Event) -> JobState:
    if event not in (Event.CANCEL, Event.FAIL):
        require_own(job, event)
    if job.stage not in TRANSITIONS[event]:
        may_go_on = job.ended and event != Event.CANCEL
        hint = f" `tunedeck extend {job.id} --trials N` goes on with it." if may_go_on else ""
        raise TunedeckError(f"Cannot {event} {job.name}: it is {job.stage}.{hint}", "wrong_state")
    stage = TRANSITIONS[event][job.stage]
    # Preparation books its time as its last act. It leaves some steps out if every task has been set aside.
    incomplete = job.untuned_ms is None and (event == Event.RETRY or not job.trials)
    unprepared = not job.tasks or "prepare" not in job.spent or incomplete
    goes_on = event in (Event.EXTEND, Event.RETRY) and stage == JobState.TUNING
    return JobState.QUEUED if goes_on and unprepared else stage


def is_held(job: JobRecord) -> bool:
    """Paused, or waiting for another job to end."""
    return is_paused(job) or bool(job.after)


def is_paused(job: JobRecord) -> bool:
    """By a person, or for want of disk space."""
    return not job.ended and (job.paused or has(job.findings, DISK_FULL))


def open_tasks(job: JobRecord) -> list[Task]:
    return [task for task in job.tasks if not task.ended and not task.paused]


def wants_worker(job: JobRecord) -> bool:
    if is_held(job):
        return job.imports_while_paused and not has(job.findings, DISK_FULL)
    if job.race and job.race.is_judged:
        return False
    return job.stage in (JobState.QUEUED, JobState.PREPARING) or (
        job.stage == JobState.TUNING and bool(open_tasks(job))
    )


def job_state(job: JobRecord) -> JobState:
    return JobState.PAUSED if is_paused(job) else job.stage


def task_state(job: JobRecord, task: Task) -> TaskState:
    """As it is stored, which is never `tuning`."""
    if task.ended or task.paused:
        return task.ended or TaskState.PAUSED
    if job.stage == JobState.WATCHING:
        return TaskState.WATCHED
    if job.stage in (JobState.PREPARING, JobState.TUNING):
        return TaskState.WAITING
    return TaskState.DONE if job.stage in (JobState.BUILDING, JobState.DONE) else TaskState.STOPPED


def require_one_precision(job: JobRecord) -> None:
    if job.precision == "auto":
        raise TunedeckError("A folder of records has one for each task, and the precision auto chooses among several.")
