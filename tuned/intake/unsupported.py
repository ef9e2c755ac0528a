"""The words for a model that has an operator which the engine cannot import."""

from collections.abc import Sequence
from typing import Any

from ..wire.intake import Admit
from . import onnx_graph
from .normal_form.rewrites import REWRITES

# Operators that no rewrite covers, and that only one of the importers has.
ONLY_IN_RELAY = ("Adagrad", "Adam", "LinearRegressor", "Momentum")


def refusal(model: Any, nodes: Sequence[Any], why: str | None, order: Admit) -> str:
    first, operators = nodes[0], sorted({node.op_type for node in nodes})
    named = (
        onnx_graph.title(first) if len(operators) == 1 else f"{', '.join(operators)}, first {onnx_graph.title(first)}"
    )
    problem = f"Unsupported operator: {order.engine} cannot import {named}{f', because {why}' if why else ''}."
    if not order.normalizes and all(f"{node.domain}.{node.op_type}".lstrip(".") in REWRITES for node in nodes):
        return f"{problem} The default recipe writes that as other operators: leave --recipe and --log out."
    other = " The engines ansor and autotvm have it: use --engine ansor." if set(operators) <= {*ONLY_IN_RELAY} else ""
    return f"{problem}{other} {onnx_graph.way_around(model, first, order.can_cut)}"
