"""Running a model with some of its kernels taken from other libraries of it, so that a mixture needs no build."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..run_library import Library
from .build_check import answer_to
from .profiling import BUILT_IN, function_called

SMALLEST_WEIGHT = 4096  # elements; layers may share a smaller constant by chance
_SKIP = 1  # what a hook of Relax's virtual machine answers to have a call left out


@dataclass(frozen=True)
class Call:
    """One of a library's kernels, with its own weights."""

    name: str
    kernel: Callable[..., object]
    constants: Mapping[int, Any]  # by position

    def __call__(self, arguments: Sequence[Any]) -> None:
        self.kernel(*(self.constants.get(position, each) for position, each in enumerate(arguments)))


def calls_of(library: Library) -> list[Call]:
    """Of one run. Every library of a model has the same ones, in the same order."""
    from tvm.runtime import Tensor

    calls: list[Call] = []
    made = {each.__chandle__(): each for each in library.input_tensors()}  # kept, so that no handle is used again

    def hook(kernel: Callable[..., object], name: str, before: bool, result: Any, *arguments: Any) -> None:
        if name.startswith(BUILT_IN) and isinstance(result, Tensor):
            made[result.__chandle__()] = result
        elif before and not name.startswith(BUILT_IN):
            tensors = {at: each for at, each in enumerate(arguments) if isinstance(each, Tensor)}
            constants = {at: each for at, each in tensors.items() if each.__chandle__() not in made}
            calls.append(Call(function_called(name), kernel, constants))

    library.machine.set_instrument(hook)
    library.run()
    made.clear()
    return calls


def sharing_weights(calls: Sequence[Call]) -> list[list[int]]:
    """The calls' numbers in groups. Those whose largest constant is the same weight are together."""
    groups: dict[object, list[int]] = defaultdict(list)
    for at, call in enumerate(calls):
        weights = (each for each in call.constants.values() if math.prod(each.shape) >= SMALLEST_WEIGHT)
        largest = max(weights, key=lambda each: math.prod(each.shape), default=None)
        groups[(call.name, at) if largest is None else largest.__chandle__()].append(at)
    return list(groups.values())


def answer(library: Library, inputs: Sequence[np.ndarray], others: Mapping[int, Call]) -> list[np.ndarray]:
    """`others` has what is to be called in the place of some of the library's calls, by their numbers."""
    numbers = itertools.count()

    def hook(_: object, name: str, before: bool, __: object, *arguments: Any) -> int | None:
        if before and not name.startswith(BUILT_IN) and (other := others.get(next(numbers))):
            other(arguments)
            return _SKIP
        return None

    library.machine.set_instrument(hook)
    return answer_to(library, inputs)
