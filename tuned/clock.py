"""The clock of budgets and time-outs. It stands still while the daemon is frozen, by SIGSTOP or with its machine."""

import asyncio
import time
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")
TICK_SECONDS = 0.25
LONGEST_GAP_SECONDS = 1.5  # the supervisor reads the clock every second, so a longer gap was spent frozen


class AwakeClock:
    def __init__(self) -> None:
        self._last, self._total = time.monotonic(), 0.0

    def now(self) -> float:
        last, self._last = self._last, time.monotonic()
        gap = self._last - last
        self._total += gap if gap <= LONGEST_GAP_SECONDS else TICK_SECONDS
        return self._total


now = AwakeClock().now


async def wait_for(work: Awaitable[T], seconds: float) -> T:
    """`asyncio.wait_for`, on this clock."""
    task, deadline = asyncio.ensure_future(work), now() + seconds
    try:
        while not task.done():
            if now() >= deadline:
                raise TimeoutError
            await asyncio.wait([task], timeout=TICK_SECONDS)
        return task.result()
    finally:
        task.cancel()
