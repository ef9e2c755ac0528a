"""What a model's inputs must meet for their sizes to stay open, and the sizes to export and to check it at."""

import keyword
import math
from collections.abc import Iterator, Mapping, Sequence

from .inputs import Input

Bounds = Mapping[str, Sequence[int]]
Dims = dict[str, int]


class CannotStayOpen(Exception):
    """Its message is a sentence without its full stop. The job then takes fixed shapes."""


def require_open(inputs: Sequence[Input], bounds: Bounds) -> None:
    """A build reads each dimension off an axis of an input."""
    for name in bounds:
        if not (name.isidentifier() and name.isascii()) or keyword.iskeyword(name):
            raise CannotStayOpen(f"{name!r} is not a plain name. --input NAME=batch,seq gives the axes other names")
        if not any(name in each.sizes for each in inputs):
            raise CannotStayOpen(f"no axis of an input is as long as {name}")
    if held := next((each for each in inputs if each.is_held_to_range), None):
        raise CannotStayOpen(f"the values that its attention takes for the input {held.name} depend on the sizes")


def example_dims(dims: Dims, bounds: Bounds) -> Dims:
    """Sizes like these that are no special case: not near the bottom, where a strided convolution gives one frame."""
    return _distinct(dims | {name: max(dims[name], 4 * low) for name, (low, _) in bounds.items()}, bounds)


def _distinct(dims: Dims, bounds: Bounds) -> Dims:
    """Sizes from these on that are 2 or more, below the top, and differ from each other, as far as the bounds allow."""
    found = dict(dims)
    taken = set[int]()
    for name, (low, high) in sorted(bounds.items(), key=lambda item: item[1][1]):
        start = max(2, low, min(dims[name], high - 1))
        found[name] = next((size for size in range(start, high + 1) if size not in taken), high)
        taken.add(found[name])
    return found


def dims_to_check(dims: Dims, bounds: Bounds, doubtful: Sequence[Dims]) -> Iterator[tuple[Dims, str | None]]:
    """The ends of each range, the sizes 0 and 1, the doubtful ones, and one in between.

    Each comes with a name whose size may be lowered, if it has one. Only one dimension is at its top at a time, as
    all at once might not fit in memory.
    """
    usual = _distinct(dims | dict.fromkeys(bounds, 0), bounds)
    least = dims | {name: max(low, 1) for name, (low, _) in bounds.items()}
    yield dims | {name: low for name, (low, _) in bounds.items()}, None
    yield least, None
    for name, (low, high) in bounds.items():
        for size in range(low, max(low, 1) + 1):
            yield usual | {name: size}, None
        yield least | {name: high}, name
    yield from ((usual | each, None) for each in doubtful)
    between = {name: min(high, math.isqrt(max(low, 1) * high) | 1) for name, (low, high) in bounds.items()}
    yield dims | between, max(between, key=between.__getitem__)
