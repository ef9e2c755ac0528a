"""Putting back what a cleaner of old files deletes under a running daemon."""

import asyncio
import contextlib
import functools
import logging
from collections.abc import Callable

import zmq
import zmq.asyncio

from protocol.errors import TunedeckError

from ..serving import server
from ..workshop import Workshop
from .home_lock import HomeLock

logger = logging.getLogger(__name__)
CHECK_SECONDS = 0.5


class Mender:
    def __init__(self, shop: Workshop, lock: HomeLock, commands: zmq.asyncio.Socket, events: zmq.Socket[bytes]) -> None:
        self._shop, self._home, self._lock = shop, shop.home, lock
        self._steps: dict[str, Callable[[], None]] = {
            "the home's mark": self._mend_mark,
            "the lock file": lock.mend,
            "the sockets": functools.partial(server.mend, shop.home, commands, events),
            "the tmp folder": self._mend_code,
        }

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
        """Children look at every file, when they start and after each call. This is light enough beside a timing."""
        self.mend_scratch()
        if not (self._shop.code.folder / "boot.py").exists() and not self._shop.disk_is_full():
            self._shop.code.mend()
