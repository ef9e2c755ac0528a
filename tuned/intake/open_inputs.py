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
    """Small sizes of 2 or more that differ from each other, as far as the bounds allow, so none is a special case."""
    found = dict(dims)
    taken = set[int]()
    for name, (low, high) in sorted(bounds.items(), key=lambda item: item[1][1]):
        start = max(2, low, min(dims[name], 16, high - 1))
        found[name] = next((size for size in range(start, high + 1) if size not in taken), high)
        taken.add(found[name])
    return found


def dims_to_check(dims: Dims, bounds: Bounds) -> Iterator[tuple[Dims, str | None]]:
    """The ends of each range, the sizes 0 and 1, and one in between. Each comes with the name that is at its top.

    Only one dimension is large at a time, as all at once might not fit in memory.
    """
    usual = example_dims(dict.fromkeys(dims, 0), bounds)
    usual = dims | {name: usual[name] for name in bounds}
    least = dims | {name: max(low, 1) for name, (low, _) in bounds.items()}
    yield dims | {name: low for name, (low, _) in bounds.items()}, None
    yield least, None
    for name, (low, high) in bounds.items():
        for size in range(low, max(low, 1) + 1):
            yield usual | {name: size}, None
        yield least | {name: high}, name
    between = {name: min(high, math.isqrt(max(low, 1) * high) | 1) for name, (low, high) in bounds.items()}
    yield dims | between, max(between, key=between.__getitem__)
