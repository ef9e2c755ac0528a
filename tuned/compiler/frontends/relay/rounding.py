"""Rounding a tie to the even number, as frameworks do. Relay's own operator takes it away from zero."""

from typing import Any

from tvm import relay
from tvm.relay.dataflow_pattern import is_expr, is_op, wildcard


def nearest_even(x: Any, dtype: str) -> Any:
    half, two = (relay.const(each, dtype) for each in (0.5, 2))
    is_tie = relay.equal(relay.abs(x - relay.round(x)), half)
    return relay.where(is_tie, relay.round(x * half) * two, relay.round(x))


def operand_of(value: Any) -> Any | None:
    """If the value is what `nearest_even` gives."""
    x, rounded, dtype = wildcard(), is_op("round"), value.checked_type.dtype
    if "float" not in dtype:
        return None
    half, two = (is_expr(relay.const(each, dtype)) for each in (0.5, 2))
    is_tie = is_op("equal")(is_op("abs")(x - rounded(x)), half)
    pattern = is_op("where")(is_tie, rounded(x * half) * two, rounded(x))
    return value.args[2].args[0] if pattern.match(value) else None
