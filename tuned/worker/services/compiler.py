"""From a schedule to a kernel on disk. A compiler keeps nothing from one order to the next."""

import dataclasses
import json
import re
from collections.abc import Sequence
from pathlib import Path

from ...wire.tuning import Adopt, CompileKernel, CompilePiece, Describe, Kernel, ListPieces, Proposal
from ..measure import kernel_values
from ..search.proposals import packed
from ..values import Compiled, Task
from .job import Job

# A kernel needs nothing that the process has not loaded, and the standard libraries take most of a link's time.
LINK_OPTIONS = ["-nostdlib"]
_IMPORTS_CODE = re.compile("import_(llvm|c)")  # pragmas that TVM links into the kernel


class Compiler:
    def __init__(self, job: Job, tasks: Sequence[Task]) -> None:
        self._job, self._engine, self._tasks = job, job.engine, tasks

    def compile_kernel(self, order: CompileKernel) -> Kernel:
        task = self._tasks[order.task]
        kernel = self._linked(self._engine.compile(task, order.schedule, order.pack), order.path)
        if not any(map(kernel_values.is_integer, kernel.arguments)):
            return kernel
        return dataclasses.replace(kernel, integers=kernel_values.integer_range(task, kernel.arguments))

    def list_pieces(self, order: ListPieces) -> list[list[int]]:
        return [[calls for _, calls in side] for side in self._job.pieces(order.contest)]

    def compile_piece(self, order: CompilePiece) -> Kernel:
        piece, _ = self._job.pieces(order.contest)[order.side][order.number]
        return self._linked(self._engine.compile_alone(piece), order.path)

    def adopt(self, order: Adopt) -> Proposal:
        """Not a searcher's work, because someone else's schedule may crash TVM."""
        if _IMPORTS_CODE.search(json.dumps(json.loads(order.schedule))):
            raise ValueError("the schedule brings code of its own")
        return packed(self._engine.adopt(self._tasks[order.task], order.schedule))

    def describe(self, order: Describe) -> str:
        return self._engine.source(self._tasks[order.task], order.schedule)

    def _linked(self, compiled: Compiled, path: Path) -> Kernel:
        self._job.linker.link(compiled.module, path, LINK_OPTIONS)
        return Kernel(path, compiled.entry, compiled.arguments, compiled.packed, compiled.weights)
