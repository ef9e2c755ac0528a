"""An ONNX model's outputs as they are with float64 arithmetic."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import onnx_exact, onnx_file, onnx_graph
from .onnx_nodes import NodeByNode, NoKernel, Step, holds_floats

# Long sums that ONNX Runtime has only in float32, and that ONNX's reference evaluator leaves to numpy.
_QUICK_IN_NUMPY = {"Conv", "GlobalAveragePool", "InstanceNormalization", "MeanVarianceNormalization"}


class InFloat64(NodeByNode):
    """What is computed from constants alone keeps its type, as a weight does. So does a node with no wider kernel."""

    def __init__(self, path: Path, input_names: Sequence[str], outputs: list[str], threads: int) -> None:
        model = onnx_file.read_as_written(path)
        if outputs:
            onnx_graph.cut(model, outputs)
        onnx_exact.apply(model)
        super().__init__(model, input_names, threads)

    def apply(self, step: Step, arguments: list[Any]) -> list[Any]:
        if step.operator == "Gather":  # it computes nothing, and its table may be most of the model
            return self.as_written(step, arguments)
        wide = _with_floats_as("float64", arguments)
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
