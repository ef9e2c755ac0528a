"""The loops of a product.

The results are cut into chunks of pixels and parts of the columns. A thread copies what a chunk looks at into its own
memory, padded and in the unit's form, and takes each panel of weights across it. No size need divide another.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ....ir.formulas import Read
from ....ir.layers import Matmul
from ....ir.open_sizes import greatest, is_open
from ....ir.sizes import ceil_div, round_up
from ..code import blocks, copies, elements
from ..code.blocks import Multiplier, Operands
from ..code.llvm import Code, Index, Pointer, Value, smaller
from ..design import Cpu, Design, sharing_threads
from . import sources
from .chunks import Chunk, Layout, chunk_of

CACHE_BYTES = 600_000  # what stays in a core's second level, beside the weights that pass through


@dataclass(frozen=True)
class Pixel:
    """One piece of a pixel that a chunk looks at."""

    piece: sources.Piece
    row: Index  # in the piece's formula
    first: Index  # of the group's channels there
    is_inside: Value | bool
    place: Pointer  # for its elements, in the copy


class Writer:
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
        self._most_pixels = self._chunk.lines * self._chunk.span  # of results, in a chunk
        copy_words = self._cut_at_run_time() if is_open(*layout.results) else self._chunk.copy_words
        self._copy = code.scratch(0 if layout.is_direct else copy_words)

    def _cut_at_run_time(self) -> int:
        """Into chunks no larger than the design's. Gives the most words that a copy takes."""
        code, layout, design = self._code, self._layout, self._design
        pixels = self._most_pixels
        if design.split[0] <= self._cpu.threads:  # it was cut only for the threads, so a chunk may grow
            pixels = max(pixels, CACHE_BYTES // (8 * layout.words * math.prod(layout.window.stride)))
        self._most_pixels = pixels = min(pixels, greatest(math.prod(layout.results)))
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
                    self._multiply(rows, operands, group, panel)
                self._finish(first_pixel, first, height, group, panel)

    def _panels_and_blocks(self, group: Index, part: Index) -> Iterator[tuple[Index, tuple[Index, Index, Index]]]:
        if self._design.rows_first:
            return ((panel, block) for block in self._row_blocks() for panel in self._own_panels(part))
        return ((panel, block) for panel in self._own_panels(part) for block in self._row_blocks())

    def _own_panels(self, part: Index) -> Iterator[Index]:
        return self._code.loop((part + 1) * self._panels // self._parts, part * self._panels // self._parts)

    def _row_blocks(self) -> Iterator[tuple[Index, Index, Index]]:
        return blocks.row_blocks(self._code, self._layout.unit, self._chunk.rows, self._design.block[0])

    def _source(self, image: Index, group: Index, y: Index, x: Index) -> Pointer:
        code, layer, layout, unit = self._code, self._layer, self._layout, self._layout.unit
        top, left = self._corner(y, x)
        if layout.is_direct:
            assert isinstance(layer.source, Read)
            at = (image * code.size(layout.height) + top) * code.size(layout.width) + left
            return elements.address(code, layer.source, layer.source_shape, at, group * layout.channels).to("float")
        padding = elements.evaluate(code, layer.padding, (), (0,), 1)
        for pixel in self._pixels(image, group, top, left):
            piece = pixel.piece
            for _ in code.when(pixel.is_inside):
                part = pixel.first, piece.count
                copies.copy_formula(code, unit, self._cpu, pixel.place, piece.formula, piece.shape, (pixel.row,), part)
            self._pad(pixel, padding)
        self._fill_up()
        return self._copy

    def _corner(self, y: Index, x: Index) -> tuple[Index, Index]:
        """The first pixel that a result looks at."""
        window = self._layout.window
        return y * window.stride[0] - window.before[0], x * window.stride[1] - window.before[1]

    def _pixels(self, image: Index, group: Index, top: Index, left: Index) -> Iterator[Pixel]:
        code, layout, chunk = self._code, self._layout, self._chunk
        height, width = map(code.size, (layout.height, layout.width))
        for line in code.loop(chunk.reach[0]):
            down, start = top + line, self._copy + chunk.line_at(line)
            for piece in sources.pieces(code, self._layer, image):
                for pixel in code.loop(chunk.line_pixels):
                    across = left + pixel
                    place = copies.as_elements(layout.unit, start + pixel * layout.pitch) + piece.first
                    is_inside = (down >= 0) & (down < height) & (across >= 0) & (across < width)
                    is_inside = is_inside & piece.is_inside if self._layer.window or layout.overrun else True
                    yield Pixel(
                        piece, (piece.image * height + down) * width + across, group * piece.count, is_inside, place
                    )

    def _pad(self, pixel: Pixel, padding: Value) -> None:
        code, is_inside = self._code, pixel.is_inside
        for _ in code.when(not is_inside if isinstance(is_inside, bool) else is_inside.equals(0)):
            count = pixel.piece.count
            copies.copy_elements(
                code, self._layout.unit, self._cpu, pixel.place, count, lambda _, lanes: padding.splat(lanes)
            )

    def _fill_up(self) -> None:
        """The words of each pixel of the copy."""
        code, layout, chunk = self._code, self._layout, self._chunk
        for line in code.loop(chunk.reach[0] if layout.words * layout.unit.per_word > layout.channels else 0):
            for pixel in code.loop(chunk.line_pixels):
                place = self._copy + (chunk.line_at(line) + pixel * layout.pitch)
                copies.fill_up(code, layout.unit, self._cpu, place, layout.words, layout.channels)

    @property
    def _panel_bytes(self) -> int:
        return self._layout.runs * self._layout.steps * self._multiplier.width * self._layout.unit.weight_bytes

    def _panel_at(self, group: Index, panel: Index) -> Pointer:
        return (
            self._code.tensors[self._layer.weight.tensor].to("i8") + (group * self._panels + panel) * self._panel_bytes
        )

    def _operands(self, source: Pointer, group: Index, panel: Index, number: Index, first: Index) -> Operands:
        layout, design, size = self._layout, self._design, self._panel_bytes
        weights = self._panel_at(group, panel)
        share = ceil_div(size, ceil_div(self._chunk.rows, design.block[0]))  # each block fetches some of the next panel
        return Operands(
            lambda row: source + self._chunk.row_at(first + row),
            layout.row_words,
            weights,
            layout.steps,
            layout.runs,
            self._chunk.run_at,
            weights + (number * share + size) if design.prefetches and not design.rows_first else None,
            share,
        )

    def _multiply(self, rows: int, operands: Operands, group: Index, panel: Index) -> None:
        self._multiplier.multiply(rows, operands, self._results)

    def _result(self, total: Value, row: Index, group: Index, panel: Index, start: Index) -> Value:
        """What a vector of sums stands for. `row` is in the chunk, and `start` in the panel."""
        return total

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
                    total = self._multiplier.result(self._results + (own * width + start), lanes)
                    result = self._result(total, row, group, panel, start)
                    column = group * layout.columns + panel * width + start
                    elements.finish(code, layer.epilogue, layer.shape, pixel, column, result)
