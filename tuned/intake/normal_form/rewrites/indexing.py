"""Slicing, padding and gathering, with the indices that count from the end, or run past it, worked out."""

import dataclasses
import itertools
import math
from typing import Any

import numpy as np

from ....compiler.ir.open_sizes import greatest, is_open, larger, smaller
from ..graph import Graph
from ..limits import limits_of
from ..open_rules import ceil_div, require_at_least, slices, steps_between
from ..values import Node, Value, integers
from .shapes import output_shape
from .table import rewrites


@rewrites("Slice")
def slice_(graph: Graph, node: Node) -> Any:
    x = node.inputs[0]
    forwards = []
    for axis, start, end, step in slices(node):
        if step < 0:
            x = x.take(graph.arange(start, end, step), axis)
        elif steps_between(start, end, step) != x.shape[axis]:
            forwards.append((start, larger(start, end), axis, step))
    return graph.plain("Slice", x, *map(list, zip(*forwards, strict=True))) if forwards else x


@rewrites("Split")
def split(graph: Graph, node: Node) -> Any:
    """A slice is fused into the kernel that reads it, and a split is not."""
    (x, sizes), axis = node.padded(2), node.get("axis", 0)
    count = node.get("num_outputs", node.outputs)
    lengths = [ceil_div(x.shape[axis], count)] * count if sizes is None else sizes.known.tolist()
    return tuple(x.part(axis, *ends) for ends in itertools.pairwise([0, *itertools.accumulate(lengths)]))


@rewrites("Pad")
def pad(graph: Graph, node: Node) -> Any:
    (x, pads, fill, axes), mode = node.padded(4), node.get("mode", "constant")
    widths = np.zeros((2, x.rank), object)
    widths[:, slice(None) if axes is None else axes.constant] = pads.known.reshape(2, -1)
    for axis, (before, after) in enumerate(widths.T.tolist()):
        start = larger(0, -before)
        end = x.shape[axis] + smaller(0, after)
        overlap = smaller(0, end - start)  # it also cuts into the other side's padding
        widths[:, axis] = larger(0, before + overlap), larger(0, after + overlap)
        x = x.part(axis, start, larger(0, end))
        if mode != "constant" and any(added := (larger(0, before), larger(0, after))):
            x = x.take(_repeated_places(graph, x.shape[axis], *added, mode), axis)
    if mode != "constant" or not any(widths.flat):
        return x
    if is_open(*widths.flat):  # TVM pads only by fixed widths
        most = np.array([list(map(greatest, each)) for each in widths])
        ends = most[0] + x.shape + widths[1]
        return graph.Slice(graph.Pad(x, most.ravel(), fill), most[0] - widths[0], ends)
    widths = integers(widths)
    if fill is not None and fill.size and fill.array is None:
        inside = graph.Pad(graph.Expand(np.float32(1), x.shape), widths.ravel()) > 0
        return graph.Pad(x, widths.ravel()).where(inside, fill.reshape())
    value = fill.reshape() if fill is not None and fill.size else np.zeros((), x.dtype)
    return graph.plain("Pad", x, widths.ravel(), value)


def _repeated_places(graph: Graph, length: int, before: int, after: int, mode: Any) -> Any:
    """Where each element of a padded axis comes from."""
    if not is_open(length, before, after):
        return np.pad(np.arange(length), (before, after), mode)
    require_at_least(length, 2 if mode == "reflect" else 1, "the length that it pads")
    places = graph.arange(-before, length + after)
    if mode == "wrap":
        return graph.Mod(places, length)
    if mode == "reflect":
        last = graph.constant(length - 1)
        places = last - graph.Abs(graph.Mod(graph.Abs(places), last * 2, fmod=1) - last)
    return places.at_least(0).at_most(length - 1)


def from_the_start(indices: Value, size: Any) -> Any:
    """TVM reads before a tensor where ONNX counts from its end."""
    indices = indices.astype("int64")
    if limits_of(indices)[0] >= 0:
        return indices
    return (indices + size).where(indices < 0, indices)


@rewrites("Gather")
def gather(graph: Graph, node: Node) -> Any:
    x, indices = node.inputs
    axis = node.get("axis", 0) % x.rank
    indices = from_the_start(indices, x.shape[axis])
    if indices.exact is not None and indices.size == 1:
        return x.part(axis, indices.exact.item(), indices.exact.item() + 1).reshape(*output_shape(node))
    if graph.is_open and indices.array is None:
        return graph.plain("Gather", x, indices, axis=axis)
    chosen = indices.constant  # both importers deal with negative indices that are no constants
    if chosen.size and np.array_equal(chosen.ravel(), np.arange(first := int(chosen.min()), first + chosen.size)):
        return x.part(axis, first, first + chosen.size).reshape(*output_shape(node))
    return graph.plain("Gather", x, chosen, axis=axis)


@rewrites("GatherElements", "ScatterElements", "Scatter")
def by_elements(graph: Graph, node: Node) -> Any:
    x, indices, *updates = node.inputs
    axis = node.get("axis", 0) % x.rank
    indices = from_the_start(indices, x.shape[axis])
    if updates:
        reduction = node.get("reduction", "none")
        settings = {} if reduction == "none" else {"reduction": reduction}  # Relay does not know the default's name
        return graph.plain("ScatterElements", x, indices, *updates, axis=axis, **settings)
    for other, size in enumerate(indices.shape):  # TVM wants the other axes to be of one size
        x = x if other == axis else x.part(other, 0, size)
    return graph.plain("GatherElements", x, indices, axis=axis)


def _flat_positions(graph: Graph, indices: Value, sizes: list[int]) -> Value:
    """`indices` has a position along each of `sizes` in its last axis."""
    strides = np.cumprod([1, *sizes[:0:-1]])[::-1]
    if indices.coordinates:
        terms = zip(indices.coordinates, sizes, strides, strict=True)
        return graph.Sum(*(from_the_start(each, size) * stride for each, size, stride in terms)).item(-1, 0)  # type: ignore[no-any-return]
    flat: Value = graph.ReduceSum(from_the_start(indices, sizes) * strides, [-1], keepdims=0)
    return flat


@rewrites("GatherND")
def gather_nd(graph: Graph, node: Node) -> Any:
    (x, indices), batch = node.inputs, node.get("batch_dims", 0)
    end = batch + indices.shape[-1]
    positions = _flat_positions(graph, indices, x.shape[batch:end])
    firsts = graph.arange(math.prod(x.shape[:batch])) * math.prod(x.shape[batch:end])
    positions = positions + firsts.reshape(*x.shape[:batch], *[1] * (positions.rank - batch))
    return x.reshape(-1, *x.shape[end:]).take(positions, 0)


@rewrites("ScatterND")
def scatter_nd(graph: Graph, node: Node) -> Any:
    """An assignment to a slice is exported as one. With constant positions, each row is read from one of two places."""
    (x, indices, updates), reduction = node.inputs, node.get("reduction", "none")
    depth = indices.shape[-1]
    positions, row = _flat_positions(graph, indices, x.shape[:depth]).reshape(-1), x.shape[depth:]
    rows, updates = x.reshape(-1, *row), updates.reshape(-1, *row)
    if reduction == "none" and positions.name in graph.stored and not is_open(rows.shape[0]):
        sources = np.arange(rows.shape[0])
        sources[positions.constant] = rows.shape[0] + np.arange(positions.size)
        return graph.Concat(rows, updates, axis=0).take(sources, 0).reshape(*x.shape)
    spread = graph.Expand(positions.along(0, updates.rank), updates.shape)
    return graph.ScatterElements(rows, spread, updates, axis=0, reduction=reduction).reshape(*x.shape)


@rewrites("TensorScatter")
def tensor_scatter(graph: Graph, node: Node) -> Any:
    cache, update, starts = node.padded(3)
    axis = node.get("axis", -2) % cache.rank
    length, offsets = cache.shape[axis], graph.arange(cache.shape[axis]).along(axis, cache.rank)
    offsets = offsets if starts is None else offsets - starts.along(0, cache.rank)
    offsets = graph.Mod(offsets, length) if node.get("mode") == "circular" else offsets
    read = graph.Expand(offsets.at_least(0).at_most(update.shape[axis] - 1), cache.shape)
    return graph.GatherElements(update, read, axis=axis).where((offsets > -1) & (offsets < update.shape[axis]), cache)


@rewrites("ReverseSequence")
def reverse_sequence(graph: Graph, node: Node) -> Any:
    (x, lengths), time = node.inputs, node.get("time_axis", 0)
    steps = graph.arange(x.shape[time]).along(time, x.rank)
    lengths = lengths.along(node.get("batch_axis", 1), x.rank).at_most(x.shape[time])
    return graph.GatherElements(
        x, graph.Expand((lengths - 1 - steps).where(steps < lengths, steps), x.shape), axis=time
    )


@rewrites("Trilu")
def trilu(graph: Graph, node: Node) -> Any:
    x, diagonal = node.padded(2)
    rows = graph.arange(x.shape[-2]).along(0, 2).plus(diagonal)
    columns = graph.arange(x.shape[-1])
    return x.where(~(rows > columns if node.get("upper", 1) else rows < columns), 0)


@rewrites("OneHot")
def one_hot(graph: Graph, node: Node) -> Any:
    indices, depth, values = node.inputs
    axis, count = node.get("axis", -1) % (indices.rank + 1), depth.astype("int64").known.item()
    classes = graph.arange(count).along(axis, indices.rank + 1)
    is_hot = graph.Equal(graph.Unsqueeze(from_the_start(indices, count), [axis]), classes)
    return values.item(0, 1).where(is_hot, values.item(0, 0))


@rewrites("Compress")
def compress(graph: Graph, node: Node) -> Any:
    (x, condition), axis = node.inputs, node.get("axis")
    return (x.reshape(-1) if axis is None else x).take(np.flatnonzero(condition.constant), axis or 0)


@rewrites("Unique")
def unique(graph: Graph, node: Node) -> Any:
    (x,) = node.inputs
    is_flat = x.rank == 1 or "axis" in node.attributes
    return None if is_flat else tuple(graph.add(dataclasses.replace(node, inputs=[x.reshape(-1)])))


@rewrites("NonMaxSuppression")
def suppression(graph: Graph, node: Node) -> Any:
    """TVM also drops a box whose overlap is exactly the threshold."""
    boxes, scores, most, overlap, *rest = node.padded(5)
    above = np.nextafter(overlap.constant, np.float32(2)) if overlap else np.array([1e-30], "float32")
    changed = dataclasses.replace(node, inputs=[boxes, scores, most, graph.constant(above), *rest])
    return tuple(graph.add(changed, rewrite=False))
