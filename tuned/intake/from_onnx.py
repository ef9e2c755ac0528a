"""Taking in an ONNX file, with ONNX Runtime as its framework."""

from pathlib import Path
from typing import Any

import onnx
import onnx.inliner
import onnxruntime

from ..worker.errors import Refusal, headline
from . import data, onnx_graph
from .inputs import Loaded, make_values, settle
from .request import Request

_PROTOBUF_LIMIT = 2**31 - 2**24


def read(path: Path) -> Any:
    try:
        model = onnx.load(path, format="protobuf")
    except Exception as error:
        raise Refusal(
            f"{path} is not a readable ONNX model ({headline(error)}). It is corrupt, cut short, or lacks its "
            "external data: export or download it again."
        ) from error
    if not model.graph.output:
        raise Refusal(f"{path} holds no ONNX graph. It is empty or corrupt: export or download it again.")
    return onnx.inliner.inline_local_functions(model) if model.functions else model


def save(model: Any, path: Path) -> None:
    large = onnx_graph.weight_bytes(model) > _PROTOBUF_LIMIT
    onnx.save(model, path, save_as_external_data=large, location="model.onnx.data")


def load(request: Request) -> Loaded:
    model = read(request.path)
    declared = onnx_graph.declared_inputs(model)
    arrays = data.named(request.data, declared)
    inputs = settle(declared, data.with_shapes(request.inputs, arrays, declared))
    onnx_graph.require_operators(model, request.operators, request.engine)
    shapes = {each.name: each.shape for each in inputs}
    for each in model.graph.input:
        if each.name in shapes:
            fixed = onnx.helper.make_tensor_type_proto(each.type.tensor_type.elem_type, shapes[each.name])
            each.type.CopyFrom(fixed)
    feed = dict(zip(shapes, make_values(inputs, onnx_graph.table_sizes(model)), strict=True)) | data.fitted(
        arrays, inputs
    )
    weight_bytes = onnx_graph.weight_bytes(model)
    stored = request.folder / "model.onnx"
    onnx_graph.store_repeats_once(model)
    save(model, stored)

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
    return Loaded(
        "onnxruntime", inputs, list(feed.values()), outputs, lambda: session.run(None, feed), weight_bytes, traits
    )
