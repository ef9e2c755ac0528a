"""The table of jobs."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from protocol.state import Job

from ... import text
from ...widgets import plot, theme
from .table import Column, Table

WIDE, WIDEST = 125, 170


def _state(job: Job) -> str:
    return "waiting" if job.waiting_for and job.state != "paused" else job.state


def _gain(job: Job) -> tuple[str, str]:
    """Over untuned: what was measured once the job is over, and until then what is estimated."""
    if job.ended and job.built_ms:
        return text.speed_up(job.untuned_ms, job.built_ms), theme.MEASURED
    estimated = text.speed_up(job.untuned_ms, job.estimate_ms)
    return "~" * (estimated != text.UNKNOWN) + estimated, theme.ESTIMATE


def _gain_order(job: Job) -> float | None:
    ms = job.built_ms if job.ended and job.built_ms else job.estimate_ms
    return job.untuned_ms / ms if job.untuned_ms and ms else None


def _eta(job: Job) -> float | None:
    return None if job.ended else job.eta_seconds


class Jobs(Table[Job]):
    keeps_ends = True

    @property
    def cursor(self) -> Any:
        return self.board.job_id

    @cursor.setter
    def cursor(self, key: Any) -> None:
        self.board.job_id = key

    def subject(self) -> str:
        return "Jobs"

    def rows(self) -> Mapping[int, Job]:
        return self.board.jobs

    def words(self, row: Job) -> str:
        return f"{row.id} {row.name} {row.engine} {_state(row)} {row.device}"

    def without_rows(self) -> str:
        return "No jobs yet. Press n to submit one." if self.board.frame.epoch else "Asking the daemon..."

    def is_marked(self, key: Hashable) -> bool:
        return key in self.board.marked

    def copied(self) -> str | None:
        job = self.selected
        return (job.error or (job.build.library if job.build else None) or job.model) if job else None

    def columns(self, width: int) -> Sequence[Column[Job]]:
        wide, jobs = width >= WIDE, self.board.jobs
        longest = max((len(job.name) for job in jobs.values()), default=0)
        trend = 12 if wide else 5

        def engine(job: Job) -> str:
            return job.engine if wide else job.engine.removesuffix("schedule")

        return [
            Column("ID", max(2, len(str(max(jobs, default=0)))), lambda j: str(j.id), lambda j: j.id),
            Column("NAME", 10, lambda j: text.one_line(j.name, 80), lambda j: j.name, True, min(40, longest + 2)),
            Column("!", 1, lambda j: ("!" * bool(j.findings), f"bold {theme.WARNING}"), lambda j: len(j.findings)),
            Column("STATE", 9, lambda j: (_state(j), theme.STATES.get(_state(j), "")), _state, True),
            Column("ENGINE", 12 if wide else 7, engine, engine, True),
            Column(
                "DEVICE" if wide else "DEV",
                6 if wide else 3,
                lambda j: "gpu" if j.gpus else j.device.rpartition("@")[0] or j.device,
                left=True,
            ),
            Column("PRI", 3, lambda j: str(j.priority), lambda j: j.priority),
            Column("DUE", 4, lambda j: text.percent(j.share), lambda j: j.share, needs=WIDE),
            Column("USE", 4, lambda j: text.percent(j.real_share), lambda j: j.real_share),
            Column("TRIALS", 13, text.trials, lambda j: j.trials, needs=100),
            Column("", 10, lambda j: (plot.bar(text.progress(j), 10), theme.FAINT), needs=WIDEST),
            Column("DONE", 4, lambda j: text.percent(text.progress(j)), text.progress),
            Column("ETA", 5, lambda j: text.rough(_eta(j)), _eta),
            Column(
                "ESTIMATE" if wide else "EST",
                8 if wide else 7,
                lambda j: (text.latency(j.estimate_ms), theme.ESTIMATE),
                lambda j: j.estimate_ms,
            ),
            Column("BUILT", 8, lambda j: (text.latency(j.built_ms), theme.MEASURED), lambda j: j.built_ms, needs=WIDE),
            Column("GAIN", 5, _gain, _gain_order),
            Column("TREND", trend, lambda j: (plot.sparkline(j.trend, trend), theme.ESTIMATE), left=True),
            Column("NOW", 20, lambda j: text.one_line(text.activity(j), 200), None, True, 200, WIDEST),
        ]
