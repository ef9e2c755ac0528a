"""Writing tensors of open sizes into the normal form.

ONNX Runtime gets nodes that compute them from the inputs' shapes. The importer skips those, and reads the expressions.
"""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from ...compiler.ir.open_sizes import is_open, value_at
from ...wire.ways import SIZES
from .values import Value


@dataclass
class _Writer:
    nodes: list[Any] = field(default_factory=list)

    def add(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or f"{SIZES}/step {len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, numbers: Any) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.array(numbers, "int64")))

    def vector(self, size: "_Size | int") -> str:
        return size.name if isinstance(size, _Size) else self.constant([size])


@dataclass(frozen=True)
class _Size:
    """A vector of one element. Arithmetic on it adds nodes."""

    writer: _Writer
    name: str

    def _with(self, operator: str, other: "_Size | int") -> "_Size":
        return _Size(self.writer, self.writer.add(operator, self.name, self.writer.vector(other)))

    __add__ = functools.partialmethod(_with, "Add")
    __mul__ = functools.partialmethod(_with, "Mul")
    __floordiv__ = functools.partialmethod(_with, "Div")


def add_to(normal: Any, tensors: Mapping[str, np.ndarray], inputs: Mapping[str, Value]) -> None:
    """`tensors` has, by name, the arrays of sizes that the model's nodes read."""
    writer = _Writer()
    places = {
        str(size): (name, axis) for name in inputs for axis, size in enumerate(inputs[name].shape) if is_open(size)
    }
    dims = {
        dim: _Size(writer, writer.add("Shape", name, start=axis, end=axis + 1)) for dim, (name, axis) in places.items()
    }
    computed = functools.cache(lambda size: writer.vector(value_at(size, dims)))
    for name, sizes in tensors.items():
        writer.add(
            "Reshape", writer.add("Concat", *map(computed, sizes.flat), axis=0), writer.constant(sizes.shape), name=name
        )
    nodes = [*writer.nodes, *normal.graph.node]
    del normal.graph.node[:]
    normal.graph.node.extend(nodes)
    texts = {name: sizes.astype(str).tolist() for name, sizes in tensors.items()}
    helper.set_model_props(normal, {SIZES: json.dumps(texts)})
