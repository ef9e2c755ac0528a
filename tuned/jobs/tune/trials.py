"""One candidate's way: it is compiled, timed beside the best so far, and if it may win, timed again and checked."""

import asyncio
import contextlib
import dataclasses
import functools
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from ...processes.devices.pool import Use
from ...resources.claims import Rank
from ...resources.disk import Disk
from ...rules import anchors, flow, judge, timeouts
from ...rules.neighbours import Disturbance
from ...store import Measured
from ...wire.tuning import (
    Best,
    CheckKernel,
    CompileKernel,
    Describe,
    HasAlgorithm,
    Kernel,
    Proposal,
    Reference,
    TimeKernel,
    Timing,
)
from .control import Control, Proven
from .stages import Stages, TrialFailed


class Dropped(Exception):
    """Its task was paused or has ended, so the trial is given up, and costs no budget."""


class Standings(Protocol):
    """Where a task's trials go."""

    def is_open(self) -> bool: ...
    def best(self) -> Best | None: ...
    def known_seconds(self) -> float: ...
    def revise(self, seconds: float, node: str | None) -> None: ...
    def book(self, trial: Measured) -> None: ...


@dataclasses.dataclass(frozen=True)
class _Sample:
    seconds: float  # on the scale of the task's records
    timing: Timing
    rival_was_stalled: bool
    had_company: bool
    device_seconds: float
    node: str | None


class TaskTrials:
    """Any number of them may be in flight."""

    def __init__(
        self,
        stages: Stages,
        disk: Disk,
        task: int,
        reference: Callable[[], Awaitable[Reference | None]],
        costs: flow.Costs,
    ) -> None:
        """`reference` gives None if the task has none, and so cannot be tuned."""
        self._stages, self._task, self._reference, self._costs = stages, task, reference, costs
        self._one_rival_at_a_time = asyncio.Lock()
        self._rivals: dict[str, Kernel | None] = {}  # by schedule: the kernels of records that have been the best
        self._one_challenger = asyncio.Lock()  # so that each meets the winner of the last
        self._proven: Proven | None = None
        self._control = Control(stages, disk, lambda: self._proven)
        self._chain: anchors.Chain | None = None
        self.disturbance = Disturbance()
        self.unfit: set[str] = set()  # the hashes of designs that the device cannot run, which are not booked

    async def get_ready(self, best: Best | None) -> Reference | None:
        """Make what timings need. If the rival no longer compiles, candidates are timed alone."""
        if (reference := await self._reference()) and best and best.schedule not in self._rivals:
            async with self._one_rival_at_a_time:
                if best.schedule not in self._rivals:
                    kernel = None
                    with contextlib.suppress(TrialFailed):
                        kernel = await self._stages.kernel(self._task, best.schedule, True, "rival")
                    self._rivals[best.schedule] = kernel
        if reference and best and self._rivals[best.schedule]:
            self._proven = Proven(self._task, best, reference)
        return reference

    async def _ready(self, standings: Standings) -> Reference:
        if not (reference := await self.get_ready(standings.best())):
            raise Dropped
        return reference

    async def run(self, candidate: Proposal, standings: Standings, begins: Callable[[], None] = lambda: None) -> None:
        """It is booked once, or not at all. `begins` is called when its compile does."""
        trial = Measured(candidate.hash, candidate.schedule, candidate.features, candidate.score)
        begin_once = functools.cache(begins)

        def begin() -> None:
            begin_once()
            _require_open(standings)

        with contextlib.suppress(Dropped):
            try:
                await self._control.attempted(lambda: self._attempt(trial, standings, begin))
            except TrialFailed as failure:
                _book(standings, replace(trial, cause=failure.cause, error=str(failure), node=failure.node))

    async def _attempt(self, trial: Measured, standings: Standings, begins: Callable[[], None]) -> None:
        order = CompileKernel(self._task, trial.schedule, True, self._stages.path("candidate"))
        try:
            kernel, seconds = await self._stages.in_compiler(
                order, self._task, self._stages.candidate_timeout, Rank.COMPILE, begins
            )
            self._costs.note(compile=seconds)
            if kernel and await self._has_algorithm(trial, kernel, standings):
                await self._measure(trial, kernel, standings)
            else:
                self.unfit.add(trial.hash)
        finally:
            self._delete(trial.schedule, order.path)

    async def _has_algorithm(self, trial: Measured, kernel: Kernel, standings: Standings) -> bool:
        if not kernel.library:
            return True
        use = self._use(trial, standings, kernel.size)
        # A library's first call loads its code, and may compile some.
        use = dataclasses.replace(use, timeout=self._stages.other_timeout, is_timing=False)
        return (await self._stages.on_device(lambda: HasAlgorithm(kernel), use)).result

    async def _measure(self, trial: Measured, kernel: Kernel, standings: Standings) -> None:
        first = await self._time(trial, kernel, standings, is_recheck=False, in_quiet=False)
        self._costs.note(time=first.device_seconds)
        load = {"core_seconds": first.timing.core_seconds, "foreign_seconds": first.timing.foreign_seconds}
        trial = replace(trial, seconds=first.seconds, node=first.node, **load)
        if not judge.may_win(first.seconds, _best_seconds(standings)):
            _book(standings, trial)
            return
        async with self._one_challenger:
            if judge.may_win(first.seconds, _best_seconds(standings)):
                trial = await self._challenge(trial, kernel, first, standings)
            _book(standings, trial)

    async def _challenge(self, trial: Measured, kernel: Kernel, first: _Sample, standings: Standings) -> Measured:
        """Where neighbours matter, both timings that a new best stands on are taken in quiet."""
        in_quiet = self._stages.device.shares_our_cpu and self.disturbance.needs_quiet()
        second = await self._time(trial, kernel, standings, True, in_quiet)
        if in_quiet and first.had_company:
            self.disturbance.note(first.timing.seconds, second.timing.seconds)
            if judge.wins(second.seconds, second.seconds, _best_seconds(standings)):
                first = await self._time(trial, kernel, standings, True, in_quiet)
        if not judge.wins(first.seconds, second.seconds, _best_seconds(standings)):
            slower = max(first, second, key=lambda sample: sample.seconds)
            return replace(trial, seconds=judge.standing(first.seconds, second.seconds), node=slower.node)
        await self._check(trial, kernel, standings)
        source, _ = await self._stages.in_compiler(
            Describe(self._task, trial.schedule), self._task, self._stages.other_timeout
        )
        least = await self._least_seconds(trial, kernel, first, second, standings, in_quiet)
        self._rivals[trial.schedule] = kernel
        trial = replace(trial, node=first.node, recheck_node=second.node, verified=True, source=source)
        return replace(trial, seconds=max(first.seconds, least), recheck_seconds=max(second.seconds, least))

    async def _least_seconds(
        self, trial: Measured, kernel: Kernel, first: _Sample, second: _Sample, standings: Standings, in_quiet: bool
    ) -> float:
        """That a winner may be booked at. A record that is too high is revised later, but one that is too low stays."""
        if not (best := standings.best()):
            return 0
        anchor, least = anchors.anchor_of(self._chain, best), 0.0
        seconds = judge.standing(first.seconds, second.seconds)
        if first.rival_was_stalled and second.rival_was_stalled:
            least = anchors.least_seconds(min(first.timing.seconds, second.timing.seconds), best)
        elif anchors.is_needed(anchor, best, seconds) and self._rivals.get(anchor.schedule):
            beside = await self._time(trial, kernel, standings, True, in_quiet, anchor)
            least = anchors.least_seconds(beside.seconds, best)
        self._chain = anchors.continued(anchor, Best(trial.schedule, max(seconds, least)))
        return least

    async def _check(self, trial: Measured, kernel: Kernel, standings: Standings) -> None:
        """Packed arguments cannot be compared, so such a schedule is compiled again with the packing inside."""
        reference = await self._ready(standings)
        plain = await self._stages.kernel(self._task, trial.schedule, False, "check") if kernel.packed else kernel
        use = self._use(trial, standings, plain.size)
        use = dataclasses.replace(use, timeout=2 * use.timeout, is_timing=False, is_urgent=True)
        try:
            ran = await self._stages.on_device(lambda: CheckKernel(plain, reference), use)
        finally:
            if plain is not kernel:
                plain.path.unlink(missing_ok=True)
        if ran.result:
            raise TrialFailed("wrong_answer", f"the result is not the untuned kernel's: {ran.result}", ran.node)

    async def _time(
        self,
        trial: Measured,
        kernel: Kernel,
        standings: Standings,
        is_recheck: bool,
        in_quiet: bool,
        anchor: Best | None = None,
    ) -> _Sample:
        """Beside the anchor if one is given, and otherwise beside the task's best."""
        reference, then = await self._ready(standings), standings.best()

        def order() -> TimeKernel:
            nonlocal then
            _require_open(standings)
            then = anchor or standings.best()
            rival = self._rivals.get(then.schedule) if then else None
            return TimeKernel(kernel, rival, then.seconds if then else None, reference.style)

        use = self._use(trial, standings, 2 * kernel.size)
        ran = await self._stages.on_device(order, dataclasses.replace(use, is_urgent=is_recheck, in_quiet=in_quiet))
        _require_open(standings)
        record, now = then.seconds if then else None, standings.best()
        if then and now and now.schedule == then.schedule:  # another trial may have revised it meanwhile
            record = now.seconds
            if revised := judge.revised_record(ran.result, record):
                standings.revise(record := revised, ran.node)
        seconds, stalled = judge.scaled(ran.result, record), judge.is_stalled(ran.result, record)
        return _Sample(seconds, ran.result, stalled, ran.had_company, ran.seconds, ran.node)

    def _use(self, trial: Measured, standings: Standings, size: int) -> Use:
        timeout = timeouts.candidate_run(self._stages.method, standings.known_seconds())
        return Use(timeout, self._task, size=size, suspect=f"{self._task} {trial.hash}")

    def _delete(self, schedule: str, path: Path) -> None:
        if not ((kept := self._rivals.get(schedule)) and kept.path == path):
            path.unlink(missing_ok=True)


def _best_seconds(standings: Standings) -> float | None:
    best = standings.best()
    return best.seconds if best else None


def _require_open(standings: Standings) -> None:
    if not standings.is_open():
        raise Dropped


def _book(standings: Standings, trial: Measured) -> None:
    _require_open(standings)
    standings.book(trial)
