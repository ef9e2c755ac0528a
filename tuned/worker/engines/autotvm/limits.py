"""AutoTVM's configs that are not worth a trial, told without compiling them."""

import math
from typing import Any

import tvm
from tvm import autotvm, te

from ...search.registers import Vectors

# Copies of a loop's body. Most configs with more take over 10 s to compile, and few of them are fast.
MOST_UNROLLED = 1024
# Of a GPU's thread, which has 255 registers. Configs with more take up to minutes to compile, and spill.
MOST_LOCAL_BYTES = 2048
_REFUSALS = (tvm.TVMError, autotvm.task.space.InstantiationError)


def fits_gpu(task: Any, config: Any, most_local_bytes: int = 2**31 - 1) -> bool:
    """Most configs of a GPU's template exceed its limits."""
    limits = {name: int(task.target.attrs[name]) for name in ("max_shared_memory_per_block", "max_threads_per_block")}
    verify = autotvm.measure.measure_methods.gpu_verify_pass(
        **limits, max_thread_z=64, max_local_memory_per_block=most_local_bytes
    )
    slow = ["tir.UnrollLoop"]  # most of a lowering's time, and it changes no limit
    try:
        with task.target, tvm.transform.PassContext(config={"tir.add_lower_pass": [(2, verify)]}, disabled_pass=slow):
            tvm.lower(*task.instantiate(config))
    except _REFUSALS:
        return False
    return bool(config.valid())


def fits_cpu(task: Any, config: Any, cpu: Vectors) -> bool:
    try:
        with task.target:
            schedule = task.instantiate(config)[0].normalize()
        bounds = te.schedule.InferBound(schedule)
    except _REFUSALS:
        return True  # its trial will have the error
    return all(_copies(stage, bounds, cpu) <= MOST_UNROLLED for stage in schedule.stages)


def _copies(stage: Any, bounds: Any, cpu: Vectors) -> int:
    steps = {tvm.tir.IterVar.Unrolled: 1, tvm.tir.IterVar.Vectorized: cpu.lanes}
    return math.prod(
        math.ceil(int(bounds[loop].extent) / steps[how.iter_type])
        for loop, how in stage.iter_var_attrs.items()
        if how.iter_type in steps and loop in stage.leaf_iter_vars and isinstance(bounds[loop].extent, tvm.tir.IntImm)
    )
