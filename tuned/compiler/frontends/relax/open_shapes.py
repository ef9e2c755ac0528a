"""Open sizes as Relax has them: expressions in variables that are named after the model's dimensions."""

import json
import operator
from collections.abc import Mapping
from typing import Any

import tvm

from ...ir import open_sizes
from ...ir.open_sizes import Bounds

BOUNDS = "tunedeck.bounds"  # an attribute of the model's function
_OPERATORS = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "FloorDiv": operator.floordiv,
    "FloorMod": operator.mod,
    "Min": open_sizes.smaller,
    "Max": open_sizes.larger,
}


def with_bounds(function: Any, bounds: Bounds) -> Any:
    return function.with_attr(BOUNDS, json.dumps(bounds))


def bounds_of(function: Any) -> Bounds:
    """It is empty for a model of fixed sizes."""
    stored = json.loads(str((function.attrs or {}).get(BOUNDS, "{}")))
    return {name: (low, high) for name, (low, high) in stored.items()}


def variables(names: Any) -> dict[str, Any]:
    """A new one for each name."""
    return {name: tvm.tirx.Var(name, "int64") for name in names}


def expression_of(size: int, variables: Mapping[str, Any]) -> Any:
    return open_sizes.value_at(size, variables) if open_sizes.is_open(size) else tvm.tirx.const(size, "int64")


def size_of(expression: Any, bounds: Bounds) -> int | None:
    """None for a size that the dimensions do not settle, such as one that depends on the data."""
    if isinstance(expression, int | tvm.tirx.IntImm):
        return int(expression)
    if isinstance(expression, tvm.tirx.Var):
        name = str(expression.name)
        return open_sizes.dimension(name, *bounds[name]) if name in bounds else None
    if (kind := type(expression).__name__) not in _OPERATORS:
        return None
    operands = [size_of(each, bounds) for each in (expression.a, expression.b)]
    try:
        return None if None in operands else _OPERATORS[kind](*operands)
    except open_sizes.Undecided:
        return None
