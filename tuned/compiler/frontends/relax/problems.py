"""A layer in a Relax module: the function of its definition, which carries its problem as attributes.

A layer with open sizes has only a placeholder, as no kernel is made from its definition. Its tasks are the definitions
at the sizes that it is tuned at.
"""

import functools
import json
from collections.abc import Mapping
from typing import Any

import tvm
from tvm import te
from tvm.s_tir.meta_schedule.arg_info import ArgInfo

from ...ir import layers, positional, text
from ...ir.layers import Policy, Problem
from ...ir.sizes import Argument
from ..definitions import OPAQUE, tensors_of
from . import open_kernels

LAYER, POLICY = "tunedeck.layer", "tunedeck.policy"
GENERAL, DIMS = "tunedeck.general", "tunedeck.dims"  # as in a `Problem`


def arguments_of(function: Any) -> list[Argument]:
    return [(tuple(int(size) for size in info.shape), str(info.dtype)) for info in ArgInfo.from_prim_func(function)]


def problem_of(function: Any) -> Problem | None:
    """None for a function that is no layer's definition."""
    if DIMS in function.attrs:
        return _problem_at(str(function.attrs[GENERAL]), str(function.attrs[DIMS]))
    if LAYER not in function.attrs:
        return None
    if POLICY in function.attrs:
        layer = layers.from_text(str(function.attrs[LAYER]))
        policy = text.loads(str(function.attrs[POLICY]), [Policy])
    else:
        layer, policy = positional.loads(str(function.attrs[LAYER]))
    return Problem(layer, tuple(arguments_of(function)), policy)


@functools.lru_cache(4096)
def _problem_at(general: str, dims: str) -> Problem:
    return layers.problem_from_text(general).exactly_at(json.loads(dims))


@functools.lru_cache(1024)
def function_of(problem: Problem) -> Any:
    if problem.dimensions and not problem.general:
        return open_kernels.placeholder(problem).with_attr({LAYER: "", GENERAL: text.dumps(problem)})
    function = te.create_prim_func(tensors_of(problem), index_dtype_override="int64").without_attr("global_symbol")
    if problem.general:
        function = function.with_attr({GENERAL: text.dumps(problem.general), DIMS: json.dumps(dict(problem.dims))})
    return function.with_attr(
        {LAYER: text.dumps(problem.layer), POLICY: text.dumps(problem.policy), "op_pattern": OPAQUE}
    )


def at_sizes(module: Any, dims: Mapping[str, int]) -> Any:
    """With each placeholder's definition at these sizes in its place. Only its tasks may be read from the result."""
    fixed = module.clone()
    for name, function in module.functions_items():
        if isinstance(function, tvm.tirx.PrimFunc) and GENERAL in function.attrs:
            fixed[name] = function_of(layers.problem_from_text(str(function.attrs[GENERAL])).at(dims))
    return fixed.with_attr(DIMS, json.dumps(dims))


def dims_of(module: Any) -> dict[str, int]:
    """The sizes that `at_sizes` was given, if it made the module."""
    dims: dict[str, int] = json.loads(str(module.attrs.get(DIMS, "{}")))
    return dims


def without_problem(function: Any) -> Any:
    return function.without_attr(LAYER).without_attr(POLICY).without_attr(GENERAL).without_attr(DIMS)
