"""Starting a job from the records of earlier jobs and of imported logs."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from protocol.state import Task

from ...resources.claims import Rank
from ...rules import contenders, findings, judge, matching, relevance, succession
from ...store import Measured
from ...store.ledger import Ledger
from ...wire.tuning import Adopt, Best, Proposal
from ..records import booking
from ..together import all_of
from .preparation import Preparation
from .stages import Stages, TrialFailed
from .trials import TaskTrials

EARLIER = 500  # for each task; their features are stored, so they cost little
LOGGED, LOGGED_WITHOUT_TUNING = 64, 24  # for each task and target
RETIMED = 3  # of each source's best
MOST_RETIMED = 12  # if those before them fail


async def take_over(ledger: Ledger, job: int, stages: Stages, prepared: Preparation) -> bool:
    """Returns whether any task has a record now."""
    workloads = ledger.store.workloads(job)
    outdated = ledger.store.outdated_tasks(job)
    for task in ledger.jobs[job].tasks:
        if task.inherited is None and not task.ended:
            await Heir(ledger, job, task.index, workloads[task.index], stages, outdated).inherit(prepared)
    found = replace(ledger.jobs[job], tasks=ledger.jobs[job].current_tasks)
    covered, count = sum(bool(task.record_ms) for task in found.tasks), sum(t.inherited or 0 for t in found.tasks)
    if relevance.has_unmatched_tasks(found):
        ledger.set_finding(job, findings.RECORDS_UNMATCHED, findings.records_unmatched(found))
    if not covered and any(task.unmatched for task in found.tasks):
        ledger.log(
            job,
            "warning",
            f"The log fits none of the model's tasks, so the job starts untuned, by the recipe {found.recipe}",
        )
    elif covered:
        ledger.log(job, "info", f"Starting from {count} earlier records, for {covered} of {len(found.tasks)} tasks")
    elif found.recipe != "stock" and ledger.store.imports.has_any(found.engine):
        ledger.log(job, "info", "No imported record fits. Those of a stock script's log need --recipe stock")
    return bool(covered)


@dataclass
class Heir:
    """It keeps the task's standings itself until all is timed."""

    ledger: Ledger
    job: int
    index: int
    workload: str
    stages: Stages
    outdated: dict[int, list[Task]]  # by job: what earlier releases lowered, under other workloads
    retimed: dict[str, Measured] = field(default_factory=dict)  # by hash

    async def inherit(self, prepared: Preparation) -> None:
        own = await self._of_predecessor([self.job])
        sources = [source for source in ([own] if own else await self._sources()) if source]
        if sources and await prepared.reference(self.index):
            for source in sources:
                # The job's own best has been chosen already, perhaps inside the model, so it meets no rival.
                await self.retime(source, prepared.trials_of(self.index), 1 if own else RETIMED)
        self.book_all(sources)

    def is_open(self) -> bool:
        return True

    def best(self) -> Best | None:
        found = self.fastest()
        return Best(found.schedule, _slower(found)) if found else None

    def known_seconds(self) -> float:
        job = self.ledger.jobs[self.job]
        return contenders.expected_ms(job, job.tasks[self.index]) / 1000

    def revise(self, seconds: float, node: str | None) -> None:
        if found := self.fastest():
            self.retimed[found.hash] = replace(found, seconds=seconds, recheck_seconds=seconds)

    def book(self, trial: Measured) -> None:
        self.retimed[trial.hash] = trial

    async def _sources(self) -> list[list[Measured]]:
        """Each has times that can be compared with each other, the best first."""
        store, job = self.ledger.store, self.ledger.jobs[self.job]
        plan = store.plan(self.job)
        task = job.tasks[self.index]
        sources = []
        if plan.spec.reuse:
            same = store.records.of_other_jobs(self.job, self.index, EARLIER)
            sources.append(same or await self._of_predecessor(self.outdated))
        logs = store.imports.tasks_of(job.engine, self.workload)
        if not logs and job.recipe != "stock":  # an earlier release's export may have another workload for the kernel
            alike = store.imports.tasks_with_sizes(job.engine, succession.sizes(task))
            logs = [(log_task, target) for log_task, target in alike if task.constructed or log_task in plan.log_tasks]
        for log_task, target in logs:
            if (plan.spec.reuse or log_task in plan.log_tasks) and matching.serves(target, job.target):
                logged = store.imports.sample(log_task, LOGGED if plan.spec.tune else LOGGED_WITHOUT_TUNING)
                sources.append(await self._all_adopted(logged))
        return sources

    async def _of_predecessor(self, jobs: Iterable[int]) -> list[Measured]:
        """The records of the task that an earlier release had in this one's place, in any of these jobs."""
        task = self.ledger.jobs[self.job].tasks[self.index]
        pairs = [(job, each) for job in jobs for each in self.outdated.get(job, ())]
        if not (predecessor := succession.predecessor(task, (each for _, each in pairs))):
            return []
        owner = next(job for job, each in pairs if each is predecessor)
        records = self.ledger.store.records.of_task(owner, predecessor.index, LOGGED)
        return await self._all_adopted([(each.schedule, each.seconds or 0) for each in records])

    async def _all_adopted(self, timed: list[tuple[str, float]]) -> list[Measured]:
        adopted = await all_of(self._adopted(schedule, seconds) for schedule, seconds in timed)
        return [each for each in adopted if each]

    async def _adopted(self, schedule: str, seconds: float) -> Measured | None:
        """None if it does not fit the task."""
        with contextlib.suppress(TrialFailed):
            timeout = self.stages.candidate_timeout
            found, _ = await self.stages.in_compiler(Adopt(self.index, schedule), self.index, timeout, Rank.COMPILE)
            return Measured(found.hash, found.schedule, found.features, seconds=seconds)
        return None

    async def retime(self, source: list[Measured], trials: TaskTrials, at_once: int) -> None:
        for start in range(0, min(len(source), MOST_RETIMED), at_once):
            fresh = {each.hash: each for each in source[start : start + at_once] if each.hash not in self.retimed}
            await all_of(trials.run(Proposal(e.hash, e.schedule, e.features), self) for e in fresh.values())
            if self.fastest():
                return

    def fastest(self) -> Measured | None:
        return min((each for each in self.retimed.values() if each.verified), key=_slower, default=None)

    def book_all(self, sources: list[list[Measured]]) -> None:
        """All at once, so that a worker's death leaves nothing half done."""
        ledger, best = self.ledger, self.fastest()
        guides = {each.hash: each for source in sources for each in self._scaled(source)}
        with ledger.transaction():
            for trial in self.retimed.values():
                booking.book_retiming(ledger, self.job, self.index, trial)
            job, plan = ledger.jobs[self.job], ledger.store.plan(self.job)
            for guide in guides.values():
                ledger.store.records.add_trial(job, self.index, guide, "import")
            unmatched = None
            if plan.log_tasks and not best and not job.tasks[self.index].contender:  # the model does without that
                logged = [each for each in ledger.store.imports.subjects(plan.log_tasks) if each.format == job.engine]
                unmatched = matching.why_not(job.tasks[self.index], self.workload, job.target, plan.tvm_version, logged)
            count = len(guides) + sum(bool(each.seconds) for each in self.retimed.values())
            ledger.update_task(self.job, self.index, inherited=count, unmatched=unmatched)

    def _scaled(self, source: list[Measured]) -> list[Measured]:
        """Those that were not timed here, in this machine's terms, and never ahead of those that were."""
        timed = ((self.retimed[each.hash].seconds, each.seconds) for each in source if each.hash in self.retimed)
        factor, best = next((here / there for here, there in timed if here and there), None), self.fastest()
        if not factor or not best:
            return []
        rest = (each for each in source if each.hash not in self.retimed)
        return [replace(each, seconds=max((each.seconds or 0) * factor, 1.01 * _slower(best))) for each in rest]


def _slower(trial: Measured) -> float:
    return judge.standing(trial.seconds or 0, trial.recheck_seconds or 0)
