"""Kernels that do nothing but arithmetic, or nothing but reading. They build under both versions of TVM."""

from dataclasses import dataclass
from typing import Any

from ...compiler.backends.cpu.code import blocks, units
from ...compiler.backends.cpu.code.blocks import Multiplier, Operands
from ...compiler.backends.cpu.code.llvm import LINE_WORDS, Code, Value, Variable
from ...compiler.backends.cpu.code.units import TILE
from ...compiler.backends.cpu.design import Cpu
from ...compiler.backends.kernels import LlvmKernel
from ..compat.tvm_import import import_tvm

ENTRY = "probe"
STEPS, REPEATS = 8 * TILE, 2000  # the operands of a block stay in the first level of the cache
STREAMS = 8  # read side by side, which keeps more requests to memory under way
FEWEST_BYTES = 32 << 20  # that a thread reads in one call


@dataclass(frozen=True)
class Probe:
    code: Code
    sizes: tuple[int, int]  # of its input and its output, in floats
    amount: float  # the operations or bytes of one call


def arithmetic(cpu: Cpu, elements: str) -> Probe:
    """With the fastest unit that the CPU has for these elements."""
    unit = min(units.usable(elements, cpu), key=lambda each: each.cycles / each.per_word)
    rows, vectors = min(blocks.shapes(unit, cpu, 4 * cpu.lanes), key=lambda block: _cycles_a_vector(unit, block))
    multiplier = Multiplier(code := Code(["float"] * 2, cpu.threads), unit, cpu, vectors, 2)
    (given, results), size = code.tensors, rows * multiplier.width
    with blocks.using(code, unit):
        for thread in code.share(cpu.threads):
            for _ in code.loop(REPEATS):
                operands = Operands(blocks.rows_from(given, STEPS), STEPS, given + rows * STEPS, STEPS)
                multiplier.multiply(rows, operands, results + thread * size)
    amount = 2 * size * STEPS * unit.per_word * REPEATS * cpu.threads
    return Probe(code, (STEPS * (rows + multiplier.width), size * cpu.threads), amount)


def _cycles_a_vector(unit: units.Unit, block: tuple[int, int]) -> float:
    return blocks.cycles(unit, block[0], block, STEPS) / (block[0] * block[1])


def reading(cpu: Cpu, total_bytes: int) -> Probe:
    code, steps = Code(["float"] * 2, cpu.threads), max(1, total_bytes // (4 * cpu.lanes * STREAMS * cpu.threads))
    own = steps * STREAMS * cpu.lanes
    passes = max(1, FEWEST_BYTES // (4 * own))
    for thread in code.share(cpu.threads):
        totals = [Variable(code.constant(0, lanes=cpu.lanes)) for _ in range(STREAMS)]
        for _ in code.loop(passes):
            for step in code.loop(steps):
                for stream, total in enumerate(totals):
                    place = code.tensors[0] + (thread * own + (step + stream * steps) * cpu.lanes)
                    total.set(total.get() + place.load(cpu.lanes))
        sums: list[Value] = [total.get() for total in totals]
        (code.tensors[1] + thread * cpu.lanes).store(sum(sums[1:], sums[0]))
    return Probe(code, (own * cpu.threads, cpu.lanes * cpu.threads), 4 * own * passes * cpu.threads)


def built(probe: Probe, target: dict[str, Any]) -> Any:
    from ...compiler.frontends import functions  # it imports TVM

    code = probe.code
    kernel = LlvmKernel("probe_task", code.text("probe_task"), code.tasks, LINE_WORDS, code.uses_amx)
    function = functions.function_of(kernel, [((size,), "float32") for size in probe.sizes])
    return functions.built({ENTRY: function}, import_tvm().target.Target(target))
