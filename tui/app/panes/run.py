"""One run of a build as a bar of its kernels, with a row for each. A marked build's bar goes beneath it."""

import itertools
from collections.abc import Hashable, Mapping, Sequence

from rich.text import Text

from protocol.state import Build, Job

from ... import text
from ...model import timeline
from ...model.job_tree import full_name, key_of
from ...model.timeline import Change, Part, Timeline
from ...model.view_state import ViewState
from ...widgets import plot, theme
from .curve import builds_of
from .table import Column, Table


class Run(Table[Change]):
    """A row is a kernel. With a marked build, it is one that differs there."""

    def __init__(self, view_state: ViewState) -> None:
        super().__init__(view_state)
        self._made_from: tuple[Job | None, Build | None, Job | None, Build | None] = (None, None, None, None)
        self._timelines: list[Timeline] = []
        self._rows: dict[Hashable, Change] = {}

    @property
    def selected_task(self) -> int | None:
        return self.selected.own[0].task if self.selected and self.selected.own else None

    def _build(self, job: Job | None, number: int | None) -> Build | None:
        """That one, or else the best that has a profile."""
        builds = [each for each in (job and builds_of(self.view_state, job)) or [] if any(k.ms for k in each.kernels)]
        best = job and job.best_build
        return max(builds, key=lambda each: (each.id == number, each.id == best, each.id), default=None)

    def rows(self) -> Mapping[Hashable, Change]:
        view_state, job = self.view_state, self.view_state.job
        build = self._build(job, view_state.opened_builds.get(key_of(job)) if job else None)
        key, number = view_state.marked_build or (0, None)
        other_build = self._build(other_job := view_state.jobs.get(key), number)
        made_from = job, build, other_job, other_build
        if any(now is not then for now, then in zip(made_from, self._made_from, strict=True)):
            self._made_from = made_from
            own = Timeline.of(job, build) if job and build else None
            is_other = other_build and other_build.id == number and other_build is not build
            other = Timeline.of(other_job, other_build) if own and other_job and other_build and is_other else None
            self._timelines = list(filter(None, (own, other)))
            if own and other:
                self._rows = {each.title: each for each in timeline.changes(own, other)}
            else:
                self._rows = {part.key: Change(part.title, [part], []) for part in (own.parts if own else [])}
        return self._rows

    def usual_order(self, row: Change) -> float:
        return abs(row.own_ms - row.other_ms)

    def owner(self) -> object:
        return [(each.job.machine, each.build.id) for each in self._timelines]

    def subject(self) -> str:
        if not self._timelines:
            return "One run"
        run = "A mean request" if self._timelines[0].build.shapes else "One run"
        return f"{run}, and the kernels that changed" if self._timelines[1:] else f"{run}, and its kernels"

    def words(self, row: Change) -> str:
        return f"{row.title} {row.makers}"

    def without_rows(self) -> str:
        if self._timelines:
            return "No kernel has changed."
        return "No build has been profiled yet. Press b to build." if self.view_state.job else "Select a job."

    def above(self, width: int) -> list[Text]:
        if not self._timelines:
            return []
        cell_ms = max(each.ms for each in self._timelines) / max(1, width - 2)
        lines = []
        for each, chosen in zip(self._timelines, ("own", "other"), strict=False):
            cells = list(each.cells(cell_ms))
            parts = getattr(self.selected, chosen, ())
            name = f"Build {each.build.id} of {text.one_line(full_name(each.job), 130)}"
            note = "" if each.build.run else "; it does not know the order of its calls"
            lines.append(Text.assemble((f" {name}", "bold"), f": {text.latency(each.build.latency_ms)}{note}"))
            lines.append(_bar([max(cell, key=cell.__getitem__) for cell in cells]))
            lines.append(Text(" " + "".join("^" if any(part in cell for part in parts) else " " for cell in cells)))
        makers = {part.maker for each in self._timelines for part in each.parts}
        key = [(f" █ {maker}", style) for maker, style in theme.MAKERS.items() if maker in makers]
        has_limits = any(part.of_limit for each in self._timelines for part in each.parts)
        return [*lines, Text.assemble(*key, ("  Height: nearness to the limit" if has_limits else "", theme.FAINT))]

    def columns(self, width: int) -> Sequence[Column[Change]]:
        total = self._timelines[0].ms if self._timelines else 1
        longest = max((len(row.title) for row in self._rows.values()), default=0)
        first: list[Column[Change]] = [
            Column("KERNEL", 12, lambda r: r.title, lambda r: r.title, True, min(longest, width * 2 // 5)),
            Column("TIME", 8, lambda r: text.latency(r.own_ms or None), lambda r: r.own_ms),
        ]
        if self._timelines[1:]:
            return [
                *first,
                Column("THERE", 8, lambda r: text.latency(r.other_ms or None), lambda r: r.other_ms),
                Column("CHANGE", 9, _difference, lambda r: r.own_ms - r.other_ms),
                Column("MADE BY", 10, lambda r: r.makers, left=True, grows_to=120),
            ]
        return [
            *first,
            Column("SHARE", 5, lambda r: text.percent(r.own_ms / total), lambda r: r.own_ms),
            Column("CALLS", 5, lambda r: str(r.own[0].calls), lambda r: r.own[0].calls),
            Column("OF LIMIT", 8, lambda r: text.percent(r.own[0].of_limit), lambda r: r.own[0].of_limit),
            Column("MADE BY", 10, lambda r: (r.own[0].made_by, theme.MAKERS[r.own[0].maker]), None, True, 30),
        ]


def _difference(change: Change) -> tuple[str, str]:
    return change.difference, theme.WARNING if change.own_ms > change.other_ms else theme.GOOD


def _bar(cells: Sequence[Part]) -> Text:
    line = Text(" ")
    for maker, own in itertools.groupby(cells, lambda part: part.maker):
        line.append(
            "".join("▒" if each.of_limit is None else plot.level(each.of_limit) for each in own), theme.MAKERS[maker]
        )
    return line
