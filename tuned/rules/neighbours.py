"""Whether work on other cores slows a task's kernels, through the cache and the memory that they share."""

import statistics
from collections import deque

MATTERS = 0.02
FEWEST, KEPT = 3, 5  # comparisons
LOOK_AGAIN_EVERY = 8  # would-be bests, because the neighbours change


class Disturbance:
    def __init__(self) -> None:
        self._ratios: deque[float] = deque(maxlen=KEPT)
        self._since_quiet = 0

    @property
    def slowdown(self) -> float | None:
        """The part that neighbours add to a timing, once that is known."""
        return statistics.median(self._ratios) - 1 if len(self._ratios) >= FEWEST else None

    def note(self, crowded_seconds: float, quiet_seconds: float) -> None:
        """Two timings of one kernel."""
        self._ratios.append(crowded_seconds / quiet_seconds)
        self._since_quiet = 0

    def needs_quiet(self) -> bool:
        """For the next would-be best."""
        self._since_quiet += 1
        return self.slowdown is None or abs(self.slowdown) > MATTERS or self._since_quiet >= LOOK_AGAIN_EVERY
