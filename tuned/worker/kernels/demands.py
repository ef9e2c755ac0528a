"""The least work that any design of a layer does."""

import math
from collections.abc import Sequence

import numpy as np

from ...wire.tuning import Argument, Demand
from . import formulas, layers
from .layers import Attention, BatchProduct, Depthwise, Layer, Product
from .writers import winograd


def of_layer(layer: Layer, arguments: Sequence[Argument]) -> Demand:
    sizes = [math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in arguments]
    # A layer may read only a part of a tensor, so no input counts for more than the result.
    other_bytes, results = sum(min(size, sizes[-1]) for size in sizes), math.prod(layer.shape)
    if isinstance(layer, Product):
        weight, direct = sizes[layer.weight.tensor], 2.0 * results * layer.depth
        operations = {layer.weight.dtype: direct} | ({"bfloat16": direct} if layer.may_round else {})
        if layer.winograd:
            points = (layer.winograd + 2) ** 2 * math.prod(winograd.tiles_of(layer, layer.winograd))
            operations["float32"] = 2.0 * points * layer.source_shape[-1] * layer.shape[-1]
        return Demand(operations, weight // 2 if layer.may_round else weight, other_bytes - min(weight, sizes[-1]))
    if isinstance(layer, Attention):
        both = 2.0 * math.prod(layer.shape[:-1]) * layer.keys * (layer.depth + layer.shape[-1])
        return Demand({"float32": both} | ({"bfloat16": both} if layer.may_round else {}), 0, other_bytes)
    terms = layer.depth if isinstance(layer, BatchProduct) else 0
    terms = math.prod(layer.window.size) if isinstance(layer, Depthwise) else terms
    applied = {part for each in layers.formulas_of(layer).values() for part in formulas.parts(formulas.expanded(each))}
    steps = sum(isinstance(part, formulas.Apply) for part in applied)
    return Demand({"float32": float(results * (2 * terms + steps))}, 0, other_bytes)
