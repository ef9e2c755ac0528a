"""Taking in a job's own copy of its model again, when a later release migrates the job."""

import contextlib
import dataclasses
import json
import pickle
import shutil
import tempfile
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ..wire import shapes, ways
from ..wire.errors import Refusal
from ..worker.measure import references
from .data import Arrays
from .digests import digest_of
from .inputs import Declared, Loaded, numpy_type
from .request import Request

_KEPT_TRAITS = ("model_sha256", "weight_bytes", "is_kernel", "template", "pretrained", "pretrained_in")
_ONLY_EXPORTS = "the job has only its exports for the tuned sizes, and `tunedeck clone` submits it again"


@dataclasses.dataclass(frozen=True)
class _Stored:
    """One of the job's shapes."""

    folder: Path
    described: dict[str, Any]
    declared: list[Declared]  # with the names of the job's dimensions
    output_names: list[str]
    has_wanted_dims: bool
    model_folder: Path

    @property
    def is_open(self) -> bool:
        return "bounds" in self.described

    @property
    def arrays(self) -> Arrays:
        for each in self.declared:
            numpy_type(str(each.dtype))  # which teaches numpy bfloat16
        return dict(zip((each.name for each in self.declared), references.timing_inputs(self.folder), strict=True))


def _stored(job_folder: Path, dims: dict[str, int]) -> _Stored:
    """The shape with these dimensions, or else the first."""
    first = json.loads((job_folder / "model.json").read_bytes())
    serving = first.get("serving", {})
    all_dims = [each["dims"] for each in serving.get("shapes", [{"dims": {}}])]
    folder = shapes.folder_of(job_folder, all_dims.index(dims) if dims in all_dims else 0)
    described = json.loads((folder / "model.json").read_bytes())
    listed = {each["name"]: each for each in serving.get("inputs", ())}
    declared = []
    for each in described["inputs"]:
        own = listed.get(each["name"], {})
        axes = dict(enumerate(own.get("axes", ())))
        shape = [axes.get(axis) or size for axis, size in enumerate(own.get("sizes", each["shape"]))]
        declared.append(Declared(each["name"], shape, each["dtype"]))
    output_names = [each["name"] for each in serving.get("outputs", ())]
    if "bounds" not in first:
        return _Stored(folder, described, declared, output_names, dims in all_dims, folder)
    if dims in (checked := [each["dims"] for each in serving["checked_sizes"]]):
        folder = shapes.checked_size_folder(job_folder, checked.index(dims))
    return _Stored(folder, described, declared, output_names, dims in all_dims, job_folder)


def timing_inputs(job_folder: Path, dims: dict[str, int]) -> Arrays:
    return _stored(job_folder, dims).arrays


def load(request: Request) -> Loaded:
    assert request.stored_in
    stored = _stored(request.stored_in, request.dims)
    request = dataclasses.replace(request, data=stored.arrays, is_one_of_several=True)
    if is_unchanged := _is_unchanged_onnx(request, stored):
        from . import from_onnx

        loaded = from_onnx.load(request)
    elif request.in_runtime:
        from . import from_tvm

        made = pickle.loads((stored.folder / ways.NATIVE).read_bytes())
        loaded = from_tvm.load(dataclasses.replace(request, made=made))
    elif stored.is_open or stored.described["framework"] == "onnxruntime":  # an open export was checked at many sizes
        loaded = _in_onnx_runtime(_for_copy(request, stored), stored)
    else:
        loaded = _from_exports(_for_copy(request, stored), stored)
    loaded.framework = stored.described["framework"]
    loaded.output_names = stored.output_names
    loaded.traits = loaded.traits | {key: stored.described[key] for key in _KEPT_TRAITS if key in stored.described}
    if again := loaded.again:

        def at_other_sizes(other: Request) -> Loaded:
            assert other.stored_in
            other = dataclasses.replace(other, data=timing_inputs(other.stored_in, other.dims))
            return again(other if is_unchanged else _for_copy(other, stored))

        loaded.again = at_other_sizes
    return loaded


def _is_unchanged_onnx(request: Request, stored: _Stored) -> bool:
    """The user's own file is better than the job's copy, which may have been made wrongly."""
    with contextlib.suppress(Refusal, OSError):
        return request.path.suffix.lower() == ".onnx" and digest_of(request) == stored.described.get("model_sha256")
    return False


def _for_copy(request: Request, stored: _Stored) -> Request:
    """Without the settings that the job's copy has in it already."""
    names = {each.name for each in stored.declared}
    given = {}
    for name, settings in request.inputs.items():
        own_name = name if name in names else name.removesuffix(":0")  # as TensorFlow spells it
        given[own_name] = {key: value for key, value in settings.items() if key in ("range", "pad")}
    sizes = {term for each in stored.declared for size in each.shape or () for term in (size, *str(size).split("+"))}
    dims = {name: size for name, size in request.dims.items() if name in sizes}
    return dataclasses.replace(request, inputs=given, starts=[], outputs=[], dims=dims)


def _in_onnx_runtime(request: Request, stored: _Stored) -> Loaded:
    """From a copy with the job's dimensions open again, as the user's file had them. It goes with this process."""
    from . import from_onnx, onnx_file

    model = onnx_file.read(stored.model_folder / ways.AS_EXPORTED)
    sizes = {each.name: each.shape or () for each in stored.declared}
    for each in model.graph.input:
        for axis, size in zip(each.type.tensor_type.shape.dim, sizes.get(each.name, ()), strict=False):
            if isinstance(size, str):
                axis.dim_param = size
    onnx_file.save(model, path := Path(tempfile.mkdtemp(), ways.AS_EXPORTED))
    del model
    return from_onnx.load(dataclasses.replace(request, path=path))


def _from_exports(request: Request, stored: _Stored) -> Loaded:
    """ONNX Runtime stands in for torch or TensorFlow if it gives what they gave.

    An export has its sizes among its constants, so it cannot say what the framework gives at another size.
    """

    def refuse(*_: object) -> NoReturn:
        raise Refusal(_ONLY_EXPORTS)

    if not stored.has_wanted_dims:
        refuse()
    known = references.load(stored.folder)
    loaded = None
    with contextlib.suppress(Refusal):  # there is no ONNX file, it has lost an input, or ONNX Runtime cannot run it
        loaded = _in_onnx_runtime(request, stored)
    if not loaded or any(each.mismatch(loaded.compute(each.inputs), request.tolerance) for each in known):
        loaded = _from_references(request, stored, known)
    if (program := stored.folder / ways.TORCH_PROGRAM).exists():
        shutil.copy(program, request.folder)
    loaded.compute_any_size = refuse
    return loaded


def _from_references(request: Request, stored: _Stored, known: list[references.Reference]) -> Loaded:
    """It knows the framework's outputs only for the inputs that the job has."""
    for path in stored.folder.glob(f"{ways.AS_EXPORTED}*"):
        shutil.copy(path, request.folder)

    def compute(values: list[np.ndarray]) -> list[np.ndarray]:
        for each in known:
            if all(map(np.array_equal, values, each.inputs)):
                return each.outputs
        raise Refusal(_ONLY_EXPORTS)

    inputs, _ = request.settled(stored.declared)
    first = known[0]
    return Loaded("", inputs, first.inputs, first.outputs, lambda: None, stored.described["weight_bytes"], compute, {})
