"""An ONNX model's outputs as they are with float64 arithmetic."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx.parser
from onnx import helper

from . import onnx_exact, onnx_file, onnx_graph
from .onnx_nodes import NodeByNode, NoKernel, Step, holds_floats
from .onnx_runs import reference_session

# Long sums that ONNX Runtime has only in float32, and that ONNX's reference evaluator leaves to numpy.
_QUICK_IN_NUMPY = {"GlobalAveragePool", "InstanceNormalization", "MeanVarianceNormalization"}
# numpy's own product starts a thread for every core, however few the intake has been given.
_PRODUCT = '<ir_version: 8, opset_import: ["": 17]> g (double[] a, double[] b) => (double[] c) { c = MatMul(a, b) }'


class InFloat64(NodeByNode):
    """What is computed from constants alone keeps its type, as a weight does. So does a node with no wider kernel."""

    def __init__(self, path: Path, input_names: Sequence[str], outputs: list[str], threads: int) -> None:
        model = onnx_file.read_as_written(path)
        if outputs:
            onnx_graph.cut(model, outputs)
        onnx_exact.apply(model)
        super().__init__(model, input_names, threads)
        self._product = reference_session(
            onnx.parser.parse_model(_PRODUCT).SerializeToString(), threads, is_one_node=True
        )

    def apply(self, step: Step, arguments: list[Any]) -> list[Any]:
        if step.operator == "Gather":  # it computes nothing, and its table may be most of the model
            return self.as_written(step, arguments)
        wide = _with_floats_as("float64", arguments)
        if step.operator == "Conv" and len(wide) == len(list(filter(None, step.node.input))):
            return [_convolution(self._product, step.node, *wide)]
        if step.operator in _QUICK_IN_NUMPY:
            return self.in_numpy(step, wide)
        with contextlib.suppress(NoKernel):
            return self.in_onnx_runtime(step, wide)
        with contextlib.suppress(NoKernel):
            return self.in_onnx_runtime(step, _with_floats_as("float32", arguments))
        return self.as_written(
            step, _with_floats_as("float16" if onnx_graph.subgraphs(step.node) else "float32", arguments)
        )


def _with_floats_as(dtype: str, arguments: list[Any]) -> list[Any]:
    return [each.astype(dtype, copy=False) if holds_floats(each) else each for each in arguments]


def _convolution(
    product: Any, node: Any, x: np.ndarray, weight: np.ndarray, bias: np.ndarray | None = None
) -> np.ndarray:
    """One product for each position in the window. The reference evaluator would hold all the windows at once."""
    given = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    rank = x.ndim - 2
    groups = given.get("group", 1)
    strides = np.array(given.get("strides", [1] * rank))
    dilations = np.array(given.get("dilations", [1] * rank))
    reach = (np.array(weight.shape[2:]) - 1) * dilations + 1
    before, after = np.reshape(given.get("pads", [0] * 2 * rank), (2, rank))
    if (auto_pad := given.get("auto_pad", b"")).startswith(b"SAME"):
        total = np.maximum(0, reach - 1 - (np.array(x.shape[2:]) - 1) % strides)
        before = (total + (auto_pad == b"SAME_LOWER")) // 2
        after = total - before
    x = np.pad(x, [(0, 0), (0, 0), *zip(before, after, strict=True)])
    sizes = (np.array(x.shape[2:]) - reach) // strides + 1
    result = np.zeros((len(x), groups, len(weight) // groups, sizes.prod()))
    for position in np.ndindex(weight.shape[2:]):
        starts = position * dilations
        window: Any = (..., *map(slice, starts, starts + (sizes - 1) * strides + 1, strides))
        seen = np.ascontiguousarray(x[window]).reshape(len(x), groups, weight.shape[1], -1)
        taps = np.ascontiguousarray(weight[(..., *position)]).reshape(groups, -1, weight.shape[1])
        result += product.run(None, {"a": taps, "b": seen})[0]
    result = result.reshape(len(x), -1, *sizes)
    return result if bias is None else result + bias.reshape(-1, *[1] * rank)
