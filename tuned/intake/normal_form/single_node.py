"""ONNX's and ONNX Runtime's tools, applied to one node."""

from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper

from . import open_rules
from .values import Node, NotFixed

MAX_SHAPE_ELEMENTS = 128  # a constant no larger than this may be what sets a shape


def opsets(version: int, domains: set[str]) -> list[Any]:
    return [helper.make_opsetid("", version), *(helper.make_opsetid(each, 1) for each in sorted(domains - {""}))]


def ir_version(opset: int) -> int:
    return max(4, int(helper.find_min_ir_version_for(opsets(opset, set()))))


def as_proto(node: Node, inputs: list[str], outputs: list[str]) -> Any:
    while inputs and not inputs[-1]:
        inputs = inputs[:-1]
    made = helper.make_node(node.operator, inputs, outputs, domain=node.domain)
    made.attribute.extend(node.attributes.values())
    return made


def input_names(node: Node) -> list[str]:
    return ["" if each is None else f"in{at}" for at, each in enumerate(node.inputs)]


def as_model(node: Node) -> Any:
    names, outputs = input_names(node), [f"out{at}" for at in range(node.outputs)]
    graph = helper.make_graph([as_proto(node, names, outputs)], "node", [], [])
    for name, value in zip(names, node.inputs, strict=True):
        if name and value.array is not None and value.array.size <= MAX_SHAPE_ELEMENTS:
            graph.initializer.append(onnx.numpy_helper.from_array(value.array, name))
        elif name:
            graph.input.append(value.described(name))
    graph.output.extend(map(helper.make_empty_tensor_value_info, outputs))
    return helper.make_model(graph, opset_imports=opsets(node.opset, {node.domain}), ir_version=ir_version(node.opset))


def inferred(node: Node) -> list[tuple[np.dtype, tuple[int | None, ...] | None]] | None:
    """Each output's type and sizes, or None if ONNX does not know the types."""
    names = {repr(size): size for each in node.inputs if each and each.is_open for size in each.sizes}
    found = []
    for output in onnx.shape_inference.infer_shapes(as_model(node)).graph.output:
        if not (tensor := output.type.tensor_type).elem_type:
            return None
        sizes = tuple(
            size.dim_value if size.HasField("dim_value") else names.get(size.dim_param) for size in tensor.shape.dim
        )
        found.append((helper.tensor_dtype_to_np_dtype(tensor.elem_type), sizes if tensor.HasField("shape") else None))
    if node.is_open and (rule := open_rules.RULES.get(node.full_name)):
        try:
            shape = rule(node)
        except NotFixed:
            return [(dtype, None) for dtype, _ in found]
        if shape is not None:
            return [(dtype, tuple(map(node.inputs[0].graph.usual_spelling, shape))) for dtype, _ in found]
    return found


def session_options(threads: int) -> Any:
    """For running a graph as it is written, once."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return options


def evaluated(node: Node) -> list[np.ndarray]:
    """Its inputs must be constants."""
    model, arrays = as_model(node), dict(zip(input_names(node), node.inputs, strict=True))
    session = onnxruntime.InferenceSession(model.SerializeToString(), session_options(1), ["CPUExecutionProvider"])
    return list(session.run(None, {each.name: arrays[each.name].constant for each in model.graph.input}))


def schema(node: Node, opset: int | None = None) -> Any:
    """None for an operator that is not ONNX's."""
    version = opset or node.opset
    known = not node.domain and onnx.defs.has(node.operator, version)
    return onnx.defs.get_schema(node.operator, version) if known else None


def definition(node: Node) -> Any:
    """The function by which ONNX defines the operator, if there is one."""
    if (known := schema(node)) is None:
        return None
    function = onnx.FunctionProto()
    if versions := [each for each in known.context_dependent_function_opset_versions if each <= node.opset]:
        types = [onnx.TypeProto() if each is None else _type(each) for each in node.inputs]
        proto = as_proto(node, input_names(node), [f"out{at}" for at in range(node.outputs)]).SerializeToString()
        serialized = [each.SerializeToString() for each in types]
        function.ParseFromString(
            known.get_context_dependent_function_with_opset_version(max(versions), proto, serialized)
        )
    elif versions := [each for each in known.function_opset_versions if each <= node.opset]:
        function.ParseFromString(known.get_function_with_opset_version(max(versions)))
    return function if function.node else None


def _type(value: Any) -> Any:
    return helper.make_sequence_type_proto(_type(value[0])) if isinstance(value, list) else value.described("").type
