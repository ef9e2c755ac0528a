"""The graph that is being made. Each node that is added to it is folded, rewritten or kept."""

import contextlib
import dataclasses
import functools
import math
from collections import ChainMap
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import onnx.version_converter
from onnx import helper, numpy_helper

from ...compiler.ir.open_sizes import Undecided, is_open, is_same, least
from ...wire.ways import SIZES
from ...worker.values import MAX_FOLDED_BYTES
from ..onnx_graph import PACKED_BITS
from . import empty, limits, open_rules, repeats, single_node, size_arithmetic
from .checks import Checks
from .values import Node, NoNormalForm, NotFixed, Value, integers

OPSET = 21  # a newer model keeps its own
MAX_NODES = 50_000
MAX_KNOWN_BYTES = 2**23  # a constant that is too large to store is still worked out up to this, as a shape may need it
_RANDOM = ("Random", "Bernoulli", "Multinomial", "Dropout")
_SIZED_BY_DATA = ("Compress", "ConstantOfShape", "NonMaxSuppression", "NonZero", "OneHot", "Split", "Tile", "Unique")
_AS_THEY_ARE = ("Upsample", "Resize", "Scan", "Loop", "If")  # their rewrites take every opset

Rewrite = Callable[["Graph", Node], Any]  # gives the outputs, or None to keep the node


class Graph:
    """`graph.Add(x, y)` adds an ONNX operator of opset 21, and gives its output."""

    checks: Checks

    def __init__(self, opset: int, rewrites: Mapping[str, Rewrite], known: Collection[str]) -> None:
        self.opset = max(OPSET, opset)
        self.nodes: list[Any] = []
        self.stored: dict[str, np.ndarray] = {}
        self.sizes: dict[str, np.ndarray] = {}  # the tensors whose elements are open sizes
        self.results: list[Value] = []  # of the nodes, if any input is open
        self.is_open = False  # whether any input is
        self.origin = ""  # the node of the user's model that is being worked on
        self.output_shapes: Mapping[str, Sequence[int]] = {}  # of the user's model, by name, as its framework gave them
        self._rewrites, self._known, self._count = rewrites, set(known), 0
        self._made: dict[object, Any] = {}
        self._spellings: dict[int, int] = {}

    def __getattr__(self, operator: str) -> Callable[..., Any]:
        if not operator[0].isupper():
            raise AttributeError(operator)
        return lambda *inputs, **attributes: self.add(self.node(operator, *inputs, **attributes))[0]

    def knows(self, operator: str) -> bool:
        """Whether the importer has it."""
        return operator in self._known

    def node(self, operator: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Node:
        values = [each if each is None or isinstance(each, Value) else self.constant(each) for each in inputs]
        protos = {name: helper.make_attribute(name, value) for name, value in attributes.items()}
        return Node(operator, values, protos, outputs, self.opset)

    def plain(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        """Adds the operator without rewriting it."""
        return self.add(self.node(operator, *inputs, **attributes), rewrite=False)[0]  # type: ignore[no-any-return]

    def input(self, name: str, dtype: np.dtype, shape: Sequence[int]) -> Value:
        self.is_open |= is_open(*shape)
        shape = list(map(self.usual_spelling, shape))
        return Value(self, name, dtype, tuple(shape)) if all(shape) or is_open(*shape) else self.zeros(shape, dtype)

    def usual_spelling(self, size: int) -> int:
        """The first of the sizes that always equal this one, so that `==` tells whether two axes are as long."""
        if is_open(size) and size not in self._spellings:
            candidates = (least(size), *dict.fromkeys(self._spellings.values()))
            self._spellings[size] = next((each for each in candidates if is_same(each, size)), size)
        return self._spellings.get(size, size)

    def zeros(self, shape: Sequence[int], dtype: Any) -> Value:
        if not is_open(*shape):
            return self.constant(np.zeros(shape, dtype))
        node = self.node("Expand", np.zeros([1] * len(shape), dtype), list(shape))
        return self.keep(node, may_vanish=False)[0]  # type: ignore[no-any-return]

    def arange(self, *ends: int) -> Value:
        """As numpy's, of sizes that may be open."""
        if not is_open(*ends):
            return self.constant(np.arange(*ends))
        start, end, step = (0, *ends, 1) if len(ends) == 1 else (*ends, 1)[:3]
        return self.Range(start, end, step)  # type: ignore[no-any-return]

    def constant(self, given: Any) -> Value:
        array = np.asarray(given, "int64" if isinstance(given, list) and not given else None)
        if array.dtype == object and not any(isinstance(each, str | bytes) for each in array.flat):
            array = integers(array)
            if array.dtype == object:
                return self._of_sizes(array)
        is_small = array.size <= single_node.MAX_SHAPE_ELEMENTS
        key = (array.dtype, array.shape, array.tobytes()) if is_small else object()
        if key not in self._made:
            self.stored[name := self._name()] = array
            self._made[key] = Value(self, name, array.dtype, array.shape, array, array.nbytes)
        return self._made[key]  # type: ignore[no-any-return]

    def _of_sizes(self, array: np.ndarray) -> Value:
        if (key := (SIZES, array.shape, *array.flat)) not in self._made:
            self.sizes[name := f"{SIZES}/{len(self.sizes)}"] = array
            self._made[key] = Value(self, name, np.dtype("int64"), array.shape, exact=array)
        return self._made[key]  # type: ignore[no-any-return]

    def tensor(self, proto: Any) -> Value:
        array = numpy_helper.to_array(proto)
        if bits := PACKED_BITS.get(array.dtype.name):
            return dataclasses.replace(self.constant(array.astype(in_whole_bytes(array.dtype))), bits=bits)
        return widened(self.constant(array))

    def run(
        self, graph: Any, scope: Mapping[str, Any], opset: int, caller: Node | None = None, is_users: bool = False
    ) -> list[Any]:
        """Adds the nodes of a graph, or of a function that `caller` calls, and gives its outputs."""
        values = ChainMap({each.name: self.tensor(each) for each in getattr(graph, "initializer", ())}, dict(scope))
        for proto in graph.node:
            self.add_proto(proto, values, opset, caller, is_users)
        return [values.get(getattr(each, "name", each)) for each in graph.output]

    def add_proto(self, proto: Any, values: Any, opset: int, caller: Node | None, is_users: bool) -> None:
        """Only the user's own nodes are checked, and not those that they are rewritten as."""
        inputs = [values.get(name) if name else None for name in proto.input]
        outputs = max((at + 1 for at, name in enumerate(proto.output) if name), default=0)
        domain = "" if proto.domain == "ai.onnx" else proto.domain
        expected = {at: self.output_shapes[name] for at, name in enumerate(proto.output) if name in self.output_shapes}
        node = Node(proto.op_type, inputs, _attributes(proto, caller), outputs, opset, domain, values, expected)
        node = self.checks.guarded(proto, node) if is_users else node
        values.update(zip(proto.output, self.add(node), strict=False))

    def add(self, node: Node, rewrite: bool = True) -> list[Any]:
        """Gives the node's outputs. The same node is added only once."""
        if _has_sequence_or_subgraph(node) or node.operator.startswith((*_RANDOM, "Constant")):
            return self._add(node, rewrite, may_fold=node.operator == "ConstantOfShape")
        attributes = tuple(each.SerializeToString() for each in node.attributes.values())
        key = (node.operator, node.domain, node.opset, node.outputs, rewrite, attributes, *node.inputs)
        if key not in self._made:
            self._made[key] = self._add(node, rewrite, may_fold=True)
        return self._made[key]  # type: ignore[no-any-return]

    def _add(self, node: Node, rewrite: bool, may_fold: bool) -> list[Any]:
        is_constant = may_fold and all(each is None or each.array is not None for each in node.inputs)
        arrays = self._worked_out(node) if is_constant else None
        if arrays is not None and _growth(node, sum(each.nbytes for each in arrays)) <= MAX_FOLDED_BYTES:
            return [self.constant(each) for each in arrays]
        try:
            if may_fold and self.is_open and (outputs := size_arithmetic.folded(self, node)) is not None:
                return outputs
        except Undecided as error:
            outputs = self._unfolded(node, rewrite, arrays)
            for each in outputs:
                each.doubt = None if each.is_known else str(error)
            return outputs
        return self._unfolded(node, rewrite, arrays)

    def _unfolded(self, node: Node, rewrite: bool, arrays: list[np.ndarray] | None) -> list[Any]:
        if (outputs := empty.without_node(self, node)) is not None:
            return outputs
        if self.is_open and (outputs := repeats.before_repeating(self, node)) is not None:
            return outputs
        if rewrite and (outputs := self._rewritten(node)) is not None:
            return outputs
        return empty.at_every_size(self, node, self.keep(node, arrays))

    def _worked_out(self, node: Node) -> list[np.ndarray] | None:
        if (types := single_node.inferred(node)) is None:
            return None
        size = sum(dtype.itemsize * math.prod(each or 1 for each in sizes or ()) for dtype, sizes in types)
        if size > MAX_KNOWN_BYTES and _growth(node, size) > MAX_FOLDED_BYTES:
            return None
        if node.operator == "Cast" and node.inputs[0].dtype.name == "bfloat16":  # ONNX Runtime takes no such array
            return [node.inputs[0].array.astype(types[0][0])]
        with contextlib.suppress(Exception):  # ONNX Runtime lacks some operators for some types
            return single_node.evaluated(node)
        return None

    def _rewritten(self, node: Node) -> list[Any] | None:
        if node.operator not in _AS_THEY_ARE and (converted := self._converted(node)) is not None:
            return converted
        name = node.full_name
        with contextlib.suppress(NotFixed):
            if name in self._rewrites and (result := self._rewrites[name](self, node)) is not None:
                return list(result) if isinstance(result, tuple) else [result]
        return self.inlined(node) if name not in self._known else None

    def _converted(self, node: Node) -> list[Any] | None:
        """In the graph's opset, if the operator has changed since its own."""
        then, now = single_node.schema(node), single_node.schema(node, self.opset)
        if then is None or then.since_version == now.since_version:
            return None
        if _only_types_were_added(then, now):
            return self.add(dataclasses.replace(node, opset=self.opset))
        graph = _in_opset(single_node.as_model(node).SerializeToString(), self.opset)
        return self.run(graph, dict(zip(single_node.input_names(node), node.inputs, strict=True)), self.opset)

    def inlined(self, node: Node) -> list[Any] | None:
        """By the function that ONNX defines it as."""
        if (function := single_node.definition(node)) is None:
            return None
        opset = next(each.version for each in function.opset_import if not each.domain)
        return self.run(function, dict(zip(function.input, node.inputs, strict=False)), opset, node)

    def keep(self, node: Node, arrays: list[np.ndarray] | None = None, may_vanish: bool = True) -> list[Any]:
        """Adds the node as it is. `arrays` are its outputs, if they are known. Empty outputs need no node."""
        if _has_sequence_or_subgraph(node):
            raise NoNormalForm("what it does depends on the data")
        if (types := single_node.inferred(node)) is None:
            raise NoNormalForm("ONNX does not know what it gives")
        if len(self.nodes) >= MAX_NODES:
            raise NoNormalForm(f"with it the graph has over {MAX_NODES:,} operators")
        outputs = [Value(self, self._name(), *each, stored_bytes=-_growth(node, 0)) for each in types]
        for value, array in zip(outputs, arrays or (), strict=False):
            value.array, value.sizes = array, array.shape
        for position, value in enumerate(outputs):
            value.limits = limits.of_output(node, position, value)
        if may_vanish and all(each.is_fixed and not each.size for each in outputs):
            return [self.zeros(each.shape, each.dtype) for each in outputs]
        if self.is_open:
            _require_exact(node, outputs)
            self.results.extend(outputs)
        inputs = ["" if each is None else each.name for each in node.inputs]
        self.nodes.append(proto := single_node.as_proto(node, inputs, [each.name for each in outputs]))
        proto.doc_string = self.origin
        return outputs

    def _name(self) -> str:
        self._count += 1
        return f"tunedeck/{self._count}"


def _require_exact(node: Node, outputs: list[Value]) -> None:
    """A graph with open sizes has no others that are unknown."""
    doubt = next((each.doubt for each in node.inputs if each and each.doubt), None)
    if not all(each.is_fixed for each in outputs):
        if doubt:
            raise NoNormalForm(f"its shape has no one formula for all sizes, as {doubt}")
        if node.operator in open_rules.IMPORTED or not node.is_open or node.operator in _SIZED_BY_DATA:
            raise NoNormalForm("its shape depends on the data")
    if node.is_open and node.full_name not in open_rules.IMPORTED:
        raise NoNormalForm("it needs fixed sizes")
    for each in outputs:
        each.doubt = None if each.is_open else doubt


def in_whole_bytes(dtype: np.dtype) -> np.dtype:
    """TVM has no integers of under 8 bits."""
    return np.dtype(f"{dtype.name[:-1]}8") if dtype.name in PACKED_BITS else dtype


def widened(value: Value) -> Value:
    """A model in bfloat16 computes in float32: TVM would round every partial sum, and torch does not."""
    return value.astype("float32") if value.dtype.name == "bfloat16" else value


def _has_sequence_or_subgraph(node: Node) -> bool:
    has_sequence = any(isinstance(each, list) for each in node.inputs)
    return has_sequence or any(each.HasField("g") for each in node.attributes.values())


def _growth(node: Node, output_bytes: int) -> int:
    return output_bytes - sum(each.stored_bytes for each in set(node.inputs) if each is not None)


def _attributes(proto: Any, caller: Node | None) -> dict[str, Any]:
    """A function's node may refer to its caller's attributes."""
    found = {each.name: each for each in proto.attribute if not each.ref_attr_name}
    for each in proto.attribute:
        if each.ref_attr_name and caller:
            default = single_node.schema(caller).attributes[each.ref_attr_name].default_value
            if (given := caller.attributes.get(each.ref_attr_name, default)).type:
                found[each.name] = onnx.AttributeProto()
                found[each.name].CopyFrom(given)
                found[each.name].name = each.name
    return found


def _only_types_were_added(then: Any, now: Any) -> bool:
    """The converter takes 20 ms, and most nodes do not need it."""

    def signature(schema: Any) -> object:
        defaults = {name: each.default_value.SerializeToString() for name, each in schema.attributes.items()}
        return [each.name for each in schema.inputs], defaults

    return then.name != "GroupNormalization" and signature(then) == signature(now)


@functools.lru_cache(1024)
def _in_opset(model: bytes, opset: int) -> Any:
    return onnx.version_converter.convert_version(onnx.load_from_string(model), opset).graph
