"""The pass: a Relay module's main function is planned, improved, and written back with calls of its layers."""

from collections.abc import Sequence
from typing import Any

from tvm import relay

from ...backends.base import Backend
from ...ir.layers import Problem
from ...ir.plan import Handover, Kept, Plan, Step
from .. import cutting
from . import calls, from_relay


def with_layers(module: Any, backends: Sequence[Backend[Any]], precision: str, max_size: float | None) -> Any:
    """The module has its types inferred. `max_size` is the largest that the build may be, in times its weights."""
    main = module["main"]
    if not from_relay.is_plain(main):
        raise ValueError("it has control flow")
    plan = from_relay.planned(main, backends[0].capabilities, precision)
    cutting.improve(plan, backends, max_size)
    writer = _Writer(plan, _held(main))
    for step in plan.steps:
        writer.write(step)
    declared = {name: calls.declaration(problem, problem.arguments) for problem, name in writer.functions.items()}
    return calls.with_main(module, writer.visit(main.body), declared)


def _held(function: Any) -> set[Any]:
    """The values that come from a copy, which keeps a constant from being folded into a larger one."""
    held = set[Any]()
    for value in from_relay.in_order(function.body):
        if from_relay.name_of(value) == "copy" or not held.isdisjoint(from_relay.operands_of(value)):
            held.add(value)
    return held


class _Writer(relay.ExprMutator):
    """It maps each value of the old graph that is still needed to one of the new graph."""

    def __init__(self, plan: Plan, held: set[Any]) -> None:
        super().__init__()
        self._plan = plan
        self._held = held
        self._tensors: dict[int, Any] = {}
        self.functions: dict[Problem, Any] = {}

    def write(self, step: Step | Handover | Kept) -> None:
        if isinstance(step, Kept):
            value = self.visit(step.source)
            if from_relay.name_of(value).startswith("image.resize"):  # inside a concatenation it is not vectorized
                self.memo_map[step.source] = relay.annotation.stop_fusion(value)
        elif isinstance(step, Handover):
            value, kind = self._tensor(step.tensor), from_relay.stored_type(step.variable)
            assert kind
            if isinstance(value, relay.Constant) and step.variable in self._held:
                value = relay.copy(value)
            is_shaped = self._plan.tensors[step.tensor].shape == kind[0]
            self.memo_map[step.variable] = value if is_shaped else relay.reshape(value, kind[0])
        else:
            problem = cutting.problem_of(self._plan, step)
            if problem not in self.functions:
                self.functions[problem] = relay.GlobalVar(calls.symbol(problem))
            self._tensors[step.output] = relay.Call(self.functions[problem], list(map(self._tensor, step.inputs)))

    def _tensor(self, number: int) -> Any:
        if number not in self._tensors:
            tensor = self._plan.tensors[number]
            is_new = tensor.expression is None
            self._tensors[number] = calls.constant(tensor.array) if is_new else self.visit(tensor.expression)
        return self._tensors[number]
