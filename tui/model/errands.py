"""Asking a daemon from threads, so that the screen never waits for it."""

import queue
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from protocol import Client, TunedeckError

T = TypeVar("T")
Post = Callable[[Callable[[], object]], object]  # runs a function on the UI's thread

SPARE_ANSWERS = 12  # beside those that are on the screen


class Errands(threading.Thread):
    """Calls the daemon in the order asked. It never starts one, and never keeps the TUI from leaving."""

    def __init__(self, connect: Callable[[], Client], post: Post) -> None:
        super().__init__(daemon=True)
        self._connect, self._post = connect, post
        self._waiting: queue.SimpleQueue[tuple[Callable[[Client], Any], Callable[[Any], object]] | None]
        self._waiting = queue.SimpleQueue()

    def send(self, call: Callable[[Client], T], then: Callable[[T | TunedeckError], object]) -> None:
        if self.ident is None:
            self.start()
        self._waiting.put((call, then))

    def stop(self) -> None:
        """Once those that were sent are done."""
        self._waiting.put(None)

    def finish(self, seconds: float) -> None:
        if self.is_alive():
            self.join(seconds)

    def run(self) -> None:
        with self._connect() as client:
            for call, then in iter(self._waiting.get, None):
                try:
                    result = call(client)
                except TunedeckError as error:
                    result = error
                self._post(lambda then=then, result=result: then(result))  # type: ignore[misc]


@dataclass
class _Answer:
    value: Any = None
    version: Hashable = None
    asking: bool = False
    drawing: int = 0  # the last in which it was wanted


class Answers:
    """What panes ask the daemon while they draw. They get the last answer at once, and draw again on a newer one."""

    def __init__(self, changed: Callable[[], object]) -> None:
        self._changed, self._drawing = changed, 0
        self._kept: dict[Hashable, _Answer] = {}

    def drawn(self) -> None:
        """Call this after each drawing, which may have wanted any number of answers."""
        unseen = sorted((key for key in self._kept if self._kept[key].drawing < self._drawing), key=self._last_wanted)
        for key in unseen[:-SPARE_ANSWERS]:
            del self._kept[key]
        self._drawing += 1

    def get(
        self, subject: Hashable, version: Hashable, ask: Callable[[Client, T | None], T], errands: Errands | None
    ) -> T | None:
        """`ask` is given the last answer, to add to. There are no `errands` while the daemon is out of reach."""
        answer = self._kept.setdefault(subject, _Answer())
        answer.drawing = self._drawing

        def arrived(result: T | TunedeckError) -> None:
            answer.asking = False
            if not isinstance(result, TunedeckError):
                answer.value = result
                self._changed()
            elif result.code == "unavailable":
                answer.version = None

        if errands and answer.version != version and not answer.asking:
            answer.version, answer.asking = version, True
            errands.send(lambda client: ask(client, answer.value), arrived)
        value: T | None = answer.value
        return value

    def _last_wanted(self, subject: Hashable) -> int:
        return self._kept[subject].drawing
