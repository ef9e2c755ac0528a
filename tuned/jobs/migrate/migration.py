"""Taking a job's stored model in again, lowering it, and giving its new tasks the records of the old ones.

Each step may be repeated, and the job's revision rises last. So a migration that is cut short only starts again.
"""

import asyncio
import dataclasses
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from msgspec.structs import replace

from protocol.state import JobState, Shape
from protocol.version import REVISION

from ... import durable
from ...processes import runtimes
from ...processes.launcher import Launcher
from ...resources.claims import Account
from ...resources.disk import Disk
from ...rules import lifecycle, succession
from ...rules.delivery import Variant
from ...rules.job import JobRecord
from ...rules.placement import cores_to_time
from ...store.plan import Plan
from ...wire import ways
from ...wire.building import Lowered
from ...wire.errors import Refusal
from ..build import variants
from ..submit import again, loading, submission
from ..tune import stages, warm_start, way_in
from ..tune.preparation import Preparation
from . import folders


class Migrations:
    def __init__(self, launcher: Launcher, disk: Disk) -> None:
        self._launcher = launcher
        self._ledger = launcher.ledger
        self._disk = disk
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self.under_way: set[int] = set()

    async def bring_up_to_date(self, job: int) -> None:
        """A job's tuning and its build may both ask. The second then waits for the first."""
        async with self._locks.setdefault(job, asyncio.Lock()):
            if not self._ledger.store.is_outdated(job):
                return
            if not (self._ledger.jobs[job].bounds and "why_fixed" in self._ledger.store.plan(job).model):
                self._ledger.log(job, "info", "The job is of an earlier release, so its model is lowered anew")
            width = cores_to_time(self._ledger.jobs[job])
            self.under_way.add(job)
            try:
                with self._launcher.cpu.account(lambda: self._weight(job), "build", job, width) as account:
                    await _Migration(self._launcher, self._disk, job, account).run()
            except Refusal as refusal:
                advice = f"Its records and builds are as they were, and `tunedeck clone {job}` submits it again."
                reason = str(refusal).rstrip(".")
                raise Refusal(f"The job's model cannot be lowered anew: {reason}. {advice}") from refusal
            finally:
                self.under_way.discard(job)

    def _weight(self, number: int) -> int:
        job = self._ledger.jobs.get(number)
        has_build = any(build.job == number for build in self._ledger.pending_builds.values())
        return job.priority if job and (has_build or lifecycle.wants_worker(job)) else 0


@dataclasses.dataclass
class _Migration:
    launcher: Launcher
    disk: Disk
    id: int
    account: Account

    @property
    def _job(self) -> JobRecord:
        return self.launcher.ledger.jobs[self.id]

    @property
    def _plan(self) -> Plan:
        return self.launcher.ledger.store.plan(self.id)

    @property
    def _folder(self) -> Path:
        return self.launcher.home.job_folder(self.id)

    async def run(self) -> None:
        """A job that has yet to be lowered only gets its model, and goes on as any new job does."""
        ledger = self.launcher.ledger
        was_lowered = bool(self._job.tasks) or self._job.stage not in (JobState.QUEUED, JobState.PREPARING)
        folders.finish(self._folder)
        with tempfile.TemporaryDirectory(dir=self.launcher.home.scratch) as scratch:
            fresh = Path(scratch, "job")
            model = await self._taken_in(fresh)
            way, lowered, untuned = await self._lowered(fresh) if was_lowered else (ways.Way(), None, None)
            await asyncio.to_thread(durable.sync_tree, fresh)
            # The tasks keep their numbers, so the new files serve the store whether or not the commit follows.
            folders.replace_files(self._folder, fresh)
        with ledger.transaction():
            submission.note_model(ledger, self.id, model, model.pop("blind_spot"), model.pop("notes"))
            ledger.store.set_plan(self.id, replace(self._plan, model=model, way=way, first_fault=None))
            if self._job.bounds and "bounds" not in model:
                fixed = [Shape(dims=each["dims"], share=each["share"]) for each in model["serving"]["shapes"]]
                ledger.update(self.id, bounds={}, shapes=fixed)
            if lowered and untuned:
                tasks = succession.merged(self._job.tasks, way_in.tasks_of(lowered), self._plan.spec.tasks)
                way_in.book(ledger, self.id, lowered, tasks)
                ledger.update(self.id, untuned_ms=untuned.latency_ms)
        if was_lowered:
            await self._time_new_tasks()
        with ledger.transaction():
            ledger.store.set_plan(self.id, replace(self._plan, revision=REVISION))
            ledger.spend(self.id, "build", self.account.seconds)
            ledger.add_point(self.id)
            retired = len(self._job.tasks) - len(self._job.current_tasks)
            if was_lowered or "why_fixed" not in model:
                ledger.log(
                    self.id, "info", f"The model is lowered anew, and {retired} of the earlier tasks are retired"
                )

    async def _taken_in(self, fresh: Path) -> dict[str, Any]:
        """Store the model again, from the job's own copy. Gives its description."""
        is_native = (self._folder / ways.NATIVE).exists()
        env = runtimes.without_python_settings(os.environ)
        source = loading.Source(Path(self._plan.spec.model.path), None, is_native, None, env)
        async with again.taken_in(
            self.launcher, self.account, self._job, self._plan, source, fresh, stored_in=self._folder
        ) as (_, model):
            return model

    async def _lowered(self, fresh: Path) -> tuple[ways.Way, Lowered, Variant]:
        """The first way into TVM by which the untuned model is right, what it gives, and that model, timed."""
        launcher, job = self.launcher, self._job
        way: ways.Way | None = ways.Way()
        faults = []
        while way:
            ways.forget(fresh)
            if (earlier_tasks := self._folder / ways.TASKS).exists():
                shutil.copy(earlier_tasks, fresh)
            plan = replace(self._plan, way=way)
            tasks = []
            async with (
                launcher.worker_for(job, plan, fresh, self.account) as worker,
                variants.opened(launcher, self.disk, self.id, worker, folder=fresh) as made,
            ):
                try:
                    lowered = await made.lower()
                    tasks = way_in.tasks_of(lowered)
                    untuned = await made.untuned()
                except variants.Faulty as fault:
                    untuned = Variant(fresh, build_error=str(fault))
                if not untuned.fault:
                    await made.time([untuned])
                    return way, lowered, untuned
            faults.append(untuned.fault)
            way = way_in.next_way(fresh, replace(job, tasks=tasks), plan, untuned)
        raise Refusal(f"the untuned model {faults[0]}")

    async def _time_new_tasks(self) -> None:
        """On the device that the job builds on, because a job that has ended may have lost its cluster."""
        launcher, ledger = self.launcher, self.launcher.ledger
        async with (
            launcher.worker(self.id, self.account) as worker,
            stages.opened(launcher, replace(self._job, cluster=None), self._plan, worker) as ready,
        ):
            prepared = Preparation(ledger, self.disk, self.id, ready, set())
            await prepared.time_defaults()
            await warm_start.take_over(ledger, self.id, ready, prepared)
            await prepared.time_contests()
