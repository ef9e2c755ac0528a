"""Importing a model's normal form into Relay in linear time.

TVM 0.19's importer infers the types of the whole graph, and folds it, several times for each node. Here its converter
for an operator sees only variables in place of the node's inputs, and the result is then joined to the graph.
"""

import math
from collections.abc import Callable
from typing import Any

import tvm
from tvm import relay
from tvm.relay.frontend import onnx as frontend

from ..values import content_key
from .relay_converters import COMPUTED_INPUTS, CONVERTERS

SMALLEST_SHARED = 256  # elements


class NodeFailed(Exception):
    """Its cause is the importer's error, or None if the node's output has no fixed shape."""

    def __init__(self, node: Any) -> None:
        super().__init__(node.doc_string)


class _EqualMatrices(relay.ExprMutator):
    """Makes one constant of equal weights. Each step of a recurrent layer is converted with a copy of its own."""

    def __init__(self) -> None:
        super().__init__()
        self._constants: dict[str, Any] = {}

    def merged(self, expression: Any) -> Any:
        self.memo_map.clear()  # or it would hold on to every copy
        return self.visit(expression)

    def visit_constant(self, constant: Any) -> Any:
        if len(shape := constant.data.shape) < 2 or math.prod(shape) < SMALLEST_SHARED:
            return constant
        return self._constants.setdefault(content_key(constant.data.numpy()), constant)


def from_normal_form(model: Any, fold: Callable[[Any], Any]) -> Any:
    opset = next(each.version for each in model.opset_import if not each.domain)
    importer, converters = frontend.GraphProto({}, "float32", True), frontend._get_convert_map(opset)
    values = {each.name: relay.const(importer._parse_array(each)) for each in model.graph.initializer}
    types = {each.name: _type(each.type.tensor_type) for each in model.graph.input}
    inputs = {name: relay.var(name, kind) for name, kind in types.items()}
    values |= inputs
    matrices = _EqualMatrices()
    for node in model.graph.node:
        stand_ins = {name: relay.var(f"x{at}", types[name]) for at, name in enumerate(node.input) if name in types}
        operands = frontend.onnx_input(stand_ins.get(name, values.get(name)) for name in node.input)
        attributes = importer._parse_attr(node.attribute)
        attributes["tvm_custom"] = {"name": node.name, "num_outputs": len(node.output)}
        try:
            with importer:
                settings = operands[COMPUTED_INPUTS.get(node.op_type, 0) :]
                if node.op_type in CONVERTERS and not any(isinstance(each, relay.Var) for each in settings):
                    result = CONVERTERS[node.op_type](operands, attributes)
                else:
                    result = converters[node.op_type](operands, attributes, {})
            results = list(result)[: len(node.output)] if isinstance(result, relay.TupleWrapper) else [result]
            function = _typed(relay.Function(list(stand_ins.values()), fold(relay.Tuple(results))))
        except Exception as error:
            raise NodeFailed(node) from error
        if relay.ty.is_dynamic(function.ret_type):
            raise NodeFailed(node) from None
        joined = relay.bind(
            matrices.merged(function.body), dict(zip(function.params, map(values.get, stand_ins), strict=True))
        )
        for name, value, kind in zip(node.output, joined.fields, function.ret_type.fields, strict=True):
            values[name] = value
            if not isinstance(value, relay.Constant):
                types[name] = kind
    outputs = [_storable(values[each.name]) for each in model.graph.output]
    body = outputs[0] if len(outputs) == 1 else relay.Tuple(outputs)
    return tvm.IRModule.from_expr(relay.Function(list(inputs.values()), body))


def _storable(output: Any) -> Any:
    """TVM cannot load a library that stores a tensor with no elements. Relay folds no operator without operands."""
    is_empty = isinstance(output, relay.Constant) and not all(output.data.shape)
    return relay.zeros(output.data.shape, output.data.dtype) if is_empty else output


def _type(tensor: Any) -> Any:
    return relay.TensorType([size.dim_value for size in tensor.shape.dim], frontend.get_type(tensor.elem_type))


def _typed(function: Any) -> Any:
    """Some converters write an operator for sizes that come at run time even where they are constants."""
    module, operators = relay.transform.InferType()(tvm.IRModule.from_expr(function)), list[str]()
    relay.analysis.post_order_visit(function, lambda each: operators.append(getattr(each, "name", "")))
    if any(name.startswith("dyn.") for name in operators):
        with tvm.transform.PassContext(opt_level=3):
            module = relay.transform.InferType()(relay.transform.DynamicToStatic()(module))
    return module["main"]
