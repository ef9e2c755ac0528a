"""A framework's process on a GPU, beside the builds. It has a lease for each sample, as their measurer has."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, field

from protocol.errors import TunedeckError

from ...processes.child import CallFailed, Child
from ...resources.gpu_leases import PATIENCE_SECONDS, GpuLease, GpuLeases, Tenant
from ...rules import timeouts
from ...wire.intake import Time, UseGpu
from ..submit.on_gpu import time_framework

NOT_IN_TURNS = "The framework could not stay on the GPU beside the builds, so its figure is from just before them."


@dataclass
class GpuGuest:
    """The leases end its process on a GPU that allows one context, or that someone else comes to.

    It is therefore timed when it arrives, and its latest figures stand once it has gone.
    """

    leases: GpuLeases
    tenant: Tenant
    intake: Child
    pid: int  # of the process that has the model
    say: Callable[[str], None]
    _seconds: list[float] = field(default_factory=list)  # by shape
    _has_gone: bool = False

    async def arrive(self, shares: Sequence[float]) -> None:
        try:
            async with self._turn() as lease:
                self.tenant.only = lease.uuid
                if why := await self.intake.call(UseGpu(lease.uuid), timeouts.TRY):
                    raise TunedeckError(why)
                self._seconds = [ms / 1000 for ms in (await time_framework(self.intake, 1, shares)).by_shape_ms]
        except TimeoutError as error:
            raise TunedeckError("no GPU was free") from error

    async def sample(self, shape: int) -> float:
        if not self._has_gone:
            try:
                await self._time(shape)
            except (CallFailed, TimeoutError):
                self._has_gone = True
                self.say(NOT_IN_TURNS)
        return self._seconds[shape]

    async def _time(self, shape: int) -> None:
        """A sample that someone disturbed is taken again."""
        while not self.intake.is_gone:  # a lease for nothing would cost the builds their context, in exclusive mode
            async with self._turn() as lease:
                assert self.intake.claim
                async with self.intake.claim.timing(1):
                    seconds = await self.intake.call(Time(shape), timeouts.OPEN)
                if await lease.counts():
                    self._seconds[shape] = seconds
                    return
        raise CallFailed("its process was ended")

    @contextlib.asynccontextmanager
    async def _turn(self) -> AsyncIterator[GpuLease]:
        async with contextlib.AsyncExitStack() as stack:
            async with asyncio.timeout(PATIENCE_SECONDS):
                lease = await stack.enter_async_context(self.leases.leased(self.tenant, is_urgent=True))
            if not lease.note(self.pid):
                raise TimeoutError
            with self.tenant.account.claim("time") as claim, self.intake.under(claim):
                yield lease
