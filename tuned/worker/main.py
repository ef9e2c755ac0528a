"""The calls that a worker answers. One process tunes a job, exports it, or lowers and builds it."""

import contextlib
from collections.abc import Callable
from typing import Any

from .channel import serve


class Worker:
    """Imports wait for the call that needs them, so that `probe` can report a missing numpy or TVM."""

    def __init__(self) -> None:
        self._role: object = None

    def find(self, method: str) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(self._role or self, method)
        return function

    def probe(self) -> dict[str, Any]:
        from .probe import probe

        return probe()

    def try_cost_model(self) -> None:
        from .cost_model import try_out

        try_out()

    def kind(self, target: str | dict[str, Any]) -> str:
        from .targets import read

        return str(read(target)["kind"])

    def examine(self, **job: Any) -> dict[str, Any]:
        from .probe import examine

        return examine(**job)

    def try_cpu(self) -> None:
        from .linking import usual_compiler
        from .small_kernels import require_right_answer
        from .targets import resolve

        usual_compiler()
        require_right_answer(resolve("native", 1))

    def try_gpu(self, uuid: str, target: str | dict[str, Any], wanted: str | None = None) -> dict[str, str]:
        """Run a kernel there. Gives the compiler that made it. The process cannot fork afterwards."""
        from .cuda.trial import run_on
        from .targets import resolve

        return run_on(uuid, resolve(target, 1), wanted).as_stored()

    def try_gpu_fault(self, uuid: str, target: str) -> str:
        from .cuda.trial import survive_fault
        from .targets import resolve

        return survive_fault(uuid, resolve(target, 1))

    def load(self, engine: str) -> None:
        """The imports of `open`, for a job that is not ready for it. If the engine is missing, `open` says why."""
        from .engines import load_engine
        from .tvm_import import import_tvm

        import_tvm()
        with contextlib.suppress(ImportError):
            load_engine(engine)

    def open(self, role: str, **job: Any) -> None:
        """Become the job's `tuning`, `building` or `exporting` process; later calls go to that object."""
        from .building import Building
        from .exporting import Exporting
        from .job import Job
        from .tuning import Tuning

        roles: dict[str, Callable[[Job], object]] = {"tuning": Tuning, "building": Building, "exporting": Exporting}
        self._role = roles[role](Job(**job))


def main() -> None:
    serve(Worker().find)
