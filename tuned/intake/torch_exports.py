"""Writing a torch module as a torch.export program and as ONNX, with whichever torch this Python has."""

import contextlib
import importlib.util
import inspect
import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils import _pytree as pytree

from ..wire.errors import Refusal, headline
from .torch_decompositions import decomposed
from .torch_shortcut import without_second_trace

OPSET = 18


class DataAsDetached(TorchFunctionMode):
    """What `tensor.data` gives is a constant to torch's exporters, even if it depends on the inputs."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[0].detach() if function == torch.Tensor.data.__get__ else function(*args, **(kwargs or {}))


def exported(module: Any, tensors: list[Any], **options: Any) -> Any:
    with torch.no_grad(), DataAsDetached():
        return torch.export.export(module, tuple(tensor.clone() for tensor in tensors), strict=False, **options)


def program_of(module: Any, tensors: list[Any]) -> Any:
    """Unlike a trace it is right for every input, because torch.export fails on a branch that depends on the data."""
    try:
        return exported(module, tensors)
    except Exception as error:
        raise Refusal(f"torch.export cannot export the model: {headline(error)}.") from error


def save_program(program: Any, path: Path) -> None:
    """Writes nothing if it cannot, as ONNX is the first way in."""
    try:
        torch.export.save(program, path)
    except Exception:
        path.unlink(missing_ok=True)


def save_onnx(program: Any, names: list[str], path: Path) -> None:
    if "dynamo" not in inspect.signature(torch.onnx.export).parameters:
        raise Refusal(
            f"torch {torch.__version__} cannot export a torch.export program to ONNX, its way into TVM. "
            f"Return the module itself, or install torch 2.5 or later in {sys.executable}."
        )
    if lacking := [name for name in ("onnx", "onnxscript") if not importlib.util.find_spec(name)]:
        raise Refusal(
            f"torch {torch.__version__} needs {' and '.join(lacking)} to export this model to ONNX, its way "
            f"into TVM. Install that: {sys.executable} -m pip install {' '.join(lacking)}"
        )
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists the operators of torchvision that it lacks
    # The optimizer's rules change between its releases, and some of them hold only for finite numbers.
    options = {"input_names": names, "opset_version": OPSET, "dynamo": True, "optimize": False, "verbose": False}
    with writing_onnx(path):
        program = decomposed(program)
        converted = None
        if program.range_constraints:  # one of fixed sizes keeps the graph that earlier jobs have, and so their records
            with contextlib.suppress(Exception), without_second_trace():
                converted = torch.onnx.export(program, (), **options)
        converted = converted or torch.onnx.export(program, (), **options)
        _restore_doubles(converted.model)
        converted.save(path)


@contextlib.contextmanager
def writing_onnx(path: Path) -> Iterator[None]:
    """Turns an exporter's failure into a refusal, and leaves no file."""
    try:
        yield
    except Exception as error:
        path.unlink(missing_ok=True)
        raise Refusal(
            f"The model cannot be exported to ONNX, its way into TVM: {headline(error.__cause__ or error)}. "
            "Replace the operator that this names."
        ) from error


def _restore_doubles(model: Any) -> None:
    """The exporter writes a Python number in float32, and then casts it to float64."""
    from onnxscript import ir

    for node in list(ir.traversal.RecursiveGraphIterator(model.graph)):
        if node.op_type not in ("Cast", "CastLike") or not (call := node.meta.get("node")):
            continue
        results = pytree.tree_leaves(call.meta.get("val"))
        given = ir.convenience.get_const_tensor(node.inputs[0])
        if given is None or given.dtype != ir.DataType.FLOAT or given.shape.rank():
            continue
        is_wide = any(getattr(each, "dtype", None) == torch.float64 for each in results)
        for number in pytree.tree_leaves((call.args, call.kwargs)) if is_wide else ():
            if isinstance(number, float) and np.float32(number) == given.numpy():
                exact = ir.node("Constant", [], {"value": ir.tensor(np.array(number))})
                node.graph.insert_before(node, exact)
                node.replace_input_with(0, exact.outputs[0])
