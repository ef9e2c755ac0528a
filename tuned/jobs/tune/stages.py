"""A job's compilers and its device, and how their failures read in a trial."""

import contextlib
import itertools
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from typing import TypeVar

from ...processes.child import CallFailed, WorkerLost
from ...processes.compilers import Compilers
from ...processes.devices.pool import DevicePool, Ran, Use
from ...processes.launcher import Launcher
from ...processes.worker import Worker
from ...resources.claims import Rank
from ...rules import timeouts
from ...rules.job import JobRecord
from ...store.plan import Plan
from ...wire.errors import Refusal
from ...wire.orders import Order
from ...wire.runtime import LoadTasks
from ...wire.tuning import CompileKernel, Kernel

R = TypeVar("R")


class TrialFailed(Exception):
    def __init__(self, cause: str, text: str, node: str | None = None) -> None:
        super().__init__(text)
        self.cause, self.node = cause, node


@contextlib.contextmanager
def _failing_as(step: str) -> Iterator[None]:
    try:
        yield
    except WorkerLost:
        raise
    except CallFailed as failure:
        raise TrialFailed(f"{step}_{failure.how}", failure.reason, failure.node) from failure
    except Refusal as refusal:
        raise TrialFailed(f"{step}_error", str(refusal)) from refusal


class Stages:
    def __init__(self, worker: Worker, compilers: Compilers, device: DevicePool, job: JobRecord, plan: Plan) -> None:
        self.worker, self.compilers, self.device, self.method = worker, compilers, device, timeouts.method_of(plan.spec)
        self.candidate_timeout = timeouts.candidate_compile(self.method, job.target["kind"])
        self.other_timeout = timeouts.other_compile(self.method, job.target["kind"])
        self._suffix, self._serial = Path(plan.library).suffix, itertools.count()
        self.controls = 0  # that are finding out whether the compilers and the device work

    def path(self, purpose: str) -> Path:
        # The dynamic loader would hand back the old code for a name that it has seen.
        return self.worker.scratch / f"{purpose}-{next(self._serial)}{self._suffix}"

    async def in_compiler(
        self,
        order: Order[R],
        task: int | None,
        timeout: float,
        rank: Rank = Rank.URGENT,
        begins: Callable[[], None] = lambda: None,
        node: str | None = None,
    ) -> tuple[R, float]:
        """The result, and the seconds that it took. `begins` is called once it has a core."""
        with _failing_as("compile"):
            ran = await self.compilers.run(order, Use(timeout, task, is_timing=False, node=node), rank, begins)
        return ran.result, ran.seconds

    async def kernel(
        self, task: int, schedule: str | None, pack: bool, purpose: str, rank: Rank = Rank.URGENT
    ) -> Kernel:
        """One that is no candidate."""
        order = CompileKernel(task, schedule, pack, self.path(purpose))
        kernel, _ = await self.in_compiler(order, task, self.other_timeout, rank)
        if not kernel:
            raise TrialFailed("compile_error", "it needs more registers or shared memory than the device has")
        return kernel

    async def on_device(self, order: Callable[[], Order[R]], use: Use) -> Ran[R]:
        with _failing_as("run"):
            return await self.device.run(order, use)


@contextlib.asynccontextmanager
async def opened(launcher: Launcher, job: JobRecord, plan: Plan, worker: Worker) -> AsyncIterator[Stages]:
    await worker.load(LoadTasks())
    with launcher.for_kernels(job, plan, worker) as (compilers, device):
        yield Stages(worker, compilers, device, job, plan)
