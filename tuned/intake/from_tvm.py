"""Taking in TVM's own objects, inside the job's runtime. The reference is TVM's build of them without optimizations."""

import functools
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tvm
from tvm import te

from ..wire import ways
from ..wire.errors import Refusal, headline
from ..worker.compat.tvm_import import tir, to_tensor
from ..worker.measure.kernel_values import reads_by_index
from ..worker.run_library import Library
from .inputs import Declared, Loaded, make_values
from .request import Request

_TAKES = {
    "metaschedule": "a Relax module, a TIR function, or a list of TE tensors",
    "ansor": "a Relay module or function, a list of TE tensors, or a SearchTask",
    "autotvm": "a Relay module or function, or an AutoTVM task",
}
Ready = Callable[[list[np.ndarray]], tuple[Callable[[], object], Callable[[], list[np.ndarray]]]]


class _InMemory(Library):
    def __init__(self, module: Any, input_names: list[str]) -> None:
        self.open(module, input_names, tvm.cpu())


@dataclass
class _Source:
    stored: Any
    inputs: list[Declared]
    ready: Ready  # given inputs, a way to run it and a way to get its outputs
    weight_bytes: int = 0
    traits: dict[str, Any] = field(default_factory=dict)

    @property
    def may_index(self) -> bool:
        is_kernel = isinstance(self.stored, dict)
        return reads_by_index(
            " ".join(str(each.op) for each in self.stored["tensors"]) if is_kernel else str(self.stored)
        )


def load(request: Request) -> Loaded:
    made, params = request.made, dict[str, Any]()
    if isinstance(made, tuple) and len(made) == 2 and isinstance(made[1], dict):
        made, params = made
    try:
        source = _for_relax(made, params) if request.engine == "metaschedule" else _for_relay(made, params, request)
        if source is None:
            raise Refusal(
                f"The function in {request.path} returned {type(made).__name__}, but {request.engine} takes "
                f"{_TAKES[request.engine]}. For a torch module or a file's path, set in_runtime = false under [model]."
            )
        inputs, own = request.settled(source.inputs)
        feed = dict(zip((each.name for each in inputs), make_values(inputs, {}), strict=True)) | own
        run, outputs = source.ready(list(feed.values()))
        run()
    except Refusal:
        raise
    except Exception as error:
        raise Refusal(f"TVM cannot build and run what {request.path} gave: {headline(error)}") from error
    (request.folder / ways.NATIVE).write_bytes(pickle.dumps(source.stored))

    def compute(values: list[np.ndarray]) -> list[np.ndarray]:
        pairs = zip(inputs, values, strict=True)
        changed = any("int" in each.dtype and not each.range and (new != feed[each.name]).any() for each, new in pairs)
        if changed and source.may_index:
            raise ValueError("plain TVM checks no bounds, so only the usual integers are safe")
        other_run, other_outputs = source.ready(values)
        other_run()
        return other_outputs()

    values = list(feed.values())
    return Loaded("plain TVM", inputs, values, outputs(), run, source.weight_bytes, compute, {}, source.traits)


def _declared(name: str, shape: Any, dtype: Any) -> Declared:
    try:
        return Declared(str(name), [int(size) for size in shape], str(dtype))
    except TypeError as error:
        raise Refusal(
            f"The shape of {name} is not fixed, and tuning needs fixed sizes. Give them in the file."
        ) from error


def _is_tensors(made: Any) -> bool:
    return isinstance(made, list | tuple) and bool(made) and all(isinstance(each, te.Tensor) for each in made)


def _count_inputs(written: list[bool]) -> int:
    """`written` says for each of a kernel's arguments whether it is a result."""
    if not any(written) or written != sorted(written):
        raise Refusal("A kernel's results must be its last arguments. Put its inputs first.")
    return written.index(True)


def _model(build: Callable[[], Any], inputs: list[Declared]) -> Ready:
    built = functools.cache(build)

    def ready(values: list[np.ndarray]) -> Any:
        library = _InMemory(built(), [each.name for each in inputs])
        library.set_inputs(values)
        return library.run, library.outputs

    return ready


def constants_of(module: Any) -> list[Any]:
    """The tensors in a module of Relax or of Relay."""
    nodes: list[Any] = []
    if type(module["main"]).__module__.startswith("tvm.relay"):
        tvm.relay.analysis.post_order_visit(module["main"], nodes.append)
        return [node.data for node in nodes if isinstance(node, tvm.relay.Constant)]
    tvm.relax.analysis.post_order_visit(module["main"], nodes.append)
    return [node.value for node in dict.fromkeys(nodes) if isinstance(node, tvm.ir.GenericConst)]


def _weight_bytes(module: Any) -> int:
    return sum(each.numpy().nbytes for each in constants_of(module))


def _for_relax(made: Any, params: dict[str, Any]) -> _Source | None:
    from tvm import relax

    made = te.create_prim_func(made) if _is_tensors(made) else made
    if isinstance(made, tvm.IRModule) and len(made.functions) == 1:
        ((_, only),) = made.functions_items()
        made = only if isinstance(only, tir().PrimFunc) else made
    if is_kernel := isinstance(made, tir().PrimFunc):
        made = _one_call(made)
    if isinstance(made, relax.Function):
        made = tvm.IRModule({"main": made.with_attr("global_symbol", "main")})
    if not isinstance(made, tvm.IRModule):
        return None
    module = relax.transform.BindParams("main", params)(made) if params else made
    inputs = [
        _declared(each.name, getattr(each.ty.shape, "values", None), each.ty.dtype) for each in module["main"].params
    ]
    ready = _model(
        lambda: tvm.compile(relax.transform.DecomposeOpsForInference()(module.clone()), "llvm").jit(), inputs
    )
    return _Source(module, inputs, ready, _weight_bytes(module), {"is_kernel": is_kernel})


def _one_call(function: Any) -> Any:
    """A model of just this kernel, whose last arguments are its results."""
    import tvm_ffi
    from tvm import relax

    buffers, stores = list(function.params), list[Any]()
    tvm_ffi.structural_walk(function.body, (tir().BufferStore, stores.append))
    count = _count_inputs([any(s.buffer.same_as(buffer) for s in stores) for buffer in buffers])
    found = [_declared(buffer.name, buffer.shape, buffer.dtype) for buffer in buffers]
    kinds = [relax.TensorType(each.shape, each.dtype) for each in found]
    builder = relax.BlockBuilder()
    inputs = [relax.Var(each.name, kind) for each, kind in zip(found, kinds[:count], strict=False)]
    name = str((function.attrs or {}).get("global_symbol", "main"))
    callee = builder.add_func(function.without_attr("global_symbol"), "kernel" if name == "main" else name)
    with builder.function("main", inputs):
        with builder.dataflow():
            result = builder.emit_output(relax.call_tir(callee, inputs, kinds[count:]))
        builder.emit_func_output(result)
    return builder.get()


def _for_relay(made: Any, params: dict[str, Any], request: Request) -> _Source | None:
    from tvm import auto_scheduler, autotvm, relay

    if request.stored_in and isinstance(made, dict):
        return _kernel(list(made["tensors"]), made)
    if request.engine == "ansor" and isinstance(made, auto_scheduler.SearchTask):
        key = str(made.workload_key)
        name = auto_scheduler.utils.decode_workload_key(key)[0]
        return _kernel(list(made.compute_dag.tensors), {"name": name, "key": key})
    if request.engine == "ansor" and _is_tensors(made):
        return _kernel(
            list(made), {"name": made[-1].op.name, "key": auto_scheduler.ComputeDAG(list(made)).workload_key()}
        )
    if request.engine == "autotvm" and isinstance(made, autotvm.task.Task):
        with made.target:
            source = _kernel(
                list(made.instantiate(made.config_space.get(0))[1]), {"name": made.name, "args": made.args}
            )
        source.traits["template"] = f"{request.path}:{request.function}"
        return source
    made = tvm.IRModule.from_expr(made) if isinstance(made, relay.Function) else made
    if not isinstance(made, tvm.IRModule) or not isinstance(made["main"], relay.Function):
        return None
    made["main"] = relay.build_module.bind_params_by_name(made["main"], params)
    module = relay.transform.InferType()(made)
    inputs = [_declared(p.name_hint, p.checked_type.shape, p.checked_type.dtype) for p in module["main"].params]

    def build() -> Any:
        autotvm.GLOBAL_SCOPE.silent = True
        with tvm.transform.PassContext(opt_level=0):
            return relay.build(module, "llvm").module

    return _Source(module, inputs, _model(build, inputs), _weight_bytes(module))


def _kernel(tensors: list[Any], stored: dict[str, Any]) -> _Source:
    count = _count_inputs([not isinstance(each.op, te.PlaceholderOp) for each in tensors])
    names = [str(each.op.name) for each in tensors]
    unique = [name if names.count(name) == 1 else f"{name}{at}" for at, name in enumerate(names)]
    found = [_declared(name, each.shape, each.dtype) for name, each in zip(unique, tensors, strict=True)]

    def ready(values: list[np.ndarray]) -> Any:
        built = tvm.build(te.create_schedule([each.op for each in tensors[count:]]), tensors, "llvm")
        given = [
            to_tensor(each)
            for each in (*values, *(np.zeros(tuple(map(int, e.shape or ())), e.dtype) for e in found[count:]))
        ]
        return lambda: built(*given), lambda: [each.numpy() for each in given[count:]]

    together = tvm.runtime.convert(tensors)  # pickled one by one, they would no longer refer to each other
    return _Source(stored | {"tensors": together}, found[:count], ready, traits={"is_kernel": True})
