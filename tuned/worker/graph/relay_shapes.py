"""One Relay library for a job's shapes. The first one's graph holds every weight once, and lends them to the others."""

import itertools
import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import tvm

from ..compat.relay_constants import without_loader
from ..run_library import GRAPH_OF_SHAPE
from ..values import Built, content_key


def joined(builds: Iterable[Built]) -> Built:
    """Each was built under its own shape's name. `Library.of_shape` reads what this writes."""
    names: dict[str, str] = {}  # of the weights, by content
    stored: dict[str, Any] = {}
    workloads: dict[str, str | None] = {}
    tuned: set[str] = set()
    constants: list[tuple[Any, str]] = []
    parts = []
    for shape, built in enumerate(builds):
        graph = json.loads(built.module.get_graph_json())
        own = built.module.get_params()
        readers = {id(tensor): name for tensor, name in built.constants}
        for position in graph["arg_nodes"]:
            if (tensor := own.get((node := graph["nodes"][position])["name"])) is not None:
                node["name"] = names.setdefault(content_key(tensor.numpy()), f"p{len(names)}")
                if node["name"] not in stored:
                    stored[node["name"]] = tensor
                    constants.append((tensor, readers.get(id(tensor), "")))
        _merge_inputs(graph)
        if shape:
            stored[GRAPH_OF_SHAPE.format(shape)] = tvm.nd.array(np.frombuffer(json.dumps(graph).encode(), "uint8"))
        parts.append((graph, without_loader(built.module.get_lib())))
        workloads |= built.workloads
        tuned |= built.tuned
    first, library = parts[0]
    for _, other in parts[1:]:
        library.import_module(other)
    _hold(first, stored)
    pairs = (each for pair in stored.items() for each in pair)
    module = tvm.get_global_func("tvm.graph_executor_factory.create")(json.dumps(first), library, "default", *pairs)
    return Built(module, workloads, tuned, constants)


def _merge_inputs(graph: dict[str, Any]) -> None:
    """Of the inputs that have one name, only the first stays. TVM lays a weight out anew for each of its readers."""
    nodes = graph["nodes"]
    rows = graph["node_row_ptr"]
    storages = graph["attrs"]["storage_id"][1]
    firsts: dict[str, int] = {}
    same = {at: firsts.setdefault(nodes[at]["name"], at) for at in graph["arg_nodes"]}
    kept = [at for at in range(len(nodes)) if same.get(at, at) == at]
    numbers = {old: new for new, old in enumerate(kept)}
    for reference in (*graph["heads"], *(each for node in nodes for each in node["inputs"])):
        reference[0] = numbers[same.get(reference[0], reference[0])]
    # A reshape lies in its operand's storage, and the executor allows no gap in the storages' numbers.
    moved = {storages[rows[at]]: storages[rows[first]] for at, first in same.items() if at != first}
    compact = {old: new for new, old in enumerate(sorted(set(storages) - moved.keys()))}
    storages[:] = [compact[moved.get(each, each)] for each in storages]
    for _, values in graph["attrs"].values():
        values[:] = [value for at in kept for value in values[rows[at] : rows[at + 1]]]
    graph["nodes"] = [nodes[at] for at in kept]
    graph["arg_nodes"] = [numbers[at] for at in firsts.values()]
    graph["node_row_ptr"] = list(itertools.accumulate((rows[at + 1] - rows[at] for at in kept), initial=0))


def _hold(graph: dict[str, Any], stored: dict[str, Any]) -> None:
    """Each tensor that the graph lacks becomes an input that nothing reads."""
    known, attributes = {graph["nodes"][position]["name"] for position in graph["arg_nodes"]}, graph["attrs"]
    for name, tensor in stored.items():
        if name not in known:
            graph["arg_nodes"].append(len(graph["nodes"]))
            graph["nodes"].append({"op": "null", "name": name, "inputs": []})
            graph["node_row_ptr"].append(graph["node_row_ptr"][-1] + 1)
            own = {"dltype": str(tensor.dtype), "shape": list(tensor.shape)}
            own["storage_id"] = max(attributes["storage_id"][1]) + 1
            for key, (_, values) in attributes.items():
                values.append(own.get(key, values[-1]))
