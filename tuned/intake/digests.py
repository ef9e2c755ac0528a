"""Telling whether a model is the one that a job was submitted with."""

import hashlib
from pathlib import Path

from ..wire import ways
from .request import Request


def digest_of(request: Request) -> str:
    """Of the model's file and its external weights or variables; for a function's module, of its export."""
    if request.pretrained:
        return str(request.made.digest)  # type: ignore[attr-defined]
    if request.path.name == "saved_model.pb":
        beside = (each for name in ("variables", "assets") for each in request.path.with_name(name).rglob("*"))
        paths = [request.path, *sorted(filter(Path.is_file, beside))]
    elif request.path.suffix == ".py":
        exports = [request.folder / name for name in (ways.AS_EXPORTED, ways.TORCH_PROGRAM, ways.NATIVE)]
        paths = [next(filter(Path.exists, exports)), *sorted(set(request.folder.iterdir()) - set(exports))]
    elif request.path.suffix.lower() == ".onnx":
        from .onnx_file import external_files

        paths = [request.path, *external_files(request.path)]
    else:
        paths = [request.path]
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            while part := file.read(1 << 20):
                digest.update(part)
    return digest.hexdigest()
