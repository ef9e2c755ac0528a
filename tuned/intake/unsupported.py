"""The words for a model that has an operator which the engine cannot import."""

from collections.abc import Sequence
from typing import Any

from ..wire.errors import Refusal, Unsupported
from ..wire.intake import Admit
from . import onnx_graph
from .normal_form.rewrites import REWRITES

# Operators that no rewrite covers, and that only one of the importers has.
ONLY_IN_RELAY = ("Adagrad", "Adam", "LinearRegressor", "Momentum")
COMPUTE_OUTSIDE = "Compute it outside the model, and export the model with its result as an input."


def refusal(model: Any, nodes: Sequence[Any], why: str | None, order: Admit) -> Refusal:
    first, operators = nodes[0], sorted({node.op_type for node in nodes})
    named = (
        onnx_graph.title(first) if len(operators) == 1 else f"{', '.join(operators)}, first {onnx_graph.title(first)}"
    )
    problem = f"Unsupported operator: {order.engine} cannot import {named}{f', because {why}' if why else ''}."
    if not order.normalizes and all(f"{node.domain}.{node.op_type}".lstrip(".") in REWRITES for node in nodes):
        return Refusal(f"{problem} The default recipe writes that as other operators: leave --recipe and --log out.")
    other = " The engines ansor and autotvm have it: use --engine ansor." if set(operators) <= {*ONLY_IN_RELAY} else ""
    if order.can_cut:
        return Unsupported(f"{problem}{other}", [node.output[0] for node in nodes])
    if onnx_graph.computed_from_inputs(model.graph).isdisjoint(first.input):
        return Refusal(f"{problem}{other} {COMPUTE_OUTSIDE}")
    return Refusal(f"{problem}{other} Make the model return what that operator reads, and apply it afterwards.")


def refuse_random_numbers(model: Any, operators: Sequence[str], engine: str) -> None:
    """This needs no sizes and no run, so it can be said before anything else is asked of the user."""
    used = {each.name for each in model.graph.output}
    for node in reversed(onnx_graph.in_order(model.graph)):
        if used.isdisjoint(node.output) or node.op_type in ("Shape", "Size"):
            continue
        if onnx_graph.draws_random_numbers(node) and node.op_type not in operators:
            problem = f"Unsupported operator: {engine} cannot import {onnx_graph.title(node)}."
            raise Unsupported(problem, [node.output[0]])
        used.update(node.input)
