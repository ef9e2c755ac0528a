"""Stopping, continuing and moving a child with all that it has started, and seeing whether they use the CPU."""

import contextlib
import os
import signal
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass
class CpuUse:
    seconds: float = 0.0  # in all so far
    runnable: bool = False  # a thread runs, or waits for a core


class ProcessGroup:
    """Of a process that leads one and has not been reaped, so that the number is not yet anyone else's."""

    def __init__(self, leader: int) -> None:
        self.leader: int | None = leader
        self.cores: Collection[int] = ()
        self._stopped = False

    def run_on(self, cores: Collection[int]) -> None:
        if self.leader and cores and cores != self.cores:
            self.cores, moved = cores, set[int]()
            while fresh := {thread for _, thread in _threads([self.leader])} - moved:  # one may start meanwhile
                pin(fresh, cores)
                moved |= fresh
        self._set_stopped(False)

    def stop(self) -> None:
        self._set_stopped(True)

    def kill(self) -> None:
        """It is never signalled again."""
        self._send(signal.SIGKILL)
        self.leader = None

    def _set_stopped(self, stopped: bool) -> None:
        if stopped != self._stopped:
            self._stopped = stopped
            self._send(signal.SIGSTOP if stopped else signal.SIGCONT)

    def _send(self, number: int) -> None:
        if self.leader:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.leader, number)


def pin(threads: Iterable[int], cores: Collection[int]) -> None:
    for thread in threads:
        with contextlib.suppress(OSError):  # it has just ended
            os.sched_setaffinity(thread, cores)


def pin_this_process(cores: Collection[int]) -> None:
    pin(map(int, os.listdir("/proc/self/task")), cores)


def family(pid: int) -> list[psutil.Process]:
    """The process and all below it."""
    found = []
    for member in dict.fromkeys(process for process, _ in _threads([pid])):
        with contextlib.suppress(psutil.Error):
            found.append(psutil.Process(member))
    return found


def cpu_use(groups: Iterable[ProcessGroup]) -> CpuUse:
    found = CpuUse()
    for process, thread in _threads([group.leader for group in groups if group.leader]):
        with contextlib.suppress(OSError):
            found.runnable |= _status(f"/proc/{process}/task/{thread}")[0] == b"R"
            if thread == process:  # user and system time, its own and that of its children that have ended
                found.seconds += sum(map(int, _status(f"/proc/{process}")[11:15])) / os.sysconf("SC_CLK_TCK")
    return found


def _threads(left: list[int]) -> Iterator[tuple[int, int]]:
    """Each with its process, down the tree. psutil would read every process of the machine to find those."""
    while left:
        process = left.pop()
        with contextlib.suppress(OSError):
            for thread in os.listdir(f"/proc/{process}/task"):
                yield process, int(thread)
                with contextlib.suppress(OSError), open(f"/proc/{process}/task/{thread}/children", "rb") as file:
                    left += map(int, file.read().split())


def _status(folder: str) -> list[bytes]:
    """The fields after the name, which may have spaces."""
    return Path(folder, "stat").read_bytes().rpartition(b")")[2].split()
