"""Convolutions, and matrix products with constant weights.

The results are cut into chunks of pixels and parts of the columns. A thread copies what a chunk looks at into its own
memory, padded and in the unit's form, and takes each panel of weights across it. No size need divide another.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from ....ir.formulas import Read
from ....ir.layers import Matmul, Policy
from ....ir.open_sizes import greatest, is_open
from ....ir.sizes import ceil_div, round_up
from ...base import Knob
from ..code import blocks, copies, elements, units
from ..code.blocks import Multiplier, Operands
from ..code.llvm import Code, Index, Pointer, smaller
from ..code.units import UNITS
from ..design import Cpu, Design, cuts, shared_cycles, sharing_threads
from ..packing import BytePanels, Panels
from . import sources, unpacking, winograd
from .chunks import Chunk, Layout, chunk_of

KNOBS = [
    Knob("unroll", (1, 2, 4)),
    Knob("copies", (False, True)),
    Knob("rows_first", (False, True)),
    Knob("unrolls_tail", (False, True)),
    Knob("prefetches", (False, True)),
]
CACHE_BYTES = 600_000  # what stays in a core's second level, beside the weights that pass through
FAR_BYTES_A_CYCLE = 6
SMALL_WEIGHTS = 24_000  # bytes that stay in the first level


def packing(layer: Matmul, design: Design, cpu: Cpu) -> Panels | BytePanels:
    if layer.blocks:
        return BytePanels(layer.weight.tensor, layer.blocks.bits, layer.groups, design.block[1] * cpu.lanes)
    if design.winograd:
        return winograd.packing(layer, design, cpu)
    layout = Layout(layer, design)
    unit, width = layout.unit, design.block[1] * cpu.lanes
    return Panels(layer.weight.tensor, unit.elements, unit.per_word, layer.groups, layout.runs, layout.steps, width)


def designs(layer: Matmul, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    kinds = [
        "float32" if layer.blocks else layer.weight.dtype,
        *(["bfloat16"] if policy.precision == "bfloat16" else []),
    ]
    for unit in (unit for kind in kinds for unit in units.usable(kind, cpu)):
        layout = Layout(layer, Design(unit.name))
        lines, span = layout.results
        for chunks in cuts(lines, cpu.threads) if lines > 1 else cuts(span, cpu.threads, 4):
            chunk = chunk_of(layout, layout.results, chunks)
            for design in _with_each_block(layer, layout, cpu):
                for parts in cuts(ceil_div(layout.columns, design.block[1] * cpu.lanes), cpu.threads):
                    if cpu.threads % parts == 0:
                        yield _estimated(layer, layout, chunk, design.having(split=(chunks, parts)), cpu)
    yield from winograd.designs(layer, policy, cpu)


def _with_each_block(layer: Matmul, layout: Layout, cpu: Cpu) -> Iterator[Design]:
    for block in blocks.shapes(layout.unit, cpu, layout.columns):
        yield Design(layout.unit.name, block=block, unpacks_panels=bool(layer.blocks))
    if layer.blocks and layout.runs == 1:
        yield from (Design(block=block) for block in unpacking.blocks_in_registers(cpu, layout.columns))


def _estimated(layer: Matmul, layout: Layout, chunk: Chunk[int], design: Design, cpu: Cpu) -> tuple[Design, float]:
    unit, (chunks, parts), vectors = layout.unit, design.split, design.block[1]
    panels, words = ceil_div(ceil_div(layout.columns, vectors * cpu.lanes), parts), layout.runs * layout.steps
    weight_bytes = panels * words * vectors * cpu.lanes * unit.weight_bytes
    weight_bytes = weight_bytes * layer.blocks.bits // 32 if layer.blocks else weight_bytes
    source_bytes = 4 * chunk.reach[0] * chunk.reach[1] * layout.words
    cycles = panels * blocks.cycles(unit, chunk.rows, design.block, words)
    if layer.blocks:
        times = 2 if design.unpacks_panels else ceil_div(chunk.rows, design.block[0])
        cycles += times * panels * words * vectors * unpacking.CYCLES
    far_bytes = 0 if weight_bytes < CACHE_BYTES / 2 and chunks > cpu.threads else weight_bytes
    far_bytes += source_bytes * (panels - 1) if source_bytes > CACHE_BYTES else 0
    cycles = max(cycles, far_bytes / FAR_BYTES_A_CYCLE) + 0.25 * far_bytes / FAR_BYTES_A_CYCLE
    cycles += chunk.lines * chunk.span * panels * vectors
    cycles += source_bytes * unit.per_word / (20 if layout.is_direct else 12) + 100
    items = layout.images * layer.groups * chunks * parts
    is_small = weight_bytes <= SMALL_WEIGHTS
    return design.having(rows_first=is_small, prefetches=not is_small), shared_cycles(cycles, items, cpu)


def write(code: Code, layer: Matmul, design: Design, cpu: Cpu) -> None:
    if design.winograd:
        winograd.write(code, layer, design, cpu)
        return
    with blocks.using(code, UNITS[design.unit]):
        _Writer(code, layer, design, cpu).write()


class _Writer:
    def __init__(self, code: Code, layer: Matmul, design: Design, cpu: Cpu) -> None:
        self._code, self._layer, self._design, self._cpu = code, layer, design, cpu
        self._layout = layout = Layout(layer, design)
        self._multiplier = Multiplier(code, layout.unit, cpu, design.block[1], design.unroll, design.block[0])
        self._panels = ceil_div(layout.columns, self._multiplier.width)
        self._results = code.on_stack("float", design.block[0] * self._multiplier.width)
        usual = code.usual(layout.results[0]), code.usual(layout.results[1])
        self._chunk: Chunk[Any] = chunk_of(layout, usual, design.split[0])
        self._chunks: tuple[Index, Index] = (design.split[0], 1) if usual[0] > 1 else (1, design.split[0])
        self._parts: Index = design.split[1]
        copy_words = self._cut_at_run_time() if is_open(*layout.results) else self._chunk.copy_words
        self._copy = code.scratch(0 if layout.is_direct else copy_words)
        self._unpacked = code.scratch(design.unpacks_panels * layer.depth * self._multiplier.width)

    def _cut_at_run_time(self) -> int:
        """Into chunks no larger than the design's. Gives the most words that a copy takes."""
        code, layout, design = self._code, self._layout, self._design
        pixels = self._chunk.lines * self._chunk.span
        if design.split[0] <= self._cpu.threads:  # it was cut only for the threads, so a chunk may grow
            pixels = max(pixels, CACHE_BYTES // (8 * layout.words * math.prod(layout.window.stride)))
        pixels = min(pixels, greatest(math.prod(layout.results)))
        most = code.setting(pixels)
        threads = code.setting(sharing_threads(design, self._cpu))
        self._parts = code.setting(design.split[1])
        height, width = map(code.size, layout.results)
        across = ceil_div(width, most)
        if height == 1:
            self._chunks = 1, round_up(across, threads)
        else:
            self._chunks = round_up(ceil_div(height, most // ceil_div(width, across)), threads), across
        self._chunk = Chunk(
            layout, 1 if height == 1 else ceil_div(height, self._chunks[0]), ceil_div(width, self._chunks[1])
        )
        flattest, tallest = Chunk(layout, 1, pixels), Chunk(layout, pixels, 1)
        return flattest.copy_words + (0 if height == 1 else tallest.copy_words)

    def write(self) -> None:
        code, layout, groups, (down, across) = self._code, self._layout, self._layer.groups, self._chunks
        lines, span = self._chunk.lines, self._chunk.span
        images, all_lines, all_pixels = map(code.size, (layout.images, *layout.results))
        chunks = down * across
        usual_items = math.prod(self._design.split) * groups * layout.images
        for item in code.share(self._parts * groups * images * chunks, usual_items):
            chunk, image = item % chunks, item // chunks % images
            group, part = item // (chunks * images) % groups, item // (chunks * images * groups)
            # The last chunk ends with the results, so it may repeat a few of the one before.
            y = 0 if all_lines == 1 else smaller(chunk // across * lines, all_lines - lines)
            x = 0 if across == 1 else smaller((chunk if down == 1 else chunk % across) * span, all_pixels - span)
            source = self._source(image, group, y, x)
            first_pixel = (image * all_lines + y) * all_pixels + x
            for panel, (number, first, height) in self._panels_and_blocks(group, 0 if self._parts == 1 else part):
                operands = self._operands(source, group, panel, number, first)
                for rows in self._multiplier.heights(height):
                    if self._layer.blocks and not self._design.unpacks_panels:
                        self._in_blocks(group, panel).multiply(rows, operands, self._results)
                    else:
                        self._multiplier.multiply(rows, operands, self._results)
                self._finish(first_pixel, first, height, group, panel)

    def _in_blocks(self, group: Index, panel: Index) -> unpacking.Panel:
        column = group * self._layout.columns + panel * self._multiplier.width
        vectors = self._design.block[1]
        return unpacking.Panel(self._code, self._layer, self._cpu, vectors, group * self._panels + panel, column)

    def _panels_and_blocks(self, group: Index, part: Index) -> Iterator[tuple[Index, tuple[Index, Index, Index]]]:
        code, parts = self._code, self._parts

        def panels() -> Iterator[Index]:
            for panel in code.loop((part + 1) * self._panels // parts, part * self._panels // parts):
                if self._design.unpacks_panels:
                    self._in_blocks(group, panel).widen_into(self._unpacked)
                yield panel

        def row_blocks() -> Iterator[tuple[Index, Index, Index]]:
            return blocks.row_blocks(code, self._layout.unit, self._chunk.rows, self._design.block[0])

        if self._design.rows_first and not self._design.unpacks_panels:
            return ((panel, block) for block in row_blocks() for panel in panels())
        return ((panel, block) for panel in panels() for block in row_blocks())

    def _source(self, image: Index, group: Index, y: Index, x: Index) -> Pointer:
        code, layer, layout, window = self._code, self._layer, self._layout, self._layout.window
        top, left = y * window.stride[0] - window.before[0], x * window.stride[1] - window.before[1]
        chunk, unit = self._chunk, layout.unit
        height, width = map(code.size, (layout.height, layout.width))
        if layout.is_direct:
            assert isinstance(layer.source, Read)
            at = (image * height + top) * width + left
            return elements.address(code, layer.source, layer.source_shape, at, group * layout.channels).to("float")
        padding = elements.evaluate(code, layer.padding, (), (0,), 1)
        for line in code.loop(chunk.reach[0]):
            down, start = top + line, self._copy + chunk.line_at(line)
            for piece in sources.pieces(code, layer, image):
                for pixel in code.loop(chunk.line_pixels):
                    across = left + pixel
                    place = copies.as_elements(unit, start + pixel * layout.pitch) + piece.first
                    row = ((piece.image * height + down) * width + across,)
                    is_inside = (down >= 0) & (down < height) & (across >= 0) & (across < width)
                    is_inside = is_inside & piece.is_inside if layer.window or layout.overrun else True
                    for _ in code.when(is_inside):
                        part = group * piece.count, piece.count
                        copies.copy_formula(code, unit, self._cpu, place, piece.formula, piece.shape, row, part)
                    for _ in code.when(not is_inside if isinstance(is_inside, bool) else is_inside.equals(0)):
                        copies.copy_elements(code, unit, self._cpu, place, piece.count, lambda _, n: padding.splat(n))
            for pixel in code.loop(chunk.line_pixels if layout.words * unit.per_word > layout.channels else 0):
                copies.fill_up(code, unit, self._cpu, start + pixel * layout.pitch, layout.words, layout.channels)
        return self._copy

    def _operands(self, source: Pointer, group: Index, panel: Index, number: Index, first: Index) -> Operands:
        layout, design = self._layout, self._design
        size = layout.runs * layout.steps * self._multiplier.width * layout.unit.weight_bytes
        weights = self._code.tensors[self._layer.weight.tensor].to("i8") + (group * self._panels + panel) * size
        weights = self._unpacked if design.unpacks_panels else weights
        prefetches = design.prefetches and not (design.rows_first or self._layer.blocks)
        share = ceil_div(size, ceil_div(self._chunk.rows, design.block[0]))  # each block fetches some of the next panel
        return Operands(
            lambda row: source + self._chunk.row_at(first + row),
            layout.row_words,
            weights,
            layout.steps,
            layout.runs,
            self._chunk.run_at,
            weights + (number * share + size) if prefetches else None,
            share,
        )

    def _finish(self, first_pixel: Index, first: Index, height: Index, group: Index, panel: Index) -> None:
        code, layer, layout, width = self._code, self._layer, self._layout, self._multiplier.width
        chunk = self._chunk
        rows: Iterable[Index]
        if layout.unit.has_tiles:
            rows = code.loop(smaller(height, chunk.rows - first))
        else:
            rows = range(height) if self._design.unrolls_tail and isinstance(height, int) else code.loop(height)
        for own in rows:
            row = first + own
            skips = chunk.line_rows != chunk.span and chunk.lines != 1
            pixel = first_pixel + (row // chunk.line_rows * chunk.span + row % chunk.line_rows if skips else row)
            for _ in code.when(not skips or row % chunk.line_rows < chunk.span):
                for start, lanes in blocks.columns(code, panel, layout.columns, width, self._cpu.lanes):
                    result = self._multiplier.result(self._results + (own * width + start), lanes)
                    column = group * layout.columns + panel * width + start
                    elements.finish(code, layer.epilogue, layer.shape, pixel, column, result)
