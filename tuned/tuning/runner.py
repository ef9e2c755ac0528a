"""One life of a job's worker: lower the model if need be, then tune it round by round."""

import dataclasses
from typing import Any

import msgspec

from protocol.state import Job

from .. import findings
from ..building import libraries
from ..decide import allocator, contests, lifecycle, progress, templates
from ..decide.sharing import FairShare
from ..devices.cpu import Claim
from ..plan import Plan
from ..processes.child import CallFailed, Child, ChildDied
from ..store import Measured
from ..worker.errors import IN_COST_MODEL
from ..workshop import STEP_TIMEOUT, Workshop
from . import inheritance, preparation, trials
from .health import Health

RESTORE_PAGE = 40  # a record may have tens of kB, and the daemon never gives back what a page took
SEARCH_STRIKES = COST_MODEL_STRIKES = 2
TURN_SECONDS = 4  # for each step of priority: how long a job keeps its worker while others wait for memory


class Runner:
    """It outlives its workers, and remembers between them only what is harmless to lose."""

    def __init__(self, shop: Workshop, job: int) -> None:
        self._shop, self._ledger, self._id = shop, shop.ledger, job
        self.memory_mb: float | None = None
        self.others_wait = False  # for memory
        self.seconds_since_trial = 0.0
        self._claim: Claim | None = None
        self._accounted = 0.0
        self._turns: FairShare[int] = FairShare()
        self._strikes: dict[int, int] = {}
        self._cost_model_strikes = 0
        self._defaults_tried: set[int] = set()
        self.health = Health(shop.ledger, job)

    @property
    def _job(self) -> Job:
        return self._ledger.jobs[self._id]

    def _weight(self) -> int:
        job = self._ledger.jobs.get(self._id)
        return job.priority if job and lifecycle.wants_worker(job) else 0

    async def run(self) -> None:
        """Returns when the worker should be replaced. The supervisor cancels it when the job stops."""
        shop, plan = self._shop, self._ledger.store.plan(self._id)
        guided = self._cost_model_strikes < COST_MODEL_STRIKES
        with shop.cpu.claim(self._weight, "tuning", self._id) as claim:
            async with shop.starting(self._job, plan, shop.folder(self._id), "tuning", claim, guided) as (
                worker,
                ready,
            ):
                try:
                    async with libraries.opened(shop, self._id, claim) as made:
                        if self._job.stage != "tuning" and not self._ledger.move(self._id, "prepare").tasks:
                            await preparation.lower(shop, self._id, made)
                        if not (self._job.tasks or self._job.contests):
                            self._ledger.move(self._id, "tune")
                            return
                        await ready()
                        if self._job.stage == "preparing":
                            await self._prepare(worker, made, claim)
                    self._claim, self._accounted = claim, claim.seconds
                    await self._restore(worker)
                    await self._tune(worker, claim, plan)
                except CallFailed as failure:
                    if (worker.scratch / IN_COST_MODEL).exists():
                        self._blame_cost_model(failure)
                    raise
                finally:
                    self._claim = None

    def account(self) -> None:
        """Add the CPU time that the job has had since the last call to its totals."""
        job = self._ledger.jobs.get(self._id)
        if not self._claim or not job or job.stage != "tuning" or self._claim.seconds == self._accounted:
            return
        now = self._claim.seconds
        spent = now - self._accounted
        with self._ledger.transaction():
            self._ledger.update(job.id, tuning_seconds=job.tuning_seconds + spent)
            self._ledger.spend(job.id, job.step or "start", spent)
            self._ledger.update(job.id, real_share=self.health.real_share())
            if job.current_task is not None:
                task = job.tasks[job.current_task]
                self._ledger.update_task(job.id, task.index, tuning_seconds=task.tuning_seconds + spent)
                self._turns.charge(task.priority, spent)
        self._accounted = now
        self.seconds_since_trial += spent

    async def _prepare(self, worker: Child, made: libraries.Libraries, claim: Claim) -> None:
        if self._job.is_remote:
            await preparation.meet_device(self._shop, self._id, worker)
        await self._time_defaults(worker)
        await preparation.time_contests(self._shop, self._id, worker)
        has_records = await inheritance.take_over(self._shop, self._id, worker)
        if not all(task.ended for task in self._job.tasks):
            await preparation.time_untuned(self._shop, self._id, made)
        with self._ledger.transaction():
            self._ledger.spend(self._id, "prepare", claim.seconds)
            self._ledger.move(self._id, "tune")
            self._stop_outdone()
            if has_records:
                self.health.note_coverage()
            if has_records and not progress.ending(self._job):
                build = self._ledger.queue_build(self._id, scheduled=True)
                self._ledger.store.add_history(self._id, "its earlier records", f"build {build.id} requested")

    def _begin(self, step: str) -> None:
        with self._ledger.transaction():
            self.account()
            self._ledger.update(self._id, step=step)

    async def _time_defaults(self, worker: Child) -> None:
        for task in self._job.tasks:
            if task.untuned_ms is None and task.ended in (None, "skipped") and task.index not in self._defaults_tried:
                await preparation.time_default(self._shop, self._id, task.index, worker)
                if self._job.tasks[task.index].ended != "failed":
                    self._defaults_tried.add(task.index)

    def _blame_cost_model(self, failure: CallFailed) -> None:
        self._cost_model_strikes += 1
        if self._cost_model_strikes == COST_MODEL_STRIKES:
            finding = findings.cost_model_failed(self._job.runtime, str(failure))
            self._ledger.set_finding(self._id, finding.code, finding)

    async def _learn(self, worker: Child) -> None:
        if await worker.call("learn", timeout=self._shop.settings.search_timeout_seconds):
            self._ledger.set_finding(self._id, findings.COST_MODEL_FAILED, None)

    async def _restore(self, worker: Child) -> None:
        self._ledger.update(self._id, current_task=None, step="start", reason=None)
        after = 0
        while page := self._ledger.store.records.outcomes(self._id, after, RESTORE_PAGE):
            await worker.call("restore", timeout=STEP_TIMEOUT, records=page, first=not after)
            after = page[-1]["id"]
        await self._learn(worker)

    async def _tune(self, worker: Child, claim: Claim, plan: Plan) -> None:
        began, settled_mb = claim.seconds, None
        while True:
            await claim.held.wait()
            if self._ledger.store.plan(self._id) != plan:
                return
            await self._time_defaults(worker)  # of a task that was set aside and is resumed
            if progress.ending(self._job) or not (pick := allocator.pick(self._job, self._turns)):
                return
            if settled_mb is None:  # a short round first, so that trials come soon after a restart
                pick = dataclasses.replace(pick, trials=min(pick.trials, allocator.first_round(self._job)))
            await self._round(worker, pick)
            if self._cost_model_strikes < COST_MODEL_STRIKES:
                self._cost_model_strikes = 0
            self.memory_mb = worker.memory_mb()
            settled_mb = settled_mb or self.memory_mb
            if self.memory_mb > settled_mb + self._shop.settings.worker_growth_mb:
                self._ledger.log(self._id, "info", f"Replacing the worker, which has grown to {self.memory_mb:.0f} MB")
                return
            if self.others_wait and claim.seconds - began >= TURN_SECONDS * self._job.priority:
                return

    async def _round(self, worker: Child, pick: allocator.Pick) -> None:
        ledger, index = self._ledger, pick.task
        before = self._job.tasks[index]
        with ledger.transaction():
            self.account()
            after_it = allocator.likely_next(self._job, self._turns, pick)
            coming = {"next_task": after_it and after_it.task, "next_reason": after_it and after_it.reason}
            ledger.update(self._id, current_task=index, step="search", reason=pick.reason, **coming)
            ledger.log(self._id, "info", f"{before.title}: round of {pick.trials} ({pick.reason})", index)
        count = await self._search(worker, pick)
        if count and self._is_open(index):
            self._begin("compile")
            await worker.call("compile", timeout=STEP_TIMEOUT, **self._to_beat(index))
            if after_it and self._job.gpus and self._job.search == "fast":
                self._begin("search")
                await self._call_search(worker, "search_ahead", after_it)
            self._begin("time")
            with worker.at_device():
                for number in range(count):
                    if not self._is_open(index):
                        break
                    await self._trial(worker, index, number)
                await worker.run("end_round", timeout=STEP_TIMEOUT)
        with ledger.transaction():
            after = self._job.tasks[index]
            if before.record_ms and after.record_ms:
                gain = max(0, 1 - after.record_ms / before.record_ms)
                ledger.update_task(self._id, index, recent_gain=(before.recent_gain + gain) / 2)
            self._stop_outdone()
            self._begin("learn")
            ledger.look_ahead(self._id)
        await self._learn(worker)

    def _stop_outdone(self) -> None:
        behind = contests.outdone(self._job)
        for task in behind + [each for each in templates.outdone(self._job.tasks) if each not in behind]:
            self._ledger.update_task(self._id, task.index, ended="outdone")
            self._ledger.log(self._id, "info", f"{task.title}: tuning it further would not change who wins", task.index)

    def _is_open(self, index: int) -> bool:
        task = self._job.tasks[index]
        return not (task.paused or task.ended or progress.ending(self._job))

    async def _search(self, worker: Child, pick: allocator.Pick) -> int:
        ledger, index = self._ledger, pick.task
        if not await preparation.has_reference(self._shop, self._id, index, worker):
            return 0
        count = int(await self._call_search(worker, "search", pick))
        if not count:
            with ledger.transaction():
                task = ledger.update_task(self._id, index, ended="exhausted").tasks[index]
                ledger.log(self._id, "info", f"{task.title}: every schedule has been tried", index)
        return count

    async def _call_search(self, worker: Child, method: str, pick: allocator.Pick) -> Any:
        ledger, index = self._ledger, pick.task
        try:
            timeout = self._shop.settings.search_timeout_seconds
            answer = await worker.call(method, timeout=timeout, task=index, count=pick.trials)
        except CallFailed as failure:
            killed = isinstance(failure, ChildDied) and failure.killed
            if not killed and not (worker.scratch / IN_COST_MODEL).exists():
                self._strikes[index] = self._strikes.get(index, 0) + 1
                if self._strikes[index] >= SEARCH_STRIKES:
                    del self._strikes[index]
                    ledger.update_task(self._id, index, ended="failed", error=f"Its search keeps failing: {failure}")
            raise
        self._strikes.pop(index, None)
        return answer

    def _to_beat(self, index: int) -> dict[str, Any]:
        task, best = self._job.tasks[index], None
        if task.best_record is not None and task.record_ms is not None:
            best = {"schedule": self._ledger.store.records.schedule(task.best_record), "seconds": task.record_ms / 1000}
        return {"best": best, "task_seconds": (task.record_ms or task.untuned_ms or 0) / 1000}

    async def _trial(self, worker: Child, index: int, number: int) -> None:
        order = self._to_beat(index) | {"index": number}
        trial = msgspec.convert(await worker.time("time", timeout=STEP_TIMEOUT, **order), Measured)
        if trial.cause:
            self._shop.require_disk()
        with self._ledger.transaction():
            self.account()
            trials.book(self._ledger, self._id, index, trial)
            self.health.after_trial(trial)
        self.seconds_since_trial = 0.0
