"""Pooling with its padding spelt out. ONNX Runtime says how many windows there are, and what each is divided by."""

import dataclasses
import itertools
import math
from typing import Any

import numpy as np

from ....compiler.ir.open_sizes import is_open
from .. import single_node
from ..graph import Graph
from ..values import Node, NoNormalForm, Value
from .convolutions import Window, spatially_padded
from .table import rewrites


def _of_ones(graph: Graph, node: Node) -> np.ndarray:
    ones = graph.constant(np.ones((1, 1, *node.inputs[0].shape[2:]), "float32"))
    return single_node.evaluated(dataclasses.replace(node, inputs=[ones], outputs=1))[0]


def _geometry(graph: Graph, node: Node) -> tuple[Window, np.ndarray]:
    """With pads that end where the last window does, if that lies in them or beyond."""
    window, sizes = Window.of(node, node.get("kernel_shape")), node.inputs[0].shape[2:]
    pads = window.pads(node, sizes)
    if is_open(*sizes):
        return window, _with_last_window(node, window, pads)
    reach = (np.array(_of_ones(graph, node).shape[2:]) - 1) * window.strides + window.spans
    is_right = (sizes + pads.sum(0) - reach) // window.strides == 0
    return window, np.array([pads[0], np.where(is_right, pads[1], np.maximum(0, reach - pads[0] - sizes))])


def _with_last_window(node: Node, window: Window, pads: np.ndarray) -> np.ndarray:
    """Pads that serve every size. Rounding up adds a window only if that starts before the end's padding."""
    if node.get("auto_pad", "").startswith("SAME"):
        if set(window.dilations) != {1} or np.any(window.spans < window.strides):
            raise NoNormalForm("it works out its own padding, for windows that leave gaps")
        return pads
    if node.get("ceil_mode"):
        return np.array([pads[0], np.minimum(pads[1] + window.strides - 1, window.spans - 1)])
    return pads


def _taps(padded: Value, window: Window) -> list[Value]:
    """For each position in the window, what every window has there."""
    room, taps = np.array(padded.shape[2:]) - window.spans + 1, []
    for offsets in itertools.product(*map(range, window.kernel)):
        starts = np.array(offsets) * window.dilations
        taps.append(padded.graph.Slice(padded, starts, starts + room, list(range(2, padded.rank)), window.strides))
    return taps


@rewrites("MaxPool")
def max_pool(graph: Graph, node: Node) -> Any:
    (x,), (window, pads) = node.inputs, _geometry(graph, node)
    if node.outputs == 1 and set(window.dilations) == {1} and x.dtype.kind == "f":
        if is_open(*pads.flat):
            x = spatially_padded(graph, x, pads, -np.inf)
            pads = np.zeros(pads.shape, "int64")
        settings = {"kernel_shape": window.kernel, "strides": window.strides, "pads": pads.ravel().tolist()}
        return graph.plain("MaxPool", x, **settings)
    taps = _taps(spatially_padded(graph, x, pads, -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min), window)
    largest, plane = graph.Max(*taps), x.shape[2:]
    if node.outputs == 1:
        return largest
    numbers = graph.arange(math.prod(plane))
    if node.get("storage_order"):
        numbers = graph.Transpose(numbers.reshape(*plane[::-1]))
    places = _taps(spatially_padded(graph, numbers.reshape(1, 1, *plane), pads), window)
    found = places[-1]
    for tap, place in reversed(list(zip(taps, places, strict=True))):
        found = place.where(graph.Equal(tap, largest), found)
    return largest, found + (graph.arange(math.prod(x.shape[:2])) * numbers.size).reshape(
        *x.shape[:2], *[1] * len(plane)
    )


def _mean_with_pads(graph: Graph, x: Value, window: Window, pads: np.ndarray) -> Any:
    if set(window.dilations) != {1}:
        return graph.Mean(*_taps(spatially_padded(graph, x, pads), window))
    settings = {"kernel_shape": window.kernel, "strides": window.strides, "count_include_pad": 1}
    return graph.plain("AveragePool", spatially_padded(graph, x, pads), **settings)


@rewrites("AveragePool")
def average_pool(graph: Graph, node: Node) -> Any:
    (x,), (window, pads) = node.inputs, _geometry(graph, node)
    if is_open(*x.shape[2:]):
        counted = window.pads(node, x.shape[2:]) * node.get("count_include_pad", 0)
        mean = _mean_with_pads(graph, x, window, pads)
        if np.array_equal(pads, counted):
            return mean
        ones = graph.Expand(np.ones((), x.dtype), [1, 1, *(counted.sum(0) + x.shape[2:])])
        return mean / _mean_with_pads(graph, ones, window, pads - counted)
    ones = graph.constant(np.ones((1, 1, *x.shape[2:]), "float32"))
    factors = _of_ones(graph, node) / _mean_with_pads(graph, ones, window, pads).constant
    mean = _mean_with_pads(graph, x, window, pads)
    return mean if np.allclose(factors, 1) else mean * factors


@rewrites("LpPool", "GlobalLpPool")
def lp_pool(graph: Graph, node: Node) -> Any:
    (x,), power = node.inputs, np.float32(node.get("p", 2))
    powers = graph.Pow(graph.Abs(x), power)
    if node.operator == "GlobalLpPool":
        return graph.Pow(graph.ReduceSum(powers, list(range(2, x.rank))), 1 / power)
    window, pads = _geometry(graph, node)
    return graph.Pow(_mean_with_pads(graph, powers, window, pads) * math.prod(window.kernel), 1 / power)


def unpooled_shape(node: Node) -> list[int]:
    x, _, wanted = node.padded(3)
    window = Window.of(node, node.get("kernel_shape"))
    sizes = (np.array(x.shape[2:]) - 1) * window.strides + window.kernel - window.pads(node, x.shape[2:]).sum(0)
    return [*x.shape[:2], *sizes.tolist()] if wanted is None else list(wanted.known.tolist())


@rewrites("MaxUnpool")
def max_unpool(graph: Graph, node: Node) -> Any:
    x, indices = node.inputs[:2]
    shape = unpooled_shape(node)
    zeros = graph.Expand(np.zeros((), x.dtype), [math.prod(shape)])
    return graph.ScatterElements(zeros, indices.reshape(-1), x.reshape(-1)).reshape(*shape)
