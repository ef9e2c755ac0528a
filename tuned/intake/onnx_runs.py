"""Running a stored ONNX file in ONNX Runtime, for its outputs alone."""

import contextlib
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

from .inputs import Input
from .normal_form import single_node


def reference_session(model: Path | bytes, threads: int, as_written: bool = False) -> Any:
    """On a CPU without VNNI, ONNX Runtime's usual 8-bit products overflow. Its exact ones take only unsigned inputs."""

    def opened(is_exact: bool) -> Any:
        options = single_node.session_options(threads) if as_written else onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        options.add_session_config_entry("session.x64quantprecision", str(int(is_exact)))
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    with contextlib.suppress(onnxruntime.capi.onnxruntime_pybind11_state.NotImplemented):
        return opened(is_exact=True)
    return opened(is_exact=False)


def session_for_any_size(path: Path, inputs: Sequence[Input], threads: int) -> Any:
    """Of a stored model, with its named dimensions open again."""
    model, axes = onnx.load(path, load_external_data=False), {each.name: each.axes for each in inputs}
    for each in model.graph.input:
        for size, name in zip(each.type.tensor_type.shape.dim, axes.get(each.name, ()), strict=False):
            if name:
                size.dim_param = name
    del model.graph.value_info[:]
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".onnx") as file:  # beside any external weights
        onnx.save(model, file.name)
        return reference_session(Path(file.name), threads)


def outputs_of(
    path: Path, names: list[str], inputs: list[list[np.ndarray]], threads: int, as_written: bool = False
) -> list[list[np.ndarray]]:
    """ONNX Runtime takes and gives no arrays of bfloat16, so those pass as float32."""
    model = onnx.load(path, load_external_data=False)
    narrow = [each for each in (*model.graph.input, *model.graph.output) if _is_bfloat16(each)]
    for each in narrow:
        each.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
        if each in model.graph.output:
            model.graph.node.append(onnx.helper.make_node("Cast", [each.name], [wide := f"{each.name}/wide"], to=1))
            each.name = wide
    if narrow:
        onnx.load_external_data_for_model(model, str(path.parent))
    source = model.SerializeToString() if narrow else path
    del model
    session = reference_session(source, threads, as_written)
    wanted = {each.name for each in session.get_inputs()}

    def feed(arrays: list[np.ndarray]) -> dict[str, np.ndarray]:
        widened = (each.astype("float32") if each.dtype.name == "bfloat16" else each for each in arrays)
        return {name: array for name, array in zip(names, widened, strict=True) if name in wanted}

    return [session.run(None, feed(arrays)) for arrays in inputs]


def _is_bfloat16(described: Any) -> bool:
    return bool(described.type.tensor_type.elem_type == onnx.TensorProto.BFLOAT16)
