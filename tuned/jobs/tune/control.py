"""Telling a kernel's own failure from a broken tool chain or device, by trying a kernel that is known to work.

An error's text cannot tell them apart, and neither can the share of failures: under AutoTVM on a GPU most are honest.
"""

import asyncio
import dataclasses
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from ...processes.devices.pool import Use
from ...resources.claims import Rank
from ...resources.disk import Disk
from ...rules import timeouts
from ...wire.orders import Order
from ...wire.tuning import Best, CheckKernel, CompileKernel, CompileSample, Kernel, Reference, TimeKernel
from ..machine_fault import MachineFault
from .stages import Stages, TrialFailed

T = TypeVar("T")
TRIES = 3
RETRY_SECONDS = 0.5
RECENT = 10  # times a control's duration: one that follows sooner waits in line, and so answers for many failures


@dataclasses.dataclass(frozen=True)
class Proven:
    """A task's best record, which this worker has compiled."""

    task: int
    best: Best
    reference: Reference


@dataclasses.dataclass
class _Controls:
    """Those of one step on one node. A control answers for every failure that came before it began."""

    lock: asyncio.Lock = dataclasses.field(default_factory=asyncio.Lock)
    began_at: float = 0.0  # the latest that passed
    failed_at: float = 0.0
    recent_until: float = 0.0


class Control:
    """Its kernel is the one that `proven` gives, or else a sample that works on any target."""

    def __init__(self, stages: Stages, disk: Disk, proven: Callable[[], Proven | None] = lambda: None) -> None:
        self._stages = stages
        self._disk = disk
        self._proven = proven
        self._controls: defaultdict[tuple[bool, str | None], _Controls] = defaultdict(_Controls)

    async def attempted(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Raises `TrialFailed` only for a failure that is the attempt's own, and `MachineFault` for the machine's."""
        had_second_chance = False
        while True:
            try:
                return await attempt()
            except TrialFailed as failure:
                self._disk.require_room()
                was_working = await self._was_working(failure)
                if self._stages.compilers.avoids(failure.node):
                    continue
                if was_working or had_second_chance:  # it may itself be what spoils a measurer
                    raise
                had_second_chance = True

    async def _was_working(self, failure: TrialFailed) -> bool:
        """Whether every control since the failure has passed."""
        failed_at = time.monotonic()
        on_device = not failure.cause.startswith("compile_")
        controls = self._controls[on_device, failure.node]
        async with controls.lock:
            if controls.began_at < failed_at and not self._stages.compilers.avoids(failure.node):
                self._stages.controls += 1
                try:
                    await self._require_pass(controls, on_device, failure.node)
                finally:
                    self._stages.controls -= 1
        return controls.failed_at < failed_at

    async def _require_pass(self, controls: _Controls, on_device: bool, node: str | None) -> None:
        for tries in range(1, TRIES + 1):
            proven = self._proven()
            try:
                await self._try(controls, proven, on_device, node)
                return
            except TrialFailed as failure:
                controls.failed_at = time.monotonic()
                if tries == TRIES or failure.cause.endswith("_timeout"):
                    self._give_up(failure, proven)
                    return
            self._stages.device.renew()
            await asyncio.sleep(RETRY_SECONDS)

    def _give_up(self, failure: TrialFailed, proven: Proven | None) -> None:
        """Returns only if the fault is a node's, and other nodes can do its work."""
        subject = "a kernel that worked before" if proven else "even the simplest kernel"
        symptom = f"{subject} does not {'compile' if failure.cause.startswith('compile_') else 'run'}"
        if not failure.node:
            raise MachineFault(symptom, str(failure)) from failure
        if not self._stages.compilers.avoid(failure.node, f"{symptom} there: {' '.join(str(failure).split())[:300]}"):
            raise MachineFault(f"{symptom} on {failure.node}, and the job has no other node", str(failure)) from failure

    async def _try(self, controls: _Controls, proven: Proven | None, on_device: bool, node: str | None) -> None:
        stages = self._stages
        path = stages.path("control")
        task = proven.task if proven else None
        order: Order[Any] = (
            CompileKernel(proven.task, proven.best.schedule, False, path) if proven else CompileSample(path)
        )
        began_at = time.monotonic()
        rank = Rank.COMPILE if began_at < controls.recent_until else Rank.URGENT

        def begins() -> None:
            nonlocal began_at
            began_at = time.monotonic()

        try:
            kernel, _ = await stages.in_compiler(order, task, stages.other_timeout, rank, begins, node)
            if kernel and on_device:
                await self._run(kernel, proven, node)
        finally:
            path.unlink(missing_ok=True)
        controls.began_at = began_at
        controls.recent_until = began_at + RECENT * (time.monotonic() - began_at)

    async def _run(self, kernel: Kernel, proven: Proven | None, node: str | None) -> None:
        stages = self._stages
        timeout = timeouts.rehearsed_run(stages.method, proven.best.seconds if proven else 0)
        use = Use(timeout, proven.task if proven else None, size=kernel.size, suspect=str(kernel.path), node=node)
        await stages.on_device(lambda: TimeKernel(kernel), dataclasses.replace(use, is_urgent=True))
        if proven:
            check = CheckKernel(kernel, proven.reference)
            ran = await stages.on_device(lambda: check, dataclasses.replace(use, is_timing=False, is_urgent=True))
            if ran.result:
                raise TrialFailed("wrong_answer", f"Its result is wrong now: {ran.result}", ran.node)
