"""The servers of one key at an RPC tracker: waiting for one, and telling its faults from a candidate's."""

import asyncio
import signal
import time
from collections.abc import Callable
from typing import TypeVar

from ...resources.claims import Mode
from ...resources.trackers import Call, Caller, Trackers
from ...wire.orders import Notice, Order, Terms
from ...wire.runtime import Fork, Server, Service
from ..child import CallFailed, WorkerLost
from ..forks import Forks
from ..worker import Worker
from .pool import DevicePool, Ran, Use

R = TypeVar("R")
LOSSES = 2  # of the device under one order, before that order is blamed
RETRY_SECONDS = 2.0
TRANSFER_SECONDS, BYTES_PER_SECOND = 10, 250_000  # allowed beside an order's own time
ROUTINE, URGENT = 1, 2  # priorities at the tracker; TVM's own scripts use 1


class RpcPool(DevicePool):
    """With `keep`, a measurer keeps its session for the next order."""

    def __init__(
        self, worker: Worker, service: Service, server: Server, trackers: Trackers, caller: Caller, keep: bool
    ) -> None:
        super().__init__()
        self._account, self._trackers, self._caller, self._keep = worker.account, trackers, caller, keep
        self._measurers = Forks(worker, Fork(service, server=server))

    @property
    def width(self) -> int:
        return self._trackers.servers(self._caller.device)

    async def _run(self, order: Callable[[], Order[R]], use: Use) -> Ran[R]:
        seconds = use.timeout + TRANSFER_SECONDS + use.size / BYTES_PER_SECOND
        terms = Terms(seconds, URGENT if use.is_urgent else ROUTINE, self._keep)
        with self._caller.calling() as call:
            while True:
                await self._account.active.wait()
                try:
                    return await self._in_session(order(), terms, call, use)
                except WorkerLost:
                    raise
                except CallFailed as failure:
                    if not call.in_session:
                        await asyncio.sleep(RETRY_SECONDS)
                    elif failure.how != "crash":
                        raise
                    elif self._trackers.count_loss(self._caller.job, use.suspect) >= LOSSES:
                        is_silent = failure.exit_code == -signal.SIGALRM
                        what = "it stopped answering" if is_silent else failure.reason
                        text = f"the device was lost {LOSSES} times while it ran this: {what}"
                        raise CallFailed(text, "crash") from failure
                    else:
                        call.in_session, call.since = False, time.monotonic()

    async def _in_session(self, order: Order[R], terms: Terms, call: Call, use: Use) -> Ran[R]:
        """The measurer is never stopped: a pause must not leave a server held."""
        with self._account.claim("time", use.task, mode=Mode.AWAY) as claim:
            claim.is_counted = False
            async with self._measurers.lent(claim) as measurer:

                def noticed(notice: Notice) -> None:
                    self._caller.met_foreign = notice is Notice.FOREIGN_SERVER
                    if notice is Notice.IN_SESSION:
                        call.in_session, call.since = True, time.monotonic()
                        claim.set_counted(True)

                measurer.must_finish = True
                try:
                    result = await measurer.call(order, None, terms, noticed)
                except CallFailed:
                    measurer.must_finish = False
                    raise
                measurer.must_finish = False
                return Ran(result, time.monotonic() - call.since)

    def renew(self) -> None:
        self._measurers.close()

    def give_back(self) -> None:
        self.renew()
