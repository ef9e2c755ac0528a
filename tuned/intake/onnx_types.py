"""The types and shapes of an ONNX graph's tensors."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx

from . import onnx_graph
from .inputs import Declared
from .normal_form.single_node import MAX_SHAPE_ELEMENTS


@dataclass(frozen=True)
class Type:
    dtype: np.dtype
    sizes: list[int | None] | None  # None for what is not known

    @property
    def shape(self) -> list[int] | None:
        """None unless every size is known."""
        return None if self.sizes is None or None in self.sizes else [size or 0 for size in self.sizes]


def inferred(model: Any) -> dict[str, Type]:
    """Of the tensors whose type ONNX can tell."""
    return {each.name: _type(each.type.tensor_type) for each in _value_infos(model, [])}


def stated(model: Any) -> dict[str, Declared]:
    """The same with the names of open sizes, and with what the file itself says of its tensors."""
    return {each.name: onnx_graph.as_declared(each) for each in _value_infos(model, model.graph.value_info)}


def _value_infos(model: Any, known: Any) -> list[Any]:
    """Large weights pass as inputs, as protobuf holds only 2 GB."""
    graph = model.graph
    small = [each for each in graph.initializer if math.prod(each.dims) <= MAX_SHAPE_ELEMENTS]
    weights = {each.name: each for each in graph.initializer}
    inputs = [each for each in graph.input if each.name not in weights]
    inputs += [onnx.helper.make_tensor_value_info(name, w.data_type, w.dims) for name, w in weights.items()]
    light = onnx.helper.make_graph(onnx_graph.in_order(graph), graph.name, inputs, graph.output, small)
    light.value_info.extend(known)
    light = onnx.helper.make_model(light, opset_imports=model.opset_import)
    found = onnx.shape_inference.infer_shapes(light, data_prop=True).graph
    return [each for each in (*found.input, *found.value_info, *found.output) if each.type.tensor_type.elem_type]


def _type(tensor: Any) -> Type:
    sizes = [size.dim_value if size.HasField("dim_value") else None for size in tensor.shape.dim]
    return Type(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type), sizes if tensor.HasField("shape") else None)
