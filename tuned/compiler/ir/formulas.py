"""Arithmetic on the elements of tensors. Every value is a float32, and a truth value is 0 or 1.

A formula has no shape of its own. Whoever holds it has one, with an axis for each stride of its reads.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .open_sizes import greatest
from .sizes import Shape

APPROXIMATED = ("exp", "erf", "tanh", "sigmoid")  # which a CPU computes by polynomials
ROUNDINGS = ("round", "floor", "ceil", "trunc")


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Read:
    tensor: int
    offset: int
    strides: Shape
    dtype: str = "float32"


@dataclass(frozen=True)
class Result:
    """What the layer has computed, in a formula that finishes it."""


@dataclass(frozen=True)
class Apply:
    operator: str
    operands: "tuple[Formula, ...]"


@dataclass(frozen=True)
class Reduce:
    """The `add`, `mean`, `maximum` or `minimum` of a row, which runs along the last axis."""

    operator: str
    operand: "Formula"
    length: int


@dataclass(frozen=True)
class Softmax:
    """Along the last axis."""

    operand: "Formula"
    length: int


@dataclass(frozen=True)
class Joined:
    """Formulas side by side along the last axis. Only the whole source of a product may be one."""

    operands: "tuple[Formula, ...]"
    sizes: Shape


Formula = Number | Read | Result | Apply | Reduce | Softmax | Joined
IDENTITIES = {"add": 0.0, "mean": 0.0, "maximum": -float("inf"), "minimum": float("inf")}
COMBINERS = {"add": "add", "mean": "add", "maximum": "maximum", "minimum": "minimum"}  # of a reduction's terms
MOST_NARROW_TERMS = 64


def sums_in_float64(operator: str, terms: int) -> bool:
    """Whether a reduction needs that, if each of its accumulators takes so many terms.

    A mean always does: a norm subtracts it, and so magnifies its last bit wherever the values are large or all alike.
    """
    return operator == "mean" or (operator == "add" and greatest(terms) > MOST_NARROW_TERMS)


def apply(operator: str, *operands: Formula | float) -> Formula:
    return Apply(operator, tuple(Number(float(each)) if isinstance(each, int | float) else each for each in operands))


def parts(formula: Formula) -> Iterator[Formula]:
    """Itself and all that is in it, operands first."""
    if isinstance(formula, Apply | Joined):
        for operand in formula.operands:
            yield from parts(operand)
    elif isinstance(formula, Reduce | Softmax):
        yield from parts(formula.operand)
    yield formula


def pieces(formula: Formula, shape: Shape) -> list[tuple[Formula, Shape]]:
    """What it joins, or else itself, each with its shape."""
    if not isinstance(formula, Joined):
        return [(formula, shape)]
    return [(each, (*shape[:-1], size)) for each, size in zip(formula.operands, formula.sizes, strict=True)]


def reads(formula: Formula) -> list[Read]:
    return list(dict.fromkeys(part for part in parts(formula) if isinstance(part, Read)))


def has_reduction(formula: Formula) -> bool:
    return any(isinstance(part, Reduce | Softmax) for part in parts(formula))


def has_rounding(formula: Formula) -> bool:
    return any(isinstance(part, Apply) and part.operator in ROUNDINGS for part in parts(formula))


def has_steps(formula: Formula) -> bool:
    """Whether a slight change of an operand may make it jump."""
    jumping = (*ROUNDINGS, "less", "less_equal")
    return any(isinstance(part, Apply) and part.operator in jumping for part in parts(formula))


def operations(formula: Formula) -> int:
    """About how many instructions it takes for one vector."""
    costs = {"exp": 12, "erf": 18, "tanh": 16, "sigmoid": 18, "divide": 4, "sqrt": 8}
    return sum(costs.get(part.operator, 1) if isinstance(part, Apply) else 1 for part in set(parts(expanded(formula))))


def changed(formula: Formula, change: Callable[[Formula], Formula]) -> Formula:
    """With `change` applied to every part, operands first."""
    if isinstance(formula, Apply):
        formula = Apply(formula.operator, tuple(changed(operand, change) for operand in formula.operands))
    elif isinstance(formula, Joined):
        formula = Joined(tuple(changed(operand, change) for operand in formula.operands), formula.sizes)
    elif isinstance(formula, Reduce | Softmax):
        formula = replace(formula, operand=changed(formula.operand, change))
    return change(formula)


def with_reads(formula: Formula, change: Callable[[Read], Formula]) -> Formula:
    return changed(formula, lambda part: change(part) if isinstance(part, Read) else part)


def expanded(formula: Formula) -> Formula:
    """With each softmax spelt out."""

    def expand(part: Formula) -> Formula:
        if not isinstance(part, Softmax):
            return part
        power = apply("exp", apply("subtract", part.operand, Reduce("maximum", part.operand, part.length)))
        return apply("divide", power, Reduce("add", power, part.length))

    return changed(formula, expand)


def guarded(formula: Formula) -> Formula:
    """With 0 in place of NaN."""
    return apply("where", apply("not_equal", formula, formula), 0, formula)


def masked(softmax: Softmax, lowest: Formula | float = -float("inf")) -> Formula:
    """With 0 for each score of -inf, so a row of those is no NaN. `lowest` is how that number is spelt."""
    return apply("where", apply("equal", softmax.operand, lowest), 0, softmax)


def dense_strides(shape: Sequence[int]) -> Shape:
    """An axis of one element always has stride 0, so that equal views have equal strides."""
    strides, step = list[int](), 1
    for size in reversed(shape):
        strides.insert(0, step if size != 1 else 0)
        step *= size
    return tuple(strides)


def merged_axes(shape: Sequence[int], strides: Sequence[int]) -> list[tuple[int, int]]:
    """The fewest (size, stride) pairs that visit the same elements in the same order."""
    merged: list[tuple[int, int]] = []
    for size, stride in zip(shape, strides, strict=True):
        if size != 1 and merged and merged[-1][1] == size * stride:
            merged[-1] = (merged[-1][0] * size, stride)
        elif size != 1:
            merged.append((size, stride))
    return merged


def offset_of(flat: Any, shape: Sequence[int], strides: Sequence[int]) -> Any:
    """Of the element that comes `flat` places after the first. That may be any kind of integer expression."""
    offset, axes = 0, merged_axes(shape, strides)
    for position, (size, stride) in reversed(list(enumerate(axes))):
        if stride:
            offset = offset + (flat % size if position else flat) * stride
        if position:
            flat = flat // size
    return offset
