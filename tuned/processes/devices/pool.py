"""What every kind of device does: it carries out an order in a measurer, when its turn comes."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ...resources.claims import Rank
from ...wire.orders import Order
from ..gate import Gate

R = TypeVar("R")


@dataclass(frozen=True)
class Use:
    """What a device is wanted for."""

    timeout: float
    task: int | None = None
    is_timing: bool = True  # so it needs the device to itself
    in_quiet: bool = False  # and nothing beside it that shares its cache or memory
    is_urgent: bool = False  # it goes before the job's routine timings
    size: int = 0  # about the bytes that it moves
    suspect: str = ""  # what is being run, the same for any worker
    node: str | None = None  # of a cluster, on which it must run if the job still has that one

    @property
    def rank(self) -> Rank:
        return Rank.URGENT if not self.is_timing else Rank.RECHECK if self.is_urgent else Rank.TIMING


@dataclass(frozen=True)
class Ran(Generic[R]):
    result: R
    seconds: float  # for which it had the device
    had_company: bool = False  # work on other cores may have slowed it
    node: str | None = None  # of a cluster


class DevicePool(ABC):
    shares_our_cpu: bool = False  # so a run that hangs would hold up other jobs, and neighbours slow it

    def __init__(self) -> None:
        # One more than can run, so that the job is in line whenever a place comes free.
        self._gate = Gate(lambda: self.width + 1)

    @property
    @abstractmethod
    def width(self) -> int:
        """How many timings it can take at once."""

    async def run(self, order: Callable[[], Order[R]], use: Use) -> Ran[R]:
        """`order` is called when its turn has come, so that it can name the rival of that moment.

        Raises `CallFailed` for a failure that the order is to blame for, and `WorkerLost`.
        """
        async with self._gate.passed(use.is_urgent):
            return await self._run(order, use)

    @abstractmethod
    async def _run(self, order: Callable[[], Order[R]], use: Use) -> Ran[R]: ...

    @abstractmethod
    def renew(self) -> None:
        """End its idle measurers, with whatever they have loaded."""

    def give_back(self) -> None:
        """It will not be used for a while, so anything that it keeps from other people goes."""
        return
