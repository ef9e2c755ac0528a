"""Keeps what is running in line with what the ledger says should be."""

import asyncio
import functools
import logging
import sqlite3
import time
from dataclasses import dataclass

from msgspec.structs import replace

from protocol import units
from protocol.causes import ENDINGS
from protocol.state import Build, BuildState, JobState, TaskState

from ..processes.launcher import Launcher
from ..resources.disk import Disk
from ..rules import findings, first_build, lifecycle, placement, progress
from ..rules.job import JobRecord
from ..rules.lifecycle import Event
from ..settings import Settings
from ..store import StoreDamaged
from .activity import Activity
from .build import builder
from .compare import framework
from .migrate.migration import Migrations
from .records.booking import commonest_error
from .tune.runner import Runner

logger = logging.getLogger(__name__)
TICK_SECONDS = 1.0
MAX_BUILDS = 2
UNMEASURED_WORKER_MB = 1024


@dataclass
class _Tuning:
    runner: Runner
    activity: Activity
    wanted_at: float  # when the job last had a use for its worker

    @property
    def memory_mb(self) -> float:
        return self.runner.memory_mb or UNMEASURED_WORKER_MB


class Supervisor:
    def __init__(self, launcher: Launcher, disk: Disk, settings: Settings) -> None:
        self._launcher, self._ledger, self._disk, self._settings = launcher, launcher.ledger, disk, settings
        self._tunings: dict[int, _Tuning] = {}
        self._builds: dict[int, Activity] = {}
        self._migrations = Migrations(launcher, disk)
        self._ledger.watchers.append(self._job_changed)
        self._wake = asyncio.Event()

    async def run(self) -> None:
        accounted = 0.0
        while True:
            try:
                if time.monotonic() - accounted >= self._pause():
                    accounted = time.monotonic()
                    with self._ledger.transaction():  # one commit for all the jobs
                        self._account()
                self._reconcile()
            except (sqlite3.OperationalError, StoreDamaged) as error:
                logger.warning("Cannot write to the store: %s", error)
            self._wake.clear()
            timer = asyncio.get_running_loop().call_later(self._pause(), self._wake.set)
            await self._wake.wait()
            timer.cancel()

    async def stop(self) -> None:
        activities = [*(tuning.activity for tuning in self._tunings.values()), *self._builds.values()]
        for activity in activities:
            activity.stop()
        await asyncio.gather(*(activity.task for activity in activities if activity.task), return_exceptions=True)

    def _job_changed(self, old: JobRecord | None, new: JobRecord | None) -> None:
        self._wake.set()
        if old and new and (tuning := self._tunings.get(new.id)):
            tuning.runner.job_changed()
            if new.trials > old.trials or any(a.ended != b.ended for a, b in zip(old.tasks, new.tasks, strict=False)):
                tuning.activity.deaths = 0
            if new.stage not in (JobState.QUEUED, JobState.PREPARING, JobState.TUNING) or new.cluster != old.cluster:
                tuning.activity.stop()  # at once, so that it books nothing more
        elif old and not new and old.id in self._tunings:
            self._tunings[old.id].activity.stop()
        for build, activity in self._builds.items():
            if build not in self._ledger.pending_builds and activity.task is not asyncio.current_task():
                activity.stop()

    def _pause(self) -> float:
        """Until the next tick, or until a time budget runs out if that is sooner."""
        running = (
            job
            for job in self._ledger.jobs.values()
            if job.stage == JobState.TUNING and self._ledger.status(job.id).share
        )
        left = (job.budget.seconds - job.tuning_seconds for job in running if job.budget.seconds)
        return max(0.05, min([TICK_SECONDS, *left]))

    def _account(self) -> None:
        for job, tuning in self._tunings.items():
            tuning.runner.account()
            if job in self._ledger.jobs and self._ledger.jobs[job].stage == JobState.TUNING:
                stalled = tuning.runner.seconds_since_trial >= (limit := self._settings.stall_seconds)
                self._ledger.set_finding(job, findings.STALLED, findings.stalled(limit) if stalled else None)
                self._check_budget(self._ledger.jobs[job])

    def _check_budget(self, job: JobRecord) -> None:
        too_small = findings.budget_too_small(job) if progress.budget_is_too_small(job) else None
        self._ledger.set_finding(job.id, findings.BUDGET_TOO_SMALL, too_small)

    def _reconcile(self) -> None:
        self._release_waiting_jobs()
        self._launcher.cpu.heed_weights()
        for job in list(self._ledger.jobs.values()):
            if job.stage == JobState.TUNING and (reason := progress.ending(job)):
                self._end(job, reason)
            else:
                builder.queue_if_due(self._ledger, job)
        self._reconcile_workers()
        self._reconcile_builds()
        shares = placement.shares(self._ledger.jobs.values(), len(self._launcher.cpu.cores))
        for job in list(self._ledger.jobs.values()):
            share, waiting_for, status = shares.get(job.id), self._waiting_for(job), self._ledger.status(job.id)
            if (share, waiting_for) != (status.share, status.waiting_for):
                self._ledger.report(job.id, share=share, waiting_for=waiting_for)
                if job.id in self._tunings:
                    self._tunings[job.id].runner.job_changed()

    def _release_waiting_jobs(self) -> None:
        """A job that has failed or been removed counts as ended, so that no job waits for ever."""
        jobs = self._ledger.jobs
        for job in [job for job in jobs.values() if job.after]:
            if (after := [each for each in job.after if each in jobs and not jobs[each].ended]) != job.after:
                with self._ledger.transaction():
                    self._ledger.update(job.id, after=after)
                    if not after:
                        self._ledger.log(job.id, "info", "The jobs that it waited for have ended")

    def _end(self, job: JobRecord, reason: str) -> None:
        ledger = self._ledger
        if reason == "time" and job.id in self._tunings and self._tunings[job.id].runner.doubts_machine:
            return  # if a tool hangs, the job is to fail and get that time back
        if reason == "failures":
            error = commonest_error(ledger.store, job.id)
            ledger.fail(job.id, f"Every trial failed. {error}" if error else _no_task_works(job), reason)
            return
        with ledger.transaction():
            if reason == "nothing_to_tune":
                finding = findings.nothing_to_tune(job.engine)
                ledger.set_finding(job.id, finding.code, finding)
            self._check_budget(ledger.move(job.id, Event.FINISH, end_reason=reason))
            ledger.look_ahead(job.id)
            spent = f"{job.trials} trials and {units.duration(job.tuning_seconds)}"
            ledger.log(job.id, "info", f"Tuning ends after {spent}: {ENDINGS[reason]}")
            ledger.queue_build(job.id, final=True)

    def _reconcile_workers(self) -> None:
        jobs, now, settings = self._ledger.jobs, time.monotonic(), self._settings
        wanted = {job.id for job in jobs.values() if lifecycle.wants_worker(job)}
        for job in sorted(wanted):
            if job not in self._tunings:
                self._tunings[job] = self._new_tuning(job)
            self._tunings[job].wanted_at = now
        waiting = sorted(
            (tuning for job, tuning in self._tunings.items() if job in wanted and tuning.activity.ready),
            key=lambda tuning: tuning.activity.ready_at,
        )
        used_mb = sum(tuning.memory_mb for tuning in self._tunings.values() if tuning.activity.running)
        while waiting and (not used_mb or used_mb + waiting[0].memory_mb <= settings.memory_mb):
            used_mb += waiting[0].memory_mb
            waiting.pop(0).activity.start(self._wake.set)
        for job, tuning in list(self._tunings.items()):
            tuning.runner.others_wait = bool(waiting)
            if job in wanted:
                continue
            tuning.runner.health.stopped()
            if not tuning.activity.running:
                del self._tunings[job]
            elif waiting or now - tuning.wanted_at >= settings.idle_seconds or self._disk.is_full():
                tuning.activity.stop()

    def _new_tuning(self, job: int) -> _Tuning:
        runner = Runner(self._launcher, self._disk, self._settings, job)

        def died(text: str) -> None:
            self._ledger.log(job, "error", f"Starting the worker again, because {text}")

        async def tune() -> None:
            await self._migrations.bring_up_to_date(job)
            if lifecycle.wants_worker(self._ledger.jobs[job]):
                await runner.run()

        activity = Activity(tune, died, functools.partial(self._ledger.fail, job), self._disk.is_full)
        return _Tuning(runner, activity, time.monotonic())

    def _reconcile_builds(self) -> None:
        pending = self._ledger.pending_builds
        self._builds = {key: each for key, each in self._builds.items() if key in pending or each.running}
        for build in list(pending.values()):
            if build.id not in self._builds:
                self._builds[build.id] = self._new_build(build)
            activity = self._builds[build.id]
            # A paused job uses no CPU, except for a build that someone asked for.
            held = (build.final or build.scheduled) and lifecycle.is_held(self._ledger.jobs[build.job])
            if held or self._is_left_to_runner(build.job) or self._disk.is_full():
                activity.stop()
            elif activity.ready and self._has_room_for(build):
                activity.start(self._wake.set)

    def _is_left_to_runner(self, job: int) -> bool:
        """Its worker is making the same library, and will deliver it."""
        is_running = job in self._tunings and self._tunings[job].activity.running
        return is_running and first_build.is_awaited(self._ledger.jobs[job])

    def _has_room_for(self, build: Build) -> bool:
        """A job's builds come one at a time, so that each is timed beside the best before it."""
        running = [self._ledger.pending_builds.get(key) for key, each in self._builds.items() if each.running]
        return len(running) < MAX_BUILDS and all(not each or each.job != build.job for each in running)

    def _new_build(self, build: Build) -> Activity:
        home, keep = self._launcher.home, self._settings.keep_builds
        load = functools.partial(framework.sampler, self._launcher)

        async def run() -> None:
            await self._migrations.bring_up_to_date(build.job)
            now = self._ledger.pending_builds.get(build.id, build)  # someone may have asked for it since
            await builder.run_build(self._launcher, self._disk, now, keep, load)

        return Activity(
            run,
            lambda text: self._ledger.log(build.job, "error", f"Build {build.id}: starting again, because {text}"),
            lambda text: builder.finish(self._ledger, home, replace(build, state=BuildState.FAILED, error=text), keep),
            self._disk.is_full,
        )

    def _waiting_for(self, job: JobRecord) -> str | None:
        if not (job.ended or lifecycle.is_held(job)) and (device := self._launcher.trackers.waiting_for(job)):
            return device
        if node := self._launcher.clusters.waiting_for(job):
            return node
        if not job.ended and findings.has(job.findings, findings.DEVICE_BUSY):
            return "a free GPU"
        if not job.ended and (cores := self._launcher.cpu.waiting_for(self._launcher.cpu.accounts_of(job.id))):
            return cores
        if job.id in self._migrations.under_way and not (job.ended or lifecycle.is_held(job)):
            return "its model to be lowered anew"
        if job.ended or job.paused or (job.stage == JobState.BUILDING and not lifecycle.is_held(job)):
            return None
        if lifecycle.is_paused(job):
            return "disk space"
        if job.after and not job.imports_while_paused:
            return f"{', '.join(self._ledger.jobs[each].name for each in job.after)} to end"
        if job.watch:
            return None
        if job.race and job.race.is_judged:
            return "its race to be judged"
        if not lifecycle.wants_worker(job):
            return "a task to be resumed"
        activity = self._tunings[job.id].activity
        if activity.running:
            return None
        return "memory for its worker" if activity.ready else "its worker to be started again"


def _no_task_works(job: JobRecord) -> str:
    errors = [task.error or "" for task in job.tasks if task.ended == TaskState.FAILED] or [""]
    return f"No task can be tuned. {max(errors, key=errors.count)}"
