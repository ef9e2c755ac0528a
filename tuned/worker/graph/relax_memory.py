"""Keeping the memory of a model with open sizes from growing with the number of sizes that it has seen.

TVM's pool keeps every block for good, and hands it out again only for exactly its size.
"""

from typing import Any

import tvm
from tvm import relax, tirx


def _power_of_two(size: Any) -> Any:
    """The least that is no smaller."""
    one = tirx.const(1, "int64")
    return one << (64 - tirx.clz(tirx.max(size - 1, one)).astype("int64"))


@relax.expr_functor.mutator
class _Rounder(relax.PyExprMutator):
    def visit_call_(self, call: Any) -> Any:
        call = self.visit_expr_post_order(call)
        if getattr(call.op, "name", "") != "relax.memory.alloc_storage":
            return call
        (size,) = call.args[0].values
        if isinstance(size, tirx.IntImm):
            return call
        return relax.Call(call.op, [relax.ShapeExpr([_power_of_two(size)]), *call.args[1:]], call.attrs, call.ty_args)


def _rounded(module: Any, _: Any) -> Any:
    module = module.clone()
    module["main"] = _Rounder().visit_expr(module["main"])
    return module


def build_pipeline() -> Any:
    """TVM's default one, with each block of an open size rounded up to a power of two."""
    transform = relax.transform
    return tvm.transform.Sequential(
        [
            relax.backend.DispatchSampling(),
            relax.backend.DispatchSortScan(),
            transform.LegalizeOps(),
            transform.RewriteDataflowReshape(),
            transform.ToNonDataflow(),
            transform.RemovePurityChecking(),
            transform.CallTIRRewrite(),
            transform.StaticPlanBlockMemory(),
            transform.LowerAllocTensor(),
            tvm.transform.module_pass(_rounded, opt_level=0),
            transform.KillAfterLastUse(),
            transform.LowerRuntimeBuiltin(),
            transform.ComputePrimValue(),
            transform.VMShapeLower(),
            transform.AttachGlobalSymbol(),
        ]
    )
