"""The arithmetic between a quantized model's products, which scales whole numbers and rounds them again.

As in any runtime for such models, the scales are multiplied out beforehand. A value that lies halfway between two
steps may then round to the other one.
"""

from dataclasses import replace

import numpy as np

from . import formulas, layers
from .formulas import ROUNDINGS, Apply, Formula, Number, Read, Result
from .layers import BatchMatmul, Depthwise, Layer, Matmul, Rows
from .plan import Plan, Step
from .quantized import BYTE_RANGES
from .views import View

LONGEST_FORMULA = 600  # parts, with the repeated ones

_Terms = dict[Formula | None, np.ndarray]  # a sum: each term's factor for each column, and under None the constant


def inline_steps(plan: Plan) -> None:
    """A tensor of bytes that only one elementwise layer reads is worked out there, so both can be one epilogue."""
    readers = plan.readers()
    for step in filter(_is_elementwise, reversed(plan.layer_steps)):
        while step in plan.steps and (maker := _inline_one(plan, step, readers)):
            plan.steps.remove(maker)
            readers = plan.readers()


def _is_elementwise(step: Step) -> bool:
    return isinstance(step.layer, Rows) and not formulas.has_reduction(step.layer.formula)


def _inline_one(plan: Plan, step: Step, readers: dict[int, list[Step]]) -> Step | None:
    """Gives the step that is no longer needed. A layer can be the epilogue of only one other."""
    layer = step.layer
    assert isinstance(layer, Rows)
    for tensor in sorted(step.inputs, reverse=True):
        maker = plan.makers.get(tensor)
        if not (maker and readers[tensor] == [step] and (made := _as_stored(plan, maker))):
            continue
        if not (both := _inlined(View(layer.shape, layer.formula), tensor, made)):
            continue
        is_short = sum(1 for _ in formulas.parts(both.formula)) <= LONGEST_FORMULA
        if is_short and sum(map(plan.is_unfinished, formulas.reads(both.formula))) <= 1:
            step.layer = Rows(both.shape, both.formula)
            return maker
    return None


def _inlined(reader: View, tensor: int, made: View) -> View | None:
    """With `made` in the place of the tensor, if it reads all of that in order. One takes the other's shape."""
    first, *others = (read for read in formulas.reads(reader.formula) if read.tensor == tensor)
    if others or not reader.is_dense(first) or reader.size != made.size:
        return None
    for shape in (reader.shape, made.shape):
        if (outer := reader.reshaped(shape)) and (inner := made.reshaped(shape)):
            break
    else:
        return None
    return View(
        shape, formulas.with_reads(outer.formula, lambda read: inner.formula if read.tensor == tensor else read)
    )


def _as_stored(plan: Plan, step: Step) -> View | None:
    """Its formula, if storing that as bytes changes no value: they are whole, within the type's range, and not NaN."""
    if not (isinstance(layer := step.layer, Rows) and _is_elementwise(step)):
        return None
    limits = BYTE_RANGES.get(plan.tensors[step.output].dtype)
    own = _whole_range(layer.formula)
    fits = limits and own and limits[0] <= own[0] and own[1] <= limits[1]
    return View(layer.shape, layer.formula) if fits and _is_never_nan(plan, layer.formula) else None


def _whole_range(formula: Formula) -> tuple[float, float] | None:
    """None unless its values are whole numbers."""
    if isinstance(formula, Number):
        return (formula.value, formula.value) if formula.value.is_integer() else None
    if not isinstance(formula, Apply):
        return BYTE_RANGES.get(formula.dtype) if isinstance(formula, Read) else None
    if formula.operator in ROUNDINGS:
        return _whole_range(formula.operands[0]) or (-np.inf, np.inf)
    if formula.operator not in ("add", "maximum", "minimum"):
        return None
    left, right = map(_whole_range, formula.operands)
    combine = getattr(np, formula.operator)
    return (combine(left[0], right[0]), combine(left[1], right[1])) if left and right else None


def _is_never_nan(plan: Plan, formula: Formula) -> bool:
    def is_safe(part: Formula) -> bool:
        if isinstance(part, Read):
            maker = plan.makers.get(part.tensor)
            return part.dtype in BYTE_RANGES or plan.is_constant(part) or bool(maker and _reads_bytes(maker.layer))
        if isinstance(part, Apply) and part.operator == "divide":
            return plan.is_constant(part.operands[1])
        return not isinstance(part, Apply) or part.operator not in ("sqrt", "exp")

    return all(map(is_safe, formulas.parts(formula)))


def _reads_bytes(layer: Layer) -> bool:
    """Whether it slides a window over a quantized tensor, or multiplies one."""
    if isinstance(layer, BatchMatmul):
        return layer.is_whole
    reads = formulas.reads(layer.source) if isinstance(layer, Matmul | Depthwise) else []
    return bool(reads) and all(read.dtype in BYTE_RANGES for read in reads)


def fold_scales(plan: Plan) -> None:
    """In the epilogues of layers that read bytes, each value to be rounded takes one multiplication for each term."""
    for step in plan.layer_steps:
        if layers.has_epilogue(layer := step.layer) and _reads_bytes(layer):
            step.layer = replace(layer, epilogue=_Folder(plan, layer.shape).folded(layer.epilogue))


class _Folder:
    def __init__(self, plan: Plan, shape: tuple[int, ...]) -> None:
        self._plan = plan
        self._shape = shape
        self._done: dict[Formula, Formula] = {}  # so that a part which comes twice stays one

    def folded(self, formula: Formula) -> Formula:
        if not isinstance(formula, Apply):
            return formula
        if formula not in self._done:
            operands = tuple(map(self.folded, formula.operands))
            if formula.operator in ROUNDINGS and _whole_range(operands[0]):
                self._done[formula] = operands[0]
            elif formula.operator == "round":
                self._done[formula] = formulas.apply("round", self._multiplied_out(operands[0]))
            else:
                self._done[formula] = Apply(formula.operator, operands)
        return self._done[formula]

    def _multiplied_out(self, formula: Formula) -> Formula:
        with np.errstate(all="ignore"):
            terms = {term: factors.astype("float32") for term, factors in self._terms(formula).items()}
        if not all(np.isfinite(each).all() for each in terms.values()):
            return formula
        constant = terms.pop(None, np.zeros(1, "float32"))
        products = [
            term if (own == 1).all() else formulas.apply("multiply", term, self._row(own))
            for term, own in terms.items()
            if term
        ]
        total, *others = [*products, *([self._row(constant)] if constant.any() or not products else [])]
        for other in others:
            total = formulas.apply("add", total, other)
        return total

    def _row(self, factors: np.ndarray) -> Formula:
        return self._plan.constant(factors).broadcast(self._shape).formula

    def _terms(self, formula: Formula) -> _Terms:
        reads = formulas.reads(formula)
        varies = Result() in formulas.parts(formula) or any(any(read.strides[:-1]) for read in reads)
        if not varies and self._plan.is_constant(formula):
            columns = self._shape[-1] if any(read.strides[-1] for read in reads) else 1
            row = View((*[1] * (len(self._shape) - 1), columns), formula)
            return {None: self._plan.array(row).ravel().astype("float64")}
        if isinstance(formula, Apply) and formula.operator in ("add", "subtract", "multiply", "divide"):
            left, right = map(self._terms, formula.operands)
            combine = getattr(np, formula.operator)
            if formula.operator in ("add", "subtract"):
                return {term: combine(left.get(term, 0), right.get(term, 0)) for term in left | right}
            if formula.operator == "multiply" and left.keys() == {None}:
                left, right = right, left
            if right.keys() == {None}:
                return {term: combine(factors, right[None]) for term, factors in left.items()}
        return {formula: np.ones(1)}
