"""Our own processes on one GPU, each of which may hold a context there."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil

ENDING_SECONDS = 10.0  # a process that is stuck in the driver may never end


@dataclass
class _Child:
    owner: object
    opened_at: float
    used_at: float
    killed: bool = False


def _lives(process: psutil.Process) -> bool:
    """A killed process shows as a zombie while its other threads still close the context."""
    try:
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False


class GpuChildren:
    """An owner is a worker or a loan."""

    def __init__(self) -> None:
        self._children: dict[psutil.Process, _Child] = {}
        self._ended: dict[int, float] = {}

    def note(self, pid: int, owner: object) -> None:
        now = time.monotonic()
        with contextlib.suppress(psutil.Error):
            self._children.setdefault(psutil.Process(pid), _Child(owner, now, now))

    def note_use(self, owner: object) -> None:
        for child in self._children.values():
            if child.owner is owner:
                child.used_at = time.monotonic()

    def pids(self) -> set[int]:
        for process in [process for process in self._children if not _lives(process)]:
            del self._children[process]
            self._ended[process.pid] = time.monotonic()
        return {process.pid for process in self._children}

    def ended_since(self, when: float) -> set[int]:
        self._ended = {pid: at for pid, at in self._ended.items() if at > time.monotonic() - ENDING_SECONDS}
        return {pid for pid, at in self._ended.items() if at >= when}

    def age(self, owner: object) -> float:
        """Of that owner's child, or infinity if it has none."""
        opened = [child.opened_at for child in self._children.values() if child.owner is owner and not child.killed]
        return time.monotonic() - min(opened, default=-math.inf)

    def end(self, whose: Callable[[object], bool] = lambda owner: True, idle_seconds: float = 0) -> bool:
        """Kill them, which gives back their contexts and memory. Says if there were any. A worker starts new ones."""
        latest_use, found = time.monotonic() - idle_seconds, False
        for process, child in self._children.items():
            if not child.killed and child.used_at <= latest_use and whose(child.owner):
                found = child.killed = True
                with contextlib.suppress(psutil.Error):
                    process.kill()
        return found

    async def wait_for_ends(self) -> None:
        deadline = time.monotonic() + ENDING_SECONDS
        while self.pids() and any(child.killed for child in self._children.values()) and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
