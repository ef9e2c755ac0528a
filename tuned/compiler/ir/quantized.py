"""Quantized tensors, which a graph has as arithmetic on floats, and the products that multiply their whole numbers."""

from dataclasses import dataclass, replace

import numpy as np

from . import arithmetic, formulas
from .arithmetic import applied
from .formulas import Apply, Formula, Number, Read
from .layers import ZERO, BatchMatmul, Matmul
from .open_sizes import greatest, is_open
from .plan import MAX_FOLDED_BYTES, Plan
from .sizes import Shape
from .views import View

BYTE_RANGES = {"int8": (-128, 127), "uint8": (0, 255)}
MOST_TERMS = 2**31 // 255**2  # of a sum of 32 bits


@dataclass(frozen=True)
class Quantized:
    """(whole - zero) * scale"""

    whole: Read
    zero: Formula
    scale: Formula

    @property
    def centred(self) -> Formula:
        return self.whole if self.zero == ZERO else formulas.apply("subtract", self.whole, self.zero)

    @property
    def has_whole_zero(self) -> bool:
        """Whether that is one of the values of the tensor's own type."""
        low, high = BYTE_RANGES[self.whole.dtype]
        if isinstance(self.zero, Number):
            return self.zero.value.is_integer() and low <= self.zero.value <= high
        return isinstance(self.zero, Read) and self.zero.dtype == self.whole.dtype

    def real(self, plan: Plan, numbers: View) -> View:
        """What other whole numbers stand for, if the zero and the scale are the same for all."""
        return applied(plan, "multiply", applied(plan, "subtract", numbers, _scalar(self.zero)), _scalar(self.scale))


def _parsed(formula: Formula) -> Quantized | None:
    terms: dict[str, Formula] = {"multiply": Number(1.0), "subtract": ZERO}
    for operator in terms:
        if isinstance(formula, Apply) and formula.operator == operator:
            formula, terms[operator] = formula.operands
    if isinstance(formula, Read) and formula.dtype in BYTE_RANGES:
        return Quantized(formula, terms["subtract"], terms["multiply"])
    return None


def uniform(view: View) -> Quantized | None:
    """If it is a quantized tensor with one zero and one scale."""
    if not (parsed := _parsed(view.formula)):
        return None
    varies = any(any(read.strides) for each in (parsed.zero, parsed.scale) for read in formulas.reads(each))
    return None if varies else parsed


def _scalar(formula: Formula) -> View:
    return View((), formulas.with_reads(formula, lambda read: replace(read, strides=())))


def _fit_bytes(exact: np.ndarray) -> np.ndarray:
    """For each column, whether it holds only signed bytes."""
    whole = np.round(exact)
    fits: np.ndarray = (np.isclose(exact, whole, rtol=1e-5, atol=0) & (whole >= -128) & (whole <= 127)).all(axis=0)
    return fits


def _scales_of(floats: np.ndarray) -> np.ndarray:
    """The normal form folds a small weight to floats. The largest of each column is then some multiple of its scale."""
    scales = np.ones(floats.shape[-1], "float32")
    largest = np.abs(floats).max(axis=0)
    unsettled = np.flatnonzero(~_fit_bytes(floats))
    for multiple in (127, 128, *(range(126, 0, -1) if floats.size <= MAX_FOLDED_BYTES else ())):
        scales[unsettled] = largest[unsettled] / multiple
        unsettled = unsettled[~_fit_bytes(floats[:, unsettled] / scales[unsettled])]
    return scales


def _whole_weights(plan: Plan, weight: View) -> tuple[np.ndarray, np.ndarray] | None:
    """As a matrix of signed bytes, and a scale for each column."""

    def matrix(formula: Formula) -> np.ndarray:
        return plan.array(View(weight.shape, formula)).reshape(-1, weight.shape[-1]).astype("float32")

    with np.errstate(all="ignore"):
        if not (given := _parsed(weight.formula)):
            scales = _scales_of(floats := matrix(weight.formula))
            exact = floats / scales
        elif any(any(read.strides[:-1]) for read in formulas.reads(given.scale)):
            return None
        else:
            scales = plan.array(View((*[1] * (weight.rank - 1), weight.shape[-1]), given.scale)).ravel()
            exact = matrix(given.centred)
        return (np.round(exact), scales.astype("float32")) if _fit_bytes(exact).all() else None


def product(plan: Plan, layer: Matmul, source: View, weight: View) -> View | None:
    """If the source has one zero and one scale, and the weight a scale for each column and 8 bits around its zero."""
    if not (ours := uniform(source)) or is_open(*weight.shape) or not plan.is_constant(weight.formula):
        return None
    if layer.window and isinstance(ours.zero, Number) and not ours.has_whole_zero:  # no byte could be the padding
        return None
    if not (whole := _whole_weights(plan, weight)):
        return None
    centred, scales = whole
    shift = 128 if ours.whole.dtype == "int8" else 0
    zero = applied(plan, "add", _scalar(ours.zero), shift)
    layer = replace(
        layer,
        source=formulas.apply("add", ours.whole, shift) if shift else ours.whole,
        weight=plan.weight(centred.astype("int8").reshape(layer.weight_shape), ("int8", weight)),
        padding=zero.formula if layer.window else ZERO,
    )
    sums = plan.constant(centred.sum(axis=0, dtype="float32"))
    excess = applied(plan, "multiply", *(arithmetic.broadcast(plan, each, layer.shape) for each in (zero, sums)))
    result = applied(plan, "subtract", plan.computed(layer, layer.shape), excess)
    return applied(plan, "multiply", applied(plan, "multiply", result, plan.constant(scales)), _scalar(ours.scale))


def batch_product(plan: Plan, left: View, right: View, shape: Shape) -> View | None:
    """Of two quantized tensors that are known only at run time."""
    depth = left.shape[-1]
    first = uniform(left.broadcast((*shape[:-1], depth)))
    second = uniform(right.broadcast((*shape[:-2], depth, shape[-1])))
    if not (first and second and first.has_whole_zero and second.has_whole_zero) or greatest(depth) > MOST_TERMS:
        return None
    if first.whole.strides[-1] != 1:
        return None
    result = plan.computed(BatchMatmul(shape, depth, first.centred, second.centred, is_whole=True), shape)
    return applied(plan, "multiply", applied(plan, "multiply", result, _scalar(first.scale)), _scalar(second.scale))
