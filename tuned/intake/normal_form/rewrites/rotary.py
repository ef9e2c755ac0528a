"""ONNX Runtime's rotary position embeddings."""

from typing import Any

import numpy as np

from ..graph import Graph
from ..values import Node, NoNormalForm, Value
from .table import MICROSOFT, rewrites


def rotated(x: Value, cos: Value, sin: Value, is_interleaved: bool) -> Value:
    """Turns the first pairs of each head's features. `x` has four axes, and the angles broadcast over its heads."""
    graph, pairs = x.graph, cos.shape[-1]
    turning = x.part(3, 0, 2 * pairs).astype("float32")
    axis = 4 if is_interleaved else 3
    apart = turning.reshape(*x.shape[:3], *((pairs, 2) if is_interleaved else (2, pairs)))
    real, imaginary = (apart.item(axis, at) for at in (0, 1))
    cos, sin = (each.astype("float32") for each in (cos, sin))
    parts = real * cos - imaginary * sin, imaginary * cos + real * sin
    turned = graph.Concat(*(graph.Unsqueeze(each, [axis]) for each in parts), axis=axis).reshape(*turning.shape)
    result: Value = graph.Concat(turned.astype(x.dtype), x.part(3, 2 * pairs, x.shape[3]), axis=3)
    return result


def counted_from(first: Value, tokens: int) -> Value:
    """The positions, as [batch, token], of tokens that follow each other."""
    steps: Value = first.graph.arange(tokens)
    return first.astype("int64").reshape(-1, 1) + steps


def angles_at(table: Value, positions: Value) -> Value:
    """The positions of a prompt's padding may lie beyond the table."""
    return table.take(positions.at_least(0).at_most(table.shape[0] - 1), 0)


@rewrites(f"{MICROSOFT}RotaryEmbedding", f"{MICROSOFT}MRotaryEmbedding")
def rotary_embedding(graph: Graph, node: Node) -> Any:
    x, positions, *tables = node.inputs
    if node.get("is_packed_batching"):
        raise NoNormalForm("its batch is packed")
    width = node.get("rotary_embedding_dim") or 2 * tables[0].shape[1]
    heads_axis = 1 if x.rank == 4 else 2
    heads = x if x.rank == 4 else x.reshape(*x.shape[:2], node.get("num_heads") or x.shape[2] // width, -1)
    if positions.rank < 2:
        positions = counted_from(positions, heads.shape[3 - heads_axis])
    # ONNX Runtime steps through a table by the pairs that it turns, even if the table is wider.
    angles = [
        angles_at(each.reshape(-1).part(0, 0, each.shape[0] * width // 2).reshape(-1, width // 2), positions)
        for each in tables
    ]
    if node.operator == "MRotaryEmbedding":
        angles = [_by_section(node, each) * node.get("scale", 1.0) for each in angles]
    cos, sin = (graph.Unsqueeze(each, [heads_axis]) for each in angles)
    return rotated(heads, cos, sin, node.get("interleaved", 0)).reshape(*x.shape)


def _by_section(node: Node, angles: Value) -> Value:
    """Each pair of features takes its angle from one of three positions: in time, in height or in width."""
    sections = node.get("mrope_section")
    sources = np.repeat(np.arange(3), sections)
    if node.get("mrope_layout"):
        sources[:] = 0
        for source in (1, 2):
            sources[source : 3 * sections[source] : 3] = source
    return angles.item(0, 2).where(sources == 2, angles.item(0, 1).where(sources == 1, angles.item(0, 0)))
