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

from ...wire.errors import Refusal, headline
from ...wire.recipes import Recipe, Rewrite
from ..compat.relax_constants import hold_what_would_grow, importing_without_growth
from ..compat.relax_norms import fold_batch_norms
from ..values import PreparedModel, import_failure


def onnx_operators() -> list[str]:
    from tvm.relax.frontend.onnx import onnx_frontend

    return [*onnx_frontend._get_convert_map(), "If"]


def load(model: PreparedModel, recipe: Recipe, notes: list[str], then: Callable[[Any], Any]) -> Any:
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


def _from_onnx(model: PreparedModel, recipe: Recipe) -> Any:
    import onnx
    from tvm.relax.frontend.onnx import from_onnx

    printed = io.StringIO()  # the importer prints the operator that it fails on, and raises without it
    try:
        folding = importing_without_growth() if Rewrite.SMALL_CONSTANTS in recipe else contextlib.nullcontext()
        with contextlib.redirect_stdout(printed), folding:
            return from_onnx(onnx.load(model.onnx), shape_dict={i["name"]: i["shape"] for i in model.inputs})
    except Exception as error:
        operator = re.search(r"Error converting operator (\w+)", printed.getvalue())
        raise import_failure(error, operator[1] if operator else None) from error


def apply_recipe(module: Any, target: Any, recipe: Recipe, notes: list[str], keeps_layout: bool) -> Any:
    """With no rewrites, this is TVM's usual fusion."""
    if Rewrite.RELAX_CHANNELS_LAST not in recipe:
        return _fuse(module, target, recipe)
    # Batch norms are folded only on the way to channels-last.
    same_layout = recipe - {Rewrite.RELAX_CHANNELS_LAST, Rewrite.RELAX_FOLDED_NORMS}
    if keeps_layout:
        return _vectors_stay(_fuse(module, target, same_layout))
    try:
        return _vectors_stay(_fuse(module, target, recipe))
    except Exception as error:  # not every operator has a rule for layouts
        fused = _fuse(module, target, same_layout)
        notes.append(f"The convolutions keep their layout, because TVM cannot change it: {headline(error)}")
        return _vectors_stay(fused)


def _fuse(module: Any, target: Any, recipe: Recipe) -> Any:
    def for_rewrite(rewrite: Rewrite, *passes: Any) -> tuple[Any, ...]:
        return passes if rewrite in recipe else ()

    def as_pass(change: Callable[[Any], Any]) -> Any:
        return tvm.transform.module_pass(lambda module, _: change(module), opt_level=0)

    transform = relax.transform
    passes = [
        *for_rewrite(Rewrite.RELAX_FOLDED_NORMS, transform.CanonicalizeBindings(), as_pass(fold_batch_norms)),
        transform.DecomposeOpsForInference(),
        *for_rewrite(Rewrite.RELAX_CHANNELS_LAST, transform.ConvertLayout({"relax.nn.conv2d": ["NHWC", "HWIO"]})),
        transform.CanonicalizeBindings(),
        *for_rewrite(Rewrite.SMALL_CONSTANTS, as_pass(hold_what_would_grow)),
        relax.get_pipeline("zero"),
        transform.DeadCodeElimination(),
        *for_rewrite(Rewrite.PACKED_WEIGHTS, transform.AttachAttrLayoutFreeBuffers()),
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
