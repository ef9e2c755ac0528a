"""Elementwise arithmetic, with a pass over the row for each of its reductions. A row that fits a tile is read once."""

import math
from collections.abc import Iterator

from ....ir import formulas
from ....ir.formulas import Formula, Reduce
from ....ir.layers import Problem, Rows
from ....ir.sizes import Argument, ceil_div
from .. import elements
from ..design import TritonDesign, tile_sides
from ..gpu import Gpu
from ..source import Program, Source
from . import streaming


def _layer(problem: Problem) -> Rows:
    assert isinstance(problem.layer, Rows)
    return problem.layer


def _reductions(layer: Rows) -> list[Reduce]:
    """Each comes after those that it needs."""
    return [
        part for part in dict.fromkeys(formulas.parts(formulas.expanded(layer.formula))) if isinstance(part, Reduce)
    ]


def designs(problem: Problem, gpu: Gpu) -> Iterator[tuple[TritonDesign, float]]:
    layer = _layer(problem)
    rows = math.prod(layer.shape[:-1])
    reads = [read for read in formulas.reads(layer.formula) if all(read.strides[-2:])]
    loads = max(1, len(reads))
    if reductions := _reductions(layer):
        length = max(each.length for each in reductions)
        for design in streaming.tiles(tile_sides(rows, 1, 64), tile_sides(length, 1, 8192)):
            steps = ceil_div(length, design.columns)
            steps *= len(reductions) + 1 if steps > 1 else 1
            yield design, streaming.estimate(problem, gpu, design, ceil_div(rows, design.rows), loads, steps)
        return
    transposes = any(read.strides[-1] != 1 and 1 in read.strides for read in reads)
    for design in streaming.tiles([1], tile_sides(math.prod(layer.shape), 32, 8192)):
        blocks = ceil_div(math.prod(layer.shape), design.columns)
        yield design, streaming.estimate(problem, gpu, design, blocks, loads, run=1 if transposes else 0)
    for design in streaming.tiles(tile_sides(rows, 2, 128), tile_sides(layer.shape[-1], 1, 256)) if transposes else ():
        blocks = ceil_div(rows, design.rows) * ceil_div(layer.shape[-1], design.columns)
        yield design, streaming.estimate(problem, gpu, design, blocks, loads, run=min(design.rows, design.columns))


def write(problem: Problem, design: TritonDesign, arguments: list[Argument], symbol: str) -> list[Program]:
    layer = _layer(problem)
    source = Source(arguments)
    if _reductions(layer):
        _with_reductions(source, layer, design)
    else:
        _elementwise(source, layer, design)
    return [source.program(symbol, design.warps)]


def _elementwise(source: Source, layer: Rows, design: TritonDesign) -> None:
    """A tile of one row runs on from one row of the result into the next."""
    outer, inner = ((), layer.shape) if design.rows == 1 else (layer.shape[:-1], layer.shape[-1:])
    axes = source.own_tile(outer, inner, (design.rows, design.columns))
    value = elements.evaluate(source, layer.formula, axes)
    elements.store_output(source, axes, (design.rows, design.columns), value)


def _with_reductions(source: Source, layer: Rows, design: TritonDesign) -> None:
    *outer, length = layer.shape
    tile = design.rows, design.columns
    (down,) = source.block_positions(down=ceil_div(math.prod(outer), design.rows))
    rows = source.span("row", down * design.rows, design.rows, outer, 0)
    known: dict[Formula, str] = {}
    for reduction in _reductions(layer):
        known[reduction] = elements.reduction(source, reduction, "column", [rows], tile, 1, known)
    width = design.columns if length > 1 else 1
    with source.spans("column", width, length, 1) as columns:
        axes = [rows, columns]
        value = elements.evaluate(source, formulas.expanded(layer.formula), axes, known)
        elements.store_output(source, axes, (design.rows, width), value)
