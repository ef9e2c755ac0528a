"""A queue that lets a changing number of callers through at once."""

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncIterator, Callable


class Gate:
    def __init__(self, width: Callable[[], float]) -> None:
        self._width, self._inside = width, 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    @contextlib.asynccontextmanager
    async def passed(self, at_once: bool = False) -> AsyncIterator[None]:
        """A caller that passes `at_once` is not counted."""
        if at_once:
            yield
            return
        self._waiting.append(turn := asyncio.get_running_loop().create_future())
        self._admit()
        try:
            await turn
            yield
        finally:
            if not turn.cancelled():
                self._inside -= 1
                self._admit()

    def _admit(self) -> None:
        while self._waiting and self._inside < max(1, self._width()):
            if not (turn := self._waiting.popleft()).cancelled():
                self._inside += 1
                turn.set_result(None)
