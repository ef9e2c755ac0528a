"""Where the lines and labels of a chart of latencies go. The template draws them. No I/O."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from .. import text
from ..model.job_curve import JobCurve
from ..widgets.plot import Axis

WIDTH, HEIGHT = 860, 320
LEFT, RIGHT, TOP, BOTTOM = 70, WIDTH - 24, 12, HEIGHT - 44
TICKS = 5
# Okabe and Ito's colours, which people who are colour-blind can tell apart; after them, the dashes change.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
DASHES = ("none", "7 3", "2 3", "9 3 2 3")


@dataclass(frozen=True)
class Line:
    name: str
    colour: str
    dashes: str
    path: str
    builds: list[tuple[float, float]]


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    times: list[tuple[float, str]]  # each tick's place and its label
    latencies: list[tuple[float, str]]
    framework: tuple[float, str] | None


def chart(curves: Sequence[JobCurve]) -> Chart | None:
    if not (curves := [curve for curve in curves if curve.estimates]):
        return None
    scale = [ms for curve in curves for ms in curve.scale]
    low, high = math.log(min(scale) / 1.05), math.log(max(scale) * 1.05)
    axis = Axis.covering(max(curve.now for curve in curves), 80, of_time=True)

    def x(seconds: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * seconds / axis.end, 1)

    def y(ms: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (math.log(ms) - low) / (high - low), 1)

    lines = []
    for number, curve in enumerate(curves):
        (start, first), *later = curve.estimates
        path = f"M{x(start)} {y(first)}" + "".join(f"H{x(at)}V{y(ms)}" for at, ms in later) + f"H{x(curve.now)}"
        style = COLOURS[number % len(COLOURS)], DASHES[number // len(COLOURS) % len(DASHES)]
        lines.append(Line(curve.job.name, *style, path, [(x(at), y(ms)) for at, ms in curve.builds]))
    levels = (math.exp(low + (high - low) * (step + 0.5) / TICKS) for step in range(TICKS))
    job = curves[0].job
    in_sight = job.rival_ms and low <= math.log(job.rival_ms) <= high
    return Chart(
        lines,
        [(x(axis.step * tick), axis.label(axis.step * tick)) for tick in range(axis.count + 1)],
        [(y(ms), text.latency(ms)) for ms in levels],
        (y(job.rival_ms), f"{job.framework} {text.latency(job.rival_ms)}") if job.rival_ms and in_sight else None,
    )
