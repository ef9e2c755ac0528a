"""The exact shapes of what a node gives if it has open sizes. ONNX's inference only passes on their names.

A rule raises unless the node is valid, and has that one shape, at all sizes within the bounds.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from ...compiler.ir.open_sizes import Undecided, exact_quotient, greatest, is_open, is_same, larger, least, smaller
from .values import Node, NoNormalForm, NotFixed, Value

Rule = Callable[[Node], Sequence[int] | None]  # gives the shape of every output, or None if ONNX infers it
RULES: dict[str, Rule] = {}
_FAR = 2**48  # exporters slice up to the greatest int64, with which sums would overflow

_UNARY = (
    "Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Cast Ceil Cos Cosh Elu Erf Exp Floor HardSigmoid HardSwish "
    "IsNaN LeakyRelu Log Neg Not Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softsign Sqrt Tan "
    "Tanh ThresholdedRelu"
)
_BROADCASTING = (
    "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less LessOrEqual Max Min Mod "
    "Mul Or Pow Sub Where Xor"
)
_OTHERS = (
    "ArgMax AveragePool BatchNormalization Concat Conv CumSum Expand Gather GatherElements GlobalAveragePool "
    "GlobalMaxPool Identity LayerNormalization MatMul MaxPool Pad Range ReduceMax ReduceMean ReduceMin ReduceProd "
    "ReduceSum Reshape Resize ScatterElements Slice Softmax TopK Transpose GRU LSTM RNN"
)
ELEMENTWISE = frozenset(f"{_UNARY} {_BROADCASTING}".split())
IMPORTED = ELEMENTWISE.union(_OTHERS.split())  # the operators that Relax gets with open sizes


def _rule(*operators: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(operators, rule))
        return rule

    return register


def require_fixed(what: str, *sizes: int) -> None:
    if opened := [size for size in sizes if is_open(size)]:
        raise NoNormalForm(f"{what} must be fixed, and is {opened[0]}")


def require_at_least(size: int, low: int, what: str) -> None:
    if least(size) < low:
        raise NoNormalForm(f"{what}, {size}, must be at least {low}, and can be {least(size)}")


def common(*sizes: int) -> int:
    """Of axes that have to agree."""
    first, *others = dict.fromkeys(sizes)
    if others:
        raise NoNormalForm(f"it needs the sizes {first} and {others[0]} to be equal")
    return first


def broadcast(*shapes: Sequence[int]) -> list[int]:
    """An open axis is never repeated, though it may be 1."""
    columns = itertools.zip_longest(*map(reversed, shapes), fillvalue=1)
    return [common(*[size for size in column if size != 1] or [1]) for column in columns][::-1]


def slice_ends(size: int, start: int, end: int, step: int) -> tuple[int, int]:
    """As Python's `slice.indices` gives them."""
    if not is_open(size, start, end):
        return slice(start, end, step).indices(size)[:2]

    def clamped(index: int) -> int:
        place = index if is_open(index) else max(-_FAR, min(_FAR, index))
        try:
            place = place + size if place < 0 else place
            return smaller(larger(place, 0), size) if step > 0 else smaller(larger(place, -1), size - 1)
        except Undecided as error:
            raise NoNormalForm(f"it cuts an axis of length {size} at {index}, which fits only some sizes") from error

    return clamped(start), clamped(end)


def ceil_div(dividend: Any, divisor: Any) -> Any:
    """Spelt as a convolution's number of windows is. The divisor is positive, and either may be an array."""
    return (dividend + divisor - 1) // divisor


def steps_between(start: int, end: int, step: int) -> int:
    """The length of Python's range."""
    return larger(0, ceil_div(end - start, step) if step > 0 else ceil_div(start - end, -step))


def slices(node: Node) -> list[tuple[int, int, int, int]]:
    """Each axis of a Slice with its start, its end and its step."""
    x, starts, ends, axes, steps = node.padded(5)
    axes = range(starts.size) if axes is None else axes.constant.tolist()
    steps = [1] * starts.size if steps is None else steps.constant.tolist()
    given = zip(axes, starts.known.tolist(), ends.known.tolist(), steps, strict=True)
    return [(axis % x.rank, *slice_ends(x.shape[axis], start, end, step), step) for axis, start, end, step in given]


def _sizes(given: Value) -> list[int]:
    sizes: list[int] = given.known.ravel().tolist()
    for size in filter(is_open, sizes):
        require_at_least(size, 0, "a size")
    return list(map(given.graph.usual_spelling, sizes))


@_rule(*_BROADCASTING.split())
def _elementwise(node: Node) -> list[int]:
    return broadcast(*(each.shape for each in node.inputs))


@_rule("Expand")
def _expand(node: Node) -> list[int]:
    return broadcast(node.inputs[0].shape, _sizes(node.inputs[1]))


@_rule("Tile")
def _tile(node: Node) -> list[int]:
    return [size * count for size, count in zip(node.inputs[0].shape, _sizes(node.inputs[1]), strict=True)]


@_rule("Reshape")
def _reshape(node: Node) -> list[int]:
    """An open size that happens to be 0 is taken as that, though ONNX may read a 0 as the input's size."""
    x, given = node.inputs
    copies = not node.get("allowzero")
    shape = [x.shape[axis] if copies and size == 0 else size for axis, size in enumerate(_sizes(given))]
    if -1 in shape and (others := -math.prod(shape)) and (rest := exact_quotient(x.size, others)) is not None:
        shape[shape.index(-1)] = rest
    if -1 in shape or not is_same(math.prod(shape), x.size):
        raise NoNormalForm(f"it reshapes {x.shape} to {shape}, which does not fit at every size")
    return shape


@_rule("Flatten")
def _flatten(node: Node) -> list[int]:
    shape = node.inputs[0].shape
    axis = node.get("axis", 1)
    return [math.prod(shape[:axis]), math.prod(shape[axis:])]


@_rule("Squeeze")
def _squeeze(node: Node) -> list[int]:
    x, given = node.padded(2)
    axes = node.get("axes") if given is None else given.constant.ravel().tolist()
    axes = axes or [axis for axis, size in enumerate(x.shape) if least(size) <= 1 <= greatest(size)]
    require_fixed("an axis that it removes", *(x.shape[axis] for axis in axes))
    return [size for axis, size in enumerate(x.shape) if axis not in axes and axis - x.rank not in axes]


@_rule("SpaceToDepth")
def _space_to_depth(node: Node) -> list[int]:
    batch, channels, *sizes = node.inputs[0].shape
    block = node.get("blocksize")
    return [batch, channels * block**2, *(size // block for size in sizes)]


@_rule("Concat")
def _concat(node: Node) -> list[int]:
    joined = node.get("axis") % node.inputs[0].rank
    columns = zip(*(each.shape for each in node.inputs), strict=True)
    return [sum(column) if axis == joined else common(*column) for axis, column in enumerate(columns)]


@_rule("Slice")
def _slice(node: Node) -> list[int]:
    shape: list[int] = node.inputs[0].shape
    for axis, *kept in slices(node):
        shape[axis] = steps_between(*kept)
    return shape


@_rule("Pad")
def _pad(node: Node) -> list[int]:
    x, pads, _, axes = node.padded(4)
    shape: list[int] = x.shape
    for axis, added in zip(range(x.rank) if axes is None else axes.constant, pads.known.reshape(2, -1).T, strict=True):
        shape[axis] += sum(added.tolist())
    return shape


@_rule("Range")
def _range(node: Node) -> list[int]:
    """Its rewrite leaves only those that count from 0."""
    start, end, step = node.inputs
    if start.constant != 0 or step.constant != 1:
        raise NotFixed
    return _sizes(end)


@_rule("MatMul")
def _matmul(node: Node) -> list[int]:
    a, b = (each.shape for each in node.inputs)
    common(a[-1], b[-2:][0])
    return [*broadcast(a[:-2], b[:-2]), *a[-2:-1], *(b[-1:] if len(b) > 1 else [])]


@_rule("Conv", "MaxPool", "AveragePool")
def _windows(node: Node) -> list[int]:
    """Their rewrites have spelt out the padding."""
    batch, channels, *sizes = node.inputs[0].shape
    if node.get("auto_pad", "NOTSET") != "NOTSET" or node.get("ceil_mode"):
        raise NotFixed
    if node.operator == "Conv":
        require_fixed("the number of channels", channels, *node.inputs[1].shape)
        channels = node.inputs[1].shape[0]
    count = len(sizes)
    kernel = node.get("kernel_shape") or node.inputs[1].shape[2:]
    pads = node.get("pads", [0] * 2 * count)
    shape = [batch, channels]
    for axis, size in enumerate(sizes):
        span = (kernel[axis] - 1) * node.get("dilations", [1] * count)[axis] + 1
        shape.append((size + pads[axis] + pads[count + axis] - span) // node.get("strides", [1] * count)[axis] + 1)
        require_at_least(shape[-1], min(1, least(size)), "the number of its windows")
    return shape


@_rule("Resize")
def _resize(node: Node) -> list[int]:
    if (sizes := node.padded(4)[3]) is None or node.get("axes") or node.get("keep_aspect_ratio_policy"):
        raise NotFixed
    return _sizes(sizes)


@_rule("ArgMax")
def _position(node: Node) -> None:
    require_at_least(node.inputs[0].shape[node.get("axis", 0)], 1, "the number that it picks from")


@_rule("TopK")
def _top(node: Node) -> list[int]:
    shape: list[int] = node.inputs[0].shape
    count = node.inputs[1].known.item()
    require_fixed("the number that it picks", count)
    require_at_least(shape[node.get("axis", -1)], count, "the number that it picks from")
    shape[node.get("axis", -1)] = count
    return shape
