"""Any number of jobs' curves on one plot."""

import itertools
import string

from rich.text import Text

from ... import text
from ...model.job_curve import JobCurve
from ...model.job_tree import full_name
from ...widgets import theme
from ...widgets.plot import Axis, Plot
from .base import empty
from .table import fitted

LETTERS = string.ascii_lowercase + string.ascii_uppercase + string.digits
ENTRY_WIDTH = 39


def overlaid(curves: list[JobCurve], width: int, height: int, by_time: bool) -> list[Text]:
    """Each curve ends in its letter, so that they can be told apart without colour."""
    letters = itertools.chain(LETTERS, itertools.repeat("+"))
    named = list(zip(curves, letters, itertools.cycle(theme.SERIES), strict=False))
    legend = _legend(named, width, max(1, height // 3))
    if not (drawn := [each for each in named if each[0].estimates]):
        return [*empty("No estimate yet."), *legend]
    scale = [ms for curve, _, _ in drawn for ms in curve.scale]
    axis = Axis.covering(max(curve.now for curve in curves), width, by_time)
    plot = Plot(width - 1, height - len(legend), axis, min(scale), max(scale))
    first = curves[0].job
    if first.rival_ms and all((each.job.model, each.job.device) == (first.model, first.device) for each in curves):
        plot.level(first.rival_ms, text.one_line(first.framework, 20))
    for curve, _, style in drawn:
        plot.steps(curve.estimates, curve.now, style)
        plot.marks(curve.builds, "◆", style)
    for curve, letter, style in drawn:
        plot.label(curve.now, curve.estimates[-1][1], letter, f"bold {style}")
    return [*plot.lines(), *legend]


def _legend(named: list[tuple[JobCurve, str, str]], width: int, most_lines: int) -> list[Text]:
    across = max(1, min(width // ENTRY_WIDTH, -(-len(named) // min(most_lines, 4))))
    room, entries = width // across, []
    for curve, letter, style in named:
        job = curve.job
        figures = f" {text.latency(job.estimate_ms):>7}"
        figures += f" after {job.trials} trials, {text.duration(job.tuning_seconds)}" if room >= 70 else ""
        name = fitted(text.one_line(full_name(job), 130), max(4, min(30, room - 4 - len(figures))), keep_end=True)
        entries.append(Text.assemble((f" {letter} ", f"bold {style}"), name, figures))
    if len(entries) > (places := across * most_lines):
        entries[places - 1 :] = [Text(f" and {len(entries) - places + 1} more, all drawn", theme.FAINT)]
    for entry in entries:
        entry.truncate(room, pad=True)
    return [Text.assemble(*entries[start : start + across]) for start in range(0, len(entries), across)]
