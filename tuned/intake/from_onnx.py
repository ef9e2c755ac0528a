"""Taking in an ONNX file, with ONNX Runtime as its framework."""

import functools

import numpy as np
import onnx
import onnxruntime

from ..wire.errors import Refusal, headline
from . import data, onnx_file, onnx_graph
from .inputs import Loaded, make_values, settle
from .onnx_on_gpu import on_gpu
from .request import Request


def load(request: Request) -> Loaded:
    model = onnx_file.read(request.path)
    declared = onnx_graph.declared_inputs(model)
    arrays = data.named(request.data, declared)
    inputs = settle(declared, data.with_shapes(request.inputs, arrays, declared))
    onnx_graph.require_operators(model, request.operators, request.engine)
    shapes = {each.name: each.shape for each in inputs}
    for each in model.graph.input:
        if each.name in shapes:
            fixed = onnx.helper.make_tensor_type_proto(each.type.tensor_type.elem_type, shapes[each.name])
            each.type.CopyFrom(fixed)
    tables = onnx_graph.table_sizes(model)
    feed = dict(zip(shapes, make_values(inputs, tables), strict=True)) | data.fitted(arrays, inputs)
    weight_bytes = onnx_graph.weight_bytes(model)
    stored = request.folder / "model.onnx"
    onnx_graph.store_repeats_once(model)
    onnx_file.save(model, stored)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = request.threads
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(stored, options, providers=["CPUExecutionProvider"])
        outputs = session.run(None, feed)
    except Exception as error:
        raise Refusal(
            f"ONNX Runtime cannot run {request.path}, so no build could be checked against it: {headline(error)}. "
            "Check the inputs' shapes, and give an integer input's `range` if its values are at fault."
        ) from error
    if any(isinstance(output, list | dict) for output in outputs):
        raise Refusal("The model returns a sequence or a map, which TVM cannot. Export it with tensors as outputs.")
    traits = {"is_quantized": True} if onnx_graph.is_quantized(model) else {}
    quiet = onnxruntime.RunOptions()
    quiet.log_severity_level = 4

    def compute(values: list[np.ndarray]) -> list[np.ndarray]:
        return list(session.run(None, dict(zip(feed, values, strict=True)), quiet))

    run = functools.partial(session.run, None, feed)
    loaded = Loaded("onnxruntime", inputs, list(feed.values()), outputs, run, weight_bytes, compute, tables)
    loaded.traits, loaded.on_gpu = traits, functools.partial(on_gpu, stored, feed, request.threads)
    return loaded
