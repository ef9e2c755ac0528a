"""Einsum with open sizes, as matrix products. The importers' own needs fixed ones."""

import math
import string
from collections.abc import Collection
from typing import Any

from ..graph import Graph
from ..values import Node, NoNormalForm, Value
from .table import rewrites


def _labels(node: Node) -> tuple[list[str], str]:
    """Each operand's and the result's, with a digit for each axis of an ellipsis."""
    given, arrow, result = node.get("equation").replace(" ", "").partition("->")
    terms = given.split(",")
    counts = [x.rank - len(term.replace("...", "")) for x, term in zip(node.inputs, terms, strict=True)]
    if not arrow:
        result = "..." + "".join(sorted(label for label in given if label.isalpha() and given.count(label) == 1))
    digits = string.digits[: max(counts)]
    terms = [term.replace("...", digits[len(digits) - count :]) for term, count in zip(terms, counts, strict=True)]
    return terms, result.replace("...", digits)


def _arranged(graph: Graph, x: Value, labels: str, wanted: str) -> Value:
    """With these axes, and summed over the others."""
    if others := [axis for axis, label in enumerate(labels) if label not in wanted]:
        x = graph.ReduceSum(x, others, keepdims=0)
    kept = _among(labels, wanted)
    return x.transpose(*map(kept.index, wanted)) if wanted else x


def _among(labels: str, chosen: Collection[str]) -> str:
    return "".join(label for label in labels if label in chosen)


@rewrites("Einsum")
def einsum(graph: Graph, node: Node) -> Any:
    if not node.is_open:
        return None
    terms, result = _labels(node)
    if any(len(set(term)) < len(term) for term in terms):
        raise NoNormalForm("it takes a diagonal")
    x = node.inputs[0]
    labels = terms[0]
    for at, (y, theirs) in enumerate(zip(node.inputs[1:], terms[1:], strict=True), 2):
        needed = set(result).union(*terms[at:])
        batch = _among(labels, needed & set(theirs))
        inner = _among(labels, set(theirs) - needed)
        rows = _among(labels, needed - set(theirs))
        columns = _among(theirs, needed - set(labels))
        x = _arranged(graph, x, labels, batch + rows + inner)
        y = _arranged(graph, y, theirs, batch + inner + columns)
        heights = x.shape[len(batch) :][: len(rows)]
        widths = y.shape[len(batch) + len(inner) :]
        x = x.reshape(*x.shape[: len(batch)], math.prod(heights), -1)
        x = x @ y.reshape(*y.shape[: len(batch)], -1, math.prod(widths))
        x = x.reshape(*x.shape[:-2], *heights, *widths)
        labels = batch + rows + columns
    return _arranged(graph, x, labels, result)
