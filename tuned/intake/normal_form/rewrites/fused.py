"""The fused operators that ONNX Runtime's optimizers write, taken apart again."""

import dataclasses
from typing import Any

import numpy as np

from ..graph import Graph
from ..values import Node, Value
from .quantized import real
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


def _root_mean_square_norm(graph: Graph, x: Value, gain: Value, epsilon: float, axis: int = -1) -> tuple[Value, Value]:
    """Gives the result, and one over the root."""
    wide = x.astype("float32")
    root = graph.Sqrt(graph.ReduceMean(wide * wide, list(range(axis % x.rank, x.rank))) + epsilon)
    return (wide / root).astype(gain.dtype) * gain, graph.Reciprocal(root)


@rewrites("SimplifiedLayerNormalization")
def simplified_norm(graph: Graph, node: Node) -> Any:
    x, gain = node.inputs
    return _root_mean_square_norm(graph, x, gain, node.get("epsilon", 1e-5), node.get("axis", -1))


@rewrites(f"{MICROSOFT}SkipLayerNormalization", f"{MICROSOFT}SkipSimplifiedLayerNormalization")
def skip_norm(graph: Graph, node: Node) -> Any:
    """Gives the result, the mean, one over the deviation, and the sum that is normalized."""
    (x, skip, gain, *rest), epsilon = node.padded(5), node.get("epsilon", 1e-12)
    if "Simplified" in node.operator:
        total = (x + skip).plus(rest[0])
        result, inverse = _root_mean_square_norm(graph, total, gain, epsilon)
        return result, graph.Expand(np.float32(0), inverse.shape), inverse, total
    total = (x + skip).plus(rest[1])
    mean = graph.ReduceMean(total.astype("float32"), [-1])
    _, inverse = _root_mean_square_norm(graph, total.astype("float32") - mean, gain, epsilon)
    return graph.LayerNormalization(total, gain, rest[0], epsilon=epsilon), mean, inverse, total


@rewrites(f"{MICROSOFT}EmbedLayerNormalization")
def embedding_norm(graph: Graph, node: Node) -> Any:
    ids, kinds, words, places, segments, gain, shift, mask, positions = node.padded(9)
    total = words.take(ids, 0) + places.take(positions or graph.arange(ids.shape[1]), 0)
    total = total.plus(kinds and segments.take(kinds, 0))
    lengths = graph.zeros(ids.shape[:1], "int32")
    if mask is not None:
        lengths = graph.ReduceSum(graph.Equal(mask, np.int32(1)).astype("int32"), [1], keepdims=0)
    return graph.LayerNormalization(total, gain, shift, epsilon=node.get("epsilon", 1e-12)), lengths, total


@rewrites(f"{MICROSOFT}QEmbedLayerNormalization")
def quantized_embedding_norm(graph: Graph, node: Node) -> Any:
    inputs = node.padded(18)
    tables = [each and real(each, *inputs[at + 6 :: 5][:2]) for at, each in enumerate(inputs[2:7], 2)]
    plain = dataclasses.replace(node, operator="EmbedLayerNormalization", inputs=[*inputs[:2], *tables, inputs[7]])
    return embedding_norm(graph, plain)
