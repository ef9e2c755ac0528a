"""Constants, shapes, and operators that only relabel or repeat their input. Those that change nothing vanish."""

from typing import Any

import numpy as np
import onnx

from ....compiler.ir.open_sizes import is_open, larger
from .. import single_node, size_arithmetic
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
    return graph.Expand(fill.reshape(), node.inputs[0] if node.inputs[0].doubt else node.inputs[0].known)


@rewrites("Shape")
def shape(graph: Graph, node: Node) -> Any:
    return graph.constant(node.inputs[0].shape[node.get("start", 0) : node.get("end")])


@rewrites("Size")
def size(graph: Graph, node: Node) -> Any:
    return graph.constant(node.inputs[0].size)


@rewrites("Range")
def range_(graph: Graph, node: Node) -> Any:
    """ONNX Runtime also takes vectors of one element, and exporters write them."""
    if any(each.rank for each in node.inputs):
        return graph.Range(*(each.reshape() for each in node.inputs))
    if not node.is_open:
        return None
    start, _, step = node.inputs
    first, end, stride = (size_arithmetic.Ratio.of(each.known.item()) for each in node.inputs)
    count = larger(0, ((end - first) / stride).ceil())
    steps = (graph.plain("Range", 0, count, 1) if is_open(count) else graph.arange(count)).astype(start.dtype)
    steps = steps if step.array == 1 else steps * step
    return steps if start.array == 0 else steps + start


@rewrites("EyeLike")
def eye_like(graph: Graph, node: Node) -> Any:
    (x,) = node.inputs
    rows, columns = map(graph.arange, x.shape)
    return graph.Cast(graph.Equal(rows.along(0, 2) + node.get("k", 0), columns), to=node.get("dtype", x.onnx_type))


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
        return graph.zeros(shape, x.dtype)
    if same := next((each for each in (x, x.reshaped) if each and each.is_fixed and each.shape == shape), None):
        return same
    result = graph.plain("Reshape", x, shape, **({"allowzero": 1} if x.is_open else {}))
    result.reshaped = x if result.array is None else None
    return result


@rewrites("Expand")
def expand(graph: Graph, node: Node) -> Any:
    x, shape = node.inputs[0], output_shape(node)
    x = x.reshape(*[1] * (len(shape) - x.rank), *x.shape)
    if x.shape == shape:
        return x
    x = x.repeated or x
    result = graph.plain("Expand", x, shape)
    result.repeated = x if result.is_open else None
    return result


@rewrites("Tile")
def tile(graph: Graph, node: Node) -> Any:
    x, repeats = node.inputs
    pairs = list(zip(repeats.known.tolist(), x.shape, strict=True))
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


@rewrites("DepthToSpace")
def depth_to_space(graph: Graph, node: Node) -> Any:
    """The importers' own needs fixed sizes."""
    (x,) = node.inputs
    if not x.is_open:
        return None
    block = node.get("blocksize")
    batch, _, height, width = x.shape
    if node.get("mode") == "CRD":
        blocks = x.reshape(batch, -1, block, block, height, width).transpose(0, 1, 4, 2, 5, 3)
    else:
        blocks = x.reshape(batch, block, block, -1, height, width).transpose(0, 3, 4, 1, 5, 2)
    return blocks.reshape(batch, -1, height * block, width * block)


@rewrites("Transpose")
def transpose(graph: Graph, node: Node) -> Any:
    (x,) = node.inputs
    order = node.get("perm") or list(reversed(range(x.rank)))
    return x if order == sorted(order) else graph.plain("Transpose", x, perm=order)


@rewrites("Concat")
def concat(graph: Graph, node: Node) -> Any:
    parts = [each for each in node.inputs if not each.is_fixed or each.size] or node.inputs[:1]
    if len(parts) == 1:
        return parts[0]
    axis = node.get("axis") % parts[0].rank
    joined = graph.plain("Concat", *parts, axis=axis)
    if joined.is_open and all(each.shape[axis:] == [1] for each in parts):
        joined.coordinates = parts
    return joined
