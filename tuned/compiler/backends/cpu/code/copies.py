"""Bringing operands into scratch memory, in the form that a unit reads."""

from collections.abc import Callable

from ....ir.formulas import Formula, Read
from ....ir.sizes import Shape, round_up
from ..design import Cpu
from . import elements, units
from .llvm import LINE_WORDS, Code, Index, Pointer, Value
from .units import Unit

_ELEMENTS = {1: "float", 2: "i16", 4: "i8"}


def pitch_for(words: int) -> int:
    """An odd number of cache lines, so that rows do not compete for the same places in the cache."""
    return round_up(words, LINE_WORDS) | LINE_WORDS if words > LINE_WORDS else words


def copy_elements(
    code: Code, unit: Unit, cpu: Cpu, place: Pointer, count: Index, floats: Callable[[Index, int], Value]
) -> None:
    """`floats` gives a vector by its start and lanes."""
    for start, lanes in code.spans(count, cpu.lanes * min(2, unit.per_word)):
        (as_elements(unit, place) + start).store(units.narrowed(unit, floats(start, lanes)))


def copy_formula(
    code: Code,
    unit: Unit,
    cpu: Cpu,
    place: Pointer,
    formula: Formula,
    shape: Shape,
    row: tuple[Index, ...],
    part: tuple[Index, int] | None = None,
) -> None:
    """One row of it, or the `part` with this start and length. A tensor of the unit's own type is not widened."""
    first, count = part or (0, shape[-1])

    def vector(start: Index, lanes: int) -> Value:
        if isinstance(formula, Read) and formula.dtype == unit.operand:
            stored = elements.address(code, formula, shape, *row, first + start)
            return stored.load(lanes, formula.strides[-1]).splat(lanes)
        return elements.evaluate(code, formula, shape, (*row, first + start), lanes)

    copy_elements(code, unit, cpu, place, count, vector)


def fill_up(code: Code, unit: Unit, cpu: Cpu, place: Pointer, words: Index, count: Index) -> None:
    """With zeros after `count` elements, to the end of the words."""
    place = as_elements(unit, place)
    for start, lanes in code.spans(words * unit.per_word - count, cpu.lanes * min(2, unit.per_word)):
        (place + (start + count)).store(code.constant(0, place.kind, lanes))


def as_elements(unit: Unit, place: Pointer) -> Pointer:
    return place.to(_ELEMENTS[unit.per_word])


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
