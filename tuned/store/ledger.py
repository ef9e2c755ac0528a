"""The jobs as they stand. Every change goes through here: into the store first, then out as an event."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.messages import Ref
from protocol.state import (
    Build,
    BuildState,
    BuildSummary,
    Finding,
    Job,
    JobFacts,
    Point,
    Task,
    TaskState,
)

from ..rules import choices, delivery, findings, forecast, lifecycle, progress, relevance
from ..rules.job import JobRecord, JobStatus
from ..rules.job_view import still_true, view
from ..rules.lifecycle import Event
from . import Store

MAX_LOG_CHARS = 4000
_IDLE = JobStatus()


def _summary(build: Build | None) -> BuildSummary | None:
    return build and msgspec.convert(build, BuildSummary, from_attributes=True)


def _changed_tasks(old: JobFacts | None, new: JobFacts) -> list[Task]:
    known = old.tasks if old else []
    return [task for task in new.tasks if task.index >= len(known) or task != known[task.index]]


class Ledger:
    def __init__(self, store: Store, log_lines: int) -> None:
        self.store = store
        self.jobs = {number: relevance.settled(job) for number, job in store.jobs().items()}
        self._statuses: dict[int, JobStatus] = {}
        self.pending_builds = {build.id: build for build in store.pending_builds()}
        self.publish: Callable[..., None] = lambda kind, **fields: None
        self.leave_gap: Callable[[], None] = lambda: None  # in the events' numbers
        self.watchers: list[
            Callable[[JobRecord | None, JobRecord | None], None]
        ] = []  # get a record before and after a commit
        self._log_lines = log_lines
        self._after_commit: list[Callable[[], object]] | None = None

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the changes inside happen or none do. They nest; nothing inside may await."""
        if self._after_commit is not None:
            yield
            return
        before, statuses, builds = dict(self.jobs), dict(self._statuses), dict(self.pending_builds)
        effects = self._after_commit = []
        try:
            with self.store.database.transaction():
                yield
                changes = []
                for job in before | self.jobs:
                    old, new = before.get(job), self.jobs.get(job)
                    if old is not new:
                        self._write(old, new)
                        changes.append((old, new))
                    if new and (old is not new or statuses.get(job) is not self._statuses.get(job)):
                        self._announce(view(old, statuses.get(job, _IDLE)) if old else None, self.view(job))
        except BaseException:
            self.jobs, self._statuses, self.pending_builds = before, statuses, builds
            raise
        finally:
            self._after_commit = None
        for effect in effects:
            effect()
        for old, new in changes:
            for watcher in self.watchers:
                watcher(old, new)

    def after_commit(self, effect: Callable[[], object]) -> None:
        assert self._after_commit is not None
        self._after_commit.append(effect)

    def _write(self, old: JobRecord | None, new: JobRecord | None) -> None:
        if new:
            self.store.save_job(new, _changed_tasks(old, new))
        elif old:
            self.store.removal.begin(old.id)
            self._statuses.pop(old.id, None)
            self.after_commit(lambda: self.publish("removed", id=old.id))

    def _announce(self, old: Job | None, new: Job) -> None:
        changed = _changed_tasks(old, new)
        self.after_commit(lambda: self.publish("job", job=replace(new, tasks=changed)))

    def status(self, job: int) -> JobStatus:
        return self._statuses.get(job, _IDLE)

    def view(self, job: int) -> Job:
        return view(self.jobs[job], self.status(job))

    def report(self, job: int, **fields: Any) -> None:
        """Change a job's status. Clients hear of that, but the store and the watchers do not."""
        status = still_true(replace(self.status(job), **fields), self.jobs[job])
        if status != self.status(job):
            with self.transaction():
                self._statuses[job] = status

    def find(self, ref: Ref) -> JobRecord:
        for job in self.jobs.values():
            if str(ref) in (str(job.id), job.name):
                return job
        raise TunedeckError(f"There is no job {ref!r}. `tunedeck status` lists the jobs.", "not_found")

    def put(self, job: JobRecord) -> JobRecord:
        """Store a job, with the fields that follow from its others worked out again."""
        if job.stage not in lifecycle.BEFORE_TUNING:
            job = replace(job, imports_while_paused=False)
        if job.ended:
            job = replace(job, paused=False, after=[])
        job = relevance.settled(choices.settled(job))
        tasks = [
            task if task.state == (state := lifecycle.task_state(job, task)) else replace(task, state=state)
            for task in job.tasks
        ]
        job = replace(job, tasks=tasks, estimate_ms=progress.estimate_ms(job))
        if job != self.jobs.get(job.id):
            with self.transaction():
                old, self.jobs[job.id] = self.jobs.get(job.id), job
                self.report(job.id)  # its stage may have ended some of its status
                # A watched job's points come from its log, and a migration's times are no progress.
                has_moved = job.estimate_ms != (old and old.estimate_ms)
                if has_moved and not job.watch and not self.store.is_outdated(job.id):
                    self.add_point(job.id)
        return self.jobs[job.id]

    def add_point(self, number: int) -> None:
        """Put the job's estimate on its curve, if it has one."""
        job = self.jobs[number]
        if job.estimate_ms is not None:
            times = {"estimate_ms": job.estimate_ms, "tasks_ms": job.tasks_ms}
            self.store.add_point(job.id, Point(trials=job.trials, seconds=job.tuning_seconds, **times))
            self.look_ahead(job.id)

    def look_ahead(self, job: int) -> None:
        """Work out the trend and the forecast again, which is too much work for every change."""
        points, found = self.store.points(job), self.jobs[job]
        self.update(job, trend=forecast.trend(found, points), forecast=forecast.forecast(found, points))

    def update(self, job: int, **fields: Any) -> JobRecord:
        return self.put(replace(self.jobs[job], **fields))

    def spend(self, job: int, step: str, seconds: float) -> JobRecord:
        spent = self.jobs[job].spent
        return self.update(job, spent=spent | {step: spent.get(step, 0.0) + seconds})

    def move(self, job: int, event: Event, **fields: Any) -> JobRecord:
        return self.update(job, stage=lifecycle.next_stage(self.jobs[job], event), **fields)

    def put_task(self, job: int, task: Task) -> JobRecord:
        tasks = [task if each.index == task.index else each for each in self.jobs[job].tasks]
        has_failed = any(each.ended == TaskState.FAILED for each in tasks)
        set_aside = relevance.set_aside(replace(self.jobs[job], tasks=tasks)) if has_failed else []
        with self.transaction():
            self.set_finding(job, findings.TASK_SET_ASIDE, findings.tasks_set_aside(set_aside) if set_aside else None)
            return self.update(job, tasks=tasks)

    def drop_tasks(self, job: int) -> None:
        """Of a job that has no trials. No event can say this, so clients are made to fetch the job again."""
        with self.transaction():
            for build in list(self.pending_builds.values()):
                if build.job == job and (
                    build.state != BuildState.QUEUED or build.scheduled
                ):  # the others have read nothing
                    self.put_build(replace(build, state=BuildState.CANCELLED, finished_at=time.time()))
            self.store.remove_tasks(job)
            self.set_finding(job, findings.TASK_SET_ASIDE, None)
            self.update(job, tasks=[], contests=[], trend=[], forecast=None)
            self.after_commit(self.leave_gap)

    def update_task(self, job: int, task: int, **fields: Any) -> JobRecord:
        return self.put_task(job, replace(self.jobs[job].tasks[task], **fields))

    def update_contest(self, job: int, index: int, **fields: Any) -> JobRecord:
        found = self.jobs[job].contests
        return self.update(job, contests=[replace(each, **fields) if each.index == index else each for each in found])

    def set_finding(self, job: int, code: str, finding: Finding | None) -> None:
        """Raise a finding, or with None clear it."""
        present = self.jobs[job].findings
        if finding in present or (finding is None and not findings.has(present, code)):
            return
        with self.transaction():
            self.update(job, findings=[each for each in present if each.code != code] + ([finding] if finding else []))
            if finding and not findings.has(present, code):
                self.log(job, "warning", f"{finding.message} {finding.advice}")

    def fail(self, job: int, error: str, reason: str = "error") -> None:
        with self.transaction():
            self.move(job, Event.FAIL, error=error, end_reason=reason)
            self.log(job, "error", f"Failed: {error}")

    def log(self, job: int, level: str, text: str, task: int | None = None) -> None:
        with self.transaction():
            line = self.store.logs.add(job, level, task, text[:MAX_LOG_CHARS], self._log_lines)
            self.after_commit(lambda: self.publish("log", line=line))

    def queue_build(self, job: int, **kind: Any) -> Build:
        with self.transaction():
            build = Build(id=self.store.add_build(job), job=job, **kind)
            self.put_build(build)
            found = self.jobs[job]
            last_ms = None if found.covered_seconds is None else found.tasks_ms
            self.update(job, schedule=replace(found.schedule, last_seconds=found.tuning_seconds, last_ms=last_ms))
        return build

    def put_build(self, build: Build) -> None:
        with self.transaction():
            self.store.save_build(build)
            self.pending_builds[build.id] = build
            if build.ended:
                del self.pending_builds[build.id]
            self.show_builds(build.job)

    def show_builds(self, job: int) -> None:
        """Bring what the job says of its builds up to date."""
        builds = [each for each in self.store.builds_of(job) if not each.weights]
        best, shown = delivery.best(self.jobs[job], builds), delivery.shown(self.jobs[job], builds)
        ended = [each for each in builds if each.ended]
        last = max(ended, key=lambda each: each.finished_at or 0, default=None)
        fields = {"best_build": best and best.id, "built_ms": best and best.latency_ms}
        self.update(job, build=_summary(shown), last_build=_summary(last), **fields)

    def cancel_builds(self, job: int, *, final_only: bool = False) -> None:
        for build in list(self.pending_builds.values()):
            if build.job == job and (build.final or not final_only):
                self.put_build(replace(build, state=BuildState.CANCELLED, finished_at=time.time()))
