"""A job's stages, and what may happen to it in each."""

import shlex

from protocol.errors import TunedeckError
from protocol.state import ENDED, Job, Task

from .findings import DISK_FULL, has

LIVE = ("queued", "preparing", "tuning", "building")

# event: {stage before: stage after}
TRANSITIONS: dict[str, dict[str, str]] = {
    "prepare": {"queued": "preparing", "preparing": "preparing"},
    "tune": {"preparing": "tuning"},
    "finish": {"tuning": "building"},
    "deliver": {"building": "done"},
    "fail": dict.fromkeys((*LIVE, "watching"), "failed"),
    "cancel": dict.fromkeys((*LIVE, "watching"), "cancelled"),
    "pause": {stage: stage for stage in LIVE},
    "resume": {stage: stage for stage in LIVE},
    "reprioritize": {stage: stage for stage in LIVE},
    "retry": dict.fromkeys(("failed", "cancelled"), "tuning"),
    "extend": {stage: stage for stage in LIVE} | dict.fromkeys(("building", *ENDED), "tuning"),
}


def require_own(job: Job, verb: str) -> None:
    """Refuse what cannot be done to a run that is only watched."""
    if job.watch:
        log = shlex.quote(job.watch.path)
        advice = {
            "build": f"A log has no model: `tunedeck build MODEL --log {log}` builds from it.",
            "export": f"`tunedeck export {log} DEST` merges and trims it.",
        }.get(verb, f"Stop the script, and `tunedeck submit MODEL --log {log}` goes on from its records.")
        raise TunedeckError(f"Cannot {verb} {job.name}: Tunedeck only reads its log. {advice}", "wrong_state")


def next_stage(job: Job, event: str) -> str:
    if event not in ("cancel", "fail"):
        require_own(job, event)
    if job.stage not in TRANSITIONS[event]:
        hint = f" `tunedeck extend {job.id} --trials N` goes on with it." if job.ended and event != "cancel" else ""
        raise TunedeckError(f"Cannot {event} {job.name}: it is {job.stage}.{hint}", "wrong_state")
    stage = TRANSITIONS[event][job.stage]
    # Preparation books its time as its last act. It leaves some steps out if every task has been set aside.
    incomplete = job.untuned_ms is None and (event == "retry" or not job.trials)
    unprepared = not job.tasks or "prepare" not in job.spent or incomplete
    return "queued" if event in ("extend", "retry") and stage == "tuning" and unprepared else stage


def is_held(job: Job) -> bool:
    """Paused, or waiting for another job to end."""
    return is_paused(job) or bool(job.after)


def is_paused(job: Job) -> bool:
    """By a person, or for want of disk space."""
    return not job.ended and (job.paused or has(job.findings, DISK_FULL))


def open_tasks(job: Job) -> list[Task]:
    return [task for task in job.tasks if not task.ended and not task.paused]


def wants_worker(job: Job) -> bool:
    if is_held(job):
        return job.imports_while_paused and not has(job.findings, DISK_FULL)
    if job.race and job.race.is_judged:
        return False
    return job.stage in ("queued", "preparing") or (job.stage == "tuning" and bool(open_tasks(job)))


def job_state(job: Job) -> str:
    return "paused" if is_paused(job) else job.stage


def task_state(job: Job, task: Task) -> str:
    if task.ended or task.paused:
        return task.ended or "paused"
    if job.stage == "watching":
        return "watched"
    if job.stage not in ("preparing", "tuning"):
        return "done" if job.stage in ("building", "done") else "stopped"
    is_busy = task.index == job.current_task or any(each.task == task.index for each in job.in_flight)
    return "tuning" if is_busy and not is_held(job) else "waiting"


def require_one_precision(job: Job) -> None:
    if job.precision == "auto":
        raise TunedeckError("A folder of records has one for each task, and the precision auto chooses among several.")
