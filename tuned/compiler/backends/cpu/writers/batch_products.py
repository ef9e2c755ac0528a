"""Matrix products whose second operand is known only at run time. A thread copies one panel of it at a time."""

import math
from collections.abc import Iterator

from ....ir.layers import BatchMatmul, Policy
from ....ir.open_sizes import greatest
from ....ir.sizes import ceil_div
from ...base import Knob
from ..code import blocks, elements
from ..code.blocks import Multiplier, Operands
from ..code.llvm import Code, smaller
from ..code.units import UNITS
from ..design import Cpu, Design, cuts, shared_cycles

KNOBS = [Knob("unroll", (1, 2, 4))]
_UNIT = UNITS["float32"]


def designs(layer: BatchMatmul, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    *batch, rows, columns = layer.shape
    for block in blocks.shapes(_UNIT, cpu, columns):
        for chunks in cuts(rows, cpu.threads, 4):
            cycles = blocks.cycles(_UNIT, ceil_div(rows, chunks), block, layer.depth) + 4 * layer.depth * block[1]
            items = math.prod(batch) * ceil_div(columns, block[1] * cpu.lanes) * chunks
            yield Design(block=block, split=(chunks, 1)), shared_cycles(cycles, items, cpu)


def write(code: Code, layer: BatchMatmul, design: Design, cpu: Cpu) -> None:
    (*batch, rows, columns), chunks = layer.shape, design.split[0]
    multiplier = Multiplier(code, _UNIT, cpu, design.block[1], design.unroll, design.block[0])
    width, size = multiplier.width, ceil_div(code.size(rows), chunks)
    left_shape, right_shape = (*batch, rows, layer.depth), (*batch, layer.depth, columns)
    copy, results = code.scratch(greatest(layer.depth) * width), code.on_stack("float", design.block[0] * width)
    panels, pitch = ceil_div(columns, width), layer.left.strides[-2]
    for item in code.share(math.prod(batch) * panels * chunks):
        top, panel = smaller(item % chunks * size, code.size(rows) - size), item // chunks % panels
        matrix = item // (chunks * panels)
        for step in code.loop(layer.depth):
            if columns % width:  # leftovers there might be denormal, and slow
                (copy + step * width).store(code.constant(0, lanes=width))
            for start, lanes in blocks.columns(code, panel, columns, width, cpu.lanes):
                value = elements.evaluate(code, layer.right, right_shape, (matrix, step, panel * width + start), lanes)
                (copy + (step * width + start)).store(value)
        for _, first, height in blocks.row_blocks(code, _UNIT, size, design.block[0]):
            left = elements.address(code, layer.left, left_shape, matrix, top + first, 0)
            operands = Operands(blocks.rows_from(left, pitch), pitch, copy, code.size(layer.depth))
            multiplier.multiply(height, operands, results)
            for row in code.loop(height):
                for start, lanes in blocks.columns(code, panel, columns, width, cpu.lanes):
                    result = (results + (row * width + start)).load(lanes)
                    at = matrix * rows + top + first + row
                    elements.finish(code, layer.epilogue, layer.shape, at, panel * width + start, result)
