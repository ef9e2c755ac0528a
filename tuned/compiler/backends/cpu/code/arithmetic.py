"""The operators of formulas, on vectors. Each keeps a NaN.

exp, erf and tanh are within 4 parts in ten million, stay in their ranges, and reach the ends of them.
"""

import functools
import math
import operator
from collections.abc import Callable, Sequence

from ....ir.formulas import COMBINERS, IDENTITIES, sums_in_float64
from .llvm import Code, Operand, Value, Variable

_ROUNDER = 1.5 * 2**23 + 127  # adding it leaves a whole number in the last bits, with the bias of an exponent
_ROUNDER_BITS = 0x4B400000  # of 1.5 * 2**23
_EXP_VANISHES = -104.0
_LN2_HIGH, _LN2_LOW = 0.693359375, math.log(2) - 0.693359375
# Each is f(x) / x as a ratio of polynomials in x², fitted for the least relative error. At the limit it is past 1.
_ERF = (
    4.25,
    (1.12837914, 0.19354522, 0.0531017706, 0.00388335227, 0.000284566351, 1.98678439e-06),
    (1.0, 0.504857541, 0.115350069, 0.0152072669, 0.00118557367, 3.74202201e-05),
)
_TANH = (
    10.0,
    (0.999999979, 0.133810282, 0.00349559111, 2.06091282e-05, 1.33547189e-08),
    (1.0, 0.467143438, 0.0258769938, 0.000328563956, 7.7765831e-07),
)
_EXP = tuple(1 / math.factorial(power) for power in range(7))


def at_least(x: Value, low: Operand) -> Value:
    """One instruction, which keeps a NaN only in `x`."""
    return (x < low).select(low, x)


def at_most(x: Value, high: Operand) -> Value:
    return (x > high).select(high, x)


def _maximum(x: Value, y: Value) -> Value:
    return y.differs(y).select(y, at_least(x, y))


def _minimum(x: Value, y: Value) -> Value:
    return y.differs(y).select(y, at_most(x, y))


def rounded(product: Value) -> Value:
    """Keeps LLVM from fusing the product with a sum, after which x * x - x * x would not be 0."""
    return product.intrinsic("arithmetic.fence")


def _polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    total = x * coefficients[-1] + coefficients[-2]
    for coefficient in reversed(coefficients[:-2]):
        total = total * x + coefficient
    return total


def _exp_apart(x: Value) -> tuple[Value, Value]:
    """A factor near 1, and a float whose last bits are the biased exponent of the power of two that it goes with."""
    shifted = x * math.log2(math.e) + _ROUNDER
    whole = shifted - _ROUNDER
    return _polynomial(x - whole * _LN2_HIGH - whole * _LN2_LOW, _EXP), shifted


def _power_of_two(biased_exponent: Value) -> Value:
    return (biased_exponent << 23).as_bits("float")


def exp_in_range(x: Value) -> Value:
    """From -88, where it gives 0, to 88.3. From there to 89 it gives infinity."""
    factor, shifted = _exp_apart(x)
    return factor * _power_of_two(shifted.as_bits("i32"))


def _exp(x: Value) -> Value:
    """The power of two comes in halves, as it may lie outside a float's range where the result does not."""
    vanishes = x < _EXP_VANISHES  # such a value is not worked out, because some CPUs underflow slowly
    factor, shifted = _exp_apart(vanishes.select(0.0, at_most(x, 89.0)))
    twice_biased = shifted.as_bits("i32") + (127 - _ROUNDER_BITS)
    half = twice_biased >> 1
    return vanishes.select(0.0, factor * _power_of_two(half) * _power_of_two(twice_biased - half))


def _odd_ratio(x: Value, limit: float, above: Sequence[float], below: Sequence[float]) -> Value:
    x = at_most(at_least(x, -limit), limit)
    square = x * x
    return at_most(at_least(x * _polynomial(square, above) / _polynomial(square, below), -1.0), 1.0)


def _truth(condition: Value) -> Value:
    return condition.converted("uitofp", "float")


OPERATORS: dict[str, Callable[..., Value]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": lambda x, y: rounded(x * y),
    "divide": operator.truediv,
    "maximum": _maximum,
    "minimum": _minimum,
    "abs": lambda x: x.intrinsic("fabs"),
    "sqrt": lambda x: x.intrinsic("sqrt"),
    "round": lambda x: x.intrinsic("nearbyint"),
    "floor": lambda x: x.intrinsic("floor"),
    "ceil": lambda x: x.intrinsic("ceil"),
    "trunc": lambda x: x.intrinsic("trunc"),
    "exp": _exp,
    "sigmoid": lambda x: 1 / (exp_in_range(at_most(at_least(x * -1.0, -88.0), 89.0)) + 1.0),
    "erf": lambda x: _odd_ratio(x, *_ERF),
    "tanh": lambda x: _odd_ratio(x, *_TANH),
    "less": lambda x, y: _truth(x < y),
    "less_equal": lambda x, y: _truth(x <= y),
    "equal": lambda x, y: _truth(x.equals(y)),
    "not_equal": lambda x, y: _truth(x.differs(y)),
    "where": lambda condition, x, y: condition.differs(0.0).select(x, y),
}


class Reduction:
    """The arithmetic of one reduction, if each of its accumulators takes so many terms."""

    def __init__(self, operator: str, length: int, terms: int) -> None:
        self._operator = operator
        self._length = length
        self._kind = "double" if sums_in_float64(operator, terms) else "float"
        self.combined = OPERATORS[COMBINERS[operator]]

    def accumulator(self, code: Code, lanes: int) -> Variable:
        return Variable(code.constant(IDENTITIES[self._operator], self._kind, lanes))

    def take(self, total: Variable, term: Value) -> None:
        total.set(self.combined(total.get(), term if term.kind == self._kind else term.converted("fpext", self._kind)))

    def across_lanes(self, vector: Value) -> Value:
        while vector.lanes > 2 and vector.lanes % 2 == 0:
            half = vector.lanes // 2
            vector = self.combined(*(vector.shuffled(vector, range(start, start + half)) for start in (0, half)))
        return functools.reduce(self.combined, map(vector.lane, range(vector.lanes)))

    def result(self, total: Value) -> Value:
        total = total / self._length if self._operator == "mean" else total
        return total if total.kind == "float" else total.converted("fptrunc", "float")
