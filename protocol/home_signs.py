"""Telling a home from a folder of the user's, in which a daemon would delete `tmp` and the folders in `jobs`."""

import contextlib
import re
import sqlite3
from pathlib import Path

MARK = ".tunedeck-home"
_TABLES = {"jobs", "workloads", "records", "measurements"}
# As the releases before the mark logged it. What today's daemon logs does not matter.
_LOGGED_START = re.compile(rb"INFO Release \S+ is serving, as process \d+")
_LOG_BYTES = 2 << 20
_EMPTY_AT_FIRST = ("daemon.lock", "daemon.log", "store.sqlite", "store.sqlite-wal", "run", "tmp", "jobs")


def foreign_entry(folder: Path) -> str | None:
    """The name of something that shows the folder to be no home. Homes of release 0.1.0 have no mark."""
    if (folder / MARK).exists():
        return None
    names = sorted(path.name for path in folder.iterdir() if not _comes_before_a_store(path))
    if not names or (folder / MARK).exists():  # another command may have made the home meanwhile
        return None
    stores = (folder / name for name in ("store.sqlite", "store.backup"))
    logs = (folder / name for name in ("daemon.log", "daemon.log.1"))
    return None if any(map(_is_our_log, logs)) or any(map(_is_our_store, stores)) else names[0]


def _comes_before_a_store(path: Path) -> bool:
    """What a user prepares, an editor's copies of it, and what a daemon leaves if it cannot start."""
    if path.name in ("inbox", "lost+found") or path.name.lstrip(".#").startswith("settings.toml"):
        return True
    if path.name not in _EMPTY_AT_FIRST or path.is_symlink():
        return False
    return not (any(path.iterdir()) if path.is_dir() else path.stat().st_size)


def _is_our_log(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_LOGGED_START.search(file.read(_LOG_BYTES)))


def _is_our_store(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        # As immutable, SQLite takes no lock and writes nothing.
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as store:
            return {name for (name,) in store.execute("SELECT name FROM sqlite_master")} >= _TABLES
    except sqlite3.Error:
        return False
