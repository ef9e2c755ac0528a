"""What all panes share: the daemon's latest state, and what the user has selected."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from protocol import Client
from protocol.state import Job, Task

from .link import Answers, Errands, Frame

T = TypeVar("T")


class Board:
    def __init__(self, queries: Errands, changed: Callable[[], object]) -> None:
        self.queries, self.changed = queries, changed
        self.frame = Frame()
        self.job_id: int | None = None
        self.task_indexes: dict[int, int] = {}  # by job
        self.marked: list[int] = []
        self._awaited: int | None = None
        self._answers = Answers(queries, changed)

    @property
    def jobs(self) -> dict[int, Job]:
        return self.frame.jobs

    @property
    def job(self) -> Job | None:
        return self.jobs.get(self.job_id or 0)

    @property
    def task(self) -> Task | None:
        job = self.job
        return job.tasks[min(self.task_indexes.get(job.id, 0), len(job.tasks) - 1)] if job and job.tasks else None

    @property
    def rivals(self) -> list[Job]:
        """The two jobs to compare: the last two marked, or one marked and the selected one."""
        chosen = dict.fromkeys([*self.marked[-2:], self.job_id])
        return [self.jobs[job] for job in chosen if job in self.jobs][:2]

    def show(self, frame: Frame) -> None:
        self.frame = frame
        self.marked = [job for job in self.marked if job in frame.jobs]
        if self._awaited in frame.jobs:
            self.job_id, self._awaited = self._awaited, None
        if self.job_id is None and frame.jobs:
            running = (job.id for job in frame.jobs.values() if job.share)
            self.job_id = next(running, next(iter(frame.jobs)))

    def select_when_shown(self, job: int) -> None:
        self._awaited = job
        self.show(self.frame)
        self.changed()

    def ask(self, subject: Hashable, version: Hashable, ask: Callable[[Client, T | None], T]) -> T | None:
        """The last answer about a subject. It is asked for again when its version changes, or the daemon does."""
        return self._answers.get(subject, (self.frame.epoch, version), ask)
