"""The least and the greatest value that a tensor of integers can have. An index that is shown to fit needs no check."""

import contextlib
import itertools
import operator
from collections.abc import Callable

import numpy as np

from ...compiler.ir.open_sizes import Undecided, greatest, larger, least, smaller
from .values import Node, Value

Limits = tuple[int, int]
_LARGEST_BESIDE_OPEN = 2**31  # the bounds of open sizes are worked out in int64

# By operator, the inputs whose values it passes on.
_MOVES = (
    dict.fromkeys(("Cast", "Expand", "Identity", "Reshape", "Slice", "Transpose"), slice(1))
    | dict.fromkeys(("Gather", "GatherElements", "GatherND", "ReduceMax", "ReduceMin"), slice(1))
    | {"Concat": slice(None), "Pad": slice(0, None, 2), "Where": slice(1, None)}
)
_MONOTONIC: dict[str, Callable[[int, int], int]] = {
    "Add": operator.add,
    "Max": larger,
    "Min": smaller,
    "Mul": operator.mul,
    "Sub": operator.sub,
}


def limits_of(value: Value) -> Limits:
    """As numbers that hold at all sizes."""
    low, high = open_limits_of(value)
    return least(low), greatest(high)


def open_limits_of(value: Value) -> Limits:
    """They may be open sizes, as those of a tensor's positions are."""
    if value.array is not None and value.array.size:
        return int(value.array.min()), int(value.array.max())
    if value.exact is not None:
        return _around(list(value.exact.flat))
    return value.limits or _of_type(value.dtype)


def of_output(node: Node, position: int, output: Value) -> Limits | None:
    """None if nothing is known, or if it may overflow."""
    if output.dtype.kind not in "iu" or node.domain:
        return None
    if node.operator == "Range" and output.is_open:
        return 0, output.size - 1
    try:
        found = _ends(node, position, output, open_limits_of)
    except ArithmeticError:
        found = _ends(node, position, output, limits_of)
    lowest, highest = _of_type(output.dtype)
    return _around(found) if found and all(lowest <= least(end) and greatest(end) <= highest for end in found) else None


def _around(ends: list[int]) -> Limits:
    """The ends that are the least and the greatest at all sizes, or else numbers."""
    low = min(ends, key=lambda end: (least(end), greatest(end)))
    high = max(ends, key=lambda end: (greatest(end), least(end)))
    with contextlib.suppress(Undecided):
        if all(low <= end <= high for end in ends):
            return low, high
    return least(low), greatest(high)


def _of_type(dtype: np.dtype) -> Limits:
    return (0, 1) if dtype.kind == "b" else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def _ends(node: Node, position: int, output: Value, limits: Callable[[Value], Limits]) -> list[int] | None:
    """Numbers among which are the least and the greatest."""
    name = node.operator
    first = next(iter(node.inputs), None)
    if first is None:
        return None
    if first.is_fixed and (name == "ArgMax" or (name, position) == ("TopK", 1)):
        return [0, first.shape[node.get("axis", 0 if name == "ArgMax" else -1)] - 1]
    if first.is_fixed and name == "NonZero":
        return [0, max(map(greatest, first.shape), default=1) - 1]
    operands = node.inputs[_MOVES.get(name, slice(2))]
    if not all(each and each.dtype.kind in "iub" for each in operands):
        return None
    if any(abs(end) > _LARGEST_BESIDE_OPEN for each in operands for end in limits_of(each)):
        limits = limits_of
    if name in _MOVES:
        return [end for each in operands for end in limits(each)]
    if name in _MONOTONIC and len(node.inputs) == 2:
        return list(itertools.starmap(_MONOTONIC[name], itertools.product(*map(limits, operands))))
    if name == "Div" and (divisors := limits_of(operands[1]))[0] > 0:
        return [abs(a) // b * (1 if a > 0 else -1) for a in limits(first) for b in divisors]
    is_sum = name == "ReduceSum" or (name == "CumSum" and operands[1].array is not None)
    if is_sum and first.is_fixed and output.is_fixed and output.size:
        terms = first.shape[operands[1].constant.item()] if name == "CumSum" else first.size // output.size
        return [end * count for end in limits(first) for count in (1, terms)]
    return None
