"""Lowering and building the whole model."""

import dataclasses
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ... import durable
from ...compiler.backends.kernels import AMX_REFUSED
from ...wire.building import (
    BriefRecords,
    CompileBuild,
    CompilePart,
    DescribeRecords,
    LinkSample,
    Lower,
    Lowered,
    Made,
    Records,
    Shared,
    ShareWeights,
    WriteLoader,
)
from ...wire.ways import Way
from ..compat import cuda_back_end
from ..compile import small_kernels, targets
from ..engines import briefs
from ..graph import constants
from ..serving import machine, script
from ..values import Candidate, Histories, LoweredCalls, Outcome, Task, current
from . import runtime_kit, shared_weights
from .job import Job


def _histories(tasks: Sequence[Task], records: Records | None) -> Histories | None:
    if records is None:
        return None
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
        histories, notes, libraries = _histories(tasks, records), list[str](), dict[str, str]()
        won = [contest for at, contest in enumerate(self._job.contests() if order.won else ()) if at in order.won]
        keys = {contest.key for contest in won}
        ceded = [task for task in tasks if any(contest.layer == task.workload for contest in won)]

        def lowered_shapes() -> Iterator[Any]:
            for offers in self._job.shapes():
                libraries.update(offers.libraries(keys))
                yield self._job.engine.ceded(offers.lowered(keys), ceded)

        lowerings = [LoweredCalls(e.precision, _histories(tasks, e.records) or [], e.calls) for e in order.lowerings]
        if lowerings:
            built = self._job.engine.build_mixture(lowered_shapes(), current(tasks), histories, lowerings)
            histories = [*(histories or ()), *(history for each in lowerings for history in each.histories)]
        else:
            built = self._job.engine.build_shapes(lowered_shapes(), current(tasks), histories, notes)
        library = self._link(built.module, folder)
        if self._job.engine.setup.target["kind"] == "cuda" and (plugin := cuda_back_end.plugin()):
            shutil.copy(plugin, folder)
        if histories:
            self._job.engine.write_records(histories, folder)
        numbers: dict[str | None, int] = {task.workload: index for index, task in enumerate(tasks) if not task.ended}
        kernels = [
            {"name": name, "source": "tuned" if name in built.tuned else "default", "task": numbers.get(workload)}
            | {"backend": built.backends.get(name, "tvm"), "untried": built.untried.get(name, [])}
            | ({"precision": built.precisions[name]} if name in built.precisions else {})
            for name, workload in built.workloads.items()
            if name not in libraries
        ] + [{"name": name, "source": "library", "library": own, "backend": own} for name, own in libraries.items()]
        oversize = library.stat().st_size > order.size_limit
        largest = constants.largest(built.constants, self._job.model.onnx) if oversize else []
        return Made(kernels, notes, largest)

    def share_weights(self, order: ShareWeights) -> Shared:
        job = self._job
        return shared_weights.Sharing(job.engine, job.tasks(), job.contests(), order, job.model.weight_bytes).chosen()

    def write_loader(self, order: WriteLoader) -> dict[str, Any]:
        order.library.with_name("run.py").write_text(script.text())
        needed = targets.cpu_flags(targets.host_of(self._job.engine.setup.target))
        # A virtual machine may hide a feature of its CPU's model. The build has run on it all the same.
        if order.has_run_here and (own := machine.cpu_flags()):
            needed = [flag for flag in needed if flag in own]
        if not runtime_kit.contains(order.library, AMX_REFUSED):  # LLVM never uses it unasked
            needed = [flag for flag in needed if not flag.startswith("amx")]
        return {"cpu_features": needed, "file_checksum": runtime_kit.checksum_of(order.library)}

    def describe_records(self, order: DescribeRecords) -> list[str]:
        tasks = self._job.tasks()
        return [self._job.engine.source(tasks[each["task"]], each["schedule"]) for each in order.records]

    def brief_records(self, order: BriefRecords) -> list[dict[str, Any]]:
        tasks = self._job.tasks()
        return [briefs.brief_of(self._job.engine, tasks[each["task"]], each["schedule"]) for each in order.records]

    def compile_part(self, order: CompilePart) -> None:
        engine, part = self._job.engine, dataclasses.replace(self._job.model, folder=order.folder, way=Way())
        self._link(engine.build(engine.lower(part, []), [], None, []).module, order.folder)

    def link_sample(self, order: LinkSample) -> None:
        self._link(small_kernels.sample(self._job.engine.setup.target).module, order.folder)

    def _link(self, module: Any, folder: Path) -> Path:
        self._job.linker.link(module, library := folder / f"model{self._job.linker.suffix}")
        durable.sync(library)  # or the kernel would write it out during a timing
        return library
