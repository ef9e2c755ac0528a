"""Keeping a checked copy of the store, and going back to it."""

import contextlib
import os
import shutil
import sqlite3
import threading
import time
from pathlib import Path

from protocol.errors import TunedeckError
from protocol.home import Home

from .database import Database, backup_path, damage_mark, find_damage

PAGES_PER_STEP = 256


def _damage_in(copy: sqlite3.Connection) -> str | None:
    copy.execute("PRAGMA locking_mode=EXCLUSIVE")  # a copy is in WAL mode too, and may be on NFS
    return find_damage(copy)


def back_up(database: Database, scratch: Path, abandon: threading.Event) -> str | None:
    """Replace the backup, unless the store turns out to be damaged: then say how. Runs in a thread."""

    def between_steps(*_: int) -> None:
        if abandon.is_set():
            raise InterruptedError
        time.sleep(0.001)  # lets the daemon at the connection

    fresh = scratch / "backup.sqlite"
    try:
        with contextlib.closing(sqlite3.connect(fresh)) as copy:
            database.connection.backup(copy, pages=PAGES_PER_STEP, progress=between_steps, sleep=0.01)
            copy.set_progress_handler(abandon.is_set, 10_000)
            damage = _damage_in(copy)
        if abandon.is_set():
            return None
        if damage is None:
            fresh.replace(backup_path(database.path))
        return damage
    finally:
        fresh.unlink(missing_ok=True)


def restore(home: Home) -> tuple[float, Path]:
    """Put the backup in the store's place. Returns the backup's time and where the old store now is."""
    backup = backup_path(home.store)
    if not backup.exists():
        raise TunedeckError(f"There is no backup in {home.path}.")
    home.scratch.mkdir(exist_ok=True)
    fresh = home.scratch / "restored.sqlite"
    shutil.copyfile(backup, fresh)
    with contextlib.closing(sqlite3.connect(fresh)) as copy:
        if damage := _damage_in(copy):
            raise TunedeckError(f"The backup {backup} is damaged too ({damage}). Nothing was changed.")
        known = {str(job) for (job,) in copy.execute("SELECT id FROM jobs")}
    aside = home.path / f"set-aside-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    aside.mkdir()
    newer_jobs = [folder for folder in home.jobs.glob("*") if folder.name not in known]
    for path in (*newer_jobs, home.store, Path(f"{home.store}-wal"), damage_mark(home.store)):
        if path.exists():
            path.rename(aside / path.name)
    fresh.replace(home.store)
    return backup.stat().st_mtime, aside
