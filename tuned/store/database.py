"""Opening the store's file: its version, its health, and transactions."""

import asyncio
import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from protocol.errors import TunedeckError

from .. import durable
from . import schema

CHECK_AT_START_BYTES = 32 << 20  # a larger store is checked when it is backed up, so that start-up stays quick
_MAGIC = b"SQLite format 3\0"
_NO_CHANGES = ("SELECT", "PRAGMA", "BEGIN", "COMMIT")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def backup_path(store: Path) -> Path:
    return store.with_suffix(".backup")


def damage_mark(store: Path) -> Path:
    return store.with_suffix(".damaged")


def compacting_path(store: Path) -> Path:
    return store.with_name(f"{store.name}-compacting")


def discard_copy(store: Path) -> None:
    """What a compaction that did not finish has left."""
    for suffix in ("", "-journal", "-wal"):
        Path(f"{compacting_path(store)}{suffix}").unlink(missing_ok=True)


@dataclass(frozen=True)
class Change:
    """A statement that wrote, with its values, and how many rows it changed."""

    sql: str
    rows: Sequence[Sequence[Any]]
    count: int


class StoreDamaged(TunedeckError):
    def __init__(self, store: Path, how: str) -> None:
        fix = (
            "`tunedeck daemon restore` sets it aside and goes back to the latest backup."
            if backup_path(store).exists()
            else "There is no backup yet: set TUNEDECK_HOME to a new folder, or move this one away."
        )
        super().__init__(f"The store {store} is damaged ({how}), and is left as it is. {fix}", "store_damaged")


def find_damage(connection: sqlite3.Connection) -> str | None:
    try:
        (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def check_header(path: Path) -> None:
    """Refuse from the first bytes alone what SQLite might write to by merely opening it."""
    if damage_mark(path).exists():
        raise StoreDamaged(path, damage_mark(path).read_text())
    if not path.exists() or not path.stat().st_size:
        if backup_path(path).exists():
            raise StoreDamaged(path, "it is missing or empty")
        return
    with path.open("rb") as file:
        header = file.read(100)
    if not header.startswith(_MAGIC) or len(header) < 100:
        raise StoreDamaged(path, "it is not an SQLite file")
    if (version := int.from_bytes(header[60:64])) > schema.VERSION:
        raise TunedeckError(
            f"The store {path} has schema {version}, from a newer Tunedeck; this one knows up to {schema.VERSION}. "
            "It was not touched. Upgrade Tunedeck, or set TUNEDECK_HOME to another folder.",
            "store_newer",
        )


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.on_damage: Callable[[TunedeckError], None] = lambda _: None
        self.copying = asyncio.Lock()  # for a backup or a compaction, which must not meet
        self._changes: list[Change] | None = None
        check_header(path)
        self._connect()
        try:
            discard_copy(path.resolve())  # of a daemon that was killed
            if path.stat().st_size <= CHECK_AT_START_BYTES and (damage := find_damage(self.connection)):
                raise self.damaged(damage)
            self._migrate()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.connection.close()

    def run(self, sql: str, *values: Any) -> list[Any]:
        with self._watching():
            return self._noted(sql, [values], self.connection.execute(sql, values)).fetchall()

    def run_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        with self._watching():
            self._noted(sql, rows, self.connection.executemany(sql, rows))

    def insert(self, sql: str, *values: Any) -> int:
        with self._watching():
            return self._noted(sql, [values], self.connection.execute(sql, values)).lastrowid or 0

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("BEGIN")
        noted = len(self._changes or ())
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            if self._changes:
                del self._changes[noted:]
            raise
        finally:
            self.connection.rollback()

    def sizes(self) -> tuple[int, int]:
        """The bytes that are in use, and those of free pages."""
        size, pages, free = (self.run(f"PRAGMA {name}")[0][0] for name in ("page_size", "page_count", "freelist_count"))
        return (pages - free) * size, free * size

    def checkpoint(self) -> None:
        """Empty the write-ahead log, which keeps its room on the disk."""
        if self._changes is None:
            self.run("PRAGMA wal_checkpoint")

    @contextlib.contextmanager
    def held_still(self) -> Iterator[list[Change]]:
        """Meanwhile the store's own file stays as it is. Yields a list that gains each change since."""
        self._empty_log()
        ((usual,),) = self.run("PRAGMA wal_autocheckpoint")
        self.run("PRAGMA wal_autocheckpoint=0")
        self._changes = []
        try:
            yield self._changes
        finally:
            self._changes = None
            self.run(f"PRAGMA wal_autocheckpoint={usual}")

    def replace_file(self, fresh: Path) -> int:
        """Go on with a synced copy that holds the same. Returns the old file's descriptor, for the caller to close."""
        self._empty_log()  # or after a crash SQLite would apply the old file's pages to the new one
        store = self.path.resolve()
        self.close()
        try:
            with store.open("r+b") as old:
                durable.rename(fresh, store)
                return os.dup(old.fileno())
        finally:
            try:
                self._connect()
            except sqlite3.Error as error:
                self.on_damage(TunedeckError(f"Cannot open the store {self.path} again: {error}.", "storage"))
                raise

    def damaged(self, how: str) -> StoreDamaged:
        """Mark the store, so that no daemon writes to it again, and report it."""
        with contextlib.suppress(OSError):
            damage_mark(self.path).write_text(how)
        damage = StoreDamaged(self.path, how)
        self.on_damage(damage)
        return damage

    def _connect(self) -> None:
        # The backup reads through this connection from a thread of its own.
        self.connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        try:
            # An exclusive lock lets WAL do without shared memory, which NFS lacks.
            for pragma in ("locking_mode=EXCLUSIVE", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
                self.run(f"PRAGMA {pragma}")
        except BaseException:
            self.close()
            raise

    def _empty_log(self) -> None:
        if self.run("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise sqlite3.OperationalError("the write-ahead log is in use")

    def _noted(self, sql: str, rows: Sequence[Sequence[Any]], cursor: sqlite3.Cursor) -> sqlite3.Cursor:
        if self._changes is not None and not sql.startswith(_NO_CHANGES):
            self._changes.append(Change(sql, rows, cursor.rowcount))
        return cursor

    @contextlib.contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                raise self.damaged(str(error)) from error
            raise

    def _migrate(self) -> None:
        ((version,),) = self.run("PRAGMA user_version")
        for number, script in enumerate(schema.MIGRATIONS[version:], version + 1):
            self.connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
            self.run("PRAGMA wal_checkpoint(TRUNCATE)")  # an older release reads the version from the header
