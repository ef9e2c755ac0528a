"""Sizes that are known only at run time: polynomials in a model's open dimensions, with quotients by constants.

Arithmetic whose result no longer depends on a dimension gives a plain int, so `==` tells whether two sizes are the
same expression. An order, as by `<` or `min`, is given only if it holds for all sizes within the bounds.
"""

import ast
import functools
import math
import numbers
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

T = TypeVar("T")
Bounds = Mapping[str, tuple[int, int]]  # the least and the greatest size of each open dimension
MOST_POINTS = 2**22  # at which a size is worked out to find its own bounds

# An `Open` may stand wherever a size does, so to the type checker it is an int. At run time it is none, so that code
# which needs a fixed size fails instead of going on with a wrong one.
_Size = int if TYPE_CHECKING else object


class Undecided(ArithmeticError):
    """The answer differs from size to size."""


@dataclass(frozen=True)
class Dimension:
    name: str
    low: int
    high: int

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Quotient:
    """Rounded down. Each of the dividend's coefficients is positive and below the divisor."""

    dividend: "Open"
    divisor: int

    def __str__(self) -> str:
        return f"(({self.dividend})//{self.divisor})"


Monomial = tuple[Dimension | Quotient, ...]


def _on_sizes(method: Callable[[Any, Any], T]) -> Callable[[Any, Any], T]:
    """Leaves the operation to an operand that is no size, such as a value in a kernel."""
    cached: Callable[[Any, Any], T] = functools.lru_cache(4096)(method)
    return lambda self, other: cached(self, other) if isinstance(other, Open | numbers.Integral) else NotImplemented


@dataclass(frozen=True, repr=False)
class Open(_Size):  # type: ignore[misc,valid-type]
    terms: tuple[tuple[Monomial, int], ...]  # each with its coefficient

    def __repr__(self) -> str:
        """As `parsed` reads it."""
        parts = ["*".join(map(str, (*[count] * (count != 1 or not own), *own))) for own, count in self.terms]
        return "+".join(parts).replace("+-", "-")

    @_on_sizes
    def __add__(self, other: int) -> int:
        return _sum([*self.terms, *_terms(other)])

    @_on_sizes
    def __mul__(self, other: int) -> int:
        return _sum((own + theirs, a * b) for own, a in self.terms for theirs, b in _terms(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> int:
        return self * -1

    @_on_sizes
    def __sub__(self, other: int) -> int:
        return self + -other

    def __rsub__(self, other: int) -> int:
        return -self + other

    @_on_sizes
    def __floordiv__(self, other: int) -> int:
        if (exact := exact_quotient(self, other)) is not None:
            return exact
        if isinstance(other, Open):
            raise Undecided(f"{self} is not always a multiple of {other}")
        return _rounded_down(self, int(other)) if other > 0 else -self // -other

    def __rfloordiv__(self, other: int) -> int:
        if other:
            raise Undecided(f"{other} is not always a multiple of {self}")
        return 0

    @_on_sizes
    def __mod__(self, other: int) -> int:
        return self - self // other * other

    def __rmod__(self, other: int) -> int:
        return other - other // self * self

    def __abs__(self) -> int:
        return self if self >= 0 else -self

    @_on_sizes
    def __lt__(self, other: int) -> bool:
        if greatest(self - other) < 0:
            return True
        if least(self - other) >= 0:
            return False
        raise Undecided(f"{self} is less than {other} at only some sizes")

    @_on_sizes
    def __ge__(self, other: int) -> bool:
        return not self < other

    @_on_sizes
    def __le__(self, other: int) -> bool:
        return self < other + 1

    @_on_sizes
    def __gt__(self, other: int) -> bool:
        return not self <= other


def dimension(name: str, low: int, high: int) -> int:
    return low if low == high else _sum([((Dimension(name, low, high),), 1)])


def is_open(*sizes: int) -> bool:
    return any(isinstance(size, Open) for size in sizes)


def dimensions_of(*sizes: int) -> list[Dimension]:
    """Those that they depend on, by name."""
    found = set()
    for factor in (factor for size in sizes for own, _ in _terms(size) for factor in own):
        found.update([factor] if isinstance(factor, Dimension) else dimensions_of(factor.dividend))
    return sorted(found, key=str)


def value_at(size: int, dims: Mapping[str, Any]) -> Any:
    """The dimensions' values may be any kind of integer expression. Nothing negative is divided."""
    if not isinstance(size, Open):
        return size

    def factor_at(factor: Dimension | Quotient) -> Any:
        return dims[factor.name] if isinstance(factor, Dimension) else value_at(factor.dividend, dims) // factor.divisor

    def term_at(own: Monomial, count: int) -> Any:
        return functools.reduce(operator.mul, [*map(factor_at, own), *[count] * (count != 1 or not own)])

    return functools.reduce(operator.add, (term_at(*term) for term in size.terms))


def least(size: int) -> int:
    return _extremes(size)[0] if isinstance(size, Open) else size


def greatest(size: int) -> int:
    return _extremes(size)[1] if isinstance(size, Open) else size


def is_same(a: int, b: int) -> bool:
    """Whether they are equal at all sizes, as `n // 2` and `n - (n + 1) // 2` are, though they are spelt otherwise."""
    if not is_open(difference := a - b):
        return not difference
    dimensions = dimensions_of(difference)
    if any(value_at(difference, {each.name: getattr(each, end) for each in dimensions}) for end in ("low", "high")):
        return False
    try:
        return least(difference) == 0 == greatest(difference)
    except Undecided:
        return False


def smaller(a: int, b: int) -> int:
    """Unlike `min`, it also decides between two that are sometimes equal."""
    if least(b - a) >= 0:
        return a
    return b if b <= a else a


def larger(a: int, b: int) -> int:
    return a + b - smaller(a, b)


def exact_quotient(dividend: int, divisor: int) -> int | None:
    """None unless the dividend is that many times the divisor at all sizes."""
    if not is_open(dividend, divisor):
        return None if dividend % divisor else dividend // divisor
    (lead, scale), quotient = _terms(divisor)[0], 0
    while dividend:
        own, count = _terms(dividend)[0]
        if count % scale or Counter(lead) - Counter(own):
            return None
        term = _sum([(tuple((Counter(own) - Counter(lead)).elements()), count // scale)])
        quotient += term
        dividend -= term * divisor
    return quotient


def parsed(text: str, bounds: Bounds) -> int:
    """Raises ValueError for anything but whole numbers, these dimensions, and + - * // %."""
    operators = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.FloorDiv: "floordiv", ast.Mod: "mod"}

    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name) if name in bounds:
                return dimension(name, *bounds[name])
            case ast.UnaryOp(ast.USub(), operand):
                return -value_of(operand)
            case ast.BinOp(left, kind, right) if type(kind) in operators:
                return getattr(operator, operators[type(kind)])(value_of(left), value_of(right))
        raise ValueError(f"{text!r} is not a size in {', '.join(bounds)}")

    try:
        size: int = value_of(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ArithmeticError) as error:
        raise ValueError(f"{text!r} is not a size in {', '.join(bounds)}") from error
    return size


def _terms(size: int) -> tuple[tuple[Monomial, int], ...]:
    if isinstance(size, Open):
        return size.terms
    return (((), operator.index(size)),)


def _sum(terms: Iterable[tuple[Monomial, int]]) -> int:
    """The terms of the highest degree come first, in an order that long division can follow."""
    counts = Counter[Monomial]()
    for own, count in terms:
        counts[tuple(sorted(own, key=str))] += count
    kept = sorted((term for term in counts.items() if term[1]), key=lambda term: (-len(term[0]), *map(str, term[0])))
    return Open(tuple(kept)) if any(own for own, _ in kept) else counts[()]


def _rounded_down(dividend: int, divisor: int) -> int:
    whole = _sum((own, count // divisor) for own, count in _terms(dividend))
    rest = dividend - whole * divisor
    if least(rest) // divisor == greatest(rest) // divisor:
        return whole + least(rest) // divisor
    if (common := math.gcd(divisor, *(count for own, count in _terms(rest) if own))) > 1:
        return whole + _sum((own, count // common) for own, count in _terms(rest)) // (divisor // common)
    for own, count in _terms(rest):
        if count == 1 and len(own) == 1 and isinstance(inner := own[0], Quotient):
            others = rest - _sum([(own, 1)])
            return whole + (inner.dividend + others * inner.divisor) // (inner.divisor * divisor)
    assert isinstance(rest, Open)
    return whole + _sum([((Quotient(rest, divisor),), 1)])


@functools.lru_cache(4096)
def _extremes(size: Open) -> tuple[int, int]:
    """A size that only grows, or that is linear in a dimension, has them at that dimension's ends."""
    dimensions = dimensions_of(size)
    if len({count > 0 for own, count in size.terms if own}) == 1:
        ends = [value_at(size, {each.name: getattr(each, end) for each in dimensions}) for end in ("low", "high")]
        return min(ends), max(ends)
    curved = {
        each
        for own, _ in size.terms
        for factor in own
        for each in (
            dimensions_of(factor.dividend) if isinstance(factor, Quotient) else [factor] * (own.count(factor) > 1)
        )
    }
    points = [range(each.low, each.high + 1, 1 if each in curved else each.high - each.low) for each in dimensions]
    if math.prod(map(len, points)) > MOST_POINTS:
        raise Undecided(f"{size} takes too many values to find its bounds")
    values = value_at(size, dict(zip(map(str, dimensions), np.ix_(*points), strict=True)))
    return int(values.min()), int(values.max())
