"""Subgraphs for libraries, in Relax. Each is a function of the module with a `Codegen` attribute."""

import importlib
from collections.abc import Callable, Collection
from typing import Any

import tvm
import tvm_ffi
from tvm import relax, te
from tvm.relax.dpl import is_op, wildcard

from ....wire.tuning import Argument
from ...compat.relax_constants import hold_what_would_grow
from ...compat.relax_norms import fold_batch_norms
from ...setup import Setup
from ...values import Compiled, Piece
from . import openblas

_MODULES = {"tensorrt": "contrib.tensorrt", "cublas": "cuda.cublas", "cudnn": "cuda.cudnn", "cutlass": "cuda.cutlass"}


def simplified(module: Any, setup: Setup) -> Any:
    """With the weights as libraries expect them: constants, with their batch norms folded in."""
    module = relax.transform.CanonicalizeBindings()(module)
    if not setup.is_stock:
        module = fold_batch_norms(module)
    module = relax.transform.DecomposeOpsForInference()(module)
    module = relax.transform.CanonicalizeBindings()(module)
    if not setup.is_stock:
        module = hold_what_would_grow(module)
    return _tidied(module)


def _tidied(module: Any) -> Any:
    return relax.transform.DeadCodeElimination()(relax.transform.FoldConstant()(module))


def partitioner(name: str, options: dict[str, Any]) -> Callable[[Any], Any]:
    if name == "openblas":
        return _openblas()
    own: Callable[[Any], Any] = getattr(
        importlib.import_module(f"tvm.relax.backend.{_MODULES[name]}"), f"partition_for_{name}"
    )
    if name != "cutlass":
        return own
    convert = relax.transform.ConvertLayout({"relax.nn.conv2d": ["NHWC", "OHWI"]})  # its only layout
    return lambda module: own(_tidied(convert(module)))


def _openblas() -> Callable[[Any], Any]:
    def product(call: Any) -> openblas.Product | None:
        left, right = (_tensors(each.ty)[0] for each in call.args)
        return openblas.product(left, right)

    def takes(context: Any) -> bool:
        try:
            return product(context.matched_expr) is not None
        except (AttributeError, TypeError):  # a size that depends on the data
            return False

    def generate(functions: Any, *_: object) -> list[Any]:
        create, made = tvm.get_global_func("runtime.CSourceModuleCreate"), []
        for function in functions:
            name, (call,) = str(function.attrs["global_symbol"]), _operator_calls(function)
            made.append(create(openblas.source(name, product(call), ffi=True), "cc", [name], []))
        return made

    tvm.register_global_func("relax.ext.openblas", generate, override=True)
    pattern: Any = ("openblas.matmul", is_op("relax.matmul")(wildcard(), wildcard()), {}, takes)
    partition: Callable[[Any], Any] = relax.transform.FuseOpsByPattern(
        [pattern], bind_constants=False, annotate_codegen=True
    )
    return partition


def subgraphs(module: Any) -> dict[str, Any]:
    return {
        name.name_hint: function for name, function in module.functions_items() if "Codegen" in (function.attrs or {})
    }


def owner(function: Any) -> str:
    return str(function.attrs["Codegen"])


def identity(function: Any) -> int:
    return int(tvm_ffi.structural_hash(function.without_attr("global_symbol")))


def kernel_name(name: str) -> str:
    return name


def _calls(function: Any) -> list[Any]:
    found: list[Any] = []
    relax.analysis.post_order_visit(function, found.append)
    return [node for node in found if isinstance(node, relax.Call)]


def _operator_calls(function: Any) -> list[Any]:
    return [call for call in _calls(function) if isinstance(call.op, tvm.ir.Op)]


def operators(function: Any) -> list[str]:
    return [call.op.name.removeprefix("relax.") for call in _operator_calls(function)]


def sites(module: Any) -> list[Any]:
    return [call for call in _calls(module["main"]) if isinstance(call.op, tvm.ir.GlobalVar)]


def _parts(kind: Any) -> list[Any]:
    return list(kind.fields) if hasattr(kind, "fields") else [kind]


def _tensors(kind: Any) -> list[Argument]:
    return [(tuple(int(size) for size in part.shape.values), str(part.dtype)) for part in _parts(kind)]


def arguments(function: Any) -> list[Argument]:
    return [argument for each in (*function.params, function.body) for argument in _tensors(each.ty)]


@relax.expr_functor.mutator
class _Replacer(relax.PyExprMutator):
    """Puts something else in place of the calls of some subgraphs."""

    def __init__(self, module: Any, names: Collection[str], replace: Callable[[Any, Any, list[Any]], Any]) -> None:
        super().__init__(module)
        self._names, self._replace = names, replace

    def visit_call_(self, call: Any) -> Any:
        call = self.visit_expr_post_order(call)
        if isinstance(call.op, tvm.ir.GlobalVar) and call.op.name_hint in self._names:
            return self._replace(self.builder_, call, list(call.args))
        return call


def _replaced(module: Any, names: Collection[str], replace: Callable[[Any, Any, list[Any]], Any]) -> Any:
    result = module.clone()
    result["main"] = _Replacer(module, names, replace).visit_expr(module["main"])
    for name in names:
        del result[name]
    return relax.transform.CanonicalizeBindings()(result)


def _inlined(builder: Any, function: Any, args: list[Any]) -> Any:
    known = dict(zip(function.params, args, strict=True))

    def filled(node: Any) -> Any:
        if isinstance(node, relax.Call) and isinstance(known.get(node.op), relax.Function):
            return _inlined(builder, known[node.op], [filled(arg) for arg in node.args])
        if isinstance(node, relax.Call):
            return builder.emit(relax.Call(node.op, [filled(arg) for arg in node.args], node.attrs, node.ty_args))
        if isinstance(node, relax.Tuple):
            return relax.Tuple([filled(field) for field in node.fields])
        if isinstance(node, relax.TupleGetItem):
            return builder.emit(relax.TupleGetItem(filled(node.tuple_value), node.index))
        return known.get(node, node)

    for block in function.body.blocks:
        for binding in block.bindings:
            known[binding.var] = filled(binding.value)
    return filled(function.body.body)


def undo(module: Any, names: Collection[str]) -> Any:
    """With these subgraphs back in the model."""
    return _replaced(module, names, lambda builder, call, args: _inlined(builder, module[call.op], args))


def renamed(module: Any, suffix: str) -> Any:
    """With the suffix on each subgraph's name."""
    names = subgraphs(module)
    builder = relax.BlockBuilder(module.clone())
    copies = {
        name: builder.add_func(function.with_attr("global_symbol", name + suffix), name + suffix)
        for name, function in names.items()
    }
    return _replaced(builder.get(), names, lambda _, call, args: relax.Call(copies[call.op.name_hint], args))


def cut(module: Any) -> Any:
    """With the calls that code generation would leave."""
    return _replaced(
        module, subgraphs(module), lambda _, call, args: relax.call_dps_packed(call.op.name_hint, args, _parts(call.ty))
    )


def generated(module: Any, setup: Setup) -> Any:
    options = {each["name"]: setup.library_options(each) for each in setup.libraries}
    return relax.transform.RunCodegen(options)(module)


def alone(module: Any, call: Any) -> Piece:
    builder = relax.BlockBuilder()
    callee = builder.add_func(module[call.op], call.op.name_hint)
    inputs = [relax.Var(f"x{at}", arg.ty) for at, arg in enumerate(call.args)]
    with builder.function("main", inputs):
        builder.emit_func_output(builder.emit(relax.Call(callee, inputs)))
    return Piece(builder.get(), [at for at, arg in enumerate(call.args) if isinstance(arg, tvm.ir.GenericConst)])


def compile_alone(piece: Piece, setup: Setup) -> Compiled:
    """Generated code that is not linked in stays an import, where TVM 0.27's timer does not look. `main` calls it."""
    ((name, function),) = subgraphs(piece.module).items()
    inputs = [te.placeholder(*argument) for each in function.params for argument in _tensors(each.ty)]
    shapes, types = map(list, zip(*_tensors(function.body.ty), strict=True))
    made = te.extern(shapes, inputs, lambda given, written: tvm.tirx.call_packed(name, *given, *written), dtype=types)
    with tvm.target.Target(setup.target) as target:
        caller = tvm.tirx.build(te.create_prim_func([*inputs, *(made if isinstance(made, list) else [made])]), target)
        module = generated(piece.module, setup)
        (loader,) = tvm.compile(module, target).mod.imports  # it hands a runtime such as TensorRT its constants
    loader.clear_imports()
    for part in module.attrs["external_mods"]:
        (caller if part.is_compilation_exportable() else loader).import_module(part)
    if loader.imports:
        caller.import_module(loader)
    return Compiled(caller, "main" if loader.imports else name, arguments(function), False, piece.weights)
