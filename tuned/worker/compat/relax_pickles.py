"""Keeping a Relax module's weights beside it. TVM 0.27 pickles a tensor as base64 in JSON, at 30 MB a second."""

import math
from typing import Any

import numpy as np
import tvm
from tvm import relax

SMALLEST = 4096  # elements


@relax.expr_functor.mutator
class _Lifter(relax.PyExprMutator):
    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self.lifted: dict[Any, Any] = {}

    def visit_generic_const_(self, constant: Any) -> Any:
        tensor = constant.value
        is_plain = isinstance(tensor, tvm.runtime.Tensor) and str(tensor.dtype) != "bool"
        if not is_plain or math.prod(tensor.shape) < SMALLEST:
            return constant
        if constant not in self.lifted:
            self.lifted[constant] = relax.Var(f"tunedeck_weight_{len(self.lifted)}", constant.ty)
        return self.lifted[constant]


def _as_array(tensor: Any) -> Any:
    """Without a copy, if numpy has the type."""
    return tensor.numpy() if str(tensor.dtype).startswith(("bfloat", "float8", "float4")) else np.from_dlpack(tensor)


def taken_apart(module: Any) -> dict[str, Any]:
    main, lifter = module["main"], _Lifter(module)
    body, light = lifter.visit_expr(main.body), module.clone()
    light["main"] = relax.Function([*main.params, *lifter.lifted.values()], body, main.ret_ty, main.is_pure, main.attrs)
    return {"module": light, "weights": [_as_array(constant.value) for constant in lifter.lifted]}


def put_together(kept: Any) -> Any:
    """Release 0.1.0 kept the whole module, which `export --module` reads until its job is migrated."""
    if not isinstance(kept, dict):
        return kept
    module, weights = kept["module"], kept["weights"]
    parameters = list(module["main"].params)[len(module["main"].params) - len(weights) :]
    given = {name: relax.const(tvm.runtime.tensor(array)) for name, array in zip(parameters, weights, strict=True)}
    return relax.transform.BindParams("main", given)(module) if given else module
