"""What a process that a worker has forked goes on to do."""

from collections.abc import Callable, Sequence

from ...wire.channel import Channel
from ...wire.runtime import Fork, Service
from ..executors.local import Executor, GpuExecutor
from ..executors.rpc import RpcExecutor
from ..executors.runtime_device import OnDevice
from ..measure.build_runs import BuildRuns
from ..measure.kernel_runs import KernelRuns
from ..values import Task
from .builder import Builder
from .compiler import Compiler
from .exporter import Exporter
from .job import Job
from .searcher import Searcher


def serve(channel: Channel, order: Fork, job: Job, tasks: Sequence[Task]) -> None:
    engine = job.engine
    services: dict[Service, Callable[[], object]] = {
        "searcher": lambda: Searcher(engine, tasks),
        "compiler": lambda: Compiler(job, tasks),
        "kernel_runs": lambda: KernelRuns(engine.setup, job.model.weight_bytes, engine.plain_layout),
        "builder": lambda: Builder(job),
        "build_runs": lambda: BuildRuns(job.model, engine.setup.target["kind"], job.strictness),
        "exporter": lambda: Exporter(job),
    }
    service = services[order.service]()
    channel.serve(service, _executor(order, service).run)


def _executor(order: Fork, service: object) -> Executor:
    if order.server:
        assert isinstance(service, OnDevice)
        return RpcExecutor(service, order.server)
    return GpuExecutor(order.gpu) if order.gpu else Executor()
