"""An ONNX graph: its inputs, its operators and its constants."""

import difflib
import graphlib
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import onnx

from ..wire.errors import Refusal
from ..worker.values import MAX_FOLDED_GROWTH
from .inputs import Declared, numpy_type

KEEPS_VALUES = {"Cast", "Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Expand", "Slice"}
_PLAIN_CONSTANTS = {"value_int": "int64", "value_ints": "int64", "value_float": "float32", "value_floats": "float32"}
PACKED_BITS = {"int4": 4, "uint4": 4, "int2": 2, "uint2": 2}


def declared_inputs(model: Any) -> list[Declared]:
    weights = {weight.name for weight in model.graph.initializer}
    declared = []
    for each in model.graph.input:
        if each.name in weights:
            continue
        tensor = each.type.tensor_type
        if tensor.elem_type in (onnx.TensorProto.UNDEFINED, onnx.TensorProto.STRING):
            raise Refusal(
                f"Input {each.name} is not a tensor of numbers, which TVM needs. Export the model without it."
            )
        declared.append(as_declared(each))
    return declared


def as_declared(value_info: Any) -> Declared:
    tensor = value_info.type.tensor_type
    shape = [
        d.dim_value if d.HasField("dim_value") and d.dim_value >= 0 else d.dim_param or "?" for d in tensor.shape.dim
    ]
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type).name
    return Declared(value_info.name, shape if tensor.HasField("shape") else None, dtype)


def declare_inputs(model: Any, shapes: Mapping[str, Sequence[int | str]]) -> None:
    """Give the inputs of these names these shapes."""
    for each in model.graph.input:
        if each.name in shapes:
            each.type.CopyFrom(onnx.helper.make_tensor_type_proto(each.type.tensor_type.elem_type, shapes[each.name]))


def title(node: Any) -> str:
    """As a viewer of the graph shows it."""
    return f"{node.op_type} (node {node.name})" if node.name else f"{node.op_type} (output {node.output[0]})"


def is_quantized(model: Any) -> bool:
    """Whether the model rounds what it computes to integers. One with only narrow weights does not."""
    return any(map(_rounds, nodes(model.graph)))


def _rounds(node: Any) -> bool:
    if node.op_type != "QMoE":
        return bool(re.search("Quantize(?!d)|^Q[A-Z]", node.op_type))
    # For blocks of 8 bits, ONNX Runtime has only a kernel that rounds its input.
    numbers = {each.name: each.i for each in node.attribute}
    return bool(numbers.get("block_size")) and any(name.endswith("bits") and n == 8 for name, n in numbers.items())


def weight_bytes(model: Any) -> int:
    return sum(map(tensor_bytes, tensors(model)))


def tensor_bytes(tensor: Any) -> int:
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
    return -(-math.prod(tensor.dims) * PACKED_BITS.get(dtype.name, 8 * dtype.itemsize) // 8)


def tensors(model: Any) -> Iterator[Any]:
    """Every weight and constant of the model, with those of its subgraphs and functions."""
    for outer in (model.graph, *model.functions):
        for graph in graphs(outer):
            yield from getattr(graph, "initializer", ())
            attributes = [attribute for node in graph.node for attribute in node.attribute]
            for attribute in (*attributes, *getattr(graph, "attribute_proto", ())):
                yield from [attribute.t] if attribute.HasField("t") else attribute.tensors


def store_repeats_once(model: Any) -> bool:
    """torch's exporter writes `torch.ones(x.shape)` out in full. Returns whether the model had such a constant."""
    changed = False
    for node in model.graph.node:
        if node.op_type != "Constant" or math.prod((tensor := node.attribute[0].t).dims) <= MAX_FOLDED_GROWTH:
            continue
        small = whole = onnx.numpy_helper.to_array(tensor)
        for axis in range(whole.ndim):
            small = first if (small == (first := small.take([0], axis))).all() else small
        if whole.size - small.size > MAX_FOLDED_GROWTH:
            parts = {f"{node.output[0]}/once": small, f"{node.output[0]}/shape": np.array(whole.shape, "int64")}
            model.graph.initializer.extend(onnx.numpy_helper.from_array(array, name) for name, array in parts.items())
            node.CopyFrom(onnx.helper.make_node("Expand", list(parts), node.output))
            changed = True
    return changed


def store_constants_as_tensors(model: Any) -> bool:
    """TVM's importers read a Constant only as a tensor. Returns whether the model had one of plain numbers."""
    plain = [each for node in nodes(model.graph) if node.op_type == "Constant" for each in node.attribute]
    plain = [each for each in plain if each.name in _PLAIN_CONSTANTS]
    for each in plain:
        array = np.array(onnx.helper.get_attribute_value(each), _PLAIN_CONSTANTS[each.name])
        each.CopyFrom(onnx.helper.make_attribute("value", onnx.numpy_helper.from_array(array)))
    return bool(plain)


def subgraphs(node: Any) -> list[Any]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def graphs(graph: Any) -> Iterator[Any]:
    """The graph, and those inside it at any depth."""
    yield graph
    for node in graph.node:
        for inner in subgraphs(node):
            yield from graphs(inner)


def nodes(graph: Any) -> Iterator[Any]:
    for node in graph.node:
        yield node
        for inner in subgraphs(node):
            yield from nodes(inner)


def read_by(node: Any) -> list[str]:
    """Its inputs, and those of the nodes in its subgraphs."""
    own = subgraphs(node)
    inner = [name for graph in own for each in graph.node for name in read_by(each)]
    return [name for name in (*node.input, *inner, *(each.name for graph in own for each in graph.output)) if name]


def in_order(graph: Any) -> list[Any]:
    """ONNX Runtime also takes nodes that come before those that they read, and its optimizers write such."""
    listed = list(graph.node)
    makers = {name: at for at, node in enumerate(listed) for name in node.output}
    needs = {at: {makers[name] for name in read_by(node) if name in makers} for at, node in enumerate(listed)}
    if all(maker < at for at, each in needs.items() for maker in each):
        return listed
    return [listed[at] for at in graphlib.TopologicalSorter(needs).static_order()]


def computed_from_inputs(graph: Any) -> set[str]:
    """The nodes' outputs that are no constants."""
    inputs = {each.name for each in graph.input} - {each.name for each in graph.initializer}
    found = set(inputs)
    for node in in_order(graph):
        found.update(node.output if found.intersection(read_by(node)) else ())
    return found - inputs


def varying(model: Any) -> set[str]:
    """The inputs, and the tensors that depend on their values and not only on their shapes."""
    found = {each.name for each in declared_inputs(model)}
    for node in in_order(model.graph):
        if node.op_type not in ("Shape", "Size") and found.intersection(read_by(node)):
            found.update(node.output)
    return found


def drop_unused_nodes(graph: Any) -> set[str]:
    """And unused weights. Gives the names that are still read."""
    needed, kept = {each.name for each in graph.output}, []
    for node in reversed(in_order(graph)):
        if needed.intersection(node.output):
            needed.update(read_by(node))
            kept.append(node)
    del graph.node[:]
    for node in reversed(kept):
        graph.node.add().CopyFrom(node)
    weights = {each.name for each in graph.initializer} - needed
    for listed in (graph.initializer, graph.input):
        _remove(listed, weights)
    return needed


def _remove(listed: Any, names: set[str]) -> None:
    for at in reversed(range(len(listed))):
        if listed[at].name in names:
            del listed[at]


def ends(graph: Any) -> dict[str, list[str]]:
    """The tensors that the graph can be cut at, by their names and by their nodes'."""
    by_node = {node.name: list(node.output) for node in graph.node if node.name}
    return by_node | {name: [name] for node in graph.node for name in node.output if name}


def cut(model: Any, outputs: list[str]) -> None:
    """Leaves what these tensors need. A node's name stands for its outputs."""
    graph = model.graph
    declared = {each.name: each for each in graph.output}
    names = _tensors_called(graph, outputs, "end")
    chosen = [declared.get(name, onnx.helper.make_empty_tensor_value_info(name)) for name in names]
    del graph.output[:]
    graph.output.extend(chosen)
    _remove(graph.input, {each.name for each in graph.input} - drop_unused_nodes(graph))


def _tensors_called(graph: Any, names: Sequence[str], verb: str) -> list[str]:
    known = ends(graph)
    for name in names:
        if name not in known:
            close = "".join(f" Did you mean {each!r}?" for each in difflib.get_close_matches(name, known, 1))
            raise Refusal(f"The model computes no tensor called {name!r}, so it cannot {verb} there.{close}")
    return list(dict.fromkeys(tensor for name in names for tensor in known[name] if tensor))


def starts(graph: Any, names: Sequence[str]) -> list[str]:
    """The tensors that these names of tensors or nodes stand for, but for those that are inputs already."""
    inputs = {each.name for each in graph.input}
    return _tensors_called(graph, [name for name in names if name not in inputs], "start")


def start_at(model: Any, inputs: Sequence[Declared]) -> None:
    """Make these tensors inputs, and drop what only they needed."""
    graph = model.graph
    names = {each.name for each in inputs}
    for node in graph.node:  # it stays if another of its outputs is needed
        node.output[:] = [f"{name}/unused" if name in names else name for name in node.output]
    _remove(graph.value_info, names)
    for each in inputs:
        element = onnx.helper.np_dtype_to_tensor_dtype(numpy_type(str(each.dtype)))
        shape = None if each.shape is None else [None if size == "?" else size for size in each.shape]
        graph.input.append(onnx.helper.make_tensor_value_info(each.name, element, shape))
    _remove(graph.input, {each.name for each in graph.input} - drop_unused_nodes(graph))


def draws_random_numbers(node: Any) -> bool:
    return bool(node.op_type.startswith("Random") or node.op_type in ("Bernoulli", "Multinomial"))


def copies(graph: Any, inputs: Iterable[str]) -> dict[str, str]:
    """For each tensor that has only the values of one of these inputs, that input."""
    sources = {name: name for name in inputs}
    for node in graph.node:
        if node.op_type in KEEPS_VALUES and node.input[0] in sources:
            sources[node.output[0]] = sources[node.input[0]]
    return sources
