"""Putting constructed kernels into a Relax module, in place of their layers' definitions."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import tvm
from tvm import relax

from ...backends.base import Packing

Kernels = Mapping[str, tuple[Any, Packing | None]]
Redirections = Mapping[tuple[str, int], str]  # from a function and the number of one of its calls, to a kernel's name


def with_kernels(module: Any, kernels: Kernels, redirections: Redirections) -> Any:
    """The module with these functions in place of those of the same names, and with their weights packed."""
    others = module.clone()
    for name in kernels.keys() - redirections.values():
        del others[name]
    replacer = _Replacer(others, kernels, redirections)
    for entry, function in module.functions_items():
        if isinstance(function, relax.Function):
            replacer.builder_.update_func(entry, replacer.visit_expr(function))
    return relax.transform.DeadCodeElimination()(replacer.builder_.get())


@relax.expr_functor.mutator
class _Replacer(relax.PyExprMutator):
    def __init__(self, module: Any, kernels: Kernels, redirections: Redirections) -> None:
        super().__init__(module)
        self._redirections = redirections
        self._calls = Counter[str]()
        self._kernels = {name: (self.builder_.add_func(made, name), how) for name, (made, how) in kernels.items()}
        self._packed: dict[object, Any] = {}

    def visit_call_(self, call: Any) -> Any:
        name = call.args[0].name_hint if getattr(call.op, "name", "") == "relax.call_tir" else ""
        own = self._redirections.get((name, self._calls[name]), name)
        self._calls[name] += 1
        if own not in self._kernels:
            return self.visit_expr_post_order(call)
        kernel, packing = self._kernels[own]
        given = [self.visit_expr(each) for each in call.args[1].fields]
        if packing:
            given[packing.position] = self._packed_weight(given[packing.position], packing)
        return relax.Call(call.op, [kernel, relax.Tuple(given)], call.attrs, call.ty_args)

    def _packed_weight(self, weight: Any, packing: Packing) -> Any:
        if not isinstance(weight, tvm.ir.GenericConst):  # it is held back from folding
            weight = self.lookup_binding(weight).args[1]
        if (key := (weight, packing.layout)) not in self._packed:
            self._packed[key] = relax.const(tvm.runtime.tensor(packing.packed(weight.value.numpy())))
        return self._packed[key]
