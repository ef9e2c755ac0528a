"""Running an ONNX model one node at a time, so that a subclass can change what each node is given and gives.

A weight is converted only while its node runs, so the model may have any size.
"""

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

from ..worker.measure.compare import is_float
from . import onnx_graph
from .normal_form import single_node
from .onnx_runs import reference_session

KEPT_ELEMENTS = 4096  # a constant of up to this size is computed once for all runs
READS_NO_VALUES = {"Shape", "Size"}
Kernel = Callable[[list[Any]], list[Any]]


class NoKernel(Exception):
    """Nothing runs the operator on these types."""


class Erf(OpRun):
    """ONNX's own reference rounds it to float32."""

    def _run(self, x: np.ndarray) -> tuple[np.ndarray]:
        return (np.vectorize(math.erf, otypes=[x.dtype])(x),)


@dataclass(frozen=True)
class Step:
    node: Any
    operator: str
    reads: list[str]  # with what its subgraphs read from outside
    writes: list[str]
    varies: bool  # with the values of the model's inputs
    is_constant: bool
    stored: dict[str, Any]  # narrow weights, which ONNX Runtime packs and numpy cannot pass
    signature: Any  # equal for nodes that can share a kernel


class NodeByNode:
    def __init__(self, model: Any, input_names: Sequence[str], threads: int) -> None:
        self._model = model
        self._names = input_names
        self._threads = threads
        self._weights = {each.name: each for graph in onnx_graph.graphs(model.graph) for each in graph.initializer}
        self._kept: dict[str, Any] = {}
        self._kernels: dict[Any, Kernel | None] = {}
        self._varying = set(input_names)
        self._computed = set(input_names)
        self._branches: dict[int, dict[str, tuple[list[Step], list[str]]]] = {}
        self._steps = self._planned(model.graph)
        self.output_names = [each.name for each in model.graph.output]
        self._last_reads = {name: step for step in self._steps for name in step.reads if name not in self.output_names}

    def __call__(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        values = dict(zip(self._names, map(_without_bfloat16, inputs), strict=True))
        with np.errstate(all="ignore"):
            self._run(self._steps, values)
        return [self._value(name, values) for name in self.output_names]

    def apply(self, step: Step, arguments: list[Any]) -> list[Any]:
        """The results of a step that varies."""
        return self.as_written(step, arguments)

    def alias(self, name: str, source: str) -> None:
        """Is told that an `If` has the value `source` as its output."""

    def as_written(self, step: Step, arguments: list[Any]) -> list[Any]:
        with contextlib.suppress(NoKernel):
            return self.in_onnx_runtime(step, arguments)
        return self.in_numpy(step, arguments)

    def in_onnx_runtime(self, step: Step, arguments: list[Any]) -> list[Any]:
        def opened(model: Any) -> Kernel:
            is_heavy = any(word in step.operator for word in ("Conv", "MatMul", "Gemm", "Attention"))
            session = reference_session(model.SerializeToString(), self._threads if is_heavy else 1, is_one_node=True)
            names = [each.name for each in model.graph.input]
            return lambda given: list(session.run(None, dict(zip(names, given, strict=True))))

        return self._kernel("onnxruntime", opened, step, arguments)(arguments)

    def in_numpy(self, step: Step, arguments: list[Any]) -> list[Any]:
        def opened(model: Any) -> Kernel:
            evaluator = ReferenceEvaluator(model, new_ops=[Erf])
            names = [each.name for each in model.graph.input]
            return lambda given: list(map(np.asarray, evaluator.run(None, dict(zip(names, given, strict=True)))))

        return self._kernel("numpy", opened, step, arguments)(arguments)

    def _kernel(self, maker: str, opened: Callable[[Any], Kernel], step: Step, arguments: list[Any]) -> Kernel:
        key = (maker, step.signature, *map(_kind, arguments))
        if key not in self._kernels:
            self._kernels[key] = None
            with contextlib.suppress(Exception):
                self._kernels[key] = opened(self._model_of(step, arguments))
        if (kernel := self._kernels[key]) is None:
            raise NoKernel(onnx_graph.title(step.node))
        return kernel

    def _model_of(self, step: Step, arguments: list[Any]) -> Any:
        inputs = [helper.make_value_info(name, _type(each)) for name, each in zip(step.reads, arguments, strict=True)]
        outputs = [helper.make_empty_tensor_value_info(name) for name in step.writes]
        graph = helper.make_graph([step.node], "node", inputs, outputs, list(step.stored.values()))
        return helper.make_model(
            graph,
            opset_imports=self._model.opset_import,
            ir_version=max(self._model.ir_version, single_node.ir_version(9)),
            functions=self._model.functions if step.node.domain else [],
        )

    def _planned(self, graph: Any) -> list[Step]:
        steps = []
        for node in onnx_graph.in_order(graph):
            inner = {name for each in onnx_graph.subgraphs(node) for name in _defined_in(each)}
            read = [name for name in dict.fromkeys(onnx_graph.read_by(node)) if name not in inner]
            stored = {name: self._weights[name] for name in read if self._is_narrow_weight(name)}
            varies = node.op_type not in READS_NO_VALUES and not self._varying.isdisjoint(read)
            is_constant = self._computed.isdisjoint(read)
            writes = [name for name in node.output if name]
            reads = [name for name in read if name not in stored]
            signature = writes[0] if stored or inner or node.op_type == "Constant" else _signature(node, reads)
            steps.append(step := Step(node, node.op_type, reads, writes, varies, is_constant, stored, signature))
            if node.op_type == "If":
                self._branches[id(step)] = {
                    each.name: (self._planned(each.g), [output.name for output in each.g.output])
                    for each in node.attribute
                }
            self._varying.update(writes if varies else ())
            self._computed.update(() if is_constant else writes)
        return steps

    def _is_narrow_weight(self, name: str) -> bool:
        return name in self._weights and helper.tensor_dtype_to_np_dtype(self._weights[name].data_type).itemsize == 1

    def _run(self, steps: list[Step], values: dict[str, Any]) -> None:
        for step in steps:
            if step.is_constant and step.writes[0] in self._kept:
                continue
            results = list(map(_without_bfloat16, self._results(step, values)))
            is_kept = step.is_constant and all(getattr(each, "size", np.inf) <= KEPT_ELEMENTS for each in results)
            (self._kept if is_kept else values).update(zip(step.writes, results, strict=True))
            for name in step.reads:
                if self._last_reads.get(name) is step:
                    values.pop(name, None)

    def _results(self, step: Step, values: dict[str, Any]) -> list[Any]:
        if step.operator == "If":
            is_true = self._value(step.node.input[0], values).item()
            steps, outputs = self._branches[id(step)]["then_branch" if is_true else "else_branch"]
            self._run(steps, values)
            for name, source in zip(step.writes, outputs, strict=True):
                self.alias(name, source)
            return [self._value(name, values) for name in outputs]
        if step.operator == "Constant" and step.node.attribute[0].HasField("t"):
            return [numpy_helper.to_array(step.node.attribute[0].t)]
        arguments = [self._value(name, values) for name in step.reads]
        return self.apply(step, arguments) if step.varies else self.as_written(step, arguments)

    def _value(self, name: str, values: dict[str, Any]) -> Any:
        if name in values:
            return values[name]
        return self._kept[name] if name in self._kept else _without_bfloat16(numpy_helper.to_array(self._weights[name]))


def holds_floats(value: Any) -> bool:
    """A value may also be a sequence."""
    return isinstance(value, np.ndarray) and is_float(value)


def _without_bfloat16(value: Any) -> Any:
    """ONNX Runtime takes no arrays of it."""
    return value.astype("float32") if holds_floats(value) and value.dtype.name == "bfloat16" else value


def _defined_in(graph: Any) -> set[str]:
    listed = (each for inner in onnx_graph.graphs(graph) for each in (*inner.input, *inner.initializer))
    return {each.name for each in listed} | {name for node in onnx_graph.nodes(graph) for name in node.output}


def _signature(node: Any, reads: list[str]) -> Any:
    positions = tuple(reads.index(name) if name else None for name in node.input)
    attributes = tuple(each.SerializeToString() for each in node.attribute)
    return node.domain, node.op_type, node.overload, positions, tuple(map(bool, node.output)), attributes


def _kind(value: Any) -> Any:
    return tuple(map(_kind, value[:1])) if isinstance(value, list) else value.dtype


def _type(value: Any) -> Any:
    if isinstance(value, list):
        element = _type(value[0]) if value else helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, None)
        return helper.make_sequence_type_proto(element)
    return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(value.dtype), None)
