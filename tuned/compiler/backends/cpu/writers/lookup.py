"""Looking rows up in a table that is stored only as a product's packed weight."""

import math
from collections.abc import Iterator

from ....ir.layers import Lookup, Policy
from ...base import Knob
from ..code import blocks, elements
from ..code.llvm import Code, clamped
from ..code.units import UNITS
from ..design import Cpu, Design, shared_cycles
from ..packing import Panels

KNOBS: list[Knob] = []
CYCLES = 10  # for an element, as each lies in a cache line of its own


def designs(layer: Lookup, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    """One for each width that the product's panels may have."""
    for vectors in sorted({vectors for _, vectors in blocks.shapes(UNITS["float32"], cpu, layer.columns)}):
        yield Design(block=(1, vectors)), shared_cycles(CYCLES * layer.shape[-1], math.prod(layer.shape[:-1]), cpu)


def packing(layer: Lookup, design: Design, cpu: Cpu) -> Panels:
    return Panels(layer.weight.tensor, "float32", 1, 1, 1, layer.shape[-1], design.block[1] * cpu.lanes)


def write(code: Code, layer: Lookup, design: Design, cpu: Cpu) -> None:
    depth = layer.shape[-1]
    width = design.block[1] * cpu.lanes
    for row in code.share(math.prod(layer.shape[:-1])):
        index = elements.address(code, layer.index, layer.shape[:-1], row).load()
        column = clamped(index if index.kind == "i64" else index.converted("sext", "i64"), layer.columns)
        first = code.tensors[layer.weight.tensor] + (column // width * depth * width + column % width)
        for start, lanes in code.spans(depth, cpu.lanes):
            (code.tensors[-1] + (row * depth + start)).store((first + start * width).load(lanes, width))
