"""The records of people's own logs. They belong to no job, and count for one only when it has timed them."""

import json
import math
from collections.abc import Sequence

import msgspec

from ..tvm_logs.formats import Record
from ..tvm_logs.subjects import Subject
from .database import Database

CLEARED_AT_ONCE = 200


class Imports:
    def __init__(self, database: Database) -> None:
        self._database, self._run = database, database.run

    def add_task(self, subject: Subject) -> int:
        key = (subject.format, subject.workload, subject.target or "")
        self._run(
            "INSERT OR IGNORE INTO log_tasks VALUES (NULL, ?, ?, ?, ?)", *key, msgspec.json.encode(subject).decode()
        )
        return int(self._run("SELECT id FROM log_tasks WHERE (engine, workload, target) = (?, ?, ?)", *key)[0][0])

    def add_records(self, records: Sequence[tuple[int, Record]]) -> int:
        """Each comes with its task. Returns how many were new."""
        rows = [(task, r.identity(), r.seconds, bytes(r.schedule).decode(errors="replace")) for task, r in records]
        before = self._database.connection.total_changes
        self._database.run_many("INSERT OR IGNORE INTO log_records VALUES (NULL, ?, ?, ?, ?)", rows)
        return self._database.connection.total_changes - before

    def clear_page(self, after: int, keep: Sequence[int]) -> tuple[int, int]:
        """Forget some records, but none of `keep`'s tasks. Returns the next `after`, 0 at the end, and how many."""
        rows = self._run("SELECT id, task FROM log_records WHERE id > ? ORDER BY id LIMIT ?", after, CLEARED_AT_ONCE)
        gone = [(number,) for number, task in rows if task not in keep]
        self._database.run_many("DELETE FROM log_records WHERE id = ?", gone)
        return rows[-1][0] if rows else 0, len(gone)

    def has_any(self, engine: str) -> bool:
        return bool(
            self._run("SELECT 1 FROM log_tasks t JOIN log_records ON task = t.id WHERE engine = ? LIMIT 1", engine)
        )

    def subjects(self, tasks: Sequence[int]) -> list[Subject]:
        rows = self._run("SELECT subject FROM log_tasks WHERE id IN (SELECT value FROM json_each(?))", str(list(tasks)))
        return [msgspec.json.decode(subject, type=Subject) for (subject,) in rows]

    def of_scripts(self, engine: str) -> list[Subject]:
        """Those that have records, and are not from our own exports."""
        has_records = "EXISTS (SELECT 1 FROM log_records WHERE task = log_tasks.id)"
        rows = self._run(f"SELECT id FROM log_tasks WHERE engine = ? AND {has_records}", engine)
        return [each for each in self.subjects([task for (task,) in rows]) if not each.by_tunedeck]

    def tasks_of(self, engine: str, workload: str) -> list[tuple[int, str]]:
        """An id and a target for each target that the workload has been imported with."""
        return self._run("SELECT id, target FROM log_tasks WHERE engine = ? AND workload = ?", engine, workload)

    def tasks_with_sizes(self, engine: str, sizes: list[int]) -> list[tuple[int, str]]:
        """The same for every workload whose arguments have these numbers of elements."""
        rows = self._run(
            "SELECT id, target, json_extract(subject, '$.shapes') FROM log_tasks "
            "WHERE engine = ? AND json_array_length(subject, '$.shapes') = ?",
            *(engine, len(sizes)),
        )
        return [(task, target) for task, target, shapes in rows if list(map(math.prod, json.loads(shapes))) == sizes]

    def sample(self, task: int, count: int) -> list[tuple[str, float]]:
        """Schedules and seconds, fastest first: half of them the best, and half from all the rest for contrast."""
        ranked = [row for (row,) in self._run("SELECT id FROM log_records WHERE task = ? ORDER BY seconds", task)]
        best, rest = ranked[: count // 2], ranked[count // 2 :]
        chosen = best + rest[:: 1 + 2 * len(rest) // (count + 1)]
        return [self._run("SELECT schedule, seconds FROM log_records WHERE id = ?", row)[0] for row in chosen]
