"""Changes to a copy of a model that keep its meaning, and without which ONNX Runtime's outputs are no reference."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import onnx
import onnx.parser

from . import onnx_graph

FLOAT32_LEVEL = 1  # of `accuracy_level`
_DOMAIN = "tunedeck"
_HELD_ROWS = """
<domain: "tunedeck", opset_import: ["": 21]>
HeldRows <window> (cache, last) => (held) {
    zero = Constant <value_int = 0> ()
    one = Constant <value_int = 1> ()
    axis = Constant <value_int = 2> ()
    window = Constant <value_int: int = @window> ()
    by_sequence = Constant <value_ints = [-1, 1, 1, 1]> ()
    by_row = Constant <value_ints = [-1, 1]> ()
    shape = Shape(cache)
    capacity = Gather(shape, axis)
    slack = Sub(capacity, window)
    step = Add(slack, one)
    wide = Cast <to = 7> (last)
    latest = Reshape(wide, by_sequence)
    count = Add(latest, one)
    over = Sub(count, capacity)
    excess = Max(over, zero)
    padded = Add(excess, slack)
    steps = Div(padded, step)
    dropped = Mul(steps, step)
    kept = Sub(count, dropped)
    numbers = Range(zero, capacity, one)
    rows = Reshape(numbers, by_row)
    is_held = Less(rows, kept)
    nothing = CastLike(zero, cache)
    held = Where(is_held, cache, nothing)
}
"""

Change = Callable[[Any, Any, Any], None]  # of a model, at a node of one of its graphs


def needs_changes(model: Any) -> bool:
    return any(_changes(model))


def apply(model: Any) -> None:
    for change, graph, node in list(_changes(model)):
        change(model, graph, node)


def _changes(model: Any) -> Iterator[tuple[Change, Any, Any]]:
    for graph in (each for outer in (model.graph, *model.functions) for each in onnx_graph.graphs(outer)):
        for node in graph.node:
            level = _attribute(node, "accuracy_level")
            if node.op_type in ("MatMulNBits", "QMoE") and (level.i > FLOAT32_LEVEL or level.ref_attr_name):
                yield _forbid_rounding, graph, node
            if node.op_type == "MatMulNBits" and any(node.input[4:5]) and _packed_zeros(model, node):
                yield _unpack_zeros, graph, node
            if node.op_type == "DequantizeLinear" and not any(node.input[2:]) and _signed_scales(graph, node):
                yield _spell_out_zeros, graph, node
            if node.op_type == "GroupQueryAttention" and _attribute(node, "sliding_window_cache").i:
                yield _clear_unused_rows, graph, node


def _attribute(node: Any, name: str) -> Any:
    return next((each for each in node.attribute if each.name == name), onnx.AttributeProto())


def _forbid_rounding(model: Any, graph: Any, node: Any) -> None:
    """A higher level lets ONNX Runtime round a product's input, to 8 bits at most. It requires no rounding."""
    _attribute(node, "accuracy_level").CopyFrom(onnx.helper.make_attribute("accuracy_level", FLOAT32_LEVEL))


def _packed_zeros(model: Any, node: Any) -> Any:
    named = (each for each in model.graph.initializer if each.name == node.input[3])
    return next((each for each in named if each.data_type == onnx.TensorProto.UINT8), None)


def _unpack_zeros(model: Any, graph: Any, node: Any) -> None:
    """ONNX Runtime 1.32 ignores packed zero points beside `g_idx`, which it takes only for 4 bits."""
    packed = onnx.numpy_helper.to_array(_packed_zeros(model, node))
    blocks = -(-_attribute(node, "K").i // _attribute(node, "block_size").i)
    zeros = np.stack([packed & 15, packed >> 4], -1).reshape(_attribute(node, "N").i, -1)[:, :blocks]
    model.graph.initializer.append(onnx.numpy_helper.from_array(zeros, numbers := f"{node.output[0]}/numbers"))
    node.input[3] = f"{node.output[0]}/zeros"
    graph.node.insert(0, onnx.helper.make_node("CastLike", [numbers, node.input[2]], [node.input[3]]))


def _signed_scales(graph: Any, node: Any) -> Any:
    """Its scales, if it has several of them for a stored weight of int8."""
    stored = {each.name: each for each in getattr(graph, "initializer", ()) if each.name in node.input}
    weight, scales = map(stored.get, node.input[:2])
    return scales if weight and weight.data_type == onnx.TensorProto.INT8 and scales and scales.dims else None


def _spell_out_zeros(model: Any, graph: Any, node: Any) -> None:
    """ONNX Runtime 1.32 makes such a weight unsigned for exact sums, gives it a single zero, and then refuses that."""
    zeros = np.zeros(_signed_scales(graph, node).dims, "int8")
    graph.initializer.append(onnx.numpy_helper.from_array(zeros, name := f"{node.output[0]}/zeros"))
    node.input[2:] = [name]


def _clear_unused_rows(model: Any, graph: Any, node: Any) -> None:
    """ONNX Runtime leaves whatever was in memory in the rows of a sliding cache that hold no token."""
    if not any(each.domain == _DOMAIN for each in model.functions):
        model.functions.append(onnx.parser.parse_function(_HELD_ROWS))
        model.functions[-1].opset_import[0].version = max(each.version for each in model.opset_import)
        model.opset_import.add(domain=_DOMAIN, version=1)
        model.ir_version = max(model.ir_version, 8)  # the first that has functions
    window = _attribute(node, "local_window_size").i
    for at, name in enumerate(node.output[1:3], 1):
        node.output[at] = f"{name}/uncleared"
        inputs = [node.output[at], node.input[5]]
        graph.node.append(onnx.helper.make_node("HeldRows", inputs, [name], domain=_DOMAIN, window=window))
