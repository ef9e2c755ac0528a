"""Folding what a graph computes from its open sizes, as ONNX Runtime folds what it computes from constants."""

import dataclasses
import functools
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import helper

from ...compiler.ir.open_sizes import Undecided, greatest, is_open, larger, least, smaller
from . import single_node
from .open_rules import ceil_div
from .values import Node, Value

MOST_ELEMENTS = 32  # a larger tensor is no shape, and is computed as the model runs

# By operator, the inputs whose elements it only moves.
_MOVES = (
    dict.fromkeys(("Expand", "Flatten", "Reshape", "Squeeze", "Tile", "Transpose", "Unsqueeze"), slice(1))
    | dict.fromkeys(("Gather", "GatherElements", "GatherND", "Slice", "Split"), slice(1))
    | dict.fromkeys(("Pad", "ScatterElements", "ScatterND"), slice(0, 3, 2))
    | {"Concat": slice(None), "Where": slice(1, None)}
)


@dataclass(frozen=True)
class Ratio:
    """A float that was computed from sizes. Unless its denominator is a power of 2, it has been rounded once."""

    numerator: int
    denominator: int = 1

    @classmethod
    def of(cls, number: Any) -> "Ratio":
        if isinstance(number, float) and not math.isfinite(number):
            raise Undecided(f"a size meets {number}")
        if isinstance(number, float):
            return cls(*number.as_integer_ratio())
        return number if isinstance(number, Ratio) else cls(number)

    def __str__(self) -> str:
        return f"({self.numerator})/{self.denominator}"

    def _require_exact(self, other: "Ratio") -> None:
        if (self.denominator * other.denominator).bit_count() > 1:
            raise Undecided(f"floats round what is computed from {self} and {other}")

    def __add__(self, other: "Ratio") -> "Ratio":
        self._require_exact(other)
        below = max(self.denominator, other.denominator)
        return Ratio(sum(each.numerator * (below // each.denominator) for each in (self, other)), below)

    def __neg__(self) -> "Ratio":
        return Ratio(-self.numerator, self.denominator)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio") -> "Ratio":
        self._require_exact(other)
        return Ratio(self.numerator * other.numerator, self.denominator * other.denominator)

    def __truediv__(self, other: "Ratio") -> "Ratio":
        self._require_exact(other)
        above = self.numerator * other.denominator
        below = self.denominator * other.numerator
        if is_open(below):
            if above % below:
                raise Undecided(f"{above} is not always a multiple of {below}")
            return Ratio(above // below)
        return Ratio(above, below) if below > 0 else Ratio(-above, -below)

    def floor(self) -> int:
        return self.numerator // self.denominator

    def ceil(self) -> int:
        return ceil_div(self.numerator, self.denominator)  # type: ignore[no-any-return]


def _truncated(dividend: int, divisor: int) -> int:
    if not dividend % divisor:
        return dividend // divisor
    return abs(dividend) // abs(divisor) * (1 if (dividend >= 0) == (divisor >= 0) else -1)


def _equal(a: int, b: int) -> bool:
    if a != b and least(a - b) <= 0 <= greatest(a - b):
        raise Undecided(f"{a} equals {b} at only some sizes")
    return a == b


def _compared(compare: Callable[[int, int], bool]) -> Callable[[Ratio, Ratio], bool]:
    return lambda a, b: compare((a - b).numerator, 0)


def _chosen(choose: Callable[[int, int], int]) -> Callable[[Ratio, Ratio], Ratio]:
    return lambda a, b: b if choose((a - b).numerator, 0) == 0 else a


_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "Equal": _equal,
    "Greater": operator.gt,
    "GreaterOrEqual": operator.ge,
    "Less": operator.lt,
    "LessOrEqual": operator.le,
}
_ON_BOTH = {"Add": operator.add, "Mul": operator.mul, "Neg": operator.neg, "Sub": operator.sub}
_ON_INTEGERS: dict[str, Any] = _ON_BOTH | _COMPARISONS | {
    "Abs": abs,
    "Div": _truncated,
    "Max": larger,
    "Min": smaller,
    "Mod": operator.mod,
    "Relu": functools.partial(larger, 0),
    "Sign": lambda size: (size > 0) - (size < 0),
}  # fmt: skip
_ON_FLOATS: dict[str, Any] = _ON_BOTH | {name: _compared(each) for name, each in _COMPARISONS.items()} | {
    "Ceil": lambda ratio: Ratio(ratio.ceil()),
    "Div": operator.truediv,
    "Floor": lambda ratio: Ratio(ratio.floor()),
    "Max": _chosen(larger),
    "Min": _chosen(smaller),
}  # fmt: skip


def folded(graph: Any, node: Node) -> list[Value] | None:
    """The node's outputs, if it reads only sizes and constants. Raises Undecided if no expression gives them."""
    given = [each for each in node.inputs if each is not None]
    if node.domain or not all(each.is_known for each in given) or all(each.exact is None for each in given):
        return None
    if node.operator in _MOVES:
        return _moved(graph, node)
    if max(each.size for each in given) > MOST_ELEMENTS or (found := _computed(node)) is None:
        return None
    return [_as_value(graph, np.asarray(found[0], object), found[1])]


def _elements(value: Value) -> np.ndarray:
    elements = value.known.astype(object)
    return np.asarray(np.frompyfunc(Ratio.of, 1, 1)(elements), object) if value.dtype.kind == "f" else elements


def _moved(graph: Any, node: Node) -> list[Value] | None:
    """ONNX Runtime moves the elements' numbers in a table, whose first is the 0 that a Pad adds."""
    inputs = list(node.inputs)
    places = [at for at in range(len(inputs))[_MOVES[node.operator]] if inputs[at] is not None]
    others = [each for at, each in enumerate(inputs) if each is not None and at not in places]
    if any(each.array is None for each in others) or any(inputs[at].size > MOST_ELEMENTS for at in places):
        return None
    if node.get("reduction", "none") != "none":
        return None
    dtype = inputs[places[0]].dtype
    table: list[Any] = [0]
    for at in places:
        numbers = len(table) + np.arange(inputs[at].size).reshape(inputs[at].shape)
        table.extend(inputs[at].known.ravel().tolist())
        inputs[at] = graph.constant(numbers)
    numbered = dataclasses.replace(node, inputs=inputs)
    if any(
        math.prod(each or 1 for each in sizes or ()) > MOST_ELEMENTS
        for _, sizes in single_node.inferred(numbered) or ()
    ):
        return None
    results = (np.asarray(np.array(table, object)[each], object) for each in single_node.evaluated(numbered))
    return [_as_value(graph, each, dtype) for each in results]


def _computed(node: Node) -> tuple[Any, np.dtype] | None:
    name = node.operator
    x = node.inputs[0]
    is_float = x.dtype.kind == "f"
    if name == "Cast":
        dtype = helper.tensor_dtype_to_np_dtype(node.get("to"))
        return (
            (np.frompyfunc(functools.partial(_cast, dtype), 1, 1)(_elements(x)), dtype)
            if dtype.kind in "iufb"
            else None
        )
    if name in ("ReduceProd", "ReduceSum") and x.rank == 1 and not (is_float or node.get("noop_with_empty_axes")):
        reduce = np.prod if name == "ReduceProd" else np.sum
        return reduce(x.known, keepdims=bool(node.get("keepdims", 1))), x.dtype
    if name == "Pow" and x.exact is not None and (power := node.inputs[1]).array is not None and power.size == 1:
        times = power.array.item()
        is_small = times in (1, 2, 3, 4) and power.rank <= x.rank
        return (functools.reduce(np.multiply, [_elements(x)] * int(times)), x.dtype) if is_small else None
    function = (_ON_FLOATS if is_float else _ON_INTEGERS).get(name)
    if name == "Mod" and node.get("fmod") and not is_float:
        function = _remainder
    if function is None or len(node.inputs) != (2 if name in ("Max", "Min") else len(node.inputs)):
        return None
    if name in ("Div", "Mod") and any(map(_may_be_zero, _elements(node.inputs[1]).flat)):
        return None
    result = np.frompyfunc(function, len(node.inputs), 1)(*map(_elements, node.inputs))
    return result, np.dtype(bool) if name in _COMPARISONS else x.dtype


def _remainder(dividend: int, divisor: int) -> int:
    return dividend - _truncated(dividend, divisor) * divisor


def _may_be_zero(number: Any) -> bool:
    """An open divisor of 0 makes the framework raise, so any quotient will do."""
    return Ratio.of(number).numerator == 0


def _cast(dtype: np.dtype, number: Any) -> Any:
    ratio = Ratio.of(number)
    if dtype.kind == "b":
        return not _equal(ratio.numerator, 0)
    return ratio if dtype.kind == "f" else _truncated(ratio.numerator, ratio.denominator)


def _as_value(graph: Any, elements: np.ndarray, dtype: np.dtype) -> Value:
    ratios = [Ratio.of(each) for each in elements.flat]
    numerators = [each.numerator for each in ratios]
    if not is_open(*numerators):
        numbers = [each.numerator / each.denominator if dtype.kind == "f" else each.numerator for each in ratios]
        return graph.constant(np.array(numbers, dtype).reshape(elements.shape))  # type: ignore[no-any-return]
    high = 2 ** (np.finfo(dtype).nmant + 1) if dtype.kind == "f" else np.iinfo(dtype).max
    low = -high if dtype.kind == "f" else np.iinfo(dtype).min
    if any(least(each) < low or greatest(each) > high for each in numerators):
        raise Undecided(f"{dtype} does not hold {', '.join(map(str, elements.flat))} exactly")
    value: Value = graph.constant(np.array(numerators, object).reshape(elements.shape))
    if dtype != value.dtype:
        (value,) = graph.keep(graph.node("Cast", value, to=helper.np_dtype_to_tensor_dtype(dtype)))
    if any(each.denominator != 1 for each in ratios):
        denominators = np.array([each.denominator for each in ratios], dtype).reshape(elements.shape)
        (value,) = graph.keep(graph.node("Div", value, denominators))
    value.exact = elements
    return value
