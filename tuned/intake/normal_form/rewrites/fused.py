"""The fused operators that ONNX Runtime's optimizers write, taken apart again."""

import dataclasses
from typing import Any

import numpy as np

from ..graph import Graph
from ..values import Node, Value
from .quantized import centred
from .table import MICROSOFT, rewrites


@rewrites(f"{MICROSOFT}Gelu", f"{MICROSOFT}BiasGelu", f"{MICROSOFT}FastGelu")
def gelu(graph: Graph, node: Node) -> Any:
    x, bias = node.padded(2)
    return graph.Gelu(x.plus(bias), approximate="tanh" if node.operator == "FastGelu" else "none")


@rewrites(f"{MICROSOFT}QuickGelu")
def quick_gelu(graph: Graph, node: Node) -> Any:
    (x,) = node.inputs
    return x * graph.Sigmoid(x * node.get("alpha", 1.702))


@rewrites(f"{MICROSOFT}FusedConv", f"{MICROSOFT}FusedGemm")
def with_activation(graph: Graph, node: Node) -> Any:
    own = {name: each for name, each in node.attributes.items() if not name.startswith("activation")}
    plain = dataclasses.replace(node, operator=node.operator.removeprefix("Fused"), domain="", opset=graph.opset)
    result = graph.add(dataclasses.replace(plain, inputs=node.inputs[:3], attributes=own))[0].plus(node.padded(4)[3])
    given = node.get("activation_params") or [node.get("activation_alpha"), node.get("activation_beta")]
    if (activation := node.get("activation", "Identity")) == "Clip":
        return result.at_least(given[0]).at_most(given[1])
    parameters = {name: value for name, value in zip(("alpha", "beta"), given, strict=False) if value is not None}
    return getattr(graph, activation)(result, **parameters)


@rewrites(f"{MICROSOFT}FusedMatMul")
def fused_product(graph: Graph, node: Node) -> Any:
    def operand(x: Value, name: str) -> Value:
        x = x.transpose(*range(1, x.rank - 1), 0, x.rank - 1) if node.get(f"transBatch{name}") else x
        return x.transpose(*range(x.rank - 2), x.rank - 1, x.rank - 2) if node.get(f"trans{name}") else x

    return operand(node.inputs[0], "A") @ operand(node.inputs[1], "B") * node.get("alpha", 1.0)


def _root_mean_square_norm(graph: Graph, x: Value, gain: Value, epsilon: float) -> Any:
    wide = x.astype("float32")
    return (wide / graph.Sqrt(graph.ReduceMean(wide * wide, [-1]) + epsilon)).astype(gain.dtype) * gain


@rewrites("SimplifiedLayerNormalization")
def simplified_norm(graph: Graph, node: Node) -> Any:
    x, gain = node.inputs
    is_usual = node.get("axis", -1) % x.rank == x.rank - 1
    return _root_mean_square_norm(graph, x, gain, node.get("epsilon", 1e-5)) if is_usual else None


@rewrites(f"{MICROSOFT}SkipLayerNormalization", f"{MICROSOFT}SkipSimplifiedLayerNormalization")
def skip_norm(graph: Graph, node: Node) -> Any:
    (x, skip, gain, *rest), epsilon = node.padded(5), node.get("epsilon", 1e-12)
    if "Simplified" in node.operator:
        total = (x + skip).plus(rest[0])
        return _root_mean_square_norm(graph, total, gain, epsilon), None, None, total
    total = (x + skip).plus(rest[1])
    return graph.LayerNormalization(total, gain, rest[0], epsilon=epsilon), None, None, total


@rewrites(f"{MICROSOFT}EmbedLayerNormalization")
def embedding_norm(graph: Graph, node: Node) -> Any:
    ids, kinds, words, places, segments, gain, shift, mask, positions = node.padded(9)
    total = words.take(ids, 0) + places.take(positions or np.arange(ids.shape[1]), 0)
    total = total.plus(kinds and segments.take(kinds, 0))
    lengths = graph.constant(np.zeros(ids.shape[0], "int32"))
    if mask is not None:
        lengths = graph.ReduceSum(graph.Equal(mask, np.int32(1)).astype("int32"), [1], keepdims=0)
    return graph.LayerNormalization(total, gain, shift, epsilon=node.get("epsilon", 1e-12)), lengths, total


def _heads(x: Value, count: int) -> Value:
    """From [batch, token, feature] to [batch, head, token, feature]."""
    return x if x.rank == 4 else x.reshape(*x.shape[:2], count, -1).transpose(0, 2, 1, 3)


def _is_seen(graph: Graph, mask: Value, batch: int, keys: int) -> Any:
    """A mask has each sequence's end, its end and its start, or a flag for each key or each pair of tokens."""
    if mask.rank > 1:
        return mask.reshape(batch, 1, -1, keys) > 0
    is_before_end = mask.part(0, 0, batch).along(0, 4) > np.arange(keys)
    return (
        is_before_end & ~(mask.part(0, batch, 2 * batch).along(0, 4) > np.arange(keys))
        if mask.size > batch
        else is_before_end
    )


def _attended(graph: Graph, node: Node, query: Value, key: Value, value: Value, mask: Any, bias: Any) -> Any:
    (batch, _, tokens, width), keys = query.shape, key.shape[2]
    scores = (query @ key.transpose(0, 1, 3, 2) * (node.get("scale") or width**-0.5)).plus(bias)
    if mask is not None:
        hidden = np.array(node.get("mask_filter_value", -10000.0), scores.dtype)
        scores = scores + graph.Where(_is_seen(graph, mask, batch, keys), 0 * hidden, hidden)
    if node.get("unidirectional"):
        is_later = graph.Less(np.arange(keys - tokens, keys)[:, None], np.arange(keys))
        scores = scores.where(~is_later, np.finfo(scores.dtype).min)
    return (graph.Softmax(scores, axis=-1) @ value).transpose(0, 2, 1, 3).reshape(batch, tokens, -1)


@rewrites(f"{MICROSOFT}Attention", f"{MICROSOFT}QAttention")
def self_attention(graph: Graph, node: Node) -> Any:
    if node.get("do_rotary") or node.get("past_present_share_buffer"):
        return None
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
    *given, bias, mask, extra, past_key, past_value = node.padded(8)
    if None in given or any(node.inputs[8:]):  # packed inputs, or a cache that is written in place
        return None
    width = given[0].shape[2]
    biases = [
        bias and bias.part(0, *ends) for ends in ((0, width), (width, 2 * width), (2 * width, bias and bias.size))
    ]
    biased = (each.plus(own) if each.rank == 3 else each for each, own in zip(given, biases, strict=True))
    query, key, value = (_heads(each, node.get("num_heads")) for each in biased)
    if past_key is not None:
        key, value = graph.Concat(past_key, key, axis=2), graph.Concat(past_value, value, axis=2)
    return _attended(graph, node, query, key, value, mask, extra), key, value
