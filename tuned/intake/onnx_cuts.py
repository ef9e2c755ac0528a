"""Suggesting the part of a refused ONNX model that keeps most of its arithmetic, as flags of `submit`."""

import contextlib
import dataclasses
import itertools
import math
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import onnx

from ..wire.errors import Refusal, Unsupported
from . import onnx_file, onnx_graph, onnx_starts, onnx_types
from .inputs import dimensions_of
from .normal_form.rewrites import REWRITES
from .onnx_samples import Sampler, is_batch
from .request import Request
from .unsupported import COMPUTE_OUTSIDE

SPARED = 0.01  # of a part's arithmetic, which may be left out at each end for a cut through fewer tensors
UPPER_BOUNDS = (2000, 512)  # to suggest for a length, if the part runs at them
_PRODUCTS = ("Conv", "MatMul", "Gemm", "Einsum", "Attention", "LSTM", "GRU", "RNN")
_SIZED_BY_DATA = ("NonZero", "NonMaxSuppression", "Unique", "Compress")


@dataclass(frozen=True)
class Cut:
    starts: list[str]
    outputs: list[str]
    share: float  # of the model's arithmetic


def with_a_cut(refusal: Unsupported, request: Request) -> Refusal:
    model = onnx_file.read(request.path)
    onnx_graph.cut(model, request.outputs or [each.name for each in model.graph.output])
    own_starts = onnx_graph.starts(model.graph, request.starts)
    graph = _Graph(model, request, own_starts)
    blocked = [at for at, node in enumerate(graph.nodes) if _is_blocked(node, request, refusal.tensors)]
    for cut in sorted(graph.cuts(blocked), key=lambda each: (-round(each.share, 2), len(each.starts))):
        with contextlib.suppress(Exception):  # its starts may have no known type, or no shape
            flags = list(_flags(request, cut, graph.outputs))
            how = "change the cut to" if request.starts or request.outputs else "add"
            return Refusal(f"{refusal} To tune {cut.share:.0%} of its arithmetic, {how} {shlex.join(flags)}", flags)
    return Refusal(f"{refusal} {COMPUTE_OUTSIDE}")


def _is_blocked(node: Any, request: Request, at_fault: Collection[str]) -> bool:
    """Also if it would be the next to be refused."""
    operator = node.op_type
    if any(name in at_fault for name in node.output) or onnx_graph.draws_random_numbers(node):
        return True
    if operator in _SIZED_BY_DATA:
        return request.engine != "metaschedule"
    if operator in request.operators:
        return False
    domain = "" if node.domain == "ai.onnx" else node.domain
    schema = onnx.defs.get_schema(operator, domain) if onnx.defs.has(operator, domain) else None
    is_defined = schema is not None and (schema.has_function or schema.has_context_dependent_function)
    return not (request.normalizes and (is_defined or f"{domain}.{operator}".lstrip(".") in REWRITES))


class _Graph:
    """The nodes that compute with values. Those that only work out sizes go with whichever part needs them."""

    def __init__(self, model: Any, request: Request, starts: Sequence[str]) -> None:
        self.outputs = [each.name for each in model.graph.output]
        self._inputs = {each.name for each in onnx_graph.declared_inputs(model)}
        self.nodes: list[Any] = []
        self._reads: list[list[str]] = []
        behind = {name: [name] for name in (*self._inputs, *starts)}  # the values that a tensor is, or is the size of
        needed = _needed(model.graph, starts)
        for node in onnx_graph.in_order(model.graph):
            own = [name for name in node.output if name and name not in starts]
            if needed.isdisjoint(own):
                continue
            read = onnx_graph.read_by(node)
            sources = list(dict.fromkeys(source for name in read for source in behind.get(name, ())))
            has_values = node.op_type not in ("Shape", "Size") and any(behind.get(name) == [name] for name in read)
            if has_values or onnx_graph.draws_random_numbers(node):
                self.nodes.append(node)
                self._reads.append(sources)
                behind |= {name: [name] for name in own}
            else:
                behind |= dict.fromkeys(own, sources)
        self._read_at_the_end = {source for name in self.outputs for source in behind.get(name, ())}
        self._makers = {name: at for at, node in enumerate(self.nodes) for name in node.output if name not in starts}
        self._readers: list[set[int]] = [set() for _ in self.nodes]
        for at in range(len(self.nodes)):
            for maker in self._makers_of(at):
                self._readers[maker].add(at)
        shapes = _shapes(model, self.nodes, request)
        self._costs = [_cost(node, shapes) for node in self.nodes]

    def cuts(self, blocked: Sequence[int]) -> Iterator[Cut]:
        """For each gap between the blocked nodes: all that feeds none before the gap, and needs none after it."""
        everything = range(len(self.nodes))
        first_fed = [at if at in blocked else math.inf for at in everything]
        last_needed = [at if at in blocked else -1 for at in everything]
        for at in everything:
            last_needed[at] = max([last_needed[at], *(last_needed[maker] for maker in self._makers_of(at))])
        for at in reversed(everything):
            first_fed[at] = min([first_fed[at], *(first_fed[reader] for reader in self._readers[at])])
        for gap in (*blocked, len(self.nodes)):
            if part := [at for at in everything if last_needed[at] < gap <= first_fed[at]]:
                part = self._trimmed(part)
                share = sum(self._costs[at] for at in part) / sum(self._costs)
                yield Cut(self._starts(part), self._ends(part), share)

    def _makers_of(self, at: int) -> list[int]:
        return [self._makers[name] for name in self._reads[at] if name in self._makers]

    def _trimmed(self, part: list[int]) -> list[int]:
        spare = SPARED * sum(self._costs[at] for at in part)

        def counts(nodes: list[int]) -> range:
            totals = itertools.accumulate(self._costs[at] for at in nodes)
            return range(1 + sum(total <= spare for total in totals))

        if self._starts(part):
            part = min((part[count:] for count in counts(part)), key=lambda each: len(self._starts(each)))
        if set(self._ends(part)) - set(self.outputs):
            shorter = (part[: len(part) - count] for count in counts(part[::-1]))
            part = min(shorter, key=lambda each: len(self._ends(each)))
        return part

    def _starts(self, part: list[int]) -> list[str]:
        inside = set(part)
        read = dict.fromkeys(name for at in part for name in self._reads[at])
        return [name for name in read if name not in self._inputs and self._makers.get(name) not in inside]

    def _ends(self, part: list[int]) -> list[str]:
        inside = set(part)
        outside = {reader for at in part for reader in self._readers[at] - inside}
        read = self._read_at_the_end.union(*(self._reads[reader] for reader in outside))
        return [name for at in part for name in self.nodes[at].output if name in read]


def _needed(graph: Any, starts: Sequence[str]) -> set[str]:
    needed = {each.name for each in graph.output}
    for node in reversed(onnx_graph.in_order(graph)):
        if needed.intersection(node.output).difference(starts):
            needed.update(onnx_graph.read_by(node))
    return needed


def _is_product(node: Any) -> bool:
    return any(word in node.op_type for word in _PRODUCTS)


def _shapes(model: Any, nodes: Sequence[Any], request: Request) -> dict[str, Sequence[int]]:
    """Of what the products read and write: from a run, or else as far as ONNX infers them. It uses the model up."""
    shapes: dict[str, Sequence[int]] = {}
    with contextlib.suppress(Exception):
        inferred = onnx_types.inferred(model).items()
        shapes |= {name: [size or 1 for size in each.sizes] for name, each in inferred if each.sizes is not None}
    names = {name for node in filter(_is_product, nodes) for name in (*node.input[:2], *node.output[:1]) if name}
    measured = {f"{name}/its shape": name for name in names}
    model.graph.node.extend(onnx.helper.make_node("Shape", [name], [shape]) for shape, name in measured.items())
    with contextlib.suppress(Exception):
        onnx_graph.cut(model, list(measured))
        sampler = Sampler(model, request)
        shapes |= {measured[shape]: sizes.tolist() for shape, sizes in sampler.outputs(sampler.sizes).items()}
    return shapes


def _cost(node: Any, shapes: Mapping[str, Sequence[int]]) -> float:
    """Roughly its multiplications if it is a product, and otherwise 1."""
    if not _is_product(node):
        return 1
    first, second, result = (shapes.get(name) or [1] for name in (*[*node.input, ""][:2], node.output[0]))
    if node.op_type in ("Conv", "ConvTranspose"):
        count: float = math.prod(result if node.op_type == "Conv" else first) * math.prod(second[1:])
    elif node.op_type == "MatMul":
        count = math.prod(result) * first[-1]
    else:
        count = math.sqrt(math.prod([*first, *second, *result]))
    return max(count, math.prod(second), 1)


def _flags(request: Request, cut: Cut, whole_outputs: Sequence[str]) -> list[str]:
    """With a size for each dimension that the job does not give."""
    outputs = [] if set(cut.outputs) == set(whole_outputs) and not request.outputs else cut.outputs
    flags = [word for name in cut.starts for word in ("--start", name)]
    flags += [word for name in outputs for word in ("--output", name)]
    part = dataclasses.replace(request, starts=cut.starts, outputs=outputs)
    rest = onnx_starts.rest_of(part)
    if lacking := [name for name in dimensions_of(rest.inputs) if name not in request.dims]:
        flags += [word for name, size in _sizes(rest, part, lacking).items() for word in ("--dim", f"{name}={size}")]
    elif any(each.shape is None for each in rest.front.declared):
        raise ValueError("A start has no known shape")
    return flags


def _sizes(rest: onnx_starts.Rest, request: Request, names: Sequence[str]) -> dict[str, int | str]:
    """Those that the front gave. A single length stays open, within bounds at which the part runs."""
    model = onnx_file.read(rest.path)
    sampler = Sampler(model, dataclasses.replace(request, data=request.data | rest.front.usual_values))
    sizes: dict[str, int | str] = {name: sampler.sizes[name] for name in names}

    def runs_at(name: str, size: int) -> bool:
        with contextlib.suppress(Exception):
            return bool(sampler.outputs(sampler.sizes | {name: size}))
        return False

    if len(lengths := [name for name in names if not is_batch(name)]) == 1 and lengths[0].isidentifier():
        name = lengths[0]
        if high := next((size for size in UPPER_BOUNDS if size > sampler.sizes[name] and runs_at(name, size)), None):
            sizes[name] = f"{1 if runs_at(name, 1) else sampler.sizes[name]}..{high}"
    return sizes
