"""Attention in one kernel, with a running softmax, so that the matrix of scores is never written out.

A vector's lanes are queries. So the softmax works lane by lane, and a mask of keys is a scalar.
"""

import math
from collections.abc import Iterator

from ....ir import formulas
from ....ir.formulas import Formula
from ....ir.layers import Attention, Policy
from ....ir.open_sizes import greatest, is_open, least
from ....ir.sizes import Shape, ceil_div, round_up
from ...base import Knob
from ..code import arithmetic, blocks, copies, elements, units
from ..code.blocks import Multiplier, Operands
from ..code.llvm import Code, Index, Pointer, Value, Variable, not_negative, smaller
from ..code.units import TILE, UNITS, Unit
from ..design import Cpu, Design, cuts, shared_cycles
from . import single_queries
from .single_queries import LOWEST, power

KNOBS = [Knob("unroll", (1, 2, 4))]
FIRST_LEVEL_BYTES = 24_000
KEY_BLOCKS = (64, 128, 256, 512)  # the most keys in one
WIDEST_OPEN = 32  # queries in a block, if their number is open

_Pieces = list[tuple[Formula, Shape]]


def _key_multiple(unit: Unit) -> int:
    return unit.per_word * (TILE if unit.has_tiles else 1)


def _keys_in_block(layer: Attention, unit: Unit, key_blocks: int) -> int:
    return round_up(ceil_div(layer.keys, key_blocks), _key_multiple(unit))


def suits_other_sizes(layer: Attention, design: Design, cpu: Cpu) -> bool:
    """A wide block may be the fastest at the size that it is tuned at, but is mostly empty at a slightly larger one."""
    return not is_open(layer.shape[-2]) or design.block[1] * cpu.lanes <= WIDEST_OPEN


def designs(layer: Attention, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    *batch, queries, features = layer.shape
    for unit in units.usable("float32", cpu) + (units.usable("bfloat16", cpu) if policy.allows_bfloat16 else []):
        sizes = {_keys_in_block(layer, unit, ceil_div(layer.keys, most)) for most in KEY_BLOCKS}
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
    yield from single_queries.designs(layer, cpu)


def write(code: Code, layer: Attention, design: Design, cpu: Cpu) -> None:
    if design.by_query:
        single_queries.write(code, layer, cpu)
        return
    with blocks.using(code, UNITS[design.unit]):
        _Writer(code, layer, design, cpu).write()


class _Writer:
    """Keys that only fill the last block up are copies of the last one, with a score of -inf."""

    def __init__(self, code: Code, layer: Attention, design: Design, cpu: Cpu) -> None:
        self._code, self._layer, self._design, self._cpu, self._unit = code, layer, design, cpu, UNITS[design.unit]
        unit, lanes = self._unit, cpu.lanes
        self._multiplier = Multiplier(code, unit, cpu, design.block[1], design.unroll, design.block[0])
        self._batch, self._features, self._width = layer.shape[:-2], layer.shape[-1], self._multiplier.width
        self._queries = code.size(layer.shape[-2])
        self._real_keys = code.size(layer.keys)
        self._key_blocks: Index
        self._all_keys: Index
        if is_open(layer.keys):  # the last block is cut short, and each block's values are transposed apart
            usual = ceil_div(code.usual(layer.keys), design.key_blocks)
            self._block = next((each for each in KEY_BLOCKS if each >= usual), KEY_BLOCKS[-1])
            self._key_blocks = ceil_div(self._real_keys, self._block)
            self._all_keys = round_up(self._real_keys, _key_multiple(unit))
            self._group = self._block
        else:
            self._block = _keys_in_block(layer, unit, design.key_blocks)
            self._key_blocks = design.key_blocks
            self._all_keys = self._group = self._block * design.key_blocks
        most_groups = ceil_div(greatest(layer.keys), self._group)
        self._depth_words = round_up(ceil_div(layer.depth, unit.per_word), lanes)
        self._key_words = round_up(self._group // unit.per_word, lanes)
        self._wide = round_up(self._features, lanes)
        self._key_pitch, self._value_pitch = copies.pitch_for(self._depth_words), copies.pitch_for(self._key_words)
        self._keys = code.scratch(most_groups * self._group * self._key_pitch)
        self._values = code.scratch(most_groups * self._wide * self._value_pitch)  # a row for each feature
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
                first = smaller(number * width, not_negative(self._queries - width))
                self._copy_queries(head, first)
                highest = [Variable(code.constant(LOWEST, lanes=self._cpu.lanes)) for _ in vectors]
                sums = [Variable(code.constant(0, lanes=self._cpu.lanes)) for _ in vectors]
                for row in code.loop(self._wide):
                    (self._totals + row * width).store(code.constant(0, lanes=width))
                for block in code.loop(self._key_blocks):
                    self._attend(head, first, block * self._block, highest, sums)
                self._finish(head, first, sums)

    def _features_of(self, pieces: _Pieces, head: Index, token: Index, start: Index, lanes: int) -> Value:
        """A vector of a token's. The token is in the cache, or among the new ones."""
        code = self._code
        if not pieces[1:]:
            return elements.evaluate(code, *pieces[0], (head, token, start), lanes)
        past = code.value(self._layer.past, "i64")
        found = Variable(code.constant(0, lanes=lanes))
        for _ in code.when(past > token):
            found.set(elements.evaluate(code, *pieces[0], (head, token, start), lanes))
        for _ in code.when(past <= token):
            found.set(elements.evaluate(code, *pieces[1], (head, token - past, start), lanes))
        return found.get()

    def _copy_token(self, pieces: _Pieces, tokens: Index, head: Index, token: Index, place: Pointer) -> None:
        def floats(start: Index, lanes: int) -> Value:
            return self._features_of(pieces, head, smaller(token, tokens - 1), start, lanes)

        copies.copy_elements(self._code, self._unit, self._cpu, place, self._layer.depth, floats)
        copies.fill_up(self._code, self._unit, self._cpu, place, self._depth_words, self._layer.depth)

    def _copy_keys_and_values(self, head: Index) -> None:
        code, layer, lanes = self._code, self._layer, self._cpu.lanes
        for key in code.loop(self._all_keys):
            self._copy_token(layer.pieces("key"), self._real_keys, head, key, self._keys + key * self._key_pitch)
        for start, _ in code.spans(self._wide * layer.is_guarded, lanes):
            (self._zeros + start).store(code.constant(0, lanes=lanes))
        for group in code.loop(ceil_div(self._all_keys, self._group)):
            self._copy_values(head, group * self._group, self._values + group * self._wide * self._value_pitch)

    def _copy_values(self, head: Index, first_key: Index, place: Pointer) -> None:
        code, layer, lanes, per_word = self._code, self._layer, self._cpu.lanes, self._unit.per_word
        words = smaller(self._key_words, round_up((self._all_keys - first_key) // per_word, lanes))
        for word in code.loop(words):
            for start, some in code.spans(self._features, lanes):
                keys = [smaller(word * per_word + first_key + each, self._real_keys - 1) for each in range(per_word)]
                values = [self._features_of(layer.pieces("value"), head, key, start, some) for key in keys]
                for value in values if layer.is_guarded else ():
                    (self._zeros + start).store((self._zeros + start).load(some) + value * 0.0)
                (self._spare + (word * self._wide + start)).store(self._words([each.widened(lanes) for each in values]))
        copies.transpose(code, lanes, self._spare, (words, self._wide), place, self._value_pitch)

    def _copy_queries(self, head: Index, first: Index) -> None:
        query = [(self._layer.query, (*self._layer.shape[:-1], self._layer.depth))]
        for row in self._code.loop(self._width):
            self._copy_token(query, self._queries, head, first + row, self._spare + row * self._depth_words)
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
        keys: Index = self._block
        values = self._values + first_key // unit.per_word
        if is_open(self._layer.keys):
            keys = smaller(keys, self._all_keys - first_key)
            values = self._values + first_key // self._block * self._wide * self._value_pitch
        for _, key, height in blocks.row_blocks(code, unit, keys, most):
            rows = blocks.rows_from(self._keys + (first_key + key) * self._key_pitch, self._key_pitch)
            operands = Operands(rows, self._key_pitch, self._query, steps)
            self._multiplier.multiply(height, operands, self._scores + key * width)
        before = [each.get() for each in highest]
        self._score(head, first, first_key, keys, highest)
        if self._key_blocks != 1:
            self._rescale([power(old - new.get()) for old, new in zip(before, highest, strict=True)], sums)
        self._exponentiate(keys, [each.get() for each in highest], sums)
        for _, feature, height in blocks.row_blocks(code, unit, self._features, most):
            rows = blocks.rows_from(values + feature * self._value_pitch, self._value_pitch)
            operands = Operands(rows, self._value_pitch, self._scores, keys // unit.per_word)
            self._multiplier.multiply(height, operands, self._totals + feature * width, adds=True)

    def _score(self, head: Index, first: Index, first_key: Index, keys: Index, highest: list[Variable]) -> None:
        code, lanes = self._code, self._cpu.lanes
        real = smaller(self._block, self._real_keys - first_key)
        for key in code.loop(real):
            for vector, own in enumerate(highest):
                place = self._scores + (key * self._width + vector * lanes)
                at = head, first + vector * lanes, first_key + key
                own.set(arithmetic.at_least(own.get(), self._scored(place, at, self._queries - vector * lanes)))
        for key in code.loop(keys, real):
            (self._scores + key * self._width).store(code.constant(-math.inf, lanes=self._width))

    def _scored(self, place: Pointer, at: tuple[Index, Index, Index], queries: Index) -> Value:
        """Turns a vector of products into scores. A mask is read only for the queries that there are."""
        code, layer, lanes = self._code, self._layer, self._cpu.lanes
        head, query, key = at

        def scores(start: Index, some: int) -> Value:
            known: dict[Formula, Value] = {formulas.Result(): (place + start).load(some)}
            shape = (*layer.shape[:-1], layer.keys)
            return elements.evaluate(code, layer.score, shape, (head, query + start, key), some, known, along=-2)

        if isinstance(queries, Value) and any(read.strides[-2] for read in formulas.reads(layer.score)):
            for _ in code.when(queries >= lanes):
                place.store(scores(0, lanes))
            for _ in code.when(queries < lanes):
                for lane in code.loop(queries):
                    (place + lane).store(scores(lane, 1))
            return place.load(lanes)
        place.store(score := scores(0, lanes if isinstance(queries, Value) else min(lanes, queries)).widened(lanes))
        return score

    def _rescale(self, factors: list[Value], sums: list[Variable]) -> None:
        for factor, own in zip(factors, sums, strict=True):
            own.set(own.get() * factor)
        for row in self._code.loop(self._features):
            for vector, factor in enumerate(factors):
                place = self._totals + (row * self._width + vector * factor.lanes)
                place.store(place.load(factor.lanes) * factor)

    def _exponentiate(self, keys: Index, highest: list[Value], sums: list[Variable]) -> None:
        """The scores become the second operand of a product, in their own memory."""
        lanes, per_word = self._cpu.lanes, self._unit.per_word
        for word in self._code.loop(keys // per_word):
            for vector, own in enumerate(sums):
                column = self._scores + vector * lanes
                scores = [(column + (word * per_word + each) * self._width).load(lanes) for each in range(per_word)]
                powers = [power(score - highest[vector]) for score in scores]
                own.set(own.get() + sum(powers[1:], powers[0]))
                (column + word * self._width).store(self._words(powers))

    def _finish(self, head: Index, first: Index, sums: list[Variable]) -> None:
        code, layer, lanes = self._code, self._layer, self._cpu.lanes
        divisors = code.on_stack("float", self._width)
        for vector, own in enumerate(sums):
            (divisors + vector * lanes).store(own.get())
        copies.transpose(code, lanes, self._totals, (self._wide, self._width), self._spare, self._wide)
        output = formulas.Read(len(code.tensors) - 1, 0, layer.strides)
        for row in code.loop(smaller(self._width, self._queries)):
            divisor = (divisors + row).load()
            divisor = divisor.equals(0.0).select(1.0, divisor) if layer.is_masked or not least(layer.keys) else divisor
            for start, some in code.spans(self._features, lanes):
                value = (self._spare + (row * self._wide + start)).load(some) * (1 / divisor)
                value = (divisor > 0).select(value, (self._zeros + start).load(some)) if layer.is_guarded else value
                elements.store(elements.address(code, output, layer.shape, head, first + row, start), value)
