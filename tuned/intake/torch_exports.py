"""Writing a torch module as a torch.export program and as ONNX, with whichever torch this Python has."""

import contextlib
import importlib
import importlib.util
import inspect
import sys
from pathlib import Path
from typing import Any

import torch

from ..wire.errors import Refusal, headline

# Where the tracing exporter keeps `_add_onnxscript_fn`, from torch 2.9 on and before.
_PROTO_UTILS = ("torch.onnx._internal.torchscript_exporter.onnx_proto_utils", "torch.onnx._internal.onnx_proto_utils")


def save_program(module: Any, tensors: list[Any], path: Path) -> None:
    """Writes nothing if it cannot: tracing to ONNX copes with more, and reports its own failure."""
    try:
        torch.export.save(torch.export.export(module, tuple(tensors)), path)
    except Exception:
        path.unlink(missing_ok=True)


def save_onnx(module: Any, tensors: list[Any], names: list[str], path: Path, is_exported: bool) -> None:
    """The tracing exporter is quicker and writes operators that both importers know best, but takes no program."""
    lacking = [name for name in ("onnx", "onnxscript") if not importlib.util.find_spec(name)]
    if "onnx" in lacking:
        _trace_without_onnx()
    has_choice = "dynamo" in inspect.signature(torch.onnx.export).parameters  # from torch 2.5
    if is_exported and not has_choice:
        raise Refusal(
            f"torch {torch.__version__} cannot export a torch.export program to ONNX, its way into TVM. "
            f"Return the module itself, or install torch 2.5 or later in {sys.executable}."
        )
    try:
        torch.onnx.export(
            module,
            tuple(tensor.clone() for tensor in tensors),
            str(path),
            input_names=names,
            opset_version=18 if is_exported else 17,
            do_constant_folding=False,  # it would store a mask once for each element of the batch
            verbose=False,
            **({"dynamo": is_exported} if has_choice else {}),
        )
    except Exception as error:
        path.unlink(missing_ok=True)
        cause = error.__cause__ or error
        if lacking and isinstance(cause, ImportError):
            raise Refusal(
                f"torch {torch.__version__} needs {' and '.join(lacking)} to export this model to ONNX, its way "
                f"into TVM. Install that: {sys.executable} -m pip install {' '.join(lacking)}"
            ) from error
        raise Refusal(
            f"The model cannot be exported to ONNX, its way into TVM: {headline(cause)}. "
            "Replace the operator that this names."
        ) from error


def _trace_without_onnx() -> None:
    """The exporter's last step imports onnx only to add onnxscript's functions, and without onnx there are none."""
    for name in _PROTO_UTILS:
        with contextlib.suppress(ImportError):
            vars(importlib.import_module(name))["_add_onnxscript_fn"] = lambda model, *_, **__: model
