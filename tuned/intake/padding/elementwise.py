"""Rules for operators that work on each element alone. They carry a mask's known values to where it is applied."""

import dataclasses
import functools
from collections.abc import Callable, Iterator

import numpy as np

from .facts import Facts, Known, exactly, largest, longest
from .step import Step, rule

HIDING = 9984  # a score that is lowered by this much has no weight. It is the usual 10,000, in bfloat16.

_FUNCTIONS: dict[str, Callable[..., np.ndarray]] = {
    "Abs": np.abs,
    "Add": np.add,
    "And": np.logical_and,
    "BitwiseAnd": np.bitwise_and,
    "Cast": np.asarray,
    "Div": np.divide,
    "Equal": np.equal,
    "Exp": np.exp,
    "Greater": np.greater,
    "GreaterOrEqual": np.greater_equal,
    "IsNaN": np.isnan,
    "Less": np.less,
    "LessOrEqual": np.less_equal,
    "Log": np.log,
    "Max": np.maximum,
    "Min": np.minimum,
    "Mul": np.multiply,
    "Neg": np.negative,
    "Not": np.logical_not,
    "Or": np.logical_or,
    "Relu": lambda x: np.maximum(x, 0),
    "Sign": np.sign,
    "Sqrt": np.sqrt,
    "Sub": np.subtract,
    "Xor": np.logical_xor,
}
_KEEP_ROUGH = ("Add", "Cast", "Div", "Max", "Min", "Mul", "Neg", "Sub")
_OTHERS = """Acos Acosh Asin Asinh Atan Atanh BitShift BitwiseNot BitwiseOr BitwiseXor Ceil Cos Cosh Elu Erf Floor
HardSigmoid HardSwish LeakyRelu Mod Pow Reciprocal Round Selu Sigmoid Sin Sinh Softsign Swish Tan Tanh"""


@rule(*_FUNCTIONS, *_OTHERS.split(), "Where")
def elementwise(step: Step) -> Facts:
    operator = step.node.op_type
    operands = [each.known for each in step.inputs]
    candidates = _selected(*operands) if operator == "Where" else _computed(operator, operands, step.dtype)
    known = longest([dataclasses.replace(each, value=np.asarray(each.value, step.dtype)) for each in candidates])
    is_flag = operator == "Cast" and step.inputs[0].is_flag
    return Facts(largest(each.needs for each in step.inputs), known, is_flag)


def _computed(operator: str, operands: list[Known], dtype: np.dtype) -> Iterator[Known]:
    if operator in _FUNCTIONS and all(each.until.any() for each in operands):
        until = functools.reduce(np.minimum, (each.until for each in operands))
        is_rough = largest(each.is_rough for each in operands)
        known = Known(until, _FUNCTIONS[operator](*(each.value.astype(_wide(each)) for each in operands)), is_rough)
        yield known if operator in _KEEP_ROUGH and dtype.kind == "f" else known.where(~is_rough)
    for position, each in enumerate(operands):  # what one operand settles alone
        if not each.until.any():
            continue
        if operator in ("Mul", "And", "BitwiseAnd") or (operator == "Div" and not position):
            yield exactly(np.array(0), each.until_equal(0))
        elif operator == "Or":
            yield exactly(np.array(1), each.until_equal(1))
        elif operator in ("Add", "Sub") and dtype.kind == "f":
            value = -each.value if operator == "Sub" and position else each.value
            yield Known(each.until, value, np.array(True)).where(np.abs(value) >= HIDING)
        elif operator == "Exp":
            yield exactly(np.array(0), each.until).where(each.value <= -HIDING)


def _wide(known: Known) -> np.dtype:
    """numpy has no arithmetic for booleans."""
    return np.promote_types(known.value.dtype, "int8")


def _selected(condition: Known, chosen: Known, otherwise: Known) -> Iterator[Known]:
    for value, branch in ((1, chosen), (0, otherwise)):
        yield dataclasses.replace(branch, until=np.minimum(branch.until, condition.until_equal(value)))
    either = Known(np.minimum(chosen.until, otherwise.until), chosen.value, chosen.is_rough | otherwise.is_rough)
    yield either.where(chosen.value == otherwise.value)
    for sign, nearer in ((-1, np.maximum), (1, np.minimum)):  # two masks may hide a score with different numbers
        value = nearer(chosen.value, otherwise.value)
        yield Known(either.until, value, np.array(True)).where(sign * value.astype("float64") >= HIDING)
