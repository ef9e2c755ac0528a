"""Attention for a few queries, as in a decoder's step. It takes one at a time, and reads the keys where they lie.

A vector's lanes are features. Nothing is copied, so a long cache costs only its reading.
"""

import functools
import math
import operator
from collections.abc import Iterator

from ....ir import formulas
from ....ir.formulas import Formula, Read
from ....ir.layers import Attention
from ....ir.open_sizes import greatest, least
from ....ir.sizes import Shape, ceil_div
from ..code import arithmetic, elements
from ..code.arithmetic import Reduction
from ..code.llvm import LINE_WORDS, Code, Index, Pointer, Value, Variable
from ..design import Cpu, Design, shared_cycles

LOWEST = -3.4028234663852886e38  # a running maximum starts here, because -inf less -inf is NaN
NEGLIGIBLE = -60.0  # a score this far below the highest counts as 0, as its products might be denormal, and slow
MOST_QUERIES, MOST_FEATURES = 7, 256
AHEAD = 8  # tokens that are fetched early. In a cache each lies on a page of its own, so the CPU does not foresee it.


def power(below_highest: Value) -> Value:
    return (below_highest < NEGLIGIBLE).select(
        0.0, arithmetic.exp_in_range(arithmetic.at_least(below_highest, NEGLIGIBLE))
    )


def designs(layer: Attention, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    if layer.shape[-2] <= MOST_QUERIES and max(layer.depth, layer.shape[-1]) <= MOST_FEATURES:
        cycles = layer.keys * (ceil_div(layer.depth + layer.shape[-1], cpu.lanes) + 10)
        yield Design(by_query=True), shared_cycles(cycles, math.prod(layer.shape[:-1]), cpu)


def write(code: Code, layer: Attention, cpu: Cpu) -> None:
    queries = code.size(layer.shape[-2])
    scores = code.scratch(greatest(layer.keys) + cpu.lanes)
    for item in code.share(math.prod(layer.shape[:-1])):
        head, query = item // queries, item % queries
        _multiply(code, layer, cpu, head, query, scores)
        total = _exponentiate(code, layer, cpu, head, query, scores)
        _weigh(code, layer, cpu, head, query, scores, total)


def _vectors(count: int, cpu: Cpu) -> list[tuple[int, int]]:
    return [(start, min(cpu.lanes, count - start)) for start in range(0, count, cpu.lanes)]


def _prefetch(code: Code, formula: Formula, shape: Shape, head: Index, token: Index) -> None:
    if isinstance(formula, Read) and formula.strides[-1] == 1:
        for start in range(0, shape[-1], LINE_WORDS):
            elements.address(code, formula, shape, head, token, start).prefetch()


def _multiply(code: Code, layer: Attention, cpu: Cpu, head: Index, query: Index, scores: Pointer) -> None:
    vectors = _vectors(layer.depth, cpu)
    shape = (*layer.shape[:-1], layer.depth)
    own = [elements.evaluate(code, layer.query, shape, (head, query, start), lanes) for start, lanes in vectors]
    summing = Reduction("add", 1, 1)
    for key, value in zip(layer.pieces("key"), layer.pieces("value"), strict=True):
        tokens = key[1][-2]
        for token in code.loop(tokens):
            _prefetch(code, *key, head, token + AHEAD)
            _prefetch(code, *value, head, token)
            sums: dict[int, Value] = {}  # by lanes
            for factor, (start, lanes) in zip(own, vectors, strict=True):
                term = factor * elements.evaluate(code, *key, (head, token, start), lanes)
                sums[lanes] = sums[lanes] + term if lanes in sums else term
            (scores + token).store(functools.reduce(operator.add, map(summing.across_lanes, sums.values())))
        scores += tokens


def _exponentiate(code: Code, layer: Attention, cpu: Cpu, head: Index, query: Index, scores: Pointer) -> Value:
    """Turns the products into the softmax's numerators, and gives their sum."""
    shape = (*layer.shape[:-1], layer.keys)
    highest = Variable(code.constant(LOWEST, lanes=cpu.lanes))
    for start, lanes in code.spans(layer.keys, cpu.lanes):
        known: dict[Formula, Value] = {formulas.Result(): (scores + start).load(lanes)}
        (scores + start).store(score := elements.evaluate(code, layer.score, shape, (head, query, start), lanes, known))
        highest.set(arithmetic.at_least(highest.get(), score.widened(cpu.lanes)))
    (scores + layer.keys).store(code.constant(-math.inf, lanes=cpu.lanes))
    top = Reduction("maximum", 1, 1).across_lanes(highest.get())
    total = Variable(code.constant(0, lanes=cpu.lanes))
    for vector in code.loop(ceil_div(code.size(layer.keys), cpu.lanes)):
        place = scores + vector * cpu.lanes
        place.store(powers := power(place.load(cpu.lanes) - top))
        total.set(total.get() + powers)
    return Reduction("add", 1, 1).across_lanes(total.get())


def _weigh(code: Code, layer: Attention, cpu: Cpu, head: Index, query: Index, powers: Pointer, total: Value) -> None:
    is_sound = total > 0
    if layer.is_guarded:
        total = is_sound.select(total, 1.0)
    elif layer.is_masked or not least(layer.keys):
        total = total.equals(0.0).select(1.0, total)
    vectors = _vectors(layer.shape[-1], cpu)
    sums = [Variable(code.constant(0, lanes=lanes)) for _, lanes in vectors]
    for value in layer.pieces("value"):
        tokens = value[1][-2]
        for token in code.loop(tokens):
            share = is_sound.select((powers + token).load(), 0.0) if layer.is_guarded else (powers + token).load()
            for own, (start, lanes) in zip(sums, vectors, strict=True):
                own.set(own.get() + elements.evaluate(code, *value, (head, token, start), lanes) * share)
        powers += tokens
    output = Read(len(code.tensors) - 1, 0, layer.strides)
    for own, (start, _) in zip(sums, vectors, strict=True):
        elements.store(elements.address(code, output, layer.shape, head, query, start), own.get() * (1 / total))
