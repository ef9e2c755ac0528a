"""The bindings of a Relax dataflow block, as the reader's nodes."""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import tvm
from tvm import relax

from ...ir.plan import Capabilities, Plan
from ...ir.sizes import Argument
from .. import operators
from ..reader import IDENTITY, ITEM, SPLIT, Node, Reader, is_readable


def _stored_type(value: Any) -> Argument | None:
    try:
        return tuple(int(size) for size in value.ty.shape.values), str(value.ty.dtype)
    except (AttributeError, TypeError):
        return None


def fixed_type(value: Any, with_float16: bool = False) -> Argument | None:
    """Of a tensor that formulas can read."""
    kind = _stored_type(value)
    return kind if kind and is_readable(kind, with_float16) else None


class _Reader(Reader):
    def stored_type(self, value: Any) -> Argument | None:
        return _stored_type(value)

    def array(self, value: Any) -> np.ndarray | None:
        return np.from_dlpack(value.value) if isinstance(value, tvm.ir.GenericConst) else None


def _operand(value: Any) -> Any:
    if isinstance(value, relax.Tuple | relax.ShapeExpr):
        return list(map(_operand, value.fields if isinstance(value, relax.Tuple) else value.values))
    return value.value if isinstance(value, tvm.tirx.IntImm | tvm.tirx.FloatImm) else value


def _operator(binding: Any) -> tuple[Any, ...]:
    """Its name, its operands and its attributes, as far as it has them."""
    value = binding.value
    if not isinstance(binding, relax.VarBinding):
        return ()
    if isinstance(value, relax.TupleGetItem):
        return ITEM, [value.tuple_value, int(value.index)]
    if not isinstance(value, relax.Call):
        return (IDENTITY, [value]) if isinstance(value, tvm.ir.GenericConst | tvm.ir.Var) else ()
    name = getattr(value.op, "name", "").removeprefix("relax.")
    if name == "call_pure_packed" and getattr(value.args[0], "global_symbol", "") == "vm.builtin.copy":
        return IDENTITY, [value.args[1]]  # it only keeps a constant from being folded
    if name == SPLIT and _stored_type(value.args[0]):
        shapes = [getattr(each.shape, "values", ()) for each in getattr(binding.var.ty, "fields", ())]
        return SPLIT, [value.args[0]], SimpleNamespace(axis=int(value.attrs.axis), shapes=shapes)
    return (name, list(map(_operand, value.args)), value.attrs) if name in operators.RULES else ()


def _node(binding: Any) -> Node:
    is_output = not isinstance(binding.var, relax.DataflowVar)
    return Node(binding.var, binding, relax.analysis.free_vars(binding.value), is_output, *_operator(binding))


def planned(bindings: Sequence[Any], capabilities: Capabilities, precision: str) -> Plan:
    return _Reader(list(map(_node, bindings)), capabilities, precision).planned()


def operations(module: Any) -> int:
    """A rough count."""
    total = 0
    for node in (_node(binding) for block in module["main"].body.blocks for binding in block.bindings):
        if kind := fixed_type(node.variable):
            weight = fixed_type(node.operands[1]) if node.name in operators.PRODUCTS else None
            total += math.prod(kind[0]) * (2 * operators.terms(node.attributes, weight[0]) if weight else 1)
    return total
