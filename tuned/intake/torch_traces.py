"""The ways out of torch for what torch.export does not take. They record one run, which must stand for every run."""

import contextlib
import importlib
import importlib.util
import inspect
import traceback
from pathlib import Path
from typing import Any

import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils import _pytree as pytree

from ..wire.errors import Refusal
from . import torch_scripts
from .torch_exports import DataAsDetached, writing_onnx
from .torch_influence import Escape, Influence

OPSET = 17
# Where the tracing exporter keeps `_add_onnxscript_fn`, from torch 2.9 on and before.
_PROTO_UTILS = ("torch.onnx._internal.torchscript_exporter.onnx_proto_utils", "torch.onnx._internal.onnx_proto_utils")


def traced(module: Any, tensors: list[Any]) -> Any:
    """As TorchScript. Refuses a module whose trace would freeze a branch or a number that depends on the data."""
    for escape in {(each.place.filename, each.place.lineno): each for each in _escapes(module, tensors)}.values():
        if not _is_assertion(module, tensors, escape):
            raise Refusal(
                f"At {escape.place.filename}:{escape.place.lineno}, the model's Python code uses a value that depends "
                "on its inputs. A build would keep the example's branch or number for every input. Leave the value in "
                "a tensor, and choose with torch.where or torch.cond."
            )
    return _trace(module, [tensor.clone() for tensor in tensors])


def _trace(module: Any, tensors: list[Any]) -> Any:
    with torch.no_grad(), DataAsDetached():
        return torch.jit.trace(module, tuple(tensors), check_trace=False)


def _escapes(module: Any, tensors: list[Any], contradicted: Escape | None = None) -> list[Escape]:
    """Under the tracer, where libraries leave out their shortcuts for some data."""
    inputs = [tensor.clone() for tensor in tensors]
    influence = Influence(inputs)
    with influence.followed(contradicted):
        _trace(module, inputs)
    return influence.escapes


def _is_assertion(module: Any, tensors: list[Any], escape: Escape) -> bool:
    """Whether the other answer only makes the same function raise, so that the model has no outputs there."""
    try:
        if escape.is_truth:
            _escapes(module, tensors, escape)
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        is_there = (last.filename, last.name) == (escape.place.filename, escape.place.name)
        return is_there and (last.line or "").startswith(("assert", "raise"))
    return False


def recorded(script: Any, tensors: list[Any]) -> Any:
    """A script's operators as a module that torch.export takes. Refuses one that branches on the data."""

    def flat(*inputs: Any) -> tuple[Any, ...]:
        return tuple(filter(torch.is_tensor, pytree.tree_leaves(script(*inputs))))

    record = make_fx(flat, pre_dispatch=True)  # or attention and RNNs would be recorded as the CPU's own kernels
    try:
        with torch.no_grad(), torch.jit.optimized_execution(False):
            return record(*[tensor.clone() for tensor in tensors])
    except RuntimeError as error:
        cause = str(error).strip().rpartition("\n")[2]  # TorchScript puts its listing first
        raise Refusal(f"torch.export cannot export the model: {cause[:200]}") from error


def save_onnx(module: Any, tensors: list[Any], names: list[str], path: Path) -> None:
    """With the exporter of TorchScript, which keeps a script's own branches and loops."""
    if not importlib.util.find_spec("onnx"):
        _do_without_onnx()
    _guard_attention()
    has_choice = "dynamo" in inspect.signature(torch.onnx.export).parameters  # from torch 2.5
    with writing_onnx(path), DataAsDetached():
        torch.onnx.export(
            module,
            tuple(tensor.clone() for tensor in tensors),
            str(path),
            input_names=names,
            opset_version=OPSET,
            do_constant_folding=False,  # it would store a mask once for each element of the batch
            verbose=False,
            **({"dynamo": False} if has_choice else {}),
        )


def fault_of_exporter(script: Any, tensors: list[Any]) -> str | None:
    """What the script does that its exporter gets wrong without a word, and how to avoid it."""
    if torch_scripts.writes_through_view(script.inlined_graph):
        return "writes to a tensor through a view. Compute a new tensor instead"
    if any(each.dtype == torch.float64 for each in (*tensors, *script.parameters())):
        return "is in float64, whose constants would be rounded. Use float32"
    return None


def _do_without_onnx() -> None:
    """The exporter's last step imports onnx only to add onnxscript's functions, and without onnx there are none."""
    for name in _PROTO_UTILS:
        with contextlib.suppress(ImportError):
            vars(importlib.import_module(name))["_add_onnxscript_fn"] = lambda model, *_, **__: model


def _guard_attention() -> None:
    """Gives the exporter's attention the guard of `torch_decompositions.attention`."""
    from torch.onnx.symbolic_opset14 import scaled_dot_product_attention as stock

    def attention(graph: Any, query: Any, key: Any, value: Any, mask: Any, *options: Any) -> Any:
        if mask.node().mustBeNone():
            return stock(graph, query, key, value, mask, *options)
        zero, hidden = (
            graph.op("CastLike", graph.op("Constant", value_t=torch.tensor(each)), query) for each in (0.0, -torch.inf)
        )
        if mask.type().scalarType() == "Bool":
            mask = graph.op("Where", mask, zero, hidden)
        shares = stock(graph, query, key, value, mask, *options).node().inputsAt(0)
        is_hidden = graph.op("Equal", shares.node().inputsAt(0), hidden)
        return graph.op("MatMul", graph.op("Where", is_hidden, zero, shares), value)

    torch.onnx.register_custom_op_symbolic("aten::scaled_dot_product_attention", attention, 14)
