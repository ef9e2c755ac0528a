"""Writing a job's records, the module that they apply to, and single trials, for stock TVM."""

from collections.abc import Container
from pathlib import Path

from ...wire.building import AddRecords, MakeRepro, WriteModule, WriteRecords, WriteRuntime
from ...wire.tuning import rounds
from ..compat.tvm_import import import_tvm
from ..compile.cuda import script
from ..engines import repros
from ..values import UNKNOWN_ERROR, Candidate, Histories, Outcome
from . import runtime_kit
from .job import Job


class Exporter:
    def __init__(self, job: Job) -> None:
        self._job, self._outcomes = job, dict[int, list[Outcome]]()

    def add_records(self, order: AddRecords) -> None:
        for record in order.records:
            candidate = Candidate(record["hash"], record["schedule"], None)
            outcome = Outcome(candidate, record["seconds"], record.get("error", UNKNOWN_ERROR), record["at"])
            self._outcomes.setdefault(record["task"], []).append(outcome)

    def write_records(self, order: WriteRecords) -> None:
        self._job.engine.write_records(self._histories(), order.folder)

    def write_module(self, order: WriteModule) -> None:
        order.path.write_text(import_tvm().ir.save_json(self._job.rewritten(self._histories(order.losers))))

    def write_runtime(self, order: WriteRuntime) -> None:
        builds = self._job.folder.glob("builds/*/model.so")
        runtime_kit.write(order.folder, self._job.engine.setup.target, self._job.linker, builds)

    def _histories(self, without: Container[int] = ()) -> Histories:
        tasks = self._job.tasks()
        outcomes = [(tasks[at], each) for at, each in sorted(self._outcomes.items()) if at not in without]
        return [(task, each) for task, each in outcomes if task.handle is not None]  # its file may have been damaged

    def make_repro(self, order: MakeRepro) -> str:
        engine = self._job.engine
        own = [Path(engine.setup.setup_file).read_text()] if engine.setup.setup_file else []
        if self._job.template:
            file, _, function = self._job.template.rpartition(":")
            own.append(f"{Path(file).read_text()}\n{function}()")
        cuda = script.preamble(self._job.cuda_compiler) if engine.setup.target["kind"] == "cuda" else ""
        return repros.SCRIPT.format(
            about="\n".join(f"# {line}" for line in order.about.replace("\0", "").splitlines()),
            version=import_tvm().__version__,
            target=engine.setup.target,
            setup=cuda + "".join(f"exec({text!r}, {{}})\n" for text in own),
            rounds=rounds(order.schedule),
            engine=engine.repro(self._job.tasks()[order.task], order.schedule),
        )
