"""A job's searchers. Before each search, one is told the outcomes that the store has gained since its last."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar
from weakref import WeakKeyDictionary

from protocol.state import TaskState

from ...processes.child import CallFailed
from ...processes.forks import Forks
from ...processes.worker import Forked, Worker
from ...resources.claims import Claim, Rank
from ...rules import findings, timeouts
from ...rules.core_allocation import Want
from ...store.ledger import Ledger
from ...wire.orders import Notice, Order
from ...wire.runtime import Fork
from ...wire.tuning import Best, Learn, Proposal, Remember, Search

R = TypeVar("R")
PAGE = 40  # a record may have tens of kB, and the daemon never gives back what a page took
STRIKES = 2  # failures in a row, after which a task is set aside, or the cost model
IDLE_SECONDS = 600.0  # a new searcher has to read all the records again


@dataclass
class Strikes:
    """They outlast a worker, since each one ends it."""

    of_tasks: Counter[int] = field(default_factory=Counter)
    of_cost_model: int = 0

    @property
    def is_guided(self) -> bool:
        return self.of_cost_model < STRIKES


@dataclass
class _Knowledge:
    up_to: int = 0  # the id of the last outcome that it has
    tasks: set[int] = field(default_factory=set)  # whose search spaces it has worked out


class Searchers:
    def __init__(
        self, ledger: Ledger, job: int, worker: Worker, threads: int, timeout: float, strikes: Strikes
    ) -> None:
        self._ledger, self._job, self._account, self._strikes = ledger, job, worker.account, strikes
        self._threads, self._timeout = threads, timeout
        self._forks = Forks(worker, Fork("searcher"), IDLE_SECONDS)
        self._knowledge: WeakKeyDictionary[Forked, _Knowledge] = WeakKeyDictionary()

    async def search(
        self, task: int, count: int, in_flight: Sequence[str], best: Best | None
    ) -> tuple[list[Proposal], float]:
        """The candidates, and the seconds that it took."""

        def knows_task(searcher: Forked) -> bool:
            return task in self._knowledge[searcher].tasks

        with self._account.claim("learn", task, Rank.SEARCH, Want(1, self._threads)) as claim:
            async with self._forks.lent(claim, knows_task) as searcher:
                self._knowledge.setdefault(searcher, _Knowledge()).tasks.add(task)
                await self._catch_up(searcher)
                _begin(claim, "search")
                may_round = not self._ledger.jobs[self._job].tasks[task].stays_exact
                found = await self._call(searcher, Search(task, count, list(in_flight), best, may_round), task)
        del self._strikes.of_tasks[task]
        if self._strikes.is_guided:
            self._strikes.of_cost_model = 0
        return found, claim.seconds

    async def _catch_up(self, searcher: Forked) -> None:
        knowledge = self._knowledge[searcher]
        while page := self._ledger.store.records.outcomes(self._job, knowledge.up_to, PAGE):
            await searcher.call(Remember(list(page.values())), timeouts.STEP)
            knowledge.up_to = max(page)
        if await self._call(searcher, Learn(), None):
            self._ledger.set_finding(self._job, findings.COST_MODEL_FAILED, None)

    async def _call(self, searcher: Forked, order: Order[R], task: int | None) -> R:
        notices = [Notice.COST_MODEL_ENDS]
        try:
            return await searcher.call(order, self._timeout, on_notice=notices.append)
        except CallFailed as failure:
            if notices[-1] is Notice.COST_MODEL_BEGINS and not failure.killed:
                self._blame_cost_model(failure)
            elif task is not None and not failure.killed:
                self._blame_task(task, failure)
            raise

    def _blame_cost_model(self, failure: CallFailed) -> None:
        self._strikes.of_cost_model += 1
        if self._strikes.of_cost_model == STRIKES:
            finding = findings.cost_model_failed(self._ledger.jobs[self._job].runtime, str(failure))
            self._ledger.set_finding(self._job, finding.code, finding)

    def _blame_task(self, task: int, failure: CallFailed) -> None:
        self._strikes.of_tasks[task] += 1
        if self._strikes.of_tasks[task] >= STRIKES:
            del self._strikes.of_tasks[task]
            self._ledger.update_task(
                self._job, task, ended=TaskState.FAILED, error=f"Its search keeps failing: {failure}"
            )


def _begin(claim: Claim, step: str) -> None:
    claim.account.settle()
    claim.step = step
