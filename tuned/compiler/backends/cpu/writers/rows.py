"""Elementwise arithmetic, with a pass over the row for each of its reductions."""

import functools
import math
from collections.abc import Iterator

from ....ir import formulas
from ....ir.formulas import Formula, Reduce
from ....ir.layers import Policy, Rows
from ....ir.open_sizes import is_open
from ....ir.sizes import ceil_div, round_up
from ...base import Knob
from ..code import elements
from ..code.arithmetic import Reduction
from ..code.llvm import Code, Index, Value, smaller
from ..design import Cpu, Design, cuts, shared_cycles

KNOBS = [Knob("unroll", (1, 2, 4))]  # it is also the number of sums that a reduction keeps apart


def designs(layer: Rows, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    rows, columns = math.prod(layer.shape[:-1]), layer.shape[-1]
    reductions = [part for part in formulas.parts(formulas.expanded(layer.formula)) if isinstance(part, Reduce)]
    vectors = ceil_div(max([columns, *(reduction.length for reduction in reductions)]), cpu.lanes)
    for chunks in cuts(rows, cpu.threads):
        for parts in [1] if reductions else cuts(vectors, cpu.threads):
            if cpu.threads % (chunks * parts) == 0:
                cycles = (
                    ceil_div(rows, chunks) * ceil_div(vectors, parts) * (formulas.operations(layer.formula) / 2 + 3)
                )
                design = Design(split=(chunks, parts), unroll=4 if reductions else 1)
                yield design, shared_cycles(cycles * (1.2 if parts > 1 else 1), chunks * parts, cpu)


def write(code: Code, layer: Rows, design: Design, cpu: Cpu) -> None:
    rows, columns = (code.size(each) for each in (math.prod(layer.shape[:-1]), layer.shape[-1]))
    chunks, parts = (
        code.setting(count) if isinstance(size, Value) else count
        for size, count in zip((rows, columns), design.split, strict=True)
    )
    formula = formulas.expanded(layer.formula)
    has_reductions = formulas.has_reduction(formula)
    size = columns if has_reductions else smaller(columns, round_up(ceil_div(columns, parts), cpu.lanes))
    for item in code.share(chunks * parts, math.prod(design.split)):
        chunk = item // parts
        first = 0 if parts == 1 else smaller(item % parts * size, columns - size)
        for row in code.loop((chunk + 1) * rows // chunks, chunk * rows // chunks):
            known: dict[Formula, Value] = {}
            for part in formulas.parts(formula):
                if isinstance(part, Reduce) and part not in known:
                    known[part] = _reduced(code, layer, part, row, known, design.unroll, cpu.lanes)
            for start, lanes in code.spans(size, cpu.lanes, 1 if known else design.unroll):
                value = elements.evaluate(code, formula, layer.shape, (row, first + start), lanes, known)
                elements.store(code.tensors[-1] + (row * columns + first + start), value)


def _reduced(
    code: Code, layer: Rows, reduction: Reduce, row: Index, known: dict[Formula, Value], sums: int, lanes: int
) -> Value:
    how = Reduction(reduction.operator, reduction.length, reduction.length // (sums * lanes))
    partial = []
    done: Index = 0
    rest = reduction.length % lanes
    for width in (sums * lanes, lanes, 1 if is_open(rest) else rest):
        if width and (count := (code.size(reduction.length) - done) // width) != 0:
            total = how.accumulator(code, width)
            for step in code.loop(count):
                at = row, step * width + done
                how.take(total, elements.evaluate(code, reduction.operand, layer.shape, at, width, known))
            partial.append(how.across_lanes(total.get()))
            done += count * width
    return how.result(functools.reduce(how.combined, partial))
