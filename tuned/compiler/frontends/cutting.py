"""From a plan as it was read to the problems of its kernels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..backends.base import Backend
from ..ir import formulas, fusion, layers, pruning, requantizing
from ..ir.layers import Problem
from ..ir.plan import Plan, Step
from ..size_budget import spare_bytes


def improve(plan: Plan, backends: Sequence[Backend[Any]], max_size: float | None) -> None:
    """`max_size` is the largest that the build may be, in times its weights."""
    fusion.drop_unused(plan)
    requantizing.inline_steps(plan)
    fusion.fuse_epilogues(plan)
    requantizing.fold_scales(plan)
    if plan.capabilities.copies_sources:
        fusion.fuse_sources(plan)
        fusion.read_parts_in_place(plan)
    if plan.capabilities.reads_caches:
        fusion.read_caches_in_place(plan)
    fusion.merge_products(plan)
    pruning.drop_unread_rows(plan)
    read = [plan.tensors[number] for number in plan.readers()]
    weight_bytes = sum(tensor.bytes for tensor in read if tensor.array is not None)
    for backend in backends:
        kernels = len({step.layer.shape for step in plan.layer_steps})
        backend.refine(plan, spare_bytes(weight_bytes, kernels, max_size))


def problem_of(plan: Plan, step: Step) -> Problem:
    positions = {number: position for position, number in enumerate(step.inputs)}
    layer = layers.with_formulas(
        step.layer, lambda own: formulas.with_reads(own, lambda read: replace(read, tensor=positions[read.tensor]))
    )
    tensors = [plan.tensors[each] for each in (*positions, step.output)]
    return Problem(layer, tuple((each.shape, each.dtype) for each in tensors), step.policy)
