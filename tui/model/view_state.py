"""What all panes share: each machine's latest state, and what the user has selected."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import TypeVar

from protocol import Client
from protocol.state import Job, Task

from .. import text
from . import job_tree
from .errands import Answers
from .feeds import Frame
from .job_tree import Heading, HeadingKey, JobKey, RowKey, key_of
from .station import Station

T = TypeVar("T")


class ViewState:
    def __init__(self, changed: Callable[[], object]) -> None:
        self.changed, self.answers = changed, Answers(changed)
        self.stations: dict[str | None, Station] = {}  # by the machines' names; this one is None
        self.frames: dict[str | None, Frame] = {}
        self.jobs: dict[JobKey, Job] = {}
        self.states, self.troubles = Counter[str](), 0  # of all jobs; counting them at every key would be slow
        self.cursor: RowKey | None = None
        self.task_indexes: dict[JobKey, int] = {}
        self.marked: list[JobKey] = []
        self.opened_builds: dict[JobKey, int] = {}  # that the view of the model shows in place of the best
        self.marked_build: tuple[JobKey, int] | None = None  # that it shows beneath
        self._folded: set[HeadingKey] = set()
        self._awaited: JobKey | None = None
        self._tree: dict[RowKey, Job | Heading] | None = None
        self._has_shown_a_job = False

    @property
    def tree(self) -> dict[RowKey, Job | Heading]:
        if self._tree is None:
            self._tree = job_tree.rows(self.frames, self._folded)
        return self._tree

    @property
    def has_machines(self) -> bool:
        return list(self.frames) != [None]

    @property
    def job(self) -> Job | None:
        return self.jobs.get(self.cursor) if isinstance(self.cursor, int | str) else None

    @property
    def heading(self) -> Heading | None:
        return row if self.cursor is not None and isinstance(row := self.tree.get(self.cursor), Heading) else None

    @property
    def selected(self) -> list[Job]:
        """The job under the cursor, or all those of a heading."""
        return self.heading.jobs if self.heading else [self.job] if self.job else []

    @property
    def machine(self) -> str | None:
        """That of the row under the cursor."""
        row = self.job or self.heading
        return row.machine if row else next(iter(self.frames))

    @property
    def frame(self) -> Frame:
        return self.frames[self.machine]

    @property
    def task(self) -> Task | None:
        """The heaviest, until the user has chosen one."""
        job = self.job
        if not (job and job.tasks):
            return None
        chosen = self.task_indexes.get(key_of(job))
        return max(job.tasks, key=text.heaviness) if chosen is None else job.tasks[min(chosen, len(job.tasks) - 1)]

    @property
    def rivals(self) -> list[Job]:
        """The jobs to compare: the marked ones if there are several, and otherwise the selected ones too."""
        keys = self.marked if len(self.marked) > 1 else [*self.marked, *map(key_of, self.selected)]
        return [self.jobs[key] for key in dict.fromkeys(keys)]

    def add(self, machine: str | None, station: Station) -> None:
        self.stations[machine] = station
        self.show(machine, station.feed.frame)

    def remove(self, machine: str) -> Station:
        del self.frames[machine]
        self._take_frames()
        return self.stations.pop(machine)

    def show(self, machine: str | None, frame: Frame) -> None:
        self.frames[machine] = frame
        self._take_frames()

    def _take_frames(self) -> None:
        self._tree = None
        self.jobs = {key_of(job): job for each in self.frames.values() for job in each.jobs.values()}
        self.states = Counter(map(text.state, self.jobs.values()))
        self.troubles = sum(len(job.to_do) + bool(job.error) for job in self.jobs.values() if job.findings or job.error)
        self.marked = [key for key in self.marked if key in self.jobs]
        if not self._has_shown_a_job and self.jobs:
            self.cursor = min(self.jobs, key=lambda key: (not self.jobs[key].share, self.jobs[key].ended))
            self._has_shown_a_job = True
        self._go_to_awaited()

    def select_when_shown(self, job: JobKey) -> None:
        self._awaited = job
        self._go_to_awaited()
        self.changed()

    def is_folded(self, heading: Heading) -> bool:
        return (heading.machine, heading.group) in self._folded

    def fold(self) -> None:
        """Fold or unfold the heading under the cursor, or fold the one that its job is under."""
        if (row := self.heading or self.job) and (key := (row.machine, row.group)) in self.tree:
            self._folded ^= {key}
            self.cursor, self._tree = key, None

    def fold_all(self) -> None:
        """Fold every group, and the next time every machine too, and then unfold all."""
        groups: set[HeadingKey] = {(job.machine, job.group) for job in self.jobs.values() if job.group}
        machines: set[HeadingKey] = {(name, None) for name in self.frames if self.has_machines}
        row = self.heading or self.job
        self._folded = next((each for each in (groups, groups | machines) if not each <= self._folded), set())
        self._tree = None
        if row and self.cursor not in self.tree:
            self.cursor = next(key for key in ((row.machine, row.group), (row.machine, None)) if key in self.tree)

    def ask(
        self, machine: str | None, subject: Hashable, version: Hashable, ask: Callable[[Client, T | None], T]
    ) -> T | None:
        """The last answer about a subject. It is asked for again when its version changes, or the daemon does."""
        frame, queries = self.frames[machine], self.stations[machine].queries
        return self.answers.get((machine, subject), (frame.epoch, version), ask, queries if frame.connected else None)

    def _go_to_awaited(self) -> None:
        if self._awaited is not None and (job := self.jobs.get(self._awaited)):
            self._folded -= {(job.machine, None), (job.machine, job.group)}
            self.cursor, self._awaited, self._tree = self._awaited, None, None
