"""AutoTVM's configs that suit the CPU, and those that differ from a given one in a single knob."""

import math
import random
from collections.abc import Iterator
from typing import Any

from ...search import registers
from ...search.design import moves

# What the x86 templates call the loops of their block of registers. The input's channels are blocked as the output's
# are, so that no layout change is needed between two convolutions.
_WIDTH, _ROWS, _INPUT_WIDTH, _REDUCTION = ("tile_oc", "tile_x"), ("tile_ow", "tile_y"), "tile_ic", "tile_k"
# Unrolling a convolution's window saves loads if the block leaves registers to spare, and spills them if it does not.
_WINDOW = "unroll_kw"
FITTED = 8
NEAR = 0.7  # a step that keeps less than this of its origin's use of the registers is not worth compiling


def _value(knob: Any, entity: Any) -> Any:
    """A split's factors, of which TVM leaves out the first; or text for any other option."""
    if not hasattr(entity, "size"):
        return repr(entity)
    return (math.ceil(knob.product / math.prod(entity.size[1:])), *entity.size[1:])


def index_of(space: Any, config: Any) -> int:
    """By its knobs, because a config's own index holds only for the TVM version and the target that gave it."""
    knobs = [
        [_value(knob, entity) for entity in knob.entities].index(_value(knob, config[name]))
        for name, knob in space.space_map.items()
    ]
    return int(space.knob2point(knobs))


def values_of(space: Any, index: int) -> dict[str, Any]:
    return {name: _value(knob, space.get(index)[name]) for name, knob in space.space_map.items()}


def _channels_of_a_group(task: Any) -> dict[str, int]:
    """By knob. TVM 0.19's template for grouped convolutions offers blocks of all the channels, and divides by zero."""
    if task.name != "group_conv2d_nchw.x86":
        return {}
    data_shape, (outputs, inputs, *_) = (tensor[1] for tensor in task.args[:2])
    return {_INPUT_WIDTH: inputs, _WIDTH[0]: outputs * inputs // data_shape[1]}


class Steps:
    def __init__(self, task: Any, cpu: registers.Vectors) -> None:
        space = task.config_space
        self._space, self._cpu, self._names = space, cpu, list(space.space_map)
        self._of_a_group = {self._names.index(name): count for name, count in _channels_of_a_group(task).items()}
        self._values = [[_value(knob, entity) for entity in knob.entities] for knob in space.space_map.values()]
        self._block = [
            next((self._names.index(n) for n in names if n in self._names), None) for names in (_ROWS, _WIDTH)
        ]

    def first(self) -> Iterator[int]:
        rows_at, width_at = self._block
        if rows_at is None or width_at is None:
            return
        blocks = registers.blocks(self._extent(rows_at), self._extent(width_at), self._cpu)
        # Blocks of two vectors divide most layers, so neighbouring layers agree on them.
        usual = [block for block in blocks if block[1] == 2 * self._cpu.lanes][:1]
        for rows, width in (usual + blocks)[:FITTED]:
            inner = {rows_at: rows, width_at: width}
            inner |= {at: width for at, name in enumerate(self._names) if name == _INPUT_WIDTH}
            inner |= {at: registers.UNROLLED_STEPS for at, name in enumerate(self._names) if name == _REDUCTION}
            knobs = [self._nearest(at, inner.get(at, 1)) for at in range(len(self._names))]
            yield from self._valid(knobs)
            if (rows, width) in usual and _WINDOW in self._names:
                knobs[self._names.index(_WINDOW)] = 0  # the templates list True first
                yield from self._valid(knobs)

    def around(self, index: int) -> Iterator[int]:
        origin, steps = self._space.point2knob(index), []
        for at, values in enumerate(self._values):
            value = values[origin[at]]
            near = set(moves(value)) if isinstance(value, tuple) else set(values) - {value}
            steps += [[*origin[:at], to, *origin[at + 1 :]] for to, each in enumerate(values) if each in near]
        for step in random.sample(steps, len(steps)):
            if self._promise(step) >= NEAR * self._promise(origin):
                yield from self._valid(step)

    def like(self, theirs: dict[str, Any], own: int | None) -> Iterator[int]:
        """With another shape's values. A loop of another length keeps its `own` split, or else gets the nearest."""
        for kept in ([self._space.point2knob(own)] if own is not None else []) + [None]:
            knobs = []
            for at, (name, values) in enumerate(zip(self._names, self._values, strict=True)):
                if (value := theirs.get(name)) in values:
                    knobs.append(values.index(value))
                else:
                    knobs.append(kept[at] if kept else self._nearest(at, value[-1] if isinstance(value, tuple) else 1))
            yield from self._valid(knobs)

    def _extent(self, at: int) -> int:
        return self._of_a_group.get(at) or int(math.prod(self._values[at][0]))

    def _nearest(self, at: int, inner: int) -> int:
        """The split with the largest innermost factor up to `inner`, and the rest outermost. Else the last option."""
        values = self._values[at]
        if not isinstance(values[0], tuple):
            return len(values) - 1
        fitting = (to for to in range(len(values)) if self._fits_a_group(at, to))
        return max(fitting, key=lambda to: (values[to][-1] <= inner, values[to][-1], -math.prod(values[to][1:])))

    def _fits_a_group(self, at: int, to: int) -> bool:
        return at not in self._of_a_group or self._of_a_group[at] % self._values[at][to][-1] == 0

    def _promise(self, knobs: list[int]) -> float:
        rows, width = (None if at is None else self._values[at][knobs[at]][-1] for at in self._block)
        return registers.busy(rows, width, self._cpu) if rows and width else 1.0

    def _valid(self, knobs: list[int]) -> Iterator[int]:
        fits = all(self._fits_a_group(at, to) for at, to in enumerate(knobs))
        if fits and self._space.is_index_valid(index := self._space.knob2point(knobs)):
            yield index
