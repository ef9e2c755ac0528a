"""Where a job's kernels are compiled."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

from ..resources.claims import Rank
from ..resources.cpu import Cpu
from ..wire.orders import Order
from ..wire.runtime import Fork
from .devices.pool import Ran, Use
from .forks import Forks
from .gate import Gate
from .worker import Worker

R = TypeVar("R")


class Compilers(ABC):
    @abstractmethod
    def cores_due(self) -> float:
        """How many compile for the job, by its priority."""

    @abstractmethod
    async def run(self, order: Order[R], use: Use, rank: Rank, begins: Callable[[], None]) -> Ran[R]:
        """`begins` is called once, when it has a core."""

    def avoid(self, node: str, why: str) -> bool:
        """Send none of the job's work to a cluster's node for a while. Returns whether other nodes can do it."""
        return False

    def avoids(self, node: str | None) -> bool:
        return False


class LocalCompilers(Compilers):
    def __init__(self, worker: Worker, cpu: Cpu, most: int) -> None:
        self._account, self._cpu = worker.account, cpu
        self._forks, self._gate = Forks(worker, Fork("compiler")), Gate(lambda: most)

    def cores_due(self) -> float:
        return self._cpu.due(self._account)

    async def run(self, order: Order[R], use: Use, rank: Rank, begins: Callable[[], None]) -> Ran[R]:
        async with self._gate.passed(rank is Rank.URGENT):
            with self._account.claim("compile", use.task, rank) as claim:
                await claim.held.wait()
                begins()
                return Ran(await self._forks.call(order, claim, use.timeout), claim.seconds)
