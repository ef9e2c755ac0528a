"""Running an ONNX model for the tensors inside it, on the job's data or on made-up inputs, at any sizes."""

import contextlib
import dataclasses
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import onnx

from . import indexes, onnx_file, onnx_graph, onnx_limits
from .data import Arrays, fitted, resized
from .inputs import STYLES, Declared, Input, Style, dimensions_of, make_values, named_by_job, settle
from .onnx_runs import reference_session
from .request import Request
from .stored_shape import Dims

USUAL_SIZE = 32  # of a dimension that the job does not give


def is_batch(name: str) -> bool:
    return "batch" in name.lower()


class Sampler:
    """`sizes` has every open dimension of the model: the job's size for it, or else a usual one."""

    def __init__(self, model: Any, request: Request) -> None:
        declared = onnx_graph.declared_inputs(model)
        names = {each.name for each in declared}
        declared, given = named_by_job(declared, {name: each for name, each in request.inputs.items() if name in names})
        self._data = {name: array for name, array in request.data.items() if name in names}
        shapes = {name: array.shape for name, array in self._data.items()}
        shapes |= {name: each["shape"] for name, each in given.items() if each.get("shape") is not None}
        self._declared = [_with_every_axis_named(each, shapes.get(each.name)) for each in declared]
        self._ranges = {name: {"range": each.get("range")} for name, each in given.items()}
        known: dict[int | str, int] = {}
        for each in self._declared:
            known |= dict(zip(each.shape or (), shapes.get(each.name, ()), strict=False))
        known.update(request.dims.items())
        self.sizes = {
            name: known.get(name, 1 if is_batch(name) else USUAL_SIZE) for name in dimensions_of(self._declared)
        }
        inputs = settle(self._declared, self._ranges, self.sizes)
        self._open_loop = onnx_limits.require_within_limits(model, inputs)
        with _fixed_at(model, inputs):
            self._tables = indexes.to_generate(model)
        with onnx_file.temporary(model) as path:
            self._session = reference_session(path, request.threads)

    def outputs(self, sizes: Dims, style: Style = STYLES[1], seed: int = 0) -> Arrays:
        """Floats are positive by default, as a setting such as a speed or a scale has to be."""
        inputs = settle(self._declared, self._ranges, sizes)
        feed = dict(zip((each.name for each in inputs), make_values(inputs, self._tables, style, seed), strict=True))
        feed |= _lengths(inputs, sizes, self._tables.keys())
        lengths = {each.name: [sizes[name] if name else None for name in each.axes] for each in inputs}
        feed |= fitted({name: resized(array, lengths[name]) for name, array in self._data.items()}, inputs)
        names = [each.name for each in self._session.get_outputs()]
        with onnx_limits.run_options(self._open_loop) as limited:
            return dict(zip(names, self._session.run(None, feed, limited), strict=True))


def _with_every_axis_named(declared: Declared, shape: Sequence[int] | None) -> Declared:
    if declared.shape is None:
        return dataclasses.replace(declared, shape=shape)
    sizes = [f"?{axis} of {declared.name}" if size == "?" else size for axis, size in enumerate(declared.shape)]
    return dataclasses.replace(declared, shape=sizes)


@contextlib.contextmanager
def _fixed_at(model: Any, inputs: Sequence[Input]) -> Iterator[None]:
    shapes = {each.name: each.shape for each in inputs}
    kept = [(each, each.SerializeToString()) for each in model.graph.input if each.name in shapes]
    for each, _ in kept:
        each.type.CopyFrom(onnx.helper.make_tensor_type_proto(each.type.tensor_type.elem_type, shapes[each.name]))
    yield
    for each, before in kept:
        each.ParseFromString(before)


def _lengths(inputs: Sequence[Input], sizes: Dims, tables: Collection[str]) -> Arrays:
    """An input that holds each row's length says that the rows are full. Otherwise it would be 1."""
    lengths = [size for name, size in sizes.items() if not is_batch(name)]
    return {
        each.name: np.full(each.shape, min(lengths), each.dtype)
        for each in inputs
        if lengths and "int" in each.dtype and len(each.shape) < 2 and not each.range and each.name not in tables
        if re.search(r"(?i)len(gth)?s?$", each.name)
    }
