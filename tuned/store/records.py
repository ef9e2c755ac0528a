"""Records and their measurements in the store.

A measurement is a `trial`, a `recheck` or a build's `rejection`. A record that a job starts from is a `retiming` if the
job has timed it, and else an `import`, whose time only guides the search.
"""

import time
from typing import Any

import msgspec

from protocol.state import Task, Trial

from ..rules.job import JobRecord
from ..tvm_logs.formats import Record
from ..wire.tuning import Known, Proposal
from .database import Database

_REJECTED = "EXISTS (SELECT 1 FROM measurements WHERE record = m.record AND job = m.job AND kind = 'rejection')"
_TIMED = "kind IN ('trial', 'retiming')"
_SLOWEST = "(SELECT MAX(seconds) FROM measurements WHERE record = m.record AND job = m.job)"


class Measured(msgspec.Struct, frozen=True):
    """A trial that has ended."""

    hash: str
    schedule: str
    features: bytes | None = None
    score: float | None = None
    seconds: float | None = None
    verified: bool = False
    source: str | None = None  # the schedule for people to read, if it is verified
    recheck_seconds: float | None = None  # a would-be best is timed twice
    cause: str | None = None
    error: str | None = None
    core_seconds: float = 0.0
    foreign_seconds: float = 0.0
    node: str | None = None  # of a cluster, as is the next
    recheck_node: str | None = None


class Records:
    def __init__(self, database: Database) -> None:
        self._run, self._insert = database.run, database.insert

    def add_trial(self, job: JobRecord, task: int, trial: Measured, kind: str = "trial") -> int:
        """Returns the id of the trial's record."""
        workload = self._workload(job.id, task)
        values = (workload, trial.hash, trial.schedule, trial.features)
        self._run("INSERT OR IGNORE INTO records VALUES (NULL, ?, ?, ?, ?)", *values)
        ((record,),) = self._run("SELECT id FROM records WHERE workload = ? AND hash = ?", workload, trial.hash)
        outcome = (trial.seconds, trial.verified, trial.cause, trial.error, trial.score, trial.node)
        self._measure(job, task, record, kind, *outcome)
        return int(record)

    def add_watched(self, job: int, task: int, record: Record, tuning_seconds: float) -> bool:
        """A trial of someone else's script. Returns whether it is new."""
        key = (self._workload(job, task), record.identity())
        if self._run("SELECT 1 FROM records WHERE workload = ? AND hash = ?", *key):
            return False
        number = self._insert("INSERT INTO records VALUES (NULL, ?, ?, '', NULL)", *key)
        error = record.cause and f"Line {record.line} of the log, which keeps no error text"
        values = (job, task, number, record.at or time.time(), tuning_seconds, record.seconds, record.cause, error)
        self._run("INSERT INTO measurements VALUES (NULL, ?, ?, ?, 'trial', ?, ?, ?, 0, ?, ?, NULL, NULL)", *values)
        return True

    def _workload(self, job: int, task: int) -> int:
        return int(self._run("SELECT workload FROM tasks WHERE job = ? AND number = ?", job, task)[0][0])

    def of_other_jobs(self, job: int, task: int, limit: int) -> list[Measured]:
        """The fastest that others have measured for the task's workload, target and device; their best ones first."""
        return self._fastest("t.workload = ?1 AND t.job != ?2", self._workload(job, task), job, limit)

    def of_task(self, job: int, task: int, limit: int) -> list[Measured]:
        """The task's fastest, with its best one first."""
        return self._fastest("t.job = ?1 AND t.number = ?2", job, task, limit)

    def _fastest(self, which_tasks: str, *values: int) -> list[Measured]:
        rows = self._run(
            "SELECT record, hash, AVG(seconds) AS mean FROM tasks t "
            "JOIN measurements m ON m.job = t.job AND m.task = t.number JOIN records r ON r.id = record "
            f"WHERE {which_tasks} GROUP BY record HAVING COUNT(seconds) = COUNT(*) "
            "ORDER BY MAX(record IS json_extract(t.state, '$.best_record')) DESC, mean LIMIT ?3",
            *values,
        )
        return [Measured(key, self.schedule(record), seconds=seconds) for record, key, seconds in rows]

    def add_recheck(self, job: JobRecord, task: int, record: int, seconds: float, node: str | None) -> None:
        self._measure(job, task, record, "recheck", seconds, False, None, None, None, node)

    def reject(self, job: JobRecord, task: int, record: int, error: str) -> None:
        self._measure(job, task, record, "rejection", None, False, None, error, None, None)

    def _measure(self, job: JobRecord, task: int, record: int, kind: str, *outcome: object) -> None:
        values = (job.id, task, record, kind, time.time(), job.tuning_seconds, *outcome)
        self._run("INSERT INTO measurements VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)

    def schedule(self, record: int) -> str:
        return str(self._run("SELECT schedule FROM records WHERE id = ?", record)[0][0])

    def outcomes(self, job: int, after: int, limit: int) -> dict[int, Known]:
        """A page of trials by their ids, with what a searcher needs to learn from them."""
        rows = self._run(
            f"SELECT m.id, task, hash, schedule, features, {_SLOWEST} FROM measurements m "
            f"JOIN records r ON r.id = record WHERE job = ? AND m.id > ? AND ({_TIMED} OR kind = 'import') "
            "ORDER BY m.id LIMIT ?",
            *(job, after, limit),
        )
        return {number: Known(task, Proposal(*candidate), seconds) for number, task, *candidate, seconds in rows}

    def timed(self, job: int, after: int, limit: int) -> list[dict[str, Any]]:
        """A page of the records that the job has timed. One that spoiled a build has failed."""
        rows = self._run(
            f"SELECT m.id, record, task, hash, schedule, at, {_SLOWEST}, "
            f"CASE WHEN {_REJECTED} THEN 'wrong_answer' ELSE cause END FROM measurements m "
            f"JOIN records r ON r.id = record WHERE job = ? AND m.id > ? AND {_TIMED} ORDER BY m.id LIMIT ?",
            *(job, after, limit),
        )
        keys = ("id", "record", "task", "hash", "schedule", "at", "seconds", "cause")
        return [dict(zip(keys, row, strict=True)) for row in rows]

    def best_records(self, job: int, task: Task, others: int) -> list[dict[str, Any]]:
        """The task's best record, then up to `others` of its next fastest."""
        if task.best_record is None or task.record_ms is None:
            return []
        best = (task.record_ms / 1000, task.best_record)
        rows = self._run("SELECT id, hash, schedule, ? FROM records WHERE id = ?", *best)
        rows += self._run(
            f"SELECT record, hash, schedule, {_SLOWEST} FROM measurements m JOIN records r ON r.id = record "
            f"WHERE job = ? AND task = ? AND seconds IS NOT NULL AND {_TIMED} AND record != ? "
            f"AND NOT {_REJECTED} ORDER BY seconds LIMIT ?",
            *(job, task.index, task.best_record, others),
        )
        return [
            dict(zip(("task", "id", "hash", "schedule", "seconds"), (task.index, *row), strict=True)) for row in rows
        ]

    def trials(self, job: int, after: int, limit: int, task: int | None = None) -> list[Trial]:
        rows = self._run(
            "SELECT m.id, task, hash, at, seconds * 1000, verified, cause, error, score, node FROM measurements m "
            f"JOIN records r ON r.id = record WHERE job = ? AND {'? IS NULL' if task is None else 'task = ?'} "
            "AND m.id > ? AND kind = 'trial' ORDER BY m.id LIMIT ?",
            *(job, task, after, limit),
        )
        keys = ("id", "task", "hash", "at", "latency_ms", "verified", "cause", "error", "score", "node")
        return [msgspec.convert(dict(zip(keys, row, strict=True)), Trial, strict=False) for row in rows]

    def trial(self, job: int, trial: int | None) -> dict[str, Any] | None:
        """One by its id, or else the latest that failed."""
        rows = self._run(
            "SELECT m.id, task, schedule, cause, error FROM measurements m JOIN records r ON r.id = record "
            "WHERE job = ?1 AND kind = 'trial' AND (m.id = ?2 OR ?2 IS NULL AND cause IS NOT NULL) "
            "ORDER BY m.id DESC LIMIT 1",
            *(job, trial),
        )
        return next((dict(zip(("id", "task", "schedule", "cause", "error"), row, strict=True)) for row in rows), None)

    def latest_causes(self, job: int, limit: int) -> list[str | None]:
        """How each of the latest trials failed, if it did."""
        query = "SELECT cause FROM measurements WHERE job = ? AND kind = 'trial' ORDER BY id DESC LIMIT ?"
        return [cause for (cause,) in self._run(query, job, limit)]

    def failures(self, job: int, task: int | None = None) -> list[tuple[str, str]]:
        """The cause and the text of the latest failed trials."""
        return self._run(
            "SELECT cause, error FROM measurements WHERE job = ?1 AND (?2 IS NULL OR task = ?2) "
            "AND cause IS NOT NULL AND kind = 'trial' ORDER BY id DESC LIMIT 200",
            *(job, task),
        )
