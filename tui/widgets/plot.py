"""Plots as lines of text, so that a pane can redraw only the lines that changed. No I/O."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.text import Text

from .. import text
from .theme import FAINT

Points = Sequence[tuple[float, float]]

_DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))  # a braille cell's bits, by column and row
_BARS = "▁▂▃▄▅▆"  # taller ones would run into the row above
_LEVEL = ("╌", "")
_GUTTER = 8
_TIME_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600, 43200, 86400)


def sparkline(values: Sequence[float], width: int) -> str:
    """Latencies on a log scale. Less than a 10% fall does not fill the height."""
    if not values or min(values) <= 0:
        return text.UNKNOWN
    logs = [math.log(values[round(step * (len(values) - 1) / (width - 1))]) for step in range(width)]
    span = max(0.1, max(logs) - min(logs))
    return "".join(_BARS[round((value - min(logs)) / span * (len(_BARS) - 1))] for value in logs)


def level(part: float) -> str:
    """A cell that is filled from its bottom to that part of its height."""
    return "▁▂▃▄▅▆▇█"[min(7, int(8 * part))]


def history(values: Sequence[float | None], steps: int, width: int) -> str:
    """Of values from 0 to 1, which are the last of so many steps. A cell has the mean of its own."""
    whole = [*[None] * (steps - len(values)), *values[-steps:]]
    stretches = (
        whole[at * steps // width : max(at * steps // width + 1, (at + 1) * steps // width)] for at in range(width)
    )
    known = ([value for value in stretch if value is not None] for stretch in stretches)
    return "".join(level(sum(own) / len(own)) if own else " " for own in known)


def bar(part: float | None, width: int) -> str:
    filled = round((part or 0) * width)
    return "" if part is None else "█" * filled + "·" * (width - filled)


@dataclass(frozen=True)
class Axis:
    """From 0 to a round number, so that the plot holds still while a job grows into it."""

    step: float
    count: int
    label: Callable[[float], str]

    @classmethod
    def covering(cls, highest: float, width: int, of_time: bool) -> "Axis":
        unit = 86400 if of_time else 1
        rounded = (unit * digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
        most = max(2, (width - _GUTTER) // 10)
        steps = itertools.chain(_TIME_STEPS if of_time else (), rounded)
        step = next(each for each in steps if highest <= each * most)
        return cls(step, max(1, math.ceil(highest / step)), _time_label if of_time else lambda value: f"{value:.0f}")

    @property
    def end(self) -> float:
        return self.step * self.count


def _time_label(seconds: float) -> str:
    return text.duration(seconds).removesuffix("00s").removesuffix("00m").removesuffix("00h") if seconds else "0"


class Plot:
    """Latency on a log scale, against an axis. What is drawn later covers what was drawn earlier."""

    def __init__(self, width: int, height: int, axis: Axis, low: float, high: float) -> None:
        self._columns, self._rows, self._axis = max(2, width - _GUTTER - 1), max(1, height - 2), axis
        self._low, self._high = math.log(low / 1.03), math.log(high * 1.03)
        self._cells: list[dict[int, tuple[str, str]]] = [{} for _ in range(self._rows)]
        self._levels: list[tuple[int, str]] = []  # each one's row and label, which is placed when all is drawn

    def level(self, ms: float, label: str) -> None:
        """A line across the plot. One that is off the scale is only named, at the edge that it lies beyond."""
        side = "▲ " if math.log(ms) > self._high else "▼ " if math.log(ms) < self._low else ""
        row = self._y(ms) // 4
        if not side:
            self._cells[row] |= dict.fromkeys(range(self._columns), _LEVEL)
        self._levels.append((row, f" {side}{label} {text.latency(ms)} "))

    def _name_level(self, row: int, words: str) -> None:
        """On its line or next to it, where nothing else has been drawn. With no such place, it goes unnamed."""
        # A curve falls from the top left to the bottom right, so labels prefer the other two corners.
        starts = range(self._columns - len(words) + 1)
        starts = starts if row >= self._rows / 2 else starts[::-1]
        for near in (row, row - 1, row + 1, row - 2, row + 2):
            for start in starts if 0 <= near < self._rows else ():
                free = (None, _LEVEL) if near == row else (None,)
                if all(self._cells[near].get(column) in free for column in range(start, start + len(words))):
                    self._cells[near] |= {column: (each, "") for column, each in enumerate(words, start)}
                    return

    def upright(self, at: float, style: str) -> None:
        """A line from the top to the bottom."""
        for cells in self._cells:
            cells[self._x(at) // 2] = ("│", style)

    def steps(self, points: Points, until: float, style: str) -> None:
        """A value that holds from each point to the next."""
        columns = [(self._x(at), ms) for at, ms in points[:1]] + list({self._x(at): ms for at, ms in points}.items())
        for (start, ms), (x, then) in itertools.pairwise(
            [*columns, (self._x(until), columns[-1][1])] if points else []
        ):
            y, next_y = self._y(ms), self._y(then)
            if math.log(ms) <= self._high:
                for across in range(start, x + 1):
                    self._dot(across, y, style)
            if math.log(then) <= self._high:
                for down in range(min(y, next_y), max(y, next_y) + 1):
                    self._dot(x, down, style)

    def marks(self, points: Points, character: str, style: str) -> None:
        for at, ms in points:
            off_scale = math.isfinite(ms) and math.log(ms) > self._high
            row, column = self._y(ms) // 4, self._x(at) // 2
            self._cells[row][column] = ("▲" if off_scale else character, style)

    def label(self, at: float, ms: float, letter: str, style: str) -> None:
        """Where a curve ends, or further left if another's letter is there."""
        cells, column = self._cells[self._y(ms) // 4], self._x(at) // 2
        while column > 0 and cells.get(column, (" ", ""))[0].isalnum():
            column -= 1
        cells[column] = (letter, style)

    def lines(self) -> list[Text]:
        while self._levels:
            self._name_level(*self._levels.pop(0))
        lines, every = [], 2 if self._rows < 12 else 3
        for row, cells in enumerate(self._cells):
            ms = math.exp(self._high - (row + 0.5) / self._rows * (self._high - self._low))
            named = (self._rows - 1 - row) % every == 0
            line = Text.assemble((f"{text.latency(ms) if named else '':>{_GUTTER}}{'┤' if named else '│'}", FAINT))
            drawn = (cells.get(column, (" ", "")) for column in range(max(cells, default=-1) + 1))
            for style, run in itertools.groupby(drawn, lambda cell: cell[1]):
                line.append("".join(character for character, _ in run), style)
            lines.append(line)
        rule, labels = ["─"] * self._columns, ""
        for value in (self._axis.step * tick for tick in range(self._axis.count + 1)):
            column, label = self._x(value) // 2, self._axis.label(value)
            rule[column] = "┬"
            start = _GUTTER + 1 + min(column - len(label) // 2, self._columns - len(label))
            labels = labels.ljust(start) + label if start > len(labels) else labels
        return [*lines, Text(" " * _GUTTER + "└" + "".join(rule), FAINT), Text(labels, FAINT)]

    def _x(self, value: float) -> int:
        return round(min(1, value / self._axis.end) * (2 * self._columns - 1))

    def _y(self, ms: float) -> int:
        down = (self._high - math.log(ms)) / (self._high - self._low)
        return min(4 * self._rows - 1, int(max(0, down) * 4 * self._rows))

    def _dot(self, x: int, y: int, style: str) -> None:
        cells = self._cells[y // 4]
        there = ord(cells.get(x // 2, (" ", ""))[0]) - 0x2800
        cells[x // 2] = (chr(0x2800 + ((there if 0 <= there < 256 else 0) | _DOTS[x % 2][y % 4])), style)
