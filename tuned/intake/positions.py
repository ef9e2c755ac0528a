"""Which of an ONNX model's inputs decide positions, counts or shapes. Hostile values in those mean nothing."""

from collections.abc import Collection
from typing import Any

from . import onnx_graph

_ALL = slice(None)
_SECOND = slice(1, 2)
_ALL_BUT_FIRST = slice(1, None)
_POSITIONS = (
    dict.fromkeys(("Range", "ConstantOfShape", "NonMaxSuppression"), _ALL)
    | dict.fromkeys(("Loop", "OneHot"), slice(2))
    | dict.fromkeys(("Gather", "GatherElements", "GatherND", "Scatter", "ScatterElements", "ScatterND"), _SECOND)
    | dict.fromkeys(("GridSample", "MaxRoiPool", "MaxUnpool", "Pad", "TopK", "ReverseSequence"), _SECOND)
    | dict.fromkeys(("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"), _SECOND)
    | dict.fromkeys(("RoiAlign", "CropAndResize", "Resize", "Slice", "Reshape", "Expand", "Tile"), _ALL_BUT_FIRST)
    | dict.fromkeys(("DeformConv", "TensorScatter"), slice(2, 3))
)
_HIDE_VALUES = {"Shape", "Size", "ArgMax", "ArgMin"}  # their results are valid whatever they read


def inputs_behind(model: Any, names: list[str], but_for: Collection[tuple[str, int]] = ()) -> list[str]:
    """`but_for` has operands that do not count, each as its node's first output and its position."""
    origins = {name: {name} for name in names}
    found: set[str] = set()
    for outer in onnx_graph.in_order(model.graph):
        for node in (outer, *(each for graph in onnx_graph.subgraphs(outer) for each in onnx_graph.nodes(graph))):
            read = set[str]().union(*(origins.get(name, ()) for name in onnx_graph.read_by(node)))
            if node.op_type in _POSITIONS:
                operands = list(enumerate(node.input))[_POSITIONS[node.op_type]]
                found.update(*(origins.get(name, ()) for at, name in operands if (node.output[0], at) not in but_for))
            if node.op_type not in _HIDE_VALUES:
                inner = [each.name for graph in onnx_graph.subgraphs(node) for each in graph.input]
                origins |= dict.fromkeys((*node.output, *inner), read)
    return sorted(found)
