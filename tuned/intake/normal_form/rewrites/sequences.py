"""A sequence is a list of tensors while the graph is being made, and an optional is a tensor or None."""

from typing import Any

from ..graph import Graph
from ..open_rules import require_fixed
from ..values import Node
from .control_flow import call, stacked
from .table import rewrites


@rewrites("SequenceConstruct", "SequenceEmpty")
def construct(graph: Graph, node: Node) -> Any:
    return list(node.inputs)


@rewrites("SequenceLength")
def length(graph: Graph, node: Node) -> Any:
    return graph.constant(len(node.inputs[0]))


@rewrites("SequenceAt")
def at(graph: Graph, node: Node) -> Any:
    return node.inputs[0][node.inputs[1].constant.item()]


@rewrites("SequenceInsert")
def insert(graph: Graph, node: Node) -> Any:
    items, item, position = node.padded(3)
    place = len(items) if position is None else position.constant.item()
    return [*items[:place], item, *items[place:]]


@rewrites("SequenceErase")
def erase(graph: Graph, node: Node) -> Any:
    items, position = node.padded(2)
    place = (-1 if position is None else position.constant.item()) % len(items)
    return items[:place] + items[place + 1 :]


@rewrites("SequenceMap")
def map_(graph: Graph, node: Node) -> Any:
    columns = [each if isinstance(each, list) else [each] * len(node.inputs[0]) for each in node.inputs]
    results = [call(graph, node, "body", list(row)) for row in zip(*columns, strict=True)]
    return tuple(map(list, zip(*results, strict=True)))


@rewrites("SplitToSequence")
def split(graph: Graph, node: Node) -> Any:
    (x, sizes), axis = node.padded(2), node.get("axis", 0)
    if sizes is not None and sizes.rank:
        return graph.add(graph.node("Split", x, sizes, axis=axis, outputs=sizes.size))
    step = 1 if sizes is None else sizes.known.item()
    count = -(-x.shape[axis] // step)
    require_fixed("the number of its parts", count)
    if sizes is None and not node.get("keepdims", 1):
        return [x.item(axis, index) for index in range(count)]
    return [x.part(axis, index * step, (index + 1) * step) for index in range(count)]


@rewrites("ConcatFromSequence")
def concat(graph: Graph, node: Node) -> Any:
    (items,), axis = node.inputs, node.get("axis")
    return stacked(graph, items, axis) if node.get("new_axis") else graph.Concat(*items, axis=axis)


@rewrites("Optional", "OptionalGetElement")
def optional(graph: Graph, node: Node) -> Any:
    return tuple(node.padded(1))


@rewrites("OptionalHasElement")
def has_element(graph: Graph, node: Node) -> Any:
    return graph.constant(node.padded(1)[0] is not None)
