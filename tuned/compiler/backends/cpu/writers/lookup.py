"""Looking rows up in a table, which may be stored only as a product's packed weight."""

import math
from collections.abc import Iterator

from ....ir.layers import Lookup, Policy
from ....ir.sizes import ceil_div
from ...base import Knob, Packing
from ..code import blocks, elements
from ..code.llvm import Code, Index, Value, clamped
from ..code.units import UNITS
from ..design import Cpu, Design, shared_cycles
from ..packing import BytePanels, Panels
from ..quantized_packing import BLOCK_TERMS, BlockPanels
from . import nibbles
from .unpacking import BITS, scale_and_offset

KNOBS: list[Knob] = []
CYCLES = 10  # for an element, as each lies in a cache line of its own


def designs(layer: Lookup, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    """For a product's weight, one for each width that its panels may have, in floats and in blocks of few bits."""
    cycles = shared_cycles(CYCLES * layer.shape[-1], math.prod(layer.shape[:-1]), cpu)
    if layer.by_rows:
        yield Design(), cycles / cpu.lanes
        return
    for vectors in sorted({vectors for _, vectors in blocks.shapes(UNITS["float32"], cpu, layer.columns)}):
        yield (plain := Design(block=(1, vectors))), cycles
        if policy.precision == "auto":
            yield plain.having(quantizes="8-bit"), cycles
            for unit in nibbles.usable(cpu) or [UNITS["float32"]]:
                yield plain.having(quantizes="4-bit", unit=unit.name), cycles


def packing(layer: Lookup, design: Design, cpu: Cpu) -> Packing | None:
    if layer.by_rows:
        return None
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
        entry = clamped(index if index.kind == "i64" else index.converted("sext", "i64"), layer.columns)
        for start, lanes in code.spans(depth, 1 if design.quantizes else cpu.lanes):
            if layer.by_rows:
                values = elements.evaluate(code, layer.weight, (layer.columns, depth), (entry, start), lanes)
            elif design.quantizes:
                values = _widened(code, layer, design, width, entry, start)
            else:
                panel = code.tensors[layer.weight.tensor] + entry // width * depth * width
                values = (panel + (start * width + entry % width)).load(lanes, width)
            elements.finish(code, layer.epilogue, layer.shape, row, start, values)


def _widened(code: Code, layer: Lookup, design: Design, width: int, column: Index, term: Index) -> Value:
    bits = BITS[design.quantizes]
    size = BLOCK_TERMS[bits]
    number_of_block = column // width * ceil_div(layer.shape[-1], size) + term // size
    block = code.tensors[layer.weight.tensor].to("i8") + number_of_block * (4 + size * bits // 8) * width
    scale, offset = scale_and_offset((block.to("i32") + column % width).load())
    if design.has_nibbles:
        byte, half = 4 * (term % size // 8 * width + column % width) + term % 4, term // 4 % 2
    else:
        byte, half = term % size * bits // 8 * width + column % width, term % 2
    number = (block + (byte + 4 * width)).load().converted("zext", "i32")
    if bits == 4:
        number = code.value(half, "i64").equals(0).select(number & 15, number >> 4)
    return number.converted("sitofp", "float").intrinsic("fmuladd", scale, offset)
