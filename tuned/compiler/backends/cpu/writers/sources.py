"""The pieces of a product's source that make up the channels of one pixel."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....ir import formulas
from ....ir.formulas import Formula
from ....ir.layers import Matmul
from ....ir.sizes import Shape
from ..code.llvm import Code, Index, Value, clamped


@dataclass(frozen=True)
class Piece:
    formula: Formula
    shape: Shape
    image: Index  # of the source
    is_inside: Value | bool  # or else it is a plane of padding, and `image` is the nearest one
    first: Index  # among the channels of the weight
    count: int


def pieces(code: Code, layer: Matmul, image: Index) -> Iterator[Piece]:
    """For an image of results: one for each tensor that the source joins, under each tap along a third axis."""
    planes = layer.planes
    for tap in code.loop(planes.size if planes else 1):
        own: Index = image
        is_inside: Value | bool = True
        if planes:
            volume, plane = planes.under(code.value(image, "i64"), code.value(tap, "i64"))
            own = volume * planes.given + clamped(plane, code.size(planes.given))
            is_inside = (plane >= 0) & (plane < planes.given)
        first = tap * (layer.source_shape[-1] // layer.groups)
        for formula, shape in formulas.pieces(layer.source, layer.source_shape):
            yield Piece(formula, shape, own, is_inside, first, shape[-1] // layer.groups)
            first += shape[-1] // layer.groups
