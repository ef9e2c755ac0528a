"""Taking in an ONNX file, with ONNX Runtime as its framework."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import onnxruntime

from ..wire import ways
from ..wire.errors import DoesNotRun, Refusal, Unsupported, headline
from ..wire.foreign_messages import OnnxRuntime
from . import cache_lengths, indexes, onnx_file, onnx_graph, onnx_limits, onnx_starts, unsupported
from .data import Arrays
from .inputs import Input, Loaded, make_values
from .onnx_float64 import InFloat64
from .onnx_on_gpu import on_gpu
from .onnx_runs import or_in_numpy, session_of_original
from .open_inputs import require_open
from .padding import onnx_floats
from .request import Request


def _read(request: Request) -> Any:
    model = onnx_file.read(request.path)
    if request.outputs:
        onnx_graph.cut(model, request.outputs)
    return model


@contextlib.contextmanager
def _refusing_what_fails(request: Request, model: Any) -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:
        named = OnnxRuntime.UNKNOWN_OPERATOR.subjects(error)
        if unknown := next((node for node in model.graph.node if node.op_type in named), None):
            problem = f"ONNX Runtime, which builds are checked against, has no {onnx_graph.title(unknown)}"
            alike = [node.output[0] for node in model.graph.node if node.op_type == unknown.op_type]
            raise Unsupported(f"Unsupported operator: {problem}.", alike) from error
        raise DoesNotRun(
            f"ONNX Runtime cannot run {request.path}, so no build could be checked against it: {headline(error)}",
            "Check the inputs' shapes, and give an integer input's `range` if its values are at fault.",
        ) from error


def _shape_of(request: Request, model: Any, feed: Arrays, name: str) -> Sequence[int]:
    """ONNX infers no shape behind one of ONNX Runtime's own operators, so the model is run as far as this tensor."""
    if name in feed:
        return feed[name].shape
    if weight := next((each for each in model.graph.initializer if each.name == name), None):
        return tuple(weight.dims)
    session = session_of_original(request.path, [name], request.threads)
    return tuple(session.run(None, {each.name: feed[each.name] for each in session.get_inputs()})[0].shape)


def load(request: Request) -> Loaded:
    request, notes = onnx_starts.for_part(request)
    loaded = _load(request)
    loaded.notes = [*loaded.notes, *notes]
    if again := loaded.again:
        loaded.again = lambda other: again(onnx_starts.for_part(other)[0])
    return loaded


def _load(request: Request) -> Loaded:
    model = _read(request)
    if request.operators:
        unsupported.refuse_random_numbers(model, request.operators, request.engine)
    declared = onnx_graph.declared_inputs(model)
    examples, _ = request.examples(declared)
    onnx_graph.declare_inputs(model, {each.name: each.shape for each in examples})
    with _refusing_what_fails(request, model):
        open_loop = onnx_limits.require_within_limits(model, examples)
        tables = indexes.to_generate(model)

    def fed(request: Request) -> tuple[list[Input], Arrays]:
        inputs, own = request.settled(declared)
        with _refusing_what_fails(request, model):
            if inputs != examples:
                onnx_limits.require_within_limits(model, inputs)
            feed = dict(zip((each.name for each in inputs), make_values(inputs, tables), strict=True)) | own
            shape_of = functools.partial(_shape_of, request, model, feed)
            inputs, lengths = cache_lengths.settled(model, inputs, own, shape_of)
        return inputs, feed | lengths

    inputs, feed = fed(request)
    if request.bounds:
        require_open(inputs, request.bounds)
        onnx_graph.declare_inputs(model, {each.name: each.sizes for each in inputs})
    weight_bytes = onnx_graph.weight_bytes(model)
    stored = request.folder / ways.AS_EXPORTED
    onnx_graph.store_repeats_once(model)
    onnx_file.save(model, stored)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = request.threads
    options.log_severity_level = 3
    with _refusing_what_fails(request, model):
        opened = functools.partial(onnxruntime.InferenceSession, stored, options, providers=["CPUExecutionProvider"])
        session = or_in_numpy(opened, stored, request.threads)
        exact = session if request.only_to_time else session_of_original(request.path, request.outputs, request.threads)
    names = list(feed)
    traits = {"is_quantized": True} if onnx_graph.is_quantized(model) else {}

    def compute(values: list[np.ndarray]) -> list[np.ndarray]:
        with onnx_limits.run_options(open_loop) as limited:
            return list(exact.run(None, dict(zip(names, values, strict=True)), limited))

    def ran(inputs: list[Input], feed: Arrays) -> Loaded:
        with _refusing_what_fails(request, model):
            outputs = compute(list(feed.values()))
        if any(isinstance(output, list | dict) for output in outputs):
            raise Refusal("The model returns a sequence or a map, which TVM cannot. Export it with tensors as outputs.")
        run = functools.partial(session.run, None, feed)
        loaded = Loaded("onnxruntime", inputs, list(feed.values()), outputs, run, weight_bytes, compute, tables)
        loaded.traits, loaded.on_gpu = traits, functools.partial(on_gpu, stored, feed, request.threads)
        loaded.open_in_float64 = functools.partial(InFloat64, request.path, names, request.outputs, request.threads)
        loaded.output_names = [each.name for each in session.get_outputs()]
        loaded.floats_before_choices = onnx_floats.computer(lambda: _read(request), names, request.threads)
        return loaded

    loaded = ran(inputs, feed)
    if request.bounds:
        loaded.again = lambda other: ran(*fed(other))
    if not isinstance(session, onnxruntime.InferenceSession):
        loaded.notes = ["ONNX Runtime lacks float64 kernels for this model, so those nodes are run and timed in numpy"]
    return loaded
