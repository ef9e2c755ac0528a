"""The bindings of a Relax dataflow block, as the reader's nodes."""

import dataclasses
import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import tvm
from tvm import relax

from ...ir.open_sizes import Bounds
from ...ir.plan import Capabilities, Plan
from ...ir.sizes import Argument
from .. import operators
from ..reader import IDENTITY, ITEM, SPLIT, Node, Reader, is_readable
from . import loops
from .open_shapes import size_of

_TAKE = "take"


def _shape(kind: Any, bounds: Bounds) -> Any:
    sizes = tuple(size_of(size, bounds) for size in kind.shape.values)
    return None if None in sizes else sizes


def _stored_type(value: Any, bounds: Bounds) -> Argument | None:
    try:
        return None if (shape := _shape(value.ty, bounds)) is None else (shape, str(value.ty.dtype))
    except (AttributeError, TypeError):
        return None


def known_type(value: Any, with_float16: bool = False, bounds: Bounds | None = None) -> Argument | None:
    """Of a tensor that formulas can read."""
    kind = _stored_type(value, bounds or {})
    return kind if kind and is_readable(kind, with_float16) else None


def _array(value: Any) -> np.ndarray | None:
    return np.from_dlpack(value.value) if isinstance(value, tvm.ir.GenericConst) else None


class _Reader(Reader):
    def __init__(self, nodes: Sequence[Node], capabilities: Capabilities, precision: str, bounds: Bounds) -> None:
        self._bounds = bounds
        self._types: dict[Any, Argument | None] = {}
        super().__init__(nodes, capabilities, precision)

    def stored_type(self, value: Any) -> Argument | None:
        if value not in self._types:
            self._types[value] = _stored_type(value, self._bounds)
        return self._types[value]

    def array(self, value: Any) -> np.ndarray | None:
        return _array(value)


def _operand(value: Any, bounds: Bounds) -> Any:
    if isinstance(value, relax.Tuple | relax.ShapeExpr):
        return [_operand(each, bounds) for each in (value.fields if isinstance(value, relax.Tuple) else value.values)]
    if isinstance(value, tvm.tirx.IntImm | tvm.tirx.FloatImm):
        return value.value
    is_size = bounds and isinstance(value.ty, tvm.ir.PrimType)
    return size if is_size and (size := size_of(value, bounds)) is not None else value


def _operator(binding: Any, bounds: Bounds) -> tuple[Any, ...]:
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
    if name == "call_dps_packed" and (attributes := loops.attributes_of(value)):
        return operators.RECURRENT, list(value.args[1].fields), attributes
    if name == SPLIT and _stored_type(value.args[0], bounds):
        shapes = [each.shape and _shape(each, bounds) for each in getattr(binding.var.ty, "fields", ())]
        return SPLIT, [value.args[0]], SimpleNamespace(axis=int(value.attrs.axis), shapes=shapes)
    is_known = name in operators.RULES or name == _TAKE
    return (name, [_operand(each, bounds) for each in value.args], value.attrs) if is_known else ()


def _node(binding: Any, bounds: Bounds) -> Node:
    is_output = not isinstance(binding.var, relax.DataflowVar)
    uses = [each for each in relax.analysis.free_vars(binding.value) if not isinstance(each.ty, tvm.ir.PrimType)]
    return Node(binding.var, binding, uses, is_output, *_operator(binding, bounds))


def _with_lookups(nodes: Sequence[Node]) -> list[Node]:
    """A language model's table of tokens is often the weight of its last product too, which has it transposed."""
    sources = {node.variable: node.operands[0] for node in nodes if node.name == IDENTITY}
    transposed = {node.variable: node.operands[0] for node in nodes if node.name == "permute_dims"}
    weights = []  # each constant, and whether its product transposes it
    for given in (node.operands[1] for node in nodes if node.name == "matmul"):
        origin = transposed.get(given, given)
        weights.append((sources.get(origin, origin), given in transposed))

    def as_lookup(node: Node) -> Node:
        table = _array(sources.get(node.operands[0], node.operands[0]))
        if table is None or (table.ndim, table.dtype.name, node.attributes.axis) != (2, "float32", 0):
            return node
        for weight, is_transposed in weights:
            if (array := _array(weight)) is not None and np.array_equal(table, array if is_transposed else array.T):
                how = SimpleNamespace(is_tied=True, is_transposed=is_transposed)
                operands = [weight, node.operands[1]]
                return dataclasses.replace(node, name=operators.LOOKUP, operands=operands, attributes=how)
        return dataclasses.replace(node, name=operators.LOOKUP, attributes=SimpleNamespace(is_tied=False))

    return [as_lookup(node) if node.name == _TAKE else node for node in nodes]


def planned(bindings: Sequence[Any], capabilities: Capabilities, precision: str, bounds: Bounds) -> Plan:
    nodes = [_node(binding, bounds) for binding in bindings]
    nodes = _with_lookups(nodes) if capabilities.looks_up else nodes
    return _Reader(nodes, capabilities, precision, bounds).planned()


def operations(module: Any) -> float:
    """A rough count, for a model of fixed sizes. It is infinite for one with a loop, which can only be a layer."""
    total = 0
    for node in (_node(binding, {}) for block in module["main"].body.blocks for binding in block.bindings):
        if node.name == operators.RECURRENT:
            return math.inf
        if kind := known_type(node.variable):
            weight = known_type(node.operands[1]) if node.name in operators.PRODUCTS else None
            total += math.prod(kind[0]) * (2 * operators.terms(node.attributes, weight[0]) if weight else 1)
    return total
