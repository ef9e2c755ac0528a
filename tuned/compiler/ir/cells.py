"""One step of a recurrent layer, on values of any kind. The gates are in ONNX's order."""

from collections.abc import Callable, Sequence
from typing import TypeVar

V = TypeVar("V")

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
STATES = {"RNN": 1, "GRU": 1, "LSTM": 2}  # the first is the hidden state, which is multiplied by the weight


def step(cell: str, apply: Callable[..., V], given: Sequence[V], recalled: Sequence[V], states: Sequence[V]) -> list[V]:
    """The next states, from the input's share of each gate and the hidden state's.

    `apply` takes the name of a formula's operator, and its operands.
    """

    def gate(number: int, activation: str = "sigmoid") -> V:
        return apply(activation, apply("add", given[number], recalled[number]))

    if cell == "RNN":
        return [gate(0, "tanh")]
    if cell == "GRU":
        update = gate(0)
        new = apply("tanh", apply("add", given[2], apply("multiply", gate(1), recalled[2])))
        return [
            apply("add", apply("subtract", new, apply("multiply", update, new)), apply("multiply", update, states[0]))
        ]
    memory = apply("add", apply("multiply", gate(2), states[1]), apply("multiply", gate(0), gate(3, "tanh")))
    return [apply("multiply", gate(1), apply("tanh", memory)), memory]
