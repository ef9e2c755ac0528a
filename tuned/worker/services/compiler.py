"""From a schedule to a kernel on disk. A compiler keeps nothing from one order to the next."""

import dataclasses
import json
import re
from collections.abc import Sequence
from pathlib import Path

from ...compiler.backends.base import Unfit
from ...wire.tuning import (
    Adopt,
    AdoptBrief,
    Adopted,
    Argument,
    CompileKernel,
    CompilePiece,
    CompileProbes,
    CompileSample,
    Demand,
    Describe,
    Kernel,
    ListPieces,
    Probes,
    Proposal,
)
from ..compile import probes, small_kernels, targets
from ..engines import briefs
from ..measure import kernel_values
from ..measure.stopwatch import MAX_POOL_BYTES
from ..search.proposals import packed
from ..values import Compiled, Task
from .job import Job

# A kernel needs nothing that the process has not loaded, and the standard libraries take most of a link's time.
LINK_OPTIONS = ["-nostdlib"]
NEAR_BYTES = 128 << 10  # fit in the second level of any core's cache
_IMPORTS_CODE = re.compile("import_(llvm|c)")  # pragmas that TVM links into the kernel


class Compiler:
    def __init__(self, job: Job, tasks: Sequence[Task]) -> None:
        self._job, self._engine, self._tasks = job, job.engine, tasks

    def compile_kernel(self, order: CompileKernel) -> Kernel | None:
        task = self._tasks[order.task]
        try:
            kernel = self._linked(self._engine.compile(task, order.schedule, order.pack), order.path)
        except Unfit:
            return None
        kernel = dataclasses.replace(
            kernel,
            takes_nan=kernel_values.takes_nan(task, kernel.plain_arguments),
            in_graph=self._engine.setup.on_gpu and self._engine.setup.has_layers,
        )
        if not any(map(kernel_values.is_integer, kernel.plain_arguments)):
            return kernel
        return dataclasses.replace(kernel, integers=kernel_values.integer_range(task, kernel.plain_arguments))

    def compile_sample(self, order: CompileSample) -> Kernel:
        return self._linked(small_kernels.sample(self._engine.setup.target), order.path)

    def list_pieces(self, order: ListPieces) -> list[list[int]]:
        return [[calls for _, calls in side] for side in self._job.pieces(order.contest)]

    def compile_piece(self, order: CompilePiece) -> Kernel:
        piece, _ = self._job.pieces(order.contest)[order.side][order.number]
        kernel = self._linked(self._engine.compile_alone(piece), order.path)
        is_of_layer = self._job.contests()[order.contest].layer is not None  # a library may not allow a capture
        return dataclasses.replace(kernel, in_graph=self._engine.setup.on_gpu and is_of_layer)

    def compile_probes(self, order: CompileProbes) -> Probes:
        target = self._engine.setup.target
        cpu = targets.cpu(target)
        demands = [Demand({}, 0, 0) if task.ended else self._engine.demand(task) for task in self._tasks]

        def compiled(name: str, probe: probes.Probe) -> tuple[Kernel, float]:
            arguments: list[Argument] = [((size,), "float32") for size in probe.sizes]
            made = Compiled(probes.built(probe, target), probes.ENTRY, arguments, False, [])
            return self._linked(made, order.path.with_stem(f"{order.path.stem}-{name}")), probe.amount

        kinds = sorted({"float32", *(kind for demand in demands for kind in demand.operations)})
        near = NEAR_BYTES * cpu.threads
        return Probes(
            {kind: compiled(kind, probes.arithmetic(cpu, kind)) for kind in kinds},
            compiled("weights", probes.reading(cpu, max(near, min(self._job.model.weight_bytes, MAX_POOL_BYTES)))),
            compiled("cache", probes.reading(cpu, near)),
            demands,
        )

    def adopt(self, order: Adopt) -> Proposal:
        """Not a searcher's work, because someone else's schedule may crash TVM."""
        if _IMPORTS_CODE.search(json.dumps(json.loads(order.schedule))):
            raise ValueError("the schedule brings code of its own")
        return packed(self._engine.adopt(self._tasks[order.task], order.schedule))

    def adopt_brief(self, order: AdoptBrief) -> Adopted:
        task = self._tasks[order.task]
        candidate = self.adopt(Adopt(order.task, briefs.schedule_of(self._engine, task, order.brief)))
        return Adopted(candidate, briefs.is_current(self._engine, task, order.brief, candidate.schedule))

    def describe(self, order: Describe) -> str:
        return self._engine.source(self._tasks[order.task], order.schedule)

    def _linked(self, compiled: Compiled, path: Path) -> Kernel:
        self._engine.forget_kernels()
        self._job.linker.link(compiled.module, path, LINK_OPTIONS)
        return Kernel(path, **{name: value for name, value in vars(compiled).items() if name != "module"})
