"""How a product's source lies in memory while a chunk of its results is worked out. Sizes count words."""

import math
from typing import Generic

from ....ir import formulas
from ....ir.formulas import Read
from ....ir.layers import Matmul, Window
from ....ir.open_sizes import is_open
from ....ir.sizes import Whole, ceil_div, round_up
from ..code import copies
from ..code.llvm import Index
from ..code.units import TILE, UNITS
from ..design import Design
from ..quantized_packing import BLOCK_TERMS

BLOCK_WORDS = BLOCK_TERMS[4] // 4 + 2  # of a source that meets nibbles


class Layout:
    """What is the same for a chunk of any size."""

    def __init__(self, layer: Matmul, design: Design) -> None:
        self.unit, self.window = UNITS[design.unit], layer.window or Window()
        unit, window = self.unit, self.window
        if layer.window:
            self.images, self.height, self.width = layer.shape[0], *layer.source_shape[1:3]
            self.results = layer.shape[1], layer.shape[2]
        else:
            self.images, self.height, self.width = 1, 1, math.prod(layer.shape[:-1])
            self.results = 1, self.width
        self.channels, self.columns = layer.channels, layer.shape[-1] // layer.groups

        words = ceil_div(self.channels, unit.per_word)
        words = ceil_div(self.channels, BLOCK_TERMS[4]) * BLOCK_WORDS if design.has_nibbles else words
        multiple = TILE if unit.has_tiles else 1
        quantizes_source = "int8" in design.quantizes or design.has_nibbles
        direct_pitch = None if design.copies or unit.has_tiles or quantizes_source else self._pitch_in_place(layer)
        self.is_direct = direct_pitch is not None
        # A window's row is one run of the sum if its pixels follow each other without gaps.
        is_awkward = window.size[1] > 1 and words % TILE != 0
        self.words = words if is_awkward and window.dilation[1] == 1 else round_up(words, multiple)
        self.pitch = self.words if is_awkward else copies.pitch_for(self.words)
        self.pitch = self.pitch if direct_pitch is None else direct_pitch
        self.joins = self.pitch == self.words == words and window.dilation[1] == 1
        self.runs = window.size[0] * (1 if self.joins else window.size[1])
        self.steps = round_up(words * (window.size[1] if self.joins else 1), multiple)
        self.overrun = ceil_div(self.steps, self.words) - window.size[1] if self.joins else 0  # in pixels
        self.row_words = window.stride[1] * self.pitch

    def _pitch_in_place(self, layer: Matmul) -> int | None:
        source, per_word = layer.source, self.unit.per_word
        if layer.planes or (layer.window and not layer.window.stays_inside(layer.source_shape, layer.shape)):
            return None
        if (
            not isinstance(source, Read)
            or source.dtype != self.unit.operand
            or source.strides[-1] != min(1, layer.source_shape[-1] - 1)
        ):
            return None
        pixels = formulas.merged_axes(layer.source_shape[:-1], source.strides[:-1])
        pitch = pixels[0][1] if pixels else self.channels
        return (
            None if pixels[1:] or is_open(pitch) or pitch % per_word or self.channels % per_word else pitch // per_word
        )


def chunk_of(layout: Layout, results: tuple[int, int], chunks: int) -> "Chunk[int]":
    """Each has whole lines, unless there is only one."""
    lines, span = results
    return Chunk(layout, ceil_div(lines, chunks), span) if lines > 1 else Chunk(layout, 1, ceil_div(span, chunks))


class Chunk(Generic[Whole]):
    """So many lines of results, each with a span of pixels. The two may be a kernel's values."""

    def __init__(self, layout: Layout, lines: Whole, span: Whole) -> None:
        window = layout.window
        self._layout = layout
        self.lines = lines
        self.span = span
        self.reach = window.reach(0, lines), window.reach(1, span)
        # Tiles need rows at equal distances, so they also compute results for the pixels between two lines.
        self.line_pixels: Whole = round_up(self.reach[1] + layout.overrun, window.stride[1])
        self.line_rows: Whole = self.line_pixels // window.stride[1] if layout.unit.has_tiles else span
        self.rows: Whole = span if lines == 1 else (lines - 1) * self.line_rows + span
        self._phase_lines: Whole = ceil_div(self.reach[0], window.stride[0])

    @property
    def copy_words(self) -> Whole:
        layout = self._layout
        words: Whole = self._phase_lines * layout.window.stride[0] * self.line_pixels * layout.pitch
        words += TILE * layout.row_words
        return words

    def line_at(self, line: Index) -> Index:
        """A copy keeps the lines that a stride skips apart, so that a tile's rows run on from line to line."""
        layout = self._layout
        if layout.is_direct:
            return line * layout.width * layout.pitch
        stride = layout.window.stride[0]
        start: Index = (line % stride * self._phase_lines + line // stride) * self.line_pixels * layout.pitch
        return start

    def row_at(self, row: Index) -> Index:
        layout = self._layout
        if self.lines == 1 or layout.unit.has_tiles:
            return row * layout.row_words
        start: Index = row // self.span * self.line_at(layout.window.stride[0]) + row % self.span * layout.row_words
        return start

    def run_at(self, run: Index) -> Index:
        layout = self._layout
        across, dilation = 1 if layout.joins else layout.window.size[1], layout.window.dilation
        return self.line_at(run // across * dilation[0]) + run % across * dilation[1] * layout.pitch
