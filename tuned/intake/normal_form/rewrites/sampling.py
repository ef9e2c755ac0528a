"""Reading an image at positions that the data gives."""

import functools
import itertools
import math
from typing import Any

import numpy as np

from ..graph import Graph
from ..values import Node, Value
from .open_resizing import cubic_weight
from .table import rewrites

_CUBIC = -0.75


def _reflected(graph: Graph, position: Value, low: float, high: float) -> Any:
    if high <= low:
        return position * 0 + low
    offset, period = graph.Abs(position - low), 2 * (high - low)
    return high - graph.Abs(offset - graph.Floor(offset / period) * period - (high - low))


def _taps(graph: Graph, node: Node, coordinate: Value, size: int) -> list[tuple[Value, Value, Value]]:
    """Along one axis: each neighbour's index, its weight, and whether it lies in the image."""
    mode, padding, corners = node.get("mode", "linear"), node.get("padding_mode", "zeros"), node.get("align_corners")
    position = (coordinate + 1) / 2 * (size - 1) if corners else ((coordinate + 1) * size - 1) / 2
    below = graph.Round(position) if mode == "nearest" else graph.Floor(position)
    taps = []
    for step in {"nearest": [0], "linear": [0, 1], "cubic": [-1, 0, 1, 2]}[mode]:
        index = below + step
        far = graph.Abs(position - index)
        if mode != "cubic":
            weight = 1 - (far if mode == "linear" else far * 0)
        else:
            weight = cubic_weight(far, step in (0, 1), _CUBIC)
        is_inside = (index > -1) & (index < size)
        if padding == "reflection":
            index = _reflected(graph, index, *((0, size - 1) if corners else (-0.5, size - 0.5)))
        whole = index.at_least(0).at_most(size - 1).astype("int64")
        taps.append((whole.at_least(0).at_most(size - 1), weight, is_inside))  # also if it was NaN
    return taps


@rewrites("GridSample")
def grid_sample(graph: Graph, node: Node) -> Any:
    x, grid = node.inputs
    batch, channels, *sizes = x.shape
    points, planes = grid.reshape(batch, 1, -1, len(sizes)), x.reshape(batch, channels, -1)
    by_axis = [_taps(graph, node, points.item(3, len(sizes) - 1 - axis), size) for axis, size in enumerate(sizes)]
    terms = []
    for taps in itertools.product(*by_axis):
        place = graph.Sum(*(index * math.prod(sizes[axis + 1 :]) for axis, (index, *_) in enumerate(taps)))
        read = graph.plain("GatherElements", planes, graph.Expand(place, [batch, channels, 1]), axis=2)
        if node.get("padding_mode", "zeros") == "zeros":
            read = read.where(functools.reduce(graph.And, (is_inside for *_, is_inside in taps)), 0)
        terms.append(read * functools.reduce(graph.Mul, (weight for _, weight, _ in taps)))
    return graph.Sum(*terms).reshape(batch, channels, *grid.shape[1:-1])


def _bin_weights(graph: Graph, start: Value, end: Value, bins: int, size: int, samples: int) -> Any:
    """[region, bin, pixel], along one axis. With no number of `samples`, a bin has one for each pixel of its length."""
    length = ((end - start) / bins).reshape(-1, 1, 1)
    count = length * 0 + samples if samples else graph.Ceil(length)
    step, first = length / count.at_least(1), start.reshape(-1, 1, 1) + length * np.arange(bins)[:, None]
    if samples:
        number = graph.constant(np.arange(samples, dtype=start.dtype))
    else:  # samples are over half a pixel apart, so only this many can lie in the image
        number = graph.Floor((-1 - first) / step.at_least(0.5) - 0.5).at_least(0) + np.arange(2 * size + 4)
    position = first + step * (number + 0.5)
    counts = (number < count) & ~(position < -1) & ~(position > size)
    distance = graph.Unsqueeze(position.at_least(0).at_most(size - 1), [3]) - np.arange(size)
    shares = graph.Relu(1 - graph.Abs(distance)).where(graph.Unsqueeze(counts, [3]), 0)
    return graph.ReduceSum(shares, [2], keepdims=0) / count.at_least(1)


def is_product(node: Node) -> bool:
    """Whether a RoiAlign is rewritten, and not left to TVM."""
    way = node.get("coordinate_transformation_mode", "half_pixel" if node.opset >= 16 else "output_half_pixel")
    return way == "half_pixel" and node.get("mode", "avg") == "avg" and all(each.is_fixed for each in node.inputs)


@rewrites("RoiAlign")
def roi_align(graph: Graph, node: Node) -> Any:
    """TVM's is wrong for half-pixel coordinates. An average over a region is a product with a matrix on either side."""
    if not is_product(node):
        return None
    x, regions, images = node.inputs
    (batch, channels, height, width), count = x.shape, regions.shape[0]
    rows, columns, samples = node.get("output_height", 1), node.get("output_width", 1), node.get("sampling_ratio", 0)
    left, top, right, bottom = ((regions * node.get("spatial_scale", 1.0) - 0.5).item(1, at) for at in range(4))
    down = _bin_weights(graph, top, bottom, rows, height, samples).reshape(count, rows, 1, height)
    down = down.where(graph.Equal(images.reshape(count, 1, 1, 1), graph.arange(batch).along(0, 2)), 0)
    across = _bin_weights(graph, left, right, columns, width, samples).transpose(0, 2, 1)
    strips = down.reshape(count * rows, -1) @ x.transpose(0, 2, 1, 3).reshape(batch * height, -1)
    return (strips.reshape(count, -1, width) @ across).reshape(count, rows, channels, columns).transpose(0, 2, 1, 3)
