"""Reading and writing an ONNX file of any size.

Protobuf serializes no message of over 2 GB. It serializes one to `append`, `extend` or merge it, and ONNX does so to
hand a model to its own tools. So none of those may get a model with its weights, or a weight: `add().CopyFrom` is safe.
"""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
from onnx import external_data_helper

from ..wire.errors import Refusal, headline
from . import onnx_functions, onnx_graph

_PROTOBUF_LIMIT = 2**31 - 2**27  # for the weights; the rest is left to the nodes
_SMALLEST_EXTERNAL = 1024  # bytes; ONNX Runtime reads a shape or an axis only from the model's own file
_PAGE = 4096  # ONNX Runtime maps a weight that starts on one, and copies any other
_BLOBS = "blobs"


def read(path: Path) -> Any:
    """The model with its weights, and with the bodies of its local functions in place of their calls."""
    model = read_as_written(path)
    onnx_functions.inline(model)
    return model


def read_as_written(path: Path) -> Any:
    model = read_without_weights(path)
    _hoist_external_weights(model.graph)
    for tensor in _external_tensors(model):
        with _refusing_unreadable(path):
            place = external_data_helper.ExternalDataInfo(tensor)
            tensor.raw_data = _bytes_at(_external_file(path, place.location), place.offset or 0, place.length)
        tensor.data_location = onnx.TensorProto.DEFAULT
        del tensor.external_data[:]
    return model


def _hoist_external_weights(outer: Any) -> None:
    """Makes initializers of those in constants and subgraphs, so that the nodes alone can always be serialized."""
    for number, graph in reversed(list(enumerate(onnx_graph.graphs(outer)))):
        for at, node in reversed(list(enumerate(graph.node))):
            if node.op_type == "Constant" and external_data_helper.uses_external_data(node.attribute[0].t):
                graph.initializer.append(node.attribute[0].t)
                graph.initializer[-1].name = node.output[0]
                del graph.node[at]
        for at, weight in reversed(list(enumerate(graph.initializer))) if number else ():
            if external_data_helper.uses_external_data(weight):
                outer.initializer.append(weight)
                outer.initializer[-1].name = name = f"{weight.name}/of graph {number}"  # two branches may share a name
                graph.node.insert(0, onnx.helper.make_node("Identity", [name], [weight.name]))
                del graph.initializer[at]


def read_without_weights(path: Path) -> Any:
    """The model's own file alone. Its external weights stay as references."""
    with _refusing_unreadable(path):
        model = onnx.load(path, format="protobuf", load_external_data=False)
    if not model.graph.output:
        raise Refusal(f"{path} holds no ONNX graph. It is empty or corrupt: export or download it again.")
    return model


@contextlib.contextmanager
def _refusing_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:
        raise Refusal(
            f"{path} is not a readable ONNX model ({headline(error)}). It is corrupt, cut short, or lacks its "
            "external data: export or download it again."
        ) from error


def _bytes_at(file: Path, offset: int, length: int | None) -> bytes:
    if not file.is_file():
        raise FileNotFoundError(f"there is no file {file}")
    if offset + (length or 0) > file.stat().st_size:
        raise EOFError(f"{file.name} ends before its weights do")
    with file.open("rb") as opened:
        opened.seek(offset)
        return opened.read(length)


def _external_tensors(model: Any) -> list[Any]:
    return list(filter(external_data_helper.uses_external_data, onnx_graph.tensors(model)))


def external_files(path: Path) -> list[Path]:
    """The files that hold the model's weights."""
    tensors = _external_tensors(read_without_weights(path))
    locations = {entry.value for tensor in tensors for entry in tensor.external_data if entry.key == "location"}
    return [_external_file(path, location) for location in sorted(locations)]


def _external_file(model: Path, location: str) -> Path:
    """A model could otherwise have any file of the user's copied into its build."""
    file = model.parent / location
    is_relative = not os.path.isabs(location) and os.path.normpath(location).split(os.sep)[0] != os.pardir
    if not is_relative or not any(map(file.resolve().is_relative_to, _own_folders(model))):
        raise Refusal(
            f"{model} takes weights from {location!r}, which leads outside its folder, to {file.resolve()}. "
            "If you trust the model, copy it and its weights into one folder, and have it name them there."
        )
    return file


def _own_folders(model: Path) -> list[Path]:
    """In Hugging Face's cache each file links to its repository's blobs, and a large one on to those that all share."""
    folders = [model.parent.resolve(), model.resolve().parent]
    if model.is_symlink() and (linked := (model.parent / model.readlink()).parent.resolve()).name == _BLOBS:
        folders += [linked, linked.parent.parent / _BLOBS]
    return folders


def save(model: Any, path: Path) -> None:
    """Writes the model, and its weights beside it if one file cannot hold them. That takes them out of `model`."""
    if _external_tensors(model):
        raise ValueError("The model has no weights to save: they were not read, or it was saved before")
    data = path.with_name(f"{path.name}.data")
    data.unlink(missing_ok=True)  # a session may have it mapped
    if onnx_graph.weight_bytes(model) > _PROTOBUF_LIMIT:
        with data.open("wb") as file:
            for tensor in onnx_graph.tensors(model):
                if onnx_graph.tensor_bytes(tensor) >= _SMALLEST_EXTERNAL and tensor.HasField("raw_data"):
                    offset = file.seek(-file.tell() % _PAGE, os.SEEK_CUR)
                    external_data_helper.set_external_data(tensor, data.name, offset, file.write(tensor.raw_data))
                    tensor.ClearField("raw_data")
    path.write_bytes(model.SerializeToString())


@contextlib.contextmanager
def temporary(model: Any) -> Iterator[Path]:
    """Saves the model in a folder that goes afterwards. A session that was opened on it lives on."""
    with tempfile.TemporaryDirectory() as folder:
        save(model, path := Path(folder, "model.onnx"))
        yield path
