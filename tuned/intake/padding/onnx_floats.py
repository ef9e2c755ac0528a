"""The floats from which an ONNX model makes choices. A label hides that they have changed, on most inputs."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx

from .. import onnx_file, onnx_graph, onnx_types
from ..onnx_runs import reference_session

_CHOOSING = """ArgMax ArgMin Ceil Equal Floor Greater GreaterOrEqual Hardmax Less LessOrEqual NonMaxSuppression NonZero
OneHot Round Sign ThresholdedRelu TopK"""
_FLOATS = (onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16, onnx.TensorProto.DOUBLE)


def before_choices(model: Any) -> list[str]:
    """Their names. For a choice inside a branch or a loop, they are what that reads."""
    varying = onnx_graph.varying(model)
    computed = set[str]()
    found: list[str] = []
    for node in onnx_graph.in_order(model.graph):
        inner = (each for graph in onnx_graph.subgraphs(node) for each in onnx_graph.nodes(graph))
        if varying.intersection(node.output) and any(map(_chooses, (node, *inner))):
            found += filter(computed.__contains__, onnx_graph.read_by(node))
        computed.update(node.output if node.op_type != "Constant" else ())
    types = onnx_types.inferred(model) if found else {}
    return [name for name in dict.fromkeys(found) if name not in types or types[name].dtype.kind == "f"]


def _chooses(node: Any) -> bool:
    is_to_whole = any(each.name == "to" and each.i not in _FLOATS for each in node.attribute)
    return node.op_type in _CHOOSING.split() or node.op_type == "CastLike" or (node.op_type == "Cast" and is_to_whole)


def computer(
    open_model: Callable[[], Any], names: Sequence[str], threads: int
) -> Callable[[list[np.ndarray]], list[np.ndarray]]:
    """Gives a function from the inputs' values to those floats. The model is opened when that is first called."""

    @functools.cache
    def session() -> Any:
        model = open_model()
        if not (floats := before_choices(model)):
            return None
        onnx_graph.cut(model, floats)
        with onnx_file.temporary(model) as path:
            return reference_session(path, threads)

    def compute(values: list[np.ndarray]) -> list[np.ndarray]:
        if session() is None:
            return []
        given = dict(zip(names, values, strict=True))
        found = session().run(None, {each.name: given[each.name] for each in session().get_inputs()})
        return [each for each in found if isinstance(each, np.ndarray) and each.dtype.kind == "f"]

    return compute
