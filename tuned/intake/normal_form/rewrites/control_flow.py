"""Branches are chosen or both computed, and loops are unrolled."""

from collections import ChainMap
from typing import Any

import numpy as np

from ..graph import MAX_NODES, Graph
from ..open_rules import require_fixed
from ..values import Node, NoNormalForm, Value
from .table import rewrites


def stacked(graph: Graph, values: list[Value], axis: int) -> Any:
    return graph.Concat(*(graph.Unsqueeze(each, [axis]) for each in values), axis=axis)


def call(graph: Graph, node: Node, name: str, arguments: list[Any]) -> list[Any]:
    """Adds the subgraph in the node's attribute of that name."""
    body = node.get(name)
    given = dict(zip((each.name for each in body.input), arguments, strict=False))
    return graph.run(body, ChainMap(given, node.scope), node.opset, is_users=True)


def _chosen(condition: Value, ifs: list[Any], elses: list[Any]) -> list[Any]:
    if condition.array is not None:
        return ifs if condition.array.item() else elses
    if any(isinstance(one, list) or one.shape != other.shape for one, other in zip(ifs, elses, strict=True)):
        cause = f"the sizes, as {condition.doubt}" if condition.doubt else "the data"
        raise NoNormalForm(f"the shape of what it gives depends on {cause}")
    return [one.where(condition.reshape(), other) for one, other in zip(ifs, elses, strict=True)]


@rewrites("If")
def if_(graph: Graph, node: Node) -> Any:
    (condition,) = node.inputs
    if condition.array is not None:
        return tuple(call(graph, node, "then_branch" if condition.array.item() else "else_branch", []))
    with graph.checks.only_if(condition):
        ifs = call(graph, node, "then_branch", [])
    with graph.checks.only_if(~condition):
        elses = call(graph, node, "else_branch", [])
    return tuple(_chosen(condition, ifs, elses))


@rewrites("Loop")
def loop(graph: Graph, node: Node) -> Any:
    """A loop that the data may end early runs all its turns, and ignores those after the end."""
    count, going, *carried = node.padded(max(2, len(node.inputs)))
    turns = np.iinfo("int64").max if count is None else count.known.item()
    require_fixed("the number of its turns", turns)
    obeys, going = going is not None, going or graph.constant(True)
    collected: list[list[Value]] = []
    for turn in range(turns):
        if going.array is not None and not going.array.item():
            break
        if going.array is None and (turns > MAX_NODES or node.outputs > len(carried)):
            raise NoNormalForm("how often it turns depends on the data")
        if turn >= MAX_NODES:
            raise NoNormalForm(f"it turns over {MAX_NODES:,} times")
        with graph.checks.only_if(going):
            again, *results = call(graph, node, "body", [graph.constant(turn), going, *carried])
        collected.append(results[len(carried) :])
        carried = _chosen(going, results[: len(carried)], carried)
        going = going if not obeys else again if going.array is not None else going & again
    return (*carried, *(stacked(graph, list(each), 0) for each in zip(*collected, strict=True)))


@rewrites("Scan")
def scan(graph: Graph, node: Node) -> Any:
    if node.opset < 9:
        raise NoNormalForm("it is of opset 8")
    count = node.get("num_scan_inputs")
    state, scanned = node.inputs[:-count], node.inputs[-count:]
    axes, backwards = node.get("scan_input_axes", [0] * count), node.get("scan_input_directions", [0] * count)
    length, collected = scanned[0].shape[axes[0]], []
    require_fixed("the number of its turns", length)
    for turn in range(length):
        ways = zip(scanned, axes, backwards, strict=True)
        items = [each.item(axis, length - 1 - turn if back else turn) for each, axis, back in ways]
        results = call(graph, node, "body", [*state, *items])
        state = results[: len(state)]
        collected.append(results[len(state) :])
    zeros = [0] * len(collected[0])
    axes, backwards = node.get("scan_output_axes", zeros), node.get("scan_output_directions", zeros)
    outputs = zip(zip(*collected, strict=True), axes, backwards, strict=True)
    return (*state, *(stacked(graph, list(each[::-1] if back else each), axis) for each, axis, back in outputs))
