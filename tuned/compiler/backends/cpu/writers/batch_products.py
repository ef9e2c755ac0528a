"""Matrix products whose second operand is known only at run time. A thread copies one panel of it at a time."""

import math
from collections.abc import Iterator

from ....ir.formulas import Read
from ....ir.layers import BatchMatmul, Policy
from ....ir.open_sizes import greatest
from ....ir.sizes import ceil_div
from ...base import Knob
from ..code import blocks, copies, elements, units
from ..code.blocks import Multiplier, Operands
from ..code.llvm import Code, Index, Pointer, Value, smaller
from ..code.units import UNITS
from ..design import Cpu, Design, cuts, shared_cycles

KNOBS = [Knob("unroll", (1, 2, 4))]


def designs(layer: BatchMatmul, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    *batch, rows, columns = layer.shape
    other = "int16" if layer.is_whole else "bfloat16" if policy.allows_bfloat16 else ""
    for unit in (each for kind in ("float32", other) for each in units.usable(kind, cpu) if not each.has_tiles):
        for block in blocks.shapes(unit, cpu, columns):
            for chunks in cuts(rows, cpu.threads, 4):
                cycles = blocks.cycles(unit, ceil_div(rows, chunks), block, ceil_div(layer.depth, unit.per_word))
                cycles += 4 * layer.depth * block[1]
                items = math.prod(batch) * ceil_div(columns, block[1] * cpu.lanes) * chunks
                yield Design(unit.name, block=block, split=(chunks, 1)), shared_cycles(cycles, items, cpu)


def write(code: Code, layer: BatchMatmul, design: Design, cpu: Cpu) -> None:
    _Writer(code, layer, design, cpu).write()


class _Writer:
    def __init__(self, code: Code, layer: BatchMatmul, design: Design, cpu: Cpu) -> None:
        self._code = code
        self._layer = layer
        self._design = design
        self._cpu = cpu
        self._unit = unit = UNITS[design.unit]
        self._multiplier = Multiplier(code, unit, cpu, design.block[1], design.unroll, design.block[0])
        self._words = ceil_div(code.size(layer.depth), unit.per_word)
        most_words = ceil_div(greatest(layer.depth), unit.per_word)
        self._panel = code.scratch(most_words * self._multiplier.width)
        left = layer.left
        is_direct = isinstance(left, Read) and left.dtype == unit.operand == "float32"
        self._left = None if is_direct else code.scratch(design.block[0] * copies.pitch_for(most_words))
        self._pitch = left.strides[-2] if is_direct and isinstance(left, Read) else copies.pitch_for(most_words)

    def write(self) -> None:
        code, layer, width = self._code, self._layer, self._multiplier.width
        *batch, rows, columns = layer.shape
        chunks, most_rows = self._design.split[0], self._design.block[0]
        size = ceil_div(code.size(rows), chunks)
        results = code.on_stack("float", most_rows * width)
        panels = ceil_div(columns, width)
        for item in code.share(math.prod(batch) * panels * chunks):
            top, panel = smaller(item % chunks * size, code.size(rows) - size), item // chunks % panels
            matrix = item // (chunks * panels)
            self._copy_panel(matrix, panel)
            for _, first, height in blocks.row_blocks(code, self._unit, size, most_rows):
                left = blocks.rows_from(self._rows(matrix, top + first, height), self._pitch)
                self._multiplier.multiply(height, Operands(left, self._pitch, self._panel, self._words), results)
                for row in code.loop(height):
                    for start, lanes in blocks.columns(code, panel, columns, width, self._cpu.lanes):
                        result = self._multiplier.result(results + (row * width + start), lanes)
                        at = matrix * rows + top + first + row
                        elements.finish(code, layer.epilogue, layer.shape, at, panel * width + start, result)

    def _copy_panel(self, matrix: Index, panel: Index) -> None:
        code, layer, width, per_word = self._code, self._layer, self._multiplier.width, self._unit.per_word
        columns = layer.shape[-1]
        shape = (*layer.shape[:-2], layer.depth, columns)

        def vector(step: Index, start: Index, lanes: int) -> Value:
            return elements.evaluate(code, layer.right, shape, (matrix, step, panel * width + start), lanes)

        for word in code.loop(self._words):
            if columns % width:  # leftovers there might be denormal, and slow
                (self._panel + word * width).store(code.constant(0, lanes=width))
            for start, lanes in blocks.columns(code, panel, columns, width, self._cpu.lanes):
                words = vector(word * per_word, start, lanes)
                if per_word == 2:
                    depth = code.value(layer.depth, "i64")
                    second = vector(smaller(2 * word + 1, depth - 1), start, lanes)
                    second = (depth > 2 * word + 1).select(second, 0.0) if layer.depth % 2 else second
                    words = units.paired(self._unit, words, second)
                (self._panel + (word * width + start)).store(words)

    def _rows(self, matrix: Index, first: Index, height: Index) -> Pointer:
        """Where a block of the first operand's rows is, in the unit's form."""
        code, layer = self._code, self._layer
        shape = (*layer.shape[:-1], layer.depth)
        if not self._left:
            assert isinstance(layer.left, Read)
            return elements.address(code, layer.left, shape, matrix, first, 0)
        for row in code.loop(height):
            place = self._left + row * self._pitch
            copies.copy_formula(code, self._unit, self._cpu, place, layer.left, shape, (matrix, first + row))
            copies.fill_up(code, self._unit, self._cpu, place, self._words, code.size(layer.depth))
        return self._left
