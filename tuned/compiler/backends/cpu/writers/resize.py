"""Bilinear resizing. Each thread writes its share of the lines, a vector of channels at a time."""

import math
from collections.abc import Iterator

from ....ir import formulas
from ....ir.layers import Policy, Resize
from ....ir.sizes import ceil_div
from ...base import Knob
from ..code import elements
from ..code.llvm import Code, Index, Value, not_negative, smaller
from ..design import Cpu, Design, cuts, shared_cycles

KNOBS = [Knob("unroll", (1, 2, 4))]


def designs(layer: Resize, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    each = 4 * formulas.operations(layer.source) + formulas.operations(layer.epilogue)
    cycles = math.prod(layer.shape[:-1]) * (ceil_div(layer.shape[-1], cpu.lanes) * (each / 2 + 3) + 10)
    for chunks in cuts(math.prod(layer.shape[:2]), cpu.threads):
        if cpu.threads % chunks == 0:
            yield Design(split=(chunks, 1)), shared_cycles(cycles / chunks, chunks, cpu)


def write(code: Code, layer: Resize, design: Design, cpu: Cpu) -> None:
    images, height, width, channels = layer.shape
    lines, chunks = code.size(images * height), design.split[0]
    for chunk in code.share(chunks):
        for line in code.loop((chunk + 1) * lines // chunks, chunk * lines // chunks):
            rows, down = _neighbours(code, layer, 0, line % height)
            for x in code.loop(width):
                pixels, across = _neighbours(code, layer, 1, x)
                for start, lanes in code.spans(channels, cpu.lanes, design.unroll):
                    values = [
                        elements.evaluate(
                            code, layer.source, layer.source_shape, (line // height, y, own, start), lanes
                        )
                        for y in rows
                        for own in pixels
                    ]
                    result = _between([_between(values[:2], across), _between(values[2:], across)], down)
                    elements.finish(code, layer.epilogue, layer.shape, line * width + x, start, result)


def _neighbours(code: Code, layer: Resize, axis: int, result: Index) -> tuple[list[Index], Value]:
    """The two pixels around a result, and how near it is to the second."""
    numerator, denominator = layer.position(axis, code.value(result, "i64"))
    inside = code.value(not_negative(numerator), "i64")
    first = inside // denominator
    second = smaller(first + 1, layer.source_shape[axis + 1] - 1)
    return [first, second], (inside % denominator).converted("sitofp", "float") / denominator


def _between(pair: list[Value], nearness: Value) -> Value:
    return pair[0] * (1.0 - nearness) + pair[1] * nearness
