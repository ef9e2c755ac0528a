"""ONNX Runtime's operators for attention in which each head has keys of its own."""

from typing import Any

import numpy as np

from ....compiler.ir.open_sizes import greatest
from ..graph import Graph
from ..values import Node, NoNormalForm, Value
from .quantized import centred
from .table import MICROSOFT, rewrites


def heads_first(x: Value) -> Value:
    """From [batch, token, head, feature] to [batch, head, token, feature], or back."""
    return x.transpose(0, 2, 1, 3)


def resized(x: Value, axis: int, length: int) -> Value:
    """Cut short along an axis, or continued with zeros."""
    result: Value = x.graph.Pad(x, [0, length - x.shape[axis]], None, [axis])
    return result


def written(past: Value | None, new: Value, start: Value, length: int) -> Value:
    """A cache of that many tokens: each sequence's past before its `start`, then the new tokens, then zeros."""
    graph, (batch, heads, tokens, width) = new.graph, new.shape
    if past is None or not past.size:
        return resized(new, 2, length)
    if start.array is not None and np.unique(start.array).size == 1:
        return resized(graph.Concat(past.part(2, 0, start.array.flat[0]), new, axis=2), 2, length)
    places = (graph.arange(length) - start).reshape(-1, 1, length, 1)
    if greatest(tokens) > 1:
        firsts = (graph.arange(batch * heads) * tokens).reshape(batch, heads, 1)
        new = new.reshape(-1, width).take(places.reshape(-1, 1, length).at_least(0).at_most(tokens - 1) + firsts, 0)
    return resized(past, 2, length).where(places < 0, new.where(places < tokens, 0) if tokens else 0)


def _heads(x: Value, count: int) -> Value:
    """From [batch, token, feature] to [batch, head, token, feature]."""
    return x if x.rank == 4 else heads_first(x.reshape(*x.shape[:2], count, -1))


def _is_seen(graph: Graph, mask: Value, batch: int, keys: int) -> Any:
    """A mask has each sequence's end, its end and its start, or a flag for each key or each pair of tokens."""
    if mask.rank > 1:
        return mask.reshape(batch, 1, -1, keys) > 0
    places = graph.arange(keys).astype(mask.dtype)
    is_before_end = mask.part(0, 0, batch).along(0, 4) > places
    return (
        is_before_end if mask.size == batch else is_before_end & ~(mask.part(0, batch, 2 * batch).along(0, 4) > places)
    )


def _attended(
    graph: Graph, node: Node, query: Value, key: Value, value: Value, mask: Any, bias: Any, start: Value | None = None
) -> Any:
    """`start` is how many keys came before the queries' own, if the keys are a buffer with room to spare."""
    (batch, _, tokens, width), keys = query.shape, key.shape[2]
    scores = (query @ key.transpose(0, 1, 3, 2) * (node.get("scale") or width**-0.5)).plus(bias)
    if mask is not None:
        hidden = np.array(node.get("mask_filter_value", -10000.0), scores.dtype)
        scores = scores + graph.Where(_is_seen(graph, mask, batch, keys), 0 * hidden, hidden)
    if node.get("unidirectional"):
        places = graph.arange(tokens).along(0, 2)
        is_later = graph.Less(places + (keys - tokens) if start is None else start + places, graph.arange(keys))
        scores = scores.where(~is_later, np.finfo(scores.dtype).min)
    if start is not None:
        scores = scores.where(start + tokens > graph.arange(keys), -np.inf)
    return (graph.Softmax(scores, axis=-1) @ value).transpose(0, 2, 1, 3).reshape(batch, tokens, -1)


@rewrites(f"{MICROSOFT}Attention", f"{MICROSOFT}QAttention")
def self_attention(graph: Graph, node: Node) -> Any:
    if node.get("do_rotary") or node.get("past_present_share_buffer"):
        raise NoNormalForm("it has options that are for GPUs")
    if node.operator == "QAttention":
        x, weight, bias, scale, weight_scale, mask, zero, weight_zero, past = node.padded(9)
        projected, extra = (centred(x, zero) @ centred(weight, weight_zero)) * (scale * weight_scale) + bias, None
    else:
        x, weight, bias, mask, past, extra = node.padded(6)
        projected = (x @ weight).plus(bias)
    sizes = node.get("qkv_hidden_sizes", [weight.shape[1] // 3] * 3)
    parts = graph.add(graph.node("Split", projected, sizes, axis=2, outputs=3))
    query, *cached = (_heads(each, node.get("num_heads")) for each in parts)
    if past is not None:
        cached = [graph.Concat(past.item(0, at), each, axis=2) for at, each in enumerate(cached)]
    result = _attended(graph, node, query, cached[0], cached[1], mask, extra)
    return (
        (result, graph.Concat(*(graph.Unsqueeze(each, [0]) for each in cached), axis=0)) if node.outputs > 1 else result
    )


@rewrites(f"{MICROSOFT}MultiHeadAttention")
def attention(graph: Graph, node: Node) -> Any:
    *given, bias, mask, extra, past_key, past_value, count, beams = node.padded(10)
    if beams is not None or node.outputs > 3:
        raise NoNormalForm("it follows beams, or gives its scores")
    width = given[0].shape[2]
    biases = [
        bias and bias.part(0, *ends) for ends in ((0, width), (width, 2 * width), (2 * width, bias and bias.size))
    ]
    biased = (each.plus(own) if each.rank == 3 else each for each, own in zip(given, biases, strict=True))
    query, key, value = (_heads(each, node.get("num_heads")) for each in biased)
    if past_key is not None and count is not None:  # a buffer that is written in place
        start, length = count.astype("int64").reshape(1, 1), past_key.shape[2]
        key, value = (
            written(past, new, start, length).where(start + new.shape[2] > graph.arange(length).along(0, 2), past)
            for past, new in ((past_key, key), (past_value, value))
        )
        mask = mask and (resized(mask, mask.rank - 1, length) if mask.rank > 1 else mask)
        return _attended(graph, node, query, key, value, mask, extra and resized(extra, 3, length), start), key, value
    if past_key is not None:
        key, value = graph.Concat(past_key, key, axis=2), graph.Concat(past_value, value, axis=2)
    return _attended(graph, node, query, key, value, mask, extra), key, value
