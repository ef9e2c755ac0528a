"""A default schedule for a kernel on a CPU, where TVM would run plain loops on one thread."""

import contextlib
import math
from typing import Any

import tvm
from tvm import s_tir, tirx

SMALLEST = 2**18  # steps of a block's loops; fewer gain little from waking the threads
OPEN_EXTENT = 64  # what a loop counts for whose steps only the run knows


def with_default_schedules(module: Any) -> Any:
    """For each kernel that has no schedule."""
    module = module.clone()
    for name, function in list(module.functions_items()):
        if isinstance(function, tirx.PrimFunc) and not function.attrs.get("tirx.is_scheduled"):
            with contextlib.suppress(Exception):  # TVM has no narrower kind for loops that it cannot work on
                if not tvm.relax.analysis.has_reshape_pattern(function):  # the build makes a view of a reshape
                    module[name] = _scheduled(function)
    return module


def _scheduled(function: Any) -> Any:
    schedule = s_tir.Schedule(function, error_render_level="none")
    blocks = list(schedule.get_child_blocks(schedule.get_sblock("root")))
    for block in blocks:
        readers = schedule.get_consumers(block)
        is_elementwise = len(readers) == 1 and not any(_reduced(schedule, each) for each in (block, *readers))
        if is_elementwise and not _repeats(schedule.get(block), schedule.get(readers[0])):
            with contextlib.suppress(s_tir.ScheduleError):
                schedule.compute_inline(block)
                continue
        _share_out(schedule, block)
    return (
        schedule.mod["main"].with_attr(dict(function.attrs))
        if "global_symbol" in function.attrs
        else (schedule.mod["main"].without_attr("global_symbol"))
    )


def _repeats(block: Any, reader: Any) -> bool:
    """As ONNX's Tile does. Made into one loop nest, some shapes come out wrong from TVM 0.27's LLVM 22 for AVX-512."""
    return bool(block.name_hint.startswith("T_broadcast_to") and reader.name_hint.startswith("T_reshape"))


def _reduced(schedule: Any, block: Any) -> list[int]:
    return [at for at, each in enumerate(schedule.get(block).iter_vars) if each.iter_type != tirx.IterVar.DataPar]


def _share_out(schedule: Any, block: Any) -> None:
    """The last axis goes innermost, where LLVM vectorizes it, and the threads share the others."""
    loops, reduced = list(schedule.get_loops(block)), _reduced(schedule, block)
    extents = [schedule.get(loop).extent for loop in loops]
    sizes = [int(each) if isinstance(each, tirx.IntImm) else OPEN_EXTENT for each in extents]
    if math.prod(sizes) < SMALLEST or len(loops) != len(schedule.get(block).iter_vars):
        return
    spatial = [loop for at, loop in enumerate(loops) if at not in reduced]
    is_product = len(schedule.get(block).reads) > 1 or len(reduced) > 1
    inner = [spatial.pop()] if spatial[1:] and (is_product or not reduced) else []
    schedule.reorder(*spatial, *(loops[at] for at in reduced), *inner)
    if spatial:
        schedule.parallel(schedule.fuse(*spatial))
    if reduced and inner:
        schedule.decompose_reduction(block, loops[reduced[0]])
