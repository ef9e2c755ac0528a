"""Keys that arrive in one burst, as over slow SSH, act as if they were typed one by one.

Textual hands each key at once to the widget that has the focus, while a Tab or an Enter before it is still on its way
up through the widgets' queues.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from textual import events
from textual.app import App
from textual.message_pump import MessagePump
from textual.widgets import Input

MAX_PASSES = 8  # other messages than a key's may keep coming


class KeyOrder:
    def __init__(self, app: App[None], handle: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app, self._handle = app, handle
        self._waiting: deque[events.Key | events.Paste] = deque()
        self._holding = False

    async def take(self, event: events.Event) -> None:
        """Have the event handled: a key in its turn, and any other at once."""
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await self._handle(event)
            return
        self._waiting.append(event)
        if not self._holding:
            await self._release()

    async def _release(self) -> None:
        """Up to the first key whose effect is still to come. Each wait draws the screen, so none is made needlessly."""
        self._holding = False
        while self._waiting and not self._holding:
            screens = self._app.screen_stack
            await self._handle(event := self._waiting.popleft())
            more_text = self._is_text(event) and self._waiting and self._is_text(self._waiting[0])
            self._holding = screens != self._app.screen_stack or (event.is_forwarded and not more_text)
        if self._holding:
            self._app.run_worker(self._release_later())

    def _is_text(self, event: events.Event) -> bool:
        return isinstance(event, events.Key) and event.is_printable and isinstance(self._app.focused, Input)

    async def _release_later(self) -> None:
        await self._settle()
        self._app.call_later(self._release)

    async def _settle(self) -> None:
        """Follow the last key from the focus up to the app, and then the messages that came of it."""
        for _ in range(MAX_PASSES):
            path = self._path()
            for node in path:
                await _drained(node)
            if path == self._path() and not any(node.message_queue_size for node in path[:-1]):
                return

    def _path(self) -> list[MessagePump]:
        screens = self._app.screen_stack
        focused = screens[-1].focused if screens else None
        return [*(focused.ancestors_with_self[:-2] if focused else ()), *reversed(screens), self._app]


async def _drained(node: MessagePump) -> None:
    """Return once it has dealt with the messages that it has now, or has closed."""
    reached = asyncio.get_running_loop().create_future()
    if node.is_running and node.call_later(reached.set_result, None):
        closed = [] if isinstance(node, App) else [node.task]  # when the app closes, it cancels its workers
        await asyncio.wait([reached, *closed], return_when=asyncio.FIRST_COMPLETED)
