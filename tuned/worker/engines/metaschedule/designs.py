"""MetaSchedule's traces as designs. A trace in JSON is its instructions, and (position, decision) pairs."""

import json
from typing import Any

from ...search.design import Choice, Design
from ...search.thread_blocks import USUAL_THREADS

_TILE, _CATEGORY, _LOCATION = "SamplePerfectTile", "SampleCategorical", "SampleComputeLocation"
_INLINED, _ROOT, _OUTER_LOOPS = -2, -1, 8
_UNROLL_STEPS, _VECTOR = 64, 4  # the latter is of a copy on a GPU


def read(trace: list[Any]) -> Design:
    instructions, decisions = trace
    kinds = [instruction[0] for instruction in instructions]
    end = kinds.index("EnterPostproc") if "EnterPostproc" in kinds else len(kinds)
    tiles, choices = [], []
    for position, decision in sorted(decisions):
        if kinds[position] == _TILE:
            tiles.append(tuple(decision))
        elif kinds[position] == _CATEGORY:
            choices.append(Choice(decision, tuple(range(len(instructions[position][2][0])))))
        else:  # a loop of the block's consumer; TVM takes the nearest one that it can
            choices.append(Choice(decision, tuple(sorted({*range(_INLINED, _OUTER_LOOPS), decision + 1}))))
    return Design(json.dumps(instructions[:end]), tuple(tiles), tuple(choices))


def write(design: Design) -> list[Any]:
    instructions, tiles, choices = json.loads(design.sketch), iter(design.tiles), iter(design.choices)
    decisions = [
        [position, list(next(tiles)) if kind == _TILE else next(choices).value]
        for position, (kind, *_) in enumerate(instructions)
        if kind in (_TILE, _CATEGORY, _LOCATION)
    ]
    return [instructions, decisions]


def plain(trace: list[Any]) -> Design:
    """With every block a pass of its own, and enough unrolling for a block of registers."""
    instructions, decisions = trace

    def chosen(at: int, drawn: Any) -> Any:
        kind, _, attributes, _ = instructions[at]
        if kind != _CATEGORY:
            return _ROOT if kind == _LOCATION else drawn
        options = attributes[0]
        wanted = _UNROLL_STEPS if 0 in options else USUAL_THREADS if max(options) >= USUAL_THREADS else _VECTOR
        return min(range(len(options)), key=lambda position: abs(options[position] - wanted))

    return read([instructions, [[at, chosen(at, decision)] for at, decision in decisions]])


def depth(design: Design) -> int:
    """The level of tiles, from 1, at which results are written out; 0 if that is a pass of its own."""
    instructions = json.loads(design.sketch)
    levels = {loop: level for kind, _, _, loops in instructions if kind == "Split" for level, loop in enumerate(loops)}
    return max(
        (levels.get(given[1], -1) + 1 for kind, given, *_ in instructions if kind == "ReverseComputeAt"), default=0
    )


def order_on_gpu(design: Design) -> tuple[bool, bool, int]:
    """Tensor cores come first. From sm_80 a plain sketch also has two pipelined twins, and those come last."""
    is_plain = "wmma" not in design.sketch
    return is_plain, is_plain and "software_pipeline" in design.sketch, -len(design.tiles)
