"""Rules for operators that only move elements."""

import dataclasses

import numpy as np

from .facts import ALWAYS, UNKNOWN, Facts, Known, largest, reshaped, whole_along
from .step import NotConstant, Step, rule


@rule("Identity", "Expand")
def repeat(step: Step) -> Facts:
    return step.inputs[0]


@rule("Reshape")
def reshape(step: Step) -> Facts:
    return step.inputs[0].moved(lambda array: reshaped(array, step.shapes[0], step.shape))


@rule("Transpose")
def transpose(step: Step) -> Facts:
    return step.inputs[0].moved(lambda array: array.transpose(step.get("perm")))


@rule("Slice")
def slice_(step: Step) -> Facts:
    settings = zip(*(step.constant(position).tolist() for position in range(1, 5)), strict=True)
    kept = {axis: slice(start, end, stride) for start, end, axis, stride in settings}

    def cut(array: np.ndarray) -> np.ndarray:
        parts = (kept[axis] if size > 1 and axis in kept else slice(None) for axis, size in enumerate(array.shape))
        return np.asarray(array[tuple(parts)])

    return step.inputs[0].moved(cut)


@rule("Concat")
def concat(step: Step) -> Facts:
    axis = step.axis()

    def joined(*parts: np.ndarray) -> np.ndarray:
        if all(np.array_equal(part, parts[0]) for part in parts) and parts[0].shape[axis] == 1:
            return parts[0]
        sizes = np.max([part.shape for part in parts], 0).tolist()
        shapes = ([*sizes[:axis], shape[axis], *sizes[axis + 1 :]] for shape in step.shapes)
        return np.concatenate(list(map(np.broadcast_to, parts, shapes)), axis)

    needs, *known = map(joined, *(each.arrays for each in step.inputs))
    return Facts(needs, Known(*known))


@rule("Pad")
def pad(step: Step) -> Facts:
    widths = step.constant(1).reshape(2, -1).T
    axes = np.flatnonzero(widths.any(1))

    def padded(array: np.ndarray, fill: np.ndarray) -> np.ndarray:
        if (array == fill).all():
            return array
        whole = whole_along(array, axes, step.shapes[0]).astype(np.result_type(array, fill))
        return np.pad(whole, widths, constant_values=fill.item())

    needs, *known = map(padded, step.inputs[0].arrays, step.inputs[2].arrays)
    return Facts(needs, Known(*known))


@rule("Gather")
def gather(step: Step) -> Facts:
    table, indices = step.inputs
    axis = step.axis()
    added = range(axis, axis + indices.needs.ndim)

    def of_any(array: np.ndarray) -> np.ndarray:
        return np.expand_dims(array.max(axis), tuple(added))

    try:
        chosen = step.constant(1)
    except NotConstant:
        others = tuple(each for each in range(len(step.shape)) if each not in added)
        return Facts(largest([of_any(table.needs), np.expand_dims(indices.needs, others)]), UNKNOWN)
    return table.moved(lambda array: np.asarray(array.take(chosen, axis)) if array.shape[axis] > 1 else of_any(array))


@rule("GatherElements")
def gather_elements(step: Step) -> Facts:
    table, indices = step.inputs
    axis = step.axis()
    try:
        chosen = step.constant(1)
    except NotConstant:
        return Facts(largest([table.needs.max(axis, keepdims=True), indices.needs]), UNKNOWN)
    return table.moved(lambda array: np.take_along_axis(array, chosen, axis) if array.shape[axis] > 1 else array)


@rule("GatherND")
def gather_nd(step: Step) -> Facts:
    """A coordinate that is constant picks its place, and any other may pick any place along its axis."""
    table, indices = step.inputs
    *picks, count = step.shapes[1]
    coordinates = list(np.indices(picks, sparse=True)[: step.get("batch_dims", 0)])
    until, value = (np.broadcast_to(each, step.shapes[1]) for each in (indices.known.until, indices.known.value))
    needs = table.needs
    for at in range(count):
        if (until[..., at] < ALWAYS).any():
            needs = needs.max(len(coordinates), keepdims=True)
        coordinates.append(value[..., at].astype("int64"))
    picked = needs[tuple(each % size for each, size in zip(coordinates, needs.shape, strict=False))]
    own = np.expand_dims(indices.needs.max(-1), tuple(range(len(picks), len(step.shape))))
    return Facts(largest([picked, own]), UNKNOWN)


@rule("ScatterElements")
def scatter_elements(step: Step) -> Facts:
    """Any update may land anywhere along the axis."""
    data = step.inputs[0]
    axes = {step.axis(), *(axis for axis, size in enumerate(step.shapes[1]) if size != step.shape[axis])}
    written = (each.needs.max(tuple(axes), keepdims=True) for each in step.inputs[1:])
    return dataclasses.replace(data, needs=largest([data.needs, *written]), known=UNKNOWN, is_flag=False)
