"""What formulas and layers compute, in numpy. Constants are folded with it, and back ends are tested against it."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from . import formulas
from .formulas import IDENTITIES, Apply, Formula, Number, Read, Reduce, Result
from .layers import Attention, BatchMatmul, Columns, Concat, Depthwise, Layer, Lookup, Matmul, Rows, Window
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
        assert isinstance(part, Apply)
        function = _FUNCTIONS.get(part.operator) or getattr(np, part.operator)
        return np.asarray(function(*(value(each).astype(dtype, copy=False) for each in part.operands)), dtype)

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
    if isinstance(layer, Lookup):
        table = value(layer.weight, (1, 1, layer.shape[-1], layer.columns))[0, 0].T
        return np.ravel(table.take(value(layer.index, layer.shape[:-1]).astype("int64"), 0, mode="clip"))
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
    else:
        result = _product(layer, value)
    return value(layer.epilogue, layer.shape, result).ravel()


def _product(layer: Matmul, value: Callable[[Formula, Shape], np.ndarray]) -> np.ndarray:
    channels = layer.source_shape[-1] // layer.groups
    size = layer.window.size if layer.window else (1, 1)
    weights = value(layer.weight, (*size, channels, layer.shape[-1])).reshape(*size, channels, layer.groups, -1)
    source = value(layer.source, layer.source_shape)
    taps = (
        _taps(source, layer.window, layer.shape, float(value(layer.padding, ())))
        if layer.window
        else [((0, 0), source)]
    )
    terms = (
        np.einsum("rgc,cgn->rgn", pixels.reshape(-1, layer.groups, channels), weights[tap]) for tap, pixels in taps
    )
    return np.asarray(sum(terms)).reshape(layer.shape)


def _taps(image: np.ndarray, window: Window, shape: Shape, padding: float) -> Iterator[tuple[Shape, np.ndarray]]:
    """Each tap of the window, with the pixels that it reads for all of the results."""
    margins = [(window.before[axis], window.reach(axis, shape[axis + 1])) for axis in (0, 1)]
    padded = np.pad(image, [(0, 0), *margins, (0, 0)], constant_values=padding)
    for tap in itertools.product(*map(range, window.size)):
        down, across = (
            tap[axis] * window.dilation[axis] + window.stride[axis] * np.arange(shape[axis + 1]) for axis in (0, 1)
        )
        yield tap, padded[:, down][:, :, across]
