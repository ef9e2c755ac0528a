"""An ONNX graph: its inputs, its operators, its constants, and which inputs are indices."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx

from ..wire.errors import Refusal
from ..worker.values import MAX_FOLDED_GROWTH
from .inputs import Declared

_KEEPS_VALUES = {"Cast", "Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Expand", "Slice"}


def declared_inputs(model: Any) -> list[Declared]:
    weights = {weight.name for weight in model.graph.initializer}
    declared = []
    for each in model.graph.input:
        if each.name in weights:
            continue
        tensor = each.type.tensor_type
        if tensor.elem_type in (onnx.TensorProto.UNDEFINED, onnx.TensorProto.STRING):
            raise Refusal(
                f"Input {each.name} is not a tensor of numbers, which TVM needs. Export the model without it."
            )
        shape = [d.dim_value if d.dim_value > 0 else d.dim_param or "?" for d in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type).name
        declared.append(Declared(each.name, shape if tensor.HasField("shape") else None, dtype))
    return declared


def require_operators(model: Any, known: list[str], engine: str) -> None:
    if missing := sorted({node.op_type for node in _nodes(model.graph)} - set(known)):
        raise Refusal(
            f"Unsupported operator: {engine} cannot import {', '.join(missing)}. Export the model without "
            "it, or try another engine: metaschedule has a different importer from ansor and autotvm."
        )


def is_quantized(model: Any) -> bool:
    return any("QuantizeLinear" in node.op_type or node.op_type.startswith("QLinear") for node in _nodes(model.graph))


def weight_bytes(model: Any) -> int:
    tensors = [attribute.t for node in _nodes(model.graph) for attribute in node.attribute if attribute.HasField("t")]
    return sum(
        math.prod(tensor.dims) * onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
        for tensor in (*model.graph.initializer, *tensors)
    )


def store_repeats_once(model: Any) -> bool:
    """torch's exporter writes `torch.ones(x.shape)` out in full. Returns whether the model had such a constant."""
    changed = False
    for node in model.graph.node:
        if node.op_type != "Constant" or math.prod((tensor := node.attribute[0].t).dims) <= MAX_FOLDED_GROWTH:
            continue
        small = whole = onnx.numpy_helper.to_array(tensor)
        for axis in range(whole.ndim):
            small = first if (small == (first := small.take([0], axis))).all() else small
        if whole.size - small.size > MAX_FOLDED_GROWTH:
            parts = {f"{node.output[0]}/once": small, f"{node.output[0]}/shape": np.array(whole.shape, "int64")}
            model.graph.initializer.extend(onnx.numpy_helper.from_array(array, name) for name, array in parts.items())
            node.CopyFrom(onnx.helper.make_node("Expand", list(parts), node.output))
            changed = True
    return changed


def _nodes(graph: Any) -> Iterator[Any]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _nodes(attribute.g)


def table_sizes(model: Any) -> dict[str, int]:
    """For each input that indexes a constant table, such as an embedding, the shortest such table."""
    shapes = {weight.name: list(weight.dims) for weight in model.graph.initializer}
    source = {each.name: each.name for each in model.graph.input}
    sizes: dict[str, int] = {}
    for node in model.graph.node:
        attributes = {attribute.name: attribute for attribute in node.attribute}
        if node.op_type == "Constant" and "value" in attributes:
            shapes[node.output[0]] = list(attributes["value"].t.dims)
        elif node.op_type in _KEEPS_VALUES and node.input[0] in source:
            source[node.output[0]] = source[node.input[0]]
        elif node.op_type == "Gather" and node.input[0] in shapes and node.input[1] in source:
            size = shapes[node.input[0]][attributes["axis"].i if "axis" in attributes else 0]
            name = source[node.input[1]]
            sizes[name] = min(size, sizes.get(name, size))
    return sizes
