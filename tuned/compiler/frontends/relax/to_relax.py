"""The pass: each dataflow block is planned, improved, and written back as calls of its layers' definitions."""

from collections.abc import Sequence
from typing import Any

import tvm
from tvm import relax

from ...backends.base import Backend
from ...ir import titles
from ...ir.layers import Problem
from ...ir.plan import Handover, Kept, Plan, Step
from .. import cutting
from . import from_relax, problems


def with_layers(module: Any, backends: Sequence[Backend[Any]], precision: str, max_size: float | None) -> Any:
    """`max_size` is the largest that the build may be, in times its weights."""
    main = module["main"]
    builder = relax.BlockBuilder(module)
    writer = _Writer(builder)
    blocks = []
    for block in main.body.blocks:
        if isinstance(block, relax.DataflowBlock):
            plan = from_relax.planned(list(block.bindings), backends[0].capabilities, precision)
            cutting.improve(plan, backends, max_size)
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
                found.append(step.source)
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
        problem = cutting.problem_of(plan, step)
        if problem not in self._functions:
            self._functions[problem] = self._builder.add_func(problems.function_of(problem), titles.name(problem.layer))
        return self._functions[problem]


def _expression(plan: Plan, number: int) -> Any:
    tensor = plan.tensors[number]
    if tensor.expression is None:
        tensor.expression = relax.const(tvm.runtime.tensor(tensor.array))
    return tensor.expression
