"""Leaving out the rows that nothing reads, as where a classifier takes one token of its last block."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from . import formulas, layers
from .formulas import Formula, Read
from .layers import Attention, Layer, Matmul, Rows
from .open_sizes import Undecided, exact_quotient, greatest, least
from .plan import Plan, Step
from .sizes import Shape
from .views import View


def drop_unread_rows(plan: Plan) -> None:
    readers = plan.readers()
    for step in reversed(plan.layer_steps):
        reads = _reads_of(step.output, readers[step.output])
        for axis in _row_axes(step.layer) if reads else ():
            with contextlib.suppress(Undecided):
                if _keep_one_row(plan, step, axis, reads, readers[step.output]):
                    break


def _row_axes(layer: Layer) -> list[int]:
    """Those along which each result needs only its own part of the operands."""
    last = len(layer.shape) - 1
    is_by_rows = isinstance(layer, Rows) or (isinstance(layer, Matmul) and not layer.window)
    axes = range(last) if is_by_rows else [last - 1] if isinstance(layer, Attention) else []
    return [axis for axis in axes if layer.shape[axis] != 1]


def _shapes(layer: Layer) -> dict[str, Shape]:
    """Of the formulas that have an axis for each of the layer's rows."""
    rows = layer.shape[:-1]
    if isinstance(layer, Attention):
        return {"query": (*rows, layer.depth), "score": (*rows, layer.keys)}
    if isinstance(layer, Matmul):
        return {"source": layer.source_shape, "epilogue": layer.shape}
    if isinstance(layer, Rows):
        lengths = [getattr(part, "length", layer.shape[-1]) for part in formulas.parts(layer.formula)]
        return {"formula": (*rows, max(lengths, key=greatest))}
    return {}


def _reads_of(tensor: int, readers: Sequence[Any]) -> list[tuple[Read, Shape]]:
    """There are none if any reader's are unknown."""
    found = []
    for reader in readers:
        if not isinstance(reader, Step):
            return []
        for name, formula in layers.formulas_of(reader.layer).items():
            for read in (each for each in formulas.reads(formula) if each.tensor == tensor):
                if name not in (shapes := _shapes(reader.layer)):
                    return []
                found.append((read, shapes[name]))
    return found


def _only_row(read: Read, shape: Shape, pitch: int, rows: int) -> int | None:
    """The one that it takes, of so many at that distance from each other, in each block of those."""
    pairs = zip(shape, read.strides, strict=True)
    within = [(size, stride) for size, stride in pairs if exact_quotient(stride, rows * pitch) is None]
    reach = read.offset % pitch + sum((size - 1) * stride for size, stride in within)
    stays = all(least(stride) >= 0 for stride in read.strides) and reach < pitch and read.offset < rows * pitch
    return read.offset // pitch if stays else None


def _keep_one_row(plan: Plan, step: Step, axis: int, reads: list[tuple[Read, Shape]], readers: Sequence[Step]) -> bool:
    layer = step.layer
    strides = layer.strides if isinstance(layer, Attention) else formulas.dense_strides(layer.shape)
    pitch, rows = strides[axis], layer.shape[axis]
    row, *others = {_only_row(read, shape, pitch, rows) for read, shape in reads}
    if row is None or others:
        return False

    def closed_up(stride: int) -> int:
        blocks = exact_quotient(stride, rows * pitch)
        return stride if blocks is None else blocks * pitch

    def moved(read: Read) -> Formula:
        own = replace(read, offset=read.offset - row * pitch, strides=tuple(map(closed_up, read.strides)))
        return own if read.tensor == step.output else read

    def with_one(shape: Shape) -> Shape:
        return (*shape[:axis], 1, *shape[axis + 1 :])

    changes: dict[str, Any] = {
        name: View(shape, getattr(layer, name)).sliced(axis, row, 1).formula for name, shape in _shapes(layer).items()
    }
    if isinstance(layer, Matmul):
        changes["source_shape"] = with_one(layer.source_shape)
    if isinstance(layer, Attention):
        changes["strides"] = tuple(0 if at == axis else closed_up(stride) for at, stride in enumerate(strides))
    step.layer = replace(layer, shape=with_one(layer.shape), **changes)
    plan.tensors[step.output].shape = step.layer.shape
    for reader in readers:
        reader.layer = layers.with_formulas(reader.layer, functools.partial(formulas.with_reads, change=moved))
    return True
