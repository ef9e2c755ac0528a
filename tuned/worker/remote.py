"""The worker's side of running on a remote device: waiting for it, and telling its faults from a candidate's."""

import itertools
import math
import signal
import time
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any

from . import tracker
from .children import Failure, Pool, Template
from .errors import describe_exit
from .lanes import IN_SESSION, QUEUED, Lane
from .places import Placed
from .sessions import RETRY_SECONDS, Address, Order, Sessions

LOSSES = 2  # of the device under one call, before that call is blamed
TRANSFER_SECONDS, BYTES_PER_SECOND = 10, 250_000  # allowed beside a call's own time


class Remote:
    """Any thread may call. Each call in progress has a child and a server of its own."""

    overlaps_compiles = False  # a wait for a server would count as the compile's time

    def __init__(self, service: Placed, address: Address, scratch: Path, losses: Path, keep: bool = False) -> None:
        self._address, self._scratch, self._losses, self._keep = address, scratch, losses, keep
        self._template = Template(Sessions(service, address), scratch)
        self._idle: LifoQueue[tuple[Pool, Lane]] = LifoQueue()
        self._numbers, self._most_servers = itertools.count(), 1

    def servers(self) -> int:
        """How many calls are worth making at once."""
        try:
            found = tracker.ask(self._address.host, self._address.port).get(self._address.key, tracker.Servers())
        except OSError:
            return 1
        self._most_servers = max(found.seen, self._most_servers if found.proxied else 1)
        return self._most_servers

    def call(self, call: tuple[Any, ...], timeout: float, size: int, suspect: str, priority: int = 2) -> Any:
        """The result or a `Failure`, however long a server takes to come. `size` is the bytes that it moves.

        Losses under `suspect` are counted on disk, because a worker may be replaced while a board restarts.
        """
        try:
            child, lane = self._idle.get_nowait()
        except Empty:
            child, lane = Pool(self._template, 1), Lane(self._scratch, next(self._numbers))
        order = Order(lane, timeout + TRANSFER_SECONDS + size / BYTES_PER_SECOND, priority, self._keep)
        try:
            lane.set(QUEUED)
            while True:
                result = child.call(("run", order, call), math.inf)
                if not isinstance(result, Failure):
                    return result
                if lane.state() != IN_SESSION:
                    time.sleep(RETRY_SECONDS)
                elif result.how != "crash":
                    return result
                elif self._lost(suspect) >= LOSSES:
                    silent = describe_exit(-signal.SIGALRM) in result.text
                    what = "it stopped answering" if silent else result.text
                    return Failure("crash", f"the device was lost {LOSSES} times while it ran this: {what}")
                else:
                    lane.set(QUEUED)
        finally:
            lane.set(None)
            self._idle.put((child, lane))

    def release(self) -> None:
        """Give back the servers that were kept."""
        for child, _ in list(self._idle.queue):
            child.call(("release",), TRANSFER_SECONDS)

    def _lost(self, suspect: str) -> int:
        with self._losses.open("a") as file:
            file.write(f"{suspect}\n")
        return self._losses.read_text().splitlines().count(suspect)
