"""The heart of every product: a block of results that stays in registers while a sum runs over it."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ....ir.open_sizes import is_open
from ....ir.sizes import ceil_div, round_up
from ..design import Cpu
from . import units
from .llvm import Code, Index, Pointer, Value, Variable, smaller
from .units import TILE, Unit

LATENCY = 4  # cycles until a sum can be added to again
ADDRESS_REGISTERS = 10


@dataclass(frozen=True)
class Operands:
    """The sum has `runs` of `steps` words. For each word, `weights` has the block's width, without gaps."""

    row: Callable[[int], Pointer]  # where each row of the first operand starts
    row_words: int  # from one to the next, for a unit with tiles
    weights: Pointer
    steps: Index
    runs: int = 1
    run_offset: Callable[[Index], Index] = lambda _: 0  # in a row, in words
    ahead: Pointer | None = None  # weights that are needed later,
    ahead_bytes: Index = 0  # and how many of them to fetch meanwhile


@dataclass(frozen=True)
class Multiplier:
    code: Code
    unit: Unit
    cpu: Cpu
    vectors: int
    unroll: int
    most_rows: int = 0  # of a block, if only the run may know its height

    @property
    def width(self) -> int:
        return self.vectors * self.cpu.lanes

    def multiply(self, rows: Index, operands: Operands, results: Pointer, adds: bool = False) -> None:
        """`results` has rows of the block's width. With `adds`, the sums start from what is there."""
        if isinstance(rows, int):
            write = self._on_tiles if self.unit.has_tiles else self._on_vectors
            write(rows, operands, results.to(self.unit.total), adds)
            return
        for height in self.heights(rows):
            self.multiply(height, operands, results, adds)

    def heights(self, rows: Index) -> Iterator[int]:
        """A branch for each height that a block may have."""
        if isinstance(rows, int):
            yield rows
            return
        for height in range(self.most_rows, 0, -TILE if self.unit.has_tiles else -1):
            for _ in self.code.when(rows.equals(height)):
                yield height

    def result(self, place: Pointer, lanes: int) -> Value:
        total = place.to(self.unit.total).load(lanes)
        return total if total.kind == "float" else total.converted("sitofp", "float")

    def _on_vectors(self, rows: int, operands: Operands, results: Pointer, adds: bool) -> None:
        code, unit, lanes = self.code, self.unit, self.cpu.lanes
        places = [results + each * lanes for each in range(rows * self.vectors)]
        totals = [Variable(place.load(lanes) if adds else code.constant(0, unit.total, lanes)) for place in places]
        starts = [operands.row(row) for row in range(rows)]
        of_zeros = [Variable(code.constant(0, "i32", lanes)) for _ in range(self.vectors) if unit.name == "sdot"]
        for offset, weights in self._steps(operands, 1, rows):
            vectors = [
                units.weights_at(unit, weights + at * lanes * unit.weight_bytes, lanes) for at in range(self.vectors)
            ]
            for row, start in enumerate(starts):
                word = units.word_at(unit, start + offset, lanes)
                for total, vector in zip(totals[row * self.vectors :], vectors, strict=False):
                    total.set(units.multiply_add(code, unit, self.cpu, total.get(), word, vector))
            for total, vector in zip(of_zeros, vectors, strict=False):
                total.set(units.multiply_add(code, unit, self.cpu, total.get(), code.constant(0, "i32", lanes), vector))
        for number, (place, total) in enumerate(zip(places, totals, strict=True)):
            place.store(total.get() - of_zeros[number % self.vectors].get() if of_zeros else total.get())

    def _on_tiles(self, rows: int, operands: Operands, results: Pointer, adds: bool) -> None:
        """Tiles 0 to 3 hold the results, 4 and 5 the rows, and 6 and 7 the weights."""
        code, pitch = self.code, f"i64 {4 * self.width}"
        down, across = range(rows // TILE), range(self.vectors)
        places = {f"i8 {2 * y + x}": results + TILE * (y * self.width + x) for y in down for x in across}
        for tile, place in places.items():
            code.call(*(("llvm.x86.tileloadd64", [tile, place, pitch]) if adds else ("llvm.x86.tilezero", [tile])))
        starts = [operands.row(TILE * y) for y in down]
        multiply_add = "llvm.x86.tdpbusd" if self.unit.elements == "int8" else "llvm.x86.tdpbf16ps"
        for offset, weights in self._steps(operands, TILE, rows):
            for y in down:
                code.call("llvm.x86.tileloadd64", [f"i8 {4 + y}", starts[y] + offset, f"i64 {4 * operands.row_words}"])
                for x in across:
                    if not y:
                        code.call("llvm.x86.tileloadd64", [f"i8 {6 + x}", weights + 4 * TILE * x, pitch])
                    code.call(multiply_add, [f"i8 {2 * y + x}", f"i8 {4 + y}", f"i8 {6 + x}"])
        for tile, place in places.items():
            code.call("llvm.x86.tilestored64", [tile, place, pitch])

    def _steps(self, operands: Operands, words: int, rows: int) -> Iterator[tuple[Index, Pointer]]:
        """The loops of the sum. Gives the offset in a row, and the weights, as bytes."""
        steps = operands.steps // words
        pace = ceil_div(operands.ahead_bytes, operands.runs * steps) if operands.ahead else 0
        if isinstance(pace, int):
            fetched = pace
        else:  # a low block is the only one, and has to fetch all of the next panel
            panel_pace = words * self.width * self.unit.weight_bytes
            fetched = panel_pace if 2 * rows <= self.most_rows else panel_pace // 2
            pace = smaller(pace, fetched)
        for run in self.code.loop(operands.runs):
            start = operands.run_offset(run)
            for step in self.code.loop(steps, unroll=self.unroll):
                done = run * steps + step
                for line in range(0, fetched, 64):
                    assert operands.ahead
                    (operands.ahead.to("i8") + (done * pace + line)).prefetch()
                yield (
                    start + step * words,
                    operands.weights.to("i8") + done * words * self.width * self.unit.weight_bytes,
                )


@contextlib.contextmanager
def using(code: Code, unit: Unit) -> Iterator[None]:
    """AMX must be set up for each thread, and slows the core's switches until it is released."""
    if not unit.has_tiles:
        yield
        return
    shapes = [1, *[0] * 15, *[4 * TILE, 0] * 8, *[0] * 16, *[TILE] * 8, *[0] * 8]
    code.declare(f"@tiles = internal constant [64 x i8] [{', '.join(f'i8 {each}' for each in shapes)}], align 64")
    code.uses_amx = True
    code.call("llvm.x86.ldtilecfg", ["ptr @tiles"])
    yield
    code.call("llvm.x86.tilerelease", [])


def heights(unit: Unit, rows: int, most: int) -> list[tuple[int, int]]:
    """How many blocks of which height cover the rows. Tiles may reach past the last."""
    if unit.has_tiles:
        found = [(rows // most, most), (1 if rows % most else 0, TILE * ceil_div(rows % most, TILE))]
        found = [(found[0][0] + 1, most)] if found[1][1] == most else found
    else:
        count = ceil_div(rows, most)
        found = [(rows % count, rows // count + 1), (count - rows % count, rows // count)]
    return [each for each in found if each[0]]


def row_blocks(code: Code, unit: Unit, rows: Index, most: int) -> Iterator[tuple[Index, Index, Index]]:
    """Each block's number, first row and height."""
    if isinstance(rows, Value):
        yield from _open_row_blocks(code, unit, rows, most)
        return
    number = first = 0
    for count, height in heights(unit, rows, most):
        for index in code.loop(count):
            yield index + number, index * height + first, height
        number, first = number + count, first + count * height


def _open_row_blocks(code: Code, unit: Unit, rows: Value, most: int) -> Iterator[tuple[Index, Index, Index]]:
    """As high as `heights` would make them."""
    count = ceil_div(rows, most)
    low, higher = rows // count, rows % count
    for number in code.loop(count):
        if unit.has_tiles:
            yield number, number * most, smaller(round_up(rows - number * most, TILE), most)
        else:
            yield number, number * low + smaller(number, higher), (higher > number).select(low + 1, low)


def columns(code: Code, panel: Index, total: int, width: int, lanes: int) -> Iterator[tuple[Index, int]]:
    """Where each vector of a panel starts in it, and its lanes. The last panel may reach past the total."""
    if is_open(total):
        yield from code.spans(smaller(code.size(total) - panel * width, width), lanes)
        return
    last = ceil_div(total, width) - 1
    rest = total - last * width
    for start in range(0, width, lanes):
        for _ in code.when(start + lanes <= rest or (last > 0 and panel < last)):
            yield start, lanes
        if start < rest < start + lanes:
            for _ in code.when(last == 0 or panel >= last):
                yield start, rest - start


def shapes(unit: Unit, cpu: Cpu, total_columns: int) -> list[tuple[int, int]]:
    """The (rows, vectors) that fit the registers, and a few that leave some free."""
    widths = range(1, min(2 if unit.has_tiles else cpu.registers // 6 + 1, ceil_div(total_columns, cpu.lanes)) + 1)
    if unit.has_tiles:
        return [(rows, vectors) for vectors in widths for rows in (2 * TILE, TILE)]
    most = {each: min(14, (cpu.registers - 1 - each - unit.spare_registers) // each) for each in widths}
    return sorted({(rows, each) for each, top in most.items() for rows in (top, top - 1, top * 2 // 3) if rows > 0})


def cycles(unit: Unit, rows: int, block: tuple[int, int], words: int) -> float:
    """For these rows and one panel of weights, whose sum has that many words."""
    vectors, total = block[1], 0.0
    for count, height in heights(unit, rows, block[0]):
        if unit.has_tiles:
            each = max(height * vectors * unit.cycles, 1.3 * (height / TILE + vectors))
        else:  # the weights come from further away than the arithmetic can hide
            each = max(height * vectors * unit.cycles, (height + vectors) * 0.55, LATENCY) + vectors / 4 + height / 10
            each += max(0, height - ADDRESS_REGISTERS) / 4
        total += count * (each * words + height * vectors + 20)
    return total


def rows_from(start: Pointer, pitch: int) -> Callable[[int], Pointer]:
    return lambda row: start + row * pitch
