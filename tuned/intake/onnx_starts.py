"""Taking in an ONNX model from tensors inside it, which become its inputs."""

import contextlib
import dataclasses
import itertools
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..wire.errors import Refusal, headline
from . import onnx_file, onnx_functions, onnx_graph, onnx_types
from .data import Arrays, named
from .inputs import STYLES, Declared, dimensions_of
from .onnx_samples import Sampler
from .request import Request
from .stored_shape import Dims

Sample = tuple[Dims, Arrays]  # the sizes of the model's own dimensions, and the tensors that it then computes
NEW_NAME = "length"


@dataclass(frozen=True)
class Front:
    """What the part that is cut away shows of the tensors at which the rest starts."""

    declared: list[Declared]
    values: Arrays  # the most varied that it gave; none if it cannot be run
    usual_values: Arrays  # at the job's sizes
    failure: str | None  # why not


@dataclass(frozen=True)
class Rest:
    """The model from its starts on, in a file that lives as long as this does."""

    folder: "tempfile.TemporaryDirectory[str]"
    path: Path
    whole_inputs: list[Declared]
    inputs: list[Declared]
    front: Front

    def request(self, whole: Request) -> Request:
        """For this file, with the front's values, cut or repeated to size, as the data that the user did not give."""
        request = dataclasses.replace(_narrowed(whole, self.whole_inputs, self.inputs), path=self.path)
        inputs, own = request.settled(self.inputs)
        values = {
            each.name: _wrapped(self.front.values[each.name], each.shape)
            for each in inputs
            if each.name in self.front.values and self.front.values[each.name].size and not each.range
        }
        return dataclasses.replace(request, starts=[], outputs=[], data=values | own)


_RESTS: dict[str, Rest] = {}  # each serves all of a job's shapes


def for_part(request: Request) -> tuple[Request, list[str]]:
    """The request for the part of the model that the job names, and notes for the job's log."""
    if request.starts:
        key = repr((request.path, request.path.stat().st_mtime_ns, request.starts, request.outputs, request.inputs))
        rest = _RESTS[key] = _RESTS.get(key) or rest_of(request)
        notes = [f"The model cannot be run as far as its starts, so their values are made up: {rest.front.failure}"]
        return rest.request(request), notes if rest.front.failure else []
    if request.outputs:
        model = onnx_file.read_without_weights(request.path)
        whole = onnx_graph.declared_inputs(model)
        if onnx_graph.ends(model.graph).keys() >= set(request.outputs):
            onnx_graph.cut(model, request.outputs)
            return _narrowed(request, whole, onnx_graph.declared_inputs(model)), []
    return request, []


def rest_of(request: Request) -> Rest:
    model = _read(request.path, [*request.starts, *request.outputs])
    whole_inputs = onnx_graph.declared_inputs(model)
    front = front_of(request, onnx_graph.starts(model.graph, request.starts))
    if request.outputs:
        onnx_graph.cut(model, request.outputs)
    onnx_graph.start_at(model, front.declared)
    inputs = onnx_graph.declared_inputs(model)
    if front.declared and not {each.name for each in inputs} & {each.name for each in front.declared}:
        raise Refusal(f"No output depends on {front.declared[0].name}, so the model cannot start there.")
    folder = tempfile.TemporaryDirectory()
    onnx_file.save(model, path := Path(folder.name, request.path.name))
    return Rest(folder, path, whole_inputs, inputs, front)


def _narrowed(request: Request, whole: Sequence[Declared], part: Sequence[Declared]) -> Request:
    """Without what it says of inputs and dimensions that only the part which is cut away has."""
    gone = {each.name for each in whole} - {each.name for each in part}
    given = [Declared(name, each.get("shape")) for name, each in request.inputs.items()]
    kept = dimensions_of([*part, *(each for each in given if each.name not in gone)])
    unused = set(dimensions_of([*whole, *given])).difference(kept)
    if ranged := sorted(unused & request.bounds.keys()):
        raise Refusal(f"Only the part that is cut away has the dimension {ranged[0]}. Give it one size, or none.")
    return dataclasses.replace(
        request,
        inputs={name: each for name, each in request.inputs.items() if name not in gone},
        data={name: each for name, each in named(request.data, part).items() if name not in gone},
        dims={name: size for name, size in request.dims.items() if name not in unused},
    )


def _read(path: Path, names: Sequence[str]) -> Any:
    """It keeps its functions, unless it is cut inside one."""
    model = onnx_file.read_as_written(path)
    if not onnx_graph.ends(model.graph).keys() >= set(names):
        onnx_functions.inline(model)
    return model


def front_of(request: Request, tensors: list[str]) -> Front:
    """Run the model as far as the tensors, at several sizes. Failing that, take what the file says of them."""
    if not tensors:
        return Front([], {}, {}, None)
    model = _read(request.path, tensors)
    taken = dimensions_of(onnx_graph.declared_inputs(model))
    stated = onnx_types.stated(model)
    onnx_graph.cut(model, tensors)
    try:
        samples = list(_samples(Sampler(model, request)))
    except Exception as error:
        failure = str(error) if isinstance(error, Refusal) else headline(error)
        declared = [stated.get(name, Declared(name)) for name in tensors]
        return Front([_as_given(each, request) for each in declared], {}, {}, failure)
    if odd := [name for name, value in samples[0][1].items() if not _holds_numbers(value)]:
        raise Refusal(f"{odd[0]} is not a tensor of numbers, so the model cannot start there.")
    declared = [_as_given(each, request) for each in _declared(samples, stated, taken)]
    return Front(declared, max((values for _, values in samples), key=_merit), samples[0][1], None)


def _holds_numbers(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf"


def _samples(sampler: Sampler) -> Iterator[Sample]:
    """With other values, and with each dimension at another size: alone if the model allows it, or else all at once."""
    usual = sampler.sizes
    yield usual, sampler.outputs(usual)
    for seed, style in enumerate(STYLES[:2], 1):
        with contextlib.suppress(Exception):
            yield usual, sampler.outputs(usual, style, seed)
    for name, size in usual.items():
        others = [usual | {name: other} for other in (2 * size, size // 2, size + 1) if other not in (0, size)]
        for sizes in (*others, {each: 2 * n for each, n in usual.items()}):
            with contextlib.suppress(Exception):
                yield sizes, sampler.outputs(sizes)
                break


def _merit(values: Arrays) -> tuple[bool, int]:
    return all(np.isfinite(each).all() for each in values.values()), sum(np.unique(v).size for v in values.values())


def _declared(samples: list[Sample], stated: Mapping[str, Declared], taken: Sequence[str]) -> list[Declared]:
    """Axes that were always as long as each other, or as one of the model's dimensions, share a name."""
    first_sizes, first_values = samples[0]
    names = {tuple(sizes[name] for sizes, _ in samples): name for name in first_sizes if not name.startswith("?")}
    numbered = (f"{NEW_NAME}{number if number > 1 else ''}" for number in itertools.count(1))
    unused = (name for name in numbered if name not in taken)
    declared = []
    for tensor, value in first_values.items():
        shape: list[int | str] = []
        for sizes in zip(*(values[tensor].shape for _, values in samples), strict=False):
            if len(set(sizes)) > 1 and sizes not in names:
                names[sizes] = next(unused)
            shape.append(names[sizes] if len(set(sizes)) > 1 else sizes[0])
        declared.append(Declared(tensor, shape, stated.get(tensor, Declared(tensor)).dtype or value.dtype.name))
    return declared


def _as_given(declared: Declared, request: Request) -> Declared:
    """The job's shape overrules ours, as a few runs may miss that a size varies."""
    given = request.inputs.get(declared.name, {})
    shape = given.get("shape")
    if shape is not None and declared.shape is not None and len(shape) != len(declared.shape):
        raise Refusal(f"{declared.name} has {len(declared.shape)} axes, not {len(shape)}. Correct its shape.")
    if shape is not None and declared.shape is not None:  # a number for a named size holds for all that share it
        pairs = zip(declared.shape, shape, strict=True)
        shape = [own if isinstance(own, str) and isinstance(size, int) else size for own, size in pairs]
    dtype = declared.dtype or given.get("dtype") or "float32"
    return Declared(declared.name, declared.shape if shape is None else shape, dtype)


def _wrapped(array: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    for axis, size in enumerate(shape):
        array = array.take(np.arange(size), axis, mode="wrap")
    return array
