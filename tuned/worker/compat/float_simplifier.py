"""Keeping a kernel's floats from TVM's simplifier, whose rules in 0.19 and 0.27 ignore rounding, infinities and NaN.

It makes x * (1 / c) of x / c, x of (x + y) - y, true of x == x, and y <= x of not x < y. It does not see through a
`reinterpret` to the same type, which costs nothing.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

from .tvm_import import is_relay_tvm, tir, type_of, with_nodes


def is_float(expression: Any) -> bool:
    return type_of(expression).startswith("float")


def _opaque(value: Any) -> Any:
    return tir().call_intrin(type_of(value), "tir.reinterpret" if is_relay_tvm() else "tirx.reinterpret", value)


def _division(node: Any) -> Any:
    return tir().Div(node.a, _opaque(node.b)) if is_float(node) and _is_number(node.b) else node


def _is_number(value: Any) -> bool:
    """As what the simplifier may yet make a number of, such as the size of a pooling's window."""
    return isinstance(value, tir().FloatImm) or (isinstance(value, tir().Cast) and not is_float(value.value))


def _subtraction(node: Any) -> Any:
    return tir().Sub(_opaque(node.a), node.b) if is_float(node) else node


def _order(node: Any) -> Any:
    return _opaque(node) if is_float(node.a) else node


def _equality(node: Any) -> Any:
    """LLVM's code for != would also be false for a NaN."""
    if not is_float(node.a):
        return node
    equal = _opaque(tir().EQ(_opaque(node.a), node.b))
    return equal if isinstance(node, tir().EQ) else tir().Not(equal)


def shielded(body: Any) -> Any:
    """It is done to a scheduled kernel, so a task and its records are the same without it."""
    changes = {"Div": _division, "Sub": _subtraction, "EQ": _equality, "NE": _equality}
    return with_nodes(body, changes | dict.fromkeys(("LT", "LE", "GT", "GE"), _order))


@contextlib.contextmanager
def legalizing_true_divisions() -> Iterator[None]:
    """TVM 0.27 simplifies each operator as it makes a kernel of it. Those that divide do so in their last stage."""
    from tvm import te
    from tvm.relax import utils

    stock = utils.create_prim_func

    def mended(tensor: Any) -> Any:
        stage = getattr(tensor, "op", None)
        if not isinstance(stage, te.ComputeOp) or stage.reduce_axis or len(stage.body) > 1:
            return tensor
        body = with_nodes(tir().Evaluate(stage.body[0]), {"Div": _division}).value
        if body.same_as(stage.body[0]):
            return tensor
        return te._ffi_api.ComputeOp(stage.name, stage.tag, stage.attrs, stage.axis, [body]).output(0)

    utils.create_prim_func = lambda tensors, *rest: stock([*tensors[:-1], mended(tensors[-1])], *rest)
    try:
        yield
    finally:
        utils.create_prim_func = stock
