"""Reductions down the columns of a matrix."""

import math
from collections.abc import Iterator

from ....ir.layers import Columns, Policy
from ....ir.open_sizes import greatest
from ....ir.sizes import ceil_div, round_up
from ...base import Knob
from ..code import blocks, elements
from ..code.arithmetic import Reduction
from ..code.llvm import Code, Index, smaller
from ..design import Cpu, Design, cuts, shared_cycles

KNOBS = [Knob("unroll", (1, 2, 4))]


def designs(layer: Columns, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    total = ceil_div(layer.shape[-1], cpu.lanes)
    for vectors in sorted({ceil_div(total, ceil_div(total, most)) for most in range(1, cpu.registers // 2 + 1)}):
        items = math.prod(layer.shape[:-1]) * ceil_div(total, vectors)
        for chunks in cuts(items, cpu.threads):
            if cpu.threads % chunks == 0:
                cycles = ceil_div(items, chunks) * layer.length * (3 * vectors + 4)
                yield Design(block=(1, vectors), split=(chunks, 1), unroll=1), shared_cycles(cycles, chunks, cpu)


def write(code: Code, layer: Columns, design: Design, cpu: Cpu) -> None:
    chunks = design.split[0]
    columns = code.size(layer.shape[-1])
    width = min(greatest(layer.shape[-1]), design.block[1] * cpu.lanes)
    panels = ceil_div(columns, width)
    items = code.size(math.prod(layer.shape[:-1])) * panels
    spans = list(blocks.columns(code, 0, width, round_up(width, cpu.lanes), cpu.lanes))
    for chunk in code.share(chunks):
        for item in code.loop((chunk + 1) * items // chunks, chunk * items // chunks):
            row = item // panels
            for _ in code.when(columns >= width):
                _reduce(code, layer, design, row, smaller(item % panels * width, columns - width), spans)
            for _ in code.when(columns < width):
                for column in code.loop(columns):
                    _reduce(code, layer, design, row, column, [(0, 1)])


def _reduce(
    code: Code, layer: Columns, design: Design, row: Index, first: Index, spans: list[tuple[Index, int]]
) -> None:
    how = Reduction(layer.operator, layer.length, layer.length)
    shape = (*layer.shape[:-1], layer.length, layer.shape[-1])
    totals = [how.accumulator(code, lanes) for _, lanes in spans]
    for step in code.loop(layer.length, unroll=design.unroll):
        for total, (start, lanes) in zip(totals, spans, strict=True):
            how.take(total, elements.evaluate(code, layer.source, shape, (row, step, first + start), lanes))
    for total, (start, _) in zip(totals, spans, strict=True):
        elements.finish(code, layer.epilogue, layer.shape, row, first + start, how.result(total.get()))
