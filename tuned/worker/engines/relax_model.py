"""From a prepared model to a Relax module of fused kernels."""

import contextlib
import io
import pickle
import re
from collections.abc import Callable
from typing import Any

import tvm
from tvm import relax
from tvm.s_tir.meta_schedule.arg_info import ArgInfo

from ..errors import Refusal, headline
from .base import PreparedModel, import_failure
from .relax_constants import hold_what_would_grow, importing_without_growth
from .relax_norms import fold_batch_norms


def onnx_operators() -> list[str]:
    from tvm.relax.frontend.onnx import onnx_frontend

    return [*onnx_frontend._get_convert_map(), "If"]


def load(model: PreparedModel, recipe: int, notes: list[str], then: Callable[[Any], Any]) -> Any:
    """What `then` makes of the imported model. Some faults of the torch importer only show there."""
    if model.native.exists():
        return then(pickle.loads(model.native.read_bytes()))
    if model.exported_program.exists():
        try:
            return then(_from_torch(model))
        except Refusal:
            raise
        except Exception as error:
            if not model.onnx.exists():
                raise import_failure(error) from error
            notes.append(f"Going through ONNX, because TVM's torch importer failed: {headline(error)}")
    module = _from_onnx(model, recipe)
    try:
        return then(module)
    except Refusal:
        raise
    except Exception as error:
        raise import_failure(error) from error


def _from_torch(model: PreparedModel) -> Any:
    import torch
    from tvm.relax.frontend.torch import from_exported_program

    return from_exported_program(torch.export.load(model.exported_program), unwrap_unit_return_tuple=True)


def _from_onnx(model: PreparedModel, recipe: int) -> Any:
    import onnx
    from tvm.relax.frontend.onnx import from_onnx

    printed = io.StringIO()  # the importer prints the operator that it fails on, and raises without it
    try:
        with contextlib.redirect_stdout(printed), importing_without_growth() if recipe else contextlib.nullcontext():
            return from_onnx(onnx.load(model.onnx), shape_dict={i["name"]: i["shape"] for i in model.inputs})
    except Exception as error:
        operator = re.search(r"Error converting operator (\w+)", printed.getvalue())
        raise import_failure(error, operator[1] if operator else None) from error


def apply_recipe(module: Any, target: Any, recipe: int, notes: list[str], keeps_layout: bool) -> Any:
    """The stock recipe is TVM's usual fusion. Recipe 1 marks constant weights as free to be laid out anew.

    Recipe 2 also folds batch norms into their convolutions, and makes those channels-last.
    """
    if not recipe:
        usual = [relax.transform.DecomposeOpsForInference(), relax.transform.CanonicalizeBindings()]
        with target:
            passes = [*usual, relax.get_pipeline("zero"), relax.transform.DeadCodeElimination()]
            return tvm.transform.Sequential(passes)(module)
    if recipe >= 2 and keeps_layout:
        return _vectors_stay(_fuse(module, target, channels_last=False))
    if recipe >= 2:
        try:
            return _vectors_stay(_fuse(module, target, channels_last=True))
        except Exception as error:  # not every operator has a rule for layouts
            fused = _fuse(module, target, channels_last=False)
            notes.append(f"The convolutions keep their layout, because TVM cannot change it: {headline(error)}")
            return _vectors_stay(fused)
    return _fuse(module, target, channels_last=False)


def _fuse(module: Any, target: Any, channels_last: bool) -> Any:
    fold = [
        relax.transform.CanonicalizeBindings(),
        tvm.transform.module_pass(lambda module, _: fold_batch_norms(module), opt_level=0),
    ]
    convert = [relax.transform.ConvertLayout({"relax.nn.conv2d": ["NHWC", "HWIO"]})]
    passes = [
        *(fold if channels_last else []),
        relax.transform.DecomposeOpsForInference(),
        *(convert if channels_last else []),
        relax.transform.CanonicalizeBindings(),
        tvm.transform.module_pass(lambda module, _: hold_what_would_grow(module), opt_level=0),
        relax.get_pipeline("zero"),
        relax.transform.DeadCodeElimination(),
        relax.transform.AttachAttrLayoutFreeBuffers(),
    ]
    with target:
        return tvm.transform.Sequential(passes)(module)


def default_schedules(module: Any, target: Any) -> Any:
    """A GPU cannot run a kernel without a schedule, so each that has none gets the one that a build would give it."""
    from tvm.s_tir import dlight

    gpu = dlight.gpu
    with target:
        rules = gpu.Matmul(), gpu.GEMV(), gpu.Reduction(), gpu.GeneralReduction(), gpu.Fallback()
        return dlight.ApplyDefaultSchedule(*rules)(module.clone())  # it works in place


def _vectors_stay(module: Any) -> Any:
    """A vector has no better layout, and TVM 0.27's search raises when it looks for one for a group norm's gain."""
    for name, function in module.functions_items():
        if (free := function.attrs.get("layout_free_buffers")) and is_tunable(function):
            arguments = ArgInfo.from_prim_func(function)
            kept = [int(at) for at in free if len(arguments[int(at)].shape) > 1]
            module[name] = function.with_attr("layout_free_buffers", kept)
    return module


def pack_weights(module: Any) -> Any:
    """Do at build time the weight layout changes that tuned kernels would otherwise do on every run."""
    passes = [relax.transform.SplitLayoutRewritePreproc(), relax.transform.FoldConstant()]
    return tvm.transform.Sequential(passes)(module)


def is_tunable(function: Any) -> bool:
    """Whether a kernel has fixed shapes, so that it can be run on made-up arguments."""
    try:
        return all(size >= 0 for info in ArgInfo.from_prim_func(function) for size in info.shape)
    except Exception:  # it takes a scalar, or has a symbolic size
        return False
