"""Getting a round's kernels run on the job's device: one by one, or on all of its servers at once."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from .children import Pool
from .kernels import Kernel
from .remote import Remote

T = TypeVar("T")
AHEAD, AWAITED = 1, 2  # priorities at the tracker; TVM's own scripts use 1


class Timer:
    """This machine."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    def call(self, call: tuple[Any, ...], timeout: float, suspect: str, priority: int = AWAITED) -> Any:
        """The result or a `Failure`. `suspect` names what is being run, the same for any worker."""
        return self._pool.call(call, timeout)

    def first(self, index: int, timings: Sequence[Callable[[int], T]]) -> T:
        """What one of the round's `timings` gives, each of which takes a priority. They are asked for in order."""
        return timings[index](AWAITED)

    def end_round(self) -> None:
        pass


class RemoteTimer(Timer):
    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._round = contextlib.ExitStack()
        self._ahead: list[Future[Any]] | None = None

    def call(self, call: tuple[Any, ...], timeout: float, suspect: str, priority: int = AWAITED) -> Any:
        size = sum(argument.size for argument in call if isinstance(argument, Kernel))
        return self._remote.call(call, timeout, size, suspect, priority)

    def first(self, index: int, timings: Sequence[Callable[[int], T]]) -> T:
        if self._ahead is None:
            self._ahead = []
            if (servers := self._remote.servers()) > 1:
                threads = ThreadPoolExecutor(servers)
                self._round.callback(functools.partial(threads.shutdown, cancel_futures=True))
                self._ahead = [threads.submit(timing, AHEAD) for timing in timings]
        result: T = self._ahead[index].result() if self._ahead else super().first(index, timings)
        return result

    def end_round(self) -> None:
        self._round.close()
        self._ahead = None
