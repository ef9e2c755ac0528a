"""What a submit runs on the job's device: a kernel on one of its GPUs, and the user's framework."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from protocol.errors import TunedeckError
from protocol.spec import JobSpec
from protocol.state import Gpu

from ...processes.child import CallFailed, Child
from ...resources.gpu_leases import PATIENCE_SECONDS, GpuLeases
from ...rules import timeouts
from ...wire.errors import Refusal
from ...wire.intake import Pid, Time, UseGpu
from ...wire.runtime import Probe, TryGpu
from ..latency import ROUGH_SAMPLES, MeanRequest, latencies_ms


@dataclass(frozen=True)
class Timed:
    """A framework's latency."""

    mean_ms: float
    by_shape_ms: list[float]
    gpu: str | None = None


async def time_framework(intake: Child, threads: int, shares: Sequence[float], gpu: str | None = None) -> Timed:
    async def sample(shape: int) -> float:
        assert intake.claim
        async with intake.claim.timing(threads):
            return await intake.call(Time(shape), timeouts.OPEN)

    ((latency_ms, _),) = await latencies_ms([sampler := MeanRequest(sample, shares)], ROUGH_SAMPLES)
    return Timed(latency_ms, sampler.by_shape_ms, gpu)


@dataclass
class GpuVisit:
    """Each step ends the child that it is given, because that has opened a context."""

    leases: GpuLeases
    spec: JobSpec
    gpus: list[Gpu] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # for the job's log

    async def try_kernel(self, worker: Child, target: dict[str, Any]) -> dict[str, str] | None:
        """The compiler whose kernel ran, or None if no GPU was free."""
        await worker.call(Probe(), timeouts.TRY)  # it imports TVM, for which nobody should wait
        async with self._borrowed() as loan:
            if not loan:
                self.warnings.append(
                    "No GPU was free at submit, so no kernel was tried and the framework ran on the CPU"
                )
                self.gpus = []
                return None
            loan.note(worker.pid)
            try:
                compiler = await worker.call(TryGpu(loan.uuid, target, self.spec.cuda_compiler), timeouts.TRY)
            except (Refusal, CallFailed) as error:
                raise TunedeckError(f"A kernel does not run on {loan.uuid}. {error}") from error
            return compiler

    async def time_framework(self, intake: Child, shares: Sequence[float]) -> Timed | None:
        async with self._borrowed() as loan:
            why: str | None = "no GPU was free"
            try:
                if loan:
                    loan.note(await intake.call(Pid(), timeouts.TRY))
                    if not (why := await intake.call(UseGpu(loan.uuid), timeouts.TRY)):
                        timed = await time_framework(intake, 1, shares, loan.uuid)
                        if not await loan.was_alone():
                            self.warnings.append("Someone else used the GPU while the framework was timed on it")
                        return timed
            except CallFailed as failure:
                why = str(failure)
        self.warnings.append(f"The framework was timed on the CPU, not the GPU: {why}")
        return None

    def _borrowed(self) -> Any:
        shared = self.spec.device is not None and self.spec.device.shared
        return self.leases.borrowed([gpu.uuid for gpu in self.gpus], shared, PATIENCE_SECONDS)
