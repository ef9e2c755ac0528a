"""The pass: each dataflow block is planned, improved, and written back as calls of its layers' definitions."""

import dataclasses
import sys
from collections.abc import Sequence
from typing import Any

import tvm
import tvm_ffi
from tvm import relax

from ...backends.base import Backend
from ...ir import titles
from ...ir.layers import Problem
from ...ir.open_sizes import dimension
from ...ir.plan import Handover, Kept, Plan
from .. import cutting
from . import from_relax, open_shapes, problems


def with_layers(module: Any, backends: Sequence[Backend[Any]], precision: str, max_size: float | None) -> Any:
    """`max_size` is the largest that the build may be, in times its weights."""
    main = module["main"]
    builder = relax.BlockBuilder(module)
    writer = _Writer(builder, main)
    capabilities = backends[0].capabilities
    if bounds := open_shapes.bounds_of(main):  # TVM's own concatenation is tuned only at fixed sizes
        capabilities = dataclasses.replace(capabilities, most_parts=sys.maxsize)
    blocks = []
    for block in main.body.blocks:
        if isinstance(block, relax.DataflowBlock):
            plan = from_relax.planned(list(block.bindings), capabilities, precision, bounds)
            cutting.improve(plan, backends, max_size)
            block = relax.DataflowBlock(writer.bindings(plan))
        blocks.append(block)
    made = relax.Function(main.params, relax.SeqExpr(blocks, main.body.body), main.ret_ty, main.is_pure, main.attrs)
    builder.update_func(module.get_global_var("main"), builder.normalize(made))
    return relax.transform.CanonicalizeBindings()(builder.get())


class _Writer:
    def __init__(self, builder: Any, main: Any) -> None:
        self._builder = builder
        defined = relax.analysis.defined_symbolic_vars(main) if open_shapes.bounds_of(main) else ()
        self._variables = {str(variable.name): variable for variable in defined}
        self._functions: dict[Problem, Any] = {}

    def bindings(self, plan: Plan) -> list[Any]:
        found = []
        for step in plan.steps:
            if isinstance(step, Kept):
                found.append(step.source)
            elif isinstance(step, Handover):
                value = _expression(plan, step.tensor)
                if not tvm_ffi.structural_equal(value.ty.shape, step.variable.ty.shape):
                    value = relax.op.reshape(value, step.variable.ty.shape)
                found.append(relax.VarBinding(step.variable, value))
            else:
                output = plan.tensors[step.output]
                problem = cutting.problem_of(plan, step)
                kind = relax.TensorType(self._expressions(output.shape), output.dtype)
                inputs = [_expression(plan, number) for number in step.inputs]
                sizes = [step.own_dims.get(each.name, dimension(**vars(each))) for each in problem.dimensions]
                inputs += self._expressions(sizes)
                output.expression = relax.DataflowVar("layer", kind)
                found.append(relax.VarBinding(output.expression, relax.call_tir(self._function(problem), inputs, kind)))
        return found

    def _expressions(self, sizes: Sequence[int]) -> list[Any]:
        return [open_shapes.expression_of(size, self._variables) for size in sizes]

    def _function(self, problem: Problem) -> Any:
        if problem not in self._functions:
            self._functions[problem] = self._builder.add_func(problems.function_of(problem), titles.name(problem.layer))
        return self._functions[problem]


def _expression(plan: Plan, number: int) -> Any:
    tensor = plan.tensors[number]
    if tensor.expression is None:
        tensor.expression = relax.const(tvm.runtime.tensor(tensor.array))
    return tensor.expression
