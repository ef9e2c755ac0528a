"""Reductions down the columns of a matrix. A design's `rows` are those of the source that a step takes."""

import math
from collections.abc import Iterator

from ....ir.formulas import Reduce
from ....ir.layers import Columns, Problem
from ....ir.sizes import Argument, ceil_div
from .. import elements
from ..design import TritonDesign, tile_sides
from ..gpu import Gpu
from ..source import Program, Source
from . import streaming


def designs(problem: Problem, gpu: Gpu) -> Iterator[tuple[TritonDesign, float]]:
    layer = problem.layer
    assert isinstance(layer, Columns)
    *outer, columns = layer.shape
    for design in streaming.tiles(tile_sides(layer.length, 1, 1024), tile_sides(columns, 1, 512)):
        blocks = math.prod(outer) * ceil_div(columns, design.columns)
        yield design, streaming.estimate(problem, gpu, design, blocks, 1, ceil_div(layer.length, design.rows))


def write(problem: Problem, design: TritonDesign, arguments: list[Argument], symbol: str) -> list[Program]:
    layer = problem.layer
    assert isinstance(layer, Columns)
    source = Source(arguments)
    tile = design.rows, design.columns
    matrix, columns = source.own_tile(layer.shape[:-1], layer.shape[-1:], (1, design.columns))
    reduction = Reduce(layer.operator, layer.source, layer.length)
    result = elements.reduction(source, reduction, "term", [matrix, columns], tile, 0)
    elements.finish(source, layer.epilogue, [matrix, columns], (1, design.columns), result)
    return [source.program(symbol, design.warps)]
