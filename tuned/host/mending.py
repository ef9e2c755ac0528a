"""Putting back what a cleaner of old files deletes under a running daemon."""

import asyncio
import contextlib
import logging
from collections.abc import Callable

import zmq

from protocol.errors import TunedeckError
from protocol.home import Home

from ..processes.code_copy import CodeCopy
from ..resources.disk import Disk
from .home_lock import HomeLock

logger = logging.getLogger(__name__)
CHECK_SECONDS = 0.5


class Mender:
    def __init__(
        self, home: Home, lock: HomeLock, code: CodeCopy, disk: Disk, mend_sockets: Callable[[], None]
    ) -> None:
        self._home, self._lock, self._code, self._disk = home, lock, code, disk
        self._steps: dict[str, Callable[[], None]] = {
            "the home's mark": self._mend_mark,
            "the lock file": lock.mend,
            "the sockets": mend_sockets,
            "the tmp folder": self._mend_code,
        }

    def add(self, name: str, step: Callable[[], None]) -> None:
        self._steps[name] = step

    async def run(self) -> None:
        failing: set[str] = set()
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            for name, step in self._steps.items() if self._home_is_there() else ():
                try:
                    step()
                    failing.discard(name)
                except (OSError, zmq.ZMQError, TunedeckError) as error:
                    if name not in failing:
                        logger.warning("Cannot put back %s: %s", name, error)
                    failing.add(name)

    def mend_scratch(self) -> None:
        """For a command that comes before the next check."""
        with contextlib.suppress(OSError):
            if not self._home.scratch.is_dir() and self._home_is_there():
                self._home.scratch.mkdir()

    def _home_is_there(self) -> bool:
        """Whoever deletes the store means to delete the home, and must not find it coming back."""
        return self._lock.has_home() and self._home.store.exists()

    def _mend_mark(self) -> None:
        if not self._home.mark.exists():
            self._home.mark.touch()

    def _mend_code(self) -> None:
        """Every file is looked at when a child starts or an order fails. This is light enough beside a timing."""
        self.mend_scratch()
        if not (self._code.folder / "boot.py").exists() and not self._disk.is_full():
            self._code.mend()
