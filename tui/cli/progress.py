"""Showing what a command is waiting for, on standard error."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from protocol import Client
from protocol.client import POLL_SECONDS
from protocol.machines.remote_client import RemoteClient
from protocol.state import Job

from .. import text
from .output import note


@contextlib.contextmanager
def ticking(as_json: bool, first: str = "") -> Iterator[Callable[[str, float], None]]:
    """Gives a function that takes a step and when it began. A terminal gets a clock, and a log a line each."""
    step, since = first, time.time()

    def show(new: str, began: float) -> None:
        nonlocal step, since
        if new and new != step and not (as_json or sys.stderr.isatty()):
            note(new)
        step, since = new, began

    if not sys.stderr.isatty():
        yield show
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    def line() -> Text:
        return Text(f"{text.plain(step)} ({text.duration(time.time() - since)})" if step else "")

    with Live(console=Console(stderr=True), get_renderable=line, transient=True, redirect_stdout=False):
        yield show


@contextlib.contextmanager
def transferring(client: Client, as_json: bool, step: str) -> Iterator[None]:
    """Around a step that may send files to another machine, or fetch them."""
    with ticking(as_json, step) as show:
        began = time.time()

        def moved(name: str, done: int, size: int) -> None:
            how_far = f", {done / 1e6:.0f} of {size / 1e6:.0f} MB" if sys.stderr.isatty() else ""
            show(f"Copying {name}{how_far}" if done < size else step, began)

        if isinstance(client, RemoteClient):
            client.transfers.progress = moved
        yield


def followed(client: Client, job: Job, as_json: bool, until: Callable[[Job], bool]) -> Job:
    """The job once it meets the condition. Meanwhile each step of its preparation is shown."""
    with ticking(as_json) as show:
        while not until(job):
            show(f"Preparing {job.name}: {job.preparing.step}", job.preparing.since) if job.preparing else show("", 0)
            time.sleep(POLL_SECONDS)
            job = client.job(job.id)
    return job
