"""Getting a round's kernels run on the job's device: one by one, or on all of its servers or GPUs at once."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from .children import Pool
from .gpus import LocalGpus
from .kernels import Kernel
from .remote import Remote

T = TypeVar("T")
AHEAD, AWAITED = 1, 2  # priorities at the tracker; TVM's own scripts use 1


class Timer:
    """This machine's CPU."""

    is_our_cpu, overlaps_compiles = True, False

    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    def call(self, call: tuple[Any, ...], timeout: float, suspect: str, priority: int = AWAITED) -> Any:
        """The result or a `Failure`. `suspect` names what is being run, the same for any worker."""
        return self._pool.call(call, timeout)

    def begin(self, index: int, timing: Callable[[int], T]) -> None:
        """Take one of the round's timings ahead of its turn, if that can be done beside other work."""

    def first(self, index: int, timing: Callable[[int], T]) -> T:
        """What the timing gives, begun or not. It takes a priority."""
        return timing(AWAITED)

    def end_round(self) -> None:
        pass


class ParallelTimer(Timer):
    is_our_cpu = False

    def __init__(self, device: Remote | LocalGpus) -> None:
        self._device, self.overlaps_compiles = device, device.overlaps_compiles
        self._width, self._threads = 0, ThreadPoolExecutor(1)
        self._ahead: dict[int, Future[Any]] = {}

    def call(self, call: tuple[Any, ...], timeout: float, suspect: str, priority: int = AWAITED) -> Any:
        size = sum(argument.size for argument in call if isinstance(argument, Kernel))
        return self._device.call(call, timeout, size, suspect, priority)

    def begin(self, index: int, timing: Callable[[int], T]) -> None:
        if not self._width:
            self._width = self._device.servers()
            self._threads = ThreadPoolExecutor(self._width)
        if self._width > 1 and index not in self._ahead:
            self._ahead[index] = self._threads.submit(timing, AHEAD)

    def first(self, index: int, timing: Callable[[int], T]) -> T:
        result: T = self._ahead[index].result() if index in self._ahead else timing(AWAITED)
        return result

    def end_round(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self._width, self._ahead = 0, {}
