"""Giving the store's free pages back to the disk, while the daemon goes on using it.

VACUUM would keep the only connection for as long as it takes. So the store's file is held still, with changes going
to its write-ahead log alone, and a thread makes a compact copy of it. The changes are then made to the copy too, and
it takes the store's place. Until that rename the store is untouched, whatever fails.
"""

import asyncio
import contextlib
import os
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path

from .database import Change, Database, compacting_path, discard_copy

SYNC_STEPS = 20_000  # of SQLite's machine: a few MB. One large sync would hold up the daemon's commits.
FEW_CHANGES = 50  # the daemon's own thread makes the last ones
FREED_AT_ONCE = 32 << 20


async def compact(database: Database) -> None:
    store, abandon = database.path.resolve(), threading.Event()
    fresh = compacting_path(store)

    async def in_thread(work: Callable[[], None]) -> None:
        running = asyncio.ensure_future(asyncio.to_thread(work))
        try:
            await asyncio.shield(running)
        except asyncio.CancelledError:
            abandon.set()
            await asyncio.gather(running, return_exceptions=True)  # its files must not go under it
            raise

    try:
        with database.held_still() as changes:
            await in_thread(lambda: _copy(store, fresh, abandon))
            while len(changes) > FEW_CHANGES:
                count = len(changes)
                await in_thread(lambda: _catch_up(fresh, changes[:count]))  # noqa: B023  (it is called at once)
                del changes[:count]
            _catch_up(fresh, changes)
        old = database.replace_file(fresh)
        await asyncio.to_thread(_free, old)
    finally:
        await asyncio.to_thread(discard_copy, store)


def _copy(store: Path, fresh: Path, abandon: threading.Event) -> None:
    # As immutable, SQLite reads the file without its lock and without its write-ahead log.
    source = sqlite3.connect(f"{store.as_uri()}?immutable=1", uri=True)
    with contextlib.closing(source), fresh.open("wb") as file:

        def between_steps() -> bool:
            os.fdatasync(file.fileno())
            return abandon.is_set()

        source.set_progress_handler(between_steps, SYNC_STEPS)
        source.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(fresh),))
        os.fsync(file.fileno())


def _catch_up(fresh: Path, changes: list[Change]) -> None:
    with contextlib.closing(sqlite3.connect(fresh, isolation_level=None)) as copy:
        for pragma in ("locking_mode=EXCLUSIVE", "journal_mode=OFF", "synchronous=FULL", "foreign_keys=ON"):
            copy.execute(f"PRAGMA {pragma}")
        copy.execute("BEGIN")
        for change in changes:
            if copy.executemany(change.sql, change.rows).rowcount != change.count:
                raise sqlite3.DatabaseError(f"the copy differs from the store after {change.sql!r}")
        copy.execute("COMMIT")
        copy.execute("PRAGMA journal_mode=WAL")  # now, so that opening it as the store needs no room on the disk


def _free(descriptor: int) -> None:
    """Deleting a large file in one go can hold up every write to its disk."""
    try:
        found = os.fstat(descriptor)
        for size in range(found.st_size, 0, -FREED_AT_ONCE) if not found.st_nlink else ():
            os.ftruncate(descriptor, size)
    finally:
        os.close(descriptor)
