"""Resizing an open axis. Each sample's place and weights are computed as the model runs, in ONNX Runtime's floats."""

from fractions import Fraction
from typing import Any

import numpy as np

from ....compiler.ir.open_sizes import greatest, is_open, least
from ..graph import Graph
from ..open_rules import require_at_least
from ..values import Node, NoNormalForm, Value

_TIE = 1e-6  # ONNX Runtime takes a place that is this near to halfway for a tie
_REPEATING = {("asymmetric", "floor"), ("asymmetric", "simple")} | {
    (way, f"round_prefer_{side}") for way in ("half_pixel", "pytorch_half_pixel") for side in ("floor", "ceil")
}  # with a whole scale, these ways of placing and rounding repeat each element


def changes(node: Node) -> dict[int, tuple[int, np.float32 | None]]:
    """By each axis that is resized: its new size, and its scale if that was given."""
    x = node.inputs[0]
    given: list[Any] = node.padded(4)[2:] if node.opset > 10 else [node.padded(2)[1], None]
    scales, sizes = given
    axes = [axis % x.rank for axis in node.get("axes", range(x.rank))]
    if node.get("keep_aspect_ratio_policy", "stretch") != "stretch" and is_open(*(x.shape[axis] for axis in axes)):
        raise NoNormalForm("it keeps the aspect ratio")
    if sizes is not None and sizes.size:
        pairs = zip(axes, sizes.known.tolist(), strict=True)
        return {axis: (size, None) for axis, size in pairs if size != x.shape[axis]}
    pairs = zip(axes, map(np.float32, node.get("scales") or scales.constant), strict=True)
    return {axis: (_scaled(x.shape[axis], scale), scale) for axis, scale in pairs if scale != 1}


def _scaled(size: int, scale: np.float32) -> int:
    ratio = Fraction(float(scale)).limit_denominator(1024)
    every = np.arange(least(size), greatest(size) + 1)
    rounded = (every.astype("float32") * scale).astype("int64")
    if not is_open(size):
        return int(rounded.item())
    if not np.array_equal(rounded, every * ratio.numerator // ratio.denominator):
        raise NoNormalForm(f"{size} times {scale:g} is rounded in no regular way")
    return size * ratio.numerator // ratio.denominator


def resized(graph: Graph, node: Node) -> Value:
    x: Value = node.inputs[0]
    mode = node.get("mode", "nearest")
    way = node.get("coordinate_transformation_mode", "half_pixel" if node.opset > 10 else "asymmetric")
    rounding = node.get("nearest_mode", "round_prefer_floor" if node.opset > 10 else "simple")
    if (
        node.get("antialias")
        or way == "tf_crop_and_resize"
        or node.get("keep_aspect_ratio_policy", "stretch") != "stretch"
    ):
        raise NoNormalForm("it smooths, crops or keeps the aspect ratio")
    if (mode, way) == ("nearest", "half_pixel_symmetric"):
        raise NoNormalForm("rounding decides which elements it takes")
    result = x if mode == "nearest" or x.dtype.kind == "f" else x.astype("float32")
    for axis, (size, scale) in changes(node).items():
        length = x.shape[axis]
        times = size // length if size != 0 and _is_multiple(size, length) and scale in (None, size // length) else 0
        if mode == "nearest" and (way, rounding) in _REPEATING and times:
            result = _repeated(result, axis, times)
            continue
        require_at_least(length, 1, "the length that it resizes")
        if mode == "linear" and way in ("half_pixel", "pytorch_half_pixel") and times:
            result = _between_neighbours(result, axis, times)
            continue
        places = _places(graph, way, length, size, scale)
        if mode == "nearest":
            is_shrunk = bool(scale and scale < 1)
            result = _read(result, _nearest(graph, places, rounding, is_shrunk), axis)
            continue
        taps = _cubic_taps(graph, node, places, length) if mode == "cubic" else _linear_taps(graph, places, length)
        result = graph.Sum(
            *(_read(result, at, axis) * weight.astype(result.dtype).along(axis, x.rank) for at, weight in taps)
        )
    return result.astype(x.dtype)


def _is_multiple(size: int, length: int) -> bool:
    times = greatest(size) // max(1, greatest(length))
    return size == length * times


def _repeated(x: Value, axis: int, times: int) -> Value:
    before, length, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
    spread: Value = x.graph.Expand(x.reshape(*before, length, 1, *after), [*before, length, times, *after])
    return spread.reshape(*before, length * times, *after)


def _between_neighbours(x: Value, axis: int, times: int) -> Value:
    """Linear, by a whole scale. It needs no lookup, as each element's samples lean on one neighbour or the other."""
    before, length, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
    padded = x.graph.Concat(x.part(axis, 0, 1), x, x.part(axis, length - 1, length), axis=axis)
    left, own, right = (padded.part(axis, at, at + length).reshape(*before, length, 1, *after) for at in range(3))
    offsets = ((np.arange(times) + 0.5) / times - 0.5).reshape(times, *[1] * len(after))
    samples: Value = own * (1 - abs(offsets)) + left.where(offsets < 0, right) * abs(offsets)
    return samples.reshape(*before, length * times, *after)


def _read(x: Value, places: Value, axis: int) -> Value:
    return x.take(places.astype("int64").at_most(x.shape[axis] - 1).at_least(0), axis)


def _places(graph: Graph, way: str, length: int, size: int, given: np.float32 | None) -> Value:
    """Of each new element, among the old ones."""
    steps = graph.arange(size).astype("float32")
    old = graph.constant(length).astype("float32")
    new = graph.constant(size).astype("float32")
    scale = new / old if given is None else graph.constant(given)
    if way == "align_corners":
        return steps * (old - 1) / (new - 1).at_least(1)
    if way in ("asymmetric", "tf_half_pixel_for_nn"):
        return (steps if way == "asymmetric" else steps + 0.5) / scale
    places = (steps + 0.5) / scale - 0.5
    if way == "half_pixel_symmetric":
        return old / 2 * (1 - new / (scale * old)) + (steps + 0.5) / scale - 0.5
    return places.where(new > 1, 0) if way == "pytorch_half_pixel" else places


def _nearest(graph: Graph, places: Value, rounding: str, is_shrunk: bool) -> Any:
    if rounding.startswith("round"):
        below = graph.Floor(places)
        return below + (places - below - 0.5 > (_TIE if rounding.endswith("floor") else -_TIE)).astype("float32")
    return graph.Ceil(places) if rounding == "ceil" or (rounding == "simple" and is_shrunk) else graph.Floor(places)


def _linear_taps(graph: Graph, places: Value, length: int) -> list[tuple[Value, Value]]:
    places = places.at_most(length - 1).at_least(0)
    below = graph.Floor(places)
    return [(below, 1 - (places - below)), (below + 1, places - below)]


def _cubic_taps(graph: Graph, node: Node, places: Value, length: int) -> list[tuple[Value, Value]]:
    indices = [graph.Floor(places) + step for step in (-1, 0, 1, 2)]
    weights = [
        cubic_weight(graph.Abs(places - index), is_near, node.get("cubic_coeff_a", -0.75))
        for index, is_near in zip(indices, (False, True, True, False), strict=True)
    ]
    if node.get("exclude_outside"):
        weights = [weight.where((at > -1) & (at < length), 0) for at, weight in zip(indices, weights, strict=True)]
        weights = [weight / graph.Sum(*weights) for weight in weights]
    return list(zip(indices, weights, strict=True))


def cubic_weight(distance: Value, is_near: bool, slope: float) -> Value:
    """Keys' kernel. A near distance is at most 1, and any other is from 1 to 2."""
    if is_near:
        return (distance * (slope + 2) - (slope + 3)) * distance * distance + 1
    return (((distance - 5) * distance + 8) * distance - 4) * slope
