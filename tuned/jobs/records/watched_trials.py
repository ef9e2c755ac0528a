"""Booking a watched log's records as a job's trials, each once, together with how far the log has been read."""

import json
import time

from msgspec.structs import replace

from protocol import units
from protocol.errors import TunedeckError
from protocol.state import Point, Task, Watched

from ...rules import findings, progress
from ...rules.job import JobRecord
from ...store.ledger import Ledger
from ...tvm_logs.following import Step
from ...tvm_logs.formats import Record
from ...tvm_logs.subjects import Subject, target_options
from .health import Health

MAX_TASKS = 2000


class WatchedTrials:
    def __init__(self, ledger: Ledger, job: int) -> None:
        self._ledger, self._store, self._id = ledger, ledger.store, job
        self._indexes = {tuple(json.loads(key)[1:]): index for index, key in enumerate(self._store.workloads(job))}
        self._skipped = {path: cursor.skipped for path, cursor in self._store.arrivals.cursors(job).items()}

    def add(self, step: Step) -> None:
        before = self._ledger.jobs[self._id]
        self._skipped[step.path] = step.cursor.skipped
        with self._ledger.transaction():
            job = replace(before, tasks=list(before.tasks))
            for record in step.records:
                job = self._with_record(job, record)
            grew = {"grew_at": time.time()} if job.trials > before.trials else {}
            self._ledger.put(
                replace(job, watch=replace(_watch(job), skipped_lines=sum(self._skipped.values()), **grew))
            )
            self._store.arrivals.save_cursor(self._id, step.path, step.cursor)
            for skip in step.skipped:
                self._ledger.log(
                    self._id, "warning", f"Skipped line {skip.line} of {_printable(skip.file)}: {skip.why}"
                )
            if grew:
                self._ledger.look_ahead(self._id)
                self._ledger.set_finding(self._id, findings.STALLED, None)
                Health(self._ledger, self._id).watch_failures()

    def _with_record(self, job: JobRecord, record: Record) -> JobRecord:
        """`job.tasks` is this step's own list, and is changed in place."""
        if record.subject.key not in self._indexes:
            job = self._with_task(job, record.subject)
        task, at = job.tasks[self._indexes[record.subject.key]], record.at or time.time()
        first_at = min(at, _watch(job).first_at or at)
        seconds = max(job.tuning_seconds, at - first_at)
        if not self._store.records.add_watched(job.id, task.index, record, seconds):
            return job
        task = replace(task, trials=task.trials + 1, tuning_seconds=task.tuning_seconds + seconds - job.tuning_seconds)
        job = replace(job, trials=job.trials + 1, tuning_seconds=seconds, watch=replace(_watch(job), first_at=first_at))
        if record.cause:
            failures = task.failures | {record.cause: task.failures.get(record.cause, 0) + 1}
            job.tasks[task.index] = replace(task, failed_trials=task.failed_trials + 1, failures=failures)
            return replace(job, failed_trials=job.failed_trials + 1)
        job.tasks[task.index] = task
        if not record.seconds or (task.best_ms and task.best_ms <= record.seconds * 1000):
            return job
        if task.best_ms is None:  # or the curve would rise with each new task
            self._store.raise_points(job.id, record.seconds * 1000)
        task = progress.with_times(task, record_ms=record.seconds * 1000)
        job.tasks[task.index] = progress.note_gain(task, task.best_ms, at)
        self._ledger.log(job.id, "info", f"{task.title}: new best {units.latency(task.best_ms)}", task.index)
        total_ms = job.tasks_ms
        self._store.add_point(
            job.id, Point(trials=job.trials, seconds=seconds, estimate_ms=total_ms, tasks_ms=total_ms)
        )
        return progress.note_gain(job, total_ms, at)

    def _with_task(self, job: JobRecord, subject: Subject) -> JobRecord:
        if (index := len(job.tasks)) == MAX_TASKS:
            raise TunedeckError(f"The log has over {MAX_TASKS} tasks, the limit for a watch.", "too_large")
        target = target_options(subject.target or "")
        job = job if index else replace(job, engine=subject.format, target=target)
        label = subject.name + (f" on {target.get('mcpu') or target['kind']}" if target != job.target else "")
        self._store.add_tasks(job, self._store.plan(job.id), [json.dumps([job.id, *subject.key])], index)
        about = f"# {subject.format}, on {subject.target or 'an unknown target'}\n{subject.workload}"
        self._store.add_computation(job.id, index, _printable(about))
        self._indexes[subject.key] = index
        job.tasks.append(Task(index=index, name=subject.name, label=label, shapes=subject.shapes))
        return job


def _watch(job: JobRecord) -> Watched:
    assert job.watch
    return job.watch


def _printable(text: str) -> str:
    """A file's name need not be UTF-8."""
    return text.encode(errors="replace").decode()
