"""Digests of the graph and of each weight of a stored model, without the paths and times that its files hold."""

import hashlib
import pickle
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..wire import ways
from ..worker.values import content_key


def of_folder(folder: Path) -> dict[str, Any]:
    """The fields of a `Fingerprint`."""
    if (folder / ways.AS_EXPORTED).exists():
        return _of_onnx(folder / ways.AS_EXPORTED)
    if (folder / ways.TORCH_PROGRAM).exists():
        return _of_program(folder / ways.TORCH_PROGRAM)
    return _of_tvm(pickle.loads((folder / ways.NATIVE).read_bytes()))


def combined(texts: Iterable[str]) -> str:
    """A digest that their order does not change."""
    return hashlib.sha256("\n".join(sorted(texts)).encode()).hexdigest()


def _of_onnx(path: Path) -> dict[str, Any]:
    import onnx

    from . import onnx_file, onnx_graph

    model = onnx_file.read(path)
    weights = {}
    for number, tensor in enumerate(onnx_graph.tensors(model)):
        is_named = tensor.name and tensor.name not in weights
        weights[tensor.name if is_named else f"#{number}"] = content_key(onnx.numpy_helper.to_array(tensor))
    nodes = []
    for node in onnx_graph.nodes(model.graph):
        plain = [each for each in node.attribute if not (each.HasField("t") or each.HasField("g"))]
        nodes.append(f"{node.op_type} {sorted(map(str, plain))}")
    return {"exporter": f"{model.producer_name} {model.producer_version}", "graph": combined(nodes), "weights": weights}


def _of_program(path: Path) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if "/data/weights/" in name or "/data/constants/" in name]
        tensors = [name for name in names if not name.endswith(".json")]
        weights = {name.partition("/")[2]: hashlib.sha256(archive.read(name)).hexdigest() for name in tensors}
    return {"exporter": "torch.export", "graph": "", "weights": weights}


def _of_tvm(stored: Any) -> dict[str, Any]:
    if isinstance(stored, dict):  # a single kernel, whose text has addresses in it
        return {"exporter": "tvm", "graph": "", "weights": {}}
    from .from_tvm import constants_of

    weights = {f"constant {number}": content_key(each.numpy()) for number, each in enumerate(constants_of(stored))}
    return {"exporter": "tvm", "graph": combined([str(stored)]), "weights": weights}
