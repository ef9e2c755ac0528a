"""What is known about each element of a tensor when a request is padded, for all of the request's lengths at once."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

ALWAYS = np.int32(2**31 - 1)


@dataclass(frozen=True)
class Known:
    """An element is `value` whenever the request is shorter than `until`, as a mask is 0 where it is padding.

    A rough one is that value plus a number of ordinary size, as a masked score is.
    """

    until: np.ndarray
    value: np.ndarray
    is_rough: np.ndarray

    def where(self, holds: np.ndarray) -> "Known":
        return dataclasses.replace(self, until=np.where(holds, self.until, 0))

    def until_equal(self, value: float) -> np.ndarray:
        return self.where((self.value == value) & ~self.is_rough).until


@dataclass(frozen=True)
class Facts:
    """Each array has the tensor's rank, and a size of 1 along the axes where it does not vary."""

    needs: np.ndarray  # the least length of a request at which the element owes nothing to the padding
    known: Known
    is_flag: bool = False  # every element is 0 or 1
    origins: frozenset[str] = frozenset()  # the inputs whose padding gives the known values
    blame: str = ""  # the node that spread the padding to every element, if one did

    @property
    def arrays(self) -> list[np.ndarray]:
        return [self.needs, self.known.until, self.known.value, self.known.is_rough]

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> "Facts":
        needs, *known = map(move, self.arrays)
        return dataclasses.replace(self, needs=needs, known=Known(*known))

    def with_rank(self, rank: int) -> "Facts":
        return self.moved(lambda array: array.reshape((1,) * (rank - array.ndim) + array.shape))


def exactly(value: np.ndarray, until: np.ndarray | np.int32 = ALWAYS) -> Known:
    return Known(np.asarray(until), np.asarray(value), np.array(False))


UNKNOWN = exactly(np.array(False), np.int32(0))


def constant(value: np.ndarray) -> Facts:
    return Facts(np.array(np.int32(0)), exactly(value)).with_rank(value.ndim)


def largest(arrays: Iterable[np.ndarray]) -> np.ndarray:
    return np.asarray(functools.reduce(np.maximum, arrays))


def longest(candidates: Sequence[Known]) -> Known:
    """For each element, the first of those that hold for the most lengths."""
    best = UNKNOWN
    for each in candidates:
        if (is_longer := compact(each.until > best.until)).any():
            pairs = zip(vars(each).values(), vars(best).values(), strict=True)
            best = Known(*(np.where(is_longer, new, old) for new, old in pairs))
    return best


def compact(array: np.ndarray) -> np.ndarray:
    """Without repeats along its axes, which is what keeps a trace cheap whatever the model's width."""
    array = np.asarray(array)
    for axis in (axis for axis, size in enumerate(array.shape) if size > 1):
        first = array.take([0], axis)
        if (first == array.take([-1], axis)).all() and (first == array).all():
            array = first
    return array


def whole_along(array: np.ndarray, axes: Iterable[int], shape: Sequence[int]) -> np.ndarray:
    """With its repeats along these axes of the tensor's shape."""
    chosen = set(axes)
    return np.broadcast_to(array, [shape[axis] if axis in chosen else size for axis, size in enumerate(array.shape)])


def reshaped(array: np.ndarray, old: Sequence[int], new: Sequence[int]) -> np.ndarray:
    """Only a run of axes that is merged or split, and along which the array varies, gets its repeats."""
    before, after = np.cumprod([1, *old]), np.cumprod([1, *new])
    cuts = np.intersect1d(before, after)
    old_runs, new_runs = np.searchsorted(cuts, before[1:]), np.searchsorted(cuts, after[1:])
    varying = {run for run, size in zip(old_runs, array.shape, strict=True) if size > 1}
    whole = whole_along(array, (axis for axis, run in enumerate(old_runs) if run in varying), old)
    return whole.reshape([size if run in varying else 1 for run, size in zip(new_runs, new, strict=True)])
