"""Products of float32 on a GPU's tensor cores, with their factors rounded to bfloat16 as they are fetched.

The rounding is a step of the schedule, so such a kernel competes with the exact ones of its task.
"""

import functools
from typing import Any

from tvm import ir, s_tir, tirx
from tvm.ir.utils import derived_object
from tvm.s_tir import meta_schedule as ms

from ....wire.tuning import BFLOAT16_INTRINSICS
from ...compat.tvm_import import register_intrinsics

SIDE = 16  # of a fragment
_SHARED = "shared.dyn"


@functools.cache
def intrinsic_groups() -> list[dict[str, str]]:
    """TVM can generate them for bfloat16, but registers none."""
    register_intrinsics("cuda")
    from tvm.s_tir.tensor_intrin import cuda

    groups, size = [], (SIDE, SIDE, SIDE)
    for is_transposed in (False, True):
        made = {
            "load_a": cuda.get_wmma_load_intrin(*size, "bfloat16", _SHARED, False, False),
            "load_b": cuda.get_wmma_load_intrin(*size, "bfloat16", _SHARED, True, is_transposed),
            "compute": cuda.get_wmma_sync_intrin(*size, "bfloat16", "float32", is_transposed),
        }
        names = {step: f"{BFLOAT16_INTRINSICS}{step}_bfloat16{'_trans' if is_transposed else ''}" for step in made}
        for step, functions in made.items():
            s_tir.TensorIntrin.register(names[step], *functions)
        groups.append(cuda.get_wmma_intrin_group(_SHARED, _SHARED, "float16", "float32", is_transposed) | names)
    return groups


def saved_intrinsics(schedule: str) -> dict[str, list[str]]:
    """Ours that the schedule names, each as the JSON of its description and of its implementation."""
    names = {name for group in intrinsic_groups() for name in group.values() if name.startswith(BFLOAT16_INTRINSICS)}
    found = {name: s_tir.TensorIntrin.get(name) for name in sorted(names) if name in schedule}
    return {name: [ir.save_json(each.desc), ir.save_json(each.impl)] for name, each in found.items()}


def is_product(block: Any) -> bool:
    """Of two float32 factors."""
    factors = [str(each.source.dtype) for each in block.reads]
    has_sum = any(each.iter_type == tirx.IterVar.CommReduce for each in block.iter_vars)
    return has_sum and factors == ["float32", "float32"]


def _stagger_rows(schedule: Any) -> None:
    """So that a fragment's rows lie in different banks of shared memory. TVM does this for float16 only."""
    for block in schedule.get_child_blocks(schedule.get_sblock("root")):
        written = schedule.get(block).writes[0].source
        if (str(written.dtype), written.scope()) == ("bfloat16", _SHARED):
            schedule.storage_align(block, 0, -2, 32, 8)


@derived_object
class OnTensorCores(ms.schedule_rule.PyScheduleRule):
    """It comes before TVM's own rules, which leave a block alone that is tiled already."""

    def __init__(self) -> None:
        self._tiling = ms.schedule_rule.MultiLevelTilingTensorCore(
            intrinsic_groups(),
            "SSSRRSRS",
            tile_binds=["blockIdx.y", "blockIdx.x", "threadIdx.y"],
            max_innermost_factor=4,
            vector_load_lens=[1, 2, 4],
            reuse_read=ms.schedule_rule.ReuseType("must", [4], _SHARED),
            reuse_write=ms.schedule_rule.ReuseType("must", [2], _SHARED),
        )

    def _initialize_with_tune_context(self, context: Any) -> None:
        self._tiling._initialize_with_tune_context(context)

    def clone(self) -> "OnTensorCores":
        return OnTensorCores()

    def apply(self, schedule: Any, block: Any) -> list[Any]:
        if not is_product(schedule.get(block)):
            return [schedule]
        rounded = schedule.copy()
        casts = [rounded.cache_read(block, position, "global") for position in (0, 1)]
        for cast in casts:
            rounded.unsafe_set_dtype(cast, 0, "bfloat16")
        tiled = [each for each in self._tiling.apply(rounded, block) if "wmma" in each.mod.script()]
        for each in tiled:
            for cast in casts:
                each.compute_inline(cast)
            _stagger_rows(each)
        return [schedule, *tiled]
