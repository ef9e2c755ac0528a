"""A back end's kernel as a function that TVM can build, call and export."""

import base64
import itertools
import json
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tvm

from ..backends.kernels import AMX_REFUSED, REQUEST_AMX, CudaKernel, Kernel, Launch, LibraryKernel, LlvmKernel
from ..ir.sizes import Argument, round_up
from .definitions import OPAQUE
from .tir import HAS_RELAY, NAME, address_in, allocating, buffer, data_of, requiring, string, tir

SCRATCH_ALIGNMENT = 256


def function_of(kernel: Kernel, arguments: Sequence[Argument]) -> Any:
    tensors = [buffer(*argument, f"tensor{at}") for at, argument in enumerate(arguments)]
    attributes: dict[str, Any] = {}
    if isinstance(kernel, LlvmKernel):
        given_integers = (*kernel.dims, kernel.tasks, *kernel.settings) if kernel.dims else ()
        integers = [tir.const(each, "int64") for each in given_integers]
        body = importing(calling_llvm(kernel, tensors, tir.const(kernel.tasks, "int32"), integers), kernel.text)
    elif isinstance(kernel, LibraryKernel):
        body = _calling_library(kernel, tensors)
        launches = [(step, len(taken)) for step, taken in kernel.steps if isinstance(step, Launch)]
        shim = f"#define RELAY_TVM\n{kernel.shim}" if HAS_RELAY else kernel.shim
        attributes |= {"tunedeck.cubins": _cubins_as_text(launches), "tunedeck.shim": shim}
    else:
        body = _launching(kernel, tensors)
        given = len(tensors) + bool(kernel.workspace)
        attributes["tunedeck.cubins"] = _cubins_as_text((launch, given) for launch in kernel.launches)
    return as_function(tensors, body).with_attr(attributes)


def as_function(parameters: Sequence[Any], body: Any) -> Any:
    for name in () if HAS_RELAY else ("kernel", "root"):  # Relax's passes expect a root block, and another inside it
        body = tvm.s_tir.SBlockRealize([], True, tvm.s_tir.SBlock([], [], [], name, body))
    attributes = {f"{NAME}.noalias": True, f"{NAME}.is_scheduled": True, "op_pattern": OPAQUE}
    return tir.PrimFunc(parameters, body).with_attr(attributes)


def calling_llvm(kernel: LlvmKernel, tensors: Sequence[Any], tasks: Any, integers: Sequence[Any]) -> Any:
    scratch = buffer((kernel.scratch_words,), "float32", "scratch")
    task = tir.Var("task", "int32")
    zero = tir.const(0, "int32")
    number = (task if kernel.tasks > 1 else zero).astype("int64")
    index = tir.Var("index", "int64")
    if kernel.serial_axis is not None:
        number += index * tir.const(2**32, "int64")
    call = tir.call_extern("int32", kernel.symbol, number, *map(data_of, (scratch, *tensors)), *integers)
    body = allocating(scratch, tir.Evaluate(call))
    if kernel.tasks > 1:
        body = tir.For(task, zero, tasks.astype("int32"), tir.ForKind.PARALLEL, body)
    if kernel.serial_axis is not None:
        count = tensors[-1].shape[kernel.serial_axis].astype("int64")
        body = tir.For(index, tir.const(0, "int64"), count, tir.ForKind.SERIAL, body)
    if kernel.uses_amx:  # without the grant, its first instruction would end the process
        status = tir.call_extern("int64", "syscall", *(tir.const(each, "int64") for each in REQUEST_AMX))
        body = requiring(status == 0, AMX_REFUSED, body)
    return body


def importing(body: Any, llvm: str) -> Any:
    return tir.AttrStmt(tir.const(0, "int32"), "pragma_import_llvm", string(llvm), body)


def _launching(kernel: CudaKernel, tensors: Sequence[Any]) -> Any:
    workspace = [buffer(*kernel.workspace, "workspace")] if kernel.workspace else []
    pointers = [data_of(each) for each in (*tensors, *workspace)]
    body = _in_turn([_launch(each, pointers) for each in kernel.launches])
    return allocating(workspace[0], body) if workspace else body


def _in_turn(statements: Sequence[Any]) -> Any:
    return tir.SeqStmt(statements) if statements[1:] else statements[0]


def _launch(launch: Launch, pointers: Sequence[Any]) -> Any:
    sizes = launch.blocks, launch.threads, launch.shared_bytes
    return tir.Evaluate(tir.call_packed(launch.symbol, *pointers, *[_null()] * launch.null_pointers, *sizes))


def _calling_library(kernel: LibraryKernel, tensors: Sequence[Any]) -> Any:
    """The scratch tensors share one allocation, so that TVM's pool has grown for good after one run of a model."""
    sizes = [round_up(size, SCRATCH_ALIGNMENT) for size in kernel.scratch_bytes]
    *starts, total = itertools.accumulate(sizes, initial=0)
    scratch = buffer((total,), "uint8", "scratch")
    pointers = list(map(data_of, tensors))
    pointers += [address_in(scratch, at) for at in starts]
    statements = []
    for step, taken in kernel.steps:
        given = [pointers[position] for position in taken]
        if isinstance(step, Launch):
            statements.append(_launch(step, given))
        else:  # the first is a whole tensor, which tells the shim its GPU
            statements += _call_linked(step.symbol, step.description, tensors[0], *given[1:])
    return allocating(scratch, _in_turn(statements))


def _call_linked(name: str, *arguments: Any) -> list[Any]:
    """Calls a packed function that is linked into the same library, and that does nothing if it has no arguments.

    TVM 0.27 declares such a function without its prefix, and anew for each call, unless it is declared already.
    """
    if HAS_RELAY:  # it takes the last argument for the function's context
        return [tir.Evaluate(tir.call_cpacked(name, *arguments, _null()))]
    declaration = tir.call_extern("int32", f"__tvm_ffi_{name}", _null(), _null(), tir.const(0, "int32"), _null())
    return [tir.Evaluate(declaration), tir.Evaluate(tir.call_cpacked(name, *arguments))]


def _null() -> Any:
    return tir.reinterpret("handle", tir.const(0, "uint64"))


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
            modules.append(cubin_module(name, pointers, base64.b64decode(cubin)))
    return modules


def cubin_module(name: str, pointers: int, cubin: bytes) -> Any:
    """TVM's own module for CUDA, with one kernel. Its arguments are the pointers, and then the sizes of its launch."""
    has_relay = not hasattr(tvm, "tirx")
    sizes = ["blockIdx.x", "threadIdx.x", f"{'tir' if has_relay else 'tirx'}.use_dyn_shared_memory"]
    about = {"func_info": {name: {"name": name, "arg_types": ["handle"] * pointers, "launch_param_tags": sizes}}}
    if not has_relay:
        table = tvm.get_global_func("runtime.LoadMetaDataFromJSON")(json.dumps(about))
        return tvm.get_global_func("ffi.Module.create.cuda")(cubin, "cubin", table, {})
    with tempfile.TemporaryDirectory() as folder:  # TVM 0.19 makes one only from files
        Path(folder, "kernel.cubin").write_bytes(cubin)
        Path(folder, "kernel.tvm_meta.json").write_text(json.dumps(about | {"tvm_version": tvm.__version__}))
        return tvm.runtime.load_module(f"{folder}/kernel.cubin")


def built(functions: Mapping[str, Any], target: Any, compile_shim: Any = None) -> Any:
    """A module that has these functions under their names."""
    module = tvm.IRModule({name: each.with_attr("global_symbol", name) for name, each in functions.items()})
    library = getattr(tvm, "tirx", tvm).build(module, target=target)
    for part in cuda_modules(module, compile_shim):
        library.import_module(part)
    return library


# A trial's script carries their source, so they use nothing else of ours.
STANDALONE: tuple[Any, ...] = (cuda_modules, cubin_module, built)
