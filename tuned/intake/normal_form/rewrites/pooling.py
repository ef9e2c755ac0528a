"""Pooling with its padding spelt out. ONNX Runtime says how many windows there are, and what each is divided by."""

import dataclasses
import itertools
import math
from typing import Any

import numpy as np

from .. import single_node
from ..graph import Graph
from ..values import Node, Value
from .convolutions import Window, spatially_padded
from .table import rewrites


def _of_ones(graph: Graph, node: Node) -> np.ndarray:
    ones = graph.constant(np.ones((1, 1, *node.inputs[0].shape[2:]), "float32"))
    return single_node.evaluated(dataclasses.replace(node, inputs=[ones], outputs=1))[0]


def _geometry(graph: Graph, node: Node) -> tuple[Window, np.ndarray]:
    """With pads that end where the last window does, if that lies in them or beyond."""
    window, sizes = Window.of(node, node.get("kernel_shape")), node.inputs[0].shape[2:]
    pads = window.pads(node, sizes)
    reach = (np.array(_of_ones(graph, node).shape[2:]) - 1) * window.strides + window.spans
    is_right = (sizes + pads.sum(0) - reach) // window.strides == 0
    return window, np.array([pads[0], np.where(is_right, pads[1], np.maximum(0, reach - pads[0] - sizes))])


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
        settings = {"kernel_shape": window.kernel, "strides": window.strides, "pads": pads.ravel().tolist()}
        return graph.plain("MaxPool", x, **settings)
    taps = _taps(spatially_padded(graph, x, pads, -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min), window)
    largest, plane = graph.Max(*taps), x.shape[2:]
    if node.outputs == 1:
        return largest
    numbers = np.arange(math.prod(plane)).reshape(plane, order="F" if node.get("storage_order") else "C")
    places = _taps(spatially_padded(graph, graph.constant(numbers[None, None]), pads), window)
    found = places[-1]
    for tap, place in reversed(list(zip(taps, places, strict=True))):
        found = place.where(graph.Equal(tap, largest), found)
    return largest, found + np.arange(0, x.size, numbers.size).reshape(x.shape[:2] + [1] * len(plane))


def _mean_with_pads(graph: Graph, x: Value, window: Window, pads: np.ndarray) -> Any:
    if set(window.dilations) != {1}:
        return graph.Mean(*_taps(spatially_padded(graph, x, pads), window))
    settings = {"kernel_shape": window.kernel, "strides": window.strides, "count_include_pad": 1}
    return graph.plain("AveragePool", spatially_padded(graph, x, pads), **settings)


@rewrites("AveragePool")
def average_pool(graph: Graph, node: Node) -> Any:
    (x,), (window, pads) = node.inputs, _geometry(graph, node)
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
    return [*x.shape[:2], *sizes.tolist()] if wanted is None else list(wanted.constant.tolist())


@rewrites("MaxUnpool")
def max_unpool(graph: Graph, node: Node) -> Any:
    x, indices = node.inputs[:2]
    shape = unpooled_shape(node)
    zeros = graph.Expand(np.zeros((), x.dtype), [math.prod(shape)])
    return graph.ScatterElements(zeros, indices.reshape(-1), x.reshape(-1)).reshape(*shape)
