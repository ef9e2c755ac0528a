"""Subgraphs for libraries, in Relay. Each is a function of the module with a `Compiler` attribute."""

import importlib
import sys
from collections.abc import Callable, Collection
from typing import Any

import tvm
from tvm import relay
from tvm.relay.dataflow_pattern import is_op, wildcard

from ....wire.tuning import Argument
from ...setup import Setup
from ...values import Piece
from ..relay_model import KERNEL_PREFIX, OPT_LEVEL, calls
from . import openblas

DEEPEST = 100_000  # Python's frames; Relay's mutator takes a few for each operator of a chain


def _run(module: Any, *passes: Any) -> Any:
    with tvm.transform.PassContext(opt_level=OPT_LEVEL):
        return tvm.transform.Sequential([relay.transform.InferType(), *passes, relay.transform.InferType()])(module)


def simplified(module: Any, setup: Setup) -> Any:
    """With the weights as libraries expect them: constants, with their batch norms folded in."""
    fold = relay.transform.FoldConstant()
    return _run(module, relay.transform.SimplifyInference(), fold, relay.transform.FoldScaleAxis(), fold)


def partitioner(name: str, options: dict[str, Any]) -> Callable[[Any], Any]:
    if name == "openblas":
        return _by_patterns(name, _openblas())
    own = importlib.import_module(f"tvm.relay.op.contrib.{name}")
    if name == "tensorrt":
        settings = {"kind": name} | options
        return lambda module: own.partition_for_tensorrt(
            module, **{"target": tvm.target.Target(settings)} if options else {}
        )
    if name == "cutlass":
        importlib.import_module("tvm.contrib.cutlass")  # registers the half of its code generator that is Python
    layout = relay.transform.ConvertLayout({"nn.conv2d": ["NHWC", "OHWI"]})  # CUTLASS's only one
    before = [layout, relay.transform.FoldConstant()] if name == "cutlass" else []
    return _by_patterns(name, relay.op.contrib.get_pattern_table(name), *before)


def _by_patterns(name: str, patterns: Any, *before: Any) -> Callable[[Any], Any]:
    """TVM 0.19's functions for cuBLAS and cuDNN move constants into a subgraph, which its code then lacks."""
    steps = relay.transform
    passes = [
        steps.MergeComposite(patterns),
        steps.AnnotateTarget(name, False),
        steps.PartitionGraph(bind_constants=False),
    ]
    return lambda module: _run(module, *before, *passes)


def _product(call: Any) -> "openblas.Product | None":
    flips = (
        (False, True) if call.op.name == "nn.dense" else (bool(call.attrs.transpose_a), bool(call.attrs.transpose_b))
    )
    left, right = (_tensors(each.checked_type)[0] for each in call.args)
    return openblas.product(left, right, *flips) if str(call.checked_type.dtype) == "float32" else None


def _openblas() -> list[Any]:
    def generate(function: Any) -> Any:
        name, (call,) = str(function.attrs.global_symbol), _operator_calls(function)
        create = tvm.get_global_func("runtime.CSourceModuleCreate")
        return create(openblas.source(name, _product(call), ffi=False), "cc", [name], [])

    tvm.register_func("relay.ext.openblas", generate, override=True)
    return [
        (f"openblas.{name}", is_op(f"nn.{name}")(wildcard(), wildcard()), lambda call: _product(call) is not None)
        for name in ("dense", "matmul", "batch_matmul")
    ]


def subgraphs(module: Any) -> dict[str, Any]:
    return {
        name.name_hint: function for name, function in module.functions.items() if "Compiler" in (function.attrs or {})
    }


def owner(function: Any) -> str:
    return str(function.attrs["Compiler"])


def identity(function: Any) -> int:
    return int(tvm.ir.structural_hash(relay.Function(function.params, function.body)))


def kernel_name(name: str) -> str:
    return name.removeprefix(KERNEL_PREFIX)


def _operator_calls(function: Any) -> list[Any]:
    return [call for call in calls(function) if isinstance(call.op, tvm.ir.Op)]


def operators(function: Any) -> list[str]:
    return [call.op.name for call in _operator_calls(function)]


def sites(module: Any) -> list[Any]:
    return [call for call in calls(module["main"]) if isinstance(call.op, relay.GlobalVar)]


def _tensors(kind: Any) -> list[Argument]:
    return [(tuple(map(int, part.shape)), str(part.dtype)) for part in getattr(kind, "fields", [kind])]


def arguments(function: Any) -> list[Argument]:
    return [argument for each in (*function.params, function.body) for argument in _tensors(each.checked_type)]


class _Replacer(relay.ExprMutator):
    """Gives each call of a function, with its new arguments, to `replace`, which may return None to keep it."""

    def __init__(self, replace: Callable[[Any, list[Any]], Any]) -> None:
        super().__init__()
        self._replace = replace
        sys.setrecursionlimit(max(sys.getrecursionlimit(), DEEPEST))

    def visit_call(self, call: Any) -> Any:
        args = [self.visit(arg) for arg in call.args]
        made = None if isinstance(call.op, tvm.ir.Op) else self._replace(call, args)
        return relay.Call(call.op, args, call.attrs) if made is None else made


def _inlined(function: Any, args: list[Any]) -> Any:
    replacer = _Replacer(lambda call, inner: _inlined(call.op, inner))
    replacer.memo_map.update(zip(function.params, args, strict=True))
    return replacer.visit(function.body)


def undo(module: Any, names: Collection[str]) -> Any:
    """With these subgraphs back in the model."""

    def replace(call: Any, args: list[Any]) -> Any:
        return _inlined(module[call.op], args) if getattr(call.op, "name_hint", None) in names else None

    main = relay.Function(module["main"].params, _Replacer(replace).visit(module["main"].body))
    kept = {name: function for name, function in module.functions.items() if name.name_hint not in {*names, "main"}}
    return _run(tvm.IRModule.from_expr(main, kept))


def renamed(module: Any, suffix: str) -> Any:
    """With the suffix on each subgraph's name."""
    own = subgraphs(module)
    names = {name: relay.GlobalVar(name + suffix) for name in own}

    def replace(call: Any, args: list[Any]) -> Any:
        name = names.get(getattr(call.op, "name_hint", ""))
        return None if name is None else relay.Call(name, args, call.attrs)

    main = relay.Function(module["main"].params, _Replacer(replace).visit(module["main"].body))
    kept = {name: function for name, function in module.functions.items() if name.name_hint not in {*own, "main"}}
    copies = {names[name]: function.with_attr("global_symbol", name + suffix) for name, function in own.items()}
    return _run(tvm.IRModule.from_expr(main, kept | copies))


def cut(module: Any) -> Any:
    """What a subgraph reads becomes an output of the model, and what it gives an input, so nothing fuses across it."""
    read: list[Any] = []

    def replace(call: Any, args: list[Any]) -> Any:
        read.extend(arg for arg in args if not isinstance(arg, relay.Constant))
        parts = [relay.var("given", shape=shape, dtype=dtype) for shape, dtype in _tensors(call.checked_type)]
        return relay.Tuple(parts) if isinstance(call.checked_type, relay.TupleType) else parts[0]

    body = relay.Tuple([_Replacer(replace).visit(module["main"].body), *read])
    return _run(tvm.IRModule.from_expr(relay.Function(relay.analysis.free_vars(body), body)))


def generated(module: Any, setup: Setup) -> Any:
    """Relay's build runs the code generators itself."""
    return module


def alone(module: Any, call: Any) -> Piece:
    inputs = [relay.var(f"x{at}", arg.checked_type) for at, arg in enumerate(call.args)]
    made = tvm.IRModule.from_expr(relay.Function(inputs, relay.Call(call.op, inputs)), {call.op: module[call.op]})
    return Piece(made, [at for at, arg in enumerate(call.args) if isinstance(arg, relay.Constant)])
