"""Room that the daemon keeps for itself, so that `remove` and `clean` work on a disk that someone else has filled.

It is given up piece by piece, and only for a write that has failed, because whoever filled the disk may still be at it.
"""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from typing import TypeVar

from protocol.home import Home

from ..store import Database

T = TypeVar("T")
RESERVE_BYTES, PIECE_BYTES = 8 << 20, 128 << 10
RESERVE_FILES = 16  # inodes: a daemon that starts needs some for its sockets and the store's log
PIECE_FILES = 3


def take(home: Home) -> None:
    """As much of the reserve as there is room for."""
    if not home.store.exists():  # a home that is being deleted must not come back
        return
    with contextlib.suppress(OSError), home.reserve.open("ab") as file:
        for start in range(file.tell(), RESERVE_BYTES, PIECE_BYTES):
            os.posix_fallocate(file.fileno(), start, min(PIECE_BYTES, RESERVE_BYTES - start))
    with contextlib.suppress(OSError):
        home.spare_files.mkdir(exist_ok=True)
        for name in set(map(str, range(RESERVE_FILES))) - set(os.listdir(home.spare_files)):
            (home.spare_files / name).touch()


class Reserve:
    def __init__(self, home: Home, database: Database) -> None:
        self._home = home
        self._database = database

    def take(self) -> None:
        take(self._home)

    def write(self, transaction: Callable[[], T]) -> T:
        """Make a transaction of the store's, and again with more room each time for as long as it fails."""
        with contextlib.suppress(sqlite3.OperationalError):
            return transaction()
        with self._spare_files_lent():
            for size in (0, *(PIECE_BYTES << doublings for doublings in range(6))):
                self._give_up(size)
                with contextlib.suppress(sqlite3.OperationalError):
                    self._database.checkpoint()  # the write-ahead log then starts again, in the room that it has
                with contextlib.suppress(sqlite3.OperationalError):
                    return transaction()
            return transaction()

    @contextlib.contextmanager
    def _spare_files_lent(self) -> Iterator[None]:
        """Afterwards the whole reserve is taken again, as far as there is room."""
        try:
            if (disk := os.statvfs(self._home.path)).f_files and disk.f_favail < PIECE_FILES:
                for path in list(self._home.spare_files.glob("*"))[:PIECE_FILES]:
                    path.unlink(missing_ok=True)
            yield
        finally:
            self.take()

    def _give_up(self, size: int) -> None:
        with contextlib.suppress(OSError):
            if size > 0:
                os.truncate(self._home.reserve, max(0, self._home.reserve.stat().st_size - size))
