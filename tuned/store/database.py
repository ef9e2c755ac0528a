"""Opening the store's file: its version, its health, and transactions."""

import contextlib
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from protocol.errors import TunedeckError

from . import schema

CHECK_AT_START_BYTES = 32 << 20  # a larger store is checked when it is backed up, so that start-up stays quick
PAGES_AT_ONCE = 64
_MAGIC = b"SQLite format 3\0"
_INCREMENTAL = 2  # as `PRAGMA auto_vacuum` says it
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def backup_path(store: Path) -> Path:
    return store.with_suffix(".backup")


def damage_mark(store: Path) -> Path:
    return store.with_suffix(".damaged")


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
        check_header(path)
        # The backup reads through this connection from a thread of its own.
        self.connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        try:
            # An exclusive lock lets WAL do without shared memory, which NFS lacks.
            for pragma in ("locking_mode=EXCLUSIVE", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
                self.run(f"PRAGMA {pragma}")
            if path.stat().st_size <= CHECK_AT_START_BYTES and (damage := find_damage(self.connection)):
                raise self.damaged(damage)
            self._migrate()
            self._allow_shrinking()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.connection.close()

    def run(self, sql: str, *values: Any) -> list[Any]:
        with self._watching():
            return self.connection.execute(sql, values).fetchall()

    def run_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        with self._watching():
            self.connection.executemany(sql, rows)

    def insert(self, sql: str, *values: Any) -> int:
        with self._watching():
            return self.connection.execute(sql, values).lastrowid or 0

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("BEGIN")
        try:
            yield
            self.run("COMMIT")
        finally:
            self.connection.rollback()

    def give_back_pages(self) -> bool:
        """Move a few of the free pages out of the file, for the next checkpoint to cut off. Whether there were any."""
        before = self._pragma("freelist_count")
        with self._watching():  # as a script, because `execute` stops after the first page
            self.connection.executescript(f"PRAGMA incremental_vacuum({PAGES_AT_ONCE})")
        return self._pragma("freelist_count") < before

    def checkpoint(self) -> None:
        """Empty the write-ahead log, which keeps its room on the disk."""
        self.run("PRAGMA wal_checkpoint")

    def damaged(self, how: str) -> StoreDamaged:
        """Mark the store, so that no daemon writes to it again, and report it."""
        with contextlib.suppress(OSError):
            damage_mark(self.path).write_text(how)
        damage = StoreDamaged(self.path, how)
        self.on_damage(damage)
        return damage

    def _pragma(self, name: str) -> int:
        return int(self.run(f"PRAGMA {name}")[0][0])

    @contextlib.contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                raise self.damaged(str(error)) from error
            raise

    def _migrate(self) -> None:
        version = self._pragma("user_version")
        for number, script in enumerate(schema.MIGRATIONS[version:], version + 1):
            self.connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
            self.run("PRAGMA wal_checkpoint(TRUNCATE)")  # an older release reads the version from the header

    def _allow_shrinking(self) -> None:
        """SQLite has to write the file anew for that, once. Without room for it, the next start tries again."""
        has_room = shutil.disk_usage(self.path).free > 3 * self.path.stat().st_size
        if self._pragma("auto_vacuum") != _INCREMENTAL and has_room:
            with contextlib.suppress(sqlite3.OperationalError):
                self.run("PRAGMA auto_vacuum=INCREMENTAL")
                self.run("VACUUM")
            self.run("PRAGMA wal_checkpoint(TRUNCATE)")
