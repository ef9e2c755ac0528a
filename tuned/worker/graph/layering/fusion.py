"""Improving a finished plan: tails go into their layers, products that share a source merge, and Winograd gets room."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...kernels import formulas, layers
from ...kernels.formulas import Apply, Formula, Read, Result, Shape
from ...kernels.layers import Attention, BatchProduct, Layer, Product, Rows
from ...kernels.writers import winograd
from .plan import Plan, Step, Tensor, as_read
from .views import View


def drop_unused(plan: Plan) -> None:
    needed, kept = set[int](), []
    for step in reversed(plan.steps):
        if not isinstance(step, Step) or step.output in needed:
            needed.update(step.inputs)
            kept.append(step)
    plan.steps = kept[::-1]


def _readers(plan: Plan) -> dict[int, list[Any]]:
    found = defaultdict(list)
    for step in plan.steps:
        for tensor in step.inputs:
            found[tensor].append(step)
    return found


def fuse_tails(plan: Plan) -> None:
    """Arithmetic that is alone in reading a layer's results, in their order, becomes the layer's tail."""
    readers = _readers(plan)
    for step in [each for each in plan.steps if isinstance(each, Step)]:
        if not isinstance(step.layer, Rows) or formulas.has_fold(step.layer.formula):
            continue
        view = View(step.layer.shape, step.layer.formula)
        found = formulas.reads(view.formula)
        for read in sorted(filter(plan.is_unfinished, found), key=lambda read: -read.tensor):
            layer: Any = plan.makers[read.tensor].layer
            is_alone = readers[read.tensor] == [step] and sum(each.tensor == read.tensor for each in found) == 1
            is_whole = view.is_dense(read) and view.size == plan.tensors[read.tensor].size
            if is_alone and is_whole and layer.tail == Result() and (tail := view.reshaped(layer.shape)):
                own = read.tensor
                step.layer = replace(layer, tail=formulas.with_reads(tail.formula, _as_result(own)))
                # In bfloat16, a tail that rounds would give other whole numbers.
                if isinstance(step.layer, Product) and formulas.rounds(step.layer.tail):
                    step.layer = replace(step.layer, may_round=False)
                break
    drop_unused(plan)


def _as_result(tensor: int) -> Any:
    return lambda read: Result() if read.tensor == tensor else read


def merge_products(plan: Plan) -> None:
    """Such as those of queries, keys and values. Their readers then read parts of one tensor."""
    readers, families = _readers(plan), defaultdict(list)
    for step in plan.steps:
        if not (isinstance(step, Step) and isinstance(layer := step.layer, Product)):
            continue
        can_follow = all(isinstance(each, Step) and _reads_by_rows(each.layer, step) for each in readers[step.output])
        if can_follow and not layer.window and layer.groups == 1:
            key = layer.source, layer.source_shape, layer.weight.dtype, plan.tensors[step.output].dtype
            families[key].append(step)
    for family in families.values():
        if len(family) > 1:
            _merge(plan, family, readers)
    drop_unused(plan)


def _merge(plan: Plan, family: Sequence[Step], readers: dict[int, list[Any]]) -> None:
    own: list[Any] = [step.layer for step in family]
    if (tail := _side_by_side(plan, [View(layer.shape, layer.tail) for layer in own])) is None:
        return
    weight = np.concatenate([plan.tensors[layer.weight.tensor].array for layer in own], axis=-1)
    shape = (*own[0].shape[:-1], weight.shape[-1])
    output = as_read(plan.add(Tensor(shape, plan.tensors[family[0].output].dtype))).tensor
    origin = tuple(layer.weight for layer in own)
    merged = replace(own[0], shape=shape, weight=plan.weight(weight, origin), tail=tail)
    plan.steps.insert(plan.steps.index(family[0]), Step(merged, output))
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
        key, value = ((*batch, layer.keys, size) for size in (layer.depth, layer.shape[-1]))
        return {"query": (*layer.shape[:-1], layer.depth), "key": key, "value": value}
    if isinstance(layer, BatchProduct):
        return {"left": (*layer.shape[:-1], layer.depth), "right": (*batch, layer.depth, layer.shape[-1])}
    return {"formula": layer.shape} if isinstance(layer, Rows) and not formulas.has_fold(layer.formula) else {}


def _reads_by_rows(reader: Layer, step: Step) -> bool:
    """Whether none of its reads of the step's result runs on from one row into the next."""
    columns, shapes = step.layer.shape[-1], _shapes_of_formulas(reader)
    for name, formula in layers.formulas_of(reader).items():
        for read in (each for each in formulas.reads(formula) if each.tensor == step.output):
            if name not in shapes or min(read.strides) < 0:
                return False
            reach = sum(
                (size - 1) * (stride % columns) for size, stride in zip(shapes[name], read.strides, strict=True)
            )
            if read.offset % columns + reach >= columns:
                return False
    return True


def _side_by_side(plan: Plan, tails: Sequence[View]) -> Formula | None:
    """One tail for all, if they differ only in constants for their columns."""
    first: Any = tails[0].formula
    found = [read for tail in tails for read in formulas.reads(tail.formula)]
    if all(tail.formula == first for tail in tails) and not any(read.strides[-1] for read in found):
        return first  # type: ignore[no-any-return]
    has_result = any(Result() in formulas.parts(tail.formula) for tail in tails)
    if (
        not has_result
        and all(plan.is_constant(tail.formula) for tail in tails)
        and not any(any(r.strides[:-1]) for r in found)
    ):
        row = np.concatenate([plan.array(tail)[(0,) * (tail.rank - 1)] for tail in tails], dtype="float32")
        return plan.constant(row).broadcast((*tails[0].shape[:-1], row.size)).formula
    own: list[Any] = [tail.formula for tail in tails]
    if not all(isinstance(each, Apply) and each.operator == first.operator for each in own):
        return None
    operands = [
        _side_by_side(plan, [View(tail.shape, each.operands[at]) for tail, each in zip(tails, own, strict=True)])
        for at in range(len(first.operands))
    ]
    return None if None in operands else Apply(first.operator, tuple(filter(None, operands)))


def allow_winograd(plan: Plan, room: float) -> None:
    """Larger tiles go to the layers where they save the most multiplications for a byte, while bytes last."""
    kinds: dict[Any, list[Step]] = defaultdict(list)
    for step in plan.steps:
        if isinstance(step, Step) and isinstance(step.layer, Product) and winograd.suits(step.layer):
            kinds[step.layer.shape, step.layer.source_shape].append(step)
    offers = []
    for steps in kinds.values():
        layer: Any = steps[0].layer
        points, products = 9, 9 * math.prod(layer.shape[:-1])
        for side in winograd.TILES:
            fewer = (side + 2) ** 2 * math.prod(winograd.tiles_of(layer, side))
            more = (side + 2) ** 2 - points
            offers.append(
                ((products - fewer) / more, side, 4 * more * layer.depth // 9 * layer.shape[-1] * len(steps), steps)
            )
            points, products = (side + 2) ** 2, fewer
    for gain, side, size, steps in sorted(offers, key=lambda offer: -offer[0]):
        own: list[Any] = steps
        if gain > 0 and size <= room and own[0].layer.winograd == side - 2:
            room -= size
            for step in own:
                step.layer = replace(step.layer, winograd=side)
