"""This machine's CPU."""

from collections.abc import Callable
from typing import TypeVar

from ...rules.core_allocation import Want
from ...wire.orders import Order
from ...wire.runtime import Fork, Service
from ..forks import Forks
from ..worker import Worker
from .pool import DevicePool, Ran, Use

R = TypeVar("R")


class CpuPool(DevicePool):
    shares_our_cpu = True

    def __init__(self, worker: Worker, service: Service, threads: int, seats: int) -> None:
        super().__init__()
        self._account, self._threads, self._seats = worker.account, threads, seats
        self._measurers = Forks(worker, Fork(service))
        self._latest: tuple[int, ...] = ()

    @property
    def width(self) -> int:
        return self._seats

    async def _run(self, order: Callable[[], Order[R]], use: Use) -> Ran[R]:
        """A measurer stays with its cores where it can, because its memory lies near them."""
        want = Want(self._threads, self._threads, use.is_timing, use.in_quiet, use.is_timing, prefers=self._latest)
        with self._account.claim("time", use.task, use.rank, want) as claim:
            await claim.held.wait()
            cores = want.grant.cores if want.grant else ()
            if use.is_timing:
                self._latest = cores
            call = order()
            async with self._measurers.lent(claim, lambda child: child.group.cores == cores) as measurer:
                return Ran(await measurer.call(call, use.timeout), claim.seconds, claim.had_company)

    def renew(self) -> None:
        self._measurers.close()
