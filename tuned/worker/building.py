"""Building the whole model, and running the library that comes out."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import constants
from .children import Failure
from .engines.base import Candidate, Outcome
from .errors import Verbatim
from .job import Job
from .library_runs import LibraryRuns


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
        outcomes: dict[int, list[Outcome]] = {}
        for record in records or ():
            candidate = Candidate(record["hash"], record["schedule"], None)
            outcomes.setdefault(record["task"], []).append(Outcome(candidate, record["seconds"]))
        histories = [(tasks[index], history) for index, history in outcomes.items()]
        notes: list[str] = []
        built = self._job.engine.build(lowered, tasks, None if records is None else histories, notes)
        self._job.linker.link(built.module, library := self.library(folder))
        with library.open("rb") as file:
            os.fsync(file.fileno())  # or the kernel would write it out during a timing
        shutil.copyfile(Path(__file__).with_name("run_library.py"), Path(folder, "run.py"))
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

    def check(self, folder: str, seconds: float) -> Any:
        return self._run("check", folder, seconds)

    def time(self, folder: str, seconds: float) -> Any:
        return self._run("time", folder, seconds)

    def profile(self, folder: str, seconds: float) -> Any:
        return self._run("profile", folder, seconds)

    def _run(self, what: str, folder: str, seconds: float) -> Any:
        """A GPU or a remote device gets `seconds` for it."""
        path = self.library(folder)
        if not self._remote:
            return getattr(self.runs, what)(path)
        result = self._remote.call((what, path), seconds, path.stat().st_size, f"{self._job.scratch} {path}")
        if isinstance(result, Failure):
            raise Verbatim(result.text)
        return result

    def forget(self, folder: str) -> None:
        self.runs.loaded.pop(self.library(folder), None)

    def library(self, folder: str) -> Path:
        return Path(folder, f"model{self._job.linker.suffix}")
