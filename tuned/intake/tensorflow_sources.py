"""Opening frozen graphs, SavedModels and TFLite files, and finding their inputs and outputs."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxscript.optimizer
import tensorflow as tf
import tf2onnx

from ..wire.errors import Refusal, headline
from . import tensorflow_weights
from .inputs import Declared, Input
from .tensorflow_weights import Tensors, Weights

OPSET = 17
Run = Callable[[], list[np.ndarray]]
_NOT_RESULTS = {"Placeholder", "PlaceholderWithDefault", "Const", "NoOp", "Assert", "SaveV2", "RestoreV2"}
_VARIABLES = {"Variable", "VariableV2", "VarHandleOp"}


def _declared(name: str, sizes: Sequence[int | None] | None, dtype: Any) -> Declared:
    if np.dtype(dtype).kind not in "biuf":
        raise Refusal(f"Input {name} is not a tensor of numbers, which TVM needs. Export the model without it.")
    # The first size is the batch, which one input settles for all.
    shape: list[int | str] = [s if s and s > 0 else "?" if axis else "batch" for axis, s in enumerate(sizes or ())]
    return Declared(name, None if sizes is None else shape, np.dtype(dtype).name)


def _tensor(name: str) -> str:
    return name if ":" in name else f"{name}:0"


def _chosen(wanted: Sequence[str], known: Sequence[str]) -> list[str]:
    if unknown := [name for name in wanted if name not in known]:
        raise Refusal(f"The model has no output called {unknown[0]!r}. It has {', '.join(known[-20:])}.")
    return list(wanted or known)


def _finished(model: Any, inputs: Sequence[Input], tensors: Sequence[str], weights: Weights) -> Any:
    """With its weights, and every input under our name for it, in our order and of its settled shape."""
    if unknown := sorted({node.op_type for node in model.graph.node if not onnx.defs.has(node.op_type, node.domain)}):
        raise Refusal(f"Unsupported operator: {', '.join(unknown)} has no ONNX form. Name `outputs` before it.")
    names = dict(zip(tensors, (each.name for each in inputs), strict=True))
    for node in model.graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    types = {each.name: (np.dtype(each.dtype), each.shape) for each in inputs}
    types |= {name: (weight.dtype, list(weight.shape)) for name, weight in weights.items()}
    del model.graph.input[:], model.graph.value_info[:]
    model.graph.input.extend(
        onnx.helper.make_tensor_value_info(name, onnx.helper.np_dtype_to_tensor_dtype(dtype), shape)
        for name, (dtype, shape) in types.items()
    )
    # TensorFlow computes shapes at run time, and TVM needs them as constants.
    model = onnxscript.optimizer.optimize(model)
    tensorflow_weights.attach(model, weights)
    return model


class Graph:
    """`inputs` maps our names to the graph's placeholders. `left_out` has the values that `freeze` left out."""

    framework = "tensorflow"

    def __init__(self, graph: Any, outputs: Sequence[str], inputs: dict[str, str] | None, left_out: Tensors) -> None:
        self._outputs = [_tensor(name) for name in outputs]
        self.output_names = [name.removesuffix(":0") for name in outputs]
        kept = [name.partition(":")[0] for name in (*self._outputs, *(inputs or {}).values())]
        self._graph = tf.compat.v1.graph_util.extract_sub_graph(graph, kept)
        if any(node.op in _VARIABLES for node in self._graph.node):
            raise Refusal("The graph is not frozen: its variables have no values. Freeze it, or submit its SavedModel.")
        placeholders = {node.name: node for node in self._graph.node if node.op == "Placeholder"}
        self._nodes = {ours: placeholders[name] for ours, name in (inputs or {n: n for n in placeholders}).items()}
        self._inputs = [_tensor(node.name) for node in self._nodes.values()]
        self._weights = tensorflow_weights.take_from_graph(self._graph, left_out)
        self.declared = []
        for name, node in self._nodes.items():
            shape = tf.TensorShape(node.attr["shape"].shape if "shape" in node.attr else None)
            sizes = None if shape.rank is None else shape.as_list()
            self.declared.append(_declared(name, sizes, tf.as_dtype(node.attr["dtype"].type).as_numpy_dtype))

    def to_onnx(self, inputs: Sequence[Input]) -> Any:
        for each in inputs:
            self._nodes[each.name].attr["shape"].shape.CopyFrom(tf.TensorShape(each.shape).as_proto())
        for node in self._graph.node:
            node.device = ""  # where it was trained
            node.attr.pop("_output_shapes", None)  # these would keep sizes open
        model, _ = tf2onnx.convert.from_graph_def(
            self._graph, input_names=[*self._inputs, *self._weights], output_names=self._outputs, opset=OPSET
        )
        return _finished(model, inputs, self._inputs, {name: np.asarray(each) for name, each in self._weights.items()})

    def runner(self, values: Sequence[np.ndarray]) -> Run:
        whole = tf.compat.v1.wrap_function(lambda: tf.compat.v1.import_graph_def(self._graph, name=""), [])
        function = whole.prune([*self._inputs, *self._weights], self._outputs)
        tensors = [*map(tf.constant, values), *self._weights.values()]
        return lambda: [np.asarray(output) for output in function(*tensors)]


class Lite:
    framework = "tflite"

    def __init__(self, path: Path, outputs: Sequence[str], threads: int) -> None:
        self._path, self._interpreter = path, tf.lite.Interpreter(str(path), num_threads=threads)
        self._inputs = self._interpreter.get_input_details()
        results = {each["name"]: each for each in self._interpreter.get_output_details()}
        self._outputs = [results[name] for name in _chosen(outputs, list(results))]
        signatures = map(self._interpreter.get_signature_runner, list(self._interpreter.get_signature_list())[:1])
        details = (side for runner in signatures for side in (runner.get_output_details(), runner.get_input_details()))
        names = {each["index"]: name for side in details for name, each in side.items()}
        self.output_names = [names.get(each["index"], each["name"].removesuffix(":0")) for each in self._outputs]
        self.declared = []
        for each in self._inputs:
            name = names.get(each["index"], each["name"].removesuffix(":0"))
            self.declared.append(_declared(name, each["shape_signature"].tolist(), each["dtype"]))

    def to_onnx(self, inputs: Sequence[Input]) -> Any:
        tensors, outputs = ([each["name"] for each in details] for details in (self._inputs, self._outputs))
        with tempfile.TemporaryDirectory() as folder:
            weights = tensorflow_weights.take_from_lite(self._path, copy := Path(folder, self._path.name))
            model, _ = tf2onnx.convert.from_tflite(str(copy), [*tensors, *weights], outputs, opset=OPSET)
        return _finished(model, inputs, tensors, weights)

    def runner(self, values: Sequence[np.ndarray]) -> Run:
        for each, value in zip(self._inputs, values, strict=True):
            self._interpreter.resize_tensor_input(each["index"], value.shape)
        self._interpreter.allocate_tensors()

        def run() -> list[np.ndarray]:
            for each, value in zip(self._inputs, values, strict=True):
                self._interpreter.set_tensor(each["index"], value)
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(each["index"]) for each in self._outputs]

        return run


def _frozen(path: Path, outputs: Sequence[str]) -> Graph:
    graph = tf.compat.v1.GraphDef.FromString(path.read_bytes())
    read = {name.lstrip("^").partition(":")[0] for node in graph.node for name in node.input}
    ends = [node.name for node in graph.node if node.name not in read and node.op not in _NOT_RESULTS]
    if outputs:
        _chosen([name.partition(":")[0] for name in outputs], [node.name for node in graph.node])
    elif not ends:
        raise ValueError("it computes nothing")
    return Graph(graph, outputs or ends, None, {})


def _saved(folder: Path, outputs: Sequence[str]) -> Graph:
    loaded = tf.saved_model.load(str(folder))
    if "serving_default" not in loaded.signatures and len(loaded.signatures) != 1:
        raise Refusal(f"{folder} has no signature called serving_default. Save it with one.")
    signature = loaded.signatures.get("serving_default") or next(iter(loaded.signatures.values()))
    frozen, left_out = tensorflow_weights.freeze(signature)
    # Both lists of tensors are in the order of the sorted names.
    inputs = dict(zip(sorted(signature.structured_input_signature[1]), frozen.inputs, strict=True))
    results = dict(zip(sorted(signature.structured_outputs), frozen.outputs, strict=True))
    chosen = _chosen(outputs, list(results))
    placeholders = {name: tensor.op.name for name, tensor in inputs.items()}
    graph = Graph(frozen.graph.as_graph_def(), [results[name].name for name in chosen], placeholders, left_out)
    graph.output_names = chosen
    return graph


def open_source(path: Path, outputs: Sequence[str], threads: int) -> Graph | Lite:
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    try:
        if path.name == "saved_model.pb":
            return _saved(path.parent, outputs)
        return Lite(path, outputs, threads) if path.suffix.lower() == ".tflite" else _frozen(path, outputs)
    except Refusal:
        raise
    except Exception as error:
        raise Refusal(
            f"{path} is not a readable TensorFlow model ({headline(error)[:200]}). "
            "It is corrupt or cut short: export or download it again."
        ) from error
