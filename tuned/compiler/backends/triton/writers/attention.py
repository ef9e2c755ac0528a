"""Attention in one kernel, with a running softmax. A block has some queries, and goes through the keys in steps.

A design's `rows` are the queries, and its `columns` the keys of a step.
"""

import itertools
import math
from collections.abc import Iterator

from ....ir.formulas import Number, Read, Result
from ....ir.layers import Attention, Problem
from ....ir.sizes import Argument, ceil_div
from ...base import Knob
from .. import elements, units
from ..design import TritonDesign, tile_sides
from ..gpu import CACHE_BYTES, LATENCY, MOST_ESTIMATED_REGISTERS, WARP, Block, Gpu, cycles
from ..source import Axis, Program, Source
from ..units import SMALLEST_SIDE

LOWEST = -3.4028234663852886e38  # a running maximum starts here, because -inf less -inf is NaN
WIDEST = 128  # a deeper head is multiplied in steps, and its features are shared among blocks


def _layer(problem: Problem) -> Attention:
    assert isinstance(problem.layer, Attention)
    return problem.layer


def _side(size: int) -> int:
    return tile_sides(size, SMALLEST_SIDE, WIDEST)[-1]


def knobs(problem: Problem, gpu: Gpu) -> list[Knob]:
    return [Knob("rows"), Knob("columns"), Knob("warps"), Knob("stages", (2, 1, 3, 4))]


def shared_bytes(problem: Problem, design: TritonDesign, gpu: Gpu) -> int:
    layer = _layer(problem)
    stages = min(design.stages, ceil_div(layer.keys, design.columns))
    factors = design.rows * design.depth + stages * design.columns * (design.depth + _side(layer.shape[-1]))
    return factors * units.named(problem, design.unit).bytes


def designs(problem: Problem, gpu: Gpu) -> Iterator[tuple[TritonDesign, float]]:
    layer = _layer(problem)
    *batch, queries, features = layer.shape
    depth, width = _side(layer.depth), _side(features)
    heights, lengths = (tile_sides(size, SMALLEST_SIDE, 128) for size in (queries, layer.keys))
    for unit, rows, keys, warps in itertools.product(units.usable(problem), heights, lengths, (1, 2, 4, 8)):
        design = TritonDesign(unit.name, rows, keys, depth, warps, 2)
        # Warps share the queries out, and each reads all of a step's keys. More of them than that mostly repeat work.
        useful = min(warps, rows // SMALLEST_SIDE)
        own = rows * (1.5 * keys + width + depth * unit.bytes / 4) / (WARP * min(warps, 2 * useful))
        registers = 40 + own * (1 if unit.bytes == 2 else 2) + keys * (depth + width) * unit.bytes / (8 * WARP * warps)
        if registers > MOST_ESTIMATED_REGISTERS or shared_bytes(problem, design, gpu) > gpu.shared_bytes:
            continue
        terms = ceil_div(layer.depth, depth) * depth + width
        multiplying = rows * keys * (terms / unit.products(design, gpu) + 0.1) * warps / useful
        step = multiplying + keys * terms * unit.bytes / CACHE_BYTES
        steps = ceil_div(layer.keys, keys)
        waiting = steps * (LATENCY / 2 + multiplying * max(0, 4 / warps - 1)) + 2 * LATENCY
        blocks = math.prod(batch) * ceil_div(queries, rows) * ceil_div(features, width)
        yield (
            design,
            cycles(gpu, blocks, Block(warps, registers, shared_bytes(problem, design, gpu), steps * step, waiting)),
        )


def write(problem: Problem, design: TritonDesign, arguments: list[Argument], symbol: str) -> list[Program]:
    layer = _layer(problem)
    unit = units.named(problem, design.unit)
    source = Source(arguments)
    *batch, queries, features = layer.shape
    width = _side(features)
    number, down, across = source.block_positions(
        head=math.prod(batch), down=ceil_div(queries, design.rows), across=ceil_div(features, width)
    )
    head = Axis(number, tuple(batch))
    rows = source.span("query", down * design.rows, design.rows, [queries], 0)
    columns = source.span("feature", across * width, width, [features], 1)

    def query(terms: Axis) -> str:
        return elements.operand(source, layer.query, [head, rows, terms], (design.rows, design.depth), unit.dtype)

    if layer.depth <= design.depth:
        query(source.span("term", 0, design.depth, [layer.depth], 1))  # once, ahead of the loop
    highest = source.variable("highest", elements.filled((design.rows, 1), LOWEST))
    mass = source.variable("mass", elements.filled((design.rows, 1), 0))
    total = source.variable("total", elements.filled((design.rows, width), 0))
    tile = design.rows, design.columns
    with source.loop("step", ceil_div(layer.keys, design.columns)) as step:
        keys_down, keys = (source.span("key", step * tile[1], tile[1], [layer.keys], along) for along in (0, 1))
        products = source.variable("products", elements.filled(tile, 0))
        with source.loop("part", ceil_div(layer.depth, design.depth)) as part:
            terms_down, terms = (
                source.span("term", part * design.depth, design.depth, [layer.depth], along) for along in (0, 1)
            )
            key = elements.operand(source, layer.key, [head, keys, terms_down], (design.depth, tile[1]), unit.dtype)
            source.line(f"{products} = {unit.dot(query(terms), key, products)}")
        scores = elements.operand(
            source, layer.score, [head, rows, keys], tile, padding=Number(-math.inf), known={Result(): products}
        )
        # The maximum passes a NaN over, but its power then makes the sums NaN.
        higher = source.variable("higher", f"tl.maximum({highest}, tl.max({scores}, 1, keep_dims=True))")
        powers = source.variable("powers", f"tl.exp({scores} - {higher})")
        fading = source.variable("fading", f"tl.exp({highest} - {higher})")
        value = elements.operand(source, layer.value, [head, keys_down, columns], (tile[1], width), unit.dtype)
        source.line(f"{mass} = {mass} * {fading} + {elements.reduced(source, 'add', powers, 1)}")
        if layer.is_guarded:  # the total is then NaN only where a value is, which a share of 0 does not hide
            powers, fading = (f"tl.where({each} == {each}, {each}, 0.0)" for each in (powers, fading))
        shares = f"{powers}.to({elements.type_name(unit.dtype)})"
        source.line(f"{total} = {unit.dot(shares, value, f'{total} * {fading}')}")
        source.line(f"{highest} = {higher}")
    if layer.is_masked:
        source.line(f"{mass} = tl.where({mass} == 0.0, 1.0, {mass})")
    result = f"{total} * tl.div_rn(1.0, {mass})"
    result = source.variable(
        "result", f"tl.where({mass} > 0.0, {result}, {total} * 0.0)" if layer.is_guarded else result
    )
    output = Read(source.output, 0, layer.strides, arguments[-1][1])
    elements.store(source, output, [head, rows, columns], (design.rows, width), result)
    return [source.program(symbol, design.warps, design.stages)]
