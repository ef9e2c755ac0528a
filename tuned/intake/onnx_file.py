"""Reading and writing an ONNX file."""

from pathlib import Path
from typing import Any

import onnx
import onnx.inliner
from onnx import external_data_helper

from ..wire.errors import Refusal, headline
from . import onnx_graph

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


def external_files(path: Path) -> list[Path]:
    """Those that hold its weights."""
    tensors = external_data_helper._get_all_tensors(onnx.load(path, format="protobuf", load_external_data=False))
    named = {entry.value for tensor in tensors for entry in tensor.external_data if entry.key == "location"}
    return [path.parent / name for name in sorted(named)]


def save(model: Any, path: Path) -> None:
    large = onnx_graph.weight_bytes(model) > _PROTOBUF_LIMIT
    onnx.save(model, path, save_as_external_data=large, location=f"{path.name}.data")
