"""Being a home's only daemon, even after someone has deleted the lock file."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator

from protocol.errors import TunedeckError
from protocol.home import Home

LOCK_TRIES = 20  # a client that checks the lock holds it for a moment
_PID_BYTES = 8


class HomeLock:
    """Two locks: the file's, which other hosts and releases see, and the folder's, which no cleaner can delete."""

    def __init__(self, home: Home, folder: int, file: int) -> None:
        self._home, self._folder, self._file = home, folder, file

    def announce(self) -> None:
        """Tell clients that the daemon is serving."""
        _write_pid(self._file)

    def has_home(self) -> bool:
        """False once the home itself has been deleted or moved, when its path may be another daemon's."""
        try:
            return os.path.samestat(os.fstat(self._folder), self._home.path.stat())
        except OSError:
            return False

    def mend(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(self._file), self._home.lock.stat()):
                return
        draft = self._home.lock.with_suffix(".lock.new")  # so that no client sees it unlocked
        file = os.open(draft, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _write_pid(file)
            draft.replace(self._home.lock)
            self._file, file = file, self._file
        finally:
            os.close(file)

    def close(self) -> None:
        os.close(self._file)


@contextlib.contextmanager
def locked(home: Home) -> Iterator[HomeLock]:
    home.require_own()
    home.create()
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, folder := os.open(home.path, os.O_RDONLY))
        with contextlib.suppress(OSError):  # not every file system can lock a folder
            _take(folder, home)
        file = os.open(home.lock, os.O_RDWR | os.O_CREAT, 0o600)
        lock = stack.enter_context(contextlib.closing(HomeLock(home, folder, file)))
        _take(file, home)
        if os.fstat(file).st_size:
            os.pwrite(file, b" " * _PID_BYTES, 0)  # keeps its block, which a full disk would not give again
            os.ftruncate(file, _PID_BYTES)
        yield lock


def _take(descriptor: int, home: Home) -> None:
    for _ in range(LOCK_TRIES):
        with contextlib.suppress(BlockingIOError):
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.05)
    raise TunedeckError(f"A daemon is already running for {home.path}.", "running")


def _write_pid(file: int) -> None:
    os.ftruncate(file, os.pwrite(file, f"{os.getpid()}\n".encode(), 0))
