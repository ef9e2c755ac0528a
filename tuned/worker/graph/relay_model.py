"""What Ansor and AutoTVM share: importing a model into Relay, and building it."""

import contextlib
import json
import pickle
from collections.abc import Callable
from typing import Any

import tvm
from tvm import autotvm, relay

from ...wire.errors import Refusal
from ...wire.recipes import Rewrite
from ...wire.tuning import Argument
from ..compat.relay_constants import folding_without_growth, share_matrices
from ..compat.relay_fixes import NO_VECTOR_VARIABLES, remember_build_flags, restore_onnx_mapping
from ..setup import Setup
from ..values import Compiled, Piece, PreparedModel, import_failure
from . import changes, fast_math

OPT_LEVEL = 3
KERNEL_PREFIX = "tvmgen_default_"

remember_build_flags()


def onnx_operators() -> list[str]:
    from tvm.relay.frontend import onnx as frontend

    return [*frontend._get_convert_map(18), *frontend._identity_list, "Constant"]


def import_model(model: PreparedModel, setup: Setup) -> Any:
    """The model with its weights as constants and every shape fixed."""
    small_constants = Rewrite.SMALL_CONSTANTS in setup.rewrites
    module = pickle.loads(model.native.read_bytes()) if model.native.exists() else _from_onnx(model, small_constants)
    module = relay.transform.InferType()(module)
    for call in calls(module["main"]):
        if relay.ty.is_dynamic(call.checked_type):
            raise Refusal(
                f"The output shape of {_origin(call)} depends on the data, and Ansor and AutoTVM need every "
                "shape fixed. Use the engine metaschedule, which tunes the rest, or cut the model before it."
            )
    return changes.changed(share_matrices(module) if small_constants else module, setup, "relay")


def _from_onnx(model: PreparedModel, small_constants: bool) -> Any:
    import onnx
    from tvm.relay.frontend.onnx import GraphProto

    restore_onnx_mapping()
    shapes = {each["name"]: each["shape"] for each in model.inputs}
    try:
        with folding_without_growth() if small_constants else contextlib.nullcontext():
            module, _ = relay.frontend.from_onnx(onnx.load(model.onnx), shapes, freeze_params=True)
        with tvm.transform.PassContext(opt_level=OPT_LEVEL):
            return relay.transform.DynamicToStatic()(module)
    except Exception as error:
        raise import_failure(error, _failed_operator(error, GraphProto._convert_operator)) from error


def _failed_operator(error: Exception, converter: Any) -> str | None:
    """The importer does not say which operator it was converting, but its stack does."""
    frame = error.__traceback__
    while frame:
        if frame.tb_frame.f_code is converter.__code__:
            return str(frame.tb_frame.f_locals["op_name"])
        frame = frame.tb_next
    return None


def _origin(call: Any) -> str:
    operator = getattr(call.op, "name", "a loop")
    node = getattr(getattr(call.span, "source_name", None), "name", None)
    return f"the operator {node} (Relay's {operator})" if node else f"the operator {operator}"


def calls(function: Any) -> list[Any]:
    """Every call in a function, inputs before their users."""
    found: list[Any] = []
    relay.analysis.post_order_visit(function, found.append)
    return [node for node in found if isinstance(node, relay.Call)]


def arguments(tensors: Any) -> list[Argument]:
    return [(tuple(int(size) for size in tensor.shape), str(tensor.dtype)) for tensor in tensors]


def fused_functions(module: Any, setup: Setup, config: dict[str, Any] | None, *disabled: str) -> list[Any]:
    """The function of each kernel that a build would call, once for each call."""
    with setup.passes(OPT_LEVEL, config, disabled):
        optimized, _ = relay.optimize(module, tvm.target.Target(setup.target))
    return [call.op for call in calls(optimized["main"]) if isinstance(call.op, relay.Function)]


def lowering(setup: Setup) -> dict[str, Any]:
    """What the recipe adds to a pass context's config, for every kernel that is timed or delivered as tuned."""
    if setup.on_gpu:
        return {}
    if Rewrite.FAST_MATH not in setup.rewrites:
        return dict(NO_VECTOR_VARIABLES)
    return NO_VECTOR_VARIABLES | {"tir.add_lower_pass": [(1, fast_math.as_pass())]}


def _targets(setup: Setup) -> list[Any]:
    """For a build: the job's, and that of each library which takes its options so."""
    own = tvm.target.Target(setup.target)
    kinds = [each for each in setup.libraries if each["name"] in tvm.target.Target.list_kinds()]
    return [
        own,
        *(tvm.target.Target({"kind": each["name"]} | setup.library_options(each), own.host) for each in kinds),
    ]


def untasked(functions: list[Any], is_task: Callable[[Any], bool]) -> list[tuple[str, Piece]]:
    """Of the fused `functions`, those that do any work and call no operator that `is_task`."""
    found = []
    for function in functions:
        operators = [call.op for call in calls(function) if isinstance(call.op, tvm.ir.Op)]
        if not any(map(is_task, operators)) and "relay.reshape_only" not in function.attrs:
            inputs = [relay.var(f"x{at}", each.checked_type) for at, each in enumerate(function.params)]
            alone = tvm.IRModule.from_expr(relay.Function(inputs, relay.Call(function, inputs)))
            found.append((str(tvm.ir.structural_hash(function)), Piece(alone, [])))
    return found


def compile_alone(piece: Piece, setup: Setup) -> Compiled:
    built = build(piece.module, setup, lowering(setup))
    graph = json.loads(built.get_graph_json())
    (node,) = (node for node in graph["nodes"] if node["op"] == "tvm_op")
    rows = graph["node_row_ptr"]
    entries = [rows[at] + output for at, output, _ in node["inputs"]] + list(range(rows[-2], rows[-1]))
    found = [(tuple(graph["attrs"]["shape"][1][at]), graph["attrs"]["dltype"][1][at]) for at in entries]
    return Compiled(built.get_lib(), node["attrs"]["func_name"], found, False, piece.weights)


def build(module: Any, setup: Setup, config: dict[str, Any] | None = None) -> Any:
    """Build under whichever dispatch context is current."""
    autotvm.GLOBAL_SCOPE.silent = True
    relay.backend.te_compiler.get().clear()
    with setup.passes(OPT_LEVEL, config):
        return relay.build(module, target=_targets(setup))


def kernels(built: Any) -> dict[str, Any]:
    """Each kernel's fused function, by the kernel's name."""
    names = (
        node["attrs"]["func_name"] for node in json.loads(built.get_graph_json())["nodes"] if node["op"] == "tvm_op"
    )
    return {
        name.removeprefix(KERNEL_PREFIX): built.function_metadata[name].relay_primfuncs.items()[0][1]
        for name in names
        if name in built.function_metadata and built.function_metadata[name].tir_primfuncs  # a library's has none
    }


def constants(built: Any) -> list[tuple[Any, str]]:
    nodes, stored = json.loads(built.get_graph_json())["nodes"], built.get_params()
    readers = {nodes[source[0]]["name"]: node["attrs"]["func_name"] for node in nodes for source in node["inputs"]}
    return [(tensor, readers.get(name, "").removeprefix(KERNEL_PREFIX)) for name, tensor in stored.items()]
