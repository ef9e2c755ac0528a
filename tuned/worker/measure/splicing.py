"""Running a model with some of its kernels taken from other libraries of it, so that a mixture needs no build."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..run_library import Library

_BUILT_IN = "vm.builtin."
_SKIP = 1  # what a hook of Relax's virtual machine answers to have a call left out


@dataclass(frozen=True)
class Call:
    """One of a library's kernels, with its own weights."""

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
        if name.startswith(_BUILT_IN) and isinstance(result, Tensor):
            made[result.__chandle__()] = result
        elif before and not name.startswith(_BUILT_IN):
            tensors = {at: each for at, each in enumerate(arguments) if isinstance(each, Tensor)}
            calls.append(Call(kernel, {at: each for at, each in tensors.items() if each.__chandle__() not in made}))

    library.machine.set_instrument(hook)
    library.run()
    made.clear()
    return calls


def answer(library: Library, inputs: Sequence[np.ndarray], others: Sequence[Call | None]) -> list[np.ndarray]:
    """`others` has a place for each of the library's calls, with what is to be called instead."""
    upcoming = iter(others)

    def hook(_: object, name: str, before: bool, __: object, *arguments: Any) -> int | None:
        if before and not name.startswith(_BUILT_IN) and (other := next(upcoming)):
            other(arguments)
            return _SKIP
        return None

    library.machine.set_instrument(hook)
    return library.answer(inputs)
