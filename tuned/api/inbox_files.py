"""Whether files have finished arriving."""

import contextlib
import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path

SETTLE_SECONDS = 2.0

Look = tuple[tuple[Path, int, int, int], ...]


def look(paths: Iterable[Path]) -> Look:
    """A value that changes whenever one of the files does. The time of a change is one that no copy can set."""
    found = []
    for path in paths:
        with contextlib.suppress(OSError, ValueError):
            about = path.stat()
            found.append((path, about.st_ino, about.st_size, about.st_ctime_ns))
    return tuple(found)


def is_being_written(paths: Iterable[Path]) -> bool:
    """By a process of ours on this machine, such as an scp whose connection has stalled."""
    wanted = {os.path.realpath(path) for path in paths}
    for process in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(f"/proc/{process}/fd")):
                with contextlib.suppress(OSError):
                    if os.readlink(entry) in wanted and os.lstat(entry).st_mode & stat.S_IWUSR:
                        return True
    return False


class Settling:
    """Follows one group of files."""

    def __init__(self) -> None:
        self._look: Look = ()
        self._since = 0.0

    def is_still(self, now: Look) -> bool:
        if now != self._look:
            self._look, self._since = now, time.monotonic()
        return time.monotonic() - self._since >= SETTLE_SECONDS
