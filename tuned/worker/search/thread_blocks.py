"""First candidates for a GPU: tiles that fit a block of threads, and that fill the device while moving few bytes.

A block computes a tile of results from two panels in shared memory, and each of its threads a smaller tile in
registers. The result's last axis gives the columns, and the axes before it the rows. On tensor cores the tiles count
fragments, and a warp takes the place of a thread.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .design import Design, Tile, divisors

# Both engines nest the loops as S S S R R S R S: blocks, virtual threads, threads, and two levels within a thread.
SPATIAL_LEVELS, REDUCTION_LEVELS = 5, 3
PROCESSORS = {70: 80, 72: 8, 75: 40, 80: 108, 86: 82, 87: 16, 89: 128, 90: 132, 100: 148, 120: 170}  # of a usual GPU
WARP, USUAL_THREADS = 32, 128
BUSY_THREADS = 256  # on a processor, to hide the waits of each
MOST_REGISTERS, OTHER_REGISTERS = 200, 48  # of a thread; it spills past 255
BYTES_A_CYCLE = 24  # that one processor gets from the second-level cache
RUN_BYTES = 128  # a step of the sum reads about this much of a row
FRAGMENT = 16
FILLING_RESULTS = 4096  # for each processor: its busy threads, each with a tile of four by four
SHORTEST_PART, MOST_PARTS = 64, 32  # of a sum that is split


@dataclass(frozen=True)
class _Unit:
    side: int  # results along each side of a tile's element
    threads: int  # that work on one
    element_bytes: int
    products: int  # that a processor does in a cycle
    most: int  # elements along a side of a thread's tile


_PLAIN, _TENSOR_CORES = _Unit(1, 1, 4, 128, 8), _Unit(FRAGMENT, WARP, 2, 1024, 4)


@dataclass(frozen=True)
class _Shape:
    """Each pair is rows and columns."""

    unit: _Unit
    blocks: int
    block: tuple[int, int]
    own: tuple[int, int]  # a thread's
    step: int

    @property
    def threads(self) -> int:
        return math.prod(self.block) // math.prod(self.own) * self.unit.threads


def _levels(design: Design, count: int) -> list[int]:
    return [position for position, tile in enumerate(design.tiles) if len(tile) == count]


def _unit(design: Design) -> _Unit:
    return _TENSOR_CORES if "wmma" in design.sketch else _PLAIN


def _shared_out(total: int, extents: Sequence[int]) -> list[int]:
    """A factor of it for each extent, the last ones first."""
    factors: list[int] = []
    for extent in reversed(extents):
        factors.insert(0, math.gcd(total, extent))
        total //= factors[0]
    return factors


@dataclass(frozen=True)
class ThreadBlocks:
    processors: int
    most_threads: int
    shared_bytes: int
    registers: int  # of a block

    @classmethod
    def of(cls, target: dict[str, Any]) -> "ThreadBlocks":
        arch = int("".join(filter(str.isdigit, target["arch"])))
        limits = ("max_threads_per_block", "max_shared_memory_per_block", "registers_per_block")
        return cls(
            PROCESSORS[min(PROCESSORS, key=lambda each: abs(each - arch))], *(int(target[each]) for each in limits)
        )

    def parts_of_sum(self, results: int, depth: int, loop: int) -> list[int]:
        """Into how many parts a sum is worth splitting, along a loop of that length. The two largest numbers."""
        most = min(FILLING_RESULTS * self.processors // results, depth // SHORTEST_PART, MOST_PARTS)
        return [each for each in divisors(loop) if 1 < each <= most][:-3:-1]

    def is_tiled(self, design: Design) -> bool:
        return bool(_levels(design, SPATIAL_LEVELS))

    def promise(self, design: Design) -> float:
        """The part of the GPU's peak that it might reach. It is 0 for one that does not fit."""
        if not self.is_tiled(design):
            return 1.0
        unit, spatial = _unit(design), [design.tiles[position] for position in _levels(design, SPATIAL_LEVELS)]
        sums = [design.tiles[position] for position in _levels(design, REDUCTION_LEVELS)]
        outer = 2 if unit is _TENSOR_CORES else 1  # levels that are bound to blocks
        blocks, owns = ([math.prod(tile[outer:]) for tile in spatial], [math.prod(t[outer:]) // t[2] for t in spatial])
        shape = _Shape(
            unit,
            math.prod(math.prod(tile[:outer]) for tile in spatial),
            (math.prod(blocks[:-1]), blocks[-1]),
            (math.prod(owns[:-1]), owns[-1]),
            math.prod(math.prod(tile[1:]) for tile in sums),
        )
        return self._of_peak(shape)

    def fitted(self, design: Design) -> Iterator[Design]:
        """The design with tiles that suit the GPU, the most promising first."""
        if not self.is_tiled(design):
            yield design
            return
        unit, extents = _unit(design), [math.prod(tile) for tile in design.tiles]
        (*rows, columns), sums = _levels(design, SPATIAL_LEVELS), _levels(design, REDUCTION_LEVELS)
        rows = rows[-2:] if len(rows) > 2 else rows[-1:]  # of three loops, the first is a batch
        height = math.prod(extents[each] for each in rows)
        results = math.prod(extents[each] for each in _levels(design, SPATIAL_LEVELS))
        run = RUN_BYTES // (unit.element_bytes * unit.side)
        last = next((extents[each] for each in reversed(sums) if extents[each] > 1), 1)
        steps = [each for each in divisors(last) if each <= run][:-3:-1]
        best: dict[object, _Shape] = {}
        for (block_rows, own_rows), (block_columns, own_columns), step in itertools.product(
            _sides(height, unit), _sides(extents[columns], unit), steps
        ):
            block, own = (block_rows, block_columns), (own_rows, own_columns)
            shape = _Shape(unit, results // math.prod(block), block, own, step)
            if self._of_peak(shape) > (self._of_peak(best[block]) if block in best else 0):
                best[block] = shape
        for shape in sorted(best.values(), key=lambda each: -self._of_peak(each)):
            yield replace(design, tiles=_tiles(design, shape, [*rows, columns], sums))

    def _of_peak(self, shape: _Shape) -> float:
        unit, (rows, columns), threads = shape.unit, shape.block, shape.threads
        area = unit.side**2
        registers = (math.prod(shape.own) + sum(shape.own)) * area // unit.threads + OTHER_REGISTERS
        shared = (rows + columns) * shape.step * area * unit.element_bytes
        shared += rows * columns * area * 4 // shape.own[0] if unit is _TENSOR_CORES else 0  # results leave through it
        if threads > self.most_threads or shared > self.shared_bytes:
            return 0.0
        if registers > MOST_REGISTERS or registers * threads > self.registers:
            return 0.0
        waves = math.ceil(shape.blocks / self.processors)
        resident = min(waves, self.registers // (registers * threads), 2 * self.shared_bytes // shared)
        ideal = rows * columns * unit.side**3 / unit.products  # cycles for one element of the sum
        arithmetic = (
            ideal * max(1, 2 * sum(shape.own) / math.prod(shape.own)) * math.ceil(threads / WARP) * WARP / threads
        )
        arithmetic /= min(1, resident * threads / BUSY_THREADS)
        arithmetic *= 1 + abs(math.log2(threads / USUAL_THREADS)) / 50 + 1 / (shape.step * unit.side)
        reading = (rows + columns) * area * unit.element_bytes / BYTES_A_CYCLE
        return ideal * shape.blocks / self.processors / (waves * (max(arithmetic, reading) + reading / 4))


def _sides(extent: int, unit: _Unit) -> list[tuple[int, int]]:
    """Along one side: a block's elements, and a thread's."""
    blocks = [each for each in divisors(extent) if each * unit.side <= 256]
    return [(block, own) for block in blocks for own in divisors(block) if own <= unit.most]


def _tiles(design: Design, shape: _Shape, spatial: Sequence[int], sums: Sequence[int]) -> tuple[Tile, ...]:
    extents = [math.prod(tile) for tile in design.tiles]
    blocks = [*_shared_out(shape.block[0], [extents[each] for each in spatial[:-1]]), shape.block[1]]
    owns = [*_shared_out(shape.own[0], blocks[:-1]), shape.own[1]]
    # Other loops, such as those of a copy, stay whole at the outermost level.
    tiles = [(extent, *[1] * (len(tile) - 1)) for extent, tile in zip(extents, design.tiles, strict=True)]
    for position, block, own in zip(spatial, blocks, owns, strict=True):
        # Threads side by side then read shared memory side by side, four floats each.
        virtual = 2 if position == spatial[-1] and own == 8 else 1
        tiles[position] = extents[position] // block, virtual, block // own, 1, own // virtual
    if inner := [each for each in sums if extents[each] > 1]:
        tiles[inner[-1]] = extents[inner[-1]] // shape.step, shape.step, 1
    return tuple(tiles)
