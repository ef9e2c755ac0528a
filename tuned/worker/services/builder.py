"""Lowering and building the whole model."""

import dataclasses
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ... import durable
from ...wire.building import CompileBuild, CompileForCudaGraph, CompilePart, Lower, Lowered, Made
from ...wire.ways import Way
from .. import run_library
from ..compat import cuda_back_end
from ..graph import constants
from ..values import Candidate, Histories, Outcome, Task
from .job import Job


def _histories(tasks: Sequence[Task], records: list[dict[str, Any]]) -> Histories:
    outcomes: dict[int, list[Outcome]] = {}
    for record in records:
        candidate = Candidate(record["hash"], record["schedule"], None)
        outcomes.setdefault(record["task"], []).append(Outcome(candidate, record["seconds"]))
    return [(tasks[index], history) for index, history in outcomes.items()]


class Builder:
    def __init__(self, job: Job) -> None:
        self._job = job

    def lower(self, order: Lower) -> Lowered:
        return self._job.lower()

    def compile_build(self, order: CompileBuild) -> Made:
        folder, records = order.folder, order.records
        tasks = self._job.tasks() if self._job.is_lowered else []
        lowered, libraries = self._job.lowered(order.won)
        histories = _histories(tasks, records or [])
        notes: list[str] = []
        built = self._job.engine.build(lowered, tasks, None if records is None else histories, notes)
        library = self._link(built.module, folder)
        shutil.copyfile(run_library.__file__, folder / "run.py")
        if self._job.engine.setup.target["kind"] == "cuda" and (plugin := cuda_back_end.plugin()):
            shutil.copy(plugin, folder)
        if histories:
            self._job.engine.write_records(histories, folder)
        numbers: dict[str | None, int] = {task.workload: index for index, task in enumerate(tasks)}
        kernels = [
            {"name": name, "source": "tuned" if name in built.tuned else "default", "task": numbers.get(workload)}
            for name, workload in built.workloads.items()
            if name not in libraries
        ] + [{"name": name, "source": "library", "library": library} for name, library in libraries.items()]
        oversize = library.stat().st_size > order.size_limit
        largest = constants.largest(built.constants, self._job.model.onnx) if oversize else []
        return Made(kernels, notes, largest)

    def compile_part(self, order: CompilePart) -> None:
        engine, part = self._job.engine, dataclasses.replace(self._job.model, folder=order.folder, way=Way())
        self._link(engine.build(engine.lower(part, []), [], None, []).module, order.folder)

    def compile_for_cuda_graph(self, order: CompileForCudaGraph) -> None:
        folder, records = order.folder, order.records
        histories = None if records is None else _histories(self._job.tasks() if records else [], records)
        if built := self._job.engine.build_for_cuda_graph(self._job.lowered(order.won)[0], histories):
            self._link(built.module, folder)

    def _link(self, module: Any, folder: Path) -> Path:
        self._job.linker.link(module, library := folder / f"model{self._job.linker.suffix}")
        durable.sync(library)  # or the kernel would write it out during a timing
        return library
