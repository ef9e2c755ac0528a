"""Keeping Relax's constant folding from storing a weight or a mask once for each element of the batch.

TVM 0.27 folds an operator on constants however large its result, in `FoldConstant` and in its ONNX importer.
"""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import tvm
from tvm import relax

from ..values import MAX_FOLDED_GROWTH, folded_size


def _held(tensor: Any) -> Any:
    """The same tensor, through a call that no pass looks into. At run time it copies only a reference."""
    return relax.op.call_pure_packed("vm.builtin.copy", tensor, ty_args=tensor.ty)


def _is_constant(value: Any) -> bool:
    return isinstance(value, tvm.ir.GenericConst)


def _size(value: Any) -> float:
    """Nothing, unless it is a tensor whose shape is fixed."""
    try:
        return folded_size(math.prod(int(size) for size in value.ty.shape.values), str(value.ty.dtype))
    except (AttributeError, TypeError):
        return 0


def _operands(call: Any) -> list[Any]:
    operands = [each for arg in call.args for each in (arg.fields if isinstance(arg, relax.Tuple) else [arg])]
    return [each for each in operands if isinstance(each.ty, relax.TensorType)]


def _grows(result: Any, operands: list[Any]) -> bool:
    return _size(result) - sum(_size(each) for each in set(operands)) > MAX_FOLDED_GROWTH


@contextlib.contextmanager
def importing_without_growth() -> Iterator[None]:
    from tvm.relax.frontend.onnx.onnx_frontend import ONNXGraphImporter

    stock = ONNXGraphImporter._convert_operator

    def convert(importer: Any, operator: str, inputs: Any, *rest: Any) -> Any:
        result = stock(importer, operator, inputs, *rest)
        constants = list(filter(_is_constant, inputs))
        if operator == "Constant" or not _is_constant(result) or not _grows(result, constants):
            return result
        if operator == "ConstantOfShape":
            array = result.value.numpy()
            return relax.op.broadcast_to(relax.const(array.flat[0], str(array.dtype)), array.shape)
        inputs[0] = importer.bb.emit(_held(inputs[0]))
        return stock(importer, operator, inputs, *rest)

    ONNXGraphImporter._convert_operator = convert
    try:
        yield
    finally:
        ONNXGraphImporter._convert_operator = stock


@relax.expr_functor.mutator
class _Holder(relax.PyExprMutator):
    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self._foldable: set[Any] = set()

    def visit_var_binding_(self, binding: Any) -> None:
        value = binding.value
        if _is_constant(value) or (isinstance(value, relax.TupleGetItem) and value.tuple_value in self._foldable):
            self._foldable.add(binding.var)
        elif isinstance(value, relax.Call) and getattr(value.op, "name", "") != "relax.call_pure_packed":
            operands = _operands(value)
            if all(_is_constant(each) or each in self._foldable for each in operands):
                if not _grows(value, operands):
                    self._foldable.add(binding.var)
                elif operands:
                    args = [self._hold(self.visit_expr(arg)) for arg in value.args]
                    call = relax.Call(value.op, args, value.attrs, value.ty_args)
                    binding = relax.VarBinding(binding.var, self.builder_.normalize(call))
        super().visit_var_binding_(binding)

    def _hold(self, arg: Any) -> Any:
        if isinstance(arg, relax.Tuple):
            return relax.Tuple([self._hold(field) for field in arg.fields])
        return self.builder_.emit(_held(arg)) if isinstance(arg.ty, relax.TensorType) else arg


def hold_what_would_grow(module: Any) -> Any:
    module["main"] = _Holder(module).visit_expr(module["main"])
    return module


def stored(module: Any) -> list[tuple[Any, str]]:
    """Each constant of a lowered model, and a kernel that reads it."""
    found: dict[Any, str] = {}

    def visit(node: Any) -> None:
        if isinstance(node, relax.Call) and node.args:
            found.update(dict.fromkeys(filter(_is_constant, _operands(node)), getattr(node.args[0], "name_hint", "")))

    for function in module.functions.values():
        if isinstance(function, relax.Function):
            relax.analysis.post_order_visit(function, visit)
    return [(constant.value, reader) for constant, reader in found.items()]
