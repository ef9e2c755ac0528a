"""Converters from the normal form to Relay, where TVM 0.19's own are wrong or slow.

Its reductions read only the first of their axes, its shift takes no signed numbers, its TopK fails on the smallest,
and its Round makes NaN of infinity. The others here it writes for shapes that come at run time, and then compiles a
kernel to fold each piece of that arithmetic.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from tvm import relay, topi
from tvm.topi.x86.math_alter_op import _erf_legalize

from ...compiler.frontends.relay.rounding import nearest_even


@topi.math.erf_legalize.register("cpu", override=True)
def _erf(attributes: Any, inputs: Any, types: Any) -> Any:
    """TVM 0.19 computes every erf in float32 on a CPU, even one of float64."""
    return None if types[0].dtype == "float64" else _erf_legalize(attributes, inputs, types)


def _listed(constant: Any) -> list[int]:
    return [int(each) for each in constant.data.numpy().ravel()]


def _shape(operand: Any) -> list[int]:
    known = operand.data if isinstance(operand, relay.Constant) else operand.type_annotation
    return [int(size) for size in known.shape]


def _reduce(operator: Callable[..., Any], inputs: Any, attributes: dict[str, Any]) -> Any:
    return operator(inputs[0], _listed(inputs[1]), bool(attributes["keepdims"]))


def _slice(inputs: Any, _: dict[str, Any]) -> Any:
    starts, ends, axes, steps = (_listed(inputs[at]) for at in range(1, 5))
    return relay.strided_slice(inputs[0], starts, ends, steps, axes)


def _gather(inputs: Any, attributes: dict[str, Any]) -> Any:
    """The normal form has no constant index that counts from the end."""
    mode = "fast" if isinstance(inputs[1], relay.Constant) else "wrap"
    return relay.take(inputs[0], inputs[1], attributes.get("axis", 0), mode=mode)


def _shift(inputs: Any, attributes: dict[str, Any]) -> Any:
    return (relay.left_shift if attributes["direction"] == b"LEFT" else relay.right_shift)(inputs[0], inputs[1])


def _top(inputs: Any, attributes: dict[str, Any]) -> Any:
    (count,), axis = _listed(inputs[1]), attributes.get("axis", -1)
    return relay.topk(inputs[0], count, axis, is_ascend=not attributes.get("largest", 1), dtype="int64")


def _round(inputs: Any, _: dict[str, Any]) -> Any:
    (x,) = inputs
    return nearest_even(x, x.type_annotation.dtype if isinstance(x, relay.Var) else x.data.dtype)


def _pad(inputs: Any, _: dict[str, Any]) -> Any:
    return relay.nn.pad(inputs[0], np.reshape(_listed(inputs[1]), (2, -1)).T.tolist(), inputs[2])


def _matmul(inputs: Any, _: dict[str, Any]) -> Any:
    """As the importer's: a dense layer or a batch of products, either with its second operand transposed."""
    (a, b), (*a_batch, rows, inner), (*b_batch, _inner, columns) = inputs, _shape(inputs[0]), _shape(inputs[1])
    batch = list(np.broadcast_shapes(a_batch, b_batch))
    if not b_batch or (isinstance(b, relay.Constant) and math.prod(b_batch) == 1):
        if isinstance(b, relay.Constant):  # without its type, one of 64 bits would get 32
            weight = relay.const(b.data.numpy().reshape(inner, columns).T.copy(), b.data.dtype)
        else:
            weight = relay.transpose(b)
        product = relay.nn.dense(relay.reshape(a, [-1, inner]) if a_batch else a, weight)
        return relay.reshape(product, [*batch, rows, columns]) if batch else product

    def flat(operand: Any, own: list[int], *matrix: int) -> Any:
        spread = operand if math.prod(own) == math.prod(batch) else relay.broadcast_to(operand, [*batch, *matrix])
        return relay.reshape(spread, [-1, *matrix])

    second = relay.transpose(flat(b, b_batch, inner, columns), [0, 2, 1])
    return relay.reshape(relay.nn.batch_matmul(flat(a, a_batch, rows, inner), second), [*batch, rows, columns])


_REDUCTIONS = {"Sum": relay.sum, "Mean": relay.mean, "Max": relay.max, "Min": relay.min, "Prod": relay.prod}
CONVERTERS: dict[str, Callable[[Any, dict[str, Any]], Any]] = {
    **{f"Reduce{name}": functools.partial(_reduce, operator) for name, operator in _REDUCTIONS.items()},
    "BitShift": _shift,
    "Expand": lambda inputs, _: relay.broadcast_to(inputs[0], _listed(inputs[1])),
    "Gather": _gather,
    "GatherElements": lambda inputs, attributes: relay.gather(inputs[0], attributes["axis"], inputs[1]),
    "MatMul": _matmul,
    "Pad": _pad,
    "Round": _round,
    "Slice": _slice,
    "TopK": _top,
}
# How many of its first inputs may be computed at run time. A node with more goes to the importer's converter.
COMPUTED_INPUTS = dict.fromkeys(CONVERTERS, 1) | {"BitShift": 2, "Gather": 2, "GatherElements": 2, "MatMul": 2}
