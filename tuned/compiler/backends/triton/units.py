"""The ways in which a GPU multiplies two tiles. All of them add in float32.

| Unit | Factors |
|---|---|
| native | of 16 bits or fewer as they are stored, on tensor cores |
| tf32x3 | float32, as three products on tensor cores, which loses nothing that matters |
| lanes | float32, without tensor cores |
| tf32, float16, bfloat16 | float32, rounded to that type as they are read |
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ...ir import formulas
from ...ir.formulas import Formula
from ...ir.layers import Attention, BatchMatmul, Matmul, Problem
from ...ir.sizes import BYTES, HALF_TYPES
from .design import TritonDesign
from .gpu import Gpu

SMALLEST_SIDE = 16  # of the tiles that Triton multiplies


@dataclass(frozen=True)
class Unit:
    name: str
    dtype: str  # of the factors that it is given

    @property
    def bytes(self) -> int:
        return BYTES[self.dtype]

    def products(self, design: TritonDesign, gpu: Gpu) -> float:
        """How many a processor adds in a cycle, in practice."""
        if self.name == "lanes":
            return gpu.float_products * 0.4
        share = 0.6 if gpu.has_warp_groups and not uses_warp_groups(design, gpu) else 1
        return share * gpu.half_products / {"tf32": 2, "tf32x3": 8}.get(self.name, 1)

    def dot(self, left: str, right: str, total: str) -> str:
        if self.dtype in HALF_TYPES:
            return f"tl.dot({left}, {right}, {total})"
        return f'tl.dot({left}, {right}, {total}, input_precision="{"ieee" if self.name == "lanes" else self.name}")'


def uses_warp_groups(design: TritonDesign, gpu: Gpu) -> bool:
    return gpu.has_warp_groups and design.unit != "lanes" and design.rows >= 64 and design.warps >= 4


def usable(problem: Problem) -> list[Unit]:
    if stored := _narrow_type(problem):
        return [Unit("native", stored)]
    rounded = [name for name in ("tf32", "float16", "bfloat16") if problem.policy.precision in (name, "auto")]
    return [Unit(name, name if name in HALF_TYPES else "float32") for name in ("tf32x3", "lanes", *rounded)]


def named(problem: Problem, name: str) -> Unit:
    """`lanes` can take any factors, by widening them."""
    return next((unit for unit in usable(problem) if unit.name == name), Unit("lanes", "float32"))


def _narrow_type(problem: Problem) -> str | None:
    """The 16-bit type that the layer multiplies in, if its weight or all of its factors are stored so."""
    layer = problem.layer
    factors: Sequence[Formula]
    if isinstance(layer, Matmul):
        if layer.weight.dtype == "int8":
            return "float16"  # which holds every byte, and every product of two, exactly
        factors = [layer.weight]
    elif isinstance(layer, BatchMatmul):
        factors = [layer.left, layer.right]
    else:
        assert isinstance(layer, Attention)
        factors = [layer.query, layer.key, layer.value]
    types = [next((read.dtype for read in formulas.reads(each) if read.dtype in HALF_TYPES), None) for each in factors]
    return types[0] if all(types) else None
