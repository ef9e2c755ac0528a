"""Refusing a torch model that remembers its earlier calls. An export would keep the state of its example for ever."""

import zlib
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from ..wire.errors import Refusal
from . import torch_scripts
from .torch_devices import KEPT_BY_TORCH
from .torch_influence import Influence, memory_of

MOST_NAMED = 4
_PLAIN = bool | int | float | complex | str | bytes | np.generic | None
_NO_STATE = ("builtins", "logging", "threading", "torch")  # packages whose objects are not looked into


@dataclass(frozen=True)
class _Held:
    """Something that a module holds. Two are equal if their contents are."""

    kind: str  # buffer, parameter or attribute
    content: object
    memory: object = field(default=None, compare=False)
    is_number: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class _Call:
    influence: Influence
    outputs: list[object]
    state: dict[str, _Held]  # after it
    changed_inputs: list[int]


def require_stateless(module: Any, run: Callable[[list[Any]], Sequence[Any]], tensors: list[Any]) -> list[int]:
    """Calls a model that has not run yet twice. Gives the positions of the inputs that it writes to.

    The first call may fill caches, with anything that does not depend on the inputs' values.
    """
    before = _state(module, set())
    first = _call(module, run, tensors, set())
    second = _call(module, run, tensors, first.influence.written)
    remembered = first.influence.influenced
    state = before | second.state | first.state

    names = _changed(first.state, second.state)
    names += [name for name, held in second.state.items() if held.memory in remembered]
    for name, held in first.state.items():
        if held.memory in remembered and (held.kind != "attribute" or held.memory in second.influence.read):
            names.append(name)
    if any(not each.is_truth for each in first.influence.escapes):
        names += [name for name in _changed(before, first.state) if state[name].is_number]
    if first.outputs != second.outputs and not names:
        names = _changed(before, first.state)
    found = [f"{state[name].kind} {name}" for name in dict.fromkeys(names)]
    if first.influence.gave_numbers and not found:  # it has branches that the example may not take
        found = [f"attribute {name}" for name in torch_scripts.attributes_written(module)]
    if not found and not remembered.isdisjoint(second.influence.read):
        found = ["tensor in a global variable or a closure"]
    if found:
        raise Refusal(_about_state(found))
    if first.outputs != second.outputs:
        raise Refusal(
            "The model gives other outputs each time that it runs on the same inputs, so no build could be right. Call "
            "eval() before you save it, and make random numbers and global variables inputs of forward."
        )
    return first.changed_inputs


def _about_state(found: list[str]) -> str:
    more = f" and {len(found) - MOST_NAMED} more" if len(found) > MOST_NAMED else ""
    problem = f"The model changes its {', '.join(found[:MOST_NAMED])}{more} when it runs"
    advice = "Make forward take that state as an input and return its new value, or stop changing it."
    if any(each.endswith(("running_mean", "num_batches_tracked")) for each in found):
        advice = "It is in training mode: call eval() before you save it."
    return f"{problem}, and a build keeps nothing from one call to the next. {advice}"


def _call(module: Any, run: Callable[[list[Any]], Sequence[Any]], tensors: list[Any], written: set[object]) -> _Call:
    inputs = [tensor.clone() for tensor in tensors]
    influence = Influence(inputs)
    with influence.followed():
        outputs = run(inputs)
    changed = [at for at, tensor in enumerate(inputs) if memory_of(tensor) in influence.written]
    return _Call(influence, list(map(_digest, outputs)), _state(module, written | influence.written), changed)


def _changed(old: dict[str, _Held], new: dict[str, _Held]) -> list[str]:
    """A list that has grown is named without its items."""
    names = [name for name in old | new if old.get(name) != new.get(name)]
    return [name for name in names if name.rpartition(".")[0] not in names]


def _state(module: Any, written: set[object]) -> dict[str, _Held]:
    """By name. Parameters may be gigabytes, so only those that are `written` are read."""
    state: dict[str, _Held] = {}
    seen: dict[int, object] = {}
    waiting = deque([("", "attribute", module)])
    while waiting:
        name, kind, value = waiting.popleft()
        if isinstance(value, torch.Tensor):
            memory = memory_of(value)
            state[name] = _Held(kind, None if kind == "parameter" and memory not in written else _digest(value), memory)
        elif isinstance(value, np.ndarray):
            state[name] = _Held(kind, zlib.crc32(value.tobytes()), is_number=True)
        elif isinstance(value, _PLAIN):
            state[name] = _Held(kind, repr(value), is_number=isinstance(value, int | float | np.number))
        else:
            state[name] = _Held(kind, len(value) if isinstance(value, list | dict | set | deque) else type(value))
            if id(value) not in seen or isinstance(value, tuple):
                seen[id(value)] = value
                waiting.extend((f"{name}.{key}".lstrip("."), own, part) for key, own, part in _parts(value))
    return state


def _parts(value: Any) -> Iterator[tuple[object, str, Any]]:
    """Each with its name and kind."""
    attributes: Mapping[Any, Any] = {}
    if isinstance(value, torch.nn.Module):
        yield from ((name, "parameter", each) for name, each in value._parameters.items())
        yield from ((name, "buffer", each) for name, each in value._buffers.items())
        attributes = dict(value._modules.items()) | _own_attributes(value)
    elif isinstance(value, dict):
        attributes = value
    elif isinstance(value, list | tuple | deque):
        attributes = dict(enumerate(value))
    elif type(value).__module__.partition(".")[0] not in _NO_STATE:
        attributes = getattr(value, "__dict__", {})
    yield from ((name, "attribute", each) for name, each in attributes.items())


def _own_attributes(module: Any) -> dict[str, Any]:
    if isinstance(module, torch.jit.ScriptModule):
        return torch_scripts.attributes(module)
    if isinstance(module, torch.fx.GraphModule):  # the rest describes its graph
        return {name: each for name, each in vars(module).items() if isinstance(each, torch.Tensor)}
    of_class = {name: each for name, each in vars(type(module)).items() if not name.startswith("__")}
    return {name: each for name, each in (of_class | vars(module)).items() if name not in KEPT_BY_TORCH}


def weight_checksums(module: Any) -> list[str]:
    return [str(_digest(tensor)) for tensor in (*module.parameters(), *module.buffers())]


def _digest(tensor: Any) -> object:
    if torch.nn.parameter.is_lazy(tensor) or tensor.is_meta:
        return None
    dense = tensor.detach().dequantize() if tensor.is_quantized else tensor.detach().to_dense()
    flat = dense.resolve_conj().reshape(-1).clone(memory_format=torch.contiguous_format)
    return tuple(dense.shape), zlib.crc32(flat.view(torch.uint8).numpy())
