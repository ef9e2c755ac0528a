"""This machine's GPUs. Each order has a lease, and each GPU has a measurer that sees no other."""

import asyncio
import random
from collections.abc import Callable
from typing import TypeVar

from ...resources.claims import Rank
from ...resources.gpu_leases import GpuLease, GpuLeases, Tenant
from ...rules.core_allocation import Want
from ...wire.foreign_messages import CudaDriver
from ...wire.orders import Order
from ...wire.runtime import Fork, Service
from ..child import CallFailed, WorkerLost
from ..forks import Forks
from ..worker import Worker
from .pool import DevicePool, Ran, Use

R = TypeVar("R")
START_SECONDS = 30  # allowed beside an order's own time: a new measurer has to open its context
# CUDA's words, the runtime's and the driver's, for a GPU in exclusive mode that has a context already.
TRIES = 5


class GpuPool(DevicePool):
    """With `keep`, orders stay on one GPU for as long as it may be used."""

    def __init__(self, worker: Worker, service: Service, leases: GpuLeases, tenant: Tenant, keep: bool) -> None:
        super().__init__()
        self._worker, self._service, self._leases, self._tenant, self._keep = worker, service, leases, tenant, keep
        self._measurers: dict[str, Forks] = {}
        self._latest: str | None = None

    @property
    def width(self) -> int:
        return len(self._leases.gpus_of(self._tenant))

    async def _run(self, order: Callable[[], Order[R]], use: Use) -> Ran[R]:
        for _ in range(TRIES - 1):
            try:
                return await self._undisturbed(order, use)
            except WorkerLost:
                raise
            except CallFailed as failure:
                # Someone had the only context, and left before the daemon looked.
                if CudaDriver.DEVICE_TAKEN.is_in(failure):
                    await asyncio.sleep(random.random())
                elif not failure.killed:  # as the leases do to one that has been idle
                    raise
        return await self._undisturbed(order, use)

    async def _undisturbed(self, order: Callable[[], Order[R]], use: Use) -> Ran[R]:
        """The result or the failure, from a time in which nobody else used the GPU."""
        while True:
            prefer = self._latest if self._keep else None
            async with self._leases.leased(self._tenant, use.is_urgent, prefer, use.task) as lease:
                self._latest = lease.uuid
                try:
                    ran = await self._call(lease, order(), use)
                except CallFailed:
                    if await lease.counts():
                        raise
                else:
                    if ran and await lease.counts():
                        return ran

    async def _call(self, lease: GpuLease, order: Order[R], use: Use) -> Ran[R] | None:
        """The thread that launches kernels gets a core to itself, or a small kernel's time would be its wait."""
        if lease.uuid not in self._measurers:
            self._measurers[lease.uuid] = Forks(self._worker, Fork(self._service, gpu=lease.uuid))
        want = Want(is_timing=True, is_fixed=True, drives_gpu=True)
        with self._worker.account.claim("time", use.task, Rank.RECHECK, want) as claim:
            async with self._measurers[lease.uuid].lent(claim) as measurer:
                if not lease.note(measurer.pid):
                    return None
                try:
                    return Ran(await measurer.call(order, use.timeout + START_SECONDS), claim.seconds)
                except CallFailed:
                    measurer.close()  # most CUDA errors spoil the context for good
                    raise

    def renew(self) -> None:
        for measurers in self._measurers.values():
            measurers.close()
