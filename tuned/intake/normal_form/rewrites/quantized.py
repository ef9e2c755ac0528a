"""Quantized operators, as arithmetic on floats that hold whole numbers.

Weights are stored in 8 bits, and widened on each run: folding that would be beyond the size bound.
"""

import dataclasses
from typing import Any

import ml_dtypes
import numpy as np
from onnx import helper

from ..graph import Graph, in_whole_bytes
from ..values import Node, Value
from .packed import as_floats, by_blocks
from .table import MICROSOFT, rewrites


def _spread(parameter: Value, x: Value, axis: int, block: int = 0) -> Value:
    """A scale or a zero point that is for the whole tensor, for each slice along an axis, or for each block."""
    if parameter.size == 1:
        return parameter.reshape()
    if block:
        return parameter.take(x.graph.arange(x.shape[axis]) / block, axis)
    return parameter.along(axis, x.rank) if parameter.rank == 1 else parameter


def centred(x: Value, zero: Value | None, axis: int = -1) -> Value:
    wide = as_floats(x)
    if zero is None or (zero.array is not None and not zero.array.any()):
        return wide
    return wide - _spread(zero, x, axis).astype("float32")


def real(x: Value, scale: Value, zero: Value | None, axis: int = -1, block: int = 0) -> Value:
    if block and scale.size > 1:
        return by_blocks(as_floats(x), scale, as_floats(zero) if zero else 0, axis % x.rank, block)
    return centred(x, zero, axis) * _spread(scale, x, axis).astype("float32")


def _rounded(steps: Value, zero: Value | None, dtype: Any = None) -> Value:
    limits = ml_dtypes.iinfo(dtype or (zero.dtype if zero else "uint8"))  # type: ignore[no-untyped-call]
    shifted: Value = steps.graph.Round(steps).plus(zero and zero.astype(steps.dtype))
    return shifted.at_least(limits.min).at_most(limits.max).astype(in_whole_bytes(np.dtype(limits.dtype)))


def _as(graph: Graph, node: Node, operator: str, *inputs: Any, without: tuple[str, ...] = ()) -> Any:
    """The operator on floats, with the node's attributes."""
    attributes = {name: each for name, each in node.attributes.items() if name not in without}
    changes: dict[str, Any] = {"inputs": list(inputs), "attributes": attributes, "domain": "", "opset": graph.opset}
    return graph.add(dataclasses.replace(node, operator=operator, **changes))[0]


@rewrites("QuantizeLinear", f"{MICROSOFT}QuantizeLinear")
def quantize(graph: Graph, node: Node) -> Any:
    (x, scale, zero), how = node.padded(3), (node.get("axis", 1), node.get("block_size", 0))
    dtype = helper.tensor_dtype_to_np_dtype(kind) if (kind := node.get("output_dtype")) else None
    if zero and zero.bits:
        dtype = np.dtype(zero.dtype.name.replace("8", str(zero.bits)))
    steps = x.astype("float32") / _spread(scale, x, *how).astype("float32")
    return _rounded(steps, zero and _spread(zero, x, *how), dtype)


@rewrites("DequantizeLinear", f"{MICROSOFT}DequantizeLinear")
def dequantize(graph: Graph, node: Node) -> Any:
    x, scale, zero = node.padded(3)
    result = real(x, scale, zero, node.get("axis", 1), node.get("block_size", 0))
    return graph.Cast(result, to=node.get("output_dtype") or scale.onnx_type)


@rewrites("MatMulInteger")
def integer_product(graph: Graph, node: Node) -> Any:
    a, b, a_zero, b_zero = node.padded(4)
    return (centred(a, a_zero, -2) @ centred(b, b_zero)).astype("int32")


@rewrites("ConvInteger")
def integer_convolution(graph: Graph, node: Node) -> Any:
    x, weight, x_zero, weight_zero = node.padded(4)
    return _as(graph, node, "Conv", centred(x, x_zero), centred(weight, weight_zero, 0)).astype("int32")


@rewrites("QLinearMatMul")
def product(graph: Graph, node: Node) -> Any:
    a, a_scale, a_zero, b, b_scale, b_zero, scale, zero = node.inputs
    a_scale, b_scale, scale = (each.astype("float32") for each in (_spread(a_scale, a, -2), b_scale, scale))
    return _rounded((centred(a, a_zero, -2) @ centred(b, b_zero)) * (a_scale * b_scale / scale), zero)


@rewrites("QLinearConv")
def convolution(graph: Graph, node: Node) -> Any:
    x, x_scale, x_zero, weight, weight_scale, weight_zero, scale, zero, bias = node.padded(9)
    operands = centred(x, x_zero), centred(weight, weight_zero, 0), bias and bias.astype("float32")
    total = _as(graph, node, "Conv", *operands)
    return _rounded(total * _spread(x_scale * weight_scale / scale, total, 1), zero)


@rewrites(f"{MICROSOFT}QGemm")
def gemm(graph: Graph, node: Node) -> Any:
    a, a_scale, a_zero, b, b_scale, b_zero, bias, scale, zero = node.padded(9)
    operands = centred(a, a_zero), centred(b, b_zero, 0 if node.get("transB") else 1), bias and bias.astype("float32")
    total, step = _as(graph, node, "Gemm", *operands, without=("alpha",)), a_scale * b_scale * node.get("alpha", 1.0)
    return total * step if scale is None else _rounded(total * (step / scale), zero, a.dtype)


@rewrites(f"{MICROSOFT}QLinearAdd", f"{MICROSOFT}QLinearMul")
def of_two(graph: Graph, node: Node) -> Any:
    inputs = node.padded(8)
    result = getattr(graph, node.operator.removeprefix("QLinear"))(real(*inputs[:3]), real(*inputs[3:6]))
    return _rounded(result / inputs[6], inputs[7], inputs[0].dtype)


@rewrites(*(f"{MICROSOFT}QLinear{name}" for name in ("Sigmoid", "LeakyRelu", "AveragePool", "GlobalAveragePool")))
@rewrites(f"{MICROSOFT}QLinearSoftmax")
def of_one(graph: Graph, node: Node) -> Any:
    x, x_scale, x_zero, scale, zero = node.padded(5)
    operand, is_last = real(x, x_scale, x_zero), node.get("channels_last")
    operand = operand.transpose(0, x.rank - 1, *range(1, x.rank - 1)) if is_last else operand
    result = _as(graph, node, node.operator.removeprefix("QLinear"), operand, without=("channels_last", "opset"))
    return _rounded((result.transpose(0, *range(2, x.rank), 1) if is_last else result) / scale, zero, x.dtype)


@rewrites(f"{MICROSOFT}QLinearConcat")
def concat(graph: Graph, node: Node) -> Any:
    scale, zero, *parts = node.inputs
    joined = _as(graph, node, "Concat", *(real(*parts[at : at + 3]) for at in range(0, len(parts), 3)))
    return _rounded(joined / scale, zero)


@rewrites(f"{MICROSOFT}QLinearWhere")
def where(graph: Graph, node: Node) -> Any:
    condition, *inputs = node.inputs
    return _rounded(real(*inputs[:3]).where(condition, real(*inputs[3:6])) / inputs[6], inputs[7])


@rewrites(f"{MICROSOFT}MatMulIntegerToFloat")
def product_to_float(graph: Graph, node: Node) -> Any:
    a, b, a_scale, b_scale, a_zero, b_zero, bias = node.padded(7)
    return ((centred(a, a_zero) @ centred(b, b_zero)) * (a_scale * b_scale)).plus(bias)


@rewrites(f"{MICROSOFT}DynamicQuantizeMatMul")
def dynamically_quantized_product(graph: Graph, node: Node) -> Any:
    a, b, b_scale, b_zero, bias = node.padded(5)
    small, scale, zero = graph.add(graph.node("DynamicQuantizeLinear", a, outputs=3))
    return ((centred(small, zero) @ centred(b, b_zero)) * (scale * b_scale)).plus(bias)
