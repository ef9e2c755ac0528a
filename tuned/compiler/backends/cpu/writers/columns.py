"""Reductions down the columns of a matrix."""

import math
from collections.abc import Iterator

from ....ir.layers import Columns, Policy
from ....ir.sizes import ceil_div
from ...base import Knob
from ..code import blocks, elements
from ..code.arithmetic import Reduction
from ..code.llvm import Code, smaller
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
    (*outer, columns), chunks = layer.shape, design.split[0]
    width, shape = min(columns, design.block[1] * cpu.lanes), (*outer, layer.length, columns)
    panels = ceil_div(columns, width)
    items, spans = (
        math.prod(outer) * panels,
        list(blocks.columns(code, 0, width, width + -width % cpu.lanes, cpu.lanes)),
    )
    how = Reduction(layer.operator, layer.length, layer.length)
    for chunk in code.share(chunks):
        for item in code.loop((chunk + 1) * items // chunks, chunk * items // chunks):
            row, first = item // panels, smaller(item % panels * width, columns - width)
            totals = [how.accumulator(code, lanes) for _, lanes in spans]
            for step in code.loop(layer.length, unroll=design.unroll):
                for total, (start, lanes) in zip(totals, spans, strict=True):
                    value = elements.evaluate(code, layer.source, shape, (row, step, first + start), lanes)
                    how.take(total, value)
            for total, (start, _) in zip(totals, spans, strict=True):
                elements.finish(code, layer.epilogue, layer.shape, row, first + start, how.result(total.get()))
