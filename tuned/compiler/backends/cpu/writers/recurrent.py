"""The loop of a recurrent layer.

Directions and rows of the batch owe each other nothing, so a thread can take its own through all the steps. Threads
that share the units of one row must wait for each other, and are started anew for each step.
"""

from collections.abc import Iterator

from ....ir import cells, formulas
from ....ir.formulas import Formula, Read
from ....ir.layers import Policy, Recurrent
from ....ir.sizes import ceil_div
from ...base import Knob
from ..code import blocks, copies, elements, units
from ..code.arithmetic import OPERATORS
from ..code.blocks import Multiplier, Operands
from ..code.llvm import Code, Index, Value, Variable, smaller
from ..code.units import UNITS
from ..design import Cpu, Design, cuts, shared_cycles
from ..packing import Panels
from .product_loops import CACHE_BYTES
from .products import FAR_BYTES_A_CYCLE

KNOBS = [Knob("unroll", (1, 2, 4))]
CELL_CYCLES = 12  # for one vector of one gate


def packing(layer: Recurrent, design: Design, cpu: Cpu) -> Panels:
    """Each gate of each direction is a group of columns."""
    unit, hidden = UNITS[design.unit], layer.shape[-1]
    words, width = ceil_div(hidden, unit.per_word), design.block[1] * cpu.lanes
    return Panels(layer.weight.tensor, unit.elements, unit.per_word, layer.columns // hidden, 1, words, width)


def designs(layer: Recurrent, policy: Policy, cpu: Cpu) -> Iterator[tuple[Design, float]]:
    _, steps, batch, ways, hidden = layer.shape
    kinds = ["float32", "bfloat16"][: 1 + policy.allows_bfloat16]
    for unit in (each for kind in kinds for each in units.usable(kind, cpu) if not each.has_tiles):
        words = ceil_div(hidden, unit.per_word)
        for block in blocks.shapes(unit, cpu, hidden):
            all_panels = ceil_div(hidden, block[1] * cpu.lanes)
            for chunks in cuts(batch, cpu.threads):
                for parts in (each for each in cuts(all_panels, cpu.threads) if each * chunks <= cpu.threads):
                    rows = ceil_div(batch, chunks)
                    panels = cells.GATES[layer.cell] * ceil_div(all_panels, parts)
                    cycles = panels * (blocks.cycles(unit, rows, block, words) + rows * block[1] * CELL_CYCLES)
                    weight_bytes = 4 * panels * words * block[1] * cpu.lanes
                    cycles += max(0, weight_bytes - CACHE_BYTES) / FAR_BYTES_A_CYCLE / 4
                    items = ways * chunks * parts
                    whole = (
                        steps * shared_cycles(cycles, items, cpu)
                        if parts > 1
                        else shared_cycles(steps * cycles, items, cpu)
                    )
                    yield Design(unit.name, block=block, split=(chunks, parts)), whole


def write(code: Code, layer: Recurrent, design: Design, cpu: Cpu) -> None:
    _Writer(code, layer, design, cpu).write()


class _Writer:
    def __init__(self, code: Code, layer: Recurrent, design: Design, cpu: Cpu) -> None:
        self._code = code
        self._layer = layer
        self._design = design
        self._cpu = cpu
        self._unit = unit = UNITS[design.unit]
        self._gates = cells.GATES[layer.cell]
        self._multiplier = Multiplier(code, unit, cpu, design.block[1], design.unroll, design.block[0])
        self._words = ceil_div(layer.shape[-1], unit.per_word)
        self._pitch = copies.pitch_for(self._words)
        self._hidden = code.scratch(design.block[0] * self._pitch)
        self._gate_words = design.block[0] * self._multiplier.width
        self._recalled = code.on_stack("float", self._gates * self._gate_words)
        self._output = Read(len(code.tensors) - 1, 0, formulas.dense_strides(layer.shape))

    def write(self) -> None:
        code, (chunks, parts) = self._code, self._design.split
        _, steps, batch, ways, hidden = map(code.size, self._layer.shape)
        rows = ceil_div(batch, chunks)
        panels = ceil_div(hidden, self._multiplier.width)
        serial = code.in_series(1) if parts > 1 else None
        for item in code.share(ways * chunks * parts):
            way, part = item // (chunks * parts), item % parts
            top = smaller(item // parts % chunks * rows, batch - rows)
            start, end = part * panels // parts, (part + 1) * panels // parts
            for done in code.loop(steps) if serial is None else [serial]:
                done = code.value(done, "i64")
                for _, first, height in blocks.row_blocks(code, self._unit, rows, self._design.block[0]):
                    self._copy_hidden(done, way, top + first, height)
                    for panel in code.loop(end, start):
                        # Every other step begins with the weights that the one before has left in the cache.
                        own = (done & 1).equals(0).select(code.value(panel, "i64"), end + start - 1 - panel)
                        self._recall(way, own, height)
                        self._update(done, way, top + first, height, own)

    def _step(self, done: Value, way: Index) -> Value:
        """The place in the sequence of the step that comes after so many."""
        backwards = self._layer.runs_backwards
        from_the_end = self._code.value(self._layer.shape[1], "i64") - 1 - done
        if len(set(backwards)) == 1:
            return from_the_end if backwards[0] else done
        return self._code.value(way, "i64").equals(backwards.index(True)).select(from_the_end, done)

    def _state(self, number: int, initial: Formula, done: Value, at: tuple[Index, Index, Index], lanes: int) -> Value:
        """A vector of a state before a step. `at` is a row of the batch, a direction and a unit."""
        code, shape = self._code, self._layer.shape
        state = Variable(code.constant(0, lanes=lanes))
        for _ in code.when(done.equals(0)):
            state.set(elements.evaluate(code, initial, shape[2:], (0, *at), lanes))
        for _ in code.when(done > 0):
            state.set(elements.evaluate(code, self._output, shape, (number, self._step(done - 1, at[1]), *at), lanes))
        return state.get()

    def _copy_hidden(self, done: Value, way: Index, first: Index, height: Index) -> None:
        hidden = self._layer.shape[-1]
        for row in self._code.loop(height):

            def vector(start: Index, lanes: int, row: Index = row) -> Value:
                return self._state(0, self._layer.initial, done, (first + row, way, start), lanes)

            place = self._hidden + row * self._pitch
            copies.copy_elements(self._code, self._unit, self._cpu, place, hidden, vector)
            copies.fill_up(self._code, self._unit, self._cpu, place, self._words, hidden)

    def _recall(self, way: Index, panel: Index, height: Index) -> None:
        code, width = self._code, self._multiplier.width
        panels = ceil_div(self._layer.shape[-1], width)
        for gate in code.loop(self._gates):
            weights = (
                code.tensors[self._layer.weight.tensor]
                + ((way * self._gates + gate) * panels + panel) * self._words * width
            )
            operands = Operands(blocks.rows_from(self._hidden, self._pitch), self._pitch, weights, self._words)
            self._multiplier.multiply(height, operands, self._recalled + gate * self._gate_words)

    def _update(self, done: Value, way: Index, first: Index, height: Index, panel: Index) -> None:
        code, layer, width = self._code, self._layer, self._multiplier.width
        hidden, step = layer.shape[-1], self._step(done, way)
        for row in code.loop(height):
            for start, lanes in blocks.columns(code, panel, hidden, width, self._cpu.lanes):
                at = first + row, way, panel * width + start
                given, recalled = [], []
                for gate in range(self._gates):
                    column = (way * self._gates + gate) * hidden + at[2]
                    given.append(
                        elements.evaluate(
                            code, layer.given, (*layer.shape[1:3], layer.columns), (step, at[0], column), lanes
                        )
                    )
                    product = (self._recalled + (gate * self._gate_words + row * width + start)).load(lanes)
                    bias = elements.evaluate(code, layer.bias, (layer.columns,), (0, column), lanes)
                    recalled.append(product * (1 / layer.gain) + bias)
                states = [self._state(number, each, done, at, lanes) for number, each in enumerate(layer.first_states)]
                new = cells.step(
                    layer.cell, lambda name, *operands: OPERATORS[name](*operands), given, recalled, states
                )
                for number, value in enumerate(new):
                    elements.address(code, self._output, layer.shape, number, step, *at).store(value)
