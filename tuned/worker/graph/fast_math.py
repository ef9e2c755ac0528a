"""Replacing exp, erf, tanh and sigmoid by TVM's polynomials, which vectorize as the C library's functions do not.

It is done to scheduled kernels, so tasks and their records are the same without it. It touches float32 alone.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

from ..compat.tvm_import import import_tvm, tir

_FUNCTIONS = ("exp", "erf", "tanh", "sigmoid")
# A polynomial repeats its argument, because TVM 0.19 cannot compile a float variable with today's LLVM. One of a
# long argument, or of another polynomial, would keep TVM's simplifier busy for ever.
MAX_ARGUMENT_CHARS = 1500


def _with_calls(statement: Any, change: Callable[[Any], Any]) -> Any:
    tvm = import_tvm()
    if hasattr(tvm, "tirx"):
        import tvm_ffi

        return tvm_ffi.structural_map(statement, (tvm.ir.Call, change))
    return tvm.tir.stmt_functor.ir_transform(statement, None, change, ["tir.Call", "tir.ProducerLoad"])


@functools.cache
def _polynomial(name: str) -> Any:
    """TVM has them only as operators on tensors."""
    from tvm import te, topi

    return getattr(topi, f"fast_{name}")(te.placeholder((1,), "float32"))


def _element(tensor: Any, argument: Any) -> Any:
    """Of a tensor that is computed, element by element, from one placeholder that holds `argument`."""
    if not hasattr(tensor.op, "body"):
        return argument
    source = _element(tensor.op.input_tensors[0], argument)

    def change(node: Any) -> Any:
        is_load = not hasattr(node, "op") or node.op.name == "te.tensor_load"
        return source if is_load else node

    return _with_calls(tir().Evaluate(tensor.op.body[0]), change).value


def _replaced(call: Any) -> Any:
    name = str(getattr(getattr(call, "op", None), "name", "")).rpartition(".")[2]
    if name not in _FUNCTIONS:
        return call
    x, dtype = call.args[0], call.dtype if hasattr(call, "dtype") else call.ty.dtype
    if str(dtype) != "float32" or len(text := str(x)) > MAX_ARGUMENT_CHARS or "Select(" in text:
        return call
    value = 1 / (1 + _element(_polynomial("exp"), -x)) if name == "sigmoid" else _element(_polynomial(name), x)
    return tir().Select(x <= tir().FloatImm("float32", math.inf), value, x)  # clamping would swallow a NaN


def as_pass() -> Any:
    def transform(function: Any, *_: object) -> Any:
        return function.with_body(_with_calls(function.body, _replaced))

    return tir().transform.prim_func_pass(transform, opt_level=0, name="FastMath")
