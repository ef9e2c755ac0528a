"""What Ansor and AutoTVM share: importing a model into Relay, and building it."""

import contextlib
import json
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tvm
from tvm import autotvm, relay

from ...compiler.frontends.relay.from_relay import in_order
from ...wire import ways
from ...wire.errors import Refusal
from ...wire.tuning import Argument
from ..compat.relay_constants import folding_without_growth, share_matrices
from ..compat.relay_fixes import NO_VECTOR_VARIABLES, remember_build_flags, restore_onnx_mapping
from ..compat.relay_import import NodeFailed, from_normal_form
from ..compile import float_lowering
from ..run_library import RENAMED_INPUT
from ..setup import Setup
from ..values import Compiled, Piece, PreparedModel
from . import changes, relay_checks
from .sources import ImportFailed, failed_node, first_imported

OPT_LEVEL = 3
KERNEL_PREFIX = "tvmgen_default_"

remember_build_flags()


def onnx_operators() -> list[str]:
    from tvm.relay.frontend import onnx as frontend

    return [*frontend._get_convert_map(18), *frontend._identity_list, "Constant"]


def import_model(model: PreparedModel, setup: Setup, notes: list[str]) -> Any:
    """The model with its weights as constants and every shape fixed."""
    if model.native.exists():
        module = relay_checks.checked(pickle.loads(model.native.read_bytes()), model, ways.NATIVE)
    else:
        module = first_imported(model, notes, lambda source: _from_onnx(source, model, setup))
    module = relay.transform.InferType()(_inputs_apart_from_weights(module))
    for call in calls(module["main"]):
        if relay.ty.is_dynamic(call.checked_type):
            raise _not_fixed(_origin(call))
    return changes.changed(module if setup.is_stock else share_matrices(module), setup, "relay")


def _not_fixed(operator: str) -> Refusal:
    return Refusal(
        f"The output shape of {operator} depends on the data, and Ansor and AutoTVM need every shape fixed. Use the "
        "engine metaschedule, which tunes the rest, or end the model before it, as `--output TENSOR` does for ONNX."
    )


def _from_onnx(source: Path, model: PreparedModel, setup: Setup) -> Any:
    import onnx

    restore_onnx_mapping()
    shapes = {each["name"]: each["shape"] for each in model.inputs}
    try:
        with contextlib.nullcontext(lambda each: each) if setup.is_stock else folding_without_growth() as fold:
            if source.name == ways.NORMAL_FORM:
                return from_normal_form(onnx.load(source), fold)
            module, _ = relay.frontend.from_onnx(onnx.load(source), shapes, freeze_params=True)
        with tvm.transform.PassContext(opt_level=OPT_LEVEL):
            return relay_checks.checked(relay.transform.DynamicToStatic()(module), model, source.name)
    except NodeFailed as failure:
        if not isinstance(failure.__cause__, Exception):
            raise _not_fixed(str(failure)) from None
        raise ImportFailed(failure.__cause__, str(failure)) from failure
    except Exception as error:
        raise ImportFailed(error, failed_node(error, source)) from error


def _inputs_apart_from_weights(module: Any) -> Any:
    """A build calls its weights p0, p1 and so on, and would put one in the place of an input of that name."""
    main = module["main"]
    taken = [each for each in main.params if re.fullmatch(r"p\d+", each.name_hint)]
    if renamed := {each: relay.var(RENAMED_INPUT + each.name_hint, each.type_annotation) for each in taken}:
        inputs = [renamed.get(each, each) for each in main.params]
        module["main"] = relay.Function(inputs, relay.bind(main.body, renamed), attrs=main.attrs)
    return module


def _origin(call: Any) -> str:
    operator = getattr(call.op, "name", "a loop")
    node = getattr(getattr(call.span, "source_name", None), "name", None)
    return f"the operator {node} (Relay's {operator})" if node else f"the operator {operator}"


def calls(function: Any) -> list[Any]:
    return [node for node in in_order(function) if isinstance(node, relay.Call)]


def mutated(module: Any, mutator: Any) -> Any:
    """A copy, whose main function has gone through the mutator."""
    main = module["main"]
    for node in in_order(main.body):  # operands first, or a deep model would exhaust Python's stack
        body = mutator.visit(node)
    module = tvm.IRModule(dict(module.functions.items()))
    module["main"] = relay.Function(main.params, body, attrs=main.attrs)
    return module


def arguments(tensors: Any) -> list[Argument]:
    return [(tuple(int(size) for size in tensor.shape), str(tensor.dtype)) for tensor in tensors]


def fused_calls(module: Any, setup: Setup, config: dict[str, Any] | None, *disabled: str) -> list[Any]:
    """Each call of a kernel that a build would make."""
    with setup.passes(OPT_LEVEL, config, disabled):
        optimized, _ = relay.optimize(module, tvm.target.Target(setup.target))
    return [call for call in calls(optimized["main"]) if isinstance(call.op, relay.Function)]


def fused_functions(module: Any, setup: Setup, config: dict[str, Any] | None, *disabled: str) -> list[Any]:
    return [call.op for call in fused_calls(module, setup, config, *disabled)]


def constants_of(call: Any) -> list[np.ndarray]:
    return [each.data.numpy() for each in call.args if isinstance(each, relay.Constant)]


def lowering(setup: Setup, is_tuned: bool = True) -> dict[str, Any]:
    """A pass context's config for making kernels. What others are checked against keeps the C library's functions."""
    floats = float_lowering.relay_config(setup.target["kind"], is_tuned and setup.approximates)
    return floats if setup.on_gpu else floats | NO_VECTOR_VARIABLES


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


def build(module: Any, setup: Setup, config: dict[str, Any] | None = None, shape: int = 0) -> Any:
    """Build under whichever dispatch context is current. Each shape's kernels get names of their own."""
    autotvm.GLOBAL_SCOPE.silent = True
    relay.backend.te_compiler.get().clear()
    with setup.passes(OPT_LEVEL, lowering(setup, is_tuned=False) | (config or {})):
        return relay.build(module, target=_targets(setup), mod_name=f"default_shape{shape}" if shape else "default")


def library_of(built: Any) -> Any:
    """The module with a build's kernels."""
    return built.imported_modules[0]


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
