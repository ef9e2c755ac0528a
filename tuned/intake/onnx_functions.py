"""Writing the bodies of an ONNX model's local functions in place of their calls.

ONNX's own inliner drops the defaults of a function's attributes, and takes no model of over 2 GB.
"""

import itertools
from collections.abc import Mapping
from typing import Any

import onnx

from ..wire.errors import Refusal
from . import onnx_graph

Key = tuple[str, str, str]  # a function's domain, name and overload


def inline(model: Any) -> None:
    """A valid function's operators mean the same in its opsets as in the model's, so only new domains are added."""
    if not model.functions:
        return
    _Inliner(model).expand(model.graph, ())
    versions = {each.domain: each.version for function in model.functions for each in function.opset_import}
    for domain in sorted(versions.keys() - {each.domain for each in model.opset_import}):
        model.opset_import.add(domain=domain, version=versions[domain])
    del model.functions[:]


class _Inliner:
    def __init__(self, model: Any) -> None:
        self._functions = {(each.domain, each.name, each.overload): each for each in model.functions}
        self._taken = {name for graph in onnx_graph.graphs(model.graph) for name in _defined(graph)}
        self._calls = itertools.count(1)

    def expand(self, graph: Any, callers: tuple[Key, ...]) -> None:
        written = list(graph.node)
        del graph.node[:]
        for node in written:
            self._add(node, graph, callers)

    def _add(self, node: Any, graph: Any, callers: tuple[Key, ...]) -> None:
        key = (node.domain, node.op_type, node.overload)
        if key in callers:
            raise Refusal(f"The model's function {node.op_type} calls itself, which ONNX forbids. Export it again.")
        if key in self._functions:
            for each in self._body(node, self._functions[key]):
                self._add(each, graph, (*callers, key))
            return
        for inner in onnx_graph.subgraphs(node):
            self.expand(inner, callers)
        graph.node.add().CopyFrom(node)

    def _body(self, call: Any, function: Any) -> list[Any]:
        """A copy of the function's nodes, with this call's tensors and attributes."""
        body = onnx.GraphProto()
        for node in function.node:
            body.node.add().CopyFrom(node)
        number = next(self._calls)
        graphs = list(onnx_graph.graphs(body))
        names = {name: self._unused(f"{name}__{number}") for graph in graphs for name in _defined(graph) if name}
        names |= {own: given for own, given in zip(function.output, call.output, strict=False) if given}
        names |= dict(zip(function.input, itertools.chain(call.input, itertools.repeat("")), strict=False))
        for graph in graphs:
            _rename(graph, names, number)
        attributes = {each.name: each for each in (*function.attribute_proto, *call.attribute)}
        for node in list(onnx_graph.nodes(body)):
            _bind(node, attributes)
        for own, given in zip(function.output, call.output, strict=False):
            if given and names[own] != given:  # it returns an input, or one tensor twice
                body.node.add(op_type="Identity", input=[names[own]], output=[given])
        return list(body.node)

    def _unused(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


def _defined(graph: Any) -> list[str]:
    given = [each.name for each in (*graph.input, *graph.initializer)]
    return [*given, *(name for node in graph.node for name in node.output)]


def _rename(graph: Any, names: Mapping[str, str], number: int) -> None:
    for each in (*graph.input, *graph.output, *graph.initializer, *graph.value_info):
        each.name = names.get(each.name, each.name)
    for node in graph.node:
        node.name = node.name and f"{node.name}__{number}"
        for listed in (node.input, node.output):
            listed[:] = [names.get(name, name) for name in listed]


def _bind(node: Any, attributes: Mapping[str, Any]) -> None:
    """An attribute that neither the call nor a default gives is left out, so that the node's own default holds."""
    for at, attribute in reversed(list(enumerate(node.attribute))):
        if attribute.ref_attr_name in attributes:
            name = attribute.name
            attribute.CopyFrom(attributes[attribute.ref_attr_name])
            attribute.name = name
        elif attribute.ref_attr_name:
            del node.attribute[at]
