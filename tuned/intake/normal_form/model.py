"""From a whole ONNX model to its normal form."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from ...compiler.ir.open_sizes import Open, Undecided
from ...wire.errors import headline
from .. import onnx_graph
from . import single_node, size_nodes
from .checks import Checks, Held
from .graph import Graph, Rewrite, widened
from .guards import GUARDS
from .rewrites import REWRITES
from .values import NoNormalForm


class Stuck(Exception):
    """At a node of the user's model."""

    def __init__(self, node: Any, why: str) -> None:
        super().__init__(f"at {onnx_graph.title(node)}: {why}")
        self.node, self.why = node, why


def normal_form(
    model: Any,
    inputs: Sequence[dict[str, Any]],
    known: Collection[str],
    outputs: Sequence[np.ndarray] = (),
    rewrites: Mapping[str, Rewrite] = REWRITES,
    held: Held = (),
) -> Any:
    """`inputs` has each one's name, shape and dtype. `known` are the operators that the importer has. `outputs` are
    some that the framework gave.

    Each node's `doc_string` is the title of the node that it came from. If it has checks, their flags are one more
    output. If the shapes have open sizes, every tensor is described, with their expressions as its axes' names.
    """
    opset = max((each.version for each in model.opset_import if each.domain in ("", "ai.onnx")), default=1)
    graph = Graph(opset, rewrites, known)
    graph.checks = Checks(graph, GUARDS, held)
    given = {each["name"]: graph.input(each["name"], np.dtype(each["dtype"]), each["shape"]) for each in inputs}
    if not graph.is_open:
        graph.output_shapes = {each.name: array.shape for each, array in zip(model.graph.output, outputs, strict=False)}
    values = {each.name: graph.tensor(each) for each in model.graph.initializer}
    values |= {name: widened(value) for name, value in given.items()}
    for node in onnx_graph.in_order(model.graph):
        graph.origin = onnx_graph.title(node)
        try:
            graph.add_proto(node, values, opset, None, is_users=True)
        except (NoNormalForm, Undecided) as error:
            raise Stuck(node, str(error)) from error
        except Exception as error:
            needs_number = isinstance(error, TypeError) and Open.__name__ in str(error)
            raise Stuck(node, "it needs fixed sizes" if needs_number else headline(error)) from error
    results = [_as_declared(graph, values[each.name], each) for each in model.graph.output]
    flags = graph.checks.output(given)

    made = helper.make_graph(graph.nodes, "normal", [], [each.described(each.name) for each in results])
    made.output.extend([flags] if flags else [])
    made.input.extend(given[name].described(name) for name in given)
    read = onnx_graph.drop_unused_nodes(made)
    opsets = single_node.opsets(graph.opset, {node.domain for node in made.node})
    normal = helper.make_model(made, opset_imports=opsets, ir_version=single_node.ir_version(graph.opset))
    if graph.is_open:
        inner = read - {each.name for each in made.output}
        normal.graph.value_info.extend(each.described(each.name) for each in graph.results if each.name in inner)
        size_nodes.add_to(normal, {name: sizes for name, sizes in graph.sizes.items() if name in read}, given)
    for name in [name for name in graph.stored if name in read]:
        normal.graph.initializer.add().CopyFrom(numpy_helper.from_array(graph.stored.pop(name), name))
    return normal


def _as_declared(graph: Graph, value: Any, declared: Any) -> Any:
    """Every output is some node's, even if it is an input, a constant or the same as another."""
    if (kind := declared.type.tensor_type.elem_type) and kind != value.onnx_type:
        value = graph.keep(graph.node("Cast", value, to=kind))[0]
    return graph.keep(graph.node("Identity", value), may_vanish=False)[0]
