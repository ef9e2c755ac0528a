"""Values for the inputs of an ONNX model that tell its attention how many tokens have come before.

Any other integer input is given 1. That is no valid length here, and the shapes of the outputs may depend on it.
"""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx

from ..wire.errors import Refusal
from . import onnx_graph
from .data import Arrays
from .inputs import Input

ShapeOf = Callable[[str], Sequence[int]]  # of any of the model's tensors
_TOLD = {"GroupQueryAttention": slice(5, 7), "MultiHeadAttention": slice(8, 9), "RotaryEmbedding": slice(1, 2)}


@dataclass(frozen=True)
class Length:
    usual: int
    valid: range


def settled(model: Any, inputs: Sequence[Input], own: Arrays, shape_of: ShapeOf) -> tuple[list[Input], Arrays]:
    """The inputs, with each such length held to what is valid, and values for those that the user's data lacks."""
    by_name = {each.name: each for each in inputs}
    highest = {each.name: each.range[1] - 1 for each in inputs if each.range}
    highest |= {name: array.item() for name, array in own.items() if array.size == 1}
    values = {}
    for name, length in _lengths(model.graph, by_name, highest, shape_of).items():
        each = by_name[name]
        low, high = each.range or (length.valid.start, length.valid.stop)
        low, high = max(low, length.valid.start), min(high, length.valid.stop)
        if low >= high:
            raise Refusal(f"At these sizes {name} cannot be within its range. Leave that out, or correct the sizes.")
        by_name[name] = dataclasses.replace(each, range=[low, high], is_held_to_range=True)
        values[name] = own.get(name, np.full(each.shape, np.clip(length.usual, low, high - 1), each.dtype))
    return list(by_name.values()), values


def _lengths(graph: Any, inputs: dict[str, Input], highest: dict[str, int], shape_of: ShapeOf) -> dict[str, Length]:
    """By input. `highest` has the values that the user has asked for."""
    sources = onnx_graph.copies(graph, inputs)
    found: dict[str, Length] = {}
    for node in (each for each in graph.node if each.domain and each.op_type in _TOLD):
        names = [sources.get(each, "") for each in node.input[_TOLD[node.op_type]]]
        slides = any(each.name == "sliding_window_cache" and each.i for each in node.attribute)
        has_each_position = node.op_type == "RotaryEmbedding" and names[0] and len(inputs[names[0]].shape) > 1
        if set(names) <= {"", *found} or slides or has_each_position:  # a length goes on past a sliding cache's
            continue
        tokens = shape_of(node.input[0])[-2]
        if node.op_type == "GroupQueryAttention":
            held = shape_of(node.input[3])[2] if node.input[3] else 0
            usual = held if _is_declared_alike(graph, node.input[3], node.output[1:2]) else held + tokens
            total = highest.get(names[1]) or _constant(graph, node.input[6]) or usual
            own = _of_group_query(shape_of(node.input[0])[0], tokens, total, held)
        else:
            room = shape_of(node.input[2])[0] if node.op_type == "RotaryEmbedding" else shape_of(node.input[6])[2]
            own = [Length((room - tokens) // 2, range(room - tokens + 1))]
        found = {name: each for name, each in zip(names, own, strict=True) if name} | found
    return found


def _of_group_query(batch: int, tokens: int, total: int, held: int) -> list[Length]:
    """Of each sequence's last position, and of the total. A cache grows to the total, unless it has room for it."""
    if batch > 1 and tokens > 1:  # ONNX Runtime takes those only as a first prompt
        total = tokens
    totals = range(tokens, held + 1) if total <= held else range(total, total + 1)
    lasts = range(0 if tokens in totals else tokens - 1, totals[-1])
    return [Length(total - 1, lasts), Length(total, totals)]


def _constant(graph: Any, name: str) -> int | None:
    tensors = [each for each in graph.initializer if each.name == name]
    tensors += [node.attribute[0].t for node in graph.node if node.op_type == "Constant" and node.output[0] == name]
    return int(onnx.numpy_helper.to_array(tensors[0]).item()) if tensors and tensors[0].data_type else None


def _is_declared_alike(graph: Any, past: str, present: Sequence[str]) -> bool:
    """Whether the model says that its cache comes out as long as it went in."""
    shapes = {each.name: each.type.tensor_type.shape.dim for each in (*graph.input, *graph.output)}
    sizes = [size.dim_value or size.dim_param for name in (past, *present) for size in shapes.get(name, [])[2:3]]
    return len(sizes) == 2 and bool(sizes[0]) and sizes[0] == sizes[1]
