"""The checks that a normal form makes as it runs, of values at which its framework would raise.

Each gives a flag for each element, or one in all if sizes are open, and puts a harmless value in the place of a bad
one. The flags of all checks are the model's last output, from which the loader raises.
"""

import contextlib
import dataclasses
import json
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...compiler.ir.open_sizes import greatest, least
from ...wire import faults
from .. import onnx_graph
from .limits import open_limits_of
from .values import Node, NotFixed, Value

Held = Collection[tuple[str, int]]  # operands that the loader checks, each as its node's first output and its position


@dataclass(frozen=True)
class _Found:
    title: str
    problem: str
    source: Value  # the flags without the conditions of the branches that they are in


class Checks:
    """Those of one graph."""

    def __init__(self, graph: Any, guards: Mapping[str, Callable[["Guard"], None]], held: Held) -> None:
        self.graph = graph
        self.held = held
        self._guards = guards
        self._is_taken: Value | None = None
        self._found: dict[Value, _Found] = {}

    @contextlib.contextmanager
    def only_if(self, condition: Value) -> Iterator[None]:
        """For the nodes of a branch, or of a loop's turn, which are computed whether or not that is taken."""
        outer = self._is_taken
        if condition.array is None:
            self._is_taken = condition.reshape() if outer is None else outer & condition.reshape()
        try:
            yield
        finally:
            self._is_taken = outer

    def guarded(self, proto: Any, node: Node) -> Node:
        """One of the user's nodes, with its operands checked."""
        guard = Guard(self, proto, dataclasses.replace(node, inputs=list(node.inputs)))
        if check := self._guards.get(node.full_name):
            with contextlib.suppress(NotFixed):
                check(guard)
        return guard.node

    def add(self, title: str, problem: str, flags: Value) -> None:
        if flags.array is not None and not flags.array.any():
            return
        if not flags.is_fixed or (self.graph.is_open and flags.rank):
            flags = self.graph.ReduceSum(flags.astype("int32"), keepdims=0) > 0
        counted = flags if self._is_taken is None else flags & self._is_taken
        self._found.setdefault(counted, _Found(title, problem, flags))

    def output(self, inputs: Mapping[str, Value]) -> Any:
        """Describes the output that has the flags, or gives None if there are no checks."""
        if not self._found:
            return None
        parts = [flags.astype("uint8").reshape(-1) for flags in self._found]
        whole = faults.joined(parts, lambda vectors: self.graph.Concat(*vectors, axis=0))
        (joined,) = self.graph.keep(self.graph.node("Identity", whole))
        behind = {value.name: {name} for name, value in inputs.items()}
        for node in self.graph.nodes:
            behind |= dict.fromkeys(node.output, set[str]().union(*(behind.get(name, ()) for name in node.input)))
        listed = [
            faults.check(each.title, each.problem, behind.get(each.source.name, ()), flags.shape)
            for flags, each in self._found.items()
        ]
        described = joined.described(joined.name)
        described.doc_string = json.dumps(listed)
        return described


def checks_of(normal: Any) -> list[dict[str, Any]]:
    """As the manifest lists them."""
    return list(json.loads(normal.graph.output[-1].doc_string or "[]")) if normal.graph.output else []


def is_within(operand: Value, low: Any, end: Any) -> bool:
    """Whether it is shown to be from `low` to before `end`, which broadcast to it, at all sizes."""
    lows, ends = np.broadcast_arrays(np.array(low, object), np.array(end, object))
    parts = operand.coordinates if len(operand.coordinates) == ends.size else [operand] * ends.size
    return all(
        least(first - lowest) >= 0 and greatest(last - after) < 0
        for (first, last), lowest, after in zip(map(open_limits_of, parts), lows.flat, ends.flat, strict=True)
    )


@dataclass(frozen=True)
class Guard:
    """The checks of one node. They replace its operands."""

    checks: Checks
    proto: Any
    node: Node

    def refuse(self, flags: Value, problem: str) -> None:
        self.checks.add(onnx_graph.title(self.proto), problem, flags)

    def replace(self, position: int, flags: Value, problem: str, harmless: int = 0) -> None:
        self.refuse(flags, problem)
        operand = self.node.inputs[position]
        self.node.inputs[position] = self.checks.graph.Where(flags, np.array(harmless, operand.dtype), operand)

    def is_held(self, position: int) -> bool:
        return (self.proto.output[0], position) in self.checks.held

    def require_within(self, position: int, low: Any, end: Any, noun: str, unless: int | None = None) -> None:
        """An optional operand must be from `low` to before `end`, which broadcast to it, unless it has that value."""
        operand = self.node.padded(position + 1)[position]
        if operand is None or self.is_held(position):
            return
        is_fixed = not isinstance(end, Value)
        if is_fixed and is_within(operand, low, end):
            return
        wide = operand.astype("int64")
        flags = self.checks.graph.Or(wide < low, wide > (end - 1))
        clamped = wide.at_most(end - 1).at_least(low)  # TVM takes minutes to simplify an index of nested choices
        if unless is not None:
            is_exempt = self.checks.graph.Equal(wide, np.int64(unless))
            flags = flags & ~is_exempt
            clamped = wide.where(is_exempt, clamped)
        self.refuse(flags, faults.outside(noun, *((low, end) if is_fixed else ())))
        self.node.inputs[position] = clamped.astype(operand.dtype)
