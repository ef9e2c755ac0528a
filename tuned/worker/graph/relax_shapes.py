"""One Relax module for several shapes: a function for each, with equal kernels and equal weights only once."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import tvm
from tvm import relax

from ..run_library import entry_of_shape
from ..values import content_key


def _array(value: Any) -> np.ndarray | None:
    """Of a constant, with its elements as plain bytes where numpy has no type for them."""
    if not (isinstance(value, tvm.ir.GenericConst) and isinstance(value.value, tvm.runtime.Tensor)):
        return None
    return np.from_dlpack(value.value) if str(value.value.dtype) in ("float32", "int8") else value.value.numpy()


@relax.expr_functor.mutator
class _Mover(relax.PyExprMutator):
    def __init__(self) -> None:
        super().__init__()
        self.source: Any = None
        self._constants: dict[str, Any] = {}

    def visit_global_var_(self, name: Any) -> Any:
        function = self.source[name].without_attr("global_symbol")
        moved = self.visit_expr(function) if isinstance(function, relax.Function) else function
        return self.builder_.add_func(moved, name.name_hint)

    def visit_generic_const_(self, constant: Any) -> Any:
        array = _array(constant)
        return constant if array is None else self._constants.setdefault(content_key(array), constant)


def joined(modules: Iterable[Any]) -> Any:
    """The code that libraries have generated for each module comes along, with the constants that it holds."""
    first, *second = itertools.islice(modules := iter(modules), 2)
    if not second:
        return first
    modules = itertools.chain([first, *second], modules)
    mover = _Mover()
    generated: list[Any] = []
    held: dict[str, Any] = {}
    for shape, module in enumerate(modules):
        mover.source = module
        name = entry_of_shape(shape)
        mover.builder_.add_func(mover.visit_expr(module["main"]).with_attr("global_symbol", name), name)
        generated += module.attrs.get("external_mods", ())
        held |= dict(module.attrs.get("const_name_to_constant", {}))
    attributes = {"external_mods": generated, "const_name_to_constant": held}
    return mover.builder_.get().with_attrs({key: value for key, value in attributes.items() if value})


def weights_by_kernel(module: Any) -> Iterator[tuple[str, list[np.ndarray]]]:
    """For each call of a kernel, its constant arguments."""
    for block in module["main"].body.blocks:
        for call in (binding.value for binding in block.bindings):
            if isinstance(call, relax.Call) and getattr(call.op, "name", "") == "relax.call_tir":
                yield call.args[0].name_hint, [a for each in call.args[1].fields if (a := _array(each)) is not None]
