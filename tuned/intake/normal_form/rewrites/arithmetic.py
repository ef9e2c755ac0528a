"""Activations, norms and reductions that an importer lacks, or computes in a way that overflows."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....compiler.ir.open_sizes import greatest, is_open, least
from ..graph import Graph, Rewrite
from ..limits import limits_of
from ..values import Node, Value
from .shapes import output_shape
from .table import REWRITES, rewrites

# An importer has each of these, but ignores an attribute or an output, or takes it for an operator of another domain.
_BY_DEFINITION = ("Attention", "Celu", "DynamicQuantizeLinear", "Gelu", "LogSoftmax", "Mish")
_ALSO_BY_DEFINITION = ("AffineGrid", "RMSNormalization", "Shrink", "ThresholdedRelu")
LONGEST_PRODUCT = 16384  # terms
_LOSSES = ("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")


@rewrites(*_BY_DEFINITION, *_ALSO_BY_DEFINITION, *_LOSSES)
def by_definition(graph: Graph, node: Node) -> Any:
    outputs = graph.inlined(node)
    return outputs and tuple(outputs)


@rewrites("Elu", "Selu", "HardSigmoid", "HardSwish", "LeakyRelu", "Softsign")
def with_float32_constants(graph: Graph, node: Node) -> Any:
    """The importers give these such constants, whatever their input's type."""
    is_wide = node.inputs[0].dtype == "float64"
    return by_definition(graph, dataclasses.replace(node, opset=graph.opset)) if is_wide else None


def _moments(graph: Graph, x: Value, axes: Sequence[int]) -> tuple[Value, Value]:
    """The mean and the variance. ONNX's definitions subtract the mean's square, which loses a large mean's digits."""
    mean = graph.ReduceMean(x, list(axes))
    return mean, graph.ReduceMean((x - mean) * (x - mean), list(axes))


def _standardized(graph: Graph, x: Value, axes: Sequence[int], epsilon: float) -> tuple[Value, Value, Value]:
    """With the mean, and the reciprocal of the deviation."""
    mean, variance = _moments(graph, x, axes)
    factor = graph.Reciprocal(graph.Sqrt(variance + epsilon))
    return (x - mean) * factor, mean, factor


def _standardized_by_groups(graph: Graph, x: Value, groups: int, epsilon: float) -> Value:
    """Each channel is averaged first, and `x` keeps its shape, so it may have its channels anywhere in memory."""
    count, channels = x.shape[:2]

    def mean(terms: Value) -> Value:
        own = graph.ReduceMean(terms, list(range(2, x.rank))) if x.rank > 2 else terms
        grouped = own.reshape(count, groups, channels // groups)
        spread: Value = graph.Expand(graph.ReduceMean(grouped, [2]), grouped.shape)
        return spread.reshape(*own.shape)

    centred = x - mean(x)
    factor: Value = graph.Reciprocal(graph.Sqrt(mean(centred * centred) + epsilon))
    return centred * factor


@rewrites("GroupNormalization")
def group_norm(graph: Graph, node: Node) -> Any:
    x, scale, bias = node.inputs
    normal = _standardized_by_groups(graph, x, node.get("num_groups"), node.get("epsilon", 1e-5))
    return normal * scale.along(1, x.rank) + bias.along(1, x.rank)


@rewrites("InstanceNormalization")
def instance_norm(graph: Graph, node: Node) -> Any:
    """torch exports a group norm as this, of a tensor that it has reshaped to have a channel for each group."""
    (x, scale, bias), epsilon = node.inputs, node.get("epsilon", 1e-5)
    groups, image = x.shape[1], x.reshaped
    is_image = image and image.is_fixed and image.rank > 2 and image.shape[0] == x.shape[0]
    if is_image and not is_open(groups, image.shape[1]) and image.shape[1] % groups == 0:
        of_channels = np.arange(image.shape[1]) // (image.shape[1] // groups)
        gain, shift = (each.take(of_channels, 0).along(1, image.rank) for each in (scale, bias))
        return (_standardized_by_groups(graph, image, groups, epsilon) * gain + shift).reshape(*x.shape)
    normal = _standardized(graph, x, range(2, x.rank), epsilon)[0]
    return normal * scale.along(1, x.rank) + bias.along(1, x.rank)


@rewrites("MeanVarianceNormalization")
def mean_variance_norm(graph: Graph, node: Node) -> Any:
    (x,) = node.inputs
    mean, variance = _moments(graph, x, node.get("axes", [0, 2, 3]))
    return (x - mean) / (graph.Sqrt(variance) + 1e-9)


@rewrites("LayerNormalization")
def layer_norm(graph: Graph, node: Node) -> Any:
    """The importers' own operator is one kernel, and takes only the usual case."""
    x, scale, bias = node.padded(3)
    is_usual = node.outputs == 1 and node.get("axis", -1) % x.rank == x.rank - 1 and x.dtype != "float64"
    if not is_usual or any(each and each.shape != x.shape[-1:] for each in (scale, bias)):
        normal, *moments = _standardized(
            graph, x, range(node.get("axis", -1) % x.rank, x.rank), node.get("epsilon", 1e-5)
        )
        return ((normal * scale).plus(bias), *moments)[: node.outputs]
    bias = bias or np.zeros(scale.shape, scale.dtype)
    return graph.plain("LayerNormalization", x, scale, bias, axis=-1, epsilon=node.get("epsilon", 1e-5))


@rewrites("BatchNormalization")
def batch_norm(graph: Graph, node: Node) -> Any:
    x, scale, bias, mean, variance = node.inputs
    epsilon, running = node.get("epsilon", 1e-5), ()
    if is_training := node.get("training_mode", 0):
        others, momentum = [0, *range(2, x.rank)], node.get("momentum", 0.9)
        found = [each.reshape(-1) for each in _moments(graph, x, others)]
        running = tuple(old * momentum + new * (1 - momentum) for old, new in zip((mean, variance), found, strict=True))
        mean, variance = found
    if x.rank == 4 and not is_training:  # TVM folds this one into the convolution before it
        return graph.plain("BatchNormalization", *node.inputs, epsilon=epsilon)
    gain = scale / graph.Sqrt(variance + epsilon)
    return ((x - mean.along(1, x.rank)) * gain.along(1, x.rank) + bias.along(1, x.rank), *running)


@rewrites("LpNormalization")
def lp_norm(graph: Graph, node: Node) -> Any:
    (x,) = node.inputs
    norm = getattr(graph, f"ReduceL{node.get('p', 2)}")(x, [node.get("axis", -1)])
    return (x / norm).where(~graph.Equal(norm, np.zeros((), x.dtype)), 0)


@rewrites("LRN")
def local_response_norm(graph: Graph, node: Node) -> Any:
    (x,), size = node.inputs, node.get("size")
    squares = graph.Pad(x * x, [(size - 1) // 2, size // 2], None, [1])
    total = graph.Sum(*(squares.part(1, first, first + x.shape[1]) for first in range(size)))
    base = total * (node.get("alpha", 1e-4) / size) + node.get("bias", 1.0)
    return x / graph.Pow(base, np.array(node.get("beta", 0.75), x.dtype))


@rewrites("Softplus")
def softplus(graph: Graph, node: Node) -> Any:
    """log(1 + t) is t, once 1 + t has lost most of t's digits."""
    (x,) = node.inputs
    tail = graph.Exp(graph.Neg(graph.Abs(x)))
    is_small = tail < np.finfo(x.dtype).eps ** (1 / 3)
    return graph.Relu(x) + (tail * (1 - tail * 0.5)).where(is_small, graph.Log(tail + 1))


@rewrites("Mul", "Div")
def with_zero(graph: Graph, node: Node) -> Any:
    """TVM folds a scalar zero away, even beside an infinity or a NaN, and refuses to divide by one."""
    if not any(not each.rank and each.dtype.kind == "f" and each.array == 0 for each in node.inputs):
        return None
    vectors = (each if each.rank else each.reshape(1) for each in node.inputs)
    return graph.plain(node.operator, *vectors).reshape(*output_shape(node))


@rewrites("IsInf")
def is_infinite(graph: Graph, node: Node) -> Any:
    (x,), signs = node.inputs, {"detect_negative": -np.inf, "detect_positive": np.inf}
    found = [graph.Equal(x, np.array(value, x.dtype)) for name, value in signs.items() if node.get(name, 1)]
    return functools.reduce(graph.Or, found) if found else graph.Expand(False, x.shape)


@rewrites("BitShift")
def shift(graph: Graph, node: Node) -> Any:
    """A processor shifts by the count modulo the width, where ONNX shifts everything out."""
    (x, count), direction = node.inputs, node.get("direction")
    last = 8 * x.dtype.itemsize - 1
    is_within = ~(count > last) & ~(count < 0)
    shifted = graph.plain("BitShift", x, count.where(is_within, last), direction=direction)
    return shifted if direction == "RIGHT" and x.dtype.kind == "i" else shifted.where(is_within, 0)


@rewrites("Mod")
def modulo(graph: Graph, node: Node) -> Any:
    """With the divisor's sign. Relay's own does not compile for vectors of integers."""
    x, divisor = node.inputs
    if node.get("fmod"):
        return None
    rest = graph.Mod(x, divisor, fmod=1)
    result = (rest + divisor).where(graph.Or((rest < 0) & (divisor > 0), (rest > 0) & (divisor < 0)), rest)
    if x.dtype.kind in "iu" and limits_of(divisor)[0] > 0:
        result.limits = (0, limits_of(divisor)[1] - 1)
    return result


@rewrites("PRelu")
def prelu(graph: Graph, node: Node) -> Any:
    x, slope = node.inputs
    return (x * slope).where(x < 0, x)


@rewrites("Clip")
def clip(graph: Graph, node: Node) -> Any:
    """As two elementwise operators, it is fused into the kernel before it."""
    x, low, high = node.padded(3)
    x = x if low is None else x.at_least(low)
    return x if high is None else x.at_most(high)


@rewrites("Sum", "Mean", "Max", "Min")
def in_pairs(graph: Graph, node: Node) -> Any:
    if node.operator in ("Max", "Min"):
        return functools.reduce(functools.partial(graph.plain, node.operator), node.inputs)
    total = functools.reduce(graph.Add, node.inputs)
    return total / len(node.inputs) if node.operator == "Mean" else total


@rewrites("Pow")
def power(graph: Graph, node: Node) -> Any:
    """TVM's takes two floats of one type."""
    x, exponent = node.inputs
    is_number = exponent.array is not None and exponent.size == 1 and exponent.rank <= x.rank
    if is_number and (times := exponent.array.item()) in (1, 2, 3, 4):
        return functools.reduce(graph.Mul, [x] * int(times))
    dtype = x.dtype if x.dtype.kind == "f" else "float64"
    return graph.plain("Pow", x.astype(dtype), exponent.astype(dtype)).astype(x.dtype)


@rewrites(*(f"Reduce{name}" for name in ("Sum", "Mean", "Max", "Min", "Prod")))
@rewrites(*(f"Reduce{name}" for name in ("L1", "L2", "LogSum", "LogSumExp", "SumSquare")))
def reduce(graph: Graph, node: Node) -> Any:
    (x, given), kind, keep = node.padded(2), node.operator.removeprefix("Reduce"), node.get("keepdims", 1)
    axes = sorted({axis % x.rank for axis in ([] if given is None else given.constant.ravel().tolist())})
    axes = axes or ([] if node.get("noop_with_empty_axes") else list(range(x.rank)))

    def over_axes(operator: str, operand: Any, keepdims: int = keep) -> Any:
        return graph.plain(operator, operand, axes, keepdims=keepdims) if axes else operand

    if kind == "LogSumExp":
        peak = over_axes("ReduceMax", x, 1)
        peak = peak.where(graph.Abs(peak) < np.inf, 0)
        return over_axes("ReduceSum", graph.Log(over_axes("ReduceSum", graph.Exp(x - peak), 1)) + peak)
    if kind in ("L1", "L2", "LogSum", "SumSquare"):
        total = over_axes("ReduceSum", graph.Abs(x) if kind == "L1" else x if kind == "LogSum" else x * x)
        return graph.Sqrt(total) if kind == "L2" else graph.Log(total) if kind == "LogSum" else total
    if kind in ("Max", "Min") and x.dtype.kind == "f":  # TVM starts from the largest finite number, not from infinity
        return over_axes(node.operator, x * 0.5) * 2
    return over_axes(node.operator, x.astype("int32") if x.dtype == bool else x).astype(x.dtype)


@rewrites("CumSum", "CumProd")
def cumulative(graph: Graph, node: Node) -> Any:
    x, axis = node.inputs[0], int(node.inputs[1].constant.item()) % node.inputs[0].rank
    length, is_sum = x.shape[axis], node.operator == "CumSum"

    def turned(value: Any) -> Any:
        return value.take(graph.arange(length - 1, -1, -1), axis) if node.get("reverse") else value

    def shifted(value: Any, by: int) -> Any:
        widths = [by, 0 if is_open(length) else -by]
        return graph.Pad(value, widths, np.array(0 if is_sum else 1, x.dtype), [axis]).part(axis, 0, length)

    x = shifted(turned(x), 1) if node.get("exclusive") else turned(x)
    if is_sum:
        x = x if least(length) else graph.Pad(x, [0, 1], None, [axis])  # TVM always writes a first element
        return turned(graph.plain("CumSum", x, np.int64(axis)).part(axis, 0, length))
    for doubling in range((greatest(length) - 1).bit_length()):
        x = x * shifted(x, 2**doubling)
    return turned(x)


@rewrites("ArgMax", "ArgMin")
def position_of_extreme(graph: Graph, node: Node) -> Any:
    """TVM's gives -1 if no value passes the one that it starts from. A NaN counts as the extreme, as in torch."""
    (x,), axis = node.inputs, node.get("axis", 0)
    is_extreme = graph.Equal(x, getattr(graph, node.operator.replace("Arg", "Reduce"))(x, [axis]))
    is_extreme = graph.Or(is_extreme, graph.IsNaN(x)) if x.dtype.kind == "f" else is_extreme
    settings = {name: node.get(name, usual) for name, usual in (("keepdims", 1), ("select_last_index", 0))}
    if settings["select_last_index"] and is_open(length := x.shape[axis]):
        turned = is_extreme.take(graph.arange(length - 1, -1, -1), axis)
        return graph.Sub(
            length - 1, graph.plain("ArgMax", turned.astype("int32"), axis=axis, keepdims=settings["keepdims"])
        )
    return graph.plain("ArgMax", is_extreme.astype("int32"), axis=axis, **settings)


@rewrites("TopK")
def top(graph: Graph, node: Node) -> Any:
    """TVM's sort puts a NaN anywhere. Frameworks take it for the largest value."""
    x, count = node.inputs
    if x.dtype.kind != "f":
        return None
    keys = x.at_most(np.finfo(x.dtype).max).where(~graph.IsNaN(x), np.inf)
    places = graph.add(dataclasses.replace(node, inputs=[keys, count], outputs=2), rewrite=False)[1]
    return graph.plain("GatherElements", x, places, axis=node.get("axis", -1) % x.rank), places


@rewrites("Hardmax")
def hardmax(graph: Graph, node: Node) -> Any:
    (x,), axis = node.inputs, node.get("axis", -1)
    positions = graph.arange(x.shape[axis]).along(axis, x.rank)
    return graph.Equal(graph.ArgMax(x, axis=axis), positions).astype(x.dtype)


@rewrites("Gemm")
def gemm(graph: Graph, node: Node) -> Any:
    a, b, bias = node.padded(3)
    product = (a.transpose(1, 0) if node.get("transA") else a) @ (b.transpose(1, 0) if node.get("transB") else b)
    alpha, beta = node.get("alpha", 1.0), node.get("beta", 1.0)
    return (product if alpha == 1 else product * alpha).plus(bias if bias is None or beta == 1 else bias * beta)


def _in_parts(graph: Graph, a: Value, b: Value) -> Any:
    """A kernel adds a product's terms one after another, so a very long one would lose its last digits."""
    starts = range(0, a.shape[-1], LONGEST_PRODUCT)
    return graph.Sum(*(a.part(-1, at, at + LONGEST_PRODUCT) @ b.part(-2, at, at + LONGEST_PRODUCT) for at in starts))


@rewrites("MatMul")
def matmul(graph: Graph, node: Node) -> Any:
    a, b = node.inputs
    if a.rank > 1 and b.rank > 1:
        is_long = not is_open(a.shape[-1]) and a.shape[-1] > 2 * LONGEST_PRODUCT
        return _in_parts(graph, a, b) if a.dtype == "float32" and is_long else None
    shape = output_shape(node)
    return ((a if a.rank > 1 else a.reshape(1, -1)) @ (b if b.rank > 1 else b.reshape(-1, 1))).reshape(*shape)


def _in_float32(rewrite: Rewrite | None) -> Rewrite:
    def widened(graph: Graph, node: Node) -> Any:
        if node.inputs[0].dtype != "float16":
            return rewrite and rewrite(graph, node)
        inputs = [each.astype("float32") if each and each.dtype == "float16" else each for each in node.inputs]
        result, *statistics = graph.add(dataclasses.replace(node, inputs=inputs))
        return result.astype("float16"), *statistics

    return widened


# Frameworks round these only at the end. Their steps would overflow or cancel in float16.
_NORMS = [f"{name}Normalization" for name in ("Instance", "Group", "Layer", "MeanVariance", "Lp")]
_ACTIVATIONS = ("Celu", "Elu", "Gelu", "HardSigmoid", "HardSwish", "Mish", "Selu", "Softplus", "Softsign")
_OTHERS = ("LRN", "LogSoftmax", "GlobalAveragePool", "CumSum")
for _name in (*_NORMS, *_ACTIVATIONS, *_OTHERS, *(name for name in REWRITES if name.startswith("Reduce"))):
    REWRITES[_name] = _in_float32(REWRITES.get(_name))
