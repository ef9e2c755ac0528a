"""Convolutions, and matrix products with constant weights: their designs, and the layouts of their weights."""

from collections.abc import Iterator

from ....ir.layers import Matmul, Policy
from ....ir.sizes import ceil_div
from ...base import Knob, Packing
from ..code import blocks, units
from ..code.llvm import Code
from ..code.units import UNITS
from ..design import Cpu, Design, cuts, shared_cycles
from ..packing import BytePanels, Panels
from ..quantized_packing import BlockPanels, IntegerPanels
from . import nibbles, product_loops, quantizing, unpacking, winograd
from .chunks import Chunk, Layout, chunk_of
from .product_loops import CACHE_BYTES

KNOBS = [
    Knob("unroll", (1, 2, 4)),
    Knob("copies", (False, True)),
    Knob("rows_first", (False, True)),
    Knob("unrolls_tail", (False, True)),
    Knob("prefetches", (False, True)),
]
FAR_BYTES_A_CYCLE = 6
SMALL_WEIGHTS = 24_000  # bytes that stay in the first level


def packing(layer: Matmul, design: Design, cpu: Cpu) -> Packing:
    if design.winograd:
        return winograd.packing(layer, design, cpu)
    position, width = layer.weight.tensor, design.block[1] * cpu.lanes
    if in_blocks := unpacking.blocks_of(layer, design):
        numbers = BytePanels(position, in_blocks.bits, layer.groups, width)
        return numbers if layer.blocks else BlockPanels(position, numbers, design.has_nibbles)
    layout = Layout(layer, design)
    unit = layout.unit
    panels = Panels(position, unit.elements, unit.per_word, layer.groups, layout.runs, layout.steps, width)
    return IntegerPanels(position, panels, quantizing.rotation(layer, design)) if design.quantizes else panels


def designs(layer: Matmul, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    for method in _methods(layer, policy, cpu):
        layout = Layout(layer, method)
        lines, span = layout.results
        if method.has_nibbles:
            shapes = nibbles.shapes(layout.unit, cpu, layout.columns)
        elif unpacking.blocks_of(layer, method) and not method.unpacks_panels:
            shapes = unpacking.blocks_in_registers(cpu, layout.columns)
        else:
            shapes = blocks.shapes(layout.unit, cpu, layout.columns)
        for chunks in cuts(lines, cpu.threads) if lines > 1 else cuts(span, cpu.threads, 4):
            chunk = chunk_of(layout, layout.results, chunks)
            for block in shapes:
                for parts in cuts(ceil_div(layout.columns, block[1] * cpu.lanes), cpu.threads):
                    if cpu.threads % parts == 0:
                        yield _estimated(layer, layout, chunk, method.having(block=block, split=(chunks, parts)), cpu)
    yield from winograd.designs(layer, policy, cpu)


def _methods(layer: Matmul, policy: Policy, cpu: Cpu) -> Iterator[Design]:
    """Designs that say only how the factors are multiplied."""
    if layer.blocks:
        yield from unpacking.methods(layer, policy, cpu)
        return
    for kind in [layer.weight.dtype, "bfloat16"][: 1 + policy.allows_bfloat16]:
        yield from (Design(unit.name) for unit in units.usable(kind, cpu))
    if policy.precision == "auto":
        for precision in quantizing.precisions(layer):
            yield from (Design(unit.name, quantizes=precision) for unit in units.usable("int8", cpu))
        if layer.weight.dtype == "float32" and not layer.window:
            widening = list(unpacking.methods(layer, policy, cpu))
            yield from (each.having(quantizes="8-bit") for each in widening)
            in_integers = [Design(unit.name) for unit in nibbles.usable(cpu)]
            yield from (each.having(quantizes="4-bit") for each in in_integers or widening)


def _estimated(layer: Matmul, layout: Layout, chunk: Chunk[int], design: Design, cpu: Cpu) -> tuple[Design, float]:
    unit, (chunks, parts), vectors = layout.unit, design.split, design.block[1]
    panels, words = ceil_div(ceil_div(layout.columns, vectors * cpu.lanes), parts), layout.runs * layout.steps
    weight_bytes = panels * words * vectors * cpu.lanes * unit.weight_bytes
    source_bytes = 4 * chunk.reach[0] * chunk.reach[1] * layout.words
    cycles = panels * blocks.cycles(unit, chunk.rows, design.block, words)
    if in_blocks := unpacking.blocks_of(layer, design):
        weight_bytes = weight_bytes * unit.per_word * in_blocks.bits // 32
        times = 2 if design.unpacks_panels else ceil_div(chunk.rows, design.block[0])
        cycles += times * panels * layer.depth * vectors * unpacking.CYCLES / (8 if design.has_nibbles else 1)
    far_bytes = 0 if weight_bytes < CACHE_BYTES / 2 and chunks > cpu.threads else weight_bytes
    far_bytes += source_bytes * (panels - 1) if source_bytes > CACHE_BYTES else 0
    cycles = max(cycles, far_bytes / FAR_BYTES_A_CYCLE) + 0.25 * far_bytes / FAR_BYTES_A_CYCLE
    cycles += chunk.lines * chunk.span * panels * vectors
    cycles += source_bytes * unit.per_word / (20 if layout.is_direct else 12) + 100
    items = layout.images * layer.groups * chunks * parts
    is_small = weight_bytes <= SMALL_WEIGHTS
    return design.having(rows_first=is_small, prefetches=not is_small), shared_cycles(cycles, items, cpu)


def write(code: Code, layer: Matmul, design: Design, cpu: Cpu) -> None:
    if design.winograd:
        winograd.write(code, layer, design, cpu)
        return
    writer = product_loops.Writer
    if design.has_nibbles:
        writer = nibbles.Writer
    elif unpacking.blocks_of(layer, design):
        writer = unpacking.Writer
    elif design.quantizes:
        writer = quantizing.Writer
    with blocks.using(code, UNITS[design.unit]):
        writer(code, layer, design, cpu).write()
