"""Talking to the daemon from threads, so that the screen never waits for it."""

import queue
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from protocol import Client, Follower, Home, TunedeckError
from protocol.state import Job

T = TypeVar("T")
Post = Callable[[Callable[[], object]], object]  # runs a function on the UI's thread

FRAME_SECONDS = 1.0  # a frame costs CPU time that the jobs' timings would feel
ECHO_SECONDS = 0.1  # how long to wait for the events of a command of our own
LEAVING_SECONDS = 2
KEPT_ANSWERS = 12


@dataclass(frozen=True)
class Frame:
    connected: bool = True
    jobs: dict[int, Job] = field(default_factory=dict)
    log_ends: dict[int, int] = field(default_factory=dict)  # the last line heard of, by job
    epoch: int = 0  # changes when events were missed; 0 until the first snapshot


class Feed(threading.Thread):
    """Shows a new frame when the daemon's state has changed."""

    def __init__(self, home: Home, show: Callable[[Frame], object]) -> None:
        super().__init__(daemon=True)
        self._home, self._show = home, show
        self._stopped = False
        self._wake = threading.Event()

    def hurry(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def run(self) -> None:
        last, hurried, log_ends = Frame(), False, dict[int, int]()
        with Follower(self._home) as follower:
            while not self._stopped:
                self._wake.clear()
                events = follower.poll(ECHO_SECONDS * hurried)
                log_ends |= {event.line.job: event.line.number for event in events if event.line}
                frame = Frame(follower.connected, dict(follower.replica.jobs), dict(log_ends), follower.snapshots)
                if frame != last:
                    self._show(last := frame)
                hurried = self._wake.wait(FRAME_SECONDS)


class Errands(threading.Thread):
    """Calls the daemon in the order asked. It never starts one, and never keeps the TUI from leaving."""

    def __init__(self, home: Home, post: Post) -> None:
        super().__init__(daemon=True)
        self._home, self._post = home, post
        self._waiting: queue.SimpleQueue[tuple[Callable[[Client], Any], Callable[[Any], object]] | None]
        self._waiting = queue.SimpleQueue()
        self.start()

    def send(self, call: Callable[[Client], T], then: Callable[[T | TunedeckError], object]) -> None:
        self._waiting.put((call, then))

    def stop(self) -> None:
        """Once those that were sent are done."""
        self._waiting.put(None)

    def run(self) -> None:
        with Client(self._home, start=False, timeout=5) as client:
            for call, then in iter(self._waiting.get, None):
                try:
                    result = call(client)
                except TunedeckError as error:
                    result = error
                self._post(lambda then=then, result=result: then(result))  # type: ignore[misc]


class Commands:
    """Changes reach the daemon in the order of their keys, and the screen shows their effect without waiting."""

    def __init__(self, home: Home, post: Post, feed: Feed) -> None:
        self._home, self._post, self._feed = home, post, feed
        self._errands = Errands(home, post)

    def send(self, call: Callable[[Client], T], then: Callable[[T | TunedeckError], object]) -> None:
        self._errands.send(call, then)
        self._errands.send(lambda _: self._feed.hurry(), lambda _: None)

    def send_alone(self, call: Callable[[Client], T], then: Callable[[T | TunedeckError], object]) -> None:
        """For a command that takes long, which the others should not wait for."""
        errands = Errands(self._home, self._post)
        errands.send(call, then)
        errands.stop()

    def stop(self) -> None:
        """A key just before `q` must still count."""
        self._errands.stop()
        self._errands.join(LEAVING_SECONDS)


@dataclass
class _Answer:
    value: Any = None
    version: Hashable = None
    asking: bool = False


class Answers:
    """What panes ask the daemon while they draw. They get the last answer at once, and draw again on a newer one."""

    def __init__(self, errands: Errands, changed: Callable[[], object]) -> None:
        self._errands, self._changed = errands, changed
        self._kept: OrderedDict[Hashable, _Answer] = OrderedDict()

    def get(self, subject: Hashable, version: Hashable, ask: Callable[[Client, T | None], T]) -> T | None:
        """`ask` is given the last answer, to add to."""
        answer = self._kept.setdefault(subject, _Answer())
        self._kept.move_to_end(subject)
        if len(self._kept) > KEPT_ANSWERS:
            self._kept.popitem(last=False)

        def arrived(result: T | TunedeckError) -> None:
            answer.asking = False
            if not isinstance(result, TunedeckError):
                answer.value = result
                self._changed()

        if answer.version != version and not answer.asking:
            answer.version, answer.asking = version, True
            self._errands.send(lambda client: ask(client, answer.value), arrived)
        value: T | None = answer.value
        return value
