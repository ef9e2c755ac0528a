"""What a submit does on one of the job's GPUs: it runs a kernel, and times the user's framework."""

from dataclasses import dataclass, field
from typing import Any

from protocol.errors import TunedeckError
from protocol.spec import JobSpec
from protocol.state import Gpu

from ..devices.gpu_leases import GpuLeases
from ..processes.child import CallFailed, Child
from ..worker.errors import Refusal
from ..workshop import latencies_ms

PATIENCE_SECONDS = 10  # someone is waiting at a prompt
CALL_TIMEOUT = 600


@dataclass
class GpuVisit:
    """Each step ends the child that it is given, because that has opened a context."""

    leases: GpuLeases
    spec: JobSpec
    gpus: list[Gpu] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # for the job's log

    async def try_kernel(self, worker: Child, target: dict[str, Any]) -> dict[str, str] | None:
        """The compiler whose kernel ran, or None if no GPU was free."""
        await worker.call("probe", timeout=CALL_TIMEOUT)  # it imports TVM, for which nobody should wait
        async with self._borrowed() as loan:
            if not loan:
                self.warnings.append(
                    "No GPU was free at submit, so no kernel was tried and the framework ran on the CPU"
                )
                self.gpus = []
                return None
            loan.note(worker.pid)
            order = {"uuid": loan.uuid, "target": target, "wanted": self.spec.cuda_compiler}
            try:
                compiler: dict[str, str] = await worker.call("try_gpu", timeout=CALL_TIMEOUT, **order)
            except (Refusal, CallFailed) as error:
                raise TunedeckError(f"A kernel does not run on {loan.uuid}. {error}") from error
            return compiler

    async def time_framework(self, intake: Child) -> tuple[str, float] | None:
        """The GPU that it ran on, and its latency there."""
        async with self._borrowed() as loan:
            why = "no GPU was free"
            try:
                if loan:
                    loan.note(await intake.call("pid", timeout=CALL_TIMEOUT))
                    if not (why := await intake.call("use_gpu", timeout=CALL_TIMEOUT, uuid=loan.uuid)):
                        ((latency_ms, _),) = await latencies_ms(intake, [{}])
                        if not await loan.was_alone():
                            self.warnings.append("Someone else used the GPU while the framework was timed on it")
                        return loan.uuid, latency_ms
            except CallFailed as failure:
                why = str(failure)
        self.warnings.append(f"The framework was timed on the CPU, not the GPU: {why}")
        return None

    def _borrowed(self) -> Any:
        shared = self.spec.device is not None and self.spec.device.shared
        return self.leases.borrowed([gpu.uuid for gpu in self.gpus], shared, PATIENCE_SECONDS)
