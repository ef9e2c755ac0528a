"""From a prepared model to a Relax module of fused kernels."""

import contextlib
import io
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tvm
from tvm import relax
from tvm.s_tir.meta_schedule.arg_info import ArgInfo

from ...compiler.frontends.relax.problems import LAYER
from ...wire import ways
from ...wire.errors import headline
from ..compat import relax_single_terms
from ..compat.float_simplifier import legalizing_true_divisions
from ..compat.relax_constants import hold_what_would_grow, importing_without_growth
from ..compat.relax_import import drop_faulty_layout_rules, importing_normal_form
from ..compat.relax_norms import fold_batch_norms
from ..compat.relax_packing import looked_up, split_packing
from ..compat.relax_reshapes import keep_open_reshapes
from ..setup import Setup
from ..values import PreparedModel
from . import relax_checks, relax_sums
from .sources import ImportFailed, failed_node, first_imported

Cut = Callable[[Any], Any]  # gives a module with layers, or None to leave it as it is

keep_open_reshapes()


def onnx_operators() -> list[str]:
    from tvm.relax.frontend.onnx import onnx_frontend

    return [*onnx_frontend._get_convert_map(), "If"]


def load(model: PreparedModel, setup: Setup, notes: list[str], then: Callable[[Any], Any]) -> Any:
    """What `then` makes of the imported model. Some faults of the torch importer only show there."""
    if model.native.exists():
        return then(relax_checks.checked(pickle.loads(model.native.read_bytes()), model, ways.NATIVE))

    def attempt(source: Path) -> Any:
        if model.bounds and source.name != ways.NORMAL_FORM:
            raise ValueError("only a normal form can have open sizes")
        module = _from_torch(source) if source.name == ways.TORCH_PROGRAM else _from_onnx(source, model, setup)
        return then(module if source.name == ways.NORMAL_FORM else relax_checks.checked(module, model, source.name))

    return first_imported(model, notes, attempt)


def _from_torch(source: Path) -> Any:
    import torch
    from tvm.relax.frontend.torch import from_exported_program

    return from_exported_program(torch.export.load(source), unwrap_unit_return_tuple=True)


def _from_onnx(source: Path, model: PreparedModel, setup: Setup) -> Any:
    import onnx
    from tvm.relax.frontend.onnx import from_onnx

    from . import relax_open

    try:
        with (
            contextlib.redirect_stdout(io.StringIO()),  # it prints the inputs of an operator that it fails on
            contextlib.nullcontext() if setup.is_stock else importing_without_growth(),
            importing_normal_form() if source.name == ways.NORMAL_FORM else contextlib.nullcontext(),
        ):
            if model.bounds:
                return relax_open.imported(onnx.load(source), model.bounds)
            return from_onnx(onnx.load(source), shape_dict={each["name"]: each["shape"] for each in model.inputs})
    except Exception as error:
        raise ImportFailed(error, failed_node(error, source)) from error


def apply_recipe(module: Any, setup: Setup, notes: list[str], cut: Cut = lambda _: None) -> Any:
    """The stock recipe is TVM's usual fusion."""
    if setup.is_stock:
        return _fuse(module, setup, cut, channels_last=False)
    if setup.graph.layout or setup.way.keeps_layout:
        return _with_packable_weights(_fuse(module, setup, cut, channels_last=False))
    drop_faulty_layout_rules()
    try:
        return _with_packable_weights(_fuse(module, setup, cut, channels_last=True))
    except Exception as error:  # not every operator has a rule for layouts
        fused = _fuse(module, setup, cut, channels_last=False)
        names = [name.name_hint for name, each in fused.functions_items() if LAYER not in (each.attrs or {})]
        if any("conv2d" in name for name in names):
            notes.append(f"The convolutions keep their layout, because TVM cannot change it: {headline(error)}")
        return _with_packable_weights(fused)


def _fuse(module: Any, setup: Setup, cut: Cut, channels_last: bool) -> Any:
    def only_if(applies: bool, *passes: Any) -> tuple[Any, ...]:
        return passes if applies else ()

    def as_pass(change: Callable[[Any], Any]) -> Any:
        return tvm.transform.module_pass(lambda module, _: change(module), opt_level=0)

    transform = relax.transform
    passes = [
        *only_if(channels_last, transform.CanonicalizeBindings(), as_pass(fold_batch_norms)),
        transform.DecomposeOpsForInference(),
        *only_if(channels_last, transform.ConvertLayout({"relax.nn.conv2d": ["NHWC", "HWIO"]})),
        transform.CanonicalizeBindings(),
        as_pass(lambda each: cut(each) or each),
        *only_if(
            not setup.is_stock, as_pass(lambda each: relax_sums.widened(each, setup)), as_pass(hold_what_would_grow)
        ),
        relax.get_pipeline("zero"),
        transform.DeadCodeElimination(),
        *only_if(not setup.is_stock, transform.AttachAttrLayoutFreeBuffers()),
    ]
    with tvm.target.Target(setup.target), contextlib.nullcontext() if setup.is_stock else legalizing_true_divisions():
        return tvm.transform.Sequential(passes)(module)


def default_schedules(module: Any, target: Any) -> Any:
    """A GPU cannot run a kernel without a schedule, so each that has none gets the one that a build would give it.

    A layer's definition is only run to check other kernels, so it gets the plainest one.
    """
    from tvm.s_tir import dlight

    gpu = dlight.gpu
    with target:
        rules = [gpu.Matmul(), gpu.GEMV(), gpu.Reduction(), gpu.GeneralReduction(), gpu.Fallback()]
        rules = rules[-1:] if LAYER in module["main"].attrs else rules
        copy = relax_single_terms.as_elementwise(module.clone())
        return dlight.ApplyDefaultSchedule(*rules)(copy)  # it works in place


def _with_packable_weights(module: Any) -> Any:
    """Leaves a weight's layout to the search only if it has a better one, which TVM 0.27 can find.

    A vector has none, and the search raises on a group norm's gain. Of a table that is read at an index from the data,
    it keeps one row and drops the index.
    """
    for name, function in module.functions_items():
        if (free := function.attrs.get("layout_free_buffers")) and is_tunable(function):
            arguments = ArgInfo.from_prim_func(function)
            tables = looked_up(function)
            kept = [int(at) for at in free if len(arguments[int(at)].shape) > 1 and int(at) not in tables]
            module[name] = function.with_attr("layout_free_buffers", kept)
    return module


def pack_weights(module: Any) -> Any:
    """Do at build time the weight layout changes that tuned kernels would otherwise do on every run."""
    return relax.transform.FoldConstant()(split_packing(module))


def is_tunable(function: Any) -> bool:
    """Whether a kernel has fixed shapes, so that it can be run on made-up arguments."""
    try:
        return all(size >= 0 for info in ArgInfo.from_prim_func(function) for size in info.shape)
    except Exception:  # it takes a scalar, or has a symbolic size
        return False
