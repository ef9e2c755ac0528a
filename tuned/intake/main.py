"""The calls that the intake answers."""

import contextlib
import dataclasses
import functools
import gc
import importlib.util
import json
import operator
import os
import shutil
import sys
import tempfile
import warnings
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from .. import durable
from ..wire import ways
from ..wire.channel import Channel
from ..wire.errors import Refusal, Unsupported, headline
from ..wire.intake import (
    Admit,
    AdoptProgram,
    CheckExports,
    CheckOpenSizes,
    CompareGraphs,
    CutPart,
    DescribeServing,
    Fingerprint,
    ForeignShare,
    Identify,
    Identity,
    Load,
    LoadAhead,
    MeasureRounding,
    Part,
    Pid,
    Pretrained,
    SuggestedSizes,
    SuggestSizes,
    TakeFingerprint,
    Time,
    TracePadding,
    UseGpu,
)
from ..wire.orders import Order
from ..worker.compat.tvm_import import import_tvm
from ..worker.measure import references
from ..worker.measure.clock import seconds_per_call, with_load
from ..worker.measure.compare import TOLERANCE, Allowance, mismatch
from ..worker.user_code import load_setup
from . import check_inputs, fingerprints, from_job, open_serving, own_python, samples, serving
from .data import Arrays, is_text, named, read, read_text
from .digests import digest_of
from .inputs import Declared, Loaded, numpy_type
from .maker import call_maker
from .open_inputs import CannotStayOpen
from .padding.verdicts import Means
from .request import Request
from .stored_shape import Dims, Shape

if TYPE_CHECKING:
    from .from_hub import HubModel

SAMPLE_SECONDS = 0.1
GC_THRESHOLD = 200_000  # at Python's own, a tenth of an import and an export goes to collecting
_TENSORFLOW = (".pb", ".tflite")


def _require(request: Request, *packages: str) -> None:
    """The user's interpreter may lack what Tunedeck's always has."""
    if request.own_python and (lacking := [name for name in packages if not importlib.util.find_spec(name)]):
        raise Refusal(
            f"Taking in {request.path} needs {' and '.join(lacking)}. Install that: {sys.executable} -m pip install "
            f"{' '.join(lacking)}. Or submit a model's file itself, without --python."
        )


def _hub_model(source: Pretrained) -> "HubModel":
    if lacking := [name for name in ("torch", "transformers") if not importlib.util.find_spec(name)]:
        raise Refusal(
            f"A model from Hugging Face needs {' and '.join(lacking)}. Install Tunedeck's extra `hub`, or run: "
            f"{sys.executable} -m pip install torch transformers pillow. Or name a Python that has them with --python."
        )
    from .from_hub import HubModel

    return HubModel(source)


def _loader(request: Request) -> Callable[[Request], Loaded]:
    if request.stored_in:
        from .from_job import load
    elif request.starts and request.path.suffix.lower() != ".onnx":
        raise Refusal("`starts` is for ONNX models. Remove it, and submit the part that you want as a model.")
    elif request.pretrained and not request.outputs:
        from .from_hub import load
    elif request.in_runtime and not request.outputs:
        from .from_tvm import load
    elif request.path.suffix.lower() in _TENSORFLOW:
        _require(request, "tensorflow", "tf2onnx", "onnx")
        from .from_tensorflow import load
    elif request.path.suffix.lower() == ".onnx":
        _require(request, "onnx", "onnxruntime")
        from .from_onnx import load
    elif request.outputs:
        raise Refusal("`outputs` is for ONNX and TensorFlow models. Remove it, and make forward return what you want.")
    else:
        _require(request, "torch")
        from .from_torch import load
    return load


def _described_inputs(loaded: Loaded) -> list[dict[str, Any]]:
    return [{"name": each.name, "shape": each.shape, "dtype": each.dtype} for each in loaded.inputs]


def _described_tensors(loaded: Loaded) -> dict[str, Any]:
    outputs = [{"shape": list(output.shape), "dtype": output.dtype.name} for output in loaded.outputs]
    return {"inputs": _described_inputs(loaded), "outputs": outputs}


def _given(request: Request, loaded: Loaded) -> Collection[str]:
    """The inputs that the user's data has values for."""
    return named(request.data, [Declared(each.name) for each in loaded.inputs]).keys()


def _mismatch_at_any_size(
    tolerance: float | None, allowed: list[Allowance], actual: list[Any], expected: list[Any]
) -> str | None:
    """Values from inside the model are allowed as much as any output is."""
    if len(allowed) != len(expected):
        allowed = [functools.reduce(operator.or_, allowed)] * len(expected)
    return mismatch(actual, expected, tolerance, allowed)


def _admission(request: Request, loaded: Loaded, described: dict[str, Any]) -> Admit:
    axes = ([size if isinstance(size, str) else None for size in each.sizes] for each in loaded.inputs)
    pairs = zip(described["inputs"], axes, strict=True)
    return Admit(
        folder=str(request.folder),
        inputs=[each | {"axes": own} if request.bounds else each for each, own in pairs],
        bounds=request.bounds,
        engine=request.engine,
        operators=request.operators,
        normalizes=request.normalizes,
        is_quantized=described.get("is_quantized", False),
        tolerance=request.tolerance,
        threads=request.threads,
        can_cut=described["framework"] == "onnxruntime",
    )


@contextlib.contextmanager
def _suggesting_a_cut(request: Request) -> Iterator[None]:
    try:
        yield
    except Unsupported as refusal:
        if request.stored_in:
            raise
        from .onnx_cuts import with_a_cut

        raise with_a_cut(refusal, request) from refusal


class Intake:
    def __init__(self) -> None:
        self._loaded: list[Loaded] = []
        self._shapes: list[Shape] = []
        self._last_load: tuple[Callable[[Request], Loaded], Request]
        self._output_sizes: list[list[int | str]] = []  # if sizes are open
        self._make = functools.cache(call_maker)  # once for all shapes
        self._open = functools.cache(_hub_model)
        self._core_seconds = self._foreign_seconds = 0.0

    def _request(self, order: Load, arrays: Arrays, seed: int = 0) -> Request:
        if order.in_runtime:
            import_tvm()
            load_setup(order.setup)
        made = self._make(order.path, order.function, seed) if order.function else None
        source = Path(made if isinstance(made, str | Path) else order.path).absolute()
        source = source / "saved_model.pb" if source.is_dir() else source
        given = {key: value for key, value in vars(order).items() if key not in ("path", "data", "setup")}
        request = Request(path=source, made=made, data=arrays, **given)
        return self._open(order.pretrained).completed(request) if order.pretrained and not order.stored_in else request

    def _own_data(self, order: Load) -> Arrays:
        if job_folder := order.stored_in or (None if os.path.exists(order.data or "") else order.retrains):
            return from_job.timing_inputs(job_folder, order.dims) if order.data else {}
        if order.only_to_time:
            for each in order.inputs.values():
                numpy_type(each["dtype"])  # which teaches numpy bfloat16
            return dict(zip(order.inputs, references.timing_inputs(order.only_to_time), strict=True))
        if not (order.data and is_text(order.data)):
            return read(order.data)
        if not order.pretrained:
            raise Refusal("Text as data needs a model from Hugging Face, which has a tokenizer. Give an .npz file.")
        low, high = order.bounds.get("seq") or [order.dims.get("seq", 1)] * 2
        return self._open(order.pretrained).kind.tokenized(read_text(order.data), low, high)

    def suggest_sizes(self, order: SuggestSizes) -> SuggestedSizes:
        return self._open(order.pretrained).kind.suggested(order.given)

    def load_ahead(self, order: LoadAhead) -> None:
        _loader(self._request(order.load, {}))

    def load(self, order: Load) -> dict[str, Any]:
        request = self._request(order, self._own_data(order))
        try:
            with _suggesting_a_cut(request):
                return self._load(request)
        except CannotStayOpen as error:
            return self._stuck(error)

    def _stuck(self, error: CannotStayOpen) -> dict[str, Any]:
        self._loaded.clear()
        self._shapes.clear()
        return {"stuck": str(error)}

    def _load(self, request: Request) -> dict[str, Any]:
        again = self._loaded[0].again if request.bounds and self._loaded else None
        load: Callable[[Request], Loaded] = again or _loader(request)
        if request.bounds and (request.in_runtime or request.path.suffix.lower() in _TENSORFLOW):
            kind = "a module of TVM's own" if request.in_runtime else "a TensorFlow model"
            raise CannotStayOpen(f"{kind} is taken in only at fixed sizes")
        self._loaded.append(loaded := load(request))
        if request.only_to_time:  # only a file of the user's can show that it is still the job's model
            is_saved = request.function is None and request.path.suffix.lower() not in (".onnx", ".pb")
            return {"model_sha256": digest_of(request) if is_saved else None}
        self._last_load = (load, request)
        with self._in_own_python(request) as call:
            return self._store_beside_first(request, loaded, call) if again else self._store(request, loaded, call)

    def _store_beside_first(
        self, request: Request, loaded: Loaded, call: Callable[[Order[Any]], Any]
    ) -> dict[str, Any]:
        first = self._shapes[0]
        checks = check_inputs.CheckInputs(request, loaded, call, first.folder)
        chosen = checks.store_beside(first.references, _given(request, loaded))
        described: dict[str, Any] = json.loads((first.folder / "model.json").read_bytes())
        described |= _described_tensors(loaded) | {"checked_inputs": len(chosen), "hostile_inputs": []}
        (request.folder / "model.json").write_text(json.dumps(described))
        self._shapes.append(Shape(request.dims, request.folder, loaded, chosen, first.indexes, checks.seconds))
        blind = references.blind_spot(chosen, bool(request.data))
        return described | {"blind_spot": blind, "notes": check_inputs.notes(chosen)}

    def _store(self, request: Request, loaded: Loaded, call: Callable[[Order[Any]], Any]) -> dict[str, Any]:
        digest = None if request.stored_in else digest_of(request)  # a stored model keeps its own, as a trait
        checks = check_inputs.CheckInputs(request, loaded, call, request.folder)
        chosen = checks.store_ordinary(_given(request, loaded))
        described = {
            "framework": loaded.framework,
            **_described_tensors(loaded),
            "weight_bytes": loaded.weight_bytes,
            "model_sha256": digest,
            "checked_inputs": len(chosen),
            "own_data": bool(request.data),
            **loaded.traits,
        }
        if request.function:
            described["weights_sha256"] = fingerprints.combined(
                loaded.weight_checksums()
                if loaded.weight_checksums
                else call(TakeFingerprint(request.folder))["weights"].values()
            )
        has_graph = (request.folder / ways.AS_EXPORTED).exists()
        admitted = call(_admission(request, loaded, described)) if has_graph else {}
        if "unsupported" in admitted:
            raise Unsupported(admitted["unsupported"], admitted["tensors"])
        if request.bounds:
            if "output_sizes" not in admitted:
                raise CannotStayOpen(admitted.get("stuck", "it has no normal form").rstrip("."))
            self._output_sizes = admitted["output_sizes"]
            described["bounds"] = request.bounds
        described["has_convolutions"] = admitted.get("has_convolutions", True)
        described["held_inputs"] = admitted.get("held_inputs", [])
        described["hostile_inputs"] = checks.store_hostile(chosen, admitted.get("positions"))
        (request.folder / "model.json").write_text(json.dumps(described))
        self._shapes.append(
            Shape(request.dims, request.folder, loaded, chosen, admitted.get("indexes"), checks.seconds)
        )
        blind = references.blind_spot(chosen, bool(request.data))
        notes = [*loaded.notes, *admitted.get("notes", []), *check_inputs.notes(chosen)]
        notes += samples.store(request, loaded, request.metric) if request.metric else []
        return described | {"blind_spot": blind, "notes": notes}

    def identify(self, order: Identify) -> Identity:
        described = json.loads((order.job_folder / "model.json").read_bytes())
        arrays = from_job.timing_inputs(order.job_folder, order.load.dims) if order.load.data else {}
        request = self._request(order.load, arrays, order.seed)
        load = _loader(request)
        if request.path.suffix != ".py" and digest_of(request) == described.get("model_sha256"):
            return Identity(True)
        # A function may save its model anew each time, and earlier releases kept no digest of a SavedModel's files.
        if not (request.function or request.path.name == "saved_model.pb"):
            return Identity(False)
        try:
            loaded = load(request)
        except CannotStayOpen:  # the job's model could
            return Identity(False)
        has_same_inputs = _described_inputs(loaded) == described["inputs"]
        has_same_outputs = has_same_inputs and not any(
            each.mismatch(loaded.compute(each.inputs), request.tolerance) for each in references.load(order.job_folder)
        )
        with self._in_own_python(request) as call:
            own = Fingerprint(**call(TakeFingerprint(request.folder)))
            jobs = Fingerprint(**call(TakeFingerprint(order.job_folder)))
        return Identity(False, has_same_inputs, has_same_outputs, own, jobs)

    def compare_graphs(self, order: CompareGraphs) -> str | None:
        if not all((each / ways.AS_EXPORTED).exists() for each in (order.job_folder, order.folder)):
            return None
        if self._loaded and (python := self._last_load[1].own_python):
            with own_python.intake_in(python) as call:
                return cast(str | None, call(order))
        from .same_graph import difference

        return difference(order.job_folder, order.folder)

    def take_fingerprint(self, order: TakeFingerprint) -> dict[str, Any]:
        return fingerprints.of_folder(order.folder)

    def _in_own_python(self, request: Request) -> contextlib.AbstractContextManager[Callable[[Order[Any]], Any]]:
        """Gives a function that answers an order in Tunedeck's own Python."""
        if request.own_python:
            return own_python.intake_in(request.own_python)
        return contextlib.nullcontext(lambda order: getattr(self, order.method)(order))

    def describe_serving(self, order: DescribeServing) -> dict[str, Any]:
        described = json.loads((path := order.folder / "model.json").read_text())
        tolerance = order.tolerance or (TOLERANCE["float16"] if described.get("is_quantized") else None)
        allowed = references.widest_allowances([each for shape in self._shapes for each in shape.references])
        compare = functools.partial(_mismatch_at_any_size, tolerance, allowed)
        with contextlib.ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=order.folder)))
            trace = stack.enter_context(self._in_own_python(self._last_load[1]))
            means = Means(trace, functools.partial(self._scratch_shape, scratch), compare)
            try:
                if self._last_load[1].bounds:
                    found = self._describe_open(order, tolerance, trace)
                else:
                    is_decoder = "context" in described.get("pretrained", ())  # its cache pads for itself
                    found = serving.describe(order.folder, self._shapes, order.shares, means, not is_decoder)
            except CannotStayOpen as error:
                return self._stuck(error)
        path.write_text(json.dumps(described | {"serving": found}))
        if "pretrained" in described:
            request = self._last_load[1]
            files = request.stored_in / ways.PRETRAINED if request.stored_in else self._open(request.pretrained).files
            shutil.copytree(files, order.folder / ways.PRETRAINED)
        if not self._last_load[1].retrains:  # that one's folder lasts only for a build
            durable.sync_tree(order.folder)
        return found

    def _describe_open(
        self, order: DescribeServing, tolerance: float | None, call: Callable[[Order[Any]], Any]
    ) -> dict[str, Any]:
        request, first = self._last_load[1], self._loaded[0]

        def at(dims: Dims) -> Loaded:
            assert first.again
            return first.again(dataclasses.replace(request, dims=dims))

        found = open_serving.describe(order.folder, self._shapes, order.shares, request.bounds, self._output_sizes, at)
        names = [each.name for each in first.inputs]
        sizes = [each["dims"] for each in found["checked_sizes"]]
        if fault := call(CheckOpenSizes(str(order.folder), names, sizes, tolerance, request.threads)):
            raise CannotStayOpen(fault)
        return found

    def check_open_sizes(self, order: CheckOpenSizes) -> str | None:
        from .open_checks import first_fault

        return first_fault(order)

    def _scratch_shape(self, folder: Path, dims: Dims) -> Shape:
        load, request = self._last_load
        request = dataclasses.replace(request, folder=folder, dims=dims, is_one_of_several=True, imports_torch=False)
        return Shape(dims, folder, load(request), [], None)

    def trace_padding(self, order: TracePadding) -> dict[str, Any]:
        from .padding.tracing import trace

        return trace(order)

    def measure_rounding(self, order: MeasureRounding) -> None:
        from .rounding import measure

        measure(order)

    def admit(self, order: Admit) -> dict[str, Any]:
        from .front_door import admit

        try:
            return admit(order)
        except Unsupported as refusal:  # only its words would reach an intake in the user's interpreter
            return {"unsupported": str(refusal), "tensors": refusal.tensors}

    def cut_part(self, order: CutPart) -> Part:
        from .parts import cut_part

        return cut_part(order)

    def check_exports(self, order: CheckExports) -> dict[str, Any]:
        from .export_checks import check

        return check(order.folder, order.failure, order.opened)

    def adopt_program(self, order: AdoptProgram) -> bool:
        from .export_checks import adopt_program

        return adopt_program(order.folder, order.names, order.keep)

    def pid(self, order: Pid) -> int:
        return os.getpid()

    def use_gpu(self, order: UseGpu) -> str | None:
        for loaded in self._loaded:
            if loaded.on_gpu is None:
                return f"Tunedeck times {loaded.framework} on the CPU only"
            try:
                loaded.run = loaded.on_gpu(order.uuid)
            except Refusal as refusal:
                return str(refusal)
            except Exception as error:
                return f"{loaded.framework} cannot run the model on the GPU: {headline(error)[:200]}"
        self._core_seconds = self._foreign_seconds = 0.0
        return None

    def time(self, order: Time) -> float:
        run = self._loaded[order.shape].run
        seconds, total, foreign = with_load(lambda: seconds_per_call(run, SAMPLE_SECONDS))
        self._core_seconds += total
        self._foreign_seconds += foreign
        return seconds

    def foreign_share(self, order: ForeignShare) -> float:
        return self._foreign_seconds / self._core_seconds


def main() -> None:
    warnings.simplefilter("ignore")
    gc.set_threshold(GC_THRESHOLD)
    Channel.from_arguments().serve(Intake())
