"""Running a model in float64, for which ONNX Runtime lacks kernels, such as that of a convolution."""

from pathlib import Path
from typing import Any

import numpy as np

from . import onnx_file, onnx_graph
from .onnx_nodes import NodeByNode


class MixedSession:
    """Stands in for a session of ONNX Runtime. Each node that it cannot run goes to ONNX's reference in numpy."""

    def __init__(self, path: Path, threads: int) -> None:
        model = onnx_file.read(path)
        self._graph = model.graph
        self._names = [each.name for each in onnx_graph.declared_inputs(model)]
        self._nodes = NodeByNode(model, self._names, threads)

    def get_inputs(self) -> list[Any]:
        return [each for each in self._graph.input if each.name in self._names]

    def get_outputs(self) -> list[Any]:
        return list(self._graph.output)

    def run(self, outputs: None, feed: dict[str, np.ndarray], options: object = None) -> list[np.ndarray]:
        return self._nodes([feed[name] for name in self._names])
