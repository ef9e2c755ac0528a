"""First candidates: tiles whose innermost block of results stays in the CPU's vector registers.

A product's inner loop loads a few vectors of one operand, broadcasts a few elements of the other, and adds every pair's
product to an accumulator. How busy that keeps the multipliers follows from the counts alone.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .design import MAX_INNERMOST, REDUCTION_LEVELS, SPATIAL_LEVELS, Design, Tile, divisors

PIPES = 2  # multiply-adds, and loads of a vector, that a core begins in a cycle
LATENCY = 4  # cycles until an accumulator can be added to again
BROADCAST = 0.6  # cycles
ODD_WIDTH = 0.2  # LLVM takes a vector apart unless its width is a power of two
UNROLLED_STEPS = 4  # of the innermost reduction


@dataclass(frozen=True)
class Vectors:
    lanes: int  # of float32
    registers: int


AVX512, AVX, NEON, SSE = Vectors(16, 32), Vectors(8, 16), Vectors(4, 32), Vectors(4, 16)


def busy(rows: int, width: int, cpu: Vectors) -> float:
    """The part of the CPU's peak that a block of `rows` by `width` results can reach."""
    vectors = math.ceil(width / cpu.lanes)
    spilled = max(0, rows * vectors + vectors + 1 - cpu.registers)
    cycles = max(rows * vectors / PIPES, rows * BROADCAST + vectors / PIPES, LATENCY)
    # Whole vectors come from further away than the arithmetic can hide, and a spill stalls it.
    cycles += vectors / 4 + spilled * LATENCY
    whole = 1 if width.bit_count() == 1 else ODD_WIDTH
    return whole * rows * width / (cycles * PIPES * cpu.lanes)


def blocks(height: int, width: int, cpu: Vectors) -> list[tuple[int, int]]:
    """Every (rows, width) that divides a result of this size, the most promising first."""
    pairs = [
        (rows, part)
        for rows in divisors(height)
        for part in divisors(width)
        if rows <= cpu.registers and part <= MAX_INNERMOST
    ]
    return sorted(pairs, key=lambda pair: -busy(pair[0], pair[1], cpu))


def _spatial(design: Design) -> list[int]:
    return [position for position, tile in enumerate(design.tiles) if len(tile) == SPATIAL_LEVELS]


def promise(design: Design, cpu: Vectors) -> float:
    """How well the design's innermost block uses the registers, from 0 to 1."""
    if not (spatial := _spatial(design)):
        return 1.0
    *rows, width = (design.tiles[position][-1] for position in spatial)
    return busy(math.prod(rows), width, cpu)


@dataclass(frozen=True)
class RegisterBlocks:
    """What `thread_blocks.ThreadBlocks` is for a GPU."""

    cpu: Vectors

    def is_tiled(self, design: Design) -> bool:
        return bool(_spatial(design))

    def promise(self, design: Design) -> float:
        return promise(design, self.cpu)

    def fitted(self, design: Design) -> Iterator[Design]:
        return fitted(design, self.cpu)


def _inner_split(extent: int, most: int) -> Tile:
    inner = max(each for each in divisors(extent) if each <= most)
    return extent // inner, inner


def fitted(design: Design, cpu: Vectors) -> Iterator[Design]:
    """The design with tiles that suit the CPU, the most promising first."""
    extents, spatial = [math.prod(tile) for tile in design.tiles], _spatial(design)
    if not spatial:
        yield replace(design, tiles=tuple(_inner_split(extent, 2 * cpu.lanes) for extent in extents))
        return
    *outer, columns = spatial
    # Rows may come from two loops, such as an image's height and width. Of three loops, the first is a batch.
    row_loops = outer[-2:] if len(outer) > 2 else outer[-1:]
    reductions = [position for position, tile in enumerate(design.tiles) if len(tile) == REDUCTION_LEVELS]
    steps = next((position for position in reversed(reductions) if extents[position] > 1), None)
    height = math.prod(extents[position] for position in row_loops)
    for rows, width in blocks(height, extents[columns], cpu):
        inner = {columns: width}
        for position in reversed(row_loops):
            inner[position] = math.gcd(rows, extents[position])
            rows //= inner[position]
        # Either a panel of the second operand stays in cache while the first streams past it, or the reverse.
        for columns_outside in (True, False) if height > 1 and width < extents[columns] else (False,):
            tiles = []
            for position, extent in enumerate(extents):
                if position not in spatial:
                    tiles.append(_inner_split(extent, UNROLLED_STEPS if position == steps else 1))
                    continue
                block = inner.get(position, 1)
                outside = position not in inner or (position == columns) == columns_outside
                tiles.append((extent // block, 1, 1, block) if outside else (1, extent // block, 1, block))
            yield replace(design, tiles=tuple(tiles))
