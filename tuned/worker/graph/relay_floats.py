"""A Relay module whose sums are wide, and whose arithmetic Relay's simplifier leaves in its order."""

from typing import Any

import tvm
from tvm import relay

from ...compiler.frontends.relay.from_relay import name_of
from ..setup import Setup
from . import sums
from .relay_model import mutated


def _with_constant(value: Any, *names: str) -> Any:
    """The other operand, if the value is one of these operators on a constant."""
    if name_of(value) not in names:
        return None
    others = [each for each in value.args if not isinstance(each, relay.Constant)]
    return others[0] if len(others) == 1 else None


def _would_be_regrouped(outer: Any, inner: Any) -> bool:
    """Relay makes x * rsqrt(y) of x / sqrt(y), and joins the constants of (x + a) * b and its kin.

    That may stay for a product's bias, which frameworks also fold into what follows.
    """
    if name_of(outer) == "divide":
        return name_of(inner) == "sqrt"
    joined = {"add": ("add",), "multiply": ("add", "multiply")}.get(name_of(outer), ())
    source = _with_constant(inner, *joined)
    return (
        _with_constant(outer, "add", "multiply") is not None
        and source is not None
        and name_of(source) not in sums.PRODUCTS
    )


class _Mender(relay.ExprMutator):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self._setup = setup

    def visit_call(self, call: Any) -> Any:
        name = name_of(call)
        if not name or getattr(call.checked_type, "dtype", "") not in (*sums.NARROW_TYPES, "float64"):
            return super().visit_call(call)
        dtype = call.checked_type.dtype
        operands = [
            relay.copy(self.visit(each)) if _would_be_regrouped(call, each) else self.visit(each) for each in call.args
        ]
        if name in sums.PRODUCTS and dtype == "float16":
            return relay.cast(relay.Call(call.op, operands, _with_float32_result(call.attrs)), dtype)
        if name in sums.SUMS and dtype in sums.NARROW_TYPES and not (name == "cumsum" and call.attrs.dtype):
            shape, result = ([int(size) for size in each.checked_type.shape] for each in (call.args[0], call))
            if sums.is_long_softmax(name, call.attrs, shape):
                return relay.cast(
                    sums.long_softmax(relay, relay.cast, operands[0], int(call.attrs.axis), self._setup), dtype
                )
            if (wide := sums.accumulator(name, call.attrs, shape, result, self._setup)) != dtype:
                return relay.cast(relay.Call(call.op, [relay.cast(each, wide) for each in operands], call.attrs), dtype)
        return relay.Call(call.op, operands, call.attrs, call.type_args, call.span)


def _with_float32_result(attributes: Any) -> Any:
    fields = {str(key): attributes[key] for key in attributes.keys()}  # noqa: SIM118
    return tvm.ir.make_node(f"relay.attrs.{type(attributes).__name__}", **fields | {"out_dtype": "float32"})


def mended(module: Any, setup: Setup) -> Any:
    if setup.is_stock:
        return module
    return relay.transform.InferType()(mutated(relay.transform.InferType()(module), _Mender(setup)))
