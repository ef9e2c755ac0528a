"""Reading and writing an ONNX file."""

from pathlib import Path
from typing import Any

import onnx
import onnx.inliner

from ..worker.errors import Refusal, headline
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


def save(model: Any, path: Path) -> None:
    large = onnx_graph.weight_bytes(model) > _PROTOBUF_LIMIT
    onnx.save(model, path, save_as_external_data=large, location="model.onnx.data")
