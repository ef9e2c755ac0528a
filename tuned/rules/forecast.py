"""What more tuning would probably gain. docs/measurements.md has the error of this on recorded runs."""

import bisect
import math
from collections.abc import Sequence

from protocol.state import Forecast, Point

from . import headroom
from .job import JobRecord

HORIZON_SECONDS = 3600
EARLIEST_SECONDS = 60  # a lull in a run's first few dozen trials says nothing of what is to come
TREND_POINTS = 12

# Each doubling of the tuning time is taken to gain a fixed part of what the one before it gained.
SLOW_DECAY, FAST_DECAY = 0.7, 0.5
SPREAD = 2  # gains come in steps, so the doublings ahead may bring those of this many times as many, or as few
LUCK = 0.08  # what a doubling may gain after one that gained nothing

Room = tuple[float, float, float]  # a task's time, and the likely and the utmost part of it that tuning can remove


def earliest(curve: Sequence[tuple[float, float]]) -> float:
    """The tuning time from which a run has a forecast."""
    return max(2 * curve[0][0], EARLIEST_SECONDS) if curve else math.inf


def remaining(curve: Sequence[tuple[float, float]], now: float, horizon: float) -> tuple[float, float] | None:
    """The least and the most of its latency that a run will probably keep. `curve` has (seconds, latency)."""
    if now < earliest(curve):
        return None

    def at(seconds: float) -> float:
        return curve[max(0, bisect.bisect_right(curve, (seconds, math.inf)) - 1)][1]

    last, before = (max(0.0, math.log(at(now / back / 2) / at(now / back))) for back in (1, 2))
    doublings = math.log2(1 + horizon / now)

    def kept(latest: float, decay: float, span: float) -> float:
        return math.exp(-latest * decay * (1 - decay**span) / (1 - decay))

    least = kept(max(last, before / 2) + LUCK, SLOW_DECAY, doublings * SPREAD)
    return least, kept(last, FAST_DECAY, doublings / SPREAD)


def since_covered(job: JobRecord, points: Sequence[Point]) -> list[tuple[float, float]]:
    """The curve from the end of the first rounds, whose gains over the default kernels say nothing of later ones."""
    if (start := job.covered_seconds) is None:
        return []
    first = [(start, point.tasks_ms) for point in points if point.seconds <= start][-1:]
    return first + [(point.seconds, point.tasks_ms) for point in points if point.seconds > start]


def rooms(job: JobRecord) -> list[Room]:
    return [(task.model_ms, headroom.room(task), headroom.utmost_room(task)) for task in job.tasks]


def gains(rooms: Sequence[Room], kept: tuple[float, float]) -> tuple[float, float]:
    """The most and the least, if each task keeps what `remaining` gives, as far as it has room."""
    return (
        sum(time * min(1 - kept[0], utmost) for time, _, utmost in rooms),
        sum(time * min(1 - kept[1], likely) for time, likely, _ in rooms),
    )


def forecast(job: JobRecord, points: Sequence[Point]) -> Forecast | None:
    if job.end_reason == "nothing_to_gain" and job.estimate_ms is not None:
        return Forecast(low_ms=job.estimate_ms, high_ms=job.estimate_ms)
    kept = remaining(since_covered(job, points), job.tuning_seconds, HORIZON_SECONDS)
    if kept is None or job.estimate_ms is None:
        return None
    most, least = gains(rooms(job), kept)
    return Forecast(low_ms=job.estimate_ms - most, high_ms=job.estimate_ms - least)


def trend(job: JobRecord, points: Sequence[Point]) -> list[float]:
    if not points or not job.trials:
        return []
    steps = (job.trials * (step + 1) / TREND_POINTS for step in range(TREND_POINTS))
    found = (bisect.bisect_right(points, step, key=lambda point: point.trials) for step in steps)
    return [float(f"{points[max(0, index - 1)].tasks_ms:.4g}") for index in found]


def thinned(points: Sequence[Point], limit: int) -> list[Point]:
    """At most `limit` points, the first and the last among them."""
    if len(points) <= limit:
        return list(points)
    return [points[round(step * (len(points) - 1) / (limit - 1))] for step in range(limit)]
