"""Keeping a job's searchers, compilers and device busy. No round waits for another, or for its own slowest member."""

import asyncio
import dataclasses
from collections import Counter
from collections.abc import Callable

from protocol.state import JobState, TaskInFlight, TaskState

from ...processes.devices.pool import DevicePool
from ...resources.claims import Account, Rank
from ...rules import allocator, choices, contenders, flow, lifecycle, progress
from ...rules.job import JobRecord, Round
from ...rules.sharing import FairShare
from ...store import Measured
from ...store.ledger import Ledger
from ...wire.tuning import Best, Proposal
from ..records import booking
from ..together import together
from .preparation import Preparation
from .searchers import Searchers
from .trials import TaskTrials

STATUS_SECONDS = 0.2


@dataclasses.dataclass
class _Standings:
    """A task as the ledger has it."""

    ledger: Ledger
    job: int
    task: int
    on_trial: Callable[[int, Measured], None]

    def is_open(self) -> bool:
        job = self.ledger.jobs.get(self.job)
        if not job or job.stage != JobState.TUNING:
            return False
        return not (job.tasks[self.task].paused or job.tasks[self.task].ended or progress.ending(job))

    def best(self) -> Best | None:
        task = self.ledger.jobs[self.job].tasks[self.task]
        if task.best_record is None or task.record_ms is None:
            return None
        return Best(self.ledger.store.records.schedule(task.best_record), task.record_ms / 1000)

    def known_seconds(self) -> float:
        job = self.ledger.jobs[self.job]
        return contenders.expected_ms(job, job.tasks[self.task]) / 1000

    def revise(self, seconds: float, node: str | None) -> None:
        booking.revise(self.ledger, self.job, self.task, seconds, node)

    def book(self, trial: Measured) -> None:
        self.on_trial(self.task, trial)


@dataclasses.dataclass
class Pipeline:
    ledger: Ledger
    job: int
    account: Account
    cores_due: Callable[[], float]  # that compile
    own_cores_due: Callable[[], float]  # of this machine, which searches
    device: DevicePool
    preparation: Preparation
    searchers: Searchers
    turns: FairShare[int]
    on_trial: Callable[[int, Measured], None]  # books it
    should_end: Callable[[], bool]  # once what is in flight is done

    def __post_init__(self) -> None:
        self.changed = asyncio.Event()
        self._searching: dict[int, int] = {}  # by task: how many candidates were asked for
        self._in_flight: dict[int, set[str]] = {}  # by task: their hashes
        self._run_dry: set[int] = set()  # tasks whose last untried schedules are in flight
        self._not_compiling_yet = self._rounds = 0

    @property
    def _job(self) -> JobRecord:
        return self.ledger.jobs[self.job]

    async def run(self) -> None:
        async with together() as showing:
            status = showing.create_task(self._show_status())
            async with together() as rounds:
                while pick := await self._next_round():
                    self._announce(pick)
                    self._searching[pick.task] = pick.trials
                    rounds.create_task(self._round(pick))
            status.cancel()

    async def _next_round(self) -> allocator.Pick | None:
        """It is chosen as late as keeps the job's cores busy, so that it knows all that can be known."""
        while not self.should_end():
            self.changed.clear()
            await self.preparation.time_defaults()  # of a task that was set aside and is resumed
            if not self._pick():
                await self.changed.wait()
                continue
            if not flow.would_run_dry(self.preparation.costs, self._capacity(), self._backlog()):
                await self._spare_core()
            if not self.should_end() and (pick := self._pick()):
                return pick
        return None

    async def _spare_core(self) -> None:
        with self.account.claim("search", rank=Rank.SPARE) as spare:
            await spare.held.wait()

    def _backlog(self) -> int:
        return self._not_compiling_yet + sum(self._searching.values())

    def _pick(self) -> allocator.Pick | None:
        capacity, counts = self._capacity(), self._counts()
        if not flow.wants_search(
            self.preparation.costs, capacity, len(self._searching), self._backlog(), counts.total()
        ):
            return None
        if self._job.stage != JobState.TUNING or progress.ending(self._job):
            return None
        job = allocator.as_if_done(self._job, counts)
        pick = allocator.pick_beside(job, self.turns, capacity.cores, self._searching.keys() | self._run_dry)
        if pick and not self._rounds:  # a short one, so that trials come soon after a restart
            return dataclasses.replace(pick, trials=min(pick.trials, allocator.first_round(job, capacity.cores)))
        return pick

    def _counts(self) -> Counter[int]:
        return Counter({task: len(hashes) for task, hashes in self._in_flight.items()}) + Counter(self._searching)

    def _capacity(self) -> flow.Capacity:
        share = 1 if self.device.shares_our_cpu else self.ledger.status(self.job).share or 1
        return flow.Capacity(self.cores_due(), self.device.width * share, self.own_cores_due())

    def _announce(self, pick: allocator.Pick) -> None:
        self._rounds += 1
        after = allocator.likely_next(
            allocator.as_if_done(self._job, self._counts()), self.turns, pick, self.cores_due()
        )
        likely = after and Round(after.task, after.reason)
        with self.ledger.transaction():
            self.ledger.report(self.job, latest_round=Round(pick.task, pick.reason), likely_round=likely, step="search")
            text = f"{self._job.tasks[pick.task].title}: round of {pick.trials} ({pick.reason})"
            self.ledger.log(self.job, "info", text, pick.task)

    async def _round(self, pick: allocator.Pick) -> None:
        standings = _Standings(self.ledger, self.job, pick.task, self.on_trial)
        trials, before_ms = self.preparation.trials_of(pick.task), self._job.tasks[pick.task].record_ms
        async with together() as group:
            group.create_task(trials.get_ready(standings.best()))
            # A layer's changes of layout come before the trials, the last of which may end the job.
            contests = group.create_task(self.preparation.time_contests(pick.task))
            candidates = await self._search(pick, standings)
            await contests
            for candidate in candidates:
                group.create_task(self._trial(trials, candidate, standings))
        await self.preparation.time_contests()  # another round may have brought a layer's other records meanwhile
        if candidates:
            self._close_round(pick.task, before_ms)

    async def _search(self, pick: allocator.Pick, standings: _Standings) -> list[Proposal]:
        in_flight = self._in_flight.setdefault(pick.task, set())
        awaited = list(in_flight)
        passed_over = [*awaited, *self.preparation.trials_of(pick.task).unfit]
        candidates, seconds = await self.searchers.search(pick.task, pick.trials, passed_over, standings.best())
        if candidates:
            self.preparation.costs.note(search=seconds, round_size=len(candidates))
        elif in_flight:
            self._run_dry.add(pick.task)
        elif not awaited and standings.is_open():  # one that was awaited may have been dropped, and is still untried
            self._exhaust(pick.task)
        in_flight.update(candidate.hash for candidate in candidates)
        self._not_compiling_yet += len(candidates)
        del self._searching[pick.task]
        self.changed.set()
        return candidates

    async def _trial(self, trials: TaskTrials, candidate: Proposal, standings: _Standings) -> None:
        def begins() -> None:
            self._not_compiling_yet -= 1
            self.changed.set()

        await trials.run(candidate, standings, begins)
        self._in_flight[standings.task].discard(candidate.hash)
        if not self._in_flight[standings.task]:
            self._run_dry.discard(standings.task)
        self.changed.set()

    def _exhaust(self, index: int) -> None:
        with self.ledger.transaction():
            task = self.ledger.update_task(self.job, index, ended=TaskState.EXHAUSTED).tasks[index]
            self.ledger.log(self.job, "info", f"{task.title}: every schedule has been tried", index)

    def _close_round(self, index: int, before_ms: float | None) -> None:
        with self.ledger.transaction():
            task = self._job.tasks[index]
            if before_ms and task.record_ms:
                gain = max(0, 1 - task.record_ms / before_ms)
                self.ledger.update_task(self.job, index, recent_gain=(task.recent_gain + gain) / 2)
            stop_outdone(self.ledger, self.job)
            self.ledger.look_ahead(self.job)

    async def _show_status(self) -> None:
        while await self.account.active.wait():
            running = Counter((claim.task, claim.step) for claim in self.account.claims if claim.held.is_set())
            in_flight = [
                TaskInFlight(task=task, candidates=count, steps={s: n for (t, s), n in running.items() if t == task})
                for task, count in sorted(self._counts().items())
            ]
            job, steps = self._job, Counter(step for _, step in running.elements())
            limit = flow.limiting_stage(self.preparation.costs, self._capacity(), len(lifecycle.open_tasks(job)))
            step = steps.most_common(1)[0][0] if steps else self.ledger.status(self.job).step
            self.ledger.report(self.job, in_flight=in_flight, limited_by=limit, step=step)
            await asyncio.sleep(STATUS_SECONDS)


def stop_outdone(ledger: Ledger, job: int) -> None:
    for task in choices.outdone(ledger.jobs[job]):
        ledger.update_task(job, task.index, ended=TaskState.OUTDONE)
        text = f"{task.title}: it gets no more trials, because the build will use a faster alternative"
        ledger.log(job, "info", text, task.index)
