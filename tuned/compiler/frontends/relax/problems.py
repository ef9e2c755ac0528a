"""A layer in a Relax module: the function of its definition, which carries its problem as attributes."""

from typing import Any

from tvm import te
from tvm.s_tir.meta_schedule.arg_info import ArgInfo

from ...ir import layers, positional, text
from ...ir.layers import Policy, Problem
from ...ir.sizes import Argument
from ..definitions import OPAQUE, tensors_of

LAYER, POLICY = "tunedeck.layer", "tunedeck.policy"


def arguments_of(function: Any) -> list[Argument]:
    return [(tuple(int(size) for size in info.shape), str(info.dtype)) for info in ArgInfo.from_prim_func(function)]


def problem_of(function: Any) -> Problem | None:
    """None for a function that is no layer's definition."""
    if LAYER not in function.attrs:
        return None
    if POLICY in function.attrs:
        layer = layers.from_text(str(function.attrs[LAYER]))
        policy = text.loads(str(function.attrs[POLICY]), [Policy])
    else:
        layer, policy = positional.loads(str(function.attrs[LAYER]))
    return Problem(layer, tuple(arguments_of(function)), policy)


def function_of(problem: Problem) -> Any:
    function = te.create_prim_func(tensors_of(problem), index_dtype_override="int64").without_attr("global_symbol")
    return function.with_attr(
        {LAYER: text.dumps(problem.layer), POLICY: text.dumps(problem.policy), "op_pattern": OPAQUE}
    )


def without_problem(function: Any) -> Any:
    return function.without_attr(LAYER).without_attr(POLICY)
