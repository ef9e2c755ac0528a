"""Ansor and AutoTVM on one kernel that the user wrote, in place of a model. (MetaSchedule's is a model of one call.)

Records keep the workload that a script would give them. The library is a graph of one node, so it runs as any other.
"""

import json
import pickle
from collections.abc import Iterable, Sequence
from typing import Any

import tvm
from tvm import auto_scheduler

from ..graph.relay_model import arguments
from ..values import Built, Compiled, Histories, PreparedModel, Task
from .ansor.devices import hardware
from .ansor.engine import Ansor
from .autotvm.engine import AutoTvm
from .base import Engine


class _SingleKernel(Engine):
    """Its lowered form has the kernel's `name`, the names of its `inputs`, and its engine's way to make it."""

    def import_model(self, model: PreparedModel, notes: list[str]) -> Any:
        return pickle.loads(model.native.read_bytes()) | {"inputs": [each["name"] for each in model.inputs]}

    def apply_recipe(self, module: Any, notes: list[str]) -> Any:
        return module

    def rewritten(self, lowered: Any, histories: Histories) -> Any:
        return lowered["tensors"]

    def build_shapes(
        self, shapes: Iterable[Any], tasks: Sequence[Task], histories: Histories | None, notes: list[str]
    ) -> Built:
        (lowered,) = shapes
        (task,) = tasks or self.extract(lowered, notes)
        schedule = histories[0][1][0].candidate.schedule if histories else None
        library = _as_graph(self.compile(task, schedule, False), lowered["inputs"])
        return Built(library, {"kernel": task.workload}, {"kernel"} if schedule else set(), [])

    def _as_task(self, lowered: Any, workload: str, handle: Any) -> Task:
        dag, shapes = (
            auto_scheduler.ComputeDAG(list(lowered["tensors"])),
            [list(s) for s, _ in arguments(lowered["tensors"])],
        )
        label = f"{lowered['name']} {'x'.join(map(str, shapes[-1]))}"
        return Task(
            lowered["name"], workload, 1, dag.flop_ct if dag.flop_ct > 0 else None, shapes, handle, label, str(dag)
        )


class AnsorKernel(_SingleKernel, Ansor):
    def extract(self, lowered: Any, notes: list[str]) -> list[Task]:
        auto_scheduler.workload_registry.register_workload_tensors(lowered["key"], list(lowered["tensors"]))
        keeps = auto_scheduler.LayoutRewriteOption.NO_REWRITE  # its caller passes the arguments as they are
        settings = {"target": self._target, "hardware_params": hardware(self._target), "layout_rewrite_option": keeps}
        task = auto_scheduler.SearchTask(workload_key=lowered["key"], **settings)
        return [self._as_task(lowered, lowered["key"], (task, None))]


class AutoTvmKernel(_SingleKernel, AutoTvm):
    def extract(self, lowered: Any, notes: list[str]) -> list[Task]:
        handle = lowered["name"], lowered["args"]
        return [self._as_task(lowered, json.dumps(handle, default=str), handle)]

    def compile(self, task: Task, schedule: str | None, pack: bool) -> Compiled:
        compiled = super().compile(task, schedule, False)
        return Compiled(compiled.module, compiled.entry, compiled.arguments, False, [])

    def plain_layout(self, output: Any) -> Any:
        return output


def _as_graph(compiled: Compiled, inputs: list[str]) -> Any:
    count, outputs = len(inputs), len(compiled.arguments) - len(inputs)
    sizes = {"num_inputs": str(count), "num_outputs": str(outputs), "flatten_data": "0"}
    call = {"op": "tvm_op", "name": compiled.entry, "attrs": {"func_name": compiled.entry} | sizes}
    graph = {
        "nodes": [
            *({"op": "null", "name": name, "inputs": []} for name in inputs),
            call | {"inputs": [[at, 0, 0] for at in range(count)]},
        ],
        "arg_nodes": list(range(count)),
        "heads": [[count, at, 0] for at in range(outputs)],
        "node_row_ptr": [*range(count + 1), count + outputs],
        "attrs": {
            "dltype": ["list_str", [dtype for _, dtype in compiled.arguments]],
            "shape": ["list_shape", [shape for shape, _ in compiled.arguments]],
            "storage_id": ["list_int", list(range(count + outputs))],
        },
    }
    return tvm.get_global_func("tvm.graph_executor_factory.create")(json.dumps(graph), compiled.module, "default")
