"""Keeping a kernel's floats from TVM's simplifier, whose rules in 0.19 and 0.27 ignore rounding, infinities and NaN.

It makes x * (1 / c) of x / c, x of (x + y) - y, true of x == x, and y <= x of not x < y. It does not see through a
call.
"""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

from .tvm_import import import_tvm, is_relay_tvm, tir, type_of, with_nodes

OPAQUE = "opaque"


def is_float(expression: Any) -> bool:
    return type_of(expression).startswith("float")


@functools.cache
def _identity() -> Any:
    """An operator of ours, which TVM vectorizes, and removes after it has simplified a kernel for the last time."""
    ir = import_tvm().ir
    name = f"tunedeck.{OPAQUE}"
    ir.register_op_attr(name, "TCallEffectKind", tir().const(1, "int32") if is_relay_tvm() else 1)  # pure
    ir.register_op_attr(name, "TVectorizable", True)
    ir.register_op_attr(name, "default.FLowerIntrinsic", lambda call: call.args[0])
    return ir.Op.get(name)


def opaque(value: Any) -> Any:
    """The same value, of which TVM's simplifier knows nothing."""
    return tir().call_intrin(type_of(value), _identity(), value)


def _division(node: Any) -> Any:
    return tir().Div(node.a, opaque(node.b)) if is_float(node) else node


def _subtraction(node: Any) -> Any:
    return tir().Sub(opaque(node.a), node.b) if is_float(node) else node


def _order(node: Any) -> Any:
    return opaque(node) if is_float(node.a) else node


def _equality(node: Any) -> Any:
    """LLVM's code for != would also be false for a NaN."""
    if not is_float(node.a):
        return node
    equal = opaque(tir().EQ(opaque(node.a), node.b))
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

    def true_division(node: Any) -> Any:
        """Stock TVM has to compile it too, so the number hides in a `fabs`."""
        is_count = isinstance(node.b, tir().Cast) and not is_float(node.b.value)
        if not (is_float(node) and (is_count or isinstance(node.b, tir().FloatImm))):
            return node
        size = tir().call_intrin(type_of(node), "tirx.fabs", node.b)
        return tir().Div(node.a if is_count or node.b.value > 0 else -node.a, size)

    def mended(tensor: Any) -> Any:
        stage = getattr(tensor, "op", None)
        if not isinstance(stage, te.ComputeOp) or stage.reduce_axis or len(stage.body) > 1:
            return tensor
        body = with_nodes(tir().Evaluate(stage.body[0]), {"Div": true_division}).value
        if body.same_as(stage.body[0]):
            return tensor
        return te._ffi_api.ComputeOp(stage.name, stage.tag, stage.attrs, stage.axis, [body]).output(0)

    utils.create_prim_func = lambda tensors, *rest: stock([*tensors[:-1], mended(tensors[-1])], *rest)
    try:
        yield
    finally:
        utils.create_prim_func = stock
