"""Importing a normal form whose sizes are open. TVM's importer would turn shapes into tensors, and lose them."""

import functools
import itertools
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tvm
from tvm import relax
from tvm.relax.frontend.onnx.onnx_frontend import ONNXGraphImporter, onnx_input

from ...compiler.frontends.relax import open_shapes
from ...compiler.ir.open_sizes import Bounds, is_same, parsed
from ...wire.ways import SIZES

_OPAQUE = 8  # of the patterns by which Relax fuses kernels


@dataclass(frozen=True)
class _Call:
    importer: "_Importer"
    inputs: Sequence[str]
    attributes: dict[str, Any]
    shape: list[Any]  # of the result

    def tensor(self, position: int) -> Any:
        return self.importer.tensor(self.inputs[position])

    def numbers(self, position: int) -> list[Any]:
        """The elements of a constant, or of a vector of sizes."""
        name = self.inputs[position]
        if name in self.importer.sizes:
            return self.importer.expressions(self.importer.sizes[name])
        return list(self.tensor(position).value.numpy().tolist())


def _as_tensor(builder: Any, sizes: list[Any], shape: Sequence[int]) -> Any:
    """Its kernel is never fused. TVM 0.27's FuseTIR raises on one that reads a dimension which its shapes lack."""

    def filled(sizes: list[Any]) -> Any:
        def element(*indices: Any) -> Any:
            place = sum(index * math.prod(shape[axis + 1 :]) for axis, index in enumerate(indices))
            value = sizes[0]
            for at, size in enumerate(sizes[1:], 1):
                value = tvm.tirx.Select(place == at, size, value)
            return value

        return tvm.te.compute(shape, element, name="sizes")

    return builder.emit_te(filled, sizes, primfunc_name_hint="sizes", primfunc_attrs={"op_pattern": _OPAQUE})


def _slice(call: _Call) -> Any:
    """One whose start has a dimension that its shapes lack is a lookup, for the reason that `_as_tensor` gives."""
    x = call.tensor(0)
    starts, ends, axes, steps = map(call.numbers, range(1, 5))
    if _variables_in(starts, ends) <= _variables_in(x.ty.shape.values, call.shape):
        return relax.op.strided_slice(x, axes, starts, ends, steps, assume_inbound=True)
    for start, axis, step in zip(starts, axes, steps, strict=True):
        offsets = relax.op.multiply(relax.op.arange(0, call.shape[axis], 1, "int64"), relax.const(step, "int64"))
        first = relax.const(start, "int64") if isinstance(start, int) else _as_tensor(call.importer.bb, [start], ())
        x = relax.op.take(x, relax.op.add(offsets, first), axis)
    return x


def _variables_in(*lists: Sequence[Any]) -> set[str]:
    expressions = (each for each in itertools.chain(*lists) if not isinstance(each, int))
    return {str(variable.name) for each in expressions for variable in tvm.tirx.analysis.undefined_vars(each)}


def _resize(call: _Call) -> Any:
    way = call.attributes["coordinate_transformation_mode"].decode()
    is_nearest = call.attributes["mode"] == b"nearest"
    method = {"method": "nearest_neighbor", "rounding_method": "floor"} if is_nearest else {"method": "linear"}
    return relax.op.image.resize2d(call.tensor(0), call.shape[2:], coordinate_transformation_mode=way, **method)


# The normal form has checked these operators' indices, and counts them from the start.
_CONVERTERS: dict[str, Callable[[_Call], Any]] = {
    "Concat": lambda call: relax.op.concat(list(map(call.tensor, range(len(call.inputs)))), call.attributes["axis"]),
    "Expand": lambda call: relax.op.broadcast_to(call.tensor(0), call.shape),
    "Gather": lambda call: relax.op.take(call.tensor(0), call.tensor(1), call.attributes["axis"]),
    "GatherElements": lambda call: relax.op.gather_elements(call.tensor(0), call.tensor(1), call.attributes["axis"]),
    "Range": lambda call: relax.op.arange(0, call.shape[0], 1, "int64"),
    "Reshape": lambda call: relax.op.reshape(call.tensor(0), call.shape),
    "Resize": _resize,
    "Slice": _slice,
}


class _Importer(ONNXGraphImporter):
    def __init__(self, normal: Any, bounds: Bounds) -> None:
        self._bounds = bounds
        self._analyzer = tvm.sym.Analyzer()
        self._variables = open_shapes.variables(bounds)
        self._size = functools.cache(lambda text: parsed(text, bounds))
        graph = normal.graph
        self._shapes = {
            each.name: [
                self._size(size.dim_param) if size.dim_param else size.dim_value
                for size in each.type.tensor_type.shape.dim
            ]
            for each in (*graph.input, *graph.value_info, *graph.output)
        }
        self.sizes = json.loads(next((each.value for each in normal.metadata_props if each.key == SIZES), "{}"))
        super().__init__({each.name: self._shape_of(each.name) for each in graph.input}, "float32")

    def _shape_of(self, name: str) -> list[Any]:
        return [open_shapes.expression_of(size, self._variables) for size in self._shapes[name]]

    def expressions(self, texts: Any) -> list[Any]:
        return [open_shapes.expression_of(self._size(str(text)), self._variables) for text in np.ravel(texts)]

    def tensor(self, name: str) -> Any:
        """A tensor of sizes is made only if an operator computes with it."""
        if name in self.sizes and name not in self._nodes:
            self._nodes[name] = _as_tensor(self.bb, self.expressions(self.sizes[name]), np.shape(self.sizes[name]))
        return self._nodes[name] if name else None

    def _construct_nodes(self, graph: Any) -> None:
        for node in graph.node:
            if not node.output[0].startswith(f"{SIZES}/"):
                result = self._converted(node)
                is_tuple = isinstance(result.ty, relax.TupleType)
                for position, name in enumerate(node.output):
                    self._nodes[name] = self._as_described(name, result[position] if is_tuple else result)

    def _converted(self, node: Any) -> Any:
        attributes = self._parse_attr(node.attribute)
        if node.op_type in _CONVERTERS:
            call = _Call(self, node.input, attributes, self._shape_of(node.output[0]))
            return self.bb.normalize(_CONVERTERS[node.op_type](call))
        attributes["tvm_custom"] = {"name": node.name, "num_outputs": len(node.output)}
        return self._convert_operator(node.op_type, onnx_input(map(self.tensor, node.input)), attributes, self.opset)

    def _as_described(self, name: str, result: Any) -> Any:
        """Relax does not know the bounds, and may spell a size in a way that it cannot match with another."""
        result = self.bb.normalize(result)
        if name not in self._shapes:
            return result
        shape = self._shapes[name]
        own = list(getattr(result.ty.shape, "values", ()))
        found: list[Any] = [open_shapes.size_of(size, self._bounds) for size in own]
        if len(found) != len(shape) or None in found or not all(map(is_same, found, shape)):
            raise ValueError(f"Relax takes a tensor of shape {shape} for {result.ty}")
        if found == shape and all(map(self._analyzer.can_prove_equal, own, self._shape_of(name))):
            return result
        return self.bb.normalize(relax.op.reshape(result, self._shape_of(name)))


def imported(normal: Any, bounds: Bounds) -> Any:
    opset = next(each.version for each in normal.opset_import if not each.domain)
    module = _Importer(normal, bounds).from_onnx(normal.graph, opset)
    module["main"] = open_shapes.with_bounds(module["main"], bounds)
    return module
