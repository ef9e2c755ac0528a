"""Folds down the columns of a matrix."""

import math
from collections.abc import Iterator

from ..code import blocks, elements
from ..code.arithmetic import OPERATORS
from ..code.llvm import Code, Variable, smaller
from ..design import Cpu, Design, cuts, pieces, shared_cycles
from ..formulas import FOLD_STARTS
from ..layers import Columns

VARIATIONS = {"unroll": (1, 2, 4)}


def designs(layer: Columns, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    total = pieces(layer.shape[-1], cpu.lanes)
    for vectors in sorted({pieces(total, pieces(total, most)) for most in range(1, cpu.registers // 2 + 1)}):
        items = math.prod(layer.shape[:-1]) * pieces(total, vectors)
        for chunks in cuts(items, cpu.threads):
            if cpu.threads % chunks == 0:
                cycles = pieces(items, chunks) * layer.length * (3 * vectors + 4)
                yield Design(block=(1, vectors), split=(chunks, 1), unroll=1), shared_cycles(cycles, chunks, cpu)


def write(code: Code, layer: Columns, design: Design, cpu: Cpu) -> None:
    (*outer, columns), chunks = layer.shape, design.split[0]
    width, shape = min(columns, design.block[1] * cpu.lanes), (*outer, layer.length, columns)
    panels = pieces(columns, width)
    items, spans = (
        math.prod(outer) * panels,
        list(blocks.columns(code, 0, width, width + -width % cpu.lanes, cpu.lanes)),
    )
    for chunk in code.share(chunks):
        for item in code.loop((chunk + 1) * items // chunks, chunk * items // chunks):
            row, first = item // panels, smaller(item % panels * width, columns - width)
            totals = [Variable(code.constant(FOLD_STARTS[layer.operator], lanes=lanes)) for _, lanes in spans]
            for step in code.loop(layer.length, unroll=design.unroll):
                for total, (start, lanes) in zip(totals, spans, strict=True):
                    value = elements.evaluate(code, layer.source, shape, (row, step, first + start), lanes)
                    total.set(OPERATORS[layer.operator](total.get(), value))
            for total, (start, _) in zip(totals, spans, strict=True):
                elements.finish(code, layer.tail, layer.shape, row, first + start, total.get())
