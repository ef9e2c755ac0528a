"""Workarounds for faults of TVM 0.19."""

import contextlib
import functools
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

from tvm import auto_scheduler, relay, te, tir, topi
from tvm.auto_scheduler import relay_integration
from tvm.relay.backend import te_compiler

# TVM names a repeated vector of indices, with debug information that LLVM 22 rejects. LLVM finds such repeats itself.
NO_VECTOR_VARIABLES = {"tir.disable_cse_tir": True}


def restore_onnx_mapping() -> None:
    """Relay's importer reads `onnx.mapping`, which onnx 1.19 removed."""
    import onnx

    if hasattr(onnx, "mapping"):
        return
    mapping = types.ModuleType("onnx.mapping")
    table = {kind: onnx.helper.tensor_dtype_to_np_dtype(kind) for kind in onnx.helper.get_all_tensor_dtypes()}
    vars(mapping)["TENSOR_TYPE_TO_NP_TYPE"] = table
    sys.modules[mapping.__name__] = vars(onnx)["mapping"] = mapping


def remember_build_flags() -> None:
    """Relay fetches all of TVM's build flags for each dimension of each operator: a quarter of a build's time."""
    if not hasattr(te_compiler.libinfo, "cache_info"):
        te_compiler.libinfo = functools.cache(te_compiler.libinfo)


def forbid_winograd() -> None:
    """Under Ansor, TVM takes Winograd for any 3x3 convolution, which stores up to four times the weights."""
    strategy = relay.op.OpStrategy
    if hasattr(strategy, "add_any_implementation"):
        return

    def add(self: Any, compute: Any, schedule: Any, name: str = "default", plevel: int = 10) -> None:
        if name != "conv2d_nhwc.winograd":
            self.add_any_implementation(compute, schedule, name, plevel)

    strategy.add_any_implementation, strategy.add_implementation = strategy.add_implementation, add


def keep_batch_matmul_layouts() -> None:
    """Ansor lays out a batch_matmul's second operand anew even if it is no constant, and so on every run of the model.

    Its trials leave that out, and promise a time that no build has.
    """
    if hasattr(topi.nn, "stock_batch_matmul"):
        return
    stock = vars(topi.nn)["stock_batch_matmul"] = topi.nn.batch_matmul

    def batch_matmul(*args: Any, **options: Any) -> Any:
        op = stock(*args, **options).op
        return te._ffi_api.ComputeOp(op.name, op.tag, {}, op.axis, op.body).output(0)

    topi.nn.batch_matmul = batch_matmul


def repair_layout_rewrite() -> None:
    """Make Ansor's weight layout rewrite work for dense and batch_matmul. Changes dense workload keys."""
    dense = sys.modules["tvm.topi.nn.dense"]
    if hasattr(dense, "stock_matmul"):
        return
    vars(dense).update(stock_matmul=dense.matmul, matmul=_matmul)
    topi.nn.matmul = _matmul

    # A batch_matmul whose constant operand has a batch of one indexes it with a bare 0, which this refuses.
    load = relay_integration.tensor_no_check_call
    relay_integration.tensor_no_check_call = lambda tensor, *indices: load(
        tensor, *(tir.IntImm("int32", i) if isinstance(i, int) else i for i in indices)
    )


def _matmul(
    tensor_a: Any,
    tensor_b: Any,
    bias: Any = None,
    out_dtype: str | None = None,
    transpose_a: bool = False,
    transpose_b: bool = False,
    auto_scheduler_rewritten_layout: str = "",
    meta_schedule_original_shape: Any = None,
) -> Any:
    """`topi.nn.matmul` names its axes i0 and i1, which a layout such as "4j8k" cannot spell.

    So every dense candidate fails to compile. This is the same product with axes i, j and k.
    """
    layout = auto_scheduler_rewritten_layout
    two_matrices = len(tensor_a.shape) == len(tensor_b.shape) == 2
    if not layout and not (two_matrices and auto_scheduler.is_auto_scheduler_enabled()):
        stock = sys.modules["tvm.topi.nn.dense"].stock_matmul
        return stock(tensor_a, tensor_b, bias, out_dtype, transpose_a, transpose_b, "", meta_schedule_original_shape)

    def at(tensor: Any, transposed: bool, row: Any, column: Any) -> Any:
        return (tensor[column, row] if transposed else tensor[row, column]).astype(dtype)

    dtype = out_dtype or tensor_a.dtype
    height, inner = tensor_a.shape[int(transpose_a)], tensor_a.shape[1 - transpose_a]
    if layout:
        width = auto_scheduler.get_shape_from_rewritten_layout(layout, ["j", "k"])[0]
        auto_scheduler.remove_index_check(tensor_b)
    else:
        width = tensor_b.shape[1 - transpose_b]
    k = te.reduce_axis((0, inner), name="k")
    product = te.compute(
        (height, width),
        lambda i, j: te.sum(at(tensor_a, transpose_a, i, k) * at(tensor_b, transpose_b, k, j), axis=k),
        name="T_matmul",
        tag="dense" if (transpose_a, transpose_b) == (False, True) else "matmul",
        attrs={"layout_free_placeholders": [tensor_b]},
    )
    if layout:
        product = auto_scheduler.rewrite_compute_body(product, layout)
    return product if bias is None else topi.add(product, bias.astype(dtype))


@contextlib.contextmanager
def extracting_under(context: Callable[[], Any]) -> Iterator[None]:
    """Ansor finds its tasks under a pass context of its own, so a build with other settings would ask for others."""
    stock = relay_integration.transform
    relay_integration.transform = types.SimpleNamespace(PassContext=lambda **_: context())
    try:
        yield
    finally:
        relay_integration.transform = stock
