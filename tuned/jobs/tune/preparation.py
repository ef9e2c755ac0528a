"""What comes before a job's searches: its tasks, their default kernels' times, and the untuned model's."""

import asyncio
import contextlib
import functools
import time
from collections import defaultdict

from protocol import units
from protocol.state import Contest, TaskState

from ...processes.devices.pool import Use
from ...resources.disk import Disk
from ...rules import build_findings, choices, flow, progress, timeouts
from ...rules.delivery import Variant
from ...rules.job import JobRecord
from ...store.ledger import Ledger
from ...wire.tuning import CountThreads, Reference
from ..build.variants import Variants
from ..together import all_of
from .control import Control
from .stages import Stages, TrialFailed
from .trials import TaskTrials
from .untuned import Untuned


class Preparation:
    """`defaults_tried` outlasts the worker, so that a default kernel which does not work is not tried over and over."""

    def __init__(self, ledger: Ledger, disk: Disk, job: int, stages: Stages, defaults_tried: set[int]) -> None:
        self._ledger, self._disk, self._id, self._stages, self._tried = ledger, disk, job, stages, defaults_tried
        self._untuned, self._trials, self.costs = Untuned(stages), dict[int, TaskTrials](), flow.Costs()
        self._control = Control(stages, disk)
        self._references: dict[int, Reference] = {}
        self._making: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._timing: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)  # by contest

    @property
    def _job(self) -> JobRecord:
        return self._ledger.jobs[self._id]

    async def meet_server(self) -> None:
        use, wanted = Use(timeouts.LEAST_RUN, suspect=f"threads {time.time()}"), self._job.threads
        with contextlib.suppress(TrialFailed):  # a minimal runtime does not say
            if (threads := (await self._stages.on_device(CountThreads, use)).result) != wanted:
                advice = f"Start it with TVM_NUM_THREADS={wanted}, or submit with threads = {threads}"
                text = f"The job is for {wanted} threads, but its server has {threads}. {advice}"
                self._ledger.log(self._id, "warning", text)

    async def time_defaults(self) -> None:
        """This is also the first use of the tool chain and the device, so a broken one shows here.

        No build calls a contender's default kernel, so that is not timed.
        """
        untimed = (
            task for task in self._job.tasks if task.untuned_ms is None and task.ended in (None, TaskState.SKIPPED)
        )
        if indexes := [task.index for task in untimed if task.index not in self._tried and not task.contender]:
            await all_of(map(self._time_default, indexes))

    async def _time_default(self, index: int) -> None:
        try:
            seconds = await self._control.attempted(lambda: self._untuned.default_seconds(index))
        except TrialFailed as failure:
            if not await self.reference(index):
                return
            text = f"{self._job.tasks[index].title}: its default kernel does not work: {failure}"
            self._ledger.log(self._id, "warning", text, index)
        else:
            self._ledger.put_task(self._id, progress.with_times(self._job.tasks[index], untuned_ms=seconds * 1000))
        self._tried.add(index)

    async def time_contests(self, about_to_tune: int | None = None) -> None:
        """The libraries' calls, and the kernels on either side that are no tasks, as far as they matter by now."""
        for contest in choices.to_time(self._job, about_to_tune):
            async with self._timing[contest.index]:
                if contest.index in (each.index for each in choices.to_time(self._job, about_to_tune)):
                    await self._time_contest(contest, about_to_tune)

    async def _time_contest(self, contest: Contest, task: int | None) -> None:
        try:
            fixed_ms, spared_ms = await self._control.attempted(lambda: self._untuned.contest_ms(contest.index, task))
        except TrialFailed as failure:
            self._ledger.log(self._id, "warning", f"{contest.name}: {contest.library} does not work: {failure}")
            self._ledger.update_contest(self._id, contest.index, error=str(failure))
        else:
            self._ledger.update_contest(self._id, contest.index, fixed_ms=fixed_ms, spared_ms=spared_ms)

    def trials_of(self, index: int) -> TaskTrials:
        if index not in self._trials:
            reference = functools.partial(self.reference, index)
            self._trials[index] = TaskTrials(self._stages, self._disk, index, reference, self.costs)
        return self._trials[index]

    async def reference(self, index: int) -> Reference | None:
        """None if there are no outputs to check the task's candidates against. The task is then set aside."""
        async with self._making[index]:
            if index not in self._references and self._job.tasks[index].ended != TaskState.FAILED:
                try:
                    self._references[index] = await self._control.attempted(lambda: self._untuned.reference(index))
                except TrialFailed as failure:
                    error = f"Its untuned kernel does not work, so no candidate can be checked: {failure}"
                    self._ledger.update_task(self._id, index, ended=TaskState.FAILED, error=error)
        return self._references.get(index)


async def time_untuned(ledger: Ledger, job: int, made: Variants, untuned: Variant) -> None:
    await made.time([untuned])
    with ledger.transaction():
        ledger.update(job, untuned_ms=untuned.latency_ms)
        wrong = build_findings.wrong_output(untuned.mismatch) if untuned.mismatch else None
        ledger.set_finding(job, "wrong_output", wrong)
        if untuned.fault:
            ledger.log(job, "warning", f"The untuned model {untuned.fault}")
        else:
            ledger.log(job, "info", f"The untuned model takes {units.latency(untuned.latency_ms)}")
