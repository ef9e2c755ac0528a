"""The least work that any design of a layer does."""

import math

from ...ir import formulas, layers
from ...ir.layers import Attention, BatchMatmul, Depthwise, Matmul, Problem, Recurrent
from ...ir.sizes import bytes_of
from .writers import quantizing, unpacking, winograd


def least_work(problem: Problem) -> tuple[dict[str, float], int, int]:
    """The operations for each type of factors that it may use, the bytes of its weight, and its other bytes."""
    layer = problem.layer
    may_round = problem.policy.allows_bfloat16
    sizes = list(map(bytes_of, problem.arguments))
    # A layer may read only a part of a tensor, so no input counts for more than the result.
    other_bytes, results = sum(min(size, sizes[-1]) for size in sizes), math.prod(layer.shape)
    if isinstance(layer, Matmul):
        weight, direct = sizes[layer.weight.tensor], 2.0 * results * layer.depth
        weight = weight * layer.blocks.bits // 8 if layer.blocks else weight
        operations = {"float32" if layer.blocks else layer.weight.dtype: direct} | (
            {"bfloat16": direct} if may_round else {}
        )
        if problem.policy.precision == "auto" and quantizing.precisions(layer):
            operations["int8"] = direct
            weight //= 4 if unpacking.waits_for_weight(layer) else 2  # and by half again below
        for kind, side in ((kind, max(own)) for kind, own in winograd.sides(layer, problem.policy).items() if own):
            points = (side + 2) ** 2 * math.prod(winograd.tiles_of(layer, side))
            operations[kind] = 2.0 * points * layer.channels * layer.shape[-1]
        least_weight = weight // 2 if may_round and not layer.blocks else weight
        return (operations, least_weight, other_bytes - min(weight, sizes[-1]))
    if isinstance(layer, Attention):
        both = 2.0 * math.prod(layer.shape[:-1]) * layer.keys * (layer.depth + layer.shape[-1])
        return ({"float32": both} | ({"bfloat16": both} if may_round else {}), 0, other_bytes)
    if isinstance(layer, Recurrent):
        products = 2.0 * math.prod(layer.shape[1:3]) * layer.columns * layer.shape[-1]
        return ({"float32": products} | ({"bfloat16": products} if may_round else {}), 0, other_bytes)
    terms = layer.depth if isinstance(layer, BatchMatmul) else 0
    terms = math.prod(layer.window.size) if isinstance(layer, Depthwise) else terms
    applied = {part for each in layers.formulas_of(layer).values() for part in formulas.parts(formulas.expanded(each))}
    steps = sum(isinstance(part, formulas.Apply) for part in applied)
    return ({"float32": float(results * (2 * terms + steps))}, 0, other_bytes)
