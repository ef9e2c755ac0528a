"""A kernel for trying out a compiler, a linker or a device."""

from typing import Any

from .targets import is_gpu
from .tvm_import import import_tvm, tir


def gather(target: dict[str, Any]) -> Any:
    """A module whose function `gather` takes four floats, two int64 indices, and room for the two that they pick."""
    tvm = import_tvm()
    values, indices = tvm.te.placeholder((4,), "float32"), tvm.te.placeholder((2,), "int64")
    picked = tvm.te.compute((2,), lambda at: values[indices[at]], name="pick")
    function = tvm.te.create_prim_func([values, indices, picked]).with_attr("global_symbol", "gather")
    if is_gpu(target):
        schedule = getattr(tvm, "s_tir", tir()).Schedule(function)
        block = (getattr(schedule, "get_sblock", None) or schedule.get_block)("pick")
        schedule.bind(schedule.get_loops(block)[0], "threadIdx.x")
        (function,) = schedule.mod.functions.values()
    with tvm.target.Target(target) as current:
        return getattr(tvm, "tirx", tvm).build(tvm.IRModule({"gather": function}), target=current)
