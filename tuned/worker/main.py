"""The process that the daemon starts in a runtime. It answers questions about the runtime, or is a job's worker."""

import functools
from typing import TYPE_CHECKING, Any

from ..wire import runtime as orders
from ..wire.channel import Channel
from .isolation import forks

if TYPE_CHECKING:
    from .services.job import Job
    from .values import Task


class Runtime:
    """Imports wait for the order that needs them, so that `probe` can report a missing numpy or TVM."""

    def probe(self, order: orders.Probe) -> dict[str, Any]:
        from .services.probe import probe

        return probe()

    def try_cost_model(self, order: orders.TryCostModel) -> None:
        from .search.cost_model import try_out

        try_out()

    def target_kind(self, order: orders.TargetKind) -> str:
        from .compile.targets import read

        return str(read(order.target)["kind"])

    def import_engine(self, order: orders.ImportEngine) -> None:
        from .engines import load_engine

        load_engine(order.engine)

    def list_operators(self, order: orders.ListOperators) -> list[str]:
        from .engines import load_engine

        return load_engine(order.engine).onnx_operators()

    def examine(self, order: orders.Examine) -> dict[str, Any]:
        from .services.probe import examine

        return examine(order)

    def try_cpu(self, order: orders.TryCpu) -> None:
        from .compile.linking import usual_compiler
        from .compile.small_kernels import require_right_answer
        from .compile.targets import resolve

        usual_compiler()
        require_right_answer(resolve("native", 1))

    def try_gpu(self, order: orders.TryGpu) -> dict[str, str]:
        from .compile.targets import resolve
        from .services.cuda_checks import run_on

        return run_on(order.uuid, resolve(order.target, 1), order.wanted).as_stored()

    def try_gpu_fault(self, order: orders.TryGpuFault) -> str:
        from .compile.targets import resolve
        from .services.cuda_checks import survive_fault

        return survive_fault(order.uuid, resolve(order.target, 1))


class Worker(Runtime):
    """Once it is open it only loads and forks. It runs no pass and no kernel, which would start threads."""

    _job: "Job"

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._tasks: list[Task] = []

    def open(self, order: orders.Open) -> None:
        from .compat.tvm_import import import_tvm

        import_tvm()  # before a module of ours does, which would bring torch in with it
        from .services import forked
        from .services.job import Job

        self._job, self._serve = Job(order), forked.serve

    def load_tasks(self, order: orders.LoadTasks) -> None:
        from .values import current

        self._job.linker.require_compiler()
        self._tasks = self._job.tasks()
        self._job.engine.warm_up(current(self._tasks))

    def fork(self, order: orders.Fork) -> int:
        serve = functools.partial(self._serve, order=order, job=self._job, tasks=self._tasks)
        return forks.fork_for_daemon(self._channel, serve)

    def reap(self, order: orders.Reap) -> int:
        return forks.reap(order.pid)


def main() -> None:
    channel = Channel.from_arguments()
    channel.serve(Worker(channel))
