"""Depthwise convolutions and pooling. A block is a few pixels of one line, and one vector of channels."""

from collections.abc import Iterator

from ....ir import formulas
from ....ir.formulas import IDENTITIES
from ....ir.layers import Depthwise, Policy
from ....ir.open_sizes import least
from ....ir.sizes import ceil_div
from ...base import Knob
from ..code import elements
from ..code.arithmetic import OPERATORS
from ..code.llvm import Code, Index, Value, Variable, clamped, not_negative, smaller
from ..design import Cpu, Design, cuts, shared_cycles

KNOBS = [Knob("unrolls_tail", (False, True)), Knob("rows_first", (False, True))]


def designs(layer: Depthwise, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    (images, height, width, channels), (down, across) = layer.shape, layer.window.size
    most, vectors = max(1, min(width, 16, cpu.registers - min(across, 7) - 2)), ceil_div(channels, cpu.lanes)
    for pixels in sorted({ceil_div(width, ceil_div(width, each)) for each in range(1, most + 1)}):
        loads = min(layer.window.reach(1, pixels), pixels * across) + across
        each = (
            down * max(pixels * across / 2, loads * 0.7, 4 * across) + pixels * formulas.operations(layer.epilogue) + 10
        )
        for chunks in cuts(images * height, cpu.threads):
            for parts in cuts(channels // cpu.lanes or 1, cpu.threads):
                if cpu.threads % (chunks * parts) == 0:
                    cycles = (
                        each * ceil_div(width, pixels) * ceil_div(images * height, chunks) * ceil_div(vectors, parts)
                    )
                    cycles *= 1.2 if parts > 1 else 1  # the layers around it cut their lines, not their channels
                    design = Design(block=(pixels, 1), split=(chunks, parts), unrolls_tail=True, rows_first=True)
                    yield design, shared_cycles(cycles, chunks * parts, cpu)


def write(code: Code, layer: Depthwise, design: Design, cpu: Cpu) -> None:
    (images, height, _, channels), (chunks, parts), pixels = layer.shape, design.split, design.block[0]
    lines, whole = code.size(images * height), channels // cpu.lanes
    width = code.size(layer.shape[2])
    may_be_short = least(layer.shape[2]) < pixels  # a line, which then fills no block

    def vectors(part: Index) -> Iterator[tuple[Index, int]]:
        for vector in code.loop((part + 1) * whole // parts, part * whole // parts):
            yield vector * cpu.lanes, cpu.lanes
        for _ in code.when(channels % cpu.lanes > 0 and part < 1):
            yield whole * cpu.lanes, channels % cpu.lanes

    def starts() -> Iterator[Index]:
        last = not_negative(width - pixels)
        return (smaller(block * pixels, last) for block in code.loop(ceil_div(width, pixels)))

    for item in code.share(parts * chunks):
        chunk, part = item % chunks, item // chunks if parts > 1 else 0
        for line in code.loop((chunk + 1) * lines // chunks, chunk * lines // chunks):
            if design.rows_first:
                blocks = ((x, vector) for x in starts() for vector in vectors(part))
            else:
                blocks = ((x, vector) for vector in vectors(part) for x in starts())
            for x, (channel, lanes) in blocks:
                results = _block(code, layer, pixels, line, x, channel, lanes)
                kept = code.on_stack("float", pixels * cpu.lanes)
                for pixel, result in enumerate(results):
                    (kept + pixel * cpu.lanes).store(result)
                unrolls = design.unrolls_tail and not may_be_short
                for own in range(pixels) if unrolls else code.loop(smaller(pixels, width)):
                    result = (kept + own * cpu.lanes).load(lanes)
                    elements.finish(code, layer.epilogue, layer.shape, line * width + x + own, channel, result)


def _block(code: Code, layer: Depthwise, pixels: int, line: Index, x: Index, channel: Index, lanes: int) -> list[Value]:
    window, nothing = layer.window, IDENTITIES[layer.operator]
    lines, height, width = map(code.size, (layer.shape[1], *layer.source_shape[1:3]))
    image, top = line // lines, line % lines * window.stride[0] - window.before[0]
    left = x * window.stride[1] - window.before[1]
    # The pixels that the source has from where the last block starts, at least.
    room = least(layer.source_shape[2] - (layer.shape[2] - pixels) * window.stride[1]) + window.before[1]
    room = min(room, least(layer.source_shape[2]) + window.before[1])
    uses: dict[
        int, list[tuple[int, int]]
    ] = {}  # by a pixel's distance from the left: each result and tap that reads it
    for pixel in range(pixels):
        for tap in range(window.size[1]):
            uses.setdefault(pixel * window.stride[1] + tap * window.dilation[1], []).append((pixel, tap))
    totals = [Variable(code.constant(nothing, lanes=lanes)) for _ in range(pixels)]
    for row in code.loop(window.size[0]):
        down = top + row * window.dilation[0]
        for _ in code.when((down >= 0) & (down < height)):
            weights = [
                elements.evaluate(code, layer.weight, (*window.size, 1), (0, row, tap, channel), lanes)
                for tap in range(window.size[1])
                if layer.weight
            ]
            for distance, readers in sorted(uses.items()):
                across = code.value(left + distance, "i64")
                may_be_outside = distance < window.before[1] or distance >= room
                at = image, down, clamped(across, width) if may_be_outside else across, channel
                value = elements.evaluate(code, layer.source, layer.source_shape, at, lanes)
                if may_be_outside:
                    value = ((across >= 0) & (across < width)).select(value, nothing)
                for pixel, tap in readers:
                    total = totals[pixel].get()
                    if weights:
                        totals[pixel].set(value.intrinsic("fmuladd", weights[tap], total))
                    else:
                        totals[pixel].set(OPERATORS[layer.operator](total, value))
    return [total.get() for total in totals]
