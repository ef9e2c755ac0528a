"""Bringing operands into scratch memory, in the form that a unit reads."""

from collections.abc import Callable

from ....ir.sizes import round_up
from ..design import Cpu
from . import units
from .llvm import LINE_WORDS, Code, Index, Pointer, Value
from .units import Unit

_ELEMENTS = {1: "float", 2: "i16", 4: "i8"}


def pitch_for(words: int) -> int:
    """An odd number of cache lines, so that rows do not compete for the same places in the cache."""
    return round_up(words, LINE_WORDS) | LINE_WORDS if words > LINE_WORDS else words


def copy_row(
    code: Code, unit: Unit, cpu: Cpu, place: Pointer, words: int, count: int, floats: Callable[[Index, int], Value]
) -> None:
    """`floats` gives a vector by its start and lanes. Zeros follow the `count` elements, to fill the words."""
    place, lanes = place.to(_ELEMENTS[unit.per_word]), cpu.lanes * min(2, unit.per_word)
    for start, some in code.spans(count, lanes):
        (place + start).store(units.narrowed(unit, floats(start, some)))
    for start, some in code.spans(words * unit.per_word - count, lanes):
        (place + (start + count)).store(code.constant(0, place.kind, some))


def transpose(code: Code, lanes: int, source: Pointer, shape: tuple[Index, int], target: Pointer, pitch: int) -> None:
    """Of words. Both sides of `shape` are whole numbers of vectors, and the source has no gaps."""
    half = lanes // 2
    orders = [[lane + side for lane in range(start, start + half) for side in (0, lanes)] for start in (0, half)]
    for down in code.loop(shape[0] // lanes):
        for across in code.loop(shape[1] // lanes):
            corner = source + (down * shape[1] + across) * lanes
            rows = [(corner + row * shape[1]).load(lanes) for row in range(lanes)]
            for _ in range(lanes.bit_length() - 1):
                rows = [rows[row].shuffled(rows[row + half], order) for row in range(half) for order in orders]
            corner = target + (across * pitch + down) * lanes
            for row, vector in enumerate(rows):
                (corner + row * pitch).store(vector)
