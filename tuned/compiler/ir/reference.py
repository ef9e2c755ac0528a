"""What formulas and layers compute, in numpy. Constants are folded with it, and back ends are tested against it."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from . import cells, formulas
from .formulas import IDENTITIES, Apply, Formula, Joined, Number, Read, Reduce, Result
from .layers import (
    Attention,
    BatchMatmul,
    Columns,
    Concat,
    Depthwise,
    Layer,
    Lookup,
    Matmul,
    Planes,
    Recurrent,
    Resize,
    Rows,
    Window,
)
from .sizes import Shape

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "erf": np.vectorize(math.erf),
    "where": lambda condition, x, y: np.where(condition != 0, x, y),
}
_REDUCERS: dict[str, Callable[..., Any]] = {"add": np.sum, "mean": np.mean, "maximum": np.max, "minimum": np.min}


def evaluated(
    formula: Formula,
    shape: Shape,
    array_of: Callable[[int], np.ndarray],
    dtype: str = "float32",
    result: np.ndarray | None = None,
) -> np.ndarray:
    """Works a formula out in that type. A mere read keeps its own type, and is not copied."""

    def value(part: Formula) -> np.ndarray:
        if isinstance(part, Number):
            return np.array(part.value, dtype)
        if isinstance(part, Result):
            return np.asarray(result)
        if isinstance(part, Read):
            flat = array_of(part.tensor).reshape(-1)
            bits = flat[part.offset :].view(f"u{flat.itemsize}")  # as_strided does not know bfloat16
            strides = [stride * flat.itemsize for stride in part.strides]
            return np.lib.stride_tricks.as_strided(bits, shape, strides, writeable=False).view(flat.dtype)
        if isinstance(part, Reduce):
            row = evaluated(part.operand, (*shape[:-1], part.length), array_of, dtype, result).astype(dtype)
            return np.asarray(_REDUCERS[part.operator](row, -1, keepdims=True))
        if isinstance(part, Joined):
            return np.concatenate([evaluated(*each, array_of, dtype) for each in formulas.pieces(part, shape)], -1)
        assert isinstance(part, Apply)
        operands = (value(each).astype(dtype, copy=False) for each in part.operands)
        return _applied(part.operator, *operands).astype(dtype, copy=False)

    with np.errstate(all="ignore"):
        return np.broadcast_to(value(formulas.expanded(formula)), shape)


def output_of(layer: Layer, inputs: Sequence[np.ndarray]) -> np.ndarray:
    """The layer's output in float64, as one row in the order in which it is stored."""

    def value(formula: Formula, shape: Shape, result: np.ndarray | None = None) -> np.ndarray:
        return evaluated(formula, shape, inputs.__getitem__, "float64", result).astype("float64")

    batch = layer.shape[:-2]
    if isinstance(layer, Rows):
        return value(layer.formula, layer.shape).ravel()
    if isinstance(layer, Concat):
        return np.concatenate(list(map(value, layer.parts, layer.shapes)), layer.axis).ravel()
    if isinstance(layer, Recurrent):
        return _states(layer, value).ravel()
    if isinstance(layer, Attention):
        keys, values = (np.concatenate([value(*each) for each in layer.pieces(name)], -2) for name in ("key", "value"))
        products = value(layer.query, (*layer.shape[:-1], layer.depth)) @ keys.swapaxes(-1, -2)
        attended = value(layer.shares, products.shape, products) @ values
        return np.ravel(attended.transpose(np.argsort(layer.strides)[::-1]))
    if isinstance(layer, Columns):
        source = value(layer.source, (*layer.shape[:-1], layer.length, layer.shape[-1]))
        result = _REDUCERS[layer.operator](source, -2)
    elif isinstance(layer, BatchMatmul):
        left = value(layer.left, (*layer.shape[:-1], layer.depth))
        result = left @ value(layer.right, (*batch, layer.depth, layer.shape[-1]))
    elif isinstance(layer, Depthwise):
        weights = value(layer.weight or Number(1.0), (*layer.window.size, layer.shape[-1]))
        taps = _taps(value(layer.source, layer.source_shape), layer.window, layer.shape, IDENTITIES[layer.operator])
        result = functools.reduce(getattr(np, layer.operator), (pixels * weights[tap] for tap, pixels in taps))
    elif isinstance(layer, Lookup):
        shape = layer.columns, layer.shape[-1]
        table = value(layer.weight, shape) if layer.by_rows else value(layer.weight, (1, 1, *shape[::-1]))[0, 0].T
        result = table.take(value(layer.index, layer.shape[:-1]).astype("int64"), 0, mode="clip")
    elif isinstance(layer, Resize):
        result = functools.reduce(functools.partial(_resized, layer), (1, 0), value(layer.source, layer.source_shape))
    else:
        result = _product(layer, value)
    return value(layer.epilogue, layer.shape, result).ravel()


def _product(layer: Matmul, value: Callable[[Formula, Shape], np.ndarray]) -> np.ndarray:
    channels = layer.channels
    weights = value(layer.weight, layer.weight_shape).reshape(layer.depth, -1)
    if blocks := layer.blocks:
        zeros, scales = (
            value(each, layer.scale_shape)[np.arange(layer.depth) // blocks.size] for each in (layer.zero, layer.scale)
        )
        weights = (weights % 2**blocks.bits - zeros) * scales
    weights = weights.reshape(*layer.weight_shape[:3], layer.groups, -1)
    source = value(layer.source, layer.source_shape)
    padding = float(value(layer.padding, ()))
    if layer.planes:
        source = _planes_as_channels(source, layer, layer.planes, padding)
    taps = _taps(source, layer.window, layer.shape, padding) if layer.window else [((0, 0), source)]
    terms = (
        np.einsum("rgc,cgn->rgn", pixels.reshape(-1, layer.groups, channels), weights[tap]) for tap, pixels in taps
    )
    return np.asarray(sum(terms)).reshape(layer.shape)


def _states(layer: Recurrent, value: Callable[[Formula, Shape], np.ndarray]) -> np.ndarray:
    _, steps, batch, ways, hidden = layer.shape
    given = value(layer.given, (steps, batch, layer.columns)).reshape(steps, batch, ways, -1, hidden)
    weights = value(layer.weight, (1, 1, hidden, layer.columns)).reshape(hidden, ways, -1, hidden) / layer.gain
    bias = value(layer.bias, (layer.columns,)).reshape(ways, -1, 1, hidden)
    result = np.empty(layer.shape)
    for way, runs_backwards in enumerate(layer.runs_backwards):
        states = [value(each, layer.shape[2:])[:, way] for each in layer.first_states]
        for step in range(steps)[:: -1 if runs_backwards else 1]:
            recalled = np.einsum("bh,hgu->gbu", states[0], weights[:, way]) + bias[way]
            states = cells.step(layer.cell, _applied, list(given[step, :, way].swapaxes(0, 1)), list(recalled), states)
            result[:, step, :, way] = states
    return result


def _applied(operator: str, *operands: np.ndarray) -> np.ndarray:
    return np.asarray((_FUNCTIONS.get(operator) or getattr(np, operator))(*operands))


def _planes_as_channels(source: np.ndarray, layer: Matmul, planes: Planes, padding: float) -> np.ndarray:
    volumes, places = planes.under(np.arange(layer.shape[0])[:, None], np.arange(planes.size))
    under = source[volumes * planes.given + places.clip(0, planes.given - 1)]
    under[(places < 0) | (places >= planes.given)] = padding
    by_groups = under.reshape(*under.shape[:-1], layer.groups, -1)
    return np.reshape(by_groups.transpose(0, 2, 3, 4, 1, 5), (layer.shape[0], *source.shape[1:3], -1))


def _resized(layer: Resize, image: np.ndarray, axis: int) -> np.ndarray:
    numerators, denominator = layer.position(axis, np.arange(layer.shape[axis + 1]))
    first, rest = divmod(numerators.clip(0), denominator)
    nearness = (rest / denominator).reshape(-1, *[1] * (2 - axis))
    return np.asarray(
        image.take(first, axis + 1) * (1 - nearness) + image.take(first + 1, axis + 1, mode="clip") * nearness
    )


def _taps(image: np.ndarray, window: Window, shape: Shape, padding: float) -> Iterator[tuple[Shape, np.ndarray]]:
    """Each tap of the window, with the pixels that it reads for all of the results."""
    margins = [(window.before[axis], window.reach(axis, shape[axis + 1])) for axis in (0, 1)]
    padded = np.pad(image, [(0, 0), *margins, (0, 0)], constant_values=padding)
    for tap in itertools.product(*map(range, window.size)):
        down, across = (
            tap[axis] * window.dilation[axis] + window.stride[axis] * np.arange(shape[axis + 1]) for axis in (0, 1)
        )
        yield tap, padded[:, down][:, :, across]
