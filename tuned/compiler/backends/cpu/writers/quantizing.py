"""Taking a product's source of floats to bytes as it is copied, with a range that is found at run time.

A row of a matrix has its own range, and so has a chunk of an image. A row may first be rotated, in groups, by
Hadamard's matrix, as in Ashkboos et al.'s QuaRot. That spreads a few large channels, which transformers have, over
all of their group. The weight is rotated the other way when it is packed.
"""

from collections.abc import Callable
from dataclasses import dataclass

from ....ir import formulas
from ....ir.layers import Matmul
from ..code import arithmetic, copies, elements
from ..code.arithmetic import Reduction
from ..code.llvm import Code, Index, Pointer, Value, Variable
from ..design import Cpu, Design
from ..quantized_packing import signs
from . import product_loops
from .product_loops import Pixel

ROTATIONS = (64, 32, 16)  # terms in a group
MOST_TERMS = 2**31 // (255 * 127)  # of a sum of 32 bits
LEAST_RANGE = 1e-30


def precisions(layer: Matmul) -> list[str]:
    """Those in which a layer of floats can multiply integers."""
    may_rotate = not layer.window and layer.groups == 1 and _rotation(layer) > 0
    fits = layer.weight.dtype == "float32" and layer.depth <= MOST_TERMS
    return ["int8", "rotated-int8"][: 1 + may_rotate] if fits else []


def _rotation(layer: Matmul) -> int:
    sizes = [shape[-1] for _, shape in formulas.pieces(layer.source, layer.source_shape)]
    return next((each for each in ROTATIONS if not any(size % each for size in sizes)), 0)


def rotation(layer: Matmul, design: Design) -> int:
    return _rotation(layer) if design.quantizes == "rotated-int8" else 0


def _rotated(code: Code, group: Value) -> Value:
    lanes = range(group.lanes)
    group = group * code.vector(signs(group.lanes).tolist())
    for distance in (1 << level for level in range(group.lanes.bit_length() - 1)):
        partners = group.shuffled(group, [lane ^ distance for lane in lanes])
        group = group.intrinsic("fmuladd", code.vector([-1 if lane & distance else 1 for lane in lanes]), partners)
    return group


@dataclass(frozen=True)
class _Steps:
    """A value is its byte * size + low."""

    low: Value
    size: Value  # NaN, unless all values are finite
    reciprocal: Value

    def byte_of(self, value: Value) -> Value:
        """As a float, whose fraction is to be cut off."""
        return value.intrinsic("fmuladd", self.reciprocal, 0.5 - self.low * self.reciprocal)


class _Range:
    """Of the vectors that it is shown. It includes zero."""

    def __init__(self, code: Code, lanes: int) -> None:
        self._lanes = lanes
        self._low, self._high, self._zeros = (Variable(code.constant(0, lanes=lanes)) for _ in range(3))

    def include(self, vector: Value) -> None:
        for start in range(0, vector.lanes, self._lanes):
            lanes = [min(start + lane, vector.lanes - 1) for lane in range(self._lanes)]
            part = vector.shuffled(vector, lanes) if vector.lanes > 1 else vector.splat(self._lanes)
            self._low.set(arithmetic.at_most(self._low.get(), part))
            self._high.set(arithmetic.at_least(self._high.get(), part))
            self._zeros.set(part.intrinsic("fmuladd", 0.0, self._zeros.get()))

    def steps(self) -> _Steps:
        low = Reduction("minimum", 1, 1).across_lanes(self._low.get())
        high = Reduction("maximum", 1, 1).across_lanes(self._high.get() + self._zeros.get())
        width = arithmetic.at_least(high - low, LEAST_RANGE)
        return _Steps(low, width * (1 / 255), 255 / width)


class Writer(product_loops.Writer):
    def __init__(self, code: Code, layer: Matmul, design: Design, cpu: Cpu) -> None:
        super().__init__(code, layer, design, cpu)
        self._rotation = rotation(layer, design)
        self._floats = code.scratch(0 if layer.window else layer.channels)  # of one row
        self._ranges = code.scratch(2 * (1 if layer.window else self._most_pixels))  # each is a low, and a step

    @property
    def _panel_bytes(self) -> int:
        return super()._panel_bytes + 8 * self._multiplier.width

    def _source(self, image: Index, group: Index, y: Index, x: Index) -> Pointer:
        if self._layer.window:
            self._copy_chunk(image, group, *self._corner(y, x))
        else:
            for row in self._code.loop(self._chunk.rows):
                self._copy_row(group, x + row, row)
        self._fill_up()
        return self._copy

    def _copy_chunk(self, image: Index, group: Index, top: Index, left: Index) -> None:
        code = self._code
        seen = _Range(code, self._cpu.lanes)
        for pixel in self._pixels(image, group, top, left):
            for _ in code.when(pixel.is_inside):
                for start, lanes in code.spans(pixel.piece.count, self._cpu.lanes):
                    seen.include(self._vectors_of(pixel)(start, lanes))
        steps = self._kept(seen, 0)
        for pixel in self._pixels(image, group, top, left):
            for _ in code.when(pixel.is_inside):
                self._store_bytes(pixel.place, pixel.piece.count, steps, self._vectors_of(pixel))
            self._pad(pixel, steps.byte_of(code.constant(0)))

    def _vectors_of(self, pixel: Pixel) -> Callable[[Index, int], Value]:
        formula, shape = pixel.piece.formula, pixel.piece.shape
        return lambda start, lanes: elements.evaluate(
            self._code, formula, shape, (pixel.row, pixel.first + start), lanes
        )

    def _copy_row(self, group: Index, row: Index, own: Index) -> None:
        """`own` is its number in the chunk."""
        code, layer = self._code, self._layer
        seen = _Range(code, self._cpu.lanes)
        done = 0
        for formula, shape in formulas.pieces(layer.source, layer.source_shape):
            count = shape[-1] // layer.groups
            for start, lanes in code.spans(count, self._rotation or self._cpu.lanes):
                vector = elements.evaluate(code, formula, shape, (row, group * count + start), lanes)
                vector = _rotated(code, vector) if self._rotation else vector
                seen.include(vector)
                (self._floats + (start + done)).store(vector)
            done += count
        place = self._copy + own * self._layout.pitch
        self._store_bytes(place, done, self._kept(seen, own), lambda start, lanes: (self._floats + start).load(lanes))

    def _kept(self, seen: _Range, number: Index) -> _Steps:
        steps = seen.steps()
        (self._ranges + 2 * number).store(steps.low)
        (self._ranges + (2 * number + 1)).store(steps.size)
        return steps

    def _store_bytes(self, place: Pointer, count: int, steps: _Steps, floats: Callable[[Index, int], Value]) -> None:
        def vector(start: Index, lanes: int) -> Value:
            return steps.byte_of(floats(start, lanes))

        copies.copy_elements(self._code, self._layout.unit, self._cpu, place, count, vector)

    def _result(self, total: Value, row: Index, group: Index, panel: Index, start: Index) -> Value:
        width = self._multiplier.width
        own = self._ranges + (0 if self._layer.window else 2 * row)
        scales = (self._panel_at(group, panel) + (self._panel_bytes - 8 * width)).to("float") + start
        return total * scales.load(total.lanes) * (own + 1).load() + (scales + width).load(total.lanes) * own.load()
