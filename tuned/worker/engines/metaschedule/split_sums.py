"""Products and convolutions whose sum is shared out among a GPU's blocks.

At a batch of one, a layer has too few results to fill a large GPU, and each takes a long sum. So one kernel works out
several parts of each sum side by side, and a second adds them up and applies the layer's tail.
"""

import math
from typing import Any

from tvm import tirx
from tvm.ir.utils import derived_object
from tvm.s_tir import meta_schedule as ms

from ...search.thread_blocks import USUAL_THREADS, ThreadBlocks
from .rounding import is_product


def _extents(block: Any, kind: int) -> list[int]:
    return [int(each.dom.extent) for each in block.iter_vars if each.iter_type == kind]


@derived_object
class SplitSums(ms.schedule_rule.PyScheduleRule):
    """It comes before TVM's own rules, which would not see the block that it adds."""

    def __init__(self, gpu: ThreadBlocks) -> None:
        self._gpu = gpu
        self._tiling = ms.schedule_rule.MultiLevelTiling(
            "SSSRRSRS",
            tile_binds=["blockIdx.x", "vthread.x", "threadIdx.x"],
            max_innermost_factor=64,
            vector_load_lens=[1, 2, 4],
            reuse_read=ms.schedule_rule.ReuseType("must", [4], "shared"),
            reuse_write=ms.schedule_rule.ReuseType("must", [3], "local"),
        )

    def _initialize_with_tune_context(self, context: Any) -> None:
        self._tiling._initialize_with_tune_context(context)

    def clone(self) -> "SplitSums":
        return SplitSums(self._gpu)

    def apply(self, schedule: Any, block: Any) -> list[Any]:
        own = schedule.get(block)
        if not is_product(own) or "meta_schedule.tiling_structure" in own.annotations:
            return [schedule]
        results, sums = _extents(own, tirx.IterVar.DataPar), _extents(own, tirx.IterVar.CommReduce)
        longest = sums.index(max(sums))
        parts = self._gpu.parts_of_sum(math.prod(results), math.prod(sums), sums[longest])
        return [schedule, *(each for count in parts for each in self._split(schedule.copy(), block, longest, count))]

    def _split(self, schedule: Any, block: Any, which: int, parts: int) -> list[Any]:
        loops = schedule.get_loops(block)
        sums = [
            at for at, each in enumerate(schedule.get(block).iter_vars) if each.iter_type == tirx.IterVar.CommReduce
        ]
        part, _ = schedule.split(loops[sums[which]], [parts, None])
        schedule.reorder(part, *loops[: sums[which]])
        partial = schedule.rfactor(part, 0)
        total = schedule.cache_write(block, 0, "local")  # the tail is later inlined in it
        blocks, threads = schedule.split(schedule.fuse(*schedule.get_loops(total)), [None, USUAL_THREADS])
        schedule.bind(blocks, "blockIdx.x")
        schedule.bind(threads, "threadIdx.x")
        schedule.compute_at(block, threads)
        return [each for each in self._tiling.apply(schedule, partial) if "vthread" in each.mod.script()]
