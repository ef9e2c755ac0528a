"""Running the kernels that no search has made: a task's default and plain kernels, and the pieces of a contest.

Nothing says yet how long one may take. On this machine's CPU it is therefore first *rehearsed*: run once while the
job takes turns with others. Only one that has ended is then timed, for which the job keeps the CPU.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from .children import Failure
from .kernels import Kernel
from .timers import Timer

T = TypeVar("T")
TIMEOUT = 900.0
TRIES = 3
OWN_TIMING_SECONDS = 1.0  # a rehearsal this long is its own timing, unless it was interrupted
SPARE_SECONDS = 60.0  # in the time-out of a timing that has been rehearsed


class TrialFailed(Exception):
    def __init__(self, cause: str, text: str) -> None:
        super().__init__(text)
        self.cause = cause


def result_of(step: str, result: Any) -> Any:
    if isinstance(result, Failure):
        raise TrialFailed(f"{step}_{result.how}", result.text)
    return result


@dataclass(frozen=True)
class _Rehearsal:
    kernel: Kernel
    seconds: float
    was_stopped: bool


class Untuned:
    def __init__(self, timer: Timer, asked_seconds: Callable[[float], float]) -> None:
        """`asked_seconds` gives what the job's [tuning] adds to the timing of a kernel with that latency."""
        self._timer, self._asked_seconds = timer, asked_seconds
        self._rehearsals: dict[Hashable, _Rehearsal | TrialFailed] = {}

    def rehearse(self, key: Hashable, make: Callable[[], Kernel]) -> bool:
        """Whether it works, as far as is known. `seconds` raises any failure."""

        def attempt() -> _Rehearsal:
            kernel = make()
            return _Rehearsal(kernel, *result_of("run", self._timer.call(("run_once", kernel), TIMEOUT, "")))

        if self._timer.is_our_cpu:
            try:
                self._rehearsals[key] = _persistently(attempt)
            except TrialFailed as failure:
                self._rehearsals[key] = failure
                return False
        return True

    def seconds(self, key: Hashable, make: Callable[[], Kernel]) -> float:
        """The kernel's latency."""
        rehearsal, timing = self._rehearsals.pop(key, None), ("time", None, None, "signed")
        if isinstance(rehearsal, TrialFailed):
            raise rehearsal
        if rehearsal is None:
            return float(self.run(make, *timing).seconds)
        if rehearsal.seconds >= OWN_TIMING_SECONDS and not rehearsal.was_stopped:
            return rehearsal.seconds
        limit = SPARE_SECONDS + 2 * rehearsal.seconds + self._asked_seconds(rehearsal.seconds)
        return float(self.run(lambda: rehearsal.kernel, *timing, limit=limit).seconds)

    def run(self, make: Callable[[], Kernel], method: str, *args: object, limit: float | None = None) -> Any:
        def attempt() -> Any:
            kernel = make()
            return result_of("run", self._timer.call((method, kernel, *args), limit or TIMEOUT, str(kernel.path)))

        return _persistently(attempt)


def _persistently(attempt: Callable[[], T]) -> T:
    """A failure may set a task aside, so it must not be one that a stray kill of a child or a linker explains."""
    for _ in range(TRIES - 1):
        try:
            return attempt()
        except TrialFailed as failure:
            if failure.cause.endswith("_timeout"):
                raise
    return attempt()
