"""The back end for NVIDIA GPUs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from ...ir import narrowing
from ...ir.layers import Attention, BatchMatmul, Columns, Concat, Depthwise, Matmul, Problem, Rows
from ...ir.plan import Capabilities, Plan
from ...ir.sizes import HALF_TYPES, Argument
from ..base import Backend, Knob, Packing
from ..kernels import CudaKernel
from . import cubins
from .design import TritonDesign
from .gpu import Gpu
from .source import Program
from .writers import attention, columns, concat, depthwise, products, rows, streaming

MOST_PARTS = 16  # of a concatenation, each of which costs every element a test


class Writer(Protocol):
    """The module for one kind of layer."""

    def designs(self, problem: Problem, gpu: Gpu) -> Iterable[tuple[TritonDesign, float]]: ...

    def write(self, problem: Problem, design: TritonDesign, arguments: list[Argument], symbol: str) -> list[Program]:
        """The kernels to launch in turn. They may share one more argument, which is their workspace."""


class Multiplier(Writer, Protocol):
    """The module for a kind of layer that multiplies tiles, which go through shared memory."""

    def knobs(self, problem: Problem, gpu: Gpu) -> list[Knob]: ...
    def shared_bytes(self, problem: Problem, design: TritonDesign, gpu: Gpu) -> int: ...


_MULTIPLIERS: dict[type, Multiplier] = {Matmul: products, BatchMatmul: products, Attention: attention}
_WRITERS: dict[type, Writer] = {Rows: rows, Columns: columns, Concat: concat, Depthwise: depthwise, **_MULTIPLIERS}


@dataclass(frozen=True)
class TritonBackend(Backend[TritonDesign]):
    gpu: Gpu
    narrows: bool = True  # under a 16-bit precision, the tensors between layers have that type

    name = "triton"
    version = 2
    hopeless = 4.0  # the estimates have not been fitted to any GPU
    capabilities = Capabilities(most_parts=MOST_PARTS, reads_float16=True)
    design_type = TritonDesign

    def designs(self, problem: Problem) -> Iterable[tuple[TritonDesign, float]]:
        return _WRITERS[type(problem.layer)].designs(problem, self.gpu)

    def knobs(self, problem: Problem) -> Sequence[Knob]:
        multiplier = _MULTIPLIERS.get(type(problem.layer))
        return multiplier.knobs(problem, self.gpu) if multiplier else streaming.KNOBS

    def may_be_default(self, design: TritonDesign) -> bool:
        """Tensor cores lose to lanes only on some GPUs and shapes, so it takes a timing to give them up."""
        return super().may_be_default(design) and design.unit != "lanes"

    def may_fit(self, problem: Problem, design: TritonDesign) -> bool:
        multiplier = _MULTIPLIERS.get(type(problem.layer))
        return not multiplier or multiplier.shared_bytes(problem, design, self.gpu) <= self.gpu.shared_bytes

    def packing(self, problem: Problem, design: TritonDesign) -> Packing | None:
        return products.packing(problem, design)

    def programs(self, problem: Problem, design: TritonDesign, symbol: str) -> list[Program]:
        return _WRITERS[type(problem.layer)].write(problem, design, self.arguments(problem, design), symbol)

    def emit(self, problem: Problem, design: TritonDesign, symbol: str) -> CudaKernel:
        programs = self.programs(problem, design, symbol)
        launches, spills = zip(*(cubins.compiled(each, self.gpu) for each in programs), strict=True)
        workspace = programs[0].arguments[len(problem.arguments) :]
        return CudaKernel(launches, workspace[0] if workspace else None, max(spills))

    def refine(self, plan: Plan, spare_bytes: float) -> None:
        if self.narrows and plan.precision in HALF_TYPES:
            narrowing.narrow_activations(plan, plan.precision)
            narrowing.narrow_weights(plan, plan.precision)

    def warm_up(self) -> None:
        cubins.load_triton()
