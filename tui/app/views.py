"""Which panes each view shows, and where, on a terminal of any size. No I/O."""

from collections.abc import Sequence

from textual.geometry import Region

from .panes.summary import LINES as SUMMARY_LINES

TABS = ("jobs", "tasks", "curve", "log", "builds", "findings", "devices", "model")
PARENTS = {"task": "tasks", "overlay": "curve"}  # views that open from a tab
FIRST_FOCUS = {"task": "source", "overlay": "rivals", "model": "run"}

WIDE, TALL = 150, 40
LOG_ROWS, TASKS_ROWS = 3, 3  # the fewest, with their titles
SPACE_FOR_A_CURVE = 8  # rows, with the log


def _stacked(area: Region, panes: Sequence[tuple[str, float]]) -> dict[str, Region]:
    """Panes one below the other. A size below 1 is a part of the height; the one of size 0 takes what is left."""
    heights = [int(size) if size >= 1 else round(size * area.height) for _, size in panes]
    placed, y = {}, area.y
    for (name, size), height in zip(panes, heights, strict=True):
        placed[name] = Region(area.x, y, area.width, height if size else max(0, area.height - sum(heights)))
        y += placed[name].height
    return placed


def _beside(area: Region, part: float) -> tuple[Region, Region]:
    left, right = area.split_vertical(round(area.width * part))
    return left.shrink((0, 1, 0, 0)), right


def arrange(view: str, area: Region, jobs: int) -> dict[str, Region]:
    """A tall terminal keeps the jobs and the summary above every view."""
    wide, tall = area.width >= WIDE, area.height >= TALL
    above: list[tuple[str, float]] = []
    if view == "jobs" or tall:
        # On a small terminal the list takes the place of the tasks and then of the log, which have views of their own.
        most = round(area.height * (0.45 if view == "jobs" else 0.15)) if tall else area.height - 3 - SUMMARY_LINES
        above.append(("jobs", 2 + max(1, min(jobs, most))))
    if view in ("jobs", "tasks", "curve") or tall:
        above.append(("summary", 1 + SUMMARY_LINES + tall))
    placed = _stacked(area, [*above, ("", 0)])
    rest = placed.pop("")
    match view:
        case "jobs" if wide and rest.height >= SPACE_FOR_A_CURVE:
            rows = _stacked(rest, [("", 0), ("log", 0.3)])
            placed |= dict(zip(("tasks", "curve"), _beside(rows.pop(""), 0.6), strict=True)) | rows
        case "jobs" if rest.height < LOG_ROWS + TASKS_ROWS:
            placed["log"] = rest
        case "jobs":
            below = [("curve", 0.4), ("log", 0.25)] if tall else [("log", LOG_ROWS)]
            placed |= _stacked(rest, [("tasks", 0), *below])
        case "curve" if wide:
            placed |= dict(zip(("curve", "by_trials"), _beside(rest, 0.5), strict=True))
        case "overlay":
            placed["rivals"] = rest
        case "task" if wide:
            left, right = _beside(rest, 0.5)
            placed |= _stacked(left, [("trials", 0), ("failures", 0.35)]) | {"source": right}
        case "task":
            placed |= _stacked(rest, [("trials", 0.57), ("failures", 0.15), ("source", 0)])
        case "log":
            placed |= _stacked(rest, [("log", 0), ("entry", 0.2)])
        case "builds":
            placed |= _stacked(rest, [("builds", 6), ("build", 0)])
        case "model":
            placed |= _stacked(rest, [("run", 0), ("versions", 0.27)])
        case _:
            placed[view] = rest
    return {name: region for name, region in placed.items() if region.height > 1 and region.bottom <= area.bottom}
