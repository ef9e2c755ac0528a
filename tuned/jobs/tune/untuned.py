"""Running the kernels that no search has made: a task's default and plain kernels, and the pieces of a contest.

Nothing says yet how long one may take. On this machine's CPU it is therefore first *rehearsed*: run once while the
job takes turns with others. Only one that has ended is then timed, for which the job keeps its cores.
"""

import functools
from collections.abc import Awaitable, Callable
from typing import TypeVar

from ...processes.devices.pool import Use
from ...resources.claims import Rank
from ...rules import timeouts
from ...wire.orders import Order
from ...wire.tuning import CompilePiece, Kernel, ListPieces, MakeReference, Reference, RunOnce, TimeKernel
from .stages import Stages, TrialFailed

T = TypeVar("T")
TRIES = 3
OWN_TIMING_SECONDS = 1.0  # a rehearsal this long is its own timing, unless it was interrupted


class Untuned:
    """Each method raises `TrialFailed`."""

    def __init__(self, stages: Stages) -> None:
        self._stages = stages

    async def default_seconds(self, task: int) -> float:
        """Of the kernel that a build would use for the task if it had no record."""
        return await self._seconds(lambda: self._stages.kernel(task, None, True, "default", Rank.COMPILE), task)

    async def reference(self, task: int) -> Reference:
        """What the task's plain kernel gives, which candidates are checked against."""

        async def attempt() -> Reference:
            kernel = await self._stages.kernel(task, None, False, "untuned")
            return await self._run(MakeReference(kernel), kernel, task, timeouts.UNTUNED, is_timing=False)

        return await _persistently(attempt)

    async def contest_ms(self, contest: int, task: int | None = None) -> list[float]:
        """Of what is no task, on the library's side of it and on the other. The time is charged to `task`."""
        sides, _ = await self._stages.in_compiler(ListPieces(contest), task, timeouts.UNTUNED)
        totals = [0.0 for _ in sides]
        for side, pieces in enumerate(sides):
            for number, calls in enumerate(pieces):
                make = functools.partial(self._piece, contest, side, number, task)
                totals[side] += 1000 * calls * await self._seconds(make, task)
        return totals

    async def _piece(self, contest: int, side: int, number: int, task: int | None) -> Kernel:
        order = CompilePiece(contest, side, number, self._stages.path("piece"))
        return (await self._stages.in_compiler(order, task, timeouts.UNTUNED))[0]

    async def _seconds(self, make: Callable[[], Awaitable[Kernel]], task: int | None) -> float:
        async def attempt() -> float:
            kernel, timeout = await make(), timeouts.UNTUNED
            if self._stages.device.shares_our_cpu:
                seconds, was_stopped = await self._run(RunOnce(kernel), kernel, task, timeout, is_timing=False)
                if seconds >= OWN_TIMING_SECONDS and not was_stopped:
                    return seconds
                timeout = timeouts.rehearsed_run(self._stages.method, seconds)
            return (await self._run(TimeKernel(kernel), kernel, task, timeout, is_timing=True)).seconds

        return await _persistently(attempt)

    async def _run(self, order: Order[T], kernel: Kernel, task: int | None, timeout: float, is_timing: bool) -> T:
        use = Use(timeout, task, is_timing, in_quiet=is_timing, size=kernel.size, suspect=str(kernel.path))
        return (await self._stages.on_device(lambda: order, use)).result


async def _persistently(attempt: Callable[[], Awaitable[T]]) -> T:
    """A failure may set a task aside, so it must not be one that a stray kill of a child or a linker explains."""
    for _ in range(TRIES - 1):
        try:
            return await attempt()
        except TrialFailed as failure:
            if failure.cause.endswith("_timeout"):
                raise
    return await attempt()
