"""The job that clients get, from its record and its status."""

from msgspec.structs import asdict, replace

from protocol.state import Job, JobState, Task, TaskState

from . import lifecycle, progress
from .job import JobRecord, JobStatus


def view(record: JobRecord, status: JobStatus) -> Job:
    latest, likely = status.latest_round, status.likely_round
    facts = asdict(record)
    facts.update(device=str(record.device), tasks=_tasks(record, status))
    return Job(
        **facts,
        state=lifecycle.job_state(record),
        eta_seconds=progress.eta_seconds(record, status),
        preparing=status.preparing,
        share=status.share,
        real_share=status.real_share,
        waiting_for=status.waiting_for,
        current_task=latest.task if latest else None,
        reason=latest.reason if latest else None,
        next_task=likely.task if likely else None,
        next_reason=likely.reason if likely else None,
        in_flight=status.in_flight,
        limited_by=status.limited_by,
        step=status.step,
    )


def still_true(status: JobStatus, record: JobRecord) -> JobStatus:
    """A status without what the job's stage has put an end to."""
    if record.ended:
        return JobStatus()
    if record.stage != JobState.TUNING:
        status = replace(status, latest_round=None, likely_round=None, in_flight=[], limited_by=None, step=None)
    if record.stage not in lifecycle.BEFORE_TUNING:
        status = replace(status, preparing=None)
    return status if status.share is not None else replace(status, real_share=None)


def _tasks(record: JobRecord, status: JobStatus) -> list[Task]:
    busy = {each.task for each in status.in_flight} | ({status.latest_round.task} if status.latest_round else set())
    if not busy or lifecycle.is_held(record):
        return record.tasks
    return [
        replace(task, state=TaskState.TUNING) if task.index in busy and task.state == TaskState.WAITING else task
        for task in record.tasks
    ]
