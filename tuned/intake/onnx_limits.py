"""Refusing an ONNX model whose loops or tensors are too large, before a framework spends hours or all memory on it.

Only shapes and small constants are worked out. What they do not show is let through.
"""

import contextlib
import functools
import math
import os
import threading
import time
from collections import ChainMap
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from ..wire.errors import Refusal
from . import onnx_graph
from .inputs import Input, numpy_type
from .normal_form.single_node import MAX_SHAPE_ELEMENTS

MAX_TURNS = 50_000  # of all loops together
MAX_GROWN_BYTES = 2 << 30  # of a tensor that has over GROWTH times the elements of each that it is made from
GROWTH = 1 << 16
OPEN_LOOP_SECONDS = 10  # of CPU time, for a run of a model that has a loop with no known end
_ELEMENTWISE = {"Add", "Sub", "Mul", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Equal", "And", "Or", "Not"}
_ADVICE = "Export one turn as the model, and call that in a loop of your own."


@dataclass(frozen=True)
class _Known:
    """What is known of a tensor before the model runs."""

    dtype: np.dtype | None = None
    shape: tuple[int, ...] | None = None
    array: np.ndarray | None = None

    @property
    def number(self) -> Any:
        return self.array.item() if self.array is not None and self.array.size == 1 else None


Scope = MutableMapping[str, _Known]
_UNKNOWN = _Known()


def require_within_limits(model: Any, inputs: Sequence[Input]) -> str | None:
    """Gives the title of a loop whose end is not known, if the model has one."""
    walk = _Walk(max((each.version for each in model.opset_import if each.domain in ("", "ai.onnx")), default=1))
    walk.turns(model.graph, {each.name: _Known(numpy_type(each.dtype), tuple(each.shape)) for each in inputs})
    return walk.open_loop


@contextlib.contextmanager
def run_options(open_loop: str | None) -> Iterator[Any]:
    """For one run in ONNX Runtime on this thread, which is cut short if that loop seems to have no end."""
    options = onnxruntime.RunOptions()
    options.log_severity_level = 4
    clock = time.pthread_getcpuclockid(threading.get_ident())  # the daemon may stop this process for a while
    deadline = time.clock_gettime(clock) + OPEN_LOOP_SECONDS
    has_ended = threading.Event()

    def watch() -> None:
        while not has_ended.wait(0.1):
            options.terminate = time.clock_gettime(clock) > deadline

    if open_loop:
        threading.Thread(target=watch, daemon=True).start()
    try:
        yield options
    except Exception as error:
        if not options.terminate:
            raise
        limit = f"{open_loop} has no fixed limit of {MAX_TURNS:,} turns or fewer"
        raise Refusal(f"{limit}, and the model still ran after {OPEN_LOOP_SECONDS} s. {_ADVICE}") from error
    finally:
        has_ended.set()


class _Walk:
    def __init__(self, opset: int) -> None:
        self._opset = opset
        self._evaluators: dict[bytes, Any] = {}
        self.open_loop: str | None = None

    def turns(self, graph: Any, scope: Scope) -> int:
        """Of all loops in one run of the graph."""
        scope = ChainMap(_weights(graph), scope)
        total = 0
        for node in onnx_graph.in_order(graph):
            total += self._turns_of(node, scope)
            if total > MAX_TURNS:
                raise Refusal(
                    f"With {onnx_graph.title(node)}, the model's loops make over {MAX_TURNS:,} turns, which is the "
                    f"limit: each turn is written out. {_ADVICE}"
                )
            self._work_out(node, scope)
            _require_room(node, scope)
        return total

    def _turns_of(self, node: Any, scope: Scope) -> int:
        if not (bodies := {each.name: each.g for each in node.attribute if each.HasField("g")}):
            return 0
        inputs = _inputs(node, scope)
        if node.op_type == "If":
            taken = {True: ["then_branch"], False: ["else_branch"], None: list(bodies)}[inputs[0].number]
            return sum(self.turns(bodies[name], scope) for name in taken)
        if node.op_type not in ("Loop", "Scan"):
            return 0
        body = bodies["body"]
        count = self._loop_turns(node, body, scope) if node.op_type == "Loop" else _scan_turns(node, inputs)
        if count is None:
            self.open_loop = self.open_loop or onnx_graph.title(node)
        elif not 0 < count <= MAX_TURNS:
            return max(0, count)
        inner = self.turns(body, ChainMap({each.name: _UNKNOWN for each in body.input}, scope))
        return (count or 1) * max(1, inner)

    def _loop_turns(self, node: Any, body: Any, scope: Scope) -> int | None:
        """The nodes that decide its condition are run, until it is past the limit."""
        count, going, *carried = [*_inputs(node, scope), _UNKNOWN][: max(2, len(node.input))]
        if node.input[0] and count.number is None:
            return None
        most = int(count.number) if node.input[0] else MAX_TURNS + 1
        if not any(node.input[1:2]):
            return most
        names = [each.name for each in body.input]
        deciding, needed = _deciding(body)
        own = _weights(body)
        for turn in range(min(most, MAX_TURNS + 1)):
            if going.number is None:  # the data may end it early, but all of its turns are written out
                return most if most <= MAX_TURNS else None
            if not going.number:
                return turn
            if turn and needed.isdisjoint([names[0], *names[2:]]):  # so it will never change
                break
            given = dict(zip(names, [_constant(np.array(turn)), going, *carried], strict=False))
            values = ChainMap(given, own, scope)
            for each in deciding:
                self._work_out(each, values)
            going, *carried = (values.get(each.name, _UNKNOWN) for each in body.output)
        return most

    def _work_out(self, node: Any, scope: Scope) -> None:
        """Adds the node's outputs to the scope."""
        inputs = _inputs(node, scope)
        scope.update(dict.fromkeys(node.output, _UNKNOWN))
        if node.domain not in ("", "ai.onnx") or onnx_graph.subgraphs(node) or node.op_type.startswith("Random"):
            return
        given = {name: each for name, each in zip(node.input, inputs, strict=True) if name}
        with contextlib.suppress(Exception):  # the framework says what is wrong with a node
            if node.op_type == "Identity":
                scope[node.output[0]] = inputs[0]
            elif node.op_type == "Constant" and node.attribute[0].HasField("t"):
                scope[node.output[0]] = _stored(node.attribute[0].t)
            elif node.op_type in ("Shape", "Size") and (shape := inputs[0].shape) is not None:
                self._evaluate(node, {node.input[0]: np.broadcast_to(False, shape)}, scope)
            elif node.op_type in _ELEMENTWISE and all(each.number is not None for each in inputs):
                self._evaluate(node, {name: each.array for name, each in given.items()}, scope)
            elif all(each.dtype is not None for each in given.values()):
                scope.update(self._inferred(node, given))
                are_small = all(_is_small(scope[name].shape) for name in node.output)
                if are_small and all(each.array is not None for each in given.values()):
                    self._evaluate(node, {name: each.array for name, each in given.items()}, scope)

    def _inferred(self, node: Any, given: Mapping[str, _Known]) -> Iterator[tuple[str, _Known]]:
        types = {
            name: helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(np.dtype(each.dtype)), each.shape)
            for name, each in given.items()
        }
        data = {name: numpy_helper.from_array(each.array) for name, each in given.items() if each.array is not None}
        schema = onnx.defs.get_schema(node.op_type, self._opset)
        opsets = [helper.make_opsetid("", self._opset)]
        for name, kind in onnx.shape_inference.infer_node_outputs(schema, node, types, data, None, opsets).items():
            tensor = kind.tensor_type
            is_fixed = tensor.HasField("shape") and all(size.HasField("dim_value") for size in tensor.shape.dim)
            shape = tuple(size.dim_value for size in tensor.shape.dim) if is_fixed else None
            yield name, _Known(helper.tensor_dtype_to_np_dtype(tensor.elem_type), shape)

    def _evaluate(self, node: Any, arrays: dict[str, Any], scope: Scope) -> None:
        from onnx.reference import ReferenceEvaluator

        if (key := node.SerializeToString()) not in self._evaluators:
            self._evaluators[key] = ReferenceEvaluator(node, opsets={"": self._opset})
        results = self._evaluators[key].run(None, arrays)
        scope.update(zip(node.output, (_constant(np.asarray(each)) for each in results), strict=True))


def _scan_turns(node: Any, inputs: list[_Known]) -> int | None:
    attributes = {each.name: each for each in node.attribute}
    shape = inputs[-attributes["num_scan_inputs"].i].shape
    axis = attributes["scan_input_axes"].ints[0] if "scan_input_axes" in attributes else 0
    return shape[axis] if shape else 1  # it ends with its input


def _deciding(body: Any) -> tuple[list[Any], set[str]]:
    """The nodes of a loop's body that its condition depends on, through any number of turns, and what they read."""
    nodes = onnx_graph.in_order(body)
    needed = {body.output[0].name}
    known = 0
    while known != len(needed):
        known = len(needed)
        for node in reversed(nodes):
            needed.update(node.input if needed.intersection(node.output) else ())
        needed.update(new.name for old, new in zip(body.input[1:], body.output, strict=False) if old.name in needed)
    return [node for node in nodes if needed.intersection(node.output)], needed


def _require_room(node: Any, scope: Scope) -> None:
    sources = [scope.get(name, _UNKNOWN).shape for name in node.input if name]
    largest = max((math.inf if shape is None else math.prod(shape) for shape in sources), default=math.inf)
    for made in (scope[name] for name in node.output):
        if made.dtype is None or made.shape is None:
            continue
        size = math.prod(made.shape) * made.dtype.itemsize
        is_grown = math.prod(made.shape) > GROWTH * largest
        if size > (limit := min(MAX_GROWN_BYTES, _memory_bytes()) if is_grown else _memory_bytes()):
            why = "the limit for one that is made from so little" if is_grown else "this machine's memory"
            raise Refusal(
                f"{onnx_graph.title(node)} makes a tensor of {'x'.join(map(str, made.shape))}, which takes "
                f"{size / 2**30:,.1f} GiB, and {why} is {limit / 2**30:.0f} GiB. Check its sizes."
            )


@functools.cache
def _memory_bytes() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _inputs(node: Any, scope: Scope) -> list[_Known]:
    return [scope.get(name, _UNKNOWN) if name else _UNKNOWN for name in node.input]


def _weights(graph: Any) -> dict[str, _Known]:
    return {each.name: _stored(each) for each in graph.initializer}


def _stored(tensor: Any) -> _Known:
    if _is_small(tensor.dims):
        with contextlib.suppress(ValueError, TypeError):  # the framework says what is wrong with it
            return _constant(numpy_helper.to_array(tensor))
    return _Known(helper.tensor_dtype_to_np_dtype(tensor.data_type), tuple(tensor.dims))


def _constant(array: np.ndarray) -> _Known:
    return _Known(array.dtype, array.shape, array)


def _is_small(shape: Sequence[int] | None) -> bool:
    return shape is not None and math.prod(shape) <= MAX_SHAPE_ELEMENTS
