"""Keeping Relay modules' weights beside them. TVM 0.19 pickles a tensor as base64 in JSON, once for each module."""

import math
from collections.abc import Callable
from typing import Any

import tvm
from tvm import relay

SMALLEST = 2**16  # elements
_PREFIX = "tunedeck_weight_"


class _Lifter(relay.ExprMutator):
    """Makes a parameter of each large constant, named by its tensor's number among `tensors`."""

    def __init__(self, tensors: dict[Any, int]) -> None:
        super().__init__()
        self._tensors = tensors
        self._parameters: list[Any] = []

    def visit_constant(self, constant: Any) -> Any:
        tensor = constant.data
        if math.prod(tensor.shape) < SMALLEST:
            return constant
        number = self._tensors.setdefault(tensor, len(self._tensors))
        self._parameters.append(relay.var(f"{_PREFIX}{number}", shape=tensor.shape, dtype=tensor.dtype))
        return self._parameters[-1]

    def lifted(self, main: Any) -> Any:
        relay.analysis.post_order_visit(main.body, self.visit)  # or a deep model would exhaust the stack
        return relay.Function([*main.params, *self._parameters], self.visit(main.body), attrs=main.attrs)


def taken_apart(lowered: Any) -> dict[str, Any]:
    """`lowered` is a module, or a dict that has some."""
    tensors: dict[Any, int] = {}
    light = _with_mains(lowered, lambda main: _Lifter(tensors).lifted(main))
    return {"lowered": light if tensors else lowered, "weights": [(each.dtype, each.numpy()) for each in tensors]}


def put_together(kept: Any) -> Any:
    """An earlier release kept the modules whole, which `export --module` reads until its job is migrated."""
    if not isinstance(kept, dict) or "weights" not in kept:
        return kept
    tensors = [tvm.nd.empty(array.shape, dtype).copyfrom(array) for dtype, array in kept["weights"]]

    def bound(main: Any) -> Any:
        lifted = [each for each in main.params if each.name_hint.startswith(_PREFIX)]
        constants = {each: relay.Constant(tensors[int(each.name_hint.removeprefix(_PREFIX))]) for each in lifted}
        inputs = [each for each in main.params if each not in constants]
        return relay.Function(inputs, relay.bind(main.body, constants), attrs=main.attrs)

    return _with_mains(kept["lowered"], bound) if tensors else kept["lowered"]


def _with_mains(lowered: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(lowered, dict):
        return {name: _with_mains(each, change) for name, each in lowered.items()}
    if not isinstance(lowered, tvm.IRModule):
        return lowered
    module = tvm.IRModule(dict(lowered.functions.items()), lowered.type_definitions, lowered.attrs)
    module["main"] = change(lowered["main"])
    return relay.transform.InferType()(module)
