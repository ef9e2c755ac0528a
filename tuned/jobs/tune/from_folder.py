"""Starting a job from a folder of records. Each is timed and checked as a search's candidate is."""

from dataclasses import dataclass, field

from protocol.record_files import DEFAULT, Entry
from protocol.state import Task, TaskState

from ...resources.claims import Rank
from ...rules import recorded
from ...rules.faster import CLEARLY, is_faster
from ...rules.findings import first_line
from ...store import Measured
from ...store.ledger import Ledger
from ...wire.tuning import AdoptBrief
from ..records import given
from ..together import all_of
from .preparation import Preparation
from .stages import Stages, TrialFailed
from .warm_start import RETIMED, Heir


async def take_over(ledger: Ledger, job: int, stages: Stages, prepared: Preparation, records: given.Given) -> None:
    """A task that the folder has a result for, in the job's own setting, is not tuned again."""
    folder = given.as_seen(ledger, job, records.files)
    waiting = [task for task in ledger.jobs[job].tasks if task.inherited is None and not task.ended]
    heirs = (_FolderHeir(ledger, job, task.index, folder.workloads[task.index], stages, {}) for task in waiting)
    await all_of(heir.take(folder, prepared, records.retune) for heir in heirs)
    with ledger.transaction():
        for task in recorded.idle_options(ledger.jobs[job]):
            ledger.update_task(job, task.index, ended=TaskState.RECORDED)
        for note in folder.unfit(ledger.jobs[job]):
            ledger.log(job, "warning", f"Records: {note}")


@dataclass
class _FolderHeir(Heir):
    faults: list[str] = field(default_factory=list)  # of the records that were tried
    is_outdated: bool = False  # one was timed with another version of its back end

    @property
    def _task(self) -> Task:
        return self.ledger.jobs[self.job].tasks[self.index]

    async def take(self, folder: recorded.Folder, prepared: Preparation, retune: bool) -> None:
        own = folder.own(self._task)
        await self._try(own, prepared)
        best = self.fastest()
        keeps_default = any(each.kernel == DEFAULT for each in own)
        misfit = self._misfit(own) if self.is_outdated or not (best or keeps_default) else None
        if misfit and not best:
            await self._try(folder.starts(self._task), prepared)
            self._drop_if_slower_than_default()
        with self.ledger.transaction():
            if self.retimed:
                self.book_all([])
            if not misfit:
                ended = None if retune else TaskState.RECORDED
                recorded_ms = self._task.record_ms if best else self._task.untuned_ms
                self.ledger.update_task(self.job, self.index, ended=self._task.ended or ended, recorded_ms=recorded_ms)
            elif own or not recorded.is_optional(self._task):
                self.ledger.update_task(self.job, self.index, misfit=misfit)

    def _misfit(self, own: list[Entry]) -> str:
        if not own:
            return "the folder has no result for this setting"
        if self.is_outdated:
            return "the result is of another release's kernels, so it is only a start"
        errors = [*self.faults, *(each.error for each in self.retimed.values()), self._task.error]
        return f"the result does not work here: {first_line(next(filter(None, errors), 'it was not timed'))}"

    async def _try(self, entries: list[Entry], prepared: Preparation) -> None:
        adopted: dict[str, Measured] = {}
        for entry in entries:
            if len(adopted) < RETIMED and (found := await self._as_candidate(entry)):
                adopted[found.hash] = found
        if adopted and await prepared.reference(self.index):
            await self.retime(list(adopted.values()), prepared.trials_of(self.index), RETIMED)

    async def _as_candidate(self, entry: Entry) -> Measured | None:
        if not isinstance(entry.kernel, dict):
            return None
        order = AdoptBrief(self.index, entry.kernel)
        try:
            found, _ = await self.stages.in_compiler(order, self.index, self.stages.candidate_timeout, Rank.COMPILE)
        except TrialFailed as failure:
            self.faults.append(str(failure))
            return None
        self.is_outdated |= not found.is_current
        return Measured(found.candidate.hash, found.candidate.schedule, found.candidate.features)

    def _drop_if_slower_than_default(self) -> None:
        """A layer's record takes the place of its default kernel, and another machine's may be the slower."""
        best = self.best()
        if best and is_faster([self._task.untuned_ms or 0], [best.seconds * 1000], CLEARLY):
            self.retimed.clear()
