"""A job's worker, which has TVM and the job loaded, and the processes that it forks to do the job's work."""

import asyncio
import contextlib
import os
import socket
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import psutil

from ..resources.claims import Account, Claim
from ..resources.process_group import family, pin
from ..rules import timeouts
from ..wire.orders import Order
from ..wire.runtime import Fork, Reap
from .child import CallFailed, Child, WorkerLost
from .interpreter import Interpreter

R = TypeVar("R")


class Forked(Child):
    def __init__(self, worker: "Worker", pid: int, link: socket.socket, output: int) -> None:
        super().__init__(pid, link, output, worker.process.has_its_files)
        self._worker = worker
        self._reaping: asyncio.Future[int] | None = None
        self.must_finish = False  # it may be in a session, and TVM's server may stop if a client leaves in mid-call

    async def end(self) -> int:
        return await asyncio.shield(self._kill())

    def close(self) -> None:
        if self.must_finish:  # it ends by itself, when it finds its channel closed
            self.group.leader = None
        else:
            self._kill()
        self._worker.forked.discard(self)
        super().close()

    def memory_mb(self) -> float:
        with contextlib.suppress(psutil.Error):
            return psutil.Process(self.pid).memory_info().rss / 2**20
        return 0.0

    def _kill(self) -> "asyncio.Future[int]":
        self.is_gone = True
        self.group.kill()
        self._reaping = self._reaping or self._worker.ask(Reap(self.pid))
        return self._reaping


class Worker:
    """Between loads it only sleeps and forks, so it takes no core and is never stopped."""

    def __init__(self, process: Interpreter, account: Account, growth_mb: int, log: Callable[[str], None]) -> None:
        self.growth_mb, self.log = growth_mb, log
        self.process, self.account, self.scratch = process, account, process.scratch
        self.forked: set[Forked] = set()
        self._one_at_a_time, self._asking = asyncio.Lock(), set[asyncio.Future[Any]]()

    async def load(self, order: Order[None]) -> None:
        async with self._one_at_a_time:
            with self.account.claim("start") as claim, self.process.under(claim):
                await self.process.call(order, timeouts.OPEN)
            self.process.group.run_on(())
            for child in self.forked:  # they were moved with it
                child.group.cores = ()

    async def fork(self, order: Fork, claim: Claim) -> Forked:
        """Not under the claim: if that were stopped in the middle, nobody else could fork."""
        (link, theirs), (output, their_output) = socket.socketpair(), os.pipe()

        def close_theirs(_: object) -> None:
            theirs.close()
            os.close(their_output)

        asking = self.ask(order, [theirs.fileno(), their_output], lambda: self._move_to(claim))
        asking.add_done_callback(close_theirs)
        try:
            self.forked.add(child := Forked(self, await asyncio.shield(asking), link, output))
        except BaseException:
            link.close()
            os.close(output)
            raise
        return child

    def ask(
        self, order: Order[R], descriptors: Sequence[int] = (), before: Callable[[], None] = lambda: None
    ) -> "asyncio.Future[R]":
        """In a task of its own, because an order that was cut short would leave its answer for the next."""

        async def in_turn() -> R:
            async with self._one_at_a_time:
                before()
                try:
                    return await self.process.call(order, None, descriptors=descriptors)
                except CallFailed as failure:
                    raise WorkerLost(str(failure)) from failure

        def forget(task: "asyncio.Future[R]") -> None:
            self._asking.discard(task)
            if not task.cancelled():
                task.exception()  # or asyncio logs one that nobody came to await

        task = asyncio.ensure_future(in_turn())
        self._asking.add(task)
        task.add_done_callback(forget)
        return task

    def memory_mb(self) -> float:
        """What it and all below it use, with shared pages counted once. This is slow, so call it in a thread."""
        total = 0
        for process in family(self.process.pid):
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total / 2**20

    def close(self) -> None:
        for child in list(self.forked):
            child.close()
        for task in self._asking:
            task.cancel()

    def _move_to(self, claim: Claim) -> None:
        """Its own thread alone: the processes below it have claims of their own."""
        if claim.want.grant and not self.process.is_gone:
            pin([self.process.pid], claim.want.grant.cores)
            self.process.group.cores = ()
