"""Keeping a TensorFlow model's largest weights out of its graph, which holds only 2 GB and is copied many times.

They pass through the conversion to ONNX as inputs, and become initializers afterwards.
"""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import tensorflow as tf
from tensorflow.lite.tools import flatbuffer_utils
from tensorflow.python.framework import convert_to_constants

BYTES_IN_GRAPH = 2**28  # the smallest weights stay, as tf2onnx reads the values of shapes, axes and the like
Weights = dict[str, np.ndarray]
Tensors = dict[str, Any]  # TensorFlow's, whose memory a variable, its runners and `np.asarray` share


def _largest(sizes: Mapping[Any, int]) -> list[Any]:
    """Those that must leave for the rest to fit in the graph."""
    ascending = sorted(sizes, key=sizes.__getitem__)
    totals = itertools.accumulate(sizes[key] for key in ascending)
    return [key for key, total in zip(ascending, totals, strict=True) if total > BYTES_IN_GRAPH]


class _Zeros:
    """Stands for a weight while a graph is frozen. TensorFlow writes it as a shape and one value."""

    def __init__(self, weight: np.ndarray) -> None:
        self.shape = weight.shape
        self._dtype = weight.dtype

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        return np.zeros((), self._dtype)


class _Variables(convert_to_constants._FunctionConverterData):
    def _eval(self, tensor: Any) -> Any:
        return tf.convert_to_tensor(tensor)


def freeze(function: Any) -> tuple[Any, Tensors]:
    """Gives the function with constants for its variables, and the values of the largest, whose constants are zeros.

    These are the steps of `convert_variables_to_constants_v2`, which cannot leave a value out.
    """
    variables = _Variables(function, lower_control_flow=False, aggressive_inlining=False)
    values = variables.tensor_data
    weights = {}
    for name in _largest({name: np.asarray(each.numpy).nbytes for name, each in values.items()}):
        weights[name] = tf.convert_to_tensor(values[name].numpy)
        values[name] = values[name]._replace(numpy=_Zeros(np.asarray(weights[name])))
    graph, converted = convert_to_constants._replace_variables_by_constants(variables)
    return convert_to_constants._construct_concrete_function(function, graph, converted), weights


def take_from_graph(graph: Any, left_out: Tensors) -> Tensors:
    """Makes placeholders of the largest constants and of those that `freeze` left out. Gives their tensors' values."""
    constants = {node.name: node for node in graph.node if node.op == "Const"}
    sizes = {name: len(node.attr["value"].tensor.tensor_content) for name, node in constants.items()}
    weights = {name: tf.constant(tf.make_ndarray(constants[name].attr["value"].tensor)) for name in _largest(sizes)}
    weights |= {name: weight for name, weight in left_out.items() if name in constants}
    for name, weight in weights.items():
        node = constants[name]
        node.op = "Placeholder"
        del node.attr["value"]
        node.attr["shape"].shape.CopyFrom(weight.shape.as_proto())
    return {f"{name}:0": weight for name, weight in weights.items()}


def take_from_lite(path: Path, copy: Path) -> Weights:
    """Writes a copy of a TFLite file in which the largest weights are inputs. Gives their values.

    A file of over 2 GB has its weights behind the graph, where tf2onnx does not look. The copy has the others inside.
    """
    model = flatbuffer_utils.read_model_from_bytearray(np.asarray(np.memmap(path, mode="r")))
    main = model.subgraphs[0]
    contents = {at: model.buffers[tensor.buffer].data for at, tensor in enumerate(main.tensors)}
    weights = {}
    for at in _largest({at: len(data) for at, data in contents.items() if data is not None}):
        tensor = main.tensors[at]
        dtype = flatbuffer_utils.type_to_name(tensor.type).lower()
        weights[tensor.name.decode()] = contents[at].view(dtype).reshape(tensor.shape)
        tensor.buffer = 0  # the empty one
        main.inputs = [*main.inputs, at]
    used = {tensor.buffer for graph in model.subgraphs for tensor in graph.tensors}
    for at, buffer in enumerate(model.buffers):
        if at not in used:
            buffer.data = None
    model.metadata = None  # whose buffers have just gone
    flatbuffer_utils.write_model(model, str(copy))
    return weights


def attach(model: Any, weights: Weights) -> None:
    """Makes initializers of the ONNX model's inputs that stand for these weights."""
    inputs = model.graph.input
    for at in reversed(range(len(inputs))):
        if (weight := weights.get(inputs[at].name)) is not None:
            kind = onnx.helper.np_dtype_to_tensor_dtype(weight.dtype)
            tensor = model.graph.initializer.add(name=inputs[at].name, data_type=kind, dims=weight.shape)
            tensor.raw_data = weight.tobytes()
            del inputs[at]
