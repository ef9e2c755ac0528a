"""The table of jobs, under headings for their machines and groups."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from rich.text import Text

from protocol.machines.registry import LOCAL
from protocol.state import Job

from ... import text
from ...model.job_tree import Heading, full_name
from ...widgets import plot, theme
from .table import Column, Table

ROOMY, WIDE, WIDEST = 100, 135, 180


def headline(job: Job) -> tuple[str, str]:
    return text.headline(job), theme.STANDINGS.get(text.standing(job) or "", "")


def _progress(job: Job) -> float | None:
    """A job that has lost its race has not spent its budget."""
    return None if job.race and job.race.lost else job.progress


def _eta(job: Job) -> float | None:
    return None if job.ended else job.eta_seconds


class Jobs(Table[Job]):
    """While it is sorted or filtered it has no headings, and each name says its machine."""

    keeps_ends = True

    @property
    def cursor(self) -> Any:
        return self.view_state.cursor

    @cursor.setter
    def cursor(self, key: Any) -> None:
        self.view_state.cursor = key

    @property
    def _is_flat(self) -> bool:
        return bool(self._sort or self.filter_text)

    def subject(self) -> str:
        return "Jobs"

    def title(self) -> str:
        """A machine's trouble shows here too, because its heading may have scrolled away."""
        troubled: dict[str, list[str]] = {}
        for name, frame in self.view_state.frames.items() if self.view_state.has_machines else ():
            if frame.trouble:
                troubled.setdefault(frame.trouble, []).append(name or LOCAL)
        return "; ".join([super().title(), *(f"{trouble}: {' '.join(names)}" for trouble, names in troubled.items())])

    def _place(self) -> str:
        """Headings do not count, and folded jobs do."""
        if self._is_flat:
            return super()._place()
        if not self.view_state.job:
            return f" ({len(self.view_state.jobs)})" if self.view_state.jobs else ""
        above = sum(not isinstance(key, tuple) for key in self._keys[: self._index])
        return f" {above + 1}/{len(self.view_state.jobs)}"

    def is_stale(self) -> bool:
        return not self.view_state.has_machines and super().is_stale()

    def rows(self) -> Mapping[Any, Any]:
        return self.view_state.jobs if self._is_flat else self.view_state.tree

    def words(self, row: Job) -> str:
        return f"{row.id} {full_name(row)} {row.engine} {text.state(row)} {row.device} {text.labels(row)}"

    def without_rows(self) -> str:
        return "No jobs yet. Press n to submit one." if self.view_state.frame.epoch else "Asking the daemon..."

    def is_marked(self, key: Hashable) -> bool:
        return key in self.view_state.marked

    def is_faint(self, row: Job) -> bool:
        return self.view_state.has_machines and not self.view_state.frames[row.machine].connected

    def copied(self) -> str | None:
        if not (job := self.view_state.job):
            return self.view_state.frame.detail or (self.view_state.heading and self.view_state.heading.name) or None
        return job.error or (job.build.library if job.build else None) or job.model

    def state_of(self, row: Job | Heading) -> object:
        if isinstance(row, Job) and row.preparing:  # its line has a clock
            return None
        frame = self.view_state.frames[row.machine]
        return (
            row,
            frame.trouble,
            frame.detail,
            self._is_flat,
            isinstance(row, Heading) and self.view_state.is_folded(row),
        )

    def banner(self, row: object) -> Text | None:
        if not isinstance(row, Heading):
            return None
        frame, indent = self.view_state.frames[row.machine], "  " if row.group and self.view_state.has_machines else ""
        line = Text.assemble(
            f"{indent}{'▸' if self.view_state.is_folded(row) else '▾'} ",
            (text.one_line(row.name, 80), "bold" if row.group else "bold underline"),
            (" !" if any(job.to_do for job in row.jobs) else "", f"bold {theme.WARNING}"),
        )
        if not row.group and frame.trouble:
            style = theme.FAINT if frame.trouble == "connecting" else theme.BAD
            return line.append(f"  {frame.trouble.upper()} ", style).append(text.one_line(frame.detail, 300))
        if row.group and any(job.race for job in row.jobs):
            standing = text.race(row.jobs)
            line.append("  a race: ", theme.FAINT).append(standing).append(
                f"{'; ' if standing else ''}{row.census}", theme.FAINT
            )
        else:
            line.append(f"  {row.census}", theme.FAINT)
        if not row.group:
            return line.append(f"  {text.one_line(frame.detail, 300)}", theme.WARNING)
        if (best := max(row.jobs, key=lambda job: text.over_framework(job) or 0)) and text.over_framework(best):
            line.append("; best ", theme.FAINT).append(*headline(best))
        return line

    def columns(self, width: int) -> Sequence[Column[Job]]:
        wide, jobs, is_flat = width >= WIDE, self.view_state.jobs.values(), self._is_flat

        def name(job: Job) -> str:
            return (
                text.one_line(full_name(job), 130)
                if is_flat
                else (" " if job.group else "") + text.one_line(job.name, 80)
            )

        def engine(job: Job) -> str:
            return job.engine if wide else job.engine.removesuffix("schedule")

        def device(job: Job) -> str:
            return job.cluster or ("gpu" if job.gpus else job.device.rpartition("@")[0] or job.device)

        longest, trend = (
            max((len(full_name(job) if is_flat else job.name) for job in jobs), default=0),
            12 if wide else 5,
        )
        return [
            Column(
                "ID", max(2, len(str(max((job.id for job in jobs), default=0)))), lambda j: str(j.id), lambda j: j.id
            ),
            Column("NAME", 10, name, lambda j: j.name, True, min(40, longest + 2)),
            Column("!", 1, lambda j: ("!" if j.to_do else "", f"bold {theme.WARNING}"), lambda j: len(j.to_do)),
            Column("VS FRAMEWORK", 12, headline, text.over_framework),
            Column("STATE", 9, lambda j: (text.state(j), theme.STATES.get(text.state(j), "")), text.state, True),
            Column("ENGINE", 12 if wide else 7, engine, engine, True),
            Column("DEVICE" if wide else "DEV", 6 if wide else 3, device, left=True, needs=ROOMY),
            Column("PRI", 3, lambda j: str(j.priority), lambda j: j.priority),
            Column("DUE", 4, lambda j: text.percent(j.share), lambda j: j.share, needs=WIDE),
            Column("USE", 4, lambda j: text.percent(j.real_share), lambda j: j.real_share, needs=ROOMY),
            Column("TRIALS", 13, text.trials, lambda j: j.trials, needs=120),
            Column("", 10, lambda j: (plot.bar(_progress(j), 10), theme.FAINT), needs=WIDEST),
            Column("DONE", 4, lambda j: text.percent(_progress(j)), _progress),
            Column("ETA", 5, lambda j: text.rough(_eta(j)), _eta),
            Column(
                "ESTIMATE" if wide else "EST",
                8 if wide else 7,
                lambda j: (text.latency(j.estimate_ms), theme.ESTIMATE),
                lambda j: j.estimate_ms,
            ),
            Column("BUILT", 8, lambda j: (text.latency(j.built_ms), theme.MEASURED), lambda j: j.built_ms, needs=WIDE),
            Column("TREND", trend, lambda j: (plot.sparkline(j.trend, trend), theme.ESTIMATE), left=True, needs=ROOMY),
            Column("NOW", 20, lambda j: text.one_line(text.activity(j), 200), None, True, 200, WIDEST),
        ]
