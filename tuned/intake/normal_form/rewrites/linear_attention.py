"""ONNX Runtime's operators for language models that carry a state of a fixed size, such as gated delta networks."""

from typing import Any

import numpy as np

from ..graph import Graph
from ..open_rules import require_fixed
from ..values import Node, NoNormalForm, Value
from .control_flow import stacked
from .table import MICROSOFT, rewrites


def _require_one_state(node: Node) -> None:
    if node.get("state_window"):
        raise NoNormalForm("it keeps a window of states")


@rewrites(f"{MICROSOFT}CausalConvWithState")
def causal_convolution(graph: Graph, node: Node) -> Any:
    x, weight, bias, past = node.padded(4)
    _require_one_state(node)
    if node.get("ndim", 1) != 1 or node.get("channels_last"):
        raise NoNormalForm("its input is not [batch, channel, token]")
    batch, channels, tokens = x.shape
    dilation = node.get("dilation", 1)
    kept = (weight.shape[2] - 1) * dilation
    joined = graph.Concat(past or graph.zeros((batch, channels, kept), x.dtype), x, axis=2)
    result = graph.Conv(joined, weight, bias, group=channels, dilations=[dilation])
    is_plain = node.get("activation", "none") == "none"
    return result if is_plain else result * graph.Sigmoid(result), joined.part(2, tokens, tokens + kept)


@rewrites(f"{MICROSOFT}LinearAttention")
def linear_attention(graph: Graph, node: Node) -> Any:
    """The steps are written out. The state is [batch, head, key's feature, value's feature]."""
    query, key, value, past, decay, rate = node.padded(6)
    _require_one_state(node)
    batch, tokens, _ = query.shape
    require_fixed("the number of its steps", tokens)
    heads = node.get("kv_num_heads")
    depth = query.shape[2] // node.get("q_num_heads")
    rule = node.get("update_rule", "gated_delta")

    def by_head(x: Value, rows: int, columns: int) -> Value:
        """As [batch, token, head, rows, columns]. A head that several of the state's share is repeated."""
        own = x.astype("float32").reshape(batch, tokens, -1, 1, rows, columns)
        return graph.Expand(own, [heads // own.shape[2], 1, 1]).reshape(batch, tokens, heads, rows, columns)  # type: ignore[no-any-return]

    queries = by_head(query, max(1, node.get("q_num_heads") // heads), depth) * (node.get("scale") or depth**-0.5)
    keys = by_head(key, depth, 1)
    values = by_head(value, 1, value.shape[2] // heads)
    state = past.astype("float32") if past else graph.Expand(np.float32(0), [batch, heads, depth, values.shape[4]])
    results = []
    for token in range(tokens):
        if "gated" in rule:
            state = state * graph.Exp(by_head(decay, decay.shape[2] // heads, 1)).item(1, token)
        change = values.item(1, token)
        if "delta" in rule:
            change = (change - graph.ReduceSum(state * keys.item(1, token), [2])) * by_head(rate, 1, 1).item(1, token)
        state = state + keys.item(1, token) * change
        results.append(queries.item(1, token) @ state)
    return stacked(graph, results, 1).reshape(batch, tokens, -1).astype(query.dtype), state.astype(
        (past or query).dtype
    )


@rewrites(f"{MICROSOFT}LinearAttentionGate")
def gates(graph: Graph, node: Node) -> Any:
    x, bias, scale, rate = node.padded(4)
    return (graph.Softplus(x.astype("float32") + bias) * scale).astype(x.dtype), rate and graph.Sigmoid(rate)


@rewrites(f"{MICROSOFT}GatedRMSNorm")
def gated_norm(graph: Graph, node: Node) -> Any:
    x, gain, gate = (each.astype("float32") for each in node.inputs)
    normal = graph.SimplifiedLayerNormalization(x.reshape(-1, gain.size), gain, epsilon=node.get("epsilon", 1e-5))
    opening = graph.Sigmoid(gate) if node.get("activation") == "sigmoid" else gate * graph.Sigmoid(gate)
    return (normal.reshape(*x.shape) * opening).astype(node.inputs[0].dtype)


@rewrites(f"{MICROSOFT}GatedAdd")
def gated_sum(graph: Graph, node: Node) -> Any:
    x, y, gate = node.inputs
    return x + y * gate
