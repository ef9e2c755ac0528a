"""Writing a job's records, the module that they apply to, and single trials, for stock TVM."""

from pathlib import Path
from typing import Any

from .cuda import script
from .engines import repros
from .engines.base import UNKNOWN_ERROR, Candidate, Outcome
from .job import Job
from .tvm_import import import_tvm


class Exporting:
    def __init__(self, job: Job) -> None:
        self._job, self._outcomes = job, dict[int, list[Outcome]]()

    def add(self, records: list[dict[str, Any]]) -> None:
        for record in records:
            candidate = Candidate(record["hash"], record["schedule"], None)
            outcome = Outcome(candidate, record["seconds"], record.get("error", UNKNOWN_ERROR), record["at"])
            self._outcomes.setdefault(record["task"], []).append(outcome)

    def write(self, folder: str) -> None:
        tasks = self._job.tasks()
        self._job.engine.write_records([(tasks[at], each) for at, each in sorted(self._outcomes.items())], Path(folder))

    def module(self) -> str:
        """Returns the file that has it."""
        path = self._job.scratch / "module.json"
        path.write_text(import_tvm().ir.save_json(self._job.rewritten()))
        return str(path)

    def repro(self, task: int, schedule: str, about: str) -> str:
        engine = self._job.engine
        own = [Path(engine.setup.setup_file).read_text()] if engine.setup.setup_file else []
        if self._job.template:
            file, _, function = self._job.template.rpartition(":")
            own.append(f"{Path(file).read_text()}\n{function}()")
        cuda = script.preamble() if engine.setup.target["kind"] == "cuda" else ""
        return repros.SCRIPT.format(
            about="\n".join(f"# {line}" for line in about.replace("\0", "").splitlines()),
            version=import_tvm().__version__,
            target=engine.setup.target,
            setup=cuda + "".join(f"exec({text!r}, {{}})\n" for text in own),
            engine=engine.repro(self._job.tasks()[task], schedule),
        )
