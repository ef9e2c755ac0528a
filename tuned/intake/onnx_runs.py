"""Running an ONNX file in ONNX Runtime, for its outputs alone."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

from . import onnx_exact, onnx_file, onnx_graph
from .inputs import Compute
from .normal_form import single_node

_ERRORS = onnxruntime.capi.onnxruntime_pybind11_state


def reference_session(model: Path | bytes, threads: int, as_written: bool = False, is_one_node: bool = False) -> Any:
    """A session without ONNX Runtime's shortcuts.

    On a CPU without VNNI its usual 8-bit products overflow, and its exact ones take only unsigned inputs. It would also
    round the input of a product with blocks of dequantized weights to 8 bits.
    """

    def opened(is_exact: bool) -> Any:
        options = single_node.session_options(threads) if as_written else onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        options.enable_cpu_mem_arena = not is_one_node  # each of many sessions would keep its largest result's memory
        options.add_session_config_entry("session.intra_op.allow_spinning", str(int(not is_one_node)))
        options.add_session_config_entry("session.x64quantprecision", str(int(is_exact)))
        options.add_session_config_entry("session.qdq_matmulnbits_accuracy_level", str(onnx_exact.FLOAT32_LEVEL))
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    with contextlib.suppress(_ERRORS.NotImplemented):
        return opened(is_exact=True)
    return or_in_numpy(lambda: opened(is_exact=False), model, threads)


def or_in_numpy(opened: Callable[[], Any], model: Path | bytes, threads: int) -> Any:
    """The session, or a stand-in for it if the model is a file and has float64 that ONNX Runtime has no kernel for."""
    try:
        return opened()
    except _ERRORS.NotImplemented:
        if not isinstance(model, Path) or not _has_float64(onnx_file.read_without_weights(model)):
            raise
    from .onnx_doubles import MixedSession  # it opens a session for each node

    return MixedSession(model, threads)


def _has_float64(model: Any) -> bool:
    types = [each.type.tensor_type.elem_type for each in (*model.graph.input, *model.graph.output)]
    types += [each.i for node in model.graph.node for each in node.attribute if each.name == "to"]
    return onnx.TensorProto.DOUBLE in types


def session_of_original(path: Path, outputs: list[str], threads: int) -> Any:
    """A session of the user's own file, so that no fault in the job's copy of it can reach the references.

    A copy is opened only to end it at `outputs`, to bring its weights into its folder, or to make its outputs exact.
    It keeps its functions, unless it ends inside one or ONNX Runtime refuses a call, such as one that omits an output.
    """
    is_linked = any(file.resolve().parent != file.parent.resolve() for file in onnx_file.external_files(path))
    model = onnx_file.read_without_weights(path)
    with contextlib.suppress(*[_ERRORS.Fail, _ERRORS.InvalidGraph] if model.functions else []):
        if not (outputs or is_linked or onnx_exact.needs_changes(model)):
            return reference_session(path, threads)
        if onnx_graph.ends(model.graph).keys() >= set(outputs):
            return _session_of_copy(onnx_file.read_as_written(path), outputs, threads)
    return _session_of_copy(onnx_file.read(path), outputs, threads)


def _session_of_copy(model: Any, outputs: list[str], threads: int) -> Any:
    if outputs:
        onnx_graph.cut(model, outputs)
    with _exact_copy(model) as copy:
        del model
        return reference_session(copy, threads)


def _exact_copy(model: Any) -> contextlib.AbstractContextManager[Path]:
    onnx_exact.apply(model)
    return onnx_file.temporary(model)


@contextlib.contextmanager
def _runnable(path: Path) -> Iterator[Path]:
    """A stored model with exact outputs, and with float32 for its inputs and outputs of bfloat16."""
    model = onnx_file.read_without_weights(path)
    if not onnx_exact.needs_changes(model) and not any(map(_is_bfloat16, (*model.graph.input, *model.graph.output))):
        del model
        yield path
        return
    model = onnx_file.read(path)
    for each in filter(_is_bfloat16, (*model.graph.input, *model.graph.output)):
        each.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
        if each in model.graph.output:
            model.graph.node.append(onnx.helper.make_node("Cast", [each.name], [wide := f"{each.name}/wide"], to=1))
            each.name = wide
    with _exact_copy(model) as copy:
        del model
        yield copy


def outputs_of(
    path: Path, names: list[str], inputs: list[list[np.ndarray]], threads: int, as_written: bool = False
) -> list[list[np.ndarray]]:
    return list(map(runner_of(path, names, threads, as_written), inputs))


def runner_of(path: Path, names: list[str], threads: int, as_written: bool = False) -> Compute:
    """ONNX Runtime takes and gives no arrays of bfloat16, so those pass as float32."""
    with _runnable(path) as runnable:
        session = reference_session(runnable, threads, as_written)
    wanted = {each.name for each in session.get_inputs()}

    def feed(arrays: list[np.ndarray]) -> dict[str, np.ndarray]:
        widened = (each.astype("float32") if each.dtype.name == "bfloat16" else each for each in arrays)
        return {name: array for name, array in zip(names, widened, strict=True) if name in wanted}

    return lambda arrays: session.run(None, feed(arrays))


def _is_bfloat16(described: Any) -> bool:
    return bool(described.type.tensor_type.elem_type == onnx.TensorProto.BFLOAT16)
