"""Ansor's states as designs. A state in JSON is an empty list, and its steps."""

import json
import math
from dataclasses import replace
from typing import Any

from ...search.design import MAX_INNERMOST, Choice, Design, divisors

_SPLIT, _FOLLOW_SPLIT, _PRAGMA = "SP", "FSP", "PR"
_ANNOTATING = ("FU", "AN", _PRAGMA)
_UNROLL, _UNROLL_STEPS = "auto_unroll_max_step$", (0, 16, 64, 512)
_SPATIAL, _UNROLLED, _AT_ROOT, _INLINED, _PLACEHOLDER = 0, 1, 0, 1, 0  # in the enums of an iterator and a stage
_WINOGRAD_TILES = "input_tile"  # a stage that only copies, which Ansor never inlines


def _is_unroll(step: list[Any]) -> bool:
    return bool(step[0] == _PRAGMA and step[3].startswith(_UNROLL))


def _transforms(steps: list[list[Any]]) -> set[int]:
    """The stages of Winograd's transforms, which are the only ones that Ansor unrolls loop by loop."""
    return {step[1] for step in steps if step[0] == "AN" and step[3] == _UNROLLED}


def read(steps: list[list[Any]]) -> Design:
    """A transform's splits stay in the sketch, as they are no product's tiles."""
    tiles, choices, rest, transforms = [], [], [], _transforms(steps)
    for step in steps:
        if step[0] == _SPLIT and step[1] not in transforms:
            # It has a stage, an iterator, an extent, the inner factors, and their order.
            tiles.append((max(1, step[3] // math.prod(step[4])), *step[4]))
            step = [*step[:4], None, step[5]]
        elif _is_unroll(step):
            choices.append(Choice(int(step[3].removeprefix(_UNROLL)), _UNROLL_STEPS))
            step = [*step[:3], _UNROLL]
        rest.append(step)
    return Design(json.dumps(rest), tuple(tiles), tuple(choices))


def write(design: Design) -> list[list[Any]]:
    steps: list[list[Any]] = json.loads(design.sketch)
    tiles, choices = iter(design.tiles), iter(design.choices)
    for step in steps:
        if step[0] == _SPLIT and step[4] is None:
            step[3], step[4] = math.prod(tile := next(tiles)), list(tile[1:])
        elif _is_unroll(step):
            step[3] += str(next(choices).value)
    return steps


def bare(steps: list[list[Any]], lanes: int) -> Design:
    """Without the annotations that Ansor drew at random. A transform takes one tile and one vector at a time."""
    while steps and steps[-1][0] in _ANNOTATING:
        steps = steps[:-1]
    for stage in _transforms(steps):
        *outer, channels = (step for step in steps if step[:2] == [_SPLIT, stage])
        for step in outer:
            step[4] = [1]
        channels[4] = [math.gcd(channels[3], lanes)]
    return read(steps)


def unrolled(design: Design) -> Design:
    return replace(design, choices=tuple(Choice(64, choice.options) for choice in design.choices))


def is_bare(steps: list[list[Any]]) -> bool:
    return not steps or steps[-1][0] not in _ANNOTATING


def depth(design: Design) -> int:
    """The level of tiles, from 1, at which results are written out; 0 if that is a pass of its own."""
    return max((step[4] for step in json.loads(design.sketch) if step[0] == _FOLLOW_SPLIT), default=0)


def annotate(state: Any, lanes: int) -> None:
    """Make each stage's outer loops parallel and its innermost a vector, and unroll a block of registers."""
    for number, stage in enumerate(state.stages):
        if stage.op_type == _PLACEHOLDER or stage.compute_at == _INLINED or not stage.iters:
            continue
        if stage.op.name == _WINOGRAD_TILES:
            state.compute_inline(number)
            continue
        loops = [loop for loop in stage.iters if loop.annotation != _UNROLLED]
        reduces = any(loop.iter_kind != _SPATIAL for loop in loops)
        if loops[-1].iter_kind == _SPATIAL:
            innermost = loops[-1]
            if (extent := int(innermost.range.extent)) > MAX_INNERMOST:
                width = max(each for each in divisors(extent) if each <= 2 * lanes)
                innermost = state.split(number, innermost, [width])[1]
            state.vectorize(number, innermost)
        if stage.compute_at == _AT_ROOT and (
            count := _outer_loops(loops) + len(state.stages[number].iters) - len(stage.iters)
        ):
            outer = list(state.stages[number].iters)[:count]
            state.parallel(number, state.fuse(number, outer) if count > 1 else outer[0])
        if reduces:
            state.pragma(number, state.stages[number].iters[0], f"{_UNROLL}64")


def _outer_loops(loops: list[Any]) -> int:
    """How many come before the first reduction, the innermost level of tiles and the innermost loop."""
    _, tiled, level = loops[-1].name.rpartition(".")
    for count, loop in enumerate(loops[:-1]):
        if loop.iter_kind != _SPATIAL or (tiled and loop.name.endswith(f".{level}")):
            return count
    return len(loops) - 1
