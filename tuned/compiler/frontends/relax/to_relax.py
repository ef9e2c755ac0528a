"""The pass: each dataflow block is planned, improved, and written back as calls of its layers' definitions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import tvm
from tvm import relax

from ...backends.base import Backend
from ...ir import formulas, fusion, layers, titles
from ...ir.layers import Problem
from ...ir.plan import Handover, Kept, Plan, Step
from ...size_budget import spare_bytes
from . import definitions, from_relax

SMALLEST_MODEL = 2**22  # operations; TVM's own search soon finds what there is to gain in a model of microseconds


def _operations(block: Any) -> int:
    """A rough count, for telling a tiny model from a real one."""
    total = 0
    for binding in block.bindings:
        if kind := from_relax.fixed_type(binding.var):
            name, terms = from_relax.operator_of(binding) or "", 1
            if name in ("matmul", "nn.conv1d", "nn.conv2d") and (
                weight := from_relax.fixed_type(binding.value.args[1])
            ):
                layout = "" if name == "matmul" else str(binding.value.attrs.kernel_layout)
                terms = 2 * (math.prod(weight[0]) // weight[0][layout.find("O")] if layout else weight[0][-2:][0])
            total += math.prod(kind[0]) * terms
    return total


def is_worth_it(module: Any) -> bool:
    return sum(map(_operations, module["main"].body.blocks)) >= SMALLEST_MODEL


def with_layers(module: Any, backends: Sequence[Backend[Any]], precision: str, max_size: float | None) -> Any:
    """`max_size` is the largest that the build may be, in times its weights."""
    main = module["main"]
    builder = relax.BlockBuilder(module)
    writer = _Writer(builder)
    blocks = []
    for block in main.body.blocks:
        if isinstance(block, relax.DataflowBlock):
            plan = from_relax.planned(list(block.bindings), backends[0].capabilities, precision)
            fusion.drop_unused(plan)
            fusion.fuse_epilogues(plan)
            fusion.merge_products(plan)
            read = [plan.tensors[number] for number in plan.readers()]
            weight_bytes = sum(tensor.bytes for tensor in read if tensor.array is not None)
            for backend in backends:
                kernels = len({step.layer.shape for step in plan.layer_steps})
                backend.refine(plan, spare_bytes(weight_bytes, kernels, max_size))
            block = relax.DataflowBlock(writer.bindings(plan))
        blocks.append(block)
    made = relax.Function(main.params, relax.SeqExpr(blocks, main.body.body), main.ret_ty, main.is_pure, main.attrs)
    builder.update_func(module.get_global_var("main"), builder.normalize(made))
    return relax.transform.CanonicalizeBindings()(builder.get())


class _Writer:
    def __init__(self, builder: Any) -> None:
        self._builder = builder
        self._functions: dict[Problem, Any] = {}

    def bindings(self, plan: Plan) -> list[Any]:
        found = []
        for step in plan.steps:
            if isinstance(step, Kept):
                found.append(step.binding)
            elif isinstance(step, Handover):
                value, kind = _expression(plan, step.tensor), from_relax.fixed_type(step.variable, with_float16=True)
                assert kind
                value = value if plan.tensors[step.tensor].shape == kind[0] else relax.op.reshape(value, kind[0])
                found.append(relax.VarBinding(step.variable, value))
            else:
                output = plan.tensors[step.output]
                kind = relax.TensorType(output.shape, output.dtype)
                inputs = [_expression(plan, number) for number in step.inputs]
                output.expression = relax.DataflowVar("layer", kind)
                found.append(
                    relax.VarBinding(output.expression, relax.call_tir(self._function(plan, step), inputs, kind))
                )
        return found

    def _function(self, plan: Plan, step: Step) -> Any:
        positions = {number: position for position, number in enumerate(step.inputs)}
        layer = layers.with_formulas(
            step.layer, lambda own: formulas.with_reads(own, lambda read: replace(read, tensor=positions[read.tensor]))
        )
        tensors = [plan.tensors[each] for each in (*positions, step.output)]
        problem = Problem(layer, tuple((each.shape, each.dtype) for each in tensors), step.policy)
        if problem not in self._functions:
            self._functions[problem] = self._builder.add_func(definitions.function_of(problem), titles.name(layer))
        return self._functions[problem]


def _expression(plan: Plan, number: int) -> Any:
    tensor = plan.tensors[number]
    if tensor.expression is None:
        tensor.expression = relax.const(tvm.runtime.tensor(tensor.array))
    return tensor.expression
