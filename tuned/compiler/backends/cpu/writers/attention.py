"""Attention in one kernel, with a running softmax, so that the matrix of scores is never written out.

A vector's lanes are queries. So the softmax works lane by lane, and a mask of keys is a scalar.
"""

import math
from collections.abc import Iterator

from ....ir import formulas
from ....ir.formulas import Formula
from ....ir.layers import Attention, Policy
from ....ir.sizes import ceil_div, round_up
from ...base import Knob
from ..code import arithmetic, blocks, copies, elements, units
from ..code.blocks import Multiplier, Operands
from ..code.llvm import Code, Index, Pointer, Value, Variable, smaller
from ..code.units import TILE, UNITS, Unit
from ..design import Cpu, Design, cuts, shared_cycles

KNOBS = [Knob("unroll", (1, 2, 4))]
LOWEST = -3.4028234663852886e38  # a running maximum starts here, because -inf less -inf is NaN
NEGLIGIBLE = -60.0  # a score this far below the highest counts as 0, as its products might be denormal, and slow
FIRST_LEVEL_BYTES = 24_000


def _keys_in_block(layer: Attention, unit: Unit, key_blocks: int) -> int:
    return round_up(ceil_div(layer.keys, key_blocks), unit.per_word * (TILE if unit.has_tiles else 1))


def designs(layer: Attention, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    *batch, queries, features = layer.shape
    for unit in units.usable("float32", cpu) + (
        units.usable("bfloat16", cpu) if policy.precision == "bfloat16" else []
    ):
        sizes = {_keys_in_block(layer, unit, ceil_div(layer.keys, most)) for most in (64, 128, 256, 512)}
        for key_blocks in sorted({ceil_div(layer.keys, size) for size in sizes}):
            keys = _keys_in_block(layer, unit, key_blocks)
            for block in blocks.shapes(unit, cpu, queries):
                width = block[1] * cpu.lanes
                each = blocks.cycles(unit, keys, block, ceil_div(layer.depth, unit.per_word))
                each += blocks.cycles(unit, features, block, keys // unit.per_word)
                each += block[1] * (keys * (12 if 4 * keys * width < FIRST_LEVEL_BYTES else 14) + 2 * features)
                for parts in cuts(ceil_div(queries, width), cpu.threads):
                    cycles = each * key_blocks * ceil_div(ceil_div(queries, width), parts)
                    cycles += 8 * layer.keys * (layer.depth + features) / cpu.lanes
                    design = Design(unit.name, 0, block, (parts, 1), key_blocks)
                    yield design, shared_cycles(cycles, math.prod(batch) * parts, cpu)


def write(code: Code, layer: Attention, design: Design, cpu: Cpu) -> None:
    with blocks.using(code, UNITS[design.unit]):
        _Writer(code, layer, design, cpu).write()


class _Writer:
    """Keys that only fill the last block up are copies of the last one, with a score of -inf."""

    def __init__(self, code: Code, layer: Attention, design: Design, cpu: Cpu) -> None:
        self._code, self._layer, self._design, self._cpu, self._unit = code, layer, design, cpu, UNITS[design.unit]
        unit, lanes = self._unit, cpu.lanes
        self._multiplier = Multiplier(code, unit, cpu, design.block[1], design.unroll)
        self._batch, (self._queries, self._features) = layer.shape[:-2], layer.shape[-2:]
        self._block = _keys_in_block(layer, unit, design.key_blocks)
        self._all_keys, self._width = self._block * design.key_blocks, self._multiplier.width
        self._depth_words = round_up(ceil_div(layer.depth, unit.per_word), lanes)
        self._key_words = round_up(self._all_keys // unit.per_word, lanes)
        self._wide = round_up(self._features, lanes)
        self._key_pitch, self._value_pitch = copies.pitch_for(self._depth_words), copies.pitch_for(self._key_words)
        self._keys = code.scratch(self._all_keys * self._key_pitch)
        self._values = code.scratch(self._wide * self._value_pitch)  # a row for each feature
        self._query = code.scratch(
            self._depth_words * self._width
        )  # this and the next two have a column for each query
        self._scores = code.scratch(self._block * self._width)
        self._totals = code.scratch(self._wide * self._width)
        self._zeros = code.scratch(self._wide * layer.is_guarded)  # what shares of 0 give, as 0 times a NaN is NaN
        self._spare = code.scratch(max(self._key_words * self._wide, self._width * max(self._wide, self._depth_words)))

    def write(self) -> None:
        code, parts, width = self._code, self._design.split[0], self._width
        count, vectors = ceil_div(self._queries, width), range(self._design.block[1])
        for item in code.share(math.prod(self._batch) * parts):
            head, part = item // parts, item % parts if parts > 1 else 0
            self._copy_keys_and_values(head)
            for number in code.loop((part + 1) * count // parts, part * count // parts):
                first = smaller(number * width, max(0, self._queries - width))
                self._copy_queries(head, first)
                highest = [Variable(code.constant(LOWEST, lanes=self._cpu.lanes)) for _ in vectors]
                sums = [Variable(code.constant(0, lanes=self._cpu.lanes)) for _ in vectors]
                for row in code.loop(self._wide):
                    (self._totals + row * width).store(code.constant(0, lanes=width))
                for block in code.loop(self._design.key_blocks):
                    self._attend(head, first, block * self._block, highest, sums)
                self._finish(head, first, sums)

    def _copy_token(self, formula: Formula, tokens: int, head: Index, token: Index, place: Pointer) -> None:
        code, depth = self._code, self._layer.depth

        def floats(start: Index, lanes: int) -> Value:
            at = head, smaller(token, tokens - 1), start
            return elements.evaluate(code, formula, (*self._batch, tokens, depth), at, lanes)

        copies.copy_row(code, self._unit, self._cpu, place, self._depth_words, depth, floats)

    def _copy_keys_and_values(self, head: Index) -> None:
        code, layer, lanes, per_word = self._code, self._layer, self._cpu.lanes, self._unit.per_word
        for key in code.loop(self._all_keys):
            self._copy_token(layer.key, layer.keys, head, key, self._keys + key * self._key_pitch)
        shape = (*self._batch, layer.keys, self._features)
        for start, _ in code.spans(self._wide * layer.is_guarded, lanes):
            (self._zeros + start).store(code.constant(0, lanes=lanes))
        for word in code.loop(self._key_words):
            for start, some in code.spans(self._features, lanes):
                keys = [smaller(word * per_word + each, layer.keys - 1) for each in range(per_word)]
                values = [elements.evaluate(code, layer.value, shape, (head, key, start), some) for key in keys]
                for value in values if layer.is_guarded else ():
                    (self._zeros + start).store((self._zeros + start).load(some) + value * 0.0)
                (self._spare + (word * self._wide + start)).store(self._words([each.widened(lanes) for each in values]))
        copies.transpose(code, lanes, self._spare, (self._key_words, self._wide), self._values, self._value_pitch)

    def _copy_queries(self, head: Index, first: Index) -> None:
        for row in self._code.loop(self._width):
            self._copy_token(self._layer.query, self._queries, head, first + row, self._spare + row * self._depth_words)
        shape = self._width, self._depth_words
        copies.transpose(self._code, self._cpu.lanes, self._spare, shape, self._query, self._width)

    def _words(self, vectors: list[Value]) -> Value:
        return units.paired(self._unit, *vectors) if vectors[1:] else vectors[0]

    def _attend(
        self, head: Index, first: Index, first_key: Index, highest: list[Variable], sums: list[Variable]
    ) -> None:
        """Adds one block of keys to the totals."""
        code, unit, width, most = self._code, self._unit, self._width, self._design.block[0]
        steps = self._depth_words if unit.has_tiles else ceil_div(self._layer.depth, unit.per_word)
        for _, key, height in blocks.row_blocks(code, unit, self._block, most):
            rows = blocks.rows_from(self._keys + (first_key + key) * self._key_pitch, self._key_pitch)
            operands = Operands(rows, self._key_pitch, self._query, steps)
            self._multiplier.multiply(height, operands, self._scores + key * width)
        before = [each.get() for each in highest]
        self._score(head, first, first_key, highest)
        if self._design.key_blocks > 1:
            self._rescale([_power(old - new.get()) for old, new in zip(before, highest, strict=True)], sums)
        self._exponentiate([each.get() for each in highest], sums)
        for _, feature, height in blocks.row_blocks(code, unit, self._features, most):
            start = self._values + (feature * self._value_pitch + first_key // unit.per_word)
            rows = blocks.rows_from(start, self._value_pitch)
            operands = Operands(rows, self._value_pitch, self._scores, self._block // unit.per_word)
            self._multiplier.multiply(height, operands, self._totals + feature * width, adds=True)

    def _score(self, head: Index, first: Index, first_key: Index, highest: list[Variable]) -> None:
        code, layer, lanes = self._code, self._layer, self._cpu.lanes
        shape, real = (*self._batch, self._queries, layer.keys), smaller(self._block, layer.keys - first_key)
        for key in code.loop(real):
            for vector, own in enumerate(highest):
                place, some = (
                    self._scores + (key * self._width + vector * lanes),
                    min(lanes, self._queries - vector * lanes),
                )
                at = head, first + vector * lanes, first_key + key
                known: dict[Formula, Value] = {formulas.Result(): place.load(some)}
                score = elements.evaluate(code, layer.score, shape, at, some, known, along=-2).widened(lanes)
                place.store(score)
                own.set(arithmetic.at_least(own.get(), score))
        for key in code.loop(self._block, real):
            (self._scores + key * self._width).store(code.constant(-math.inf, lanes=self._width))

    def _rescale(self, factors: list[Value], sums: list[Variable]) -> None:
        for factor, own in zip(factors, sums, strict=True):
            own.set(own.get() * factor)
        for row in self._code.loop(self._features):
            for vector, factor in enumerate(factors):
                place = self._totals + (row * self._width + vector * factor.lanes)
                place.store(place.load(factor.lanes) * factor)

    def _exponentiate(self, highest: list[Value], sums: list[Variable]) -> None:
        """The scores become the second operand of a product, in their own memory."""
        lanes, per_word = self._cpu.lanes, self._unit.per_word
        for word in self._code.loop(self._block // per_word):
            for vector, own in enumerate(sums):
                column = self._scores + vector * lanes
                scores = [(column + (word * per_word + each) * self._width).load(lanes) for each in range(per_word)]
                powers = [_power(score - highest[vector]) for score in scores]
                own.set(own.get() + sum(powers[1:], powers[0]))
                (column + word * self._width).store(self._words(powers))

    def _finish(self, head: Index, first: Index, sums: list[Variable]) -> None:
        code, layer, lanes = self._code, self._layer, self._cpu.lanes
        divisors = code.on_stack("float", self._width)
        for vector, own in enumerate(sums):
            (divisors + vector * lanes).store(own.get())
        copies.transpose(code, lanes, self._totals, (self._wide, self._width), self._spare, self._wide)
        output = formulas.Read(len(code.tensors) - 1, 0, layer.strides)
        for row in code.loop(min(self._width, self._queries)):
            divisor = (divisors + row).load()
            divisor = divisor.equals(0.0).select(1.0, divisor) if layer.is_masked else divisor
            for start, some in code.spans(self._features, lanes):
                value = (self._spare + (row * self._wide + start)).load(some) * (1 / divisor)
                value = (divisor > 0).select(value, (self._zeros + start).load(some)) if layer.is_guarded else value
                elements.address(code, output, layer.shape, head, first + row, start).store(value)


def _power(below_highest: Value) -> Value:
    return (below_highest < NEGLIGIBLE).select(
        0.0, arithmetic.exp_in_range(arithmetic.at_least(below_highest, NEGLIGIBLE))
    )
