"""How far rounding alone moves a model's outputs, which is how closely two right implementations can agree.

Float64 shows only the error that the framework happened to make. Another order of a sum may break a tie the other way,
or move a quantized value by a step that the framework did not. So the model is also run twice with the last bits
of each inexact operator nudged, in opposite directions.
"""

import contextlib
import dataclasses
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ..wire import ways
from ..wire.intake import MeasureRounding
from ..worker.measure import references
from ..worker.measure.compare import MEAN_MULTIPLE, TOLERANCE, Allowance, allowance_between
from ..worker.measure.references import Reference
from . import onnx_exact, onnx_file, onnx_graph
from .allowances import nudged, widened
from .onnx_nodes import NodeByNode, Step, holds_floats

# In last bits.
NUDGE = 4
HOSTILE_NUDGE = 8
QUANTIZED_NUDGE = 64  # so that every value which a build rounds the other way is rounded both ways here
WINOGRAD = 8  # times the nudge, for a convolution of hostile values
# A quantized model's nudged runs differ as much as any two can, so a mean over this many values needs no multiple.
STEADY_MEAN = 100
MOST_PAIRS = 3  # of runs, for one input
SENSITIVE = 0.25  # of the tolerance: an output that is allowed more than this gets more than one pair

_MOVES = onnx_graph.KEEPS_VALUES | {"Concat", "Split", "Tile", "Pad", "Where", "Trilu", "Gather", "GatherElements"}
_ARITHMETIC = {"Add", "Sub", "Mul", "Div", "Neg", "Abs", "Sqrt"}
_TESTS = {"IsNaN", "IsInf", "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"}
_SELECTIONS = {"Relu", "Clip", "Max", "Min", "ReduceMax", "ReduceMin", "ArgMax", "ArgMin"}
_STEPS = {"Floor", "Ceil", "Round", "Sign", "Mod", "Range", "NonZero", "OneHot", "MaxPool", "GlobalMaxPool"}
_SUMS_AND_CURVES = {"ReduceSum", "ReduceMean", "Exp", "Tanh", "Sigmoid", "Softmax"}
# Every right implementation of these gives the same bits.
_EXACT = _MOVES | _ARITHMETIC | _TESTS | _SELECTIONS | _STEPS | {"GatherND", "ScatterND", "ScatterElements"}
# And of these, NaN in the same places. ONNX Runtime drops some in the others, and Winograd spreads them.
_AGREE_ON_NAN = _MOVES | _ARITHMETIC | _TESTS | _SUMS_AND_CURVES | {"MatMul", "Gemm"}
_AGREE_ON_INFINITY = _MOVES | _ARITHMETIC | _TESTS | _SUMS_AND_CURVES | _SELECTIONS
_OVERFLOW_ALIKE = {"Log", "Pow", "Reciprocal"}
_NO_RULE_FOR_NAN = {
    "LRN",
    "Sign",
}  # ONNX Runtime spreads it to every later channel, and torch's sign of it is 0
_ORDER_TIES_FREELY = {"TopK", "NonMaxSuppression"}
_TAKE_FILLS = {"Softmax", "LogSoftmax"}  # a last bit of -1e9 is more than any score


def measure(order: MeasureRounding) -> None:
    folder = Path(order.folder)
    place = folder / references.HOSTILE if order.of_hostile else folder
    model = Path(order.model_folder or folder) / ways.AS_EXPORTED
    known = measured(model, order.input_names, references.load(place), order.threads)
    references.save_allowances(place, known)


def measured(path: Path, names: list[str], known: list[Reference], threads: int) -> list[Reference]:
    """The references of an ONNX file, with allowances for what rounding does to their outputs."""
    model = onnx_file.read(path)
    onnx_exact.apply(model)
    least = QUANTIZED_NUDGE if onnx_graph.is_quantized(model) else NUDGE
    runs = _Nudged(model, names, threads)
    return [_with_pairs(runs, each, max(least, HOSTILE_NUDGE if each.hostility else 0)) for each in known]


def _with_pairs(runs: "_Nudged", reference: Reference, nudge: float) -> Reference:
    """A sensitive model's error often comes from one place in it, so one pair of runs may miss most of it by chance."""
    for seed in range(MOST_PAIRS):
        found = [Allowance(only_nan=bool(reference.hostility))] * len(reference.outputs)
        with contextlib.suppress(Exception):  # nudged, it may fail where the framework did not
            found = _allowances(runs, reference, nudge, seed)
        reference = widened(reference, found)
        if not any(map(_is_sensitive, found, reference.allowances, reference.outputs)):
            break
    return reference


def _is_sensitive(found: Allowance, allowed: Allowance, output: np.ndarray) -> bool:
    is_judged = not (allowed.only_nan or allowed.anything) and np.isfinite(allowed.worst)
    return bool(is_judged and found.worst > SENSITIVE * TOLERANCE.get(output.dtype.name, 0))


def _allowances(runs: "_Nudged", reference: Reference, nudge: float, seed: int) -> list[Allowance]:
    is_finite = all(np.isfinite(each).all() for each in (*reference.outputs, *(reference.exact or ())))
    # NaN that only the export makes of a mask is the very fault to find.
    follows_nan = bool(reference.hostility) and not (reference.is_of_masks and is_finite)
    up, down = (runs.nudged_by(each, seed, reference, follows_nan) for each in (nudge, -nudge))
    found = []
    for number, (name, own) in enumerate(zip(runs.output_names, reference.outputs, strict=True)):
        one = up[number]
        allowance = allowance_between(one, down[number], reference.allowances[number].least_size)
        if nudge == QUANTIZED_NUDGE and own.size >= STEADY_MEAN:
            allowance = dataclasses.replace(allowance, mean=allowance.mean / MEAN_MULTIPLE)
        overflows = follows_nan and not np.array_equal(np.isfinite(one).ravel(), np.isfinite(own).ravel())
        is_unsure = allowance.only_nan or overflows or name in runs.unsure
        only_nan = bool(reference.hostility) and is_unsure
        found.append(dataclasses.replace(allowance, only_nan=only_nan, anything=name in runs.undefined))
    return found


class _Nudged(NodeByNode):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.unsure: set[str] = set()  # the values of which only NaN is determined
        self.undefined: set[str] = set()  # and those of which nothing is
        self._nudge = 0.0
        self._seed = 0
        self._is_hostile = False
        self._follows_nan = False

    def nudged_by(self, nudge: float, seed: int, reference: Reference, follows_nan: bool) -> list[np.ndarray]:
        self.unsure = set()
        self.undefined = set()
        self._nudge = nudge
        self._seed = seed
        self._is_hostile = bool(reference.hostility)
        self._follows_nan = follows_nan
        return self(reference.inputs)

    def apply(self, step: Step, arguments: list[Any]) -> list[Any]:
        results = self.as_written(step, arguments) if step.operator in _EXACT else self._inexact(step, arguments)
        if self._is_hostile:
            self._follow(step, arguments, results)
        return results

    def alias(self, name: str, source: str) -> None:
        for names in (self.unsure, self.undefined):
            if source in names:
                names.add(name)

    def _inexact(self, step: Step, arguments: list[Any]) -> list[Any]:
        """The error of a sum is that of its terms, however much of them cancels, so an argument is nudged too."""
        is_winograd = self._is_hostile and "Conv" in step.operator and abs(self._nudge) < QUANTIZED_NUDGE
        nudge = self._nudge * (WINOGRAD if is_winograd else 1)
        seed = zlib.crc32(step.writes[0].encode(), self._seed)
        first = next((at for at, each in enumerate(arguments) if holds_floats(each)), None)
        if first is not None and step.operator not in _TAKE_FILLS:
            arguments = [nudged(each, nudge, seed) if at == first else each for at, each in enumerate(arguments)]
        results = self.as_written(step, arguments)
        return [nudged(each, nudge, seed // 2) if holds_floats(each) else each for each in results]

    def _follow(self, step: Step, arguments: list[Any], results: list[Any]) -> None:
        """Notes what a hostile input leaves of a step's results to judge."""
        operator = step.operator
        is_discrete = not all(map(holds_floats, results))
        is_plain = operator in _AGREE_ON_NAN & _AGREE_ON_INFINITY and not (operator == "Cast" and is_discrete)
        odd = _not_finite(arguments) if self._follows_nan and not is_plain else []
        is_unsure = (
            operator in _ORDER_TIES_FREELY
            or not self.unsure.isdisjoint(step.reads)
            or (operator == "Cast" and bool(odd))
            or (operator not in _AGREE_ON_INFINITY and any(np.isinf(each).any() for each in odd))
            or (operator not in _AGREE_ON_NAN and any(np.isnan(each).any() for each in odd))
        )
        if is_unsure:
            self.unsure.update(step.writes)
        # Only the framework's formula may have overflowed, and an unsure choice may pass a NaN over.
        may_overflow = self._follows_nan and not (is_plain or odd or operator in _OVERFLOW_ALIKE)
        if (
            (may_overflow and _not_finite(results))
            or (is_unsure and is_discrete)
            or (odd and (operator in _NO_RULE_FOR_NAN or _interpolates(step)))
            or not self.undefined.isdisjoint(step.reads)
        ):
            self.undefined.update(step.writes)


def _interpolates(step: Step) -> bool:
    """Implementations differ on whether a neighbour of weight 0 is read, and so on whether its NaN spreads."""
    is_resizing = step.operator in ("Resize", "Upsample")
    return is_resizing and any(each.name == "mode" and each.s != b"nearest" for each in step.node.attribute)


def _not_finite(values: list[Any]) -> list[np.ndarray]:
    return [each for each in values if holds_floats(each) and not np.isfinite(each).all()]
