"""Taking in a TensorFlow model: it is run in TensorFlow, and reaches TVM as ONNX."""

import dataclasses
import functools
import importlib.util
import itertools
import os
from typing import Any

from ..wire import ways
from ..wire.errors import DoesNotRun, Refusal, headline
from . import indexes, onnx_file, onnx_graph, onnx_limits
from .inputs import Input, Loaded, make_values
from .padding import onnx_floats
from .request import Request


def load(request: Request) -> Loaded:
    if missing := [name for name in ("tensorflow", "tf2onnx") if not importlib.util.find_spec(name)]:
        raise Refusal(
            f"{request.path} is a TensorFlow model, which needs {' and '.join(missing)}. "
            "Run `pip install 'tunedeck[tensorflow]'`."
        )
    os.environ |= {"TF_CPP_MIN_LOG_LEVEL": "2", "CUDA_VISIBLE_DEVICES": ""}
    from .tensorflow_sources import open_source

    source = open_source(request.path, request.outputs, request.threads)
    given = {name.removesuffix(":0"): each for name, each in request.inputs.items()}
    inputs, own = dataclasses.replace(request, inputs=given).settled(source.declared)
    try:
        model = source.to_onnx(inputs)
    except Refusal:
        raise
    except Exception as error:
        raise DoesNotRun(
            f"{request.path} cannot be converted to ONNX, its way into TVM: {headline(error)}",
            "Check the inputs' shapes, or name `outputs` before the operator at fault.",
        ) from error
    onnx_limits.require_within_limits(model, inputs)
    generated = make_values(inputs, tables := indexes.to_generate(model))
    values = [own.get(each.name, value) for each, value in zip(inputs, generated, strict=True)]
    weight_bytes = onnx_graph.weight_bytes(model)
    onnx_file.save(model, request.folder / ways.AS_EXPORTED)
    try:
        run = source.runner(values)
        outputs = run()
    except Exception as error:
        raise DoesNotRun(
            f"TensorFlow cannot run {request.path}, so no build could be checked against it: {headline(error)}",
            "Check the inputs' shapes, and give an integer input's `range` if its values are at fault.",
        ) from error
    loaded = Loaded(
        source.framework, inputs, values, outputs, run, weight_bytes, lambda other: source.runner(other)(), tables
    )
    loaded.output_names = source.output_names
    reopen = functools.partial(open_source, request.path, request.outputs, request.threads)
    for_any_size = functools.cache(reopen)  # `to_onnx` has fixed the first one's sizes
    loaded.compute_any_size = lambda other: for_any_size().runner(other)()
    names = [each.name for each in inputs]
    loaded.floats_before_choices = onnx_floats.computer(
        lambda: reopen().to_onnx(list(map(_with_open_sizes, inputs))), names, request.threads
    )
    return loaded


def _with_open_sizes(given: Input) -> Input:
    sizes: list[Any] = [None if name else size for size, name in itertools.zip_longest(given.shape, given.axes)]
    return dataclasses.replace(given, shape=sizes)
