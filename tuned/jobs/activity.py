"""A piece of work that is started again when it dies, after longer and longer waits."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Awaitable, Callable

from protocol.errors import TunedeckError

from ..processes.child import CallFailed
from ..store import StoreDamaged
from ..wire.errors import Refusal, describe

logger = logging.getLogger(__name__)
MAX_DEATHS = 5
FIRST_WAIT = 0.5
DISK_WAIT = 5.0


class Activity:
    """`died` hears of each death that will be retried, and `failed` of the one that will not."""

    def __init__(
        self,
        work: Callable[[], Awaitable[None]],
        died: Callable[[str], None],
        failed: Callable[[str], None],
        disk_is_full: Callable[[], bool],
    ) -> None:
        self._work, self._died, self._failed, self._disk_is_full = work, died, failed, disk_is_full
        self.task: asyncio.Task[None] | None = None
        self.deaths = 0  # in a row; whoever sees progress resets it
        self.ready_at = time.monotonic()  # when it may start, and so its place in a queue

    @property
    def running(self) -> bool:
        return self.task is not None and not self.task.done()

    @property
    def ready(self) -> bool:
        return not self.running and time.monotonic() >= self.ready_at

    def start(self, then: Callable[[], None]) -> None:
        self.task = asyncio.create_task(self._attempt())
        self.task.add_done_callback(lambda _: then())

    def stop(self) -> None:
        if self.task and not self.task.cancelling():
            self.task.cancel()

    async def _attempt(self) -> None:
        wait = 0.0
        try:
            await self._work()
        except StoreDamaged:
            wait = DISK_WAIT  # the daemon is on its way out
        except Exception as error:
            try:
                wait = self._blame(error)
            except sqlite3.Error:
                logger.exception("Cannot record a failure")
                wait = DISK_WAIT
        finally:
            self.ready_at = time.monotonic() + wait

    def _blame(self, error: Exception) -> float:
        """How long to wait before the next try."""
        if isinstance(error, sqlite3.OperationalError) or self._disk_is_full():
            logger.warning("Waiting for the disk: %s", error)
            return DISK_WAIT
        if isinstance(error, Refusal | TunedeckError):
            self._failed(str(error))
            return 0.0
        text = str(error) if isinstance(error, CallFailed) else describe(error)
        if not isinstance(error, CallFailed):
            logger.error("Unexpected failure", exc_info=error)
        self.deaths += 1
        if self.deaths >= MAX_DEATHS:
            self._failed(f"The worker failed {self.deaths} times in a row. The last time, {text}")
            self.deaths = 0
            return 0.0
        self._died(text)
        return FIRST_WAIT * 2.0 ** (self.deaths - 1)
