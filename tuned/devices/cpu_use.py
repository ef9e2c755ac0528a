"""Whether processes are using the CPU, as /proc tells it."""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass
class CpuUse:
    seconds: float = 0.0  # in all so far
    runnable: bool = False  # a thread runs, or waits for a core


def cpu_use(pids: Iterable[int]) -> CpuUse:
    """Of the processes and all that they started. psutil would read every process of the machine to find those."""
    found, left = CpuUse(), list(pids)
    while left:
        process = Path(f"/proc/{left.pop()}")
        with contextlib.suppress(OSError):  # it has just ended
            # User and system time, its own and that of its children that have ended.
            found.seconds += sum(map(int, _status(process)[11:15])) / os.sysconf("SC_CLK_TCK")
            for thread in (process / "task").iterdir():
                with contextlib.suppress(OSError):
                    found.runnable |= _status(thread)[0] == b"R"
                    left += map(int, (thread / "children").read_bytes().split())
    return found


def _status(folder: Path) -> list[bytes]:
    """The fields after the name, which may have spaces."""
    return (folder / "stat").read_bytes().rpartition(b")")[2].split()
