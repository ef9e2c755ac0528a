"""Adding its checks to a Relay module."""

from typing import Any

import tvm
from tvm import relay

from ..values import PreparedModel
from .checks import Checks, Operand, fixed


class _Guard(relay.ExprMutator):
    """It must be given operands before their users."""

    def __init__(self, checks: Checks, inputs: dict[Any, frozenset[str]]) -> None:
        super().__init__()
        self._checks = checks
        self._behind = inputs

    def note(self, node: Any) -> None:
        parts = (*getattr(node, "args", ()), *getattr(node, "fields", ()), getattr(node, "tuple_value", None))
        self._behind.setdefault(node, frozenset[str]().union(*(self._behind.get(each, ()) for each in parts)))

    def visit_call(self, call: Any) -> Any:
        is_of_tuple = len(call.args) == 1 and isinstance(call.args[0], relay.Tuple)
        operands = list(map(self._operand, call.args[0].fields if is_of_tuple else call.args))
        given = self._checks.guarded(getattr(call.op, "name", ""), operands, call.attrs)
        return relay.Call(call.op, [relay.Tuple(given)] if is_of_tuple else given, call.attrs, span=call.span)

    def _operand(self, value: Any) -> Operand:
        kind = value.checked_type
        shape = fixed(getattr(kind, "shape", None))
        return Operand(self.visit(value), shape, str(getattr(kind, "dtype", "")), self._behind[value])


def checked(module: Any, model: PreparedModel, source: str) -> Any:
    """Only the operators of a main function that is a plain graph are checked."""
    main = relay.transform.InferType()(module)["main"]
    nodes: list[Any] = []
    relay.analysis.post_order_visit(main.body, nodes.append)
    checks = Checks(model, source, relay, relay.const, is_relay=True)
    guard = _Guard(checks, {each: frozenset([each.name_hint]) for each in main.params})
    if not any(isinstance(node, relay.Let | relay.If | relay.Function) for node in nodes):
        for node in nodes:
            guard.note(node)
            guard.visit(node)
    if (flags := checks.joined(lambda parts: relay.concatenate(parts, 0))) is None:
        return module
    body = guard.visit(main.body)
    fields = body.fields if isinstance(body, relay.Tuple) else [body]
    module = tvm.IRModule(dict(module.functions.items()))
    module["main"] = relay.Function(main.params, relay.Tuple([*fields, flags]), attrs=main.attrs)
    return module
