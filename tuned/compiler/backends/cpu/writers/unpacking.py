"""Multiplying by a weight that is stored in blocks of 4 or 8 bits.

A few rows are multiplied as the weights are widened, in registers. For many rows a panel is widened once.
"""

from collections.abc import Iterator

from ....ir.formulas import Formula, Read
from ....ir.layers import Matmul
from ....ir.sizes import ceil_div
from ..code import elements
from ..code.blocks import Operands
from ..code.llvm import Code, Index, Pointer, Value, Variable
from ..design import Cpu

CYCLES = 1.0  # for widening one vector
AHEAD_BYTES, AHEAD_BLOCKS = 4096, 4  # of the numbers and of their scales, that are fetched early


def blocks_in_registers(cpu: Cpu, columns: int) -> list[tuple[int, int]]:
    """The (rows, vectors) that leave room for the scales and the zeros."""
    widths = range(1, min(cpu.registers // 6 + 1, ceil_div(columns, cpu.lanes)) + 1)
    return [(rows, each) for each in widths for rows in (1, 2, 4) if (rows + 2) * each + 4 <= cpu.registers]


class Panel:
    """Of the weight: `vectors` wide, from this column on."""

    def __init__(self, code: Code, layer: Matmul, cpu: Cpu, vectors: int, number: Index, column: Index) -> None:
        assert layer.blocks
        self._code = code
        self._layer = layer
        self._blocks = layer.blocks
        self._lanes = cpu.lanes
        self._starts = range(0, vectors * cpu.lanes, cpu.lanes)
        self._width = vectors * cpu.lanes
        self._column = column
        size = ceil_div(layer.depth * layer.blocks.bits, 8) * self._width
        self._bytes = code.tensors[layer.weight.tensor].to("i8") + number * size

    def widen_into(self, place: Pointer) -> None:
        for term, start, weights in self._weights():
            (place + (term * self._width + start)).store(weights)

    def multiply(self, rows: int, operands: Operands, results: Pointer) -> None:
        """The sum is one run."""
        zero = self._code.constant(0, lanes=self._lanes)
        totals = {(row, start): Variable(zero) for row in range(rows) for start in self._starts}
        sources = [operands.row(row) for row in range(rows)]
        for term, start, weights in self._weights():
            for row, source in enumerate(sources):
                total = totals[row, start]
                total.set(weights.intrinsic("fmuladd", (source + term).load(), total.get()))
        for (row, start), total in totals.items():
            (results + (row * self._width + start)).store(total.get())

    def _weights(self) -> Iterator[tuple[Index, int, Value]]:
        """The loops over the panel. Gives each term's number, and each of its vectors with its start."""
        whole, rest = divmod(self._layer.depth, self._blocks.size)
        for block in self._code.loop(whole):
            yield from self._of_block(block, self._blocks.size)
        if rest:
            yield from self._of_block(whole, rest)

    def _of_block(self, block: Index, terms: int) -> Iterator[tuple[Index, int, Value]]:
        per_byte, bits = 8 // self._blocks.bits, self._blocks.bits
        scales = [self._parameter(self._layer.scale, block, start) for start in self._starts]
        zeros = [self._parameter(self._layer.zero, block, start) for start in self._starts]
        offsets = [zero * scale * -1.0 for zero, scale in zip(zeros, scales, strict=True)]
        first = block * (self._blocks.size // per_byte)
        for line, count in self._code.spans(terms, per_byte):
            line = first + line // per_byte
            place = self._bytes + line * self._width
            for start in range(0, self._width, 64):
                (place + (start + AHEAD_BYTES)).prefetch()
            for start, scale, offset in zip(self._starts, scales, offsets, strict=True):
                numbers = (place + start).load(self._lanes).converted("zext", "i32")
                for part, own in enumerate([numbers & 15, numbers >> 4][:count] if bits == 4 else [numbers]):
                    yield (
                        line * per_byte + part,
                        start,
                        own.converted("sitofp", "float").intrinsic("fmuladd", scale, offset),
                    )

    def _parameter(self, formula: Formula, block: Index, start: int) -> Value:
        shape = ceil_div(self._layer.depth, self._blocks.size), self._layer.shape[-1]
        if isinstance(formula, Read) and shape[0] > AHEAD_BLOCKS:
            ahead = elements.address(self._code, formula, shape, block, self._column + start) + AHEAD_BLOCKS * shape[1]
            ahead.prefetch()
        return elements.evaluate(self._code, formula, shape, (block, self._column + start), self._lanes)
