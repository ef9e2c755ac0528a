"""Which values an input may have if the model uses it as an index. TVM's kernels check no bounds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx

from . import onnx_graph

_INDEXING = {"Gather", "GatherElements", "GatherND", "Scatter", "ScatterElements", "ScatterND"}
_KEEPS_VALUES = onnx_graph.KEEPS_VALUES | {"Tile", "Split", "Gather"}
_GIVES_VALID_INDEXES = {"Shape", "Size", "ArgMax", "ArgMin", "TopK", "NonZero", "NonMaxSuppression"}


def bounds(model: Any, inputs: Sequence[dict[str, Any]], values: Sequence[np.ndarray]) -> dict[str, Any]:
    """Gives `ranges` by input, and the `unchecked` operators whose indexes are computed, with the inputs behind them.

    A range starts at 0, unless the input's usual `values` count from the end.
    """
    usual = dict(zip((each["name"] for each in inputs), values, strict=True))
    copy_of = {name: name for name in usual}
    computed_from = {name: {name} for name in usual}
    lengths, ranges, unchecked = _Lengths(model), dict[str, list[int]](), dict[str, list[str]]()
    for node in (each for outer in onnx_graph.in_order(model.graph) for each in _with_inner(outer)):
        if node.op_type in _INDEXING and computed_from.get(index := node.input[1]):
            if (name := copy_of.get(index)) and node.op_type[-2:] != "ND" and (length := lengths.of(node)):
                length = min(length, ranges.get(name, [0, length])[1])
                ranges[name] = [-length if (usual[name] < 0).any() else 0, length]
            else:
                unchecked[onnx_graph.title(node)] = sorted(computed_from[index])
        if node.op_type in _KEEPS_VALUES and node.input[0] in copy_of:
            copy_of |= dict.fromkeys(node.output, copy_of[node.input[0]])
        if node.op_type not in _GIVES_VALID_INDEXES:
            origins = set[str]().union(*(computed_from.get(name, ()) for name in onnx_graph.read_by(node)))
            inner = [each.name for attribute in node.attribute for each in attribute.g.input]
            computed_from |= dict.fromkeys((*node.output, *inner), origins)
    return {"ranges": ranges, "unchecked": unchecked}


def _with_inner(node: Any) -> list[Any]:
    return [node, *(each for attribute in node.attribute for each in onnx_graph.nodes(attribute.g))]


class _Lengths:
    """Of the axis that an operator indexes. Shapes are only inferred if its table is no weight."""

    def __init__(self, model: Any) -> None:
        self._model, self._is_inferred = model, False
        self._shapes = {weight.name: list(weight.dims) for weight in model.graph.initializer}

    def of(self, node: Any) -> int:
        """0 if it is not known."""
        if node.input[0] not in self._shapes and not self._is_inferred:
            self._is_inferred = True
            graph = onnx.shape_inference.infer_shapes(self._without_weights(), data_prop=True).graph
            for each in (*graph.input, *graph.value_info, *graph.output):
                self._shapes[each.name] = [size.dim_value for size in each.type.tensor_type.shape.dim]
        shape, axis = (
            self._shapes.get(node.input[0]),
            next((each.i for each in node.attribute if each.name == "axis"), 0),
        )
        return int(shape[axis]) if shape else 0

    def _without_weights(self) -> Any:
        """Protobuf cannot pass a model of over 2 GB."""
        graph = self._model.graph
        small = [each for each in graph.initializer if np.prod(each.dims) <= 64]
        known = {each.name for each in (*graph.input, *small)}
        large = [each for each in graph.initializer if each.name not in known]
        inputs = [*graph.input, *(onnx.helper.make_tensor_value_info(w.name, w.data_type, w.dims) for w in large)]
        light = onnx.helper.make_graph(graph.node, graph.name, inputs, graph.output, small)
        return onnx.helper.make_model(light, opset_imports=self._model.opset_import)
