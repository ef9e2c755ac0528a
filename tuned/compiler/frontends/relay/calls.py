"""A layer in a Relay module: a call of an external function, which carries its problem as an attribute.

Relay's passes leave such a call alone, and its build only names the function. The kernel is linked in afterwards.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tvm
from tvm import relay

from ...backends.base import Packing
from ...ir import layers, text, titles
from ...ir.layers import Problem
from ...ir.sizes import Argument
from .from_relay import array_of, in_order

PROBLEM = "tunedeck.problem"


def symbol(problem: Problem) -> str:
    """The name of its kernel, with the prefix that Relay gives its own."""
    digest = hashlib.sha256(text.dumps(problem).encode()).hexdigest()
    return f"tvmgen_default_{titles.name(problem.layer)}_{digest[:10]}"


def declaration(problem: Problem, arguments: Sequence[Argument]) -> Any:
    *inputs, output = arguments
    parameters = [relay.var(f"input{at}", shape=shape, dtype=dtype) for at, (shape, dtype) in enumerate(inputs)]
    function = relay.Function(parameters, relay.zeros(*output), relay.TensorType(*output))
    return function.with_attr("Extern", 1).with_attr(PROBLEM, text.dumps(problem))


def _problems(module: Any) -> dict[Any, Problem]:
    """By their functions' variables."""
    return {
        name: layers.problem_from_text(str(function.attrs[PROBLEM]))
        for name, function in module.functions.items()
        if PROBLEM in (function.attrs or {})
    }


def of_layers(module: Any) -> dict[Problem, list[Any]]:
    """The calls of each layer, in the model's order."""
    problems = _problems(module)
    found: dict[Problem, list[Any]] = {}
    for value in in_order(module["main"].body):
        if isinstance(value, relay.Call) and value.op in problems:
            found.setdefault(problems[value.op], []).append(value)
    return found


def with_main(module: Any, body: Any, functions: Mapping[Any, Any]) -> Any:
    """A copy with this body in its main function, and with these functions in place of its layers'."""
    main, problems = module["main"], _problems(module)
    others = {name: function for name, function in module.functions.items() if name not in problems}
    made = tvm.IRModule(others | dict(functions), module.type_definitions, module.attrs)
    made["main"] = relay.Function(main.params, body, attrs=main.attrs)
    return relay.transform.InferType()(made)


class _Replacer(relay.ExprMutator):
    def __init__(self, problems: Mapping[Any, Problem], replace: Callable[[Any, Problem, list[Any]], Any]) -> None:
        super().__init__()
        self._problems = problems
        self._replace = replace

    def visit_call(self, call: Any) -> Any:
        if call.op not in self._problems:
            return super().visit_call(call)
        return self._replace(call.op, self._problems[call.op], list(map(self.visit, call.args)))


def replaced(
    module: Any, replace: Callable[[Any, Problem, list[Any]], Any], arguments: Callable[[Problem], Sequence[Argument]]
) -> Any:
    """`replace` gets each call's function, problem and operands. A layer without `arguments` is no longer called."""
    problems = _problems(module)
    replacer = _Replacer(problems, replace)
    for value in in_order(module["main"].body):  # operands first, or a deep model would exhaust Python's stack
        body = replacer.visit(value)
    declared = {name: declaration(each, own) for name, each in problems.items() if (own := arguments(each))}
    return with_main(module, body, declared)


def with_packed_weights(module: Any, packings: Mapping[Problem, Packing | None]) -> Any:
    """A weight is packed once for all the layers that want it in the same layout."""
    packed: dict[object, Any] = {}

    def call(function: Any, problem: Problem, given: list[Any]) -> Any:
        if packing := packings[problem]:
            weight = given[packing.position]
            if (key := (weight.data, packing.layout)) not in packed:
                packed[key] = constant(packing.packed(array_of(weight)))
            given[packing.position] = packed[key]
        return relay.Call(function, given)

    def arguments(problem: Problem) -> list[Argument]:
        packing = packings[problem]
        return packing.arguments(problem) if packing else list(problem.arguments)

    return replaced(module, call, arguments)


def constant(array: Any) -> Any:
    """`relay.const` would narrow a type of 64 bits."""
    return relay.Constant(tvm.nd.array(array))
