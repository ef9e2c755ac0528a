"""How large a build may be, and which larger forms of its weights get the bytes that it has to spare."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")
USUAL_MAX_SIZE = 1.2  # times the weights
SLACK_BYTES = 2_000_000
KERNEL_BYTES = 20_000  # about what a kernel adds to a library


@dataclass(frozen=True)
class Upgrade(Generic[T]):
    """A faster way to compute something, which makes the build larger."""

    gain_per_byte: float
    extra_bytes: float
    change: T


def size_limit(weight_bytes: int, max_size: float | None) -> int:
    """The most bytes that a build should have. `max_size` is the job's, in times its weights."""
    return int((max_size or USUAL_MAX_SIZE) * weight_bytes + SLACK_BYTES)


def spare_bytes(weight_bytes: int, kernels: int, max_size: float | None) -> int:
    return size_limit(weight_bytes, max_size) - weight_bytes - KERNEL_BYTES * kernels


def spend(spare: float, upgrades: Callable[[], Iterable[Upgrade[T]]]) -> Iterator[T]:
    """Yields the changes that gain most for a byte, while they fit.

    The caller makes each change before it takes the next, and `upgrades` gives those that are then still open.
    """
    while fitting := [each for each in upgrades() if each.gain_per_byte > 0 and each.extra_bytes <= spare]:
        best = max(fitting, key=lambda each: each.gain_per_byte)
        spare -= best.extra_bytes
        yield best.change
