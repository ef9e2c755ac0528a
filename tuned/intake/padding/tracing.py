"""Following the padding of each dimension through a stored shape's normal form, to see whether it reaches an output."""

import collections
import contextlib
import dataclasses
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from ...compiler.ir import cells
from ...wire import ways
from ...wire.errors import headline
from ...wire.intake import TracePadding
from .. import indexes, onnx_file, onnx_graph, onnx_types
from ..normal_form.checks import checks_of
from ..normal_form.graph import Graph
from ..normal_form.model import normal_form
from ..normal_form.rewrites import REWRITES
from ..normal_form.values import Node
from . import elementwise, moves, onnx_floats, reductions  # noqa: F401 (they enter their rules in the table)
from .facts import UNKNOWN, Facts, compact, constant, exactly
from .step import RULES, NotConstant, Step

LARGEST_READ = 2**24  # elements of a constant, which is a causal mask of 4,096 tokens


def trace(order: TracePadding) -> dict[str, Any]:
    """Gives, for each dimension, the `problems` of padding and splitting it, its `masks` and its `soft_masks`.

    Its `checks` say which of their flags are a request's own.
    A soft mask hides a position only by outweighing it. `is_discrete` says whether the model makes choices from floats.
    """
    folder = Path(order.folder)
    try:
        if not (folder / ways.AS_EXPORTED).exists():
            raise ValueError("the model has no ONNX form")
        exported = onnx_file.read(folder / ways.AS_EXPORTED)
        is_discrete = bool(onnx_floats.before_choices(exported))
        has_normal_form = (folder / ways.NORMAL_FORM).exists()
        if has_normal_form and not (_picks_by_coordinates(exported) or _is_recurrent(exported)):
            del exported
            graph = _Graph(onnx_file.read(folder / ways.NORMAL_FORM), order)
        else:
            rewrites = REWRITES | {"GatherND": _gather_nd}
            held = indexes.held(exported) if has_normal_form else ()  # so that it has the stored one's checks
            graph = _Graph(normal_form(exported, order.inputs, RULES, rewrites=rewrites, held=held), order)
        with np.errstate(all="ignore"):
            return {"dims": {name: graph.verdict(name) for name in order.dims}, "is_discrete": is_discrete}
    except Exception as error:
        problems = dict.fromkeys(("pads", "splits"), f"its graph cannot be followed ({headline(error)[:150]})")
        verdict = {"problems": problems, "masks": [], "soft_masks": [], "checks": []}
        return {"dims": dict.fromkeys(order.dims, verdict), "is_discrete": False}


def _picks_by_coordinates(model: Any) -> bool:
    """As `x[rows, positions]` does. The stored normal form has one flat index there, which might lie in any row."""
    varying = onnx_graph.varying(model)
    return any(node.op_type == "GatherND" and node.input[1] in varying for node in model.graph.node)


def _is_recurrent(model: Any) -> bool:
    """The stored normal form may have such a layer as one operator, and not as its steps."""
    return any(node.op_type in cells.GATES for node in onnx_graph.nodes(model.graph))


def _gather_nd(graph: Graph, node: Node) -> Any:
    return None if node.inputs[1].array is None else REWRITES["GatherND"](graph, node)


class _Graph:
    def __init__(self, model: Any, order: TracePadding) -> None:
        self._graph = model.graph
        self._order = order
        self._checks = checks_of(model)
        self._types = onnx_types.inferred(model)
        self._weights = {each.name: _weight(each) for each in model.graph.initializer}
        self._dropped: list[tuple[frozenset[str], bool]] = []

    def verdict(self, dim: str) -> dict[str, Any]:
        self._dropped = []
        padded = self._outputs(dim, is_padding=True)
        problems = {"pads": self._leak(padded, dim, "the padding")}
        masks = {name for origins, _ in self._dropped for name in self._masks_among(origins)}
        soft = {name for origins, is_soft in self._dropped if is_soft for name in self._masks_among(origins)}
        if dim == self._order.batch:  # a row that depends on no later row and no earlier one stands alone
            leaks = (self._leak(self._outputs(dim, is_backwards=way), dim, "other rows", way) for way in (False, True))
            problems["splits"] = next(filter(None, leaks), None)
        checks = self._with_needs(padded)
        return {"problems": problems, "masks": sorted(masks), "soft_masks": sorted(soft), "checks": checks}

    def _with_needs(self, outputs: list[Facts]) -> list[dict[str, Any]]:
        """The checks, each with the least length at which each flag owes nothing to the padding.

        Any other flag is of a value that no output's own part depends on, or else the dimension is not padded.
        """
        sizes = [math.prod(check["shape"]) for check in self._checks]
        parts = np.split(np.broadcast_to(outputs[-1].needs, sum(sizes)), np.cumsum(sizes)) if sizes else []
        found = []
        for check, part in zip(self._checks, parts, strict=False):
            needs = compact(part.reshape(check["shape"]))
            found.append(check | {"needs": {"shape": list(needs.shape), "sizes": needs.ravel().tolist()}})
        return found

    def _masks_among(self, origins: frozenset[str]) -> list[str]:
        """Data that is padded with zeros is known there too. The mask has whole numbers, or else is the smaller."""
        inputs = [each for each in self._order.inputs if each["name"] in origins]
        ranks = [("float" in e["dtype"], "mask" not in e["name"].lower(), math.prod(e["shape"])) for e in inputs]
        return [each["name"] for each, rank in zip(inputs, ranks, strict=True) if rank == min(ranks)]

    def _outputs(self, dim: str, is_padding: bool = False, is_backwards: bool = False) -> list[Facts]:
        facts = dict(self._weights)
        for each in self._order.inputs:
            needs = _positions(each["shape"], each["axes"], dim, is_backwards)
            known = exactly(np.array(each["pad"]).astype(each["dtype"]), needs) if is_padding else UNKNOWN
            given = Facts(needs, known, each["dtype"] == "bool", frozenset([each["name"]]))
            facts[each["name"]] = given.with_rank(needs.ndim)
        self._follow(facts)
        return [facts[value.name] for value in self._graph.output]

    def _leak(self, outputs: list[Facts], dim: str, what: str, is_backwards: bool = False) -> str | None:
        for value, found, described in zip(self._graph.output, outputs, self._order.outputs, strict=False):
            shape = self._types[value.name].shape or found.needs.shape
            allowed = np.maximum(1, _positions(shape, described.get("axes", ()), dim, is_backwards))
            if (found.needs > allowed).any():
                through = f", through {found.blame}" if found.blame else ""
                return f"the output {described['name']} may depend on {what}{through}"
        return None

    def _follow(self, facts: dict[str, Facts]) -> None:
        readers = collections.Counter(name for node in self._graph.node for name in node.input)
        readers.update(each.name for each in self._graph.output)
        for node in self._graph.node:
            inputs = [facts[name] if name else constant(np.array(0)) for name in node.input]
            found = _inheriting(self._apply(node, inputs), inputs, node.doc_string)
            for name in filter(None, node.output):
                kind = self._types.get(name)
                own = dataclasses.replace(found, is_flag=found.is_flag or bool(kind and kind.dtype == bool))
                facts[name] = own.with_rank(len(kind.shape) if kind and kind.shape else 0)
            readers.subtract(node.input)
            for name in {name for name in node.input if name and not readers[name]}:
                del facts[name]  # an attention's facts are as large as its scores

    def _apply(self, node: Any, inputs: list[Facts]) -> Facts:
        kinds = [self._types.get(name) for name in (*node.input, node.output[0])]
        shapes: list[Any] = [kind and kind.shape for kind in kinds]
        shapes[:-1] = [shape if name else [] for name, shape in zip(node.input, shapes, strict=False)]
        step = Step(node, inputs, shapes[:-1], shapes[-1], kinds[-1].dtype if kinds[-1] else np.dtype(bool))
        if node.op_type in RULES and not node.domain and None not in shapes:
            with contextlib.suppress(NotConstant):
                found = RULES[node.op_type](step)
                self._dropped += step.dropped
                return found
        return reductions.anything(step)


def _weight(tensor: Any) -> Facts:
    size = math.prod(tensor.dims)
    is_quantized = tensor.data_type in (onnx.TensorProto.INT8, onnx.TensorProto.UINT8) and size > 4096
    if is_quantized or size > LARGEST_READ:
        return Facts(np.array(np.int32(0)), UNKNOWN).with_rank(len(tensor.dims))
    return constant(onnx.numpy_helper.to_array(tensor))


def _positions(shape: Any, axes: Any, dim: str, is_backwards: bool) -> np.ndarray:
    """The least length at which each element of an input or an output is the request's own."""
    found = np.zeros([1] * len(shape), "int32")
    for axis in (axis for axis, name in enumerate(axes) if name == dim):
        counted = np.arange(1, shape[axis] + 1, dtype="int32")[:: -1 if is_backwards else 1]
        found = np.maximum(found, counted.reshape(-1, *[1] * (len(shape) - 1 - axis)))
    return found


def _inheriting(found: Facts, inputs: list[Facts], title: str) -> Facts:
    """In its compact form, with the origins and the blame that it has from its inputs."""
    known = found.known if found.known.until.any() else UNKNOWN
    known = dataclasses.replace(known, value=np.where(known.until > 0, known.value, np.zeros((), known.value.dtype)))
    origins = frozenset[str]().union(*(each.origins for each in inputs if each.known.until.any()))
    blames: Mapping[int, str] = {int(each.needs.min(initial=2**31 - 1)): each.blame for each in inputs}
    least = max(blames, default=0)
    blame = title if found.needs.min(initial=2**31 - 1) > max(1, least) else blames.get(least, "")
    return Facts(found.needs, known, found.is_flag, origins, blame).moved(compact)
