"""Constants, shapes, and operators that only relabel or repeat their input. Those that change nothing vanish."""

from typing import Any

import numpy as np
import onnx

from .. import single_node
from ..graph import Graph
from ..values import Node, NotFixed
from .table import rewrites


def output_shape(node: Node) -> list[int]:
    sizes = types[0][1] if (types := single_node.inferred(node)) else None
    if sizes is None or None in sizes:
        raise NotFixed
    return [size or 0 for size in sizes]


@rewrites("Constant")
def constant(graph: Graph, node: Node) -> Any:
    ((name, _),) = node.attributes.items()
    if name == "value":
        return graph.tensor(node.get(name))
    return graph.constant(np.array(node.get(name), "float32" if "float" in name else "int64"))


@rewrites("ConstantOfShape")
def constant_of_shape(graph: Graph, node: Node) -> Any:
    fill = graph.tensor(node.get("value")) if node.get("value") else graph.constant(np.float32(0))
    return graph.Expand(fill.reshape(), node.inputs[0].constant)


@rewrites("Shape")
def shape(graph: Graph, node: Node) -> Any:
    return graph.constant(node.inputs[0].shape[node.get("start", 0) : node.get("end")])


@rewrites("Size")
def size(graph: Graph, node: Node) -> Any:
    return graph.constant(node.inputs[0].size)


@rewrites("Range")
def range_(graph: Graph, node: Node) -> Any:
    """ONNX Runtime also takes vectors of one element, and exporters write them."""
    return graph.Range(*(each.reshape() for each in node.inputs)) if any(each.rank for each in node.inputs) else None


@rewrites("EyeLike")
def eye_like(graph: Graph, node: Node) -> Any:
    (x,) = node.inputs
    rows, columns = (np.arange(each) for each in x.shape)
    return graph.Cast(graph.Equal(rows[:, None] + node.get("k", 0), columns), to=node.get("dtype", x.onnx_type))


@rewrites("Identity")
def identity(graph: Graph, node: Node) -> Any:
    return (node.inputs[0],)


@rewrites("Dropout")
def dropout(graph: Graph, node: Node) -> Any:
    x, ratio, training = node.padded(3)
    if training is not None and training.constant.any() and (ratio is None or ratio.constant.any()):
        return None
    return (x, graph.Expand(np.array(True), x.shape)) if node.outputs > 1 else x


@rewrites("Cast", "CastLike")
def cast(graph: Graph, node: Node) -> Any:
    x = node.inputs[0]
    kind = node.get("to") or node.inputs[1].onnx_type
    kind = onnx.TensorProto.FLOAT if kind == onnx.TensorProto.BFLOAT16 else kind
    if kind == x.onnx_type:
        return x
    if kind == onnx.TensorProto.BOOL:  # TVM keeps only the lowest bit of some types
        return ~graph.Equal(x, np.zeros((), x.dtype))
    return graph.plain("Cast", x, to=kind)


@rewrites("Reshape", "Flatten", "Squeeze", "Unsqueeze")
def reshape(graph: Graph, node: Node) -> Any:
    x, shape = node.inputs[0], output_shape(node)
    if not all(shape):
        return graph.constant(np.zeros(shape, x.dtype))
    return x if x.shape == shape else graph.plain("Reshape", x, shape)


@rewrites("Expand")
def expand(graph: Graph, node: Node) -> Any:
    x, shape = node.inputs[0], output_shape(node)
    x = x.reshape(*[1] * (len(shape) - x.rank), *x.shape)
    return x if x.shape == shape else graph.plain("Expand", x, shape)


@rewrites("Tile")
def tile(graph: Graph, node: Node) -> Any:
    x, repeats = node.inputs
    pairs = list(zip(repeats.constant.tolist(), x.shape, strict=True))
    if all(count == 1 for count, _ in pairs):
        return x
    apart = x.reshape(*(each for _, size in pairs for each in (1, size)))
    return graph.Expand(apart, [each for pair in pairs for each in pair]).reshape(*output_shape(node))


@rewrites("SpaceToDepth")
def space_to_depth(graph: Graph, node: Node) -> Any:
    (x,), block = node.inputs, node.get("blocksize")
    blocks = x.reshape(*x.shape[:2], x.shape[2] // block, block, x.shape[3] // block, block)
    order = (0, 1, 3, 5, 2, 4) if node.get("mode") == "CRD" else (0, 3, 5, 1, 2, 4)
    return blocks.transpose(*order).reshape(*output_shape(node))


@rewrites("Transpose")
def transpose(graph: Graph, node: Node) -> Any:
    (x,) = node.inputs
    order = node.get("perm") or list(reversed(range(x.rank)))
    return x if order == sorted(order) else graph.plain("Transpose", x, perm=order)


@rewrites("Concat")
def concat(graph: Graph, node: Node) -> Any:
    parts = [each for each in node.inputs if not each.is_fixed or each.size] or node.inputs[:1]
    return parts[0] if len(parts) == 1 else graph.plain("Concat", *parts, axis=node.get("axis") % parts[0].rank)
