"""The operators of a Relay function, as the reader's nodes. They get the names and the operands that the rules know."""

import math
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
import tvm
from tvm import relay

from ...ir.plan import Capabilities, Plan
from ...ir.sizes import Argument, Shape
from .. import operators
from ..reader import IDENTITY, ITEM, SPLIT, Node, Reader
from . import rounding

Operator = tuple[Any, ...]  # a node's name, operands and attributes, as far as it has them

_RENAMED = {
    "cast": "astype",
    "transpose": "permute_dims",
    "nn.batch_flatten": "flatten",
    "nn.leaky_relu": "nn.leakyrelu",
    "nn.global_avg_pool2d": "nn.adaptive_avg_pool2d",
}
_NOT_ALIKE = ("round", "nn.layer_norm")  # they only have the names of rules
_TRANSLATIONS: dict[str, Callable[[Any], Operator]] = {}


def stored_type(value: Any) -> Argument | None:
    kind = value.checked_type
    if not isinstance(kind, relay.TensorType) or relay.ty.is_dynamic(kind):
        return None
    return tuple(int(size) for size in kind.shape), str(kind.dtype)


def _shape(value: Any) -> Shape:
    return tuple(int(size) for size in value.checked_type.shape)


def name_of(value: Any) -> str:
    """Of the operator that gives the value, if one does."""
    return str(value.op.name) if isinstance(value, relay.Call) and isinstance(value.op, tvm.ir.Op) else ""


class _Reader(Reader):
    def stored_type(self, value: Any) -> Argument | None:
        return stored_type(value)

    def array(self, value: Any) -> np.ndarray | None:
        return array_of(value) if isinstance(value, relay.Constant) else None


def _translates(*names: str) -> Callable[[Callable[[Any], Operator]], Callable[[Any], Operator]]:
    def register(translation: Callable[[Any], Operator]) -> Callable[[Any], Operator]:
        _TRANSLATIONS.update(dict.fromkeys(names, translation))
        return translation

    return register


@_translates("copy")
def _copy(call: Any) -> Operator:
    return IDENTITY, list(call.args)


@_translates("clip")
def _clip(call: Any) -> Operator:
    return "clip", [call.args[0], float(call.attrs.a_min), float(call.attrs.a_max)]


@_translates("where")
def _where(call: Any) -> Operator:
    rounded = rounding.operand_of(call)
    return ("where", list(call.args)) if rounded is None else ("round", [rounded])


@_translates("concatenate")
def _concatenate(call: Any) -> Operator:
    return ("concat", [list(call.args[0].fields)], call.attrs) if isinstance(call.args[0], relay.Tuple) else ()


@_translates("split")
def _split(call: Any) -> Operator:
    shapes = [each.shape for each in call.checked_type.fields]
    return SPLIT, list(call.args), SimpleNamespace(axis=int(call.attrs.axis), shapes=shapes)


@_translates("layout_transform")
def _layout_transform(call: Any) -> Operator:
    old, new = str(call.attrs.src_layout), str(call.attrs.dst_layout)
    if sorted(old) != sorted(new) or not old.isupper() or not old.isalpha():
        return ()
    return "permute_dims", list(call.args), SimpleNamespace(axes=[old.index(axis) for axis in new])


@_translates("strided_slice")
def _slice(call: Any) -> Operator:
    how = call.attrs
    if str(how.slice_mode) != "end":
        return ()
    starts, ends, steps = ([int(each) for each in given] for given in (how.begin, how.end, how.strides))
    axes = [int(each) for each in how.axes] if how.axes else list(range(len(starts)))
    steps += [1] * (len(axes) - len(steps))
    return ("strided_slice", [call.args[0], axes, starts, ends, steps[: len(axes)]]) if len(ends) == len(axes) else ()


def _reduced_axes(call: Any) -> list[int]:
    rank = len(_shape(call.args[0]))
    named = range(rank) if call.attrs.axis is None else {int(axis) % rank for axis in call.attrs.axis}
    return [axis for axis in range(rank) if (axis in named) != bool(call.attrs.exclude)]


@_translates("sum", "mean", "max", "min")
def _reduction(call: Any) -> Operator:
    axes = _reduced_axes(call)
    return (name_of(call), list(call.args), SimpleNamespace(axis=axes)) if axes else ()


@_translates("variance")
def _variance(call: Any) -> Operator:
    x, mean = call.args
    is_usual = name_of(mean) == "mean" and mean.args[0].same_as(x) and _reduced_axes(mean) == _reduced_axes(call)
    return ("variance", [x], SimpleNamespace(axis=_reduced_axes(call))) if is_usual and not call.attrs.unbiased else ()


@_translates("nn.bias_add")
def _bias_add(call: Any) -> Operator:
    return "bias_add", list(call.args), call.attrs


def _product(call: Any, shape: Shape) -> Operator:
    """A product that gives a result of this shape.

    Relay's products have two or three axes, so an importer flattens their operands. A view often cannot follow that
    without a copy, so the operands are taken from before it.
    """
    name = name_of(call)
    flips = [name == "nn.dense" and at == 1 for at in (0, 1)]
    flips = flips if name == "nn.dense" else [bool(call.attrs.transpose_a), bool(call.attrs.transpose_b)]
    operands = list(call.args)
    if name_of(operands[1]) == "transpose" and list(operands[1].attrs.axes or ()) == [0, 2, 1]:
        operands[1] = operands[1].args[0]
        flips[1] = not flips[1]
    if shape != _shape(call):
        for at, operand in enumerate(operands):
            if len(_shape(operand)) == 2 and at:
                continue
            if name_of(operand) != "reshape":
                return ()
            operands[at] = operand.args[0]
            whole = _shape(operands[at])
            matrix = (shape[-2], _shape(operand)[-1]) if len(_shape(operand)) == 2 else _shape(operand)[-2:]
            if whole != (*shape[:-2], *matrix) or (flips[0] and len(_shape(operand)) == 2):
                return ()
    return "matmul", operands, SimpleNamespace(flips=flips)


@_translates("nn.dense", "nn.matmul", "nn.batch_matmul")
def _bare_product(call: Any) -> Operator:
    is_usual = len(_shape(call.args[1])) == (3 if name_of(call) == "nn.batch_matmul" else 2) <= len(_shape(call))
    return _product(call, _shape(call)) if is_usual else ()


@_translates("reshape")
def _reshape(call: Any) -> Operator:
    (source,), shape = call.args, _shape(call)
    if name_of(source) in ("nn.dense", "nn.batch_matmul") and len(shape) > 2 and _bare_product(source):
        kept = len(_shape(source)) - 1  # the axes that flattening leaves alone
        if shape[-kept:] == _shape(source)[-kept:] and (found := _product(source, shape)):
            return found
    return "reshape", [source]


def _operator(value: Any) -> Operator:
    if isinstance(value, relay.TupleGetItem):
        return ITEM, [value.tuple_value, int(value.index)]
    name = name_of(value)
    if not name or relay.ty.is_dynamic(value.checked_type):
        return ()
    if name in _TRANSLATIONS:
        return _TRANSLATIONS[name](value)
    name = _RENAMED.get(name, name)
    return (name, list(value.args), value.attrs) if name in operators.RULES and name not in _NOT_ALIKE else ()


def operands_of(value: Any) -> list[Any]:
    if isinstance(value, relay.TupleGetItem):
        return [value.tuple_value]
    return list(value.args if isinstance(value, relay.Call) else value.fields if isinstance(value, relay.Tuple) else ())


def _tensors(values: Any) -> Iterator[Any]:
    """Those among the values and their tuples that are known only at run time."""
    for value in values:
        if isinstance(value, list | relay.Tuple):
            yield from _tensors(value if isinstance(value, list) else value.fields)
        elif isinstance(value, relay.Expr) and not isinstance(value, relay.Constant):
            yield value


def array_of(constant: Any) -> np.ndarray:
    """TVM 0.19 gives bfloat16 as whole numbers."""
    array: np.ndarray = constant.data.numpy()
    return array.view("bfloat16") if constant.data.dtype == "bfloat16" else array


def in_order(root: Any) -> list[Any]:
    """Every value that it depends on, and itself. Operands come before their users."""
    found: list[Any] = []
    relay.analysis.post_order_visit(root, found.append)
    return found


def is_plain(function: Any) -> bool:
    """Whether it is a graph with no control flow."""
    return not any(isinstance(each, relay.Function | relay.Let | relay.If) for each in in_order(function.body))


def _nodes(function: Any) -> list[Node]:
    outputs = set(_tensors([function.body]))
    needed = set(outputs)
    nodes = []
    for value in reversed(in_order(function.body)):
        if value in needed and isinstance(value, relay.Call | relay.TupleGetItem):
            operator = _operator(value)
            uses = list(dict.fromkeys(_tensors(operator[1] if operator else operands_of(value))))
            needed.update(uses)
            nodes.append(Node(value, value, uses, value in outputs, *operator))
    return nodes[::-1]


def planned(function: Any, capabilities: Capabilities, precision: str) -> Plan:
    """The function has its types inferred."""
    return _Reader(_nodes(function), capabilities, precision).planned()


def operations(module: Any) -> int:
    """A rough count. It is zero for a model with control flow, which is never cut."""
    main = relay.transform.InferType()(module)["main"]
    total = 0
    for node in _nodes(main) if is_plain(main) else ():
        if kind := stored_type(node.variable):
            is_product = node.name in operators.PRODUCTS
            terms = 2 * operators.terms(node.attributes, _shape(node.operands[1])) if is_product else 1
            total += math.prod(kind[0]) * terms
    return total
