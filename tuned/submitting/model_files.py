"""What a job's model path names."""

import ast
import os
from pathlib import Path

from protocol.errors import TunedeckError
from protocol.spec import MODEL_SUFFIXES


def model_file(text: str) -> tuple[Path, str]:
    """The file, and the function to call if it is Python."""
    file, colon, function = text.rpartition(":")
    return (Path(file), function) if colon and file.endswith(".py") else (Path(text), "make")


def locate(text: str) -> tuple[Path, str | None]:
    path, function = model_file(text)
    if not path.is_absolute():
        raise TunedeckError(f"The model's path {text!r} must be absolute.")
    if os.path.isfile(path / "saved_model.pb") or (path.name == "saved_model.pb" and os.path.isfile(path)):
        return path if os.path.isdir(path) else path.parent, None
    if not os.path.isfile(path):
        what = "is a folder, and no SavedModel" if os.path.isdir(path) else "does not exist"
        raise TunedeckError(f"The model {path} {what}. Check the path; in a job file it is relative to that file.")
    if path.suffix.lower() not in MODEL_SUFFIXES:
        raise TunedeckError(
            f"Cannot tell what kind of model {path} is. Use ONNX (.onnx), TorchScript (.pt), "
            "torch.export (.pt2), model.py:make, or TensorFlow (.pb, .tflite or a SavedModel's folder)."
        )
    return path, function if path.suffix == ".py" else None


def is_for_runtime(path: Path) -> bool:
    """Whether a Python file imports tvm and not torch, and so probably gives TVM's own objects."""
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (SyntaxError, ValueError):
        return False  # running it will say where
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    packages = {name.partition(".")[0] for name in names}
    return "tvm" in packages and "torch" not in packages
