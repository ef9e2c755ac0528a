"""The jobs as they stand. Every change goes through here: into the store first, then out as an event."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.messages import Ref
from protocol.state import ENDED, Build, BuildSummary, Finding, Job, Point, Task

from ..rules import choices, delivery, findings, forecast, lifecycle, progress, relevance
from . import Store

MAX_LOG_CHARS = 4000


def _summary(build: Build | None) -> BuildSummary | None:
    return build and msgspec.convert(build, BuildSummary, from_attributes=True)


def _without_status(job: Job) -> Job:
    """Without what its pipeline is doing at the moment."""
    rounds = dict.fromkeys(("current_task", "reason", "next_task", "next_reason"))
    return replace(job, in_flight=[], limited_by=None, step=None, **rounds)


def _lasting(job: Job) -> Job:
    tasks = [replace(task, state="waiting") if task.state == "tuning" else task for task in job.tasks]
    return replace(_without_status(job), tasks=tasks, preparing=None)


class Ledger:
    def __init__(self, store: Store, log_lines: int) -> None:
        self.store = store
        self.jobs = {number: relevance.settled(job) for number, job in store.jobs().items()}
        self.pending_builds = {build.id: build for build in store.pending_builds()}
        self.publish: Callable[..., None] = lambda kind, **fields: None
        self.leave_gap: Callable[[], None] = lambda: None  # in the events' numbers
        self.watchers: list[Callable[[Job | None, Job | None], None]] = []  # get a job before and after a commit
        self._log_lines = log_lines
        self._after_commit: list[Callable[[], object]] | None = None

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the changes inside happen or none do. They nest; nothing inside may await."""
        if self._after_commit is not None:
            yield
            return
        before, builds = dict(self.jobs), dict(self.pending_builds)
        effects = self._after_commit = []
        try:
            with self.store.database.transaction():
                yield
                changes = [
                    (before.get(key), self.jobs.get(key))
                    for key in before | self.jobs
                    if before.get(key) is not self.jobs.get(key)
                ]
                changes = [(old, new) for old, new in changes if self._write(old, new)]
        except BaseException:
            self.jobs, self.pending_builds = before, builds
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

    def _write(self, old: Job | None, new: Job | None) -> bool:
        """Returns whether more than its live status has changed. That is published, but never stored."""
        if new is None:
            assert old
            self.store.removal.begin(old.id)
            self.after_commit(lambda: self.publish("removed", id=old.id))
            return True
        known = old.tasks if old else []
        changed = [task for task in new.tasks if task.index >= len(known) or task != known[task.index]]
        self.after_commit(lambda: self.publish("job", job=replace(new, tasks=changed)))
        lasting = _lasting(new)
        if old and lasting == _lasting(old):
            return False
        self.store.save_job(lasting, [lasting.tasks[task.index] for task in changed])
        return True

    def find(self, ref: Ref) -> Job:
        for job in self.jobs.values():
            if str(ref) in (str(job.id), job.name):
                return job
        raise TunedeckError(f"There is no job {ref!r}. `tunedeck status` lists the jobs.", "not_found")

    def put(self, job: Job) -> Job:
        """Store a job, with the fields that follow from its others worked out again."""
        if job.stage != "tuning":
            job = _without_status(job)
        if job.stage not in ("queued", "preparing"):
            job = replace(job, preparing=None, imports_while_paused=False)
        if job.ended:
            job = replace(job, paused=False, share=None, waiting_for=None, after=[])
        if job.share is None:
            job = replace(job, real_share=None)
        job = relevance.settled(choices.settled(job))
        tasks = [
            task if task.state == (state := lifecycle.task_state(job, task)) else replace(task, state=state)
            for task in job.tasks
        ]
        job = replace(
            job,
            tasks=tasks,
            state=lifecycle.job_state(job),
            estimate_ms=progress.estimate_ms(job),
            eta_seconds=progress.eta_seconds(job),
        )
        if job != self.jobs.get(job.id):
            with self.transaction():
                old, self.jobs[job.id] = self.jobs.get(job.id), job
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

    def update(self, job: int, **fields: Any) -> Job:
        return self.put(replace(self.jobs[job], **fields))

    def spend(self, job: int, step: str, seconds: float) -> Job:
        spent = self.jobs[job].spent
        return self.update(job, spent=spent | {step: spent.get(step, 0.0) + seconds})

    def move(self, job: int, event: str, **fields: Any) -> Job:
        return self.update(job, stage=lifecycle.next_stage(self.jobs[job], event), **fields)

    def put_task(self, job: int, task: Task) -> Job:
        tasks = [task if each.index == task.index else each for each in self.jobs[job].tasks]
        has_failed = any(each.ended == "failed" for each in tasks)
        set_aside = relevance.set_aside(replace(self.jobs[job], tasks=tasks)) if has_failed else []
        with self.transaction():
            self.set_finding(job, findings.TASK_SET_ASIDE, findings.tasks_set_aside(set_aside) if set_aside else None)
            return self.update(job, tasks=tasks)

    def drop_tasks(self, job: int) -> None:
        """Of a job that has no trials. No event can say this, so clients are made to fetch the job again."""
        with self.transaction():
            for build in list(self.pending_builds.values()):
                if build.job == job and (build.state != "queued" or build.scheduled):  # the others have read nothing
                    self.put_build(replace(build, state="cancelled", finished_at=time.time()))
            self.store.remove_tasks(job)
            self.set_finding(job, findings.TASK_SET_ASIDE, None)
            self.update(job, tasks=[], contests=[], trend=[], forecast=None)
            self.after_commit(self.leave_gap)

    def update_task(self, job: int, task: int, **fields: Any) -> Job:
        return self.put_task(job, replace(self.jobs[job].tasks[task], **fields))

    def update_contest(self, job: int, index: int, **fields: Any) -> Job:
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
            self.move(job, "fail", error=error, end_reason=reason)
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
            if build.state in ENDED:
                del self.pending_builds[build.id]
            self.show_builds(build.job)

    def show_builds(self, job: int) -> None:
        """Bring what the job says of its builds up to date."""
        builds = [each for each in self.store.builds_of(job) if not each.weights]
        best, shown = delivery.best(self.jobs[job], builds), delivery.shown(self.jobs[job], builds)
        ended = [each for each in builds if each.state in ENDED]
        last = max(ended, key=lambda each: each.finished_at or 0, default=None)
        fields = {"best_build": best and best.id, "built_ms": best and best.latency_ms}
        self.update(job, build=_summary(shown), last_build=_summary(last), **fields)

    def cancel_builds(self, job: int, *, final_only: bool = False) -> None:
        for build in list(self.pending_builds.values()):
            if build.job == job and (build.final or not final_only):
                self.put_build(replace(build, state="cancelled", finished_at=time.time()))
