"""The task scheduler: a job's tasks, and which of them runs now and next."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from protocol.state import Task

from ... import text
from ...model.job_tree import key_of
from ...widgets import plot, theme
from .table import Column, Table

WIDE = 112
WINNER_WIDTH = 12


def _since_gain(task: Task) -> float | None:
    return None if task.last_gain_at is None else time.time() - task.last_gain_at


def _best(task: Task) -> str:
    return text.latency(task.best_ms) + ("*" if task.best_ms and task.best_ms != task.record_ms else " ")


class Tasks(Table[Task]):
    @property
    def cursor(self) -> Any:
        return self.view_state.task.index if self.view_state.task else None

    @cursor.setter
    def cursor(self, key: Any) -> None:
        if job := self.view_state.job:
            self.view_state.task_indexes[key_of(job)] = key

    def subject(self) -> str:
        return "Tasks"

    def usual_order(self, row: Task) -> tuple[float, float]:
        return text.heaviness(row)

    def owner(self) -> object:
        return self.view_state.cursor

    def title(self) -> str:
        defaults = any(task.best_ms != task.record_ms for task in self.rows().values())
        return super().title() + (" (* still the default kernel)" if defaults else "")

    def rows(self) -> Mapping[int, Task]:
        return dict(enumerate(self.view_state.job.tasks)) if self.view_state.job else {}

    def words(self, row: Task) -> str:
        return f"{row.index} {row.label} {row.name} {row.state}"

    def without_rows(self) -> str:
        if self.view_state.heading:
            return "Select a job to see its tasks."
        return (
            "None yet: they are found while the job prepares."
            if self.view_state.job and not self.view_state.job.ended
            else "None."
        )

    def copied(self) -> str | None:
        return (self.selected.error or self.selected.name) if self.selected else None

    def columns(self, width: int) -> Sequence[Column[Task]]:
        if not (job := self.view_state.job):
            return []
        taken = WINNER_WIDTH + 1 if text.of_layers(job.contests) else 0  # so the optional columns need that much more
        wide = width >= WIDE + taken

        def state(task: Task) -> tuple[str, str]:
            return (name := text.task_state(job, task)), theme.STATES.get(name, "")

        def share(task: Task) -> float | None:
            return text.task_share(job, task)

        def failed(task: Task) -> tuple[str, str]:
            return str(task.failed_trials), theme.WARNING if task.failed_trials else theme.FAINT

        longest = max((len(task.title) for task in job.tasks), default=0)
        of_limit = Column[Task]("OF LIMIT", 8, lambda t: text.percent(t.of_limit), lambda t: t.of_limit, needs=WIDE)
        winner = Column[Task]("WINNER", WINNER_WIDTH, lambda t: text.task_outcome(job, t, True), left=True, needs=96)
        columns: list[Column[Task]] = [
            Column("#", len(str(len(job.tasks) - 1)), lambda t: str(t.index), lambda t: t.index),
            Column("TASK", 12, lambda t: text.one_line(t.title, 80), lambda t: t.title, True, longest + 1),
            Column("STATE", 9, state, lambda t: t.state, True),
            Column("PRI" if wide else "P", 3 if wide else 2, lambda t: str(t.priority), lambda t: t.priority),
            Column("WEIGHT" if wide else "WT", 6 if wide else 2, lambda t: str(t.weight), lambda t: t.weight),
            Column("SHARE" if wide else "SHR", 5 if wide else 4, lambda t: text.percent(share(t)), share),
            Column("", 10, lambda t: (plot.bar(share(t), 10), theme.FAINT), needs=140),
            Column("BEST ", 8, _best, lambda t: t.best_ms),
            Column("DEFAULT", 8, lambda t: text.latency(t.untuned_ms), lambda t: t.untuned_ms, needs=WIDE),
            Column("GFLOPS", 6, lambda t: text.figure(text.gflops(t)), text.gflops),
            *([of_limit] if job.limits else []),
            Column("TRIALS" if wide else "TRIAL", 6 if wide else 5, lambda t: str(t.trials), lambda t: t.trials),
            Column("FAILED" if wide else "BAD", 6 if wide else 3, failed, lambda t: t.failed_trials),
            Column("GAINED" if wide else "GAIN", 6 if wide else 5, lambda t: text.rough(_since_gain(t)), _since_gain),
            *([winner] if taken else []),
            Column("TIME", 7, lambda t: text.duration(t.tuning_seconds), lambda t: t.tuning_seconds, needs=140),
            Column("KERNEL", 12, lambda t: (text.one_line(t.name, 80), theme.FAINT), None, True, 80, 160),
        ]
        return [replace(each, needs=each.needs + taken) if each.needs >= WIDE else each for each in columns]
