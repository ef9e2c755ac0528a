"""Booking a trial: its record, its task's totals and the job's, in one commit."""

import re
import time
from collections import Counter

from msgspec.structs import replace

from protocol import units
from protocol.state import Task

from ...rules import judge, progress
from ...rules.findings import first_line
from ...rules.job import JobRecord
from ...store import Measured, Store
from ...store.ledger import Ledger
from ...wire.tuning import backend_of, rounds

HEIRS = 20  # the fastest first timings, among which a recheck may have changed the order


def book(ledger: Ledger, job_id: int, index: int, trial: Measured) -> None:
    with ledger.transaction():
        job, now, failed = ledger.jobs[job_id], time.time(), trial.seconds is None
        job = ledger.update(job_id, trials=job.trials + 1, failed_trials=job.failed_trials + failed)
        record, task = ledger.store.records.add_trial(job, index, trial), job.tasks[index]
        task = replace(task, trials=task.trials + 1, failed_trials=task.failed_trials + failed)
        if trial.cause:
            task = replace(task, failures=task.failures | {trial.cause: task.failures.get(trial.cause, 0) + 1})
            text = f"{task.title}: trial {task.trials} failed ({trial.cause}): {first_line(trial.error or '')}"
            ledger.log(job_id, "warning", text, index)
        elif trial.verified:
            task = _contest(ledger, job, task, record, trial)
        task = progress.note_gain(task, task.record_ms, now)
        if ended := progress.task_ending(task, job.budget):
            error = commonest_error(ledger.store, job_id, index) if ended == "failed" else None
            task = replace(task, ended=ended, error=error)
        job = ledger.put_task(job_id, task)
        if not failed and job.estimate_ms is not None:
            ledger.put(progress.note_gain(job, job.tasks_ms, now))


def book_retiming(ledger: Ledger, job_id: int, index: int, trial: Measured) -> None:
    """A record that the job starts from. It spends no budget."""
    job = ledger.jobs[job_id]
    record = ledger.store.records.add_trial(job, index, trial, "retiming")
    if trial.verified:
        task = _contest(ledger, job, job.tasks[index], record, trial)
        ledger.put_task(job_id, progress.note_gain(task, task.record_ms, time.time()))


def revise(ledger: Ledger, job_id: int, index: int, seconds: float, node: str | None = None) -> None:
    """The machine has become faster, not the schedule. That is no gain, and a build has already corrected for it."""
    with ledger.transaction():
        job = ledger.jobs[job_id]
        ledger.put_task(job_id, _revised(ledger, job, job.tasks[index], seconds, node))


def _revised(ledger: Ledger, job: JobRecord, task: Task, seconds: float, node: str | None) -> Task:
    assert task.best_record is not None
    ledger.store.records.add_recheck(job, task.index, task.best_record, seconds, node)
    revised = progress.with_times(task, record_ms=seconds * 1000)
    kept = (revised.best_ms or 1) / (task.best_ms or 1)
    in_model = task.in_model / kept if job.built_ms and not job.first_build else task.in_model
    return replace(
        revised, in_model=in_model, last_gain_ms=task.last_gain_ms and min(task.last_gain_ms, seconds * 1000)
    )


def _contest(ledger: Ledger, job: JobRecord, task: Task, record: int, trial: Measured) -> Task:
    assert trial.seconds is not None
    assert trial.recheck_seconds is not None
    ledger.store.records.add_recheck(job, task.index, record, trial.recheck_seconds, trial.recheck_node)
    if not judge.wins(trial.seconds, trial.recheck_seconds, task.record_ms and task.record_ms / 1000):
        return task
    challenger_ms = judge.standing(trial.seconds, trial.recheck_seconds) * 1000
    was = f", from {units.latency(task.record_ms)}" if task.record_ms else ""
    if task.untuned_ms and task.untuned_ms < challenger_ms:
        was += f"; its default kernel takes {units.latency(task.untuned_ms)}"
    ledger.log(job.id, "info", f"{task.title}: new best {units.latency(challenger_ms)}{was}", task.index)
    ledger.store.set_schedule_source(job.id, task.index, trial.source)
    return progress.with_times(
        task, record_ms=challenger_ms, best_record=record, record_backend=backend_of(trial.schedule)
    )


def reject(ledger: Ledger, job_id: int, index: int, record: int, fault: str) -> None:
    """Never use a record again that spoiled a build. The task falls back to its next best."""
    with ledger.transaction():
        job, records = ledger.jobs[job_id], ledger.store.records
        task = job.tasks[index]
        records.reject(job, index, record, fault)
        ledger.log(job_id, "warning", f"{task.title}: a record is rejected, because with it the model {fault}", index)
        if task.best_record == record:
            _pass_on(ledger, job_id, task)


def keep_exact(ledger: Ledger, job_id: int, index: int, fault: str) -> None:
    """Give up every record of the task's that rounds its factors, and search for no more of them."""
    with ledger.transaction():
        job, records = ledger.update_task(job_id, index, stays_exact=True), ledger.store.records
        task = job.tasks[index]
        for record in records.best_records(job_id, task, task.trials + (task.inherited or 0)):
            if rounds(record["schedule"]):
                records.reject(job, index, record["id"], fault)
        ledger.log(
            job_id, "info", f"{task.title}: it stays in float32, because in {job.precision} the model {fault}", index
        )
        _pass_on(ledger, job_id, task)


def _pass_on(ledger: Ledger, job_id: int, task: Task) -> None:
    """From its best record, which has been rejected, to the next fastest."""
    others = ledger.store.records.best_records(job_id, task, HEIRS)[1:]
    heir = min(others, key=lambda each: each["seconds"], default=None)
    times = {"best_record": heir and heir["id"], "record_ms": heir and heir["seconds"] * 1000}
    task = replace(task, record_backend=backend_of(heir["schedule"]) if heir else None)
    ledger.put_task(job_id, progress.with_times(task, last_gain_ms=times["record_ms"], **times))
    ledger.store.set_schedule_source(job_id, task.index, None)


def promote(ledger: Ledger, job_id: int, index: int, record: int, source: str) -> None:
    """A record that is faster inside the model than the task's best takes its place, and its time."""
    with ledger.transaction():
        backend = backend_of(ledger.store.records.schedule(record))
        task = ledger.update_task(job_id, index, best_record=record, record_backend=backend).tasks[index]
        ledger.store.set_schedule_source(job_id, index, source)
        ledger.log(job_id, "info", f"{task.title}: another record is faster inside the model, and is its best", index)


def commonest_error(store: Store, job: int, task: int | None = None) -> str | None:
    """The most frequent failure among the latest trials, where texts that differ only in numbers are one."""
    failures = store.records.failures(job, task)
    if not failures:
        return None
    kinds = [(cause, re.sub(r"\S*\d\S*", "", first_line(error))) for cause, error in failures]
    ((kind, count),) = Counter(kinds).most_common(1)
    cause, error = failures[kinds.index(kind)]
    return f"The commonest error, {count} of {len(failures)} ({cause}): {error}"
