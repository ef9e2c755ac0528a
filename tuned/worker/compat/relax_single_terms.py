"""Reductions of one term, as in an outer product. TVM 0.27's default schedules for GPUs add their bias twice.

They take such a block for an elementwise one and inline its reader into it, also into its initial value.
"""

from typing import Any

import tvm_ffi
from tvm import s_tir, tirx

_COMBINERS = (tirx.Add, tirx.Max, tirx.Min)


def _without_reduction(block: Any) -> Any:
    steps = [each for each in block.iter_vars if each.iter_type == tirx.IterVar.CommReduce]
    is_single = steps and all(getattr(each.dom.extent, "value", 0) == 1 for each in steps)
    if not (is_single and isinstance(block.body, tirx.BufferStore) and isinstance(block.body.value, _COMBINERS)):
        return block
    body = tirx.BufferStore(block.body.buffer, block.body.value.b, block.body.indices)
    axes = [tirx.IterVar(each.dom, each.var, tirx.IterVar.DataPar) for each in block.iter_vars]
    return s_tir.SBlock(axes, block.reads, block.writes, block.name_hint, body, annotations=block.annotations)


def as_elementwise(module: Any) -> Any:
    """For the kernels that have no schedule."""

    def change(function: Any, *_: object) -> Any:
        if function.attrs.get("tirx.is_scheduled"):
            return function
        return function.with_body(tvm_ffi.structural_map(function.body, (s_tir.SBlock, _without_reduction)))

    return tirx.transform.prim_func_pass(change, opt_level=0, name="SingleTerms")(module)
