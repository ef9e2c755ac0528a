"""The passes by which TVM's own kernels compute with floats as frameworks do, and their places in each TVM's lowering.

They work on scheduled kernels, so they change no task and no record. The first also makes a kernel safe for any data.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..compat.float_simplifier import is_float, opaque, shielded
from ..compat.tvm_import import import_tvm, is_relay_tvm, operator_of, tir, type_of, with_nodes
from . import cpu_functions
from .safe_kernels import made_safe, with_sizes_that_saturate

# TVM spells these in ways that lose digits, overflow early, or give a number outside their domains.
_FROM_C_LIBRARY = ("asin", "acos", "atan", "tan", "sinh", "cosh", "asinh", "acosh", "atanh")
_WITHOUT_FLOAT16 = (*_FROM_C_LIBRARY, "tanh", "erf")
_FROM_BITS = {"float32": ("__int_as_float", "int32"), "float64": ("__longlong_as_double", "int64")}


def _from_minus_infinity(body: Any) -> Any:
    """TVM starts a maximum, and pads a pooling, with the lowest finite number."""
    maxima = []

    def note(store: Any) -> Any:
        if isinstance(store.value, tir().Max) and is_float(store.value):
            maxima.append(store.buffer)
        return store

    def lowered(value: Any) -> Any:
        is_lowest = isinstance(value, tir().FloatImm) and value.value == float(np.finfo(type_of(value)).min)
        return tir().FloatImm(type_of(value), -math.inf) if is_lowest else value

    def start(store: Any) -> Any:
        is_start = isinstance(store.value, tir().FloatImm) and any(map(store.buffer.same_as, maxima))
        return tir().BufferStore(store.buffer, lowered(store.value), store.indices) if is_start else store

    def padding(call: Any) -> Any:
        is_padding = operator_of(call) == "if_then_else" and is_float(call)
        return tir().if_then_else(*call.args[:2], lowered(call.args[2])) if is_padding else call

    with_nodes(body, {"BufferStore": note})
    return with_nodes(body, {"BufferStore": start, "Call": padding}) if maxima else body


def _from_c_library(call: Any) -> Any:
    name = operator_of(call)
    if type_of(call) == "float16" and name in _WITHOUT_FLOAT16:
        wide = tir().call_intrin("float32", call.op, tir().Cast("float32", call.args[0]))
        return tir().Cast("float16", _from_c_library(wide))
    suffix = {"float32": "f", "float64": ""}.get(type_of(call))
    if name not in _FROM_C_LIBRARY or suffix is None:
        return call
    return tir().call_pure_extern(type_of(call), name + suffix, *call.args)


def _by_way_of_float32(cast: Any) -> Any:
    """From float64 to float16, LLVM calls a routine that gives 0 under TVM 0.19."""
    if (type_of(cast.value), type_of(cast)) != ("float64", "float16"):
        return cast
    return tir().Cast("float16", tir().Cast("float32", cast.value))


def _keeping_nan(node: Any) -> Any:
    """It repeats the operands, so a CPU and CUDA have ways of their own."""
    if not is_float(node):
        return node
    return tir().Select(tir().Or(tir().isnan(node.a), tir().isnan(node.b)), tir().Add(node.a, node.b), node)


def _hidden_without_an_address(call: Any) -> Any:
    """A layer's definition hides a float by reinterpreting it as its own type.

    For that, TVM 0.19 and 0.27 print C that takes the float's address, which a constant does not have.
    """
    is_hidden = operator_of(call) == "reinterpret" and is_float(call) and type_of(call) == type_of(call.args[0])
    return opaque(call.args[0]) if is_hidden else call


def _before_simplifying(kind: str, body: Any) -> Any:
    body = _from_minus_infinity(made_safe(body))
    if kind != "llvm":
        body = with_nodes(body, {"Call": _hidden_without_an_address})
    if kind in ("llvm", "cuda"):
        return shielded(with_nodes(body, {"Call": _from_c_library, "Cast": _by_way_of_float32}))
    return shielded(with_nodes(body, {"Max": _keeping_nan, "Min": _keeping_nan}))


def _with_all_digits(number: Any) -> Any:
    """TVM 0.19 prints a constant for CUDA with seven digits, where a float32 may need nine."""
    if (dtype := type_of(number)) not in _FROM_BITS or not math.isfinite(number.value):
        return number
    exact, printed = np.array([number.value, float(f"{number.value:e}")], dtype)
    function, whole = _FROM_BITS[dtype]
    return (
        number
        if printed == exact
        else tir().call_pure_extern(dtype, function, tir().IntImm(whole, int(exact.view(whole))))
    )


def _after_vectorizing(kind: str, approximates: bool, body: Any) -> Any:
    if kind == "llvm":
        return cpu_functions.called_in(body, approximates)
    return with_nodes(body, {"FloatImm": _with_all_digits}) if kind == "cuda" and is_relay_tvm() else body


def _passes(kind: str, approximates: bool) -> tuple[Any, Any]:
    """One for before a kernel is first simplified, and one for after it is vectorized."""

    def as_pass(name: str, change: Callable[[Any], Any]) -> Any:
        return tir().transform.prim_func_pass(
            lambda function, *_: function.with_body(change(function.body)), opt_level=0, name=name
        )

    return (
        as_pass("ShieldFloats", functools.partial(_before_simplifying, kind)),
        as_pass("FinishFloats", functools.partial(_after_vectorizing, kind, approximates)),
    )


def _with_safe_sizes(function: Any, *_: Any) -> Any:
    is_of_sizes = str(function.attrs.get("global_symbol", "")).startswith("shape_func")
    return function.with_body(with_sizes_that_saturate(function.body)) if is_of_sizes else function


def relay_config(kind: str, approximates: bool) -> dict[str, Any]:
    """For a pass context of TVM 0.19, and a target of that kind."""
    first, last = _passes(kind, approximates)
    return {"tir.add_lower_pass": [(0, first), (3, last)]}


@functools.cache
def relax_pipeline(kind: str, approximates: bool) -> str:
    """The name of a TIR pipeline of TVM 0.27."""
    tvm = import_tvm()
    first, last = _passes(kind, approximates)
    usual, *finishing = tir().get_tir_pipeline("default")
    # A reduction across threads is known by its arithmetic, so it is lowered before that changes.
    reductions = tvm.s_tir.transform.CanonicalizeLoop(), tvm.s_tir.transform.LowerCrossThreadReduction()
    sizes = tir().transform.prim_func_pass(_with_safe_sizes, opt_level=0, name="SaturateSizes")
    whole = tvm.transform.Sequential([*reductions, sizes, first, usual, last])
    tir().register_tir_pipeline(name := f"tunedeck.{kind}.{approximates}", lambda: (whole, *finishing))
    return name
