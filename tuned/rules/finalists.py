"""Which records a build tries inside the whole model, and which of them win there.

A kernel alone has the caches to itself, and its inputs lie on the core that reads them. So the fastest record alone is
not always the fastest in the model.
"""

import statistics
from collections.abc import Mapping, Sequence

from protocol.state import Kernel

from .faster import is_faster

MOST_RIVALS = 6  # builds, each with another runner-up of every task
TIME_SHARE = 0.15  # of the tuning since the last build, for making them
MOST_BYTES = 4 << 30  # of weights, as they are all loaded at once
SHORTEST_MS = 1.0  # in a faster model, the profiler's own time hides the differences
NEAR = 1.2  # times the best record's time alone

Run = Mapping[str, float]  # seconds by kernel


def rivals(tuning_seconds: float, seconds_each: float, weight_bytes: int, latency_ms: float) -> int:
    """How many there is time and room for, beside the build that is made of their winners."""
    affordable = int(TIME_SHARE * tuning_seconds / seconds_each) - 1
    count = min(MOST_RIVALS, affordable, MOST_BYTES // max(weight_bytes, 1) - 1)
    return max(0, count) if latency_ms >= SHORTEST_MS else 0


def seconds_of(task: int, kernels: Sequence[Kernel], runs: Sequence[Run]) -> list[float]:
    names = [kernel.name for kernel in kernels if kernel.task == task]
    return [sum(run.get(name, 0.0) for name in names) for run in runs]


def winner(best: Sequence[float], runners_up: Sequence[Sequence[float]]) -> int | None:
    """The position of the one that beats the best by most, if any does. Each has a time for every turn."""
    ratios = {
        position: statistics.median(theirs / ours for ours, theirs in zip(best, own, strict=True) if ours)
        for position, own in enumerate(runners_up)
        if is_faster(own, best)
    }
    return min(ratios, key=ratios.__getitem__, default=None)
