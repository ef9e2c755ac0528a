"""Multiplying by a weight of 4 bits in integers. The source is taken to signed bytes, with a scale for each block.

That adds little to the weight's own error, and a block's 32 terms take 8 dot products. In the copy of a row, a block
has 8 words of bytes, then its scale, and then the sum of its values, which the weight's offset multiplies.
"""

import dataclasses
import itertools

from ....ir import formulas
from ....ir.layers import Matmul
from ....ir.sizes import ceil_div
from ..code import arithmetic, blocks, elements, units
from ..code.arithmetic import Reduction
from ..code.blocks import Operands
from ..code.llvm import Code, Index, Pointer
from ..code.units import UNITS, Unit
from ..design import Cpu, Design
from ..quantized_packing import BLOCK_TERMS
from . import product_loops
from .chunks import BLOCK_WORDS
from .quantizing import LEAST_RANGE
from .unpacking import AHEAD_BYTES, scale_and_offset

TERMS = BLOCK_TERMS[4]
LOWER_HALVES = 0x0F0F0F0F


def usable(cpu: Cpu) -> list[Unit]:
    """Those whose first operand is unsigned and whose second is signed. Here the weight is the first."""
    return [unit for unit in units.usable("int8", cpu) if unit.name in ("vnni", "usdot")]


def shapes(unit: Unit, cpu: Cpu, columns: int) -> list[tuple[int, int]]:
    return blocks.shapes(dataclasses.replace(unit, spare_registers=cpu.registers // 8), cpu, columns)


class Writer(product_loops.Writer):
    def __init__(self, code: Code, layer: Matmul, design: Design, cpu: Cpu) -> None:
        super().__init__(code, layer, design, cpu)
        self._multiplier = dataclasses.replace(self._multiplier, unit=UNITS["float32"])  # as the results are
        self._blocks = ceil_div(layer.depth, TERMS)
        self._block_bytes = (4 + TERMS // 2) * self._multiplier.width
        self._floats = code.scratch(self._blocks * TERMS)  # of one row

    @property
    def _panel_bytes(self) -> int:
        return self._blocks * self._block_bytes

    def _source(self, image: Index, group: Index, y: Index, x: Index) -> Pointer:
        code, layer = self._code, self._layer
        for row in code.loop(self._chunk.rows):
            done = 0
            for formula, shape in formulas.pieces(layer.source, layer.source_shape):
                count = shape[-1] // layer.groups
                for start, lanes in code.spans(count, self._cpu.lanes):
                    vector = elements.evaluate(code, formula, shape, (x + row, group * count + start), lanes)
                    (self._floats + (start + done)).store(vector)
                done += count
            if missing := -done % TERMS:
                (self._floats + done).store(code.constant(0, lanes=missing))
            for block in code.loop(self._blocks):
                self._quantize(
                    self._floats + block * TERMS, self._copy + (row * self._layout.pitch + block * BLOCK_WORDS)
                )
        return self._copy

    def _quantize(self, floats: Pointer, place: Pointer) -> None:
        """The scale is NaN unless all values are finite."""
        values = floats.load(TERMS)
        sizes = values.intrinsic("fabs").intrinsic("fmuladd", 1.0, values * 0.0)
        largest = arithmetic.at_least(Reduction("maximum", 1, 1).across_lanes(sizes), LEAST_RANGE)
        whole = (values * (127 / largest)).intrinsic("nearbyint")
        place.to("i8").store(whole.converted("fptosi", "i32").converted("trunc", "i8"))
        scale = largest * (1 / 127)
        (place + TERMS // 4).store(scale)
        (place + (TERMS // 4 + 1)).store(Reduction("add", 1, 1).across_lanes(whole) * scale)

    def _multiply(self, rows: int, operands: Operands, group: Index, panel: Index) -> None:
        code, lanes, width = self._code, self._cpu.lanes, self._multiplier.width
        unit = self._layout.unit
        starts = range(0, width, lanes)
        places = {(row, start): self._results + (row * width + start) for row in range(rows) for start in starts}
        for place in places.values():
            place.store(code.constant(0, lanes=lanes))
        sources = [operands.row(row) for row in range(rows)]
        for block in code.loop(self._blocks):
            first = operands.weights + block * self._block_bytes
            for line in range(0, self._block_bytes if self._design.prefetches else 0, 64):
                (first + (line + AHEAD_BYTES)).prefetch()
            own = [source + block * BLOCK_WORDS for source in sources]
            sums = dict.fromkeys(places, code.constant(0, "i32", lanes))
            for word, shift in itertools.product(range(TERMS // 8), (0, 4)):
                line_start = first.to("i32") + (1 + word) * width
                numbers = {start: (line_start + start).load(lanes) >> shift & LOWER_HALVES for start in starts}
                for row, source in enumerate(own):
                    factor = units.word_at(unit, source + (2 * word + shift // 4), lanes)
                    for start, vector in numbers.items():
                        sums[row, start] = units.multiply_add(code, unit, self._cpu, sums[row, start], vector, factor)
            for start in starts:
                scale, offset = scale_and_offset((first.to("i32") + start).load(lanes))
                for row, source in enumerate(own):
                    place = places[row, start]
                    total = offset.intrinsic("fmuladd", (source + (TERMS // 4 + 1)).load(), place.load(lanes))
                    both = scale * (source + TERMS // 4).load()
                    place.store(sums[row, start].converted("sitofp", "float").intrinsic("fmuladd", both, total))
