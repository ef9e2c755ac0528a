"""Which element of an input each element of a tensor is, if the model only moves it there and adds a constant."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx

from . import onnx_file, onnx_graph
from .onnx_runs import reference_session


@dataclass(frozen=True)
class Sources:
    places: dict[str, np.ndarray]  # by input, each element's flat place in it, or -1
    offsets: np.ndarray


def sources(model: Any, names: list[str]) -> dict[str, Sources]:
    """Numbers the inputs' elements, and runs their bits through the model one at a time, as any type holds a bit."""
    names = list(dict.fromkeys(names))
    with onnx_file.temporary(part := _part_for(model, names)) as path:
        session = reference_session(path, threads=1)
    inputs: list[Any] = onnx_graph.declared_inputs(part)
    starts = np.cumsum([1, *(math.prod(each.shape) for each in inputs)])
    numbers = [np.arange(*starts[at : at + 2]).reshape(each.shape) for at, each in enumerate(inputs)]

    def run(bit: int) -> list[np.ndarray]:
        feed = {e.name: np.array(own >> bit & 1, e.dtype) for e, own in zip(inputs, numbers, strict=True)}
        return [each.astype("int64") for each in session.run(names, feed)]

    bits = int(starts[-1]).bit_length()
    runs = [run(bit) for bit in range(bits + 1)]  # the last has only zeros
    found = {}
    for name, (*with_bits, offsets) in zip(names, zip(*runs, strict=True), strict=True):
        number = sum((each - offsets) << bit for bit, each in enumerate(with_bits))
        spans = zip(inputs, starts, starts[1:], strict=False)
        places = {e.name: np.where((start <= number) & (number < end), number - start, -1) for e, start, end in spans}
        found[name] = Sources(places, offsets)
    return found


def _part_for(model: Any, names: list[str]) -> Any:
    """A copy of only what these tensors need."""
    graph = model.graph
    outputs = list(map(onnx.helper.make_empty_tensor_value_info, names))
    part = onnx.helper.make_graph(graph.node, graph.name, [], outputs)
    needed = onnx_graph.drop_unused_nodes(part)
    part.input.extend(each for each in graph.input if each.name in needed)
    part.initializer.extend(each for each in graph.initializer if each.name in needed)
    return onnx.helper.make_model(part, opset_imports=model.opset_import, ir_version=model.ir_version)
