"""One Relay library for several shapes. The first shape's graph holds every weight, and lends them to the others."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import tvm

from ..run_library import GRAPH_OF_SHAPE
from ..values import Built, content_key


def joined(builds: Iterable[Built]) -> Built:
    """Each was built under its own shape's name. `Library.of_shape` reads what this writes."""
    numbers: dict[str, int] = {}  # of the weights, by content
    stored: dict[str, Any] = {}
    workloads, tuned, constants = dict[str, str | None](), set[str](), list[tuple[Any, str]]()
    parts = []
    for shape, built in enumerate(builds):
        graph, own = json.loads(built.module.get_graph_json()), built.module.get_params()
        readers = {id(tensor): name for tensor, name in built.constants}
        taken = set[int]()
        for position in graph["arg_nodes"]:
            if (tensor := own.get((node := graph["nodes"][position])["name"])) is not None:
                # A graph's inputs must have different names, so a weight that it has twice is stored twice.
                key = content_key(tensor.numpy())
                while numbers.get(key) in taken:
                    key += " again"
                taken.add(number := numbers.setdefault(key, len(numbers)))
                node["name"] = f"p{number}"
                if stored.setdefault(node["name"], tensor) is tensor:
                    constants.append((tensor, readers.get(id(tensor), "")))
        if shape:
            stored[GRAPH_OF_SHAPE.format(shape)] = tvm.nd.array(np.frombuffer(json.dumps(graph).encode(), "uint8"))
        parts.append((graph, built.module.get_lib()))
        workloads |= built.workloads
        tuned |= built.tuned
    first, library = parts[0]
    for _, other in parts[1:]:
        library.import_module(other)
    _hold(first, stored)
    pairs = (each for pair in stored.items() for each in pair)
    module = tvm.get_global_func("tvm.graph_executor_factory.create")(json.dumps(first), library, "default", *pairs)
    return Built(module, workloads, tuned, constants)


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
