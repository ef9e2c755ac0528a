"""Moving the packing of weights out of kernels. TVM 0.27's pass raises on any kernel that is a single opaque block."""

from typing import Any

import tvm
from tvm import relax, te


def _may_pack(kernel: Any) -> bool:
    return bool(kernel.attrs.get("tirx.is_scheduled")) and "layout_free_buffers" in kernel.attrs


def split_packing(module: Any) -> Any:
    """Only a kernel that TVM has scheduled can pack, so the pass sees a harmless stand-in for each of the others."""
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
