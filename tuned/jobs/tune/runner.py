"""One life of a job's worker: lower the model and prepare if need be, and then tune."""

import asyncio
import functools
from collections.abc import Callable

from protocol.state import JobState

from ...processes.launcher import Launcher
from ...processes.worker import Worker
from ...resources.disk import Disk
from ...rules import first_build, lifecycle, progress
from ...rules.delivery import Variant
from ...rules.job import JobRecord
from ...rules.lifecycle import Event
from ...rules.placement import cores_to_time
from ...rules.sharing import FairShare
from ...settings import Settings
from ...store import Measured
from ..build import first, variants
from ..machine_fault import MachineFault
from ..records import booking, given
from ..records.health import Health
from ..together import together
from . import from_folder, limits, preparation, stages, warm_start
from .pipeline import Pipeline, stop_outdone
from .preparation import Preparation
from .searchers import Searchers, Strikes
from .way_in import WayIn

TURN_SECONDS = 4  # for each step of priority: how long a job keeps its worker while others wait for memory
MEMORY_SECONDS = 10.0


class Runner:
    """It outlives its workers, and remembers between them only what is harmless to lose."""

    def __init__(self, launcher: Launcher, disk: Disk, settings: Settings, job: int) -> None:
        self._launcher, self._ledger, self._disk, self._settings = launcher, launcher.ledger, disk, settings
        self._id, self.health = job, Health(launcher.ledger, job)
        self.memory_mb: float | None = None
        self.others_wait = False  # for memory
        self.seconds_since_trial = 0.0
        self._pipeline: Pipeline | None = None
        self._stages: stages.Stages | None = None  # while it tunes
        self._turns: FairShare[int] = FairShare()
        self._strikes, self._defaults_tried = Strikes(), set[int]()
        self._gauge = limits.Gauge(launcher.ledger, job)

    @property
    def _job(self) -> JobRecord:
        return self._ledger.jobs[self._id]

    def _weight(self) -> int:
        job = self._ledger.jobs.get(self._id)
        return job.priority if job and lifecycle.wants_worker(job) else 0

    async def run(self) -> None:
        """Returns when the worker should be replaced. The supervisor cancels it when the job stops."""
        launcher, ledger, plan = self._launcher, self._ledger, self._ledger.store.plan(self._id)
        width = 1 if self._job.cluster else cores_to_time(self._job)
        with launcher.cpu.account(self._weight, "tuning", self._id, width) as account:
            async with (
                launcher.worker(self._id, account, self._strikes.is_guided) as worker,
                variants.opened(launcher, self._disk, self._id, worker) as made,
            ):
                way_in = WayIn(launcher, self._id, made, account)
                if self._job.stage != JobState.TUNING and not await self._imported(way_in):
                    return
                if not (self._job.tasks or self._job.contests):
                    if await way_in.checked():
                        ledger.move(self._id, Event.TUNE)
                    return
                untuned = None
                is_due = first_build.is_awaited(self._job) and not given.of_job(launcher.home, self._id)
                if is_due and not (untuned := await self._deliver_first(made, way_in)):
                    return
                async with stages.opened(launcher, self._job, plan, worker) as ready:
                    prepared = Preparation(ledger, self._disk, self._id, ready, self._defaults_tried)
                    if self._job.stage == JobState.PREPARING and not await self._prepare(
                        prepared, ready, made, way_in, untuned
                    ):
                        self._defaults_tried.clear()
                        return
                    made.close()
                    await self._tune(worker, ready, prepared, lambda: ledger.store.plan(self._id) != plan)

    @property
    def doubts_machine(self) -> bool:
        return bool(self._stages and self._stages.controls)

    def job_changed(self) -> None:
        if self._pipeline:
            self._pipeline.changed.set()

    def account(self) -> None:
        """Add the time that the job has had since the last call to its totals."""
        job = self._ledger.jobs.get(self._id)
        if not (
            self._pipeline and job and job.stage == JobState.TUNING and (spent := self._pipeline.account.take_spent())
        ):
            return
        with self._ledger.transaction():
            self._ledger.put(progress.with_time_spent(job, spent))
            self._ledger.report(job.id, real_share=self.health.real_share())
        for (_, task), seconds in spent.items():
            if task is not None:
                self._turns.charge(job.tasks[task].priority, seconds)
        self.seconds_since_trial += sum(spent.values())

    async def _imported(self, way_in: WayIn) -> bool:
        """Whether the job can go on. One that is held from the start stays queued, and only gets its tasks."""
        if not self._job.imports_while_paused or not lifecycle.is_held(self._job):
            self._ledger.move(self._id, Event.PREPARE)
        return bool(self._job.tasks or await way_in.lower()) and self._job.stage == JobState.PREPARING

    async def _deliver_first(self, made: variants.Variants, way_in: WayIn) -> Variant | None:
        """The untuned model, if this way into TVM works. Nothing that only tuning needs comes before it."""
        if (untuned := await way_in.checked()) and not (untuned.fault or untuned.blind_spot):
            way_in.begin("timing and delivering its first build")
            await first.deliver(self._ledger, self._launcher.home, self._id, made, untuned, self._settings.keep_builds)
        return untuned

    async def _prepare(
        self,
        prepared: Preparation,
        ready: stages.Stages,
        made: variants.Variants,
        way_in: WayIn,
        untuned: Variant | None,
    ) -> bool:
        """Whether this way into TVM works."""
        ledger = self._ledger
        way_in.begin("timing the default kernels")
        if self._job.is_remote:
            await prepared.meet_server()
        await prepared.time_defaults()
        await prepared.time_contests()
        if not (untuned := untuned or await way_in.checked()):
            return False
        await self._gauge.measure_first(ready)
        way_in.begin("trying earlier records")
        if records := given.of_job(self._launcher.home, self._id):
            await from_folder.take_over(ledger, self._id, ready, prepared, records)
        has_records = await warm_start.take_over(ledger, self._id, ready, prepared)
        await prepared.time_contests()  # of the layers that the engine now has records for
        way_in.begin("timing the untuned model")
        await preparation.time_untuned(ledger, self._id, made, untuned)
        with ledger.transaction():
            ledger.spend(self._id, "prepare", ready.worker.account.seconds)
            ledger.move(self._id, Event.TUNE)
            stop_outdone(ledger, self._id)
            if has_records:
                self.health.note_coverage()
            if has_records and progress.records_cover_most(self._job) and not progress.ending(self._job):
                build = ledger.queue_build(self._id, scheduled=True)
                ledger.store.add_history(self._id, "its earlier records", f"build {build.id} requested")
        return True

    async def _tune(
        self, worker: Worker, ready: stages.Stages, prepared: Preparation, plan_has_changed: Callable[[], bool]
    ) -> None:
        launcher, account, began = self._launcher, worker.account, worker.account.seconds

        def should_end() -> bool:
            has_had_its_turn = account.seconds - began >= TURN_SECONDS * self._job.priority
            return (self.others_wait and has_had_its_turn) or plan_has_changed()

        timeout = self._settings.search_timeout_seconds
        self._pipeline = Pipeline(
            ledger=self._ledger,
            job=self._id,
            account=account,
            cores_due=ready.compilers.cores_due,
            own_cores_due=functools.partial(launcher.cpu.due, account),
            device=ready.device,
            preparation=prepared,
            searchers=Searchers(self._ledger, self._id, worker, launcher.search_threads, timeout, self._strikes),
            turns=self._turns,
            on_trial=self._book,
            should_end=should_end,
        )
        self._stages = ready
        account.take_spent()  # until now it was starting or preparing
        try:
            async with together() as group:
                weighing = group.create_task(self._weigh(worker))
                measuring = group.create_task(self._gauge.keep_measuring(ready))
                await self._pipeline.run()
                weighing.cancel()
                measuring.cancel()
        except MachineFault:
            self._refund_time()
            raise
        finally:
            self._pipeline = None
            self._stages = None

    def _refund_time(self) -> None:
        """Give back the time since the latest trial, in which the job has only found out that nothing works."""
        self.account()
        self._ledger.update(self._id, budget=progress.refunded(self._job.budget, 0, self.seconds_since_trial))
        self.seconds_since_trial = 0.0

    async def _weigh(self, worker: Worker) -> None:
        while await worker.account.active.wait():
            self.memory_mb = await asyncio.to_thread(worker.memory_mb)
            await asyncio.sleep(MEMORY_SECONDS)

    def _book(self, task: int, trial: Measured) -> None:
        with self._ledger.transaction():
            self.account()
            booking.book(self._ledger, self._id, task, trial)
            self.health.after_trial(trial)
        self.seconds_since_trial = 0.0
