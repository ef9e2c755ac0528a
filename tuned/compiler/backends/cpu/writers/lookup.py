"""Looking rows up in a table that is stored only as a product's packed weight."""

import math
from collections.abc import Iterator

from ....ir.layers import Lookup, Policy
from ....ir.sizes import ceil_div
from ...base import Knob, Packing
from ..code import blocks, elements
from ..code.llvm import Code, Index, Pointer, clamped
from ..code.units import UNITS
from ..design import Cpu, Design, shared_cycles
from ..packing import BytePanels, Panels
from ..quantized_packing import BLOCK_TERMS, BlockPanels
from . import nibbles
from .unpacking import BITS, scale_and_offset

KNOBS: list[Knob] = []
CYCLES = 10  # for an element, as each lies in a cache line of its own


def designs(layer: Lookup, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    """One for each width that the product's panels may have, in floats and in blocks of few bits."""
    cycles = shared_cycles(CYCLES * layer.shape[-1], math.prod(layer.shape[:-1]), cpu)
    for vectors in sorted({vectors for _, vectors in blocks.shapes(UNITS["float32"], cpu, layer.columns)}):
        yield (plain := Design(block=(1, vectors))), cycles
        if policy.precision == "auto":
            yield plain.having(quantizes="8-bit"), cycles
            for unit in nibbles.usable(cpu) or [UNITS["float32"]]:
                yield plain.having(quantizes="4-bit", unit=unit.name), cycles


def packing(layer: Lookup, design: Design, cpu: Cpu) -> Packing:
    position = layer.weight.tensor
    width = design.block[1] * cpu.lanes
    if design.quantizes:
        return BlockPanels(position, BytePanels(position, BITS[design.quantizes], 1, width), design.has_nibbles)
    return Panels(position, "float32", 1, 1, 1, layer.shape[-1], width)


def write(code: Code, layer: Lookup, design: Design, cpu: Cpu) -> None:
    depth = layer.shape[-1]
    width = design.block[1] * cpu.lanes
    for row in code.share(math.prod(layer.shape[:-1])):
        index = elements.address(code, layer.index, layer.shape[:-1], row).load()
        column = clamped(index if index.kind == "i64" else index.converted("sext", "i64"), layer.columns)
        result = code.tensors[-1] + row * depth
        if design.quantizes:
            _widen(code, layer, design, width, column, result)
        else:
            first = code.tensors[layer.weight.tensor] + (column // width * depth * width + column % width)
            for start, lanes in code.spans(depth, cpu.lanes):
                (result + start).store((first + start * width).load(lanes, width))


def _widen(code: Code, layer: Lookup, design: Design, width: int, column: Index, result: Pointer) -> None:
    depth = layer.shape[-1]
    bits = BITS[design.quantizes]
    size = BLOCK_TERMS[bits]
    block_bytes = (4 + size * bits // 8) * width
    panel = code.tensors[layer.weight.tensor].to("i8") + column // width * ceil_div(depth, size) * block_bytes
    for term in code.loop(depth):
        block = panel + term // size * block_bytes
        scale, offset = scale_and_offset((block.to("i32") + column % width).load())
        if design.has_nibbles:
            byte, half = 4 * (term % size // 8 * width + column % width) + term % 4, term // 4 % 2
        else:
            byte, half = term % size * bits // 8 * width + column % width, term % 2
        number = (block + (byte + 4 * width)).load().converted("zext", "i32")
        if bits == 4:
            number = code.value(half, "i64").equals(0).select(number & 15, number >> 4)
        (result + term).store(number.converted("sitofp", "float").intrinsic("fmuladd", scale, offset))
