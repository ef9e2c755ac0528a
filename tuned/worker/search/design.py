"""A schedule as the numbers that were decided for it, and the schedules one step away from it."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

Tile = tuple[int, ...]  # a loop's factors, outermost first

# Ansor and MetaSchedule both nest a tiled operator's loops as S S R S R S.
SPATIAL_LEVELS, REDUCTION_LEVELS = 4, 2
MAX_INNERMOST = 64  # both refuse more


@dataclass(frozen=True)
class Choice:
    value: int
    options: tuple[int, ...]


@dataclass(frozen=True)
class Design:
    sketch: Any  # the engine's own: all that is not a number
    tiles: tuple[Tile, ...]
    choices: tuple[Choice, ...]

    def with_tile(self, position: int, tile: Tile) -> "Design":
        return replace(self, tiles=(*self.tiles[:position], tile, *self.tiles[position + 1 :]))


def divisors(number: int) -> list[int]:
    small = [each for each in range(1, math.isqrt(number) + 1) if number % each == 0]
    return sorted({*small, *(number // each for each in small)})


def moves(tile: Tile) -> Iterator[Tile]:
    """The tiles made by moving a prime factor, or all of a level, to another level."""
    for source, target in itertools.permutations(range(len(tile)), 2):
        primes = [each for each in divisors(tile[source]) if len(divisors(each)) == 2]
        for factor in sorted({*primes, tile[source]} - {1}):
            moved = list(tile)
            moved[source] //= factor
            moved[target] *= factor
            if moved[-1] <= max(MAX_INNERMOST, tile[-1]):
                yield tuple(moved)


def neighbours(design: Design) -> Iterator[Design]:
    """Each differs from the design in one tile or one choice."""
    for position, tile in enumerate(design.tiles):
        for moved in moves(tile):
            yield design.with_tile(position, moved)
    for position, choice in enumerate(design.choices):
        for option in choice.options:
            if option != choice.value:
                changed = (*design.choices[:position], Choice(option, choice.options), *design.choices[position + 1 :])
                yield replace(design, choices=changed)


def borrowed(design: Design, lender: Design) -> Design | None:
    """The design with the inner tiles of another task's, as far as they divide its loops."""
    if [len(tile) for tile in design.tiles] != [len(tile) for tile in lender.tiles]:
        return None
    tiles = []
    for own, theirs in zip(design.tiles, lender.tiles, strict=True):
        left, inner = math.prod(own), list[int]()
        for factor in reversed(theirs[1:]):
            inner.insert(0, math.gcd(left, factor))
            left //= inner[0]
        tiles.append((left, *inner))
    return replace(design, tiles=tuple(tiles))


def transplanted(design: Design, lender: Design, is_own: bool) -> Iterator[Design]:
    """From another shape of the same kernel. A loop that is as long in both gets the lender's tiles.

    First the task's `is_own` design keeps all else; then the lender's does, as far as its tiles divide the loops.
    """
    shared = min(len(design.tiles), len(lender.tiles))
    fitted = borrowed(replace(design, tiles=design.tiles[:shared]), replace(lender, tiles=lender.tiles[:shared]))
    if not fitted:
        return
    if is_own:
        pairs = zip(design.tiles, lender.tiles, strict=False)
        tiles = (theirs if math.prod(theirs) == math.prod(own) else own for own, theirs in pairs)
        yield replace(design, tiles=(*tiles, *design.tiles[shared:]))
    yield replace(lender, tiles=(*fitted.tiles, *lender.tiles[shared:]))
