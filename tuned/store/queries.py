"""Jobs, their tasks, builds and history in the store. Records and logs have files of their own."""

import json
import time
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from protocol.state import Build, HistoryEntry, Point, Task, TaskSource
from protocol.version import REVISION

from ..rules.job import JobRecord
from .arrivals import Arrivals
from .database import Database
from .imports import Imports
from .logs import Logs
from .plan import Plan
from .records import Records
from .removal import Removal

KEPT_REQUESTS = 10_000
MAX_SOURCE_CHARS = 50_000
MOST_OUTDATED_TASKS = 2000
_IS_OUTDATED = f"json_extract(plan, '$.revision') < {REVISION}"


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.records, self.logs = Records(database), Logs(database)
        self.imports, self.arrivals = Imports(database), Arrivals(database)
        self.removal = Removal(database)
        self._run, self._insert = database.run, database.insert

    def jobs(self) -> dict[int, JobRecord]:
        tasks: dict[int, list[Task]] = {}
        for job, state in self._run("SELECT job, state FROM tasks ORDER BY job, number"):
            tasks.setdefault(job, []).append(msgspec.json.decode(state, type=Task))
        return {
            job: replace(msgspec.json.decode(state, type=JobRecord), tasks=tasks.get(job, []))
            for job, state in self._run("SELECT id, state FROM jobs WHERE state != '' ORDER BY id")
        }

    def add_job(self, plan: Plan) -> int:
        return self._insert("INSERT INTO jobs (plan, state) VALUES (?, '')", _json(plan))

    def plan(self, job: int) -> Plan:
        return msgspec.json.decode(self._run("SELECT plan FROM jobs WHERE id = ?", job)[0][0], type=Plan)

    def set_plan(self, job: int, plan: Plan) -> None:
        self._run("UPDATE jobs SET plan = ? WHERE id = ?", _json(plan), job)

    def save_job(self, job: JobRecord, changed: Sequence[Task]) -> None:
        self._run("UPDATE jobs SET state = ? WHERE id = ?", _json(replace(job, tasks=[])), job.id)
        rows = [(_json(task), job.id, task.index) for task in changed]
        self.database.run_many("UPDATE tasks SET state = ? WHERE job = ? AND number = ?", rows)

    def add_tasks(self, job: JobRecord, plan: Plan, workloads: Sequence[str], first: int = 0) -> None:
        for number, workload in enumerate(workloads, first):
            key = (job.engine, plan.tvm_version, workload, json.dumps(job.target, sort_keys=True), plan.device)
            self._run("INSERT OR IGNORE INTO workloads VALUES (NULL, ?, ?, ?, ?, ?, ?)", *key, job.threads)
            self._run(
                "INSERT INTO tasks SELECT ?, ?, id, '' FROM workloads "
                "WHERE (engine, tvm, workload, target, device, threads) = (?, ?, ?, ?, ?, ?)",
                *(job.id, number, *key, job.threads),
            )

    def rename_device(self, old: str, new: str) -> None:
        """In its jobs' plans and in the keys of its records. It writes nothing unless a job has the old name."""
        is_on_it = "json_extract(plan, '$.device') = ?1"
        if old != new and self._run(f"SELECT 1 FROM jobs WHERE {is_on_it} LIMIT 1", old):
            with self.database.transaction():
                self._run(f"UPDATE jobs SET plan = json_set(plan, '$.device', ?2) WHERE {is_on_it}", old, new)
                self._run("UPDATE OR IGNORE workloads SET device = ?2 WHERE device = ?1", old, new)

    def is_outdated(self, job: int) -> bool:
        """Whether its model was lowered by an earlier release."""
        return bool(self._run(f"SELECT 1 FROM jobs WHERE id = ? AND {_IS_OUTDATED}", job))

    def outdated_tasks(self, job: int) -> dict[int, list[Task]]:
        """By job, the tasks with records that earlier releases lowered for this one's engine and device."""
        rows = self._run(
            "SELECT t.job, t.state FROM tasks t JOIN workloads w ON w.id = t.workload "
            "WHERE (engine, tvm, target, device, threads) = (SELECT engine, tvm, target, device, threads "
            "FROM tasks JOIN workloads ON id = tasks.workload WHERE job = ?1 LIMIT 1) "
            "AND json_extract(t.state, '$.best_record') AND (json_extract(t.state, '$.ended') = 'retired' "
            f"OR t.job != ?1 AND t.job IN (SELECT id FROM jobs WHERE {_IS_OUTDATED})) "
            "ORDER BY t.job = ?1 DESC, t.job DESC, t.number DESC LIMIT ?2",
            *(job, MOST_OUTDATED_TASKS),
        )
        tasks: dict[int, list[Task]] = {}
        for owner, state in rows:
            tasks.setdefault(owner, []).append(msgspec.json.decode(state, type=Task))
        return tasks

    def remove_tasks(self, job: int) -> None:
        for table in ("tasks", "sources", "points"):
            self._run(f"DELETE FROM {table} WHERE job = ?", job)

    def workloads(self, job: int) -> list[str]:
        query = "SELECT w.workload FROM tasks t JOIN workloads w ON w.id = t.workload WHERE job = ? ORDER BY number"
        return [workload for (workload,) in self._run(query, job)]

    def add_computation(self, job: int, task: int, text: str) -> None:
        self._run("INSERT INTO sources VALUES (?, ?, ?, NULL)", job, task, text[:MAX_SOURCE_CHARS])

    def set_schedule_source(self, job: int, task: int, text: str | None) -> None:
        self._run(
            "UPDATE sources SET schedule = ? WHERE job = ? AND task = ?", text and text[:MAX_SOURCE_CHARS], job, task
        )

    def source(self, job: int, task: int) -> TaskSource | None:
        rows = self._run("SELECT computation, schedule FROM sources WHERE job = ? AND task = ?", job, task)
        return next((TaskSource(computation=computation, schedule=schedule) for computation, schedule in rows), None)

    def add_point(self, job: int, point: Point) -> None:
        self._run("INSERT INTO points VALUES (?, ?, ?, ?, ?)", job, *msgspec.structs.astuple(point))

    def raise_points(self, job: int, ms: float) -> None:
        self._run("UPDATE points SET estimate_ms = estimate_ms + ?2, tasks_ms = tasks_ms + ?2 WHERE job = ?1", job, ms)

    def points(self, job: int) -> list[Point]:
        rows = self._run("SELECT trials, seconds, estimate_ms, tasks_ms FROM points WHERE job = ? ORDER BY rowid", job)
        return [Point(trials=n, seconds=at, estimate_ms=whole, tasks_ms=tasks) for n, at, whole, tasks in rows]

    def add_history(self, job: int, who: str, what: str) -> None:
        self._run("INSERT INTO history VALUES (?, ?, ?, ?)", job, time.time(), who, what)

    def history(self, job: int, limit: int) -> list[HistoryEntry]:
        rows = self._run("SELECT at, who, what FROM history WHERE job = ? ORDER BY rowid DESC LIMIT ?", job, limit)
        return [HistoryEntry(at=at, who=who, what=what) for at, who, what in reversed(rows)]

    def add_build(self, job: int) -> int:
        return self._insert("INSERT INTO builds VALUES (NULL, ?, 1, '')", job)

    def save_build(self, build: Build) -> None:
        self._run("UPDATE builds SET pending = ?, state = ? WHERE id = ?", not build.ended, _json(build), build.id)

    def build(self, build: int) -> Build | None:
        return next(iter(self._builds("id = ?", build)), None)

    def builds_of(self, job: int) -> list[Build]:
        return self._builds("job = ?", job)

    def pending_builds(self) -> list[Build]:
        return self._builds("pending")

    def remove_build(self, build: int) -> None:
        self._run("DELETE FROM builds WHERE id = ?", build)

    def _builds(self, condition: str, *values: int) -> list[Build]:
        rows = self._run(f"SELECT state FROM builds WHERE {condition} ORDER BY id", *values)
        return [msgspec.json.decode(state, type=Build) for (state,) in rows]

    def drained(self) -> set[str]:
        return {device for (device,) in self._run("SELECT device FROM drained")}

    def set_drained(self, device: str, drained: bool) -> None:
        self._run(
            "INSERT OR IGNORE INTO drained VALUES (?)" if drained else "DELETE FROM drained WHERE device = ?", device
        )

    def answer_to(self, request: str) -> bytes | None:
        return next((result for (result,) in self._run("SELECT result FROM requests WHERE id = ?", request)), None)

    def add_answer(self, request: str, result: bytes) -> None:
        number = self._insert("INSERT INTO requests VALUES (NULL, ?, ?)", request, result)
        self._run("DELETE FROM requests WHERE number <= ?", number - KEPT_REQUESTS)
