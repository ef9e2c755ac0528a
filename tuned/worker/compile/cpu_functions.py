"""Giving TVM's own kernels for a CPU the arithmetic of the constructed ones, as functions that LLVM inlines.

TVM's max and min drop a NaN, its sums swallow the rounding of products, and the C library's exp, erf and tanh do not
vectorize. This comes after TVM has vectorized a kernel, when the width of each value is known.
"""

import functools
import re
from collections.abc import Callable
from typing import Any

from ...compiler.backends.cpu.code import arithmetic
from ...compiler.backends.cpu.code.llvm import Code, Value
from ...compiler.ir.formulas import APPROXIMATED
from ..compat.float_simplifier import OPAQUE
from ..compat.tvm_import import node_class, operator_of, tir, type_of, with_nodes

_KINDS = {"float16": "half", "float32": "float", "float64": "double"}
_FUNCTIONS: dict[str, Callable[..., Value]] = arithmetic.OPERATORS | {"rounded": arithmetic.rounded}


@functools.cache
def _definition(name: str, dtype: str, operands: int) -> str:
    element, _, lanes = dtype.partition("x")
    code = Code([], 1)
    parameters = [Value(code, f"%operand{at}", _KINDS[element], int(lanes or 1)) for at in range(operands)]
    return code.function(f"tunedeck_{name}_{dtype}", parameters, _FUNCTIONS[name](*parameters))


def called_in(body: Any, approximates: bool) -> Any:
    """With `approximates`, polynomials take the place of exp and its kin in float32."""
    definitions: dict[str, None] = {}

    def call(name: str, unchanged: Any, *operands: Any) -> Any:
        if not re.fullmatch(r"float(16|32|64)(x\d+)?", dtype := type_of(unchanged)):
            return unchanged
        definitions[_definition(name, dtype, len(operands))] = None
        return tir().call_pure_extern(dtype, f"tunedeck_{name}_{dtype}", *operands)

    def approximated(node: Any) -> Any:
        applies = operator_of(node) in APPROXIMATED and type_of(node).startswith("float32")
        return call(operator_of(node), node, *node.args) if applies else node

    def of_rounded_products(node: Any) -> Any:
        """Only a sum of a product and a variable stays fused, as that is the step of every reduction."""
        operands = node.a, node.b
        if not type_of(node).startswith("float") or not any(map(_is_product, operands)):
            return node
        if isinstance(node, tir().Add) and not all(_is_product(each) or _is_number(each) for each in operands):
            return node
        return type(node)(*(call("rounded", each, each) if _is_product(each) else each for each in operands))

    changes = {
        "Max": lambda node: call("maximum", node, node.a, node.b),
        "Min": lambda node: call("minimum", node, node.a, node.b),
        "Add": of_rounded_products,
        "Sub": of_rounded_products,
    }
    body = with_nodes(body, changes | ({"Call": approximated} if approximates else {}))
    text = node_class("StringImm")
    for definition in definitions:
        body = tir().AttrStmt(tir().const(0, "int32"), "pragma_import_llvm", text(definition), body)
    return body


def _unwrapped(value: Any) -> Any:
    if isinstance(value, tir().Broadcast):
        return _unwrapped(value.value)
    return value.args[0] if isinstance(value, node_class("Call")) and operator_of(value) == OPAQUE else value


def _is_product(value: Any) -> bool:
    return isinstance(_unwrapped(value), tir().Mul)


def _is_number(value: Any) -> bool:
    return isinstance(_unwrapped(value), tir().FloatImm)
