"""Our own processes on one GPU, each of which may hold a context there."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import psutil

from .process_group import family

ENDING_SECONDS = 10.0  # a process that is stuck in the driver may never end


@dataclass
class _Child:
    owner: object
    opened_at: float
    used_at: float
    killed_at: float | None = None


def _lives(process: psutil.Process) -> bool:
    """A killed process shows as a zombie while its other threads still close the context."""
    try:
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False


class GpuChildren:
    """An owner is a tenant or a loan."""

    def __init__(self) -> None:
        self._children: dict[psutil.Process, _Child] = {}
        self._ended: dict[int, float] = {}
        self.used_at = -math.inf  # when any of them last ran something, or opened or closed a context

    def note(self, pid: int, owner: object) -> None:
        now = time.monotonic()
        with contextlib.suppress(psutil.Error):
            self._children.setdefault(psutil.Process(pid), _Child(owner, now, now))
        self.note_use(owner)

    def adopt(self, pids: Iterable[int]) -> None:
        """Those of these processes that one of ours has started are ours too."""
        for pid in set(pids) - self.pids() if self._children else ():
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                if parent := next(filter(None, map(self._children.get, process.parents())), None):
                    self._children[process] = _Child(parent.owner, parent.opened_at, parent.used_at)

    def note_use(self, owner: object) -> None:
        for child in self._children.values():
            if child.owner is owner:
                self.used_at = child.used_at = time.monotonic()

    def pids(self, since: float = math.inf) -> set[int]:
        """Of those that live, or have ended since then."""
        now = time.monotonic()
        for process in [process for process in self._children if not _lives(process)]:
            del self._children[process]
            self.used_at = self._ended[process.pid] = now
        self._ended = {pid: at for pid, at in self._ended.items() if at > now - ENDING_SECONDS}
        return {process.pid for process in self._children} | {pid for pid, at in self._ended.items() if at >= since}

    def owners(self) -> set[object]:
        return {child.owner for child in self._children.values()}

    def age(self, owner: object) -> float:
        """Of that owner's child, or infinity if it has none."""
        opened = [each.opened_at for each in self._children.values() if each.owner is owner and not each.killed_at]
        return time.monotonic() - min(opened, default=-math.inf)

    def end(self, whose: Callable[[object], bool] = lambda owner: True, idle_seconds: float = 0) -> None:
        """Kill them, which gives back their contexts and memory. A tenant starts new ones."""
        now = time.monotonic()
        for process, child in self._children.items():
            if not child.killed_at and child.used_at <= now - idle_seconds and whose(child.owner):
                child.killed_at = now
                for each in family(process.pid) if process.is_running() else ():
                    with contextlib.suppress(psutil.Error):
                        each.kill()

    def are_ending(self) -> bool:
        self.pids()
        earliest = time.monotonic() - ENDING_SECONDS
        return any(child.killed_at and child.killed_at > earliest for child in self._children.values())

    async def wait_for_ends(self) -> None:
        while self.are_ending():
            await asyncio.sleep(0.01)
