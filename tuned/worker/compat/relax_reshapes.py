"""Keeping a reshape with open sizes a view.

TVM 0.27 makes a kernel of it, and later tries to show that the kernel copies in order. With a size such as 8 * n + 1
that takes minutes, or raises. Its virtual machine needs no kernel for a reshape.
"""

import functools
from typing import Any

import tvm


@functools.cache
def keep_open_reshapes() -> None:
    """It holds for the whole process, as every compile legalizes what is left."""
    stock = tvm.ir.Op.get("relax.reshape").get_attr("FLegalize")

    def legalized(builder: Any, call: Any) -> Any:
        sizes = [size for each in (call, call.args[0]) for size in getattr(each.ty.shape, "values", ())]
        return stock(builder, call) if all(isinstance(size, tvm.tirx.IntImm) for size in sizes) else call

    tvm.ir.register_op_attr("relax.reshape", "FLegalize", legalized, level=11)
