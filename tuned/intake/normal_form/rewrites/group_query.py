"""ONNX Runtime's GroupQueryAttention, with its cache of keys and values.

Each sequence of a batch has a length of its own, which may come with the data. A count of tokens is an int64 of shape
[batch or 1, 1]. Only the length of the cache that comes out has to be fixed.
"""

from typing import Any

import numpy as np

from ....compiler.ir.open_sizes import greatest, is_open, larger
from ..graph import Graph
from ..values import Node, NoNormalForm, Value
from .attention import heads_first, resized, written
from .rotary import angles_at, counted_from, rotated
from .table import MICROSOFT, rewrites

_BEFORE_SOFTMAX = 1  # of `qk_output`


@rewrites(f"{MICROSOFT}GroupQueryAttention")
def group_query_attention(graph: Graph, node: Node) -> Any:
    past_key, past_value, last, total = node.padded(7)[3:]
    if past_key is not None and past_key.dtype != node.inputs[0].dtype:
        raise NoNormalForm("its cache is quantized")
    query, key, value = apart(node)
    tokens = query.shape[1]
    end = last.astype("int64").reshape(-1, 1) + 1
    start = _start(graph, node, end, tokens)
    if node.get("do_rotary"):
        query, key = _with_positions(node, start, query, key)
    pairs = [(past, heads_first(new)) for past, new in ((past_key, key), (past_value, value))]
    if node.get("sliding_window_cache"):
        return _with_windowed_cache(graph, node, query, pairs, start, end)
    held = 0 if past_key is None else past_key.shape[2]
    if total.is_known:
        used = total.known.item()
        length = larger(held, used)
    elif graph.is_open:
        raise NoNormalForm("the length of its cache depends on the data")
    else:
        length = used = node.expected[1][2] if 1 in node.expected else held + key.shape[1]
    cached = [written(past, new, start if key.size else end, length) for past, new in pairs]
    keys, values = (each.part(2, 0, used) for each in cached)
    result, scores = _attended(graph, node, query, keys, values, start, end)
    return result, *cached, scores


def apart(node: Node) -> list[Value]:
    """The queries, keys and values, each as [batch, token, head, feature]."""
    query, key, value = node.padded(3)
    heads, groups = node.get("num_heads"), node.get("kv_num_heads")
    if key is None:
        packed = query.reshape(*query.shape[:2], heads + 2 * groups, -1)
        return [packed.part(2, *ends) for ends in ((0, heads), (heads, -groups), (-groups, packed.shape[2]))]
    width = query.shape[2] // heads
    return [each.reshape(*each.shape[:2], each.shape[2] // width, width) for each in (query, key, value)]


def _start(graph: Graph, node: Node, end: Value, tokens: int) -> Value:
    """How many tokens came before these. A first prompt starts at 0, and is padded at its end."""
    total: Value = node.inputs[6]
    counts: Value | None = node.padded(17)[16]
    if counts is not None:
        return end - counts.astype("int64").reshape(-1, 1)
    zero = graph.constant(np.zeros((1, 1), "int64"))
    if total.is_known and total.known.item() == tokens:
        return zero
    if total.array is not None and not is_open(tokens):
        return end - tokens
    return (end - tokens).where(total.reshape() > tokens, zero)


def _with_positions(node: Node, start: Value, query: Value, key: Value) -> tuple[Value, Value]:
    total, cos, sin, given = node.padded(10)[6:]
    tokens = query.shape[1]
    positions = counted_from(start, tokens)
    if given is not None:  # of a first prompt's, only the very first counts
        from_first = counted_from(given.reshape(-1).part(0, 0, 1), tokens)
        positions = given.part(1, 0, tokens).where(total.reshape() > tokens, from_first)
    cos, sin = (query.graph.Unsqueeze(angles_at(each, positions), [2]) for each in (cos, sin))
    is_interleaved = node.get("rotary_interleaved", 0)
    return rotated(query, cos, sin, is_interleaved), rotated(key, cos, sin, is_interleaved) if key.size else key


def _with_windowed_cache(
    graph: Graph, node: Node, query: Value, pairs: list[tuple[Value, Value]], start: Value, end: Value
) -> Any:
    """The cache holds the latest tokens from its first row on. When it is full, it drops those outside the window."""
    if node.padded(11)[10] is not None:
        raise NoNormalForm("it has both a bias and a cache that slides")
    batch, groups, capacity, width = pairs[0][0].shape
    length = capacity + query.shape[1]
    step: int = capacity - node.get("local_window_size") + 1

    def dropped(count: Value) -> Value:
        return ((count - capacity).at_least(0) + (step - 1)) / step * step

    before, after = dropped(start), dropped(end)
    staged = [written(past, new, start - before, length) for past, new in pairs]
    result, _ = _attended(graph, node, query, staged[0], staged[1], start - before, end - before)
    rows = counted_from(after - before, capacity).at_least(0).at_most(length - 1).reshape(-1, 1, capacity)
    rows = rows + (graph.arange(batch * groups) * length).reshape(batch, groups, 1)
    is_held = (end - after > graph.arange(capacity)).reshape(-1, 1, capacity, 1)
    return result, *(each.reshape(-1, width).take(rows, 0).where(is_held, 0) for each in staged)


def _attended(
    graph: Graph, node: Node, query: Value, key: Value, value: Value, start: Value, end: Value
) -> tuple[Value, Value | None]:
    """Gives the result, and the scores if they are an output.

    The heads that share a key become more queries of one head, so that no key is repeated.
    """
    (batch, tokens, heads, width), (_, groups, keys, _) = query.shape, key.shape
    bias, sinks = node.padded(12)[10:]
    rows = heads // groups * tokens

    def grouped(x: Value) -> Value:
        """From [batch or 1, head or 1, token or 1, any]."""
        whole = graph.Expand(x.astype("float32"), [1, heads if x.shape[1] > 1 else heads // groups, tokens, 1])
        return whole.reshape(x.shape[0], -1, rows, x.shape[3])  # type: ignore[no-any-return]

    scores = grouped(heads_first(query)) @ key.astype("float32").transpose(0, 1, 3, 2)
    scores = scores * (node.get("scale") or width**-0.5)
    if cap := node.get("softcap"):
        scores = graph.Tanh(scores * (1 / cap)) * cap
    if bias is not None:
        scores = scores + grouped(resized(bias, 3, keys))
    firsts, limits = _seen_keys(node, start, end, graph.Tile(graph.arange(tokens), [heads // groups]), keys)
    is_seen = limits > graph.arange(keys)
    if firsts is not None:
        is_seen = is_seen & (firsts.at_most(limits - 1) - 1 < graph.arange(keys))
    logits = scores.where(is_seen, -np.inf)
    if sinks is None and node.get("smooth_softmax") == 1:
        sinks = graph.constant(np.zeros(heads, "float32"))
    if sinks is not None:  # one more key, which has no value
        logits = graph.Concat(logits, graph.Expand(grouped(sinks.reshape(1, -1, 1, 1)), [batch, groups, 1, 1]), axis=3)
    shares = graph.Softmax(logits, axis=-1).part(3, 0, keys)
    result = shares @ value.astype("float32")
    result = result if firsts is None else result.where(firsts < limits, 0)
    result = heads_first(result.reshape(batch, heads, tokens, -1)).reshape(batch, tokens, -1).astype(query.dtype)
    if node.outputs < 4:
        return result, None
    shown = scores.where(is_seen, 0) if node.get("qk_output") == _BEFORE_SOFTMAX else shares
    return result, shown.reshape(batch, heads, tokens, keys).astype(query.dtype)


def _seen_keys(node: Node, start: Value, end: Value, places: Value, keys: int) -> tuple[Value | None, Value]:
    """The first key that each query sees, if it has a window, and the one after its last, as [batch or 1, 1, query, 1].

    `places` has each query's place among the new tokens. What a query in a prompt's padding sees differs between ONNX
    Runtime's kernels: in the tiled one its window moves on, until it is empty.
    """
    end = end.reshape(-1, 1, 1, 1)
    own = start.reshape(-1, 1, 1, 1) + (places.along(0, 2) + 1)
    limits = own.at_most(end) if node.get("causal", 1) else end
    if not 0 <= (window := node.get("local_window_size", -1)) < greatest(keys):
        return None, limits
    has_extras = node.get("softcap") or node.get("smooth_softmax") == 1 or node.padded(12)[11] or node.outputs > 3
    is_tiled = node.inputs[0].dtype == "float32" and not has_extras
    return (own if is_tiled else limits) - window, limits
