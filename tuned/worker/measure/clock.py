"""Timing in a process that the daemon may stop at any moment, for a pause or for another job's turn."""

import os
import signal
import statistics
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def undisturbed(measure: Callable[[], T]) -> T:
    """Call `measure`, and again for as long as the process was stopped in the middle of it."""
    while True:
        result, was_stopped = with_stops(measure)
        if not was_stopped:
            return result


def with_stops(measure: Callable[[], T]) -> tuple[T, bool]:
    """Its result, and whether the process was stopped in the middle of it."""
    continued: list[int] = []
    previous = signal.signal(signal.SIGCONT, lambda number, _: continued.append(number))
    try:
        return measure(), bool(continued)
    finally:
        signal.signal(signal.SIGCONT, previous)


def with_load(measure: Callable[[], T]) -> tuple[T, float, float]:
    """Its result, the seconds that our cores had meanwhile, and how many of those went to others."""
    cores = os.sched_getaffinity(0)
    start, others = time.perf_counter(), _busy_seconds(cores) - time.process_time()
    result = measure()
    return result, len(cores) * (time.perf_counter() - start), _busy_seconds(cores) - time.process_time() - others


def _busy_seconds(cores: set[int]) -> float:
    names = {f"cpu{core}" for core in cores}
    with open("/proc/stat") as file:
        rows = [fields for line in file if (fields := line.split()) and fields[0] in names]
    # user, nice, system, irq, softirq and steal
    return sum(int(row[column]) for row in rows for column in (1, 2, 3, 6, 7, 8)) / os.sysconf("SC_CLK_TCK")


def seconds_per_call(run: Callable[[], object], seconds: float) -> float:
    """The median time of `run`, called for about `seconds` and at least once."""

    def measure() -> float:
        times, end = [], time.perf_counter() + seconds
        while True:
            start = time.perf_counter()
            run()
            now = time.perf_counter()
            times.append(now - start)
            if now >= end:
                return statistics.median(times)

    return undisturbed(measure)
