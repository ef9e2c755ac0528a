"""RNN, GRU and LSTM. The usual kinds stay if the engine makes a loop of them, and the others are unrolled.

The inputs of all steps are then multiplied by their weights in one product.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ....compiler.ir.open_sizes import least
from ....wire.ways import LOOPS
from ..graph import Graph
from ..open_rules import require_fixed
from ..values import Node, Value
from .control_flow import stacked
from .table import rewrites

Activation = Callable[[Value], Value]
_USUAL = {"RNN": ["Tanh"], "GRU": ["Sigmoid", "Tanh"], "LSTM": ["Sigmoid", "Tanh", "Tanh"]}
_OPERATORS = ("Relu", "Tanh", "Sigmoid", "LeakyRelu", "ThresholdedRelu", "HardSigmoid", "Elu", "Softsign", "Softplus")
_PARAMETERS = {"leakyrelu": 1, "thresholdedrelu": 1, "elu": 1, "hardsigmoid": 2, "affine": 2, "scaledtanh": 2}


def _activations(graph: Graph, node: Node, directions: int) -> Iterator[Activation]:
    given = {name: iter(node.get(f"activation_{name}", [])) for name in ("alpha", "beta")}
    operators = {name.lower(): name for name in _OPERATORS}

    def apply(name: str, parameters: dict[str, float], x: Value) -> Any:
        alpha, beta = parameters.get("alpha", 1.0), parameters.get("beta", 0.0)
        if name in ("affine", "scaledtanh"):
            return x * alpha + beta if name == "affine" else graph.Tanh(x * beta) * alpha
        return getattr(graph, operators[name])(x, **parameters)

    for name in [each.decode() for each in node.get("activations", [])] or _USUAL[node.operator] * directions:
        taken = {key: next(given[key], None) for key in list(given)[: _PARAMETERS.get(name.lower(), 0)]}
        yield functools.partial(apply, name.lower(), {key: value for key, value in taken.items() if value is not None})


@dataclass(frozen=True)
class _Cell:
    """One direction's. Each step takes the input's share of the gates and the state, and gives the next state."""

    node: Node
    weights: Value  # of the hidden state, a column for each gate's unit
    bias: Value | None  # of the hidden state
    peepholes: Value | None
    activations: list[Activation]

    def _gate(self, value: Value, number: int, count: int = 1) -> Value:
        hidden = self.weights.shape[0]
        return value.part(-1, number * hidden, (number + count) * hidden)

    def _activated(self, number: int, x: Value) -> Value:
        limit = self.node.get("clip")
        return self.activations[number](x if limit is None else x.at_least(-limit).at_most(limit))

    def rnn(self, x: Value, hidden: Value) -> list[Value]:
        return [self._activated(0, x + (hidden @ self.weights).plus(self.bias))]

    def gru(self, x: Value, hidden: Value) -> list[Value]:
        def own(state: Value, first: int, count: int) -> Value:
            return (state @ self._gate(self.weights, first, count)).plus(
                self.bias and self._gate(self.bias, first, count)
            )

        is_linear = self.node.get("linear_before_reset")
        gates = own(hidden, 0, 3 if is_linear else 2)
        update, reset = (self._activated(0, self._gate(x, at) + self._gate(gates, at)) for at in (0, 1))
        recalled = reset * self._gate(gates, 2) if is_linear else own(reset * hidden, 2, 1)
        return [(1 - update) * self._activated(1, self._gate(x, 2) + recalled) + update * hidden]

    def lstm(self, x: Value, hidden: Value, cell: Value) -> list[Value]:
        gates = x + (hidden @ self.weights).plus(self.bias)

        def gate(number: int, seen: Value) -> Value:
            peeped = self.peepholes and self._gate(self.peepholes, number) * seen
            return self._activated(0, self._gate(gates, number).plus(peeped))

        entering = gate(0, cell)
        kept = 1 - entering if self.node.get("input_forget") else gate(2, cell)
        cell = kept * cell + entering * self._activated(1, self._gate(gates, 3))
        return [gate(1, cell) * self.activations[2](cell), cell]


def _rows(graph: Graph, inputs: Value, step: int, batch: int) -> Value:
    """Gathered, so that every step has the same kernels. A slice would make other ones for each offset."""
    return graph.plain("Gather", inputs.reshape(-1, batch * inputs.shape[1]), [step], axis=0).reshape(batch, -1)


def _is_usual(node: Node, directions: int) -> bool:
    """Whether it is as torch and Keras make it: in float32, with constant weights and no rarer attribute."""
    x, weights, recurrence, bias, *_, peepholes = node.padded(8)
    usual = _USUAL[node.operator] * directions
    has_usual_cell = (
        [each.decode() for each in node.get("activations", [])] in ([], usual)
        and (node.operator != "GRU" or node.get("linear_before_reset"))
        and not (peepholes or node.get("input_forget") or "clip" in node.attributes)
    )
    are_constant = all(each is None or each.name in x.graph.stored for each in (weights, recurrence, bias))
    return bool(has_usual_cell and are_constant and x.dtype == "float32")


def _kept(graph: Graph, node: Node, x: Value, initial: list[Value | None]) -> list[Value]:
    """With its steps first, all of its outputs, a bias and first states."""
    weights, recurrence, bias = node.padded(4)[1:]
    directions, width, hidden = recurrence.shape
    states = [each or graph.zeros((directions, x.shape[1], hidden), x.dtype) for each in initial]
    inputs = x, weights, recurrence, bias or graph.zeros((directions, 2 * width), x.dtype), None, *states
    settings = {"hidden_size": hidden, "direction": node.get("direction", "forward")}
    settings |= {"linear_before_reset": 1} if node.operator == "GRU" else {}
    return graph.keep(graph.node(node.operator, *inputs, outputs=1 + len(states), **settings))


@rewrites("RNN", "GRU", "LSTM")
def recurrent(graph: Graph, node: Node) -> Any:
    x, weights, recurrence, bias, lengths, *initial, peepholes = node.padded(8)
    initial, is_batch_first = initial[: 2 if node.operator == "LSTM" else 1], node.get("layout", 0)
    if is_batch_first:
        x, *initial = (each and each.transpose(1, 0, 2) for each in (x, *initial))
    (steps, batch, _), (directions, width, hidden) = x.shape, recurrence.shape
    if lengths is not None and lengths.is_known and all(each == steps for each in lengths.known.flat):
        lengths = None
    if graph.knows(LOOPS) and not lengths and _is_usual(node, directions) and min(map(least, x.shape)) > 0:
        whole, *last = _kept(graph, node, x, initial)
        return (
            (whole.transpose(2, 0, 1, 3), *(each.transpose(1, 0, 2) for each in last))
            if is_batch_first
            else (whole, *last)
        )
    require_fixed("the number of its steps", steps)
    activations, each_way = list(_activations(graph, node, directions)), len(_USUAL[node.operator])
    sequences, finals = [], []
    for way in range(directions):
        own_bias, own_peepholes = (each and each.item(0, way) for each in (bias, peepholes))
        cell = _Cell(
            node,
            recurrence.item(0, way).transpose(1, 0),
            own_bias and own_bias.part(0, width, 2 * width),
            own_peepholes,
            activations[way * each_way :],
        )
        inputs = x.reshape(steps * batch, -1) @ weights.item(0, way).transpose(1, 0)
        inputs = inputs.plus(own_bias and own_bias.part(0, 0, width))
        state = [each.item(0, way) if each else graph.zeros((batch, hidden), x.dtype) for each in initial]
        outputs = {}
        for step in reversed(range(steps)) if way or node.get("direction") == "reverse" else range(steps):
            new = getattr(cell, node.operator.lower())(_rows(graph, inputs, step, batch), *state)
            is_running = lengths and lengths.reshape(batch, 1) > step
            outputs[step] = new[0].where(is_running, 0) if is_running else new[0]
            state = [one.where(is_running, old) for one, old in zip(new, state, strict=True)] if is_running else new
        sequences.append(graph.Concat(*(outputs[step] for step in range(steps)), axis=0).reshape(steps, batch, hidden))
        finals.append([each.where(lengths.reshape(batch, 1) > 0, 0) for each in state] if lengths else state)
    whole = stacked(graph, sequences, 1)
    last = [stacked(graph, list(each), is_batch_first) for each in zip(*finals, strict=True)]
    return (whole.transpose(2, 0, 1, 3) if is_batch_first else whole, *last)
