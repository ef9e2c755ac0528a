"""How much work a job keeps in flight: enough that no stage runs dry, and no more, because a search that is far ahead
of the timings learns nothing from them."""

import math
from dataclasses import dataclass

MOST_SEARCHERS = 8
FEWEST_IN_FLIGHT = 4
MARGIN = 1.25
SMOOTHING = 0.1


@dataclass(frozen=True)
class Capacity:
    """What a job is due."""

    cores: float
    timings: float  # at once
    search_cores: float = math.inf  # this machine's, where the others are a cluster's

    @property
    def searchers(self) -> float:
        return min(MOST_SEARCHERS, self.cores, self.search_cores)


@dataclass
class Costs:
    """Recent means. Times are in seconds, and zero until there has been one."""

    search: float = 0.0  # of a round
    round_size: float = 0.0
    compile: float = 0.0  # of a candidate, as is the next
    time: float = 0.0

    def note(self, **latest: float) -> None:
        for name, value in latest.items():
            old = getattr(self, name)
            setattr(self, name, old + SMOOTHING * (value - old) if old else value)


def would_run_dry(costs: Costs, capacity: Capacity, not_compiling_yet: int) -> bool:
    """Whether the other cores would finish these candidates before a search that began now could bring more."""
    return not_compiling_yet * (costs.compile + costs.time) < costs.search * (capacity.cores - 1)


def wants_search(costs: Costs, capacity: Capacity, searches: int, not_compiling_yet: int, in_flight: int) -> bool:
    """The last two count candidates, those that are being searched for too."""
    is_low = not_compiling_yet < max(1, capacity.cores // 2) or would_run_dry(costs, capacity, not_compiling_yet)
    if searches >= capacity.searchers or not is_low:
        return False
    enough = 2 * (capacity.cores + capacity.timings)
    if costs.time:  # what the device can time while a new candidate is found and compiled
        enough = min(enough, capacity.timings * (2 + MARGIN * (costs.search + costs.compile) / costs.time))
    return in_flight < max(FEWEST_IN_FLIGHT, enough)


def limiting_stage(costs: Costs, capacity: Capacity, open_tasks: int) -> str | None:
    """The stage that gets through the fewest trials in a second."""
    if not (costs.round_size and costs.time and open_tasks):
        return None
    seconds_a_trial = {
        "search": costs.search / costs.round_size / min(capacity.searchers, open_tasks),
        "compile": costs.compile / capacity.cores,
        "time": costs.time / capacity.timings,
    }
    return max(seconds_a_trial, key=lambda stage: seconds_a_trial[stage])
