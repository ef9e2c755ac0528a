"""Multiplying by a weight that is stored in blocks of 4 or 8 bits.

A few rows are multiplied as the weights are widened, in registers. For many rows a panel is widened once, to
float32 or to bfloat16. All of these read one layout, so a decoder's prompt and its steps share their weights.
"""

import dataclasses
import itertools
import math
from collections.abc import Iterator

from ....ir.formulas import Formula, Read
from ....ir.layers import Blocks, Matmul, Policy
from ....ir.open_sizes import least
from ....ir.sizes import ceil_div
from ..code import elements, units
from ..code.blocks import Operands
from ..code.llvm import Code, Index, Pointer, Value, Variable
from ..code.units import Unit
from ..design import Cpu, Design
from ..quantized_packing import BLOCK_TERMS
from . import product_loops

CYCLES = 1.0  # for widening one vector
AHEAD_BYTES, AHEAD_BLOCKS = 4096, 4  # of the numbers and of their scales, that are fetched early


MOST_ROWS = 16
BITS = {"8-bit": 8, "4-bit": 4}  # of the precisions to which a weight of floats is taken


def waits_for_weight(layer: Matmul) -> bool:
    """Whether it has so few rows, at some size, that fewer bits in a weight of floats are worth trying."""
    return not layer.window and least(math.prod(layer.shape[:-1])) <= MOST_ROWS


def methods(layer: Matmul, policy: Policy, cpu: Cpu) -> Iterator[Design]:
    yield Design(unpacks_panels=True)
    if not layer.window:
        yield Design()
        if policy.allows_bfloat16 and units.has_bfloat16(cpu):
            yield from (
                Design(each.name, unpacks_panels=True) for each in units.usable("bfloat16", cpu) if not each.has_tiles
            )


def blocks_of(layer: Matmul, design: Design) -> Blocks | None:
    """The model's own, or those of a design that quantizes the weight."""
    bits = BITS.get(design.quantizes)
    return Blocks(BLOCK_TERMS[bits], bits) if bits else layer.blocks


def blocks_in_registers(cpu: Cpu, columns: int) -> list[tuple[int, int]]:
    """The (rows, vectors) that leave room for the scales and the zeros."""
    widths = range(1, min(cpu.registers // 6 + 1, ceil_div(columns, cpu.lanes)) + 1)
    return [(rows, each) for each in widths for rows in (1, 2, 4) if (rows + 2) * each + 4 <= cpu.registers]


def scale_and_offset(words: Value) -> tuple[Value, Value]:
    """From the start of a block of `BlockPanels`."""
    return (words & -65536).as_bits("float"), (words << 16).as_bits("float")


class Writer(product_loops.Writer):
    def __init__(self, code: Code, layer: Matmul, design: Design, cpu: Cpu) -> None:
        super().__init__(code, layer, design, cpu)
        self._unpacked = code.scratch(design.unpacks_panels * layer.depth * self._multiplier.width)

    def _panels_and_blocks(self, group: Index, part: Index) -> Iterator[tuple[Index, tuple[Index, Index, Index]]]:
        for panel in self._own_panels(part):
            if self._design.unpacks_panels:
                self._panel(group, panel).widen_into(self._unpacked, self._layout.unit)
            yield from ((panel, block) for block in self._row_blocks())

    def _multiply(self, rows: int, operands: Operands, group: Index, panel: Index) -> None:
        if self._design.unpacks_panels:
            super()._multiply(rows, dataclasses.replace(operands, weights=self._unpacked, ahead=None), group, panel)
        else:
            self._panel(group, panel).multiply(rows, operands, self._results)

    def _panel(self, group: Index, panel: Index) -> "_Panel":
        column = group * self._layout.columns + panel * self._multiplier.width
        return _Panel(self._code, self._layer, self._design, self._cpu, group * self._panels + panel, column)


class _Panel:
    """The weight's panel of this number, which starts at that column."""

    def __init__(self, code: Code, layer: Matmul, design: Design, cpu: Cpu, number: Index, column: Index) -> None:
        blocks = blocks_of(layer, design)
        assert blocks
        self._code = code
        self._layer = layer
        self._blocks = blocks
        self._lanes = cpu.lanes
        self._width = width = design.block[1] * cpu.lanes
        self._starts = range(0, width, cpu.lanes)
        self._column = column
        self._scale_bytes = 0 if layer.blocks else 4 * width  # at the start of a block, as `BlockPanels` has them
        self._block_bytes = self._scale_bytes + blocks.size * blocks.bits // 8 * width
        size = ceil_div(layer.depth * blocks.bits, 8) * width
        size = size if layer.blocks else ceil_div(layer.depth, blocks.size) * self._block_bytes
        self._bytes = code.tensors[layer.weight.tensor].to("i8") + number * size

    def widen_into(self, place: Pointer, unit: Unit) -> None:
        zero = self._code.constant(0, lanes=self._lanes)
        for term, start, vectors in self._weights():
            first = place + (term // unit.per_word * self._width + start)
            for step, words in enumerate(
                vectors if unit.per_word == 1 else [units.paired(unit, *[*vectors, zero][:2])]
            ):
                (first + step * self._width).store(words)

    def multiply(self, rows: int, operands: Operands, results: Pointer) -> None:
        """The sum is one run."""
        zero = self._code.constant(0, lanes=self._lanes)
        totals = {(row, start): Variable(zero) for row in range(rows) for start in self._starts}
        sources = [operands.row(row) for row in range(rows)]
        for term, start, vectors in self._weights():
            for (step, weights), (row, source) in itertools.product(enumerate(vectors), enumerate(sources)):
                total = totals[row, start]
                total.set(weights.intrinsic("fmuladd", (source + (term + step)).load(), total.get()))
        for (row, start), total in totals.items():
            (results + (row * self._width + start)).store(total.get())

    def _weights(self) -> Iterator[tuple[Index, int, list[Value]]]:
        """The loops over the panel. Gives an even term, a start, and the vectors there of that term and any next."""
        whole, rest = divmod(self._layer.depth, self._blocks.size)
        for block in self._code.loop(whole):
            yield from self._of_block(block, self._blocks.size)
        if rest:
            yield from self._of_block(whole, rest)

    def _of_block(self, block: Index, terms: int) -> Iterator[tuple[Index, int, list[Value]]]:
        per_byte, bits = 8 // self._blocks.bits, self._blocks.bits
        first = self._bytes + block * self._block_bytes
        parameters = [self._scale_and_offset(block, first, start) for start in self._starts]
        for term, count in self._code.spans(terms, 2):
            place = first + (term // per_byte * self._width + self._scale_bytes)
            for start in range(0, 2 // per_byte * self._width, 64):
                (place + (start + AHEAD_BYTES)).prefetch()
            for start, (scale, offset) in zip(self._starts, parameters, strict=True):
                lines = (place + (line * self._width + start) for line in range(ceil_div(count, per_byte)))
                numbers = [each.load(self._lanes).converted("zext", "i32") for each in lines]
                numbers = [numbers[0] & 15, numbers[0] >> 4][:count] if bits == 4 else numbers
                vectors = [each.converted("sitofp", "float").intrinsic("fmuladd", scale, offset) for each in numbers]
                yield block * self._blocks.size + term, start, vectors

    def _scale_and_offset(self, block: Index, first: Pointer, start: int) -> tuple[Value, Value]:
        if self._layer.blocks:
            scale, zero = (self._parameter(each, block, start) for each in (self._layer.scale, self._layer.zero))
            return scale, zero * scale * -1.0
        (first + (4 * start + AHEAD_BYTES)).prefetch()
        return scale_and_offset((first.to("i32") + start).load(self._lanes))

    def _parameter(self, formula: Formula, block: Index, start: int) -> Value:
        shape = self._layer.scale_shape
        if isinstance(formula, Read) and shape[0] > AHEAD_BLOCKS:
            ahead = elements.address(self._code, formula, shape, block, self._column + start) + AHEAD_BLOCKS * shape[1]
            ahead.prefetch()
        return elements.evaluate(self._code, formula, shape, (block, self._column + start), self._lanes)
