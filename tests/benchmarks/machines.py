"""The TUI with 10 machines of 50 jobs each behind a real sshd, one of them frozen. The jobs' stages only sleep."""

import contextlib
import os
import re
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.tui import answer_ms
from tests.support import sleeping
from tests.support.deck import TUNEDECK, Deck
from tests.support.ssh import Sshd, Wire, add_machine
from tests.support.terminal import Terminal
from tuned.resources import machine_locks

MACHINES, JOBS, TUNING, TASKS = 10, 50, 3, 25
CORES, BUSIEST_CORES = 8, 64
STAGES = {"search": [1, 2], "compile": [2, 6], "time": [0.1, 0.1]}
TOUR = [*"1gjjjjjjjjFjjkkFjjFgjjjjj2jjk]][3a4k5671GkkgsSsssssssssssss1?q", "\x06", "\x02"]
WATCH_SECONDS = 30
LIMITS = {"first frame, ms": 1000, "key, p95, ms": 50, "a machine with 3 jobs tuning, bytes/s": 5000}
LIMITS |= {"a machine with 50 jobs tuning, bytes/s": 5000}


def traffic(terminal, wires):
    """Of the busiest link, in both directions and with SSH's own."""
    before, end = [sum(wire.passed.values()) for wire in wires], time.monotonic() + WATCH_SECONDS
    while time.monotonic() < end:
        terminal.read(0.1)
    return max(sum(wire.passed.values()) - then for wire, then in zip(wires, before, strict=True)) / WATCH_SECONDS


@contextlib.contextmanager
def attached(laptop, size):
    with Terminal(laptop, f"exec {TUNEDECK}", size) as terminal:
        while b"job1 " not in terminal.output:
            assert terminal.read(30)
        yield terminal
        terminal.press("q")
        terminal.see(lambda: terminal.process.poll() is not None)


def all_have_answered(terminal):
    """The title of the job list names those that have not."""
    terminal.see(lambda: not re.search(r" m[1-9]", terminal.screen().splitlines()[1]))


def measure(laptop, wires, size):
    starts, answers = [], []
    for _ in range(3):
        start = time.perf_counter()
        with attached(laptop, size) as terminal:
            starts.append((time.perf_counter() - start) * 1000)
            all_have_answered(terminal)
            answers.append((time.perf_counter() - start) * 1000)
    found = {"first frame, ms": statistics.median(starts), "all nine have answered, ms": statistics.median(answers)}
    with attached(laptop, size) as terminal:
        all_have_answered(terminal)
        terminal.press("G" + "k" * (JOBS - 1))  # the last machine's first job, which is tuning
        found["a machine with 3 jobs tuning, bytes/s"] = traffic(terminal, wires)
        keys = [ms for key in TOUR * 2 if (ms := answer_ms(terminal, key))]
    return found | {"key, median, ms": statistics.median(keys), "key, p95, ms": statistics.quantiles(keys, n=20)[-1]}


def main():
    with tempfile.TemporaryDirectory() as name, Sshd(folder := Path(name)) as sshd, contextlib.ExitStack() as stack:
        laptop, servers, wires = stack.enter_context(Deck(folder / "laptop")), [], []
        for number in range(MACHINES):
            servers.append(far := stack.enter_context(Deck(folder / f"m{number}")))
            (locks := folder / f"locks{number}").touch()
            far.env[machine_locks.VARIABLE] = os.fspath(locks)
            for job in range(JOBS):
                fields = {"framework": "torch", "framework_ms": 100.0, "group": f"group{job // 5}"}
                sleeping.add_job(far, STAGES, TASKS, paused=job >= TUNING, **fields)
            sleeping.start(far, folder, BUSIEST_CORES if number == MACHINES - 1 else CORES)
            wires.append(stack.enter_context(Wire(sshd)))
            add_machine(laptop, f"m{number}", sshd, wires[-1], far)
        laptop.client.ping()
        with attached(laptop, (200, 60)) as terminal:  # as on any day but the first, each machine has been seen before
            terminal.see(lambda: "connecting" not in terminal.screen())
        wires[0].blocked |= {"up", "down"}
        servers[0].daemon().suspend()
        small, large = (measure(laptop, wires, size) for size in ((80, 24), (200, 60)))
        for far in servers[1:]:
            far.client.pause(None)
        servers[-1].client.resume(None)
        for found, size in ((small, (80, 24)), (large, (200, 60))):
            with attached(laptop, size) as terminal:
                all_have_answered(terminal)
                terminal.press("G")
                found["a machine with 50 jobs tuning, bytes/s"] = traffic(terminal, wires)
    print(f"{'':42}{'80x24':>8}{'200x60':>8}")
    for name in small:
        print(f"{name:42}{small[name]:8.0f}{large[name]:8.0f}")
    return [name for name, limit in LIMITS.items() if max(small[name], large[name]) > limit]
