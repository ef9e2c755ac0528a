"""Keeping Relay's constant folding from storing a weight or a mask once for each element of the batch.

TVM 0.19 folds any operator on constants, however large its result, and its ONNX importer does so at every node.
"""

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import Any

import tvm
from tvm import relay
from tvm.relay.dataflow_pattern import DFPatternCallback, is_op, rewrite, wildcard
from tvm.relay.frontend import onnx as frontend
from tvm.relay.frontend.common import fold_constant, infer_type

from ..values import MAX_FOLDED_GROWTH, folded_size

# No pass folds an operator that has state, so with this a `copy` holds its constant as it is.
tvm.ir.register_op_attr("copy", "TOpIsStateful", True, level=11)


def _size(kind: Any) -> float:
    """Of a type or an array."""
    if isinstance(kind, relay.TupleType):
        return sum(_size(each) for each in kind.fields)
    return folded_size(math.prod(int(size) for size in kind.shape), str(kind.dtype))


def _constants(call: Any) -> list[Any] | None:
    """The call's distinct operands, if all of them are constants."""
    operands = [each for arg in call.args for each in (arg.fields if isinstance(arg, relay.Tuple) else [arg])]
    return list(set(operands)) if operands and all(isinstance(each, relay.Constant) for each in operands) else None


def _held(operand: Any) -> Any:
    return relay.Tuple(list(map(_held, operand.fields))) if isinstance(operand, relay.Tuple) else relay.copy(operand)


class _Folder(relay.ExprMutator):
    """Folds as the importer would. It remembers what it has seen, so each node is looked at once."""

    def __call__(self, node: Any, module: Any = None) -> Any:
        folded = fold_constant(self.visit(node), module)
        for done in (folded, *(folded.fields if isinstance(folded, relay.Tuple) else ())):
            self.memo_map[done] = done
        return folded

    def visit_function(self, function: Any) -> Any:
        return function

    def visit_call(self, call: Any) -> Any:
        call = super().visit_call(call)
        if getattr(call.op, "name", None) == "copy":  # ONNX's Identity, or one of ours, which its user puts back
            return call.args[0]
        if not isinstance(call.op, tvm.ir.Op) or not (constants := _constants(call)):
            return call
        result, given = infer_type(call).checked_type, sum(_size(each.data) for each in constants)
        if relay.ty.is_dynamic(result) or _size(result) - given <= MAX_FOLDED_GROWTH:
            return fold_constant(call)
        return relay.Call(call.op, [_held(call.args[0]), *call.args[1:]], call.attrs, span=call.span)


@contextlib.contextmanager
def folding_without_growth() -> Iterator[Callable[[Any], Any]]:
    """Gives the function that the importer folds with meanwhile."""
    frontend.fold_constant = _Folder()
    try:
        yield frontend.fold_constant
    finally:
        frontend.fold_constant = fold_constant


class _SharedMatrix(DFPatternCallback):
    """A batch of products with one constant matrix, broadcast on every run, is one dense layer."""

    def __init__(self) -> None:
        super().__init__(require_type=True)
        self.pattern = is_op("nn.batch_matmul")(wildcard(), wildcard())

    def callback(self, pre: Any, post: Any, _: object) -> Any:
        operand, transposed, copied = pre.args[1], bool(pre.attrs.transpose_b), False
        while isinstance(operand, relay.Call) and isinstance(operand.op, tvm.ir.Op) and operand.args:
            name, inner = operand.op.name, operand.args[0]
            if name == "transpose" and list(operand.attrs.axes or ()) == [0, 2, 1]:
                transposed = not transposed
            elif name not in ("reshape", "broadcast_to", "tile", "copy") or _matrix(inner) != _matrix(operand):
                return post
            operand, copied = inner, copied or name == "copy"
        is_held = copied and isinstance(operand, relay.Constant)
        if not is_held or pre.attrs.transpose_a or math.prod(operand.data.shape[:-2]) != 1:
            return post
        weight = relay.reshape(operand, _matrix(operand))
        rows = relay.reshape(post.args[0], [-1, _matrix(pre.args[0])[1]])
        product = relay.nn.dense(rows, weight if transposed else relay.transpose(weight), out_dtype=pre.attrs.out_dtype)
        return relay.reshape(product, [int(size) for size in pre.checked_type.shape])


def _matrix(tensor: Any) -> list[int]:
    return [int(size) for size in list(tensor.checked_type.shape)[-2:]]


def share_matrices(module: Any) -> Any:
    module["main"] = rewrite(_SharedMatrix(), module["main"])
    return relay.transform.InferType()(module)


def without_loader(library: Any) -> Any:
    """A build's kernels, without the module that hands a vendor's code its constants, if that code takes none.

    TVM 0.19 adds that module to any build with external code, and stores every weight of the model in it once more.
    """
    if library.type_key != "const_loader":
        return library
    own, *external = library.imported_modules
    if not all(each.is_dso_exportable and not _takes_constants(each) for each in external):
        return library
    for each in external:
        own.import_module(each)
    return own


def _takes_constants(module: Any) -> bool:
    try:
        return bool(module.get_function("get_const_vars")())
    except AttributeError:
        return False
