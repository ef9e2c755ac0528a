"""Which weights a kernel may pack, and moving that out of it, around the faults of TVM 0.27."""

from typing import Any

import tvm
import tvm_ffi
from tvm import relax, te


def looked_up(kernel: Any) -> set[int]:
    """The positions of the arguments that the kernel reads at an index which it has loaded."""
    tables = [load.source for load in _loads(kernel.body) if any(map(_loads, load.indices))]
    return {at for at, argument in enumerate(kernel.params) if any(map(argument.same_as, tables))}


def _loads(node: Any) -> list[Any]:
    found: list[Any] = []
    tvm_ffi.structural_walk(node, (tvm.ir.TensorLoad, found.append))
    return found


def _may_pack(kernel: Any) -> bool:
    return bool(kernel.attrs.get("tirx.is_scheduled")) and "layout_free_buffers" in kernel.attrs


def split_packing(module: Any) -> Any:
    """TVM's pass raises on a kernel that is a single opaque block, so it sees a stand-in for each that cannot pack."""
    kernels = {name: each for name, each in module.functions_items() if isinstance(each, tvm.tirx.PrimFunc)}
    hidden = {name: each for name, each in kernels.items() if not _may_pack(each)}
    if len(hidden) == len(kernels):
        return module
    module, source = module.clone(), te.placeholder((1,))
    stand_in = te.create_prim_func([source, te.compute((1,), lambda at: source[at])]).without_attr("global_symbol")
    for name in hidden:
        module[name] = stand_in
    module = relax.transform.SplitLayoutRewritePreproc()(module)
    for name, kernel in hidden.items():
        module[name] = kernel
    return module
