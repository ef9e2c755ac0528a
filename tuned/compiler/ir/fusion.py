"""Improving a finished plan: epilogues go into their layers, and products that share a source merge."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from . import formulas, layers
from .formulas import Apply, Formula, Joined, Read, Result
from .layers import Attention, BatchMatmul, Concat, Layer, Matmul, Policy, Rows
from .open_sizes import dimension, greatest, is_open, least
from .plan import Plan, Step, Tensor, as_read
from .sizes import Shape
from .views import View

CACHE_OFFSET = "cache.offset"
MOST_SOURCE_OPERATIONS = 6  # as `formulas.operations` counts those of a leaky ReLU


def drop_unused(plan: Plan) -> None:
    needed, kept = set[int](), []
    for step in reversed(plan.steps):
        if not isinstance(step, Step) or step.output in needed:
            needed.update(step.inputs)
            kept.append(step)
    plan.steps = kept[::-1]


def fuse_epilogues(plan: Plan) -> None:
    """Arithmetic that is alone in reading a layer's results, in their order, becomes the layer's epilogue."""
    readers = plan.readers()
    for step in plan.layer_steps:
        if not isinstance(step.layer, Rows) or formulas.has_reduction(step.layer.formula):
            continue
        view = View(step.layer.shape, step.layer.formula)
        found = formulas.reads(view.formula)
        for read in sorted(filter(plan.is_unfinished, found), key=lambda read: -read.tensor):
            layer: Any = plan.makers[read.tensor].layer
            is_alone = readers[read.tensor] == [step] and sum(each.tensor == read.tensor for each in found) == 1
            is_whole = view.is_dense(read) and view.size == plan.tensors[read.tensor].size
            if is_alone and is_whole and layer.epilogue == Result() and (epilogue := view.reshaped(layer.shape)):
                own = read.tensor
                step.layer = replace(layer, epilogue=formulas.with_reads(epilogue.formula, _as_result(own)))
                # With rounded factors, an epilogue that rounds would give other whole numbers.
                is_exact = formulas.has_rounding(epilogue.formula)
                step.policy = Policy() if is_exact else plan.makers[read.tensor].policy
                break
    drop_unused(plan)


def _as_result(tensor: int) -> Any:
    return lambda read: Result() if read.tensor == tensor else read


def fuse_sources(plan: Plan) -> None:
    """A light activation that is no layer's epilogue is worked out by the padded convolutions that read it."""
    for step in plan.layer_steps:
        layer = step.layer
        if not (isinstance(layer, Matmul) and layer.window and any(layer.window.before)):
            continue
        maker = plan.makers.get(layer.source.tensor) if isinstance(layer.source, Read) else None
        if maker and isinstance(rows := maker.layer, Rows) and plan.tensors[maker.output].dtype == "float32":
            view = View(rows.shape, rows.formula)
            reads = formulas.reads(view.formula)
            is_light = formulas.operations(view.formula) <= MOST_SOURCE_OPERATIONS and len(reads) == 1
            if is_light and reads[0].strides[-1] == 1 and not formulas.has_reduction(view.formula):
                source = view.as_read_by(as_read(View(layer.source_shape, layer.source)), layer.source_shape)
                step.layer = replace(layer, source=source or layer.source)
    drop_unused(plan)


def read_parts_in_place(plan: Plan) -> None:
    """Products read what a concatenation of channels joins, if nothing else needs it to be made."""
    readers = plan.readers()
    for step in plan.layer_steps:
        if isinstance(concat := step.layer, Concat) and concat.axis == len(concat.shape) - 1:
            sources = [_in_parts(concat, step.output, each) for each in readers[step.output]]
            for reader, source in zip(readers[step.output], sources, strict=True) if all(sources) else ():
                reader.layer = replace(reader.layer, source=source)
    drop_unused(plan)


def _in_parts(concat: Concat, tensor: int, reader: object) -> Joined | None:
    if not (isinstance(reader, Step) and isinstance(layer := reader.layer, Matmul) and layer.groups == 1):
        return None
    shape = layer.source_shape
    is_all = (
        shape[-1] == concat.shape[-1] and math.prod(shape) == math.prod(concat.shape) and not is_open(*concat.sizes)
    )
    if not is_all or layer.source != Read(tensor, 0, formulas.dense_strides(shape)):
        return None
    parts = [
        View(own, part).reshaped((*shape[:-1], own[-1])) for part, own in zip(concat.parts, concat.shapes, strict=True)
    ]
    is_light = all(each and _is_light(each.formula) for each in parts)
    return Joined(tuple(each.formula for each in parts if each), concat.sizes) if is_light else None


def _is_light(formula: Formula) -> bool:
    """Whether a product may work it out as it copies its source."""
    is_along_channels = all(read.strides[-1] in (0, 1) for read in formulas.reads(formula))
    return is_along_channels and formulas.operations(formula) <= MOST_SOURCE_OPERATIONS


def read_caches_in_place(plan: Plan) -> None:
    """Attention whose keys and values are each two tensors joined along their tokens reads those tensors."""
    for step in plan.layer_steps:
        if not isinstance(layer := step.layer, Attention):
            continue
        key, value = (_joined(plan, View(shape, own)) for name in ("key", "value") for own, shape in layer.pieces(name))
        if key and value and (past := key[0].shape[-2]) == value[0].shape[-2]:
            cached = replace(layer, past=past, past_key=key[0].formula, past_value=value[0].formula)
            step.layer = replace(cached, key=key[1].formula, value=value[1].formula)
            _pass_cache_offset(plan, step, step.layer)
    drop_unused(plan)


def _pass_cache_offset(plan: Plan, step: Step, layer: Attention) -> None:
    """A decoder's layers read different parts of one cache. With the place as a dimension, they share one kernel."""
    key, value = layer.past_key, layer.past_value
    if isinstance(key, Read) and isinstance(value, Read) and key.tensor == value.tensor and is_open(layer.keys):
        first = min(key.offset, value.offset, key=greatest)
        offset = dimension(CACHE_OFFSET, 0, greatest(plan.tensors[key.tensor].size))
        key, value = (replace(read, offset=read.offset - first + offset) for read in (key, value))
        step.layer = replace(layer, past_key=key, past_value=value)
        step.own_dims = {CACHE_OFFSET: first}


def _joined(plan: Plan, view: View) -> list[View] | None:
    """Its two parts, if it is a concatenation along the last axis but one, only permuted and broadcast."""
    read = view.formula
    concat = plan.makers[read.tensor].layer if isinstance(read, Read) and read.tensor in plan.makers else None
    if not (isinstance(read, Read) and isinstance(concat, Concat)) or len(concat.parts) != 2 or read.offset:
        return None
    axes = {
        pair: axis for axis, pair in enumerate(zip(concat.shape, formulas.dense_strides(concat.shape), strict=True))
    }
    order = [axes.get(pair, -1) if pair[1] else None for pair in zip(view.shape, read.strides, strict=True)]
    if -1 in order or order[-2] != concat.axis:
        return None

    def moved(own: Read) -> Read:
        return replace(own, strides=tuple(0 if axis is None else own.strides[axis] for axis in order))

    return [
        View((*view.shape[:-2], tokens, view.shape[-1]), formulas.with_reads(part, moved))
        for part, tokens in zip(concat.parts, concat.sizes, strict=True)
    ]


def merge_products(plan: Plan) -> None:
    """Such as those of queries, keys and values. Their readers then read parts of one tensor."""
    readers, families = plan.readers(), defaultdict(list)
    for step in plan.steps:
        if not (isinstance(step, Step) and isinstance(layer := step.layer, Matmul)):
            continue
        can_follow = all(isinstance(each, Step) and _reads_by_rows(each.layer, step) for each in readers[step.output])
        if can_follow and not (layer.window or layer.blocks) and layer.groups == 1:
            key = layer.source, layer.source_shape, layer.weight.dtype, plan.tensors[step.output].dtype
            families[key].append(step)
    for family in families.values():
        if len(family) > 1:
            _merge(plan, family, readers)
    drop_unused(plan)


def _merge(plan: Plan, family: Sequence[Step], readers: dict[int, list[Any]]) -> None:
    own: list[Any] = [step.layer for step in family]
    if (epilogue := _side_by_side(plan, [View(layer.shape, layer.epilogue) for layer in own])) is None:
        return
    weight = np.concatenate([plan.tensors[layer.weight.tensor].array for layer in own], axis=-1)
    shape = (*own[0].shape[:-1], weight.shape[-1])
    output = as_read(plan.add(Tensor(shape, plan.tensors[family[0].output].dtype))).tensor
    origin = tuple(layer.weight for layer in own)
    merged = replace(own[0], shape=shape, weight=plan.weight(weight, origin), epilogue=epilogue)
    plan.steps.insert(plan.steps.index(family[0]), Step(merged, output, family[0].policy))
    start = 0
    for step, layer in zip(family, own, strict=True):
        for reader in readers[step.output]:
            reader.layer = _reading_part(reader.layer, step.output, output, start, layer.shape[-1], shape[-1])
        start += layer.shape[-1]


def _reading_part(layer: Layer, old: int, new: int, start: int, columns: int, total: int) -> Layer:
    def spread(elements: int) -> int:
        return elements // columns * total + elements % columns

    def moved(read: Read) -> Read:
        own = Read(new, start + spread(read.offset), tuple(map(spread, read.strides)), read.dtype)
        return own if read.tensor == old else read

    return layers.with_formulas(layer, lambda formula: formulas.with_reads(formula, moved))


def _shapes_of_formulas(layer: Layer) -> dict[str, Shape]:
    batch = layer.shape[:-2]
    if isinstance(layer, Attention):
        newest = {name: layer.pieces(name)[-1][1] for name in ("key", "value")}
        return {"query": (*layer.shape[:-1], layer.depth), **newest}
    if isinstance(layer, Concat):
        return dict(zip(layers.formulas_of(layer), layer.shapes, strict=True))
    if isinstance(layer, BatchMatmul):
        return {"left": (*layer.shape[:-1], layer.depth), "right": (*batch, layer.depth, layer.shape[-1])}
    return {"formula": layer.shape} if isinstance(layer, Rows) and not formulas.has_reduction(layer.formula) else {}


def _reads_by_rows(reader: Layer, step: Step) -> bool:
    """Whether none of its reads of the step's result runs on from one row into the next."""
    columns, shapes = step.layer.shape[-1], _shapes_of_formulas(reader)
    for name, formula in layers.formulas_of(reader).items():
        for read in (each for each in formulas.reads(formula) if each.tensor == step.output):
            if name not in shapes or min(map(least, read.strides)) < 0:
                return False
            reach = sum(
                (size - 1) * (stride % columns) for size, stride in zip(shapes[name], read.strides, strict=True)
            )
            if greatest(read.offset % columns + reach) >= columns:
                return False
    return True


def _side_by_side(plan: Plan, epilogues: Sequence[View]) -> Formula | None:
    """One epilogue for all, if they differ only in constants for their columns."""
    first: Any = epilogues[0].formula
    found = [read for epilogue in epilogues for read in formulas.reads(epilogue.formula)]
    if all(epilogue.formula == first for epilogue in epilogues) and not any(read.strides[-1] for read in found):
        return first  # type: ignore[no-any-return]
    has_result = any(Result() in formulas.parts(epilogue.formula) for epilogue in epilogues)
    if (
        not has_result
        and all(plan.is_constant(epilogue.formula) for epilogue in epilogues)
        and not any(any(r.strides[:-1]) for r in found)
    ):
        rows = [replace(each, shape=(*[1] * (each.rank - 1), each.shape[-1])) for each in epilogues]
        row = np.concatenate([plan.array(each).ravel() for each in rows], dtype="float32")
        return plan.constant(row).broadcast((*epilogues[0].shape[:-1], row.size)).formula
    own: list[Any] = [epilogue.formula for epilogue in epilogues]
    if not all(isinstance(each, Apply) and each.operator == first.operator for each in own):
        return None
    operands = [
        _side_by_side(
            plan, [View(epilogue.shape, each.operands[at]) for epilogue, each in zip(epilogues, own, strict=True)]
        )
        for at in range(len(first.operands))
    ]
    return None if None in operands else Apply(first.operator, tuple(filter(None, operands)))
