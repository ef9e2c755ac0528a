"""From the operators of a graph to a plan. A front end says what its own values are."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..ir import arithmetic
from ..ir.open_sizes import Open, Undecided, is_open
from ..ir.plan import Capabilities, Kept, Plan, Tensor
from ..ir.sizes import BYTES, HALF_TYPES, Argument
from ..ir.views import View
from . import operators
from .operators import Call

IDENTITY, SPLIT, ITEM = "identity", "split", "item"  # names of nodes, beside those of the rules


@dataclass(frozen=True, eq=False)
class Node:
    """One operator. Its operands are the front end's values, Python's numbers, and lists of those.

    An item's are its tuple and its index.
    """

    variable: Any  # the value that it gives
    source: Any  # what the front end writes back if the node is no part of a layer
    uses: Sequence[Any]  # the values that it reads, apart from constants
    is_output: bool
    name: str | None = None  # None for what no rule is to see
    operands: Sequence[Any] = field(default_factory=list)
    attributes: Any = None


class _Unsuitable(Exception):
    """An operand whose shape is not known, or whose type no formula reads."""


def is_readable(kind: Argument, with_float16: bool = False) -> bool:
    """Whether formulas can read a tensor of this shape and type."""
    shape, dtype = kind
    return all(shape) and ((dtype in BYTES and dtype not in HALF_TYPES) or (with_float16 and dtype == "float16"))


class Reader(ABC):
    """To the rules, a tensor of float16 is one of float32. It is rounded where the model casts it or hands it over."""

    @abstractmethod
    def stored_type(self, value: Any) -> Argument | None:
        """None unless it is a tensor whose sizes are fixed, or follow from the model's open dimensions."""

    @abstractmethod
    def array(self, value: Any) -> np.ndarray | None:
        """None unless it is a constant."""

    def __init__(self, nodes: Sequence[Node], capabilities: Capabilities, precision: str) -> None:
        """A model whose products are all in float16 has that precision, whatever the job's."""
        types = {self._dtype(node.operands[0]) for node in nodes if node.name in operators.PRODUCTS}
        self._is_half_model = capabilities.reads_float16 and types == {"float16"}
        self._plan = Plan(capabilities, "float16" if self._is_half_model else precision)
        self._nodes = nodes
        self._views: dict[Any, View] = {}  # by variable or constant
        self._in_graph: set[Any] = set()  # the variables that have a view and are also in the new graph
        self._splits: dict[Any, Node] = {}  # by variable
        self._users: dict[Any, list[Node]] = defaultdict(list)
        for node in nodes:
            for variable in node.uses:
                self._users[variable].append(node)

    def planned(self) -> Plan:
        """In a model of float16, only what has passed through that type may be kept in it."""
        shared = self._shared()
        halves = set()
        for node in self._nodes:
            first_new = len(self._plan.tensors)
            if self._is_split(node):
                self._splits[node.variable] = node
            elif view := self._view_of(node):
                is_worth_storing = node.variable in shared and not arithmetic.is_cheap(self._plan, view)
                self._views[node.variable] = self._plan.stored(view) if is_worth_storing else view
                if node.is_output:
                    self._hand_over(node.variable)
            else:
                for variable in node.uses:
                    self._hand_over(variable)
                self._plan.steps.append(Kept(node.source))
            if any(each in halves or self._dtype(each) == "float16" for each in (node.variable, *node.uses)):
                halves.add(node.variable)
            for tensor in self._plan.tensors[first_new:]:
                tensor.keeps_float32 |= self._is_half_model and node.variable not in halves
        return self._plan

    def _dtype(self, value: Any) -> str:
        kind = self.stored_type(value)
        return kind[1] if kind else ""

    def _type_of(self, value: Any) -> Argument | None:
        kind = self.stored_type(value)
        if not (kind and is_readable(kind, self._plan.capabilities.reads_float16)):
            return None
        return (kind[0], "float32") if kind[1] == "float16" else kind

    def _shared(self) -> set[Any]:
        """The variables that would be worked out in several kernels if they were not stored."""
        ends: dict[Any, Any] = {}  # by variable: the one whose kernel works it out
        shared = set()
        for node in reversed(self._nodes):
            variable = node.variable
            theirs = {ends[user.variable] for user in self._users[variable]} | ({variable} if node.is_output else set())
            if len(theirs) > 1:
                shared.add(variable)
            is_formula = node.name in operators.RULES and node.name not in operators.ENDS_OF_FORMULAS
            ends[variable] = next(iter(theirs)) if is_formula and len(theirs) == 1 else variable
        return shared

    def _hand_over(self, variable: Any) -> None:
        if variable in self._views and variable not in self._in_graph:
            self._plan.hand_over(variable, replace(self._views[variable], dtype=self._dtype(variable)))
            self._in_graph.add(variable)

    def _is_split(self, node: Node) -> bool:
        if node.name != SPLIT or node.is_output:
            return False
        whole = self._type_of(node.operands[0])
        are_parts = all(each.name == ITEM and self._type_of(each.variable) for each in self._users[node.variable])
        return bool(are_parts and whole and whole[1] == "float32")

    def _part(self, split: Node, index: int) -> View:
        """A split's attributes are its axis, and the shapes of its parts."""
        whole = self._plan.stored(self._operand(split.operands[0]))
        axis = split.attributes.axis % whole.rank
        sizes = [shape[axis] for shape in split.attributes.shapes[: index + 1]]
        sizes = [size if is_open(size) else int(size) for size in sizes]
        return whole.sliced(axis, sum(sizes[:-1]), sizes[-1])

    def _view_of(self, node: Node) -> View | None:
        name = node.name
        if not (name and (kind := self._type_of(node.variable))):
            return None
        if name == ITEM and node.operands[0] in self._splits:
            return self._part(self._splits[node.operands[0]], node.operands[1])
        if name == IDENTITY:
            return self._operand(node.operands[0]) if kind[1] in operators.EXACT_TYPES else None
        if name not in operators.RULES or (name == "concat" and not self._plan.capabilities.most_parts):
            return None
        try:
            call = Call(self._plan, name, list(map(self._operand, node.operands)), node.attributes, *kind)
            if operators.starts_a_row_reduction(call):
                self._views[node.operands[0]] = stored = arithmetic.for_several_passes(self._plan, call.first)
                call = replace(call, operands=[stored])
            view = operators.RULES[name](call)
        except (_Unsuitable, Undecided):
            return None
        if view and name == "astype" and self._dtype(node.variable) == "float16":
            return replace(self._plan.stored(replace(view, dtype="float16")), dtype="float32")
        return view

    def _operand(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._operand, value))
        if isinstance(value, int | float | Open):
            return value
        if value not in self._views:
            if not (kind := self._type_of(value)):
                raise _Unsuitable
            stored_type = self._dtype(value)
            if (array := self.array(value)) is not None:
                expression = value if stored_type == kind[1] else None
                self._views[value] = self._plan.constant(array.astype(kind[1], copy=False), expression)
            else:
                tensor = Tensor(kind[0], stored_type, expression=value)
                self._views[value] = replace(self._plan.add(tensor), dtype=kind[1])
                self._in_graph.add(value)
        return self._views[value]
