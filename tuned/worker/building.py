"""Building the whole model, and running the library that comes out."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import constants, durable
from .children import Failure
from .cuda import back_end
from .engines.base import Candidate, Histories, Outcome, Task
from .errors import Verbatim
from .job import Job
from .library_runs import LibraryRuns


def _histories(tasks: Sequence[Task], records: list[dict[str, Any]]) -> Histories:
    outcomes: dict[int, list[Outcome]] = {}
    for record in records:
        candidate = Candidate(record["hash"], record["schedule"], None)
        outcomes.setdefault(record["task"], []).append(Outcome(candidate, record["seconds"]))
    return [(tasks[index], history) for index, history in outcomes.items()]


class Building:
    """A library is compiled into a `folder` that the daemon gives, and run from its file there."""

    def __init__(self, job: Job) -> None:
        self._job, self.runs = job, LibraryRuns(job.model, job.engine.setup.target["kind"], job.tolerance)
        self._remote = job.device(self.runs, keep=True)

    def lower(self) -> dict[str, Any]:
        return self._job.lower()

    def compile(
        self, folder: str, records: list[dict[str, Any]] | None, size_limit: int, won: Sequence[int] = ()
    ) -> dict[str, Any]:
        """`records` come best first for each task; None gives the untuned model."""
        if self._remote:
            self._remote.release()
        tasks = self._job.tasks() if self._job.is_lowered else []
        lowered, libraries = self._job.lowered(won)
        histories = _histories(tasks, records or [])
        notes: list[str] = []
        built = self._job.engine.build(lowered, tasks, None if records is None else histories, notes)
        library = self._link(built.module, folder)
        shutil.copyfile(Path(__file__).with_name("run_library.py"), Path(folder, "run.py"))
        if self._job.engine.setup.target["kind"] == "cuda" and (plugin := back_end.plugin()):
            shutil.copy(plugin, folder)
        if histories:
            self._job.engine.write_records(histories, Path(folder))
        numbers: dict[str | None, int] = {task.workload: index for index, task in enumerate(tasks)}
        kernels = [
            {"name": name, "source": "tuned" if name in built.tuned else "default", "task": numbers.get(workload)}
            for name, workload in built.workloads.items()
            if name not in libraries
        ] + [{"name": name, "source": "library", "library": library} for name, library in libraries.items()]
        oversize = library.stat().st_size > size_limit
        largest = constants.largest(built.constants, self._job.model.onnx) if oversize else []
        return {"kernels": kernels, "notes": notes, "largest": largest}

    def compile_for_cuda_graph(self, folder: str, records: list[dict[str, Any]] | None, won: Sequence[int]) -> None:
        """`folder` has a copy of the build that `compile` made of these."""
        histories = None if records is None else _histories(self._job.tasks() if records else [], records)
        if built := self._job.engine.build_for_cuda_graph(self._job.lowered(won)[0], histories):
            self._link(built.module, folder)

    def _link(self, module: Any, folder: str) -> Path:
        self._job.linker.link(module, library := self.library(folder))
        durable.sync(library)  # or the kernel would write it out during a timing
        return library

    def check(self, folder: str, seconds: float, cuda_graph: bool = False, slow_seconds: float | None = None) -> Any:
        return self._run("check", folder, seconds, cuda_graph, slow_seconds)

    def time(self, folder: str, seconds: float, cuda_graph: bool = False) -> Any:
        return self._run("time", folder, seconds, cuda_graph)

    def profile(self, folder: str, seconds: float) -> Any:
        return self._run("profile", folder, seconds)

    def _run(self, what: str, folder: str, seconds: float, *args: object) -> Any:
        """A GPU or a remote device gets `seconds` for it."""
        path = self.library(folder)
        if not self._remote:
            return getattr(self.runs, what)(path, *args)
        result = self._remote.call((what, path, *args), seconds, path.stat().st_size, f"{self._job.scratch} {path}")
        if isinstance(result, Failure):
            raise Verbatim(result.text)
        return result

    def library(self, folder: str) -> Path:
        return Path(folder, f"model{self._job.linker.suffix}")
