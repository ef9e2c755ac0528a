"""A back end's kernel as a function that TVM can build, call and export."""

import base64
import itertools
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import tvm
from tvm import relax, s_tir, tirx

from ...backends.base import Packing
from ...backends.kernels import AMX_REFUSED, REQUEST_AMX, CudaKernel, Kernel, Launch, LibraryKernel, LlvmKernel
from ...ir.sizes import Argument, round_up
from .definitions import OPAQUE

SCRATCH_ALIGNMENT = 256


def function_of(kernel: Kernel, arguments: Sequence[Argument]) -> Any:
    tensors = [_buffer(argument, f"tensor{at}") for at, argument in enumerate(arguments)]
    attributes: dict[str, Any] = {"tirx.noalias": True, "tirx.is_scheduled": True, "op_pattern": OPAQUE}
    if isinstance(kernel, LlvmKernel):
        body = _calling_llvm(kernel, tensors)
    elif isinstance(kernel, LibraryKernel):
        body = _calling_library(kernel, tensors)
        launches = [(step, len(taken)) for step, taken in kernel.steps if isinstance(step, Launch)]
        attributes |= {"tunedeck.cubins": _cubins_as_text(launches), "tunedeck.shim": kernel.shim}
    else:
        body = _launching(kernel, tensors)
        given = len(tensors) + bool(kernel.workspace)
        attributes["tunedeck.cubins"] = _cubins_as_text((launch, given) for launch in kernel.launches)
    for name in ("kernel", "root"):  # Relax's passes expect a root block, and another inside it
        body = s_tir.SBlockRealize([], True, s_tir.SBlock([], [], [], name, body))
    return tirx.PrimFunc(tensors, body).with_attr(attributes)


def _buffer(argument: Argument, name: str) -> Any:
    return tirx.decl_buffer(*argument, name, layout=None)


def _calling_llvm(kernel: LlvmKernel, tensors: Sequence[Any]) -> Any:
    scratch = _buffer(((kernel.scratch_words,), "float32"), "scratch")
    task = tirx.Var("task", "int32")
    zero = tirx.const(0, "int32")
    number = (task if kernel.tasks > 1 else zero).astype("int64")
    call = tirx.call_extern("int32", kernel.symbol, number, *map(tirx.buffer_data, (scratch, *tensors)))
    body = tirx.SeqStmt([tirx.AllocBuffer(scratch), tirx.Evaluate(call)])
    if kernel.tasks > 1:
        body = tirx.For(task, zero, tirx.const(kernel.tasks, "int32"), tirx.ForKind.PARALLEL, body)
    if kernel.uses_amx:
        body = tirx.SeqStmt([_require_amx(), body])
    return tirx.AttrStmt(zero, "pragma_import_llvm", tvm.ir.StringImm(kernel.text), body)


def _require_amx() -> Any:
    """Without the grant, its first instruction would end the process."""
    status = tirx.call_extern("int64", "syscall", *(tirx.const(each, "int64") for each in REQUEST_AMX))
    # TVM 0.27 takes the condition first, whatever its signature in Python says.
    return tirx.AssertStmt(status == 0, tvm.ir.StringImm("RuntimeError"), [tvm.ir.StringImm(AMX_REFUSED)])


def _launching(kernel: CudaKernel, tensors: Sequence[Any]) -> Any:
    workspace = [_buffer(kernel.workspace, "workspace")] if kernel.workspace else []
    pointers = [tirx.buffer_data(each) for each in (*tensors, *workspace)]
    statements = [*map(tirx.AllocBuffer, workspace), *(_launch(each, pointers) for each in kernel.launches)]
    return tirx.SeqStmt(statements) if statements[1:] else statements[0]


def _launch(launch: Launch, pointers: Sequence[Any]) -> Any:
    sizes = launch.blocks, launch.threads, launch.shared_bytes
    return tirx.Evaluate(tirx.call_packed(launch.symbol, *pointers, *[_null()] * launch.null_pointers, *sizes))


def _calling_library(kernel: LibraryKernel, tensors: Sequence[Any]) -> Any:
    """The scratch tensors share one allocation, so that TVM's pool has grown for good after one run of a model."""
    sizes = [round_up(size, SCRATCH_ALIGNMENT) for size in kernel.scratch_bytes]
    *starts, total = itertools.accumulate(sizes, initial=0)
    scratch = _buffer(((total,), "uint8"), "scratch")
    pointers = list(map(tirx.buffer_data, tensors))
    pointers += [tirx.handle_add_byte_offset(tirx.buffer_data(scratch), tirx.const(at, "int64")) for at in starts]
    statements = [tirx.AllocBuffer(scratch)]
    for step, taken in kernel.steps:
        given = [pointers[position] for position in taken]
        if isinstance(step, Launch):
            statements.append(_launch(step, given))
        else:  # the first is a whole tensor, which tells the shim its GPU
            statements += _call_linked(step.symbol, step.description, tensors[0], *given[1:])
    return tirx.SeqStmt(statements)


def _call_linked(name: str, *arguments: Any) -> list[Any]:
    """Calls a packed function that is linked into the same library, and that does nothing if it has no arguments.

    TVM 0.27 declares such a function without its prefix, and anew for each call, unless it is declared already.
    """
    declaration = tirx.call_extern("int32", f"__tvm_ffi_{name}", _null(), _null(), tirx.const(0, "int32"), _null())
    return [tirx.Evaluate(declaration), tirx.Evaluate(tirx.call_cpacked(name, *arguments))]


def _null() -> Any:
    return tirx.reinterpret("handle", tirx.const(0, "uint64"))


def _cubins_as_text(launches: Iterable[tuple[Launch, int]]) -> str:
    """A function carries its cubins as text, so that it can be saved as JSON. Each launch is given so many tensors."""
    return json.dumps(
        {each.symbol: [given + each.null_pointers, base64.b64encode(each.cubin).decode()] for each, given in launches}
    )


def cuda_modules(module: Any, compile_shim: Any = None) -> list[Any]:
    """The modules that hold the cubins and shims of an IRModule's functions, which a library of them has to import.

    Without `compile_shim`, which makes a module of its source, a shim is compiled when the library is linked.
    """
    shims = {(function.attrs or {}).get("tunedeck.shim", "") for function in module.functions.values()}
    as_source = tvm.get_global_func("runtime.CSourceModuleCreate")
    modules = [
        compile_shim(each) if compile_shim else as_source(each, "cc", ["shim"], []) for each in sorted(shims) if each
    ]
    for function in module.functions.values():
        for name, (pointers, cubin) in json.loads((function.attrs or {}).get("tunedeck.cubins", "{}")).items():
            sizes = ["blockIdx.x", "threadIdx.x", "tirx.use_dyn_shared_memory"]
            about = {name: {"name": name, "arg_types": ["handle"] * pointers, "launch_param_tags": sizes}}
            table = tvm.get_global_func("runtime.LoadMetaDataFromJSON")(json.dumps({"func_info": about}))
            modules.append(tvm.get_global_func("ffi.Module.create.cuda")(base64.b64decode(cubin), "cubin", table, {}))
    return modules


def built_alone(function: Any, target: Any, compile_shim: Any = None) -> Any:
    """A module whose `main` is that function."""
    module = tvm.IRModule({"main": function.with_attr("global_symbol", "main")})
    built = tvm.tirx.build(module, target=target)
    for part in cuda_modules(module, compile_shim):
        built.import_module(part)
    return built


def with_kernels(module: Any, kernels: Mapping[str, tuple[Any, Packing | None]]) -> Any:
    """The module with these functions in place of those of the same names, and with their weights packed."""
    others = module.clone()
    for name in kernels:
        del others[name]
    replacer = _Replacer(others, kernels)
    for entry, function in module.functions_items():
        if isinstance(function, relax.Function):
            replacer.builder_.update_func(entry, replacer.visit_expr(function))
    return relax.transform.DeadCodeElimination()(replacer.builder_.get())


@relax.expr_functor.mutator
class _Replacer(relax.PyExprMutator):
    def __init__(self, module: Any, kernels: Mapping[str, tuple[Any, Packing | None]]) -> None:
        super().__init__(module)
        self._kernels = {name: (self.builder_.add_func(made, name), how) for name, (made, how) in kernels.items()}
        self._packed: dict[object, Any] = {}

    def visit_call_(self, call: Any) -> Any:
        if getattr(call.op, "name", "") != "relax.call_tir" or call.args[0].name_hint not in self._kernels:
            return self.visit_expr_post_order(call)
        kernel, packing = self._kernels[call.args[0].name_hint]
        given = [self.visit_expr(each) for each in call.args[1].fields]
        if packing:
            given[packing.position] = self._packed_weight(given[packing.position], packing)
        return relax.Call(call.op, [kernel, relax.Tuple(given)], call.attrs, call.ty_args)

    def _packed_weight(self, weight: Any, packing: Packing) -> Any:
        if not isinstance(weight, tvm.ir.GenericConst):  # it is held back from folding
            weight = self.lookup_binding(weight).args[1]
        if (key := (weight, packing)) not in self._packed:
            self._packed[key] = relax.const(tvm.runtime.tensor(packing.packed(weight.value.numpy())))
        return self._packed[key]
