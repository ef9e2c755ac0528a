"""The back end for CPUs."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar, cast

from ...ir import narrowing
from ...ir.layers import (
    Attention,
    BatchMatmul,
    Columns,
    Concat,
    Depthwise,
    Layer,
    Lookup,
    Matmul,
    Policy,
    Problem,
    Recurrent,
    Resize,
    Rows,
)
from ...ir.plan import Capabilities, Plan
from ..base import Backend, Knob, Packing
from ..kernels import LlvmKernel
from .code.elements import KINDS
from .code.llvm import LINE_WORDS, Code
from .code.units import UNITS, has_bfloat16
from .design import Cpu, Design
from .writers import (
    attention,
    batch_products,
    columns,
    concat,
    depthwise,
    lookup,
    products,
    recurrent,
    resize,
    rows,
    unpacking,
    winograd,
)
from .writers.product_loops import CACHE_BYTES

MOST_PARTS = 64  # of a concatenation, each of which has a loop of its own

L = TypeVar("L", contravariant=True)


class Writer(Protocol[L]):
    """The module for one kind of layer."""

    KNOBS: list[Knob]

    def designs(self, layer: L, policy: Policy, cpu: Cpu) -> Iterable[tuple[Design, float]]: ...
    def write(self, code: Code, layer: L, design: Design, cpu: Cpu) -> None: ...


def _entry(kind: type[L], writer: Writer[L]) -> tuple[type, Writer[Layer]]:
    """Has the type checker confirm that the module writes that kind of layer."""
    return kind, cast(Writer[Layer], writer)


_WRITERS = dict(
    [
        _entry(Rows, rows),
        _entry(Columns, columns),
        _entry(Matmul, products),
        _entry(Depthwise, depthwise),
        _entry(BatchMatmul, batch_products),
        _entry(Attention, attention),
        _entry(Concat, concat),
        _entry(Lookup, lookup),
        _entry(Resize, resize),
        _entry(Recurrent, recurrent),
    ]
)


@dataclass(frozen=True)
class CpuBackend(Backend[Design]):
    cpu: Cpu
    narrows: bool = True  # under bfloat16, the tensors between layers have that type if the CPU multiplies it

    name = "cpu"
    version = 3
    hopeless = 2.0
    capabilities = Capabilities(
        reads_masks_by_query=True,
        most_parts=MOST_PARTS,
        copies_sources=True,
        reads_caches=True,
        looks_up=True,
        resizes=True,
        unpacks_weights=True,
    )
    design_type = Design

    def designs(self, problem: Problem) -> Iterable[tuple[Design, float]]:
        designs = _WRITERS[type(problem.layer)].designs(problem.layer, problem.policy, self.cpu)
        if problem.general and isinstance(general := problem.general.layer, Attention):
            return (each for each in designs if attention.suits_other_sizes(general, each[0], self.cpu))
        if isinstance(layer := (problem.general or problem).layer, Matmul) and not unpacking.waits_for_weight(layer):
            return (each for each in designs if each[0].quantizes not in unpacking.BITS)
        return designs

    def knobs(self, problem: Problem) -> Sequence[Knob]:
        return [Knob("split"), Knob("block"), Knob("key_blocks"), *_WRITERS[type(problem.layer)].KNOBS]

    def packing(self, problem: Problem, design: Design) -> Packing | None:
        layer = (problem.general or problem).layer
        if isinstance(layer, Lookup):
            return lookup.packing(layer, design, self.cpu)
        if isinstance(layer, Recurrent):
            return recurrent.packing(layer, design, self.cpu)
        return products.packing(layer, design, self.cpu) if isinstance(layer, Matmul) else None

    def emit(self, problem: Problem, design: Design, symbol: str) -> LlvmKernel:
        dims = dict(problem.dims)
        code = Code([KINDS[dtype] for _, dtype in self.arguments(problem, design)], self.cpu.threads, dims)
        _WRITERS[type(problem.layer)].write(code, (problem.general or problem).layer, design, self.cpu)
        scratch_words = max(code.scratch_words, LINE_WORDS)
        if dims:  # the designs that give the same code share a symbol
            symbol = f"kernel_{hashlib.sha256(f'{problem.general}{code.text(str())}'.encode()).hexdigest()[:16]}"
        integers = tuple(dims.values()), tuple(code.settings)
        return LlvmKernel(
            symbol, code.text(symbol), code.tasks, scratch_words, code.uses_amx, *integers, code.serial_axis
        )

    def may_be_default(self, design: Design) -> bool:
        """AMX is left out because the system has to grant it."""
        return super().may_be_default(design) and not (design.winograd or UNITS[design.unit].has_tiles)

    def refine(self, plan: Plan, spare_bytes: float) -> None:
        if self.narrows and plan.precision == "bfloat16" and has_bfloat16(self.cpu):
            narrowing.narrow_activations(plan, plan.precision, CACHE_BYTES)
        winograd.allow(plan, spare_bytes)
