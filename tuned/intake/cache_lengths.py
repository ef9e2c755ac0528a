"""Values for the inputs of an ONNX model that tell its attention how full its cache is.

Any other integer input is given 1. That is no valid length here, and the shapes of the outputs may depend on it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import onnx

from . import onnx_graph
from .data import Arrays

# The positions of a node's past, and of the lengths that it is told.
_POSITIONS = {"GroupQueryAttention": (3, 5, 6), "MultiHeadAttention": (6, 8)}


@dataclass(frozen=True)
class Length:
    usual: int
    valid: range


def lengths(model: Any, inputs: list[str], own: Arrays, shape_of: Callable[[str], Sequence[int]]) -> dict[str, Length]:
    """By input. `own` is the user's data, and `shape_of` gives the shape of any of the model's tensors."""
    sources = onnx_graph.copies(model.graph, inputs)
    found: dict[str, Length] = {}
    for node in (each for each in model.graph.node if each.op_type in _POSITIONS):
        past, *told = (node.input[at] if at < len(node.input) else "" for at in _POSITIONS[node.op_type])
        names = [sources.get(each) for each in told]
        slides = any(each.name == "sliding_window_cache" and each.i for each in node.attribute)
        if set(names) <= {None, *found} or slides:  # the lengths go on past a sliding cache's, which sets no shape
            continue
        batch, tokens = shape_of(node.input[0])[:2]
        held = shape_of(past)[2] if past else 0
        if node.op_type == "MultiHeadAttention":
            own_lengths = [Length((held - tokens) // 2, range(held - tokens + 1))]
        else:
            total = own[names[1]].item() if names[1] in own else _constant(model.graph, told[1])
            is_shared = _is_declared_alike(model.graph, past, node.output[1:2]) if total is None else total <= held
            own_lengths = _of_group_query(batch, tokens, total or held + (0 if is_shared else tokens), held)
        found = {name: each for name, each in zip(names, own_lengths, strict=True) if name} | found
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
