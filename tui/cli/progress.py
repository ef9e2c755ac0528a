"""Showing what a command is waiting for, on standard error."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator

from protocol import Client
from protocol.client import POLL_SECONDS
from protocol.machines.remote_client import RemoteClient
from protocol.state import Job

from .. import text
from .output import note

QUIET_SECONDS = 1.0  # a command that is done or refused sooner writes no progress to a log
LINE_SECONDS = 15.0  # between two lines about one step

Show = Callable[[str, float], None]  # takes a step, and when it began


def stamped(line: str) -> str:
    return f"{time.strftime('%H:%M:%S')} {line}"


@contextlib.contextmanager
def ticking(as_json: bool, first: str = "") -> Iterator[Show]:
    """A terminal gets a clock. A log gets a line for each step, and more while it lasts."""
    if sys.stderr.isatty():
        with _clock(first) as show:
            yield show
    elif as_json:
        yield lambda step, began: None
    else:
        with contextlib.closing(_Lines(first)) as lines:
            yield lines.show


class _Lines:
    """It has a thread, because a call to the daemon may not return for minutes."""

    def __init__(self, first: str) -> None:
        self._step = first
        self._since = time.time()
        self._due = self._since + QUIET_SECONDS
        self._has_told = False
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._repeat, daemon=True)
        self._thread.start()

    def show(self, step: str, began: float) -> None:
        with self._lock:
            if step != self._step:
                self._step = step
                self._since = began
                self._has_told = False
                self._tell()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _repeat(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            with self._lock:
                if time.time() >= self._due:
                    self._tell()

    def _tell(self) -> None:
        if self._step:
            so_far = f", for {text.duration(time.time() - self._since)}" if self._has_told else ""
            note(stamped(self._step + so_far))
        self._has_told = True
        self._due = time.time() + LINE_SECONDS


@contextlib.contextmanager
def _clock(first: str) -> Iterator[Show]:
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    step = first
    since = time.time()

    def show(new: str, began: float) -> None:
        nonlocal step, since
        step, since = new, began

    def line() -> Text:
        return Text(f"{text.plain(step)} ({text.duration(time.time() - since)})" if step else "")

    with Live(console=Console(stderr=True), get_renderable=line, transient=True, redirect_stdout=False):
        yield show


@contextlib.contextmanager
def transferring(client: Client, as_json: bool, step: str) -> Iterator[None]:
    """Around a slow call, which may have steps in the daemon, and may send files to another machine or fetch them."""
    with ticking(as_json, step) as show:
        began = time.time()

        def moved(name: str, done: int, size: int) -> None:
            how_far = f", {done / 1e6:.0f} of {size / 1e6:.0f} MB" if sys.stderr.isatty() else ""
            show(f"Copying {name}{how_far}" if done < size else step, began)

        if isinstance(client, RemoteClient):
            client.transfers.progress = moved
        client.connection.on_step = lambda inner: show(f"{step}: {inner}", time.time())
        try:
            yield
        finally:
            client.connection.on_step = lambda inner: None


def followed(client: Client, job: Job, as_json: bool, until: Callable[[Job], bool]) -> Job:
    """The job once it meets the condition. Meanwhile each step of its preparation is shown, and its first build."""
    has_told = as_json
    with ticking(as_json) as show:
        while not until(job):
            if not has_told and (ready := text.first_build(job)):
                note(ready)
                has_told = True
            show(f"Preparing {job.name}: {job.preparing.step}", job.preparing.since) if job.preparing else show("", 0)
            time.sleep(POLL_SECONDS)
            job = client.job(job.id)
    return job
