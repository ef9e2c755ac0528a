"""How far each watched log has been read, and which of the inbox's files have been submitted."""

import os
from pathlib import Path

import msgspec

from ..tvm_logs.following import Cursor
from .database import Database


class Arrivals:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    def cursors(self, job: int) -> dict[Path, Cursor]:
        rows = self._run("SELECT path, state FROM cursors WHERE job = ?", job)
        return {Path(os.fsdecode(path)): msgspec.json.decode(state, type=Cursor) for path, state in rows}

    def save_cursor(self, job: int, path: Path, cursor: Cursor) -> None:
        self._run("REPLACE INTO cursors VALUES (?, ?, ?)", job, os.fsencode(path), msgspec.json.encode(cursor).decode())

    def receipts(self) -> dict[str, tuple[str, int]]:
        """By the file's name: what it said, and the job that it became."""
        return {os.fsdecode(name): (spec, job) for name, spec, job in self._run("SELECT * FROM receipts")}

    def add_receipt(self, name: str, spec: str, job: int) -> None:
        self._run("REPLACE INTO receipts VALUES (?, ?, ?)", os.fsencode(name), spec, job)

    def remove_receipt(self, name: str) -> None:
        self._run("DELETE FROM receipts WHERE name = ?", os.fsencode(name))
