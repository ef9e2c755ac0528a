"""The back end for CPUs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar, cast

from ...ir.layers import Attention, BatchMatmul, Columns, Depthwise, Layer, Matmul, Policy, Problem, Rows
from ...ir.plan import Capabilities, Plan
from ..base import Backend, Knob, Packing
from ..kernels import LlvmKernel
from .code.elements import KINDS
from .code.llvm import LINE_WORDS, Code
from .code.units import UNITS
from .design import Cpu, Design
from .writers import attention, batch_products, columns, depthwise, products, rows, winograd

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
    ]
)


@dataclass(frozen=True)
class CpuBackend(Backend[Design]):
    cpu: Cpu

    name = "cpu"
    version = 2
    hopeless = 2.0
    capabilities = Capabilities(fewest_queries=8, reads_masks_by_query=True)
    design_type = Design

    def designs(self, problem: Problem) -> Iterable[tuple[Design, float]]:
        return _WRITERS[type(problem.layer)].designs(problem.layer, problem.policy, self.cpu)

    def knobs(self, problem: Problem) -> Sequence[Knob]:
        return [Knob("split"), Knob("block"), Knob("key_blocks"), *_WRITERS[type(problem.layer)].KNOBS]

    def packing(self, problem: Problem, design: Design) -> Packing | None:
        return products.packing(problem.layer, design, self.cpu) if isinstance(problem.layer, Matmul) else None

    def emit(self, problem: Problem, design: Design, symbol: str) -> LlvmKernel:
        code = Code([KINDS[dtype] for _, dtype in self.arguments(problem, design)], self.cpu.threads)
        _WRITERS[type(problem.layer)].write(code, problem.layer, design, self.cpu)
        return LlvmKernel(symbol, code.text(symbol), code.tasks, max(code.scratch_words, LINE_WORDS), code.uses_amx)

    def may_be_default(self, design: Design) -> bool:
        """AMX is left out because the system has to grant it."""
        return super().may_be_default(design) and not (design.winograd or UNITS[design.unit].has_tiles)

    def refine(self, plan: Plan, spare_bytes: float) -> None:
        winograd.allow(plan, spare_bytes)
