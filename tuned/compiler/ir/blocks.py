"""Weights of 4 or 8 bits with a scale for each block, which a graph has as the arithmetic that widens them."""

from dataclasses import replace

import numpy as np

from .formulas import Apply, Formula, Number, dense_strides
from .layers import ONE, Blocks, Matmul
from .open_sizes import is_open
from .plan import Plan
from .views import View

SMALLEST_BLOCK = 8
SPARE_COLUMNS = 128  # after the last block's scales, as a kernel reads those of a whole panel


def _factor(position: int, formula: Formula) -> Formula:
    is_scaled = isinstance(formula, Apply) and formula.operator == "multiply"
    return formula.operands[position] if isinstance(formula, Apply) and is_scaled else (formula, ONE)[position]


def _block_size(scales: np.ndarray) -> int | None:
    """The largest that divides the matrix's rows into blocks with one scale for each column. The last may be short."""
    changes = np.flatnonzero((scales[1:] != scales[:-1]).any(axis=1)) + 1
    size = int(np.gcd.reduce(changes)) if changes.size else len(scales)
    return size if size >= SMALLEST_BLOCK and (size % 2 == 0 or not changes.size) else None


def with_weight(plan: Plan, layer: Matmul, weight: View) -> Matmul | None:
    """None unless the weight is whole numbers times scales, and those of a block differ by no more than 255."""
    if is_open(*weight.shape) or not plan.follows_from_constants(weight.formula):
        return None
    whole, scales = (
        plan.worked_out(weight, lambda formula, at=at: _factor(at, formula)).reshape(-1, weight.shape[-1])  # type: ignore[misc]
        for at in (0, 1)
    )
    if not (size := _block_size(scales)) or not (np.abs(whole) <= 255).all() or (whole != np.round(whole)).any():
        return None
    starts = np.arange(0, len(whole), size)
    lows = np.minimum(np.minimum.reduceat(whole, starts), 0).astype("int16")
    highs = np.maximum.reduceat(whole, starts).astype("int16")
    if not (bits := next((each for each in (4, 8) if (highs - lows).max() < 2**each), None)):
        return None
    if highs.max() - lows.min() < 2**bits:  # one zero serves them all
        lows = np.full_like(lows, lows.min())
    numbers = (whole.astype("int16") - lows.repeat(size, axis=0)[: len(whole)]).astype("uint8")
    return replace(
        layer,
        weight=plan.weight(numbers.reshape(layer.weight_shape), ("blocks", weight)),
        blocks=Blocks(size + size % 2, bits),
        zero=_by_blocks(plan, (-lows).astype("uint8"), ("zeros", weight)),
        scale=_by_blocks(plan, scales[starts].astype("float32"), ("scales", weight)),
    )


def _by_blocks(plan: Plan, values: np.ndarray, origin: object) -> Formula:
    if values.dtype == "uint8" and (values == values.flat[0]).all():
        return Number(float(values.flat[0]))
    read = plan.weight(np.pad(values.ravel(), (0, SPARE_COLUMNS)), origin)
    return replace(read, strides=dense_strides(values.shape))
