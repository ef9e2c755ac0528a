"""Deleting a job from the store, in steps so short that none holds up the daemon.

A removed job has an empty `state` until its last row has gone, so a restart goes on where the last daemon was.
"""

from .database import Database

TRIALS_AT_ONCE, LINES_AT_ONCE = 100, 2000
_BULKY = {"logs": "number", "points": "rowid", "history": "rowid", "sources": "task"}  # with what tells rows apart


class Removal:
    def __init__(self, database: Database) -> None:
        self._database, self._run = database, database.run

    def begin(self, job: int) -> None:
        """No query finds it after this. Other jobs come to its records through its tasks."""
        self._run("UPDATE jobs SET state = '' WHERE id = ?", job)
        for table in ("tasks", "builds"):
            self._run(f"DELETE FROM {table} WHERE job = ?", job)

    def unfinished(self) -> list[int]:
        return [job for (job,) in self._run("SELECT id FROM jobs WHERE state = '' ORDER BY id")]

    def step(self, job: int) -> bool:
        """Returns whether there is more to delete. Call this within a transaction."""
        if rows := self._run("SELECT id, record FROM measurements WHERE job = ? LIMIT ?", job, TRIALS_AT_ONCE):
            self._database.run_many("DELETE FROM measurements WHERE id = ?", [(number,) for number, _ in rows])
            self._database.run_many(
                "DELETE FROM records WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM measurements WHERE record = ?1)",
                [(record,) for _, record in rows],
            )
            return True
        for table, key in _BULKY.items():
            query = f"SELECT {key} FROM {table} WHERE job = ? ORDER BY {key} LIMIT 1 OFFSET ?"
            for (edge,) in self._run(query, job, TRIALS_AT_ONCE if table == "sources" else LINES_AT_ONCE):
                self._run(f"DELETE FROM {table} WHERE job = ? AND {key} < ?", job, edge)
                return True
        self._run("DELETE FROM jobs WHERE id = ?", job)
        return False
