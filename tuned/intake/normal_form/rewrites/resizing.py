"""Resize and Upsample. They have many ways to place and round a sample, which differ between opsets.

Along one axis each is a weighted sum of a few neighbours. ONNX Runtime is asked for the weights, by resizing combs.
"""

import dataclasses
import math
from typing import Any

import numpy as np
from onnx import helper

from ....compiler.ir.open_sizes import is_open
from .. import single_node
from ..graph import Graph
from ..values import Node, Value
from . import open_resizing
from .table import rewrites

_COMMON_WAYS = ("half_pixel", "align_corners")


def _without_open(sizes: list[int]) -> np.ndarray:
    """Here no open axis changes, so any size may stand for it."""
    return np.array([1 if is_open(size) else size for size in sizes])


def _settings(node: Node) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
    """For each axis: its scale, its new size if sizes were given, and its region's start and end."""
    x, rank = node.inputs[0], node.inputs[0].rank
    given: list[Any] = node.padded(4)[1:] if node.opset > 10 else [None, node.padded(2)[1], None]
    region, scales, sizes = given
    axes, shape = node.get("axes", list(range(rank))), _without_open(x.shape)
    all_scales, regions = np.ones(rank, "float32"), np.array([[0] * rank, [1] * rank], "float32")
    if node.get("coordinate_transformation_mode") == "tf_crop_and_resize":
        regions[:, axes] = region.constant.reshape(2, -1)
    if sizes is None or not sizes.size:
        all_scales[axes] = node.get("scales") or scales.constant
        return all_scales, None, regions
    all_scales[axes], all_sizes = _without_open(sizes.known.tolist()) / shape[axes], shape.copy()
    if (policy := node.get("keep_aspect_ratio_policy", "stretch")) != "stretch":
        all_scales[axes] = (min if policy == "not_larger" else max)(all_scales[axes])
    all_sizes[axes] = np.floor(all_scales[axes] * shape[axes] + 0.5)
    return all_scales, all_sizes, regions


def _taps(graph: Graph, node: Node, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """Which elements each new one is made of, and their weights. Each has a row for each tap."""
    (scales, sizes, regions), length = _settings(node), node.inputs[0].shape[axis]
    is_nearest = node.get("mode", "nearest") == "nearest"
    period = 1 if is_nearest else min(length, 2 * math.ceil(2 / min(1, scales[axis])) + 4)
    rows = np.array([np.arange(length), *(np.arange(length) % period == first for first in range(period))], "float32")
    probe, scale = graph.constant(rows[:, None, None]), np.array([1, 1, 1, scales[axis]], "float32")
    left_out = ("axes", "keep_aspect_ratio_policy", "extrapolation_value", "scales")
    attributes = {name: each for name, each in node.attributes.items() if name not in left_out}
    if node.opset < 9:
        inputs, attributes = [], attributes | {"scales": helper.make_attribute("scales", scale.tolist())}
    elif node.opset < 11:
        inputs = [scale]
    else:
        region = np.array([0, 0, 0, regions[0, axis], 1, 1, 1, regions[1, axis]], "float32")
        given = [scale] if sizes is None else [scale[:0], np.array([len(rows), 1, 1, sizes[axis]])]
        inputs = [region, *given]
    asked = dataclasses.replace(node, inputs=[probe, *map(graph.constant, inputs)], attributes=attributes)
    centres, *found = single_node.evaluated(asked)[0][:, 0, 0]
    weights, firsts = np.array(found), np.arange(period)[:, None]
    indices = firsts + period * np.round((centres - firsts) / period).astype("int64")
    indices = np.broadcast_to(firsts, weights.shape) if period == length else indices.clip(0, length - 1)
    used = np.argsort(weights == 0, axis=0, kind="stable")[: max(1, (weights != 0).sum(0).max())]
    return np.take_along_axis(indices, used, 0), np.take_along_axis(weights, used, 0)


@rewrites("Resize", "Upsample")
def resize(graph: Graph, node: Node) -> Any:
    x = node.inputs[0]
    if node.is_open and any(is_open(x.shape[axis], size) for axis, (size, _) in open_resizing.changes(node).items()):
        return open_resizing.resized(graph, node)
    scales, _, regions = _settings(node)
    changed = [axis for axis in range(x.rank) if scales[axis] != 1 or regions[:, axis].tolist() != [0, 1]]
    taps = {axis: _taps(graph, node, axis) for axis in changed}
    if changed and (usual := _as_usual(graph, node, taps)):
        return usual
    outside = node.get("extrapolation_value", 0.0)
    result = x if node.get("mode", "nearest") == "nearest" else x.astype(x.dtype if x.dtype.kind == "f" else "float32")
    result = result - outside if outside else result
    for axis, (indices, weights) in taps.items():
        terms = (
            _weighted(result.take(each, axis), weight, axis) for each, weight in zip(indices, weights, strict=True)
        )
        result = graph.Sum(*terms)
    return (result + outside if outside else result).astype(x.dtype)


def _weighted(x: Value, weights: np.ndarray, axis: int) -> Value:
    return x if (weights == 1).all() else x * weights.reshape(-1, *[1] * (x.rank - 1 - axis))


def _as_usual(graph: Graph, node: Node, taps: dict[int, tuple[np.ndarray, np.ndarray]]) -> Value | None:
    """TVM's own operator keeps an image channels-last, so it is used for the ways in which it is right."""
    x, way = node.inputs[0], node.get("coordinate_transformation_mode", "half_pixel")
    shape = [taps[axis][0].shape[1] if axis in taps else size for axis, size in enumerate(x.shape)]
    if x.rank != 4 or min(taps) < 2 or x.dtype.kind != "f" or any(np.array(shape) % x.shape):
        return None
    sizes, scales = np.array(shape), np.array(shape) // x.shape
    if all(np.array_equal(taps[axis][0], [np.arange(shape[axis]) // scales[axis]]) for axis in taps):
        settings = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        is_whole = all((weights == 1).all() for _, weights in taps.values())
        return graph.plain("Resize", x, None, None, sizes, mode="nearest", **settings) if is_whole else None
    way = way.removeprefix("pytorch_")  # the same, unless a side becomes 1
    is_exact = np.array_equal(_settings(node)[0], scales) and not node.get("antialias")
    if node.opset > 10 and node.get("mode") == "linear" and way in _COMMON_WAYS and is_exact:
        return graph.plain("Resize", x, None, None, sizes, mode="linear", coordinate_transformation_mode=way)
    return None
