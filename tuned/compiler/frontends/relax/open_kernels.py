"""The function for a layer with open sizes. It takes its inputs, its dimensions and its output, and picks a design."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...backends.kernels import LlvmKernel
from ...ir.layers import Problem
from ...ir.sizes import Argument
from .. import functions
from ..tir import buffer, requiring, tir
from . import open_shapes

OUT_OF_BOUNDS = "A size is outside the bounds that the model was built for"


def placeholder(problem: Problem) -> Any:
    def body(tensors: Sequence[Any], _: Mapping[str, Any]) -> Any:
        return requiring(tir.const(False, "bool"), "The layer was given no kernel", tir.Evaluate(0))

    return _function(problem, problem.arguments, body)


def function_of(kernels: Sequence[tuple[Problem, LlvmKernel]], arguments: Sequence[Argument]) -> Any:
    """Each kernel was tuned at another load. A call gets the one whose load is nearest to its own, by their ratio."""
    kernels = sorted(kernels, key=lambda pair: pair[0].load)
    general = kernels[0][0].general
    assert general
    ends = [math.isqrt(low.load * high.load) for (low, _), (high, _) in itertools.pairwise(kernels)]

    def body(tensors: Sequence[Any], dims: Mapping[str, Any]) -> Any:
        load = open_shapes.expression_of(general.load, dims)

        def by_load(numbers: Sequence[int]) -> Any:
            chosen = tir.const(numbers[-1], "int64")
            for end, number in reversed(list(zip(ends, numbers, strict=False))):
                chosen = tir.Select(load <= end, tir.const(number, "int64"), chosen)
            return chosen

        # TVM inlines a kernel at each call, so those that differ only in their settings share one.
        keys = [(kernel.text, kernel.tasks > 1) for _, kernel in kernels]
        calls = []
        for key in dict.fromkeys(keys):
            own = [kernel for each, (_, kernel) in zip(keys, kernels, strict=True) if each == key]
            used = [kernel if each == key else own[0] for each, (_, kernel) in zip(keys, kernels, strict=True)]
            integers = [by_load(each) for each in zip(*((each.tasks, *each.settings) for each in used), strict=True)]
            largest = dataclasses.replace(own[0], scratch_words=max(kernel.scratch_words for kernel in own))
            call = functions.calling_llvm(largest, tensors, integers[0], [*dims.values(), *integers])
            calls.append(tir.IfThenElse(by_load([int(each == key) for each in keys]) > 0, call, None))
        has_results = open_shapes.expression_of(math.prod(arguments[-1][0]), dims) > 0
        whole = tir.IfThenElse(has_results, tir.SeqStmt(calls) if calls[1:] else calls[0], None)
        ranges = [tir.all(dims[each.name] >= each.low, dims[each.name] <= each.high) for each in general.dimensions]
        whole = requiring(tir.all(*ranges), OUT_OF_BOUNDS, whole)  # scratch memory is only as large as they need
        return functools.reduce(functions.importing, dict.fromkeys(text for text, _ in keys), whole)

    return _function(general, arguments, body)


def _function(
    problem: Problem, arguments: Sequence[Argument], body: Callable[[Sequence[Any], Mapping[str, Any]], Any]
) -> Any:
    dims = open_shapes.variables(each.name for each in problem.dimensions)
    tensors = [
        buffer([open_shapes.expression_of(size, dims) for size in shape], dtype, f"tensor{at}")
        for at, (shape, dtype) in enumerate(arguments)
    ]
    return functions.as_function([*tensors[:-1], *dims.values(), tensors[-1]], body(tensors, dims))
