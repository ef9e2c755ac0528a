"""Nodes that read a tensor with no elements. No kernel gets one, as TVM divides by sizes and searches their tiles."""

from typing import Any

import numpy as np

from ...compiler.ir.open_sizes import is_open, least
from . import single_node
from .values import Node, Value

_SUMS_OF_PRODUCTS = ("MatMul", "MatMulInteger", "Einsum")
_KEEP_FIRST = ("ScatterElements", "ScatterND", "TensorScatter")


def without_node(graph: Any, node: Node) -> list[Value] | None:
    """The node's outputs, if they follow from an input's being empty. Its rewrite takes care of any other."""
    if node.domain or any(isinstance(each, list) for each in node.inputs) or not any(map(_is_empty, node.inputs)):
        return None
    types = single_node.inferred(node)
    if not types or any(sizes is None or None in sizes for _, sizes in types):
        return None
    shapes: list[Any] = [sizes for _, sizes in types]
    if all(0 in shape for shape in shapes):
        return [graph.zeros(shape, dtype) for shape, (dtype, _) in zip(shapes, types, strict=True)]
    if node.operator in _KEEP_FIRST:
        return [node.inputs[0]]
    if (fill := _fill(graph, node, types[0][0])) is None:
        return None
    return [graph.Expand(fill.reshape(), list(shapes[0]))]


def at_every_size(graph: Any, node: Node, outputs: list[Value]) -> list[Value]:
    """TVM starts a sum at its first term. So where the open number of terms is 0, it leaves the result unwritten."""
    if not node.is_open or not (node.operator == "MatMul" or node.operator.startswith("Reduce")):
        return outputs
    x, (result,) = node.inputs[0], outputs
    terms = x.shape[-1] if node.operator == "MatMul" else x.size // result.size
    if not is_open(terms) or least(terms) > 0:
        return outputs
    fill = 0 if node.operator == "MatMul" else _of_nothing(graph, node).reshape()
    return [result.where(graph.constant(terms) > 0, fill)]


def _of_nothing(graph: Any, node: Node) -> Any:
    nothing = graph.constant(np.zeros(0, node.inputs[0].dtype))
    return graph.constant(single_node.evaluated(graph.node(node.operator, nothing))[0])


def _is_empty(value: Value | None) -> bool:
    return value is not None and 0 in (value.sizes or ())


def _fill(graph: Any, node: Node, dtype: np.dtype) -> Any:
    """What each element of the output is, if all are the same."""
    x = node.inputs[0]
    if node.operator in _SUMS_OF_PRODUCTS:
        return graph.constant(np.zeros((), dtype))
    if node.operator == "Pad" and _is_empty(x):
        return node.padded(3)[2] or graph.constant(np.zeros((), dtype))
    if node.operator.startswith("Reduce") and _is_empty(x):
        return _of_nothing(graph, node)
    return None
