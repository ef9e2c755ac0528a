"""3x3 convolutions by Winograd's method, with the tiles of 2 and 4 results a side that Lavin and Gray describe.

They need 2.25 and 4 times fewer multiplications, and their weights are 1.8 and 4 times as large.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ....ir.layers import Matmul, Policy
from ....ir.open_sizes import greatest, is_open
from ....ir.plan import Plan, Step
from ....ir.sizes import ceil_div, round_up
from ....size_budget import Upgrade, spend
from ..code import blocks, copies, elements, units
from ..code.blocks import Multiplier, Operands
from ..code.llvm import Code, Index, Pointer, Value, clamped, smaller
from ..code.units import UNITS, Unit
from ..design import Cpu, Design, cuts, shared_cycles, sharing_threads
from ..packing import Panels
from . import sources

TILES = (2, 4)
FEWEST_CHANNELS = 16
_INTO = {
    2: ((1, 0, -1, 0), (0, 1, 1, 0), (0, -1, 1, 0), (0, 1, 0, -1)),
    4: (
        (4, 0, -5, 0, 1, 0),
        (0, -4, -4, 1, 1, 0),
        (0, 4, -4, -1, 1, 0),
        (0, -2, -1, 2, 1, 0),
        (0, 2, -1, -2, 1, 0),
        (0, 4, 0, -5, 0, 1),
    ),
}
_OUT_OF = {
    2: ((1, 1, 1, 0), (0, 1, -1, -1)),
    4: ((1, 1, 1, 1, 1, 0), (0, 1, -1, 2, -2, 0), (0, 1, 1, 4, 4, 0), (0, 1, -1, 8, -8, 1)),
}
_CACHE_BYTES, _FAR_BYTES_A_CYCLE = 1_000_000, 6


def suits(layer: Matmul) -> bool:
    window = layer.window
    if not window or (window.size, window.stride, window.dilation) != ((3, 3), (1, 1), (1, 1)):
        return False
    is_wide = min(layer.channels, layer.shape[-1]) >= FEWEST_CHANNELS
    return is_wide and layer.groups == 1 and layer.weight.dtype == "float32"


def tiles_of(layer: Matmul, side: int) -> tuple[int, int, int]:
    return layer.shape[0], ceil_div(layer.shape[1], side), ceil_div(layer.shape[2], side)


def allow(plan: Plan, room: float) -> None:
    """Larger tiles go to the layers where they save the most multiplications for a byte, while bytes last."""
    kinds: dict[Any, list[Step]] = defaultdict(list)
    for step in plan.layer_steps:
        if isinstance(step.layer, Matmul) and suits(step.layer):
            kinds[step.layer.shape, step.layer.source_shape, step.layer.planes].append(step)

    def larger_tiles() -> Iterator[Upgrade[tuple[list[Step], int]]]:
        for steps in kinds.values():
            layer: Any = steps[0].layer
            now = steps[0].policy.winograd
            if (side := now + 2) in TILES:
                more_points = (side + 2) ** 2 - (max(now, 1) + 2) ** 2
                saved = _multiplications(layer, max(now, 1)) - _multiplications(layer, side)
                extra_bytes = 4 * more_points * layer.depth // 9 * layer.shape[-1] * len(steps)
                yield Upgrade(saved / more_points, extra_bytes, (steps, side))

    for steps, side in spend(room, larger_tiles):
        for step in steps:
            step.policy = replace(step.policy, winograd=side)


def _multiplications(layer: Matmul, side: int) -> int:
    """For one pair of channels. A side of 1 is the direct method."""
    return (side + 2) ** 2 * math.prod(map(greatest, tiles_of(layer, side)))


def packing(layer: Matmul, design: Design, cpu: Cpu) -> Panels:
    points, width, unit = (design.winograd + 2) ** 2, design.block[1] * cpu.lanes, UNITS[design.unit]
    words = ceil_div(layer.channels, unit.per_word)
    return Panels(layer.weight.tensor, unit.elements, unit.per_word, 1, points, words, width, design.winograd)


def sides(layer: Matmul, policy: Policy) -> dict[str, list[int]]:
    """By the type of the factors, the tiles that it may have.

    In bfloat16 the smaller tile's weights take less room than the model's own, and the larger loses too many digits.
    """
    may_round = policy.allows_bfloat16 and suits(layer)
    return {"float32": [each for each in TILES if each <= policy.winograd], "bfloat16": [*TILES[:may_round]]}


def designs(layer: Matmul, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    for kind, own in sides(layer, policy).items():
        for side, unit in itertools.product(own, _units(kind, cpu)):
            for chunks in cuts(math.prod(tiles_of(layer, side)), cpu.threads, 4):
                for block in blocks.shapes(unit, cpu, layer.shape[-1]):
                    for parts in cuts(ceil_div(layer.shape[-1], block[1] * cpu.lanes), cpu.threads):
                        if cpu.threads % parts == 0:
                            design = Design(unit.name, side, block, (chunks, parts))
                            yield design, shared_cycles(_cycles(layer, design, cpu), chunks * parts, cpu)


def _units(kind: str, cpu: Cpu) -> list[Unit]:
    """AMX has no time to save, and a unit that only widens its factors saves none."""
    is_native = kind == "float32" or units.has_bfloat16(cpu)
    return [each for each in units.usable(kind, cpu) if is_native and not each.has_tiles]


def _cycles(layer: Matmul, design: Design, cpu: Cpu) -> float:
    """For one chunk of the tiles and one part of the columns."""
    unit, (chunks, parts), vectors = UNITS[design.unit], design.split, design.block[1]
    tiles = ceil_div(math.prod(tiles_of(layer, design.winograd)), chunks)
    points = (design.winograd + 2) ** 2
    panels = ceil_div(ceil_div(layer.shape[-1], vectors * cpu.lanes), parts)
    words = ceil_div(layer.channels, unit.per_word)
    weight_bytes = 4 * points * words * panels * vectors * cpu.lanes
    source_bytes = 4 * points * words * tiles
    cycles = panels * points * blocks.cycles(unit, tiles, design.block, words)
    stays = weight_bytes + source_bytes < _CACHE_BYTES and chunks > cpu.threads
    far_bytes = (0 if stays else weight_bytes) + (source_bytes * panels if source_bytes > _CACHE_BYTES else 0)
    cycles = max(cycles, far_bytes / _FAR_BYTES_A_CYCLE) + 0.25 * far_bytes / _FAR_BYTES_A_CYCLE
    return cycles + tiles * points * (6 * ceil_div(layer.channels, cpu.lanes) + 4 * panels * vectors)


def _combined(factors: Sequence[int], values: Sequence[Value]) -> Value:
    (_, total), *others = sorted(
        (each for each in zip(factors, values, strict=True) if each[0]), key=lambda each: each[0] != 1
    )
    for factor, value in others:
        total = total + value if factor == 1 else total - value if factor == -1 else total + value * factor
    return total


def _transformed(matrix: Sequence[Sequence[int]], rows: Sequence[Sequence[Value]]) -> list[list[Value]]:
    """matrix · rows · matrixᵀ"""
    half = [[_combined(factors, row) for factors in matrix] for row in rows]
    return [[_combined(factors, column) for column in zip(*half, strict=True)] for factors in matrix]


def write(code: Code, layer: Matmul, design: Design, cpu: Cpu) -> None:
    side, parts, unit = design.winograd, design.split[1], UNITS[design.unit]
    words = ceil_div(layer.channels, unit.per_word)
    multiplier = Multiplier(code, unit, cpu, design.block[1], design.unroll, design.block[0])
    all_tiles, points, width = math.prod(tiles_of(layer, side)), (side + 2) ** 2, multiplier.width
    total = code.size(all_tiles)
    chunks: Index = design.split[0]
    most_tiles = ceil_div(code.usual(all_tiles), chunks)
    if is_open(all_tiles):
        chunks = round_up(ceil_div(total, most_tiles), sharing_threads(design, cpu))
    tiles, panels, pitch = ceil_div(total, chunks), ceil_div(layer.shape[-1], width), copies.pitch_for(words)
    source_plane, result_plane = copies.pitch_for(most_tiles * pitch), copies.pitch_for(most_tiles * width)
    source, results = code.scratch(points * source_plane), code.scratch(points * result_plane)
    size = 4 * words * width  # of the weights for one point
    share = ceil_div(size, ceil_div(tiles, design.block[0]))
    for item in code.share(parts * chunks, math.prod(design.split)):
        first_tile, part = smaller(item % chunks * tiles, total - tiles), item // chunks if parts > 1 else 0
        for tile in code.loop(tiles):
            _transform_source(code, layer, unit, side, cpu, first_tile + tile, source + tile * pitch, source_plane)
        for panel in code.loop((part + 1) * panels // parts, part * panels // parts):
            for point in code.loop(points):
                weights = code.tensors[layer.weight.tensor].to("i8") + (panel * points + point) * size
                for number, first, height in blocks.row_blocks(code, unit, tiles, design.block[0]):
                    start = source + (point * source_plane + first * pitch)
                    ahead = weights + (number * share + size) if design.prefetches else None
                    operands = Operands(
                        blocks.rows_from(start, pitch), pitch, weights, words, ahead=ahead, ahead_bytes=share
                    )
                    multiplier.multiply(height, operands, results + (point * result_plane + first * width))
            for tile in code.loop(tiles):
                _finish(code, layer, design, cpu, first_tile + tile, panel, results + tile * width, result_plane)


def _corner(code: Code, layer: Matmul, side: int, tile: Index) -> tuple[Index, Index, Index]:
    _, down, across = map(code.size, tiles_of(layer, side))
    return tile // (down * across), tile // across % down * side, tile % across * side


def _transform_source(
    code: Code, layer: Matmul, unit: Unit, side: int, cpu: Cpu, tile: Index, place: Pointer, plane: int
) -> None:
    assert layer.window
    image, y, x = _corner(code, layer, side, tile)
    height, width = map(code.size, layer.source_shape[1:3])
    lines = [code.value(y + (each - layer.window.before[0]), "i64") for each in range(side + 2)]
    pixels = [code.value(x + (each - layer.window.before[1]), "i64") for each in range(side + 2)]
    half = code.on_stack("float", (side + 2) ** 2 * cpu.lanes)
    spans = ((own, *span) for own in sources.pieces(code, layer, image) for span in code.spans(own.count, cpu.lanes))
    for piece, start, lanes in spans:
        channel = piece.first + start
        for line in code.loop(side + 2):
            down, row = lines[0] + line, []
            for across in pixels:
                at = (piece.image * height + clamped(down, height)) * width + clamped(across, width)
                value = elements.evaluate(code, piece.formula, piece.shape, (at, start), lanes)
                is_inside = (down >= 0) & (down < height) & piece.is_inside & (across >= 0) & (across < width)
                row.append(is_inside.select(value, 0.0))
            for column, factors in enumerate(_INTO[side]):
                (half + (line * (side + 2) + column) * cpu.lanes).store(_combined(factors, row))
        for column in range(side + 2):
            values = [(half + (line * (side + 2) + column) * cpu.lanes).load(lanes) for line in range(side + 2)]
            for line, factors in enumerate(_INTO[side]):
                own = copies.as_elements(unit, place + (line * (side + 2) + column) * plane) + channel
                own.store(units.narrowed(unit, _combined(factors, values)))
    for point in code.loop((side + 2) ** 2 if layer.channels % unit.per_word else 0):
        copies.fill_up(code, unit, cpu, place + point * plane, ceil_div(layer.channels, unit.per_word), layer.channels)


def _finish(
    code: Code, layer: Matmul, design: Design, cpu: Cpu, tile: Index, panel: Index, results: Pointer, plane: int
) -> None:
    side, lanes, columns = design.winograd, cpu.lanes, layer.shape[-1]
    height, width = map(code.size, layer.shape[1:3])
    (image, y, x), panel_width = _corner(code, layer, side, tile), design.block[1] * lanes
    square, points = code.on_stack("float", side * side * panel_width), range(side + 2)
    for vector in code.loop(design.block[1]):
        given = [
            [(results + (vector * lanes + (a * len(points) + b) * plane)).load(lanes) for b in points] for a in points
        ]
        for down, row in enumerate(_transformed(_OUT_OF[side], given)):
            for across, value in enumerate(row):
                (square + (vector * lanes + (down * side + across) * panel_width)).store(value)
    for line in code.loop(smaller(side, height - y)):
        for pixel in code.loop(smaller(side, width - x)):
            at = (image * height + y + line) * width + x + pixel
            for start, some in blocks.columns(code, panel, columns, panel_width, lanes):
                result = (square + ((line * side + pixel) * panel_width + start)).load(some)
                elements.finish(code, layer.epilogue, layer.shape, at, panel * panel_width + start, result)
