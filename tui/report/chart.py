"""Where the lines and labels of a chart of latencies go. The template draws them. No I/O."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .. import text
from ..model.job_curve import JobCurve
from ..model.timeline import Part, Timeline
from ..model.tradeoff import Tradeoff
from ..widgets.plot import Axis, Points

WIDTH, HEIGHT = 860, 320
LEFT, RIGHT, TOP, BOTTOM = 70, WIDTH - 24, 12, HEIGHT - 44
TICKS = 5
# Okabe and Ito's colours, which people who are colour-blind can tell apart; after them, the dashes change.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MAKERS = {"ours": COLOURS[2], "TVM, tuned": COLOURS[5], "TVM's default": COLOURS[3], "a library": COLOURS[0]}
BAR_HEIGHT = 36
DASHES = ("none", "7 3", "2 3", "9 3 2 3")


@dataclass(frozen=True)
class Line:
    name: str
    colour: str
    dashes: str
    path: str
    builds: list[tuple[float, float]]


Ticks = list[tuple[float, str]]  # each one's place and its label


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    across: Ticks
    latencies: Ticks
    framework: tuple[float, str] | None


@dataclass(frozen=True)
class TradeoffChart:
    path: str
    points: list[tuple[float, float, str, bool]]  # each with its letter, and whether it is built
    across: Ticks
    latencies: Ticks
    limit: float


class _Frame:
    """Latency on a log scale, against an axis."""

    def __init__(self, axis: Axis, latencies: Sequence[float]) -> None:
        self._axis = axis
        self._low, self._high = math.log(min(latencies) / 1.05), math.log(max(latencies) * 1.05)

    def x(self, value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * value / self._axis.end, 1)

    def y(self, ms: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (math.log(ms) - self._low) / (self._high - self._low), 1)

    def steps(self, points: Points, until: float) -> str:
        """The path of a value that holds from each point to the next."""
        (start, first), *later = points
        moves = "".join(f"H{self.x(at)}V{self.y(ms)}" for at, ms in later)
        return f"M{self.x(start)} {self.y(first)}{moves}H{self.x(until)}"

    def ticks(self) -> tuple[Ticks, Ticks]:
        values = (self._axis.step * tick for tick in range(self._axis.count + 1))
        levels = (math.exp(self._low + (self._high - self._low) * (step + 0.5) / TICKS) for step in range(TICKS))
        return [(self.x(at), self._axis.label(at)) for at in values], [(self.y(ms), text.latency(ms)) for ms in levels]


def chart(curves: Sequence[JobCurve]) -> Chart | None:
    if not (curves := [curve for curve in curves if curve.estimates]):
        return None
    axis = Axis.covering(max(curve.now for curve in curves), 80, of_time=True)
    frame = _Frame(axis, [ms for curve in curves for ms in curve.scale])
    lines = []
    for number, curve in enumerate(curves):
        style = COLOURS[number % len(COLOURS)], DASHES[number // len(COLOURS) % len(DASHES)]
        builds = [(frame.x(at), frame.y(ms)) for at, ms in curve.builds]
        lines.append(Line(curve.job.name, *style, frame.steps(curve.estimates, curve.now), builds))
    job = curves[0].job
    framework = None
    if job.rival_ms and TOP <= frame.y(job.rival_ms) <= BOTTOM:
        framework = frame.y(job.rival_ms), f"{job.framework} {text.latency(job.rival_ms)}"
    return Chart(lines, *frame.ticks(), framework)


def of_tradeoff(tradeoff: Tradeoff) -> TradeoffChart:
    frame = _Frame(Axis(1, tradeoff.decades, tradeoff.label), tradeoff.latencies)
    places = [(tradeoff.place(each.figure), each.latency_ms) for each in tradeoff.mixtures.values()]
    points = [
        (frame.x(at), frame.y(ms), letter, mixture.is_built)
        for (at, ms), (letter, mixture) in zip(places, tradeoff.mixtures.items(), strict=True)
    ]
    limit = frame.x(tradeoff.place(tradeoff.accuracy.limit))
    return TradeoffChart(frame.steps(places, tradeoff.decades), points, *frame.ticks(), limit)


@dataclass(frozen=True)
class Block:
    part: Part
    x: int
    width: float
    height: float


def blocks(timeline: Timeline, beside: Sequence[Timeline]) -> Iterator[Block]:
    """To the scale of the longest. Each unit of width goes to the kernel that has most of it."""
    cells = timeline.cells(max(each.ms for each in beside) / WIDTH)
    x = 0
    for part, own in itertools.groupby(max(cell, key=cell.__getitem__) for cell in cells):
        width = len(list(own))
        yield Block(part, x, width - 0.4, round(BAR_HEIGHT * (part.of_limit or 0), 1))
        x += width
