"""Which values an input may have if the model uses it as an index, so that the loader can check it before a run."""

import contextlib
import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx

from . import onnx_elements, onnx_graph, onnx_types
from .padding.facts import compact

_STANDARD = ("Gather", "GatherElements", "GatherND", "Scatter", "ScatterElements", "ScatterND")
# By operator, the positions of a table and of what indexes it. Those that are listed here are ONNX Runtime's own.
_LOOKUPS = {("", name): [(0, 1)] for name in _STANDARD} | {
    ("com.microsoft", "GatherBlockQuantized"): [(0, 1)],
    ("com.microsoft", "EmbedLayerNormalization"): [(2, 0), (4, 1), (3, 8)],
    ("com.microsoft", "QEmbedLayerNormalization"): [(2, 0), (4, 1)],
    ("com.microsoft", "RotaryEmbedding"): [(2, 1)],
    ("com.microsoft", "MRotaryEmbedding"): [(2, 1)],
    ("com.microsoft", "GroupQueryAttention"): [(7, 9)],
}
_KEEPS_ALL = {"Cast", "Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Expand", "Tile"}
_SELECTS = {"Slice", "Split", "Gather", "GatherElements", "GatherND", "Pad", "SplitToSequence", "SequenceAt"}


def bounds(model: Any, inputs: Sequence[dict[str, Any]], values: Sequence[np.ndarray]) -> dict[str, Any]:
    """Gives the loader's `ranges` and `element_ranges` by input, and the operands that are `held` by them.

    A range starts at its table's first row, unless the input's usual `values` count from the end.
    """
    usual = dict(zip((each["name"] for each in inputs), values, strict=True))
    lookups = _Lookups(model, only_certain=True)
    found: dict[str, Any] = {"ranges": {}, "element_ranges": {}, "held": lookups.held}
    for name, limits in lookups.limits.items():
        low = limits.low_from_the_end if (usual[name] < limits.low).any() else limits.low
        low, high = np.broadcast_arrays(compact(low), compact(limits.high))
        ranges = [[int(a), int(b)] if np.isfinite(b) else None for a, b in zip(low.flat, high.flat, strict=True)]
        if len(ranges) > 1:
            found["element_ranges"][name] = {"shape": list(low.shape), "ranges": ranges}
        elif ranges[0]:
            found["ranges"][name] = ranges[0]
    return found


def held(model: Any) -> set[tuple[str, int]]:
    """The operands that the loader's ranges keep in bounds."""
    return set(_Lookups(model, only_certain=True).held)


def to_generate(model: Any) -> dict[str, list[Any]]:
    """For each input that indexes a constant table, such as an embedding, a low and a high that broadcast to it."""
    found = {}
    for name, limits in _Lookups(model, only_certain=False).limits.items():
        if limits.has_constant_table:
            is_index = np.isfinite(limits.high)
            low = np.where(limits.high > 0, np.maximum(limits.low, 0), limits.low)
            ends = (np.where(is_index, low, 1), np.where(is_index, np.maximum(limits.high, low + 1), 2))
            found[name] = [compact(each).astype("int64").tolist() for each in ends]
    return found


@dataclass
class _Limits:
    """For each element of an input. They are infinite for one that is no index."""

    low: np.ndarray
    low_from_the_end: np.ndarray
    high: np.ndarray
    has_constant_table: bool = False

    def hold(self, places: Any, offsets: Any, lengths: Any) -> None:
        """The elements at these flat places, plus their offsets, index tables of these lengths."""
        np.maximum.at(self.low.reshape(-1), places, -offsets)
        np.maximum.at(self.low_from_the_end.reshape(-1), places, -offsets - lengths)
        np.minimum.at(self.high.reshape(-1), places, lengths - offsets)


@dataclass(frozen=True)
class _Lookup:
    operand: tuple[str, int]  # its node's first output, and the position of the index
    table: str
    index: str
    lengths: list[int]  # of the axes that it indexes, or none if they are not known


class _Lookups:
    """If an input has an open size, only whole inputs are held, and only by tables whose lengths are fixed.

    `only_certain` leaves out the lookups that a request may not reach: in a branch, or of elements that it chooses.
    """

    def __init__(self, model: Any, only_certain: bool) -> None:
        self.limits: dict[str, _Limits] = {}
        self.held: list[tuple[str, int]] = []
        self._only_certain = only_certain
        self._model = model
        declared: dict[str, Any] = {each.name: each.shape for each in onnx_graph.declared_inputs(model)}
        self._inputs = {name: [1 if isinstance(size, str) else size for size in declared[name]] for name in declared}
        self._weights = {weight.name: list(weight.dims) for weight in model.graph.initializer}
        self._copy_of = {name: name for name in self._inputs}  # it has that input's values, and maybe any of them
        self._picked = set(self._inputs)  # each element is one of an input's, from a fixed place, plus a constant
        self._varying = set(self._inputs)
        others = []
        for outer in onnx_graph.in_order(model.graph):
            inner = [] if only_certain else onnx_graph.subgraphs(outer)
            for node in (outer, *(each for graph in inner for each in onnx_graph.nodes(graph))):
                for lookup in self._lookups_of(node):
                    if len(lookup.lengths) == 1 and (name := self._copy_of.get(lookup.index)):
                        self._hold(lookup, name, np.arange(math.prod(self._inputs[name])), 0, lookup.lengths[0])
                        self.held.append(lookup.operand)
                    else:
                        others.append(lookup)
                self._follow(node, is_outer=node is outer)
        sources = {}
        picked = [each.index for each in others if each.lengths and each.index in self._picked]
        if picked and self._inputs == declared:
            with contextlib.suppress(Exception):  # ONNX Runtime cannot run that part alone, so the model checks them
                sources = onnx_elements.sources(model, picked)
        for lookup in others:
            if lookup.lengths and lookup.index in sources:
                self._hold_by_element(lookup, sources[lookup.index])
                self.held.append(lookup.operand)

    @functools.cached_property
    def _types(self) -> dict[str, onnx_types.Type]:
        return onnx_types.inferred(self._model)

    def _follow(self, node: Any, is_outer: bool) -> None:
        read = onnx_graph.read_by(node)
        varying = [name for name in read if name in self._varying]
        first = node.input[0] if node.input else None
        is_copy = node.op_type in _KEEPS_ALL and not _is_cast_to_flags(node)
        selects = node.op_type in _SELECTS
        if is_outer and varying and self._picked.issuperset(varying):
            is_sum = len(varying) == 1 and (node.op_type == "Add" or (node.op_type == "Sub" and varying == [first]))
            is_offset = is_sum and varying[0] in self._types and self._types[varying[0]].dtype.kind in "iu"
            if ((is_copy or selects) and varying == [first]) or is_offset or node.op_type == "Concat":
                self._picked.update(node.output)
        may_choose = selects and node.output[0] not in self._picked and not self._only_certain
        if first in self._copy_of and (is_copy or may_choose):
            self._copy_of |= dict.fromkeys(node.output, self._copy_of[first])
        inner = [each.name for graph in onnx_graph.subgraphs(node) for each in graph.input]
        if varying and node.op_type not in ("Shape", "Size"):
            self._varying.update(node.output)
        self._varying.update(inner)

    def _lookups_of(self, node: Any) -> Iterator[_Lookup]:
        """Those whose indexes come from the inputs."""
        given = dict(enumerate(node.input))
        first = next((each.i for each in node.attribute if each.name in ("axis", "gather_axis", "batch_dims")), 0)
        for table, index in _LOOKUPS.get((node.domain.removeprefix("ai.onnx"), node.op_type), ()):
            if given.get(table) and given.get(index) in self._varying:
                count = (self._sizes(given[index]) or [None])[-1] if node.op_type.endswith("ND") else 1
                sizes = self._sizes(given[table])[first:][:count] if count else []
                lengths = [size for size in sizes if size] if all(sizes) else []
                yield _Lookup((node.output[0], index), given[table], given[index], lengths)

    def _sizes(self, name: str) -> Sequence[int | None]:
        """Shapes are inferred only for what is no weight."""
        return self._weights.get(name) or (name in self._types and self._types[name].sizes) or []

    def _hold_by_element(self, lookup: _Lookup, sources: onnx_elements.Sources) -> None:
        lengths = np.broadcast_to(np.squeeze(lookup.lengths), sources.offsets.shape)
        for name, places in sources.places.items():
            if (is_own := places >= 0).any():
                self._hold(lookup, name, places[is_own], sources.offsets[is_own], lengths[is_own])

    def _hold(self, lookup: _Lookup, name: str, places: np.ndarray, offsets: Any, lengths: Any) -> None:
        if not places.size:
            return
        if name not in self.limits:
            low = np.full(self._inputs[name], -np.inf)
            self.limits[name] = _Limits(low, low.copy(), np.full_like(low, np.inf))
        self.limits[name].hold(places, offsets, lengths)
        self.limits[name].has_constant_table |= lookup.table not in self._varying


def _is_cast_to_flags(node: Any) -> bool:
    return any(each.name == "to" and each.i == onnx.TensorProto.BOOL for each in node.attribute)
