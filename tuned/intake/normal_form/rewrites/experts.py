"""ONNX Runtime's mixtures of experts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ....compiler.ir.open_sizes import greatest
from ..graph import Graph
from ..values import Node, NoNormalForm, Value
from .packed import by_blocks, unpacked
from .table import MICROSOFT, rewrites

Select = Callable[[Value], Value]  # takes the rows of the experts that are computed from a tensor that has every one's
Layer = Callable[[Value, Select], Value]  # from [expert, token, feature] to the same
LEAST_SHARE = 1e-8  # ONNX Runtime leaves out an expert whose weight is no more, or is NaN


@rewrites(f"{MICROSOFT}MoE")
def mixture(graph: Graph, node: Node) -> Any:
    _, logits, *given, gate, _ = node.padded(8)
    if gate is not None:
        raise NoNormalForm("its experts have a third layer")

    def layer(weights: Value, bias: Value | None) -> Layer:
        return lambda x, select: _biased(x @ select(weights.transpose(0, 2, 1)).astype("float32"), bias, select)

    shares, chosen = _top(graph, node, graph.Softmax(logits.astype("float32"), axis=-1))
    if node.get("normalize_routing_weights"):
        shares = shares / graph.ReduceSum(shares, [-1])
    return _mixed(graph, node, chosen, shares, layer(*given[:2]), layer(*given[2:]))


@rewrites(f"{MICROSOFT}QMoE")
def quantized_mixture(graph: Graph, node: Node) -> Any:
    inputs = node.padded(15)
    if inputs[8] is not None or node.get("quant_type", "int") != "int":
        raise NoNormalForm("its experts have a third layer, or weights that are no integers")

    def layer(name: str, zeros: Value | None, packed: Value, scales: Value, bias: Value | None) -> Layer:
        bits = node.get(f"{name}_expert_weight_bits", node.get("expert_weight_bits", 4))
        if 8 % bits:
            raise NoNormalForm(f"its weights have {bits} bits")
        experts, columns, _ = packed.shape
        blocks = scales.size // (experts * columns)

        def apply(x: Value, select: Select) -> Value:
            def turned(each: Value) -> Value:
                return select(each.reshape(experts, columns, -1).transpose(0, 2, 1))

            centres: Value | int = 2 ** (bits - 1)
            if zeros is not None and scales.rank == 3:
                centres = unpacked(turned(zeros), bits, 1, blocks)
            elif zeros is not None:
                centres = unpacked(select(zeros), bits, 1, columns).reshape(-1, 1, columns)
            depth = x.shape[2]
            weights = by_blocks(unpacked(turned(packed), bits, 1, depth), turned(scales), centres, 1, depth // blocks)
            return _biased(x @ weights, bias, select)

        return apply

    best, chosen = _top(graph, node, inputs[1].astype("float32"))
    shares = graph.Softmax(best, axis=-1)
    if inputs[14] is not None:
        shares = graph.GatherElements(inputs[14].astype("float32"), chosen, axis=1)
        if node.get("normalize_routing_weights"):
            total = graph.ReduceSum(shares, [-1])
            shares = (shares / total).where(graph.Abs(total) > 0, 0)
        shares = shares.where(shares > LEAST_SHARE, 0)
    return _mixed(
        graph, node, chosen, shares, layer("fc1", inputs[11], *inputs[2:5]), layer("fc2", inputs[12], *inputs[5:8])
    )


def _biased(x: Value, bias: Value | None, select: Select) -> Value:
    return x if bias is None else x + select(bias).astype("float32").reshape(-1, 1, x.shape[2])


def _top(graph: Graph, node: Node, scores: Value) -> list[Value]:
    """Each token's highest scores, and the experts that have them. ONNX Runtime gives a tie to the later expert."""
    if node.get("use_sparse_mixer"):
        raise NoNormalForm("it routes with a sparse mixer")
    last = scores.shape[-1] - 1
    from_the_last = scores.take(np.arange(last, -1, -1), scores.rank - 1)
    best, places = graph.add(graph.node("TopK", from_the_last, [node.get("k", 1)], outputs=2))
    return [best, last - places]


def _mixed(graph: Graph, node: Node, chosen: Value, shares: Value, first: Layer, second: Layer) -> Value:
    """A few tokens each fetch their own experts' weights. Many go through every expert, as shapes must be fixed."""
    x, logits = node.inputs[:2]
    (tokens, count), width = chosen.shape, x.shape[-1]
    rows = x.reshape(tokens, 1, width).astype("float32")

    def through(source: Value, select: Select) -> Value:
        return second(_activated(graph, node, first(source, select)), select).reshape(-1, width)

    if greatest(chosen.size) < logits.shape[-1]:
        repeated = graph.Expand(rows, [tokens, count, width]).reshape(-1, 1, width)
        results = through(repeated, lambda each: each.take(chosen.reshape(-1), 0))
    else:
        every = through(rows.reshape(1, tokens, width), lambda each: each)
        results = every.take(chosen * tokens + graph.arange(tokens).along(0, 2), 0)
    weighted = results.reshape(tokens, count, width) * shares.reshape(tokens, count, 1)
    return graph.ReduceSum(weighted, [1]).reshape(*x.shape).astype(x.dtype)  # type: ignore[no-any-return]


def _activated(graph: Graph, node: Node, x: Value) -> Any:
    kind = node.get("activation_type", "relu")
    if kind == "gelu":
        return graph.Gelu(x, approximate="tanh")
    if kind == "silu":
        return x * graph.Sigmoid(x)
    if kind != "swiglu":
        return getattr(graph, kind.title())(x)
    gate, linear = (x.reshape(*x.shape[:2], -1, 2).item(3, at) for at in (0, 1))
    if (limit := node.get("swiglu_limit")) is not None:
        gate = gate.at_most(limit)
        linear = linear.at_least(-limit).at_most(limit)
    return gate * graph.Sigmoid(gate * node.get("activation_alpha", 1.0)) * (linear + node.get("activation_beta", 0.0))
