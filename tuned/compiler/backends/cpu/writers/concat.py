"""Concatenation. Each thread writes its share of the rows of every part."""

import math
from collections.abc import Iterator

from ....ir import formulas
from ....ir.formulas import Read
from ....ir.layers import Concat, Policy
from ....ir.sizes import ceil_div
from ...base import Knob
from ..code import elements
from ..code.llvm import Code
from ..design import Cpu, Design, cuts, shared_cycles

KNOBS: list[Knob] = []


def designs(layer: Concat, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    cycles = sum(
        math.prod(shape[:-1]) * ceil_div(shape[-1], cpu.lanes) * (formulas.operations(part) / 2 + 3)
        for part, shape in zip(layer.parts, layer.shapes, strict=True)
    )
    for chunks in cuts(max(math.prod(shape[:-1]) for shape in layer.shapes), cpu.threads):
        if cpu.threads % chunks == 0:
            yield Design(split=(chunks, 1)), shared_cycles(cycles / chunks, chunks, cpu)


def write(code: Code, layer: Concat, design: Design, cpu: Cpu) -> None:
    strides = formulas.dense_strides(layer.shape)
    chunks = code.setting(design.split[0]) if code.has_open_sizes else design.split[0]
    for chunk in code.share(chunks, design.split[0]):
        before = 0
        for part, shape in zip(layer.parts, layer.shapes, strict=True):
            output = Read(len(code.tensors) - 1, before * strides[layer.axis], strides)
            rows = code.size(math.prod(shape[:-1]))
            for row in code.loop((chunk + 1) * rows // chunks, chunk * rows // chunks):
                for start, lanes in code.spans(shape[-1], cpu.lanes):
                    value = elements.evaluate(code, part, shape, (row, start), lanes)
                    elements.store(elements.address(code, output, shape, row, start), value)
            before += shape[layer.axis]
