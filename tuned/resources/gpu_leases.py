"""Leasing this machine's GPUs, one order at a time, and saying afterwards whether anyone else disturbed it."""

import asyncio
import contextlib
import logging
import math
import random
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field

from protocol.state import Device, Gpu, Lease

from ..rules import gpu_selection as rules
from ..rules.sharing import FairShare
from ..store import StoreDamaged
from ..store.ledger import Ledger
from .claims import Account
from .gpu_inventory import Gpus
from .gpu_waits import GpuWaits
from .machine_locks import MachineLocks

logger = logging.getLogger(__name__)
READ_SECONDS = 1.0
PATIENCE_SECONDS = 10  # for a loan: someone is waiting at a prompt
IDLE_SECONDS = 5.0  # unused, before a child is ended, so that other people see a free GPU
TURN_SECONDS = 3.0  # on a GPU that allows one context: opening one takes longer than most calls
BACK_OFF_SECONDS = 3.0  # at most, and by chance, so that two daemons that met on a GPU do not come back together


@dataclass(eq=False)
class Tenant:
    """One of a job's activities, with the measurers that it has on the GPUs."""

    account: Account
    only: str | None = None  # the one of its job's GPUs that it keeps to
    keeps_context: bool = False  # while it is idle, because it could not open another
    shared: bool = False  # as its latest request was


@dataclass(eq=False)
class _Request:
    tenant: Tenant | None  # None for a loan
    gpus: list[str]
    shared: bool
    is_urgent: bool = False  # among its tenant's
    prefer: str | None = None  # is waited for, if only another lease is in the way
    task: int | None = None
    granted: asyncio.Future[str] = field(default_factory=asyncio.Future)
    spoiled: bool = False


@dataclass(frozen=True)
class GpuLease:
    uuid: str
    note: Callable[[int], bool]  # the process that will use it; says whether it still may
    counts: Callable[[], Awaitable[bool]]  # after the order: whether its result may be kept


class Loan:
    """A GPU that the daemon has to itself."""

    def __init__(self, uuid: str, request: _Request, gpus: Gpus) -> None:
        self.uuid, self._request, self._gpus = uuid, request, gpus

    def note(self, pid: int) -> None:
        """That process is ours, and may open a context, as may those that it starts. They end with the loan."""
        self._gpus.children[self.uuid].note(pid, self._request)

    async def was_alone(self) -> bool:
        """Whether what was timed so far may be kept, as it always may on a shared GPU."""
        gpu = await self._gpus.look_during_loan(self.uuid)
        return not (rules.stranger(gpu, self._request.shared) or self._request.spoiled)


class GpuLeases:
    def __init__(self, ledger: Ledger, locks: MachineLocks) -> None:
        self._ledger, self._locks = ledger, locks
        self.gpus, self._tenants = Gpus(ledger.store), list[Tenant]()
        self._waiting: list[_Request] = []
        self._held: dict[str, _Request] = {}
        self._shares: FairShare[Tenant] = FairShare()
        self._waits = GpuWaits(ledger, self.gpus)
        self._back_at: dict[str, float] = {}

    async def run(self) -> None:
        self._update_jobs()  # before any worker starts, because the GPUs may not be those of the last daemon
        while True:
            await asyncio.sleep(READ_SECONDS)
            self._locks.beat()
            if self.gpus.found or self._tenants:
                await self.gpus.refresh()
            self._update_jobs()
            self.schedule()

    @contextlib.contextmanager
    def tenant(self, account: Account, only: str | None = None, keeps_context: bool = False) -> Iterator[Tenant]:
        self._tenants.append(tenant := Tenant(account, only, keeps_context))
        try:
            yield tenant
        finally:
            self._tenants.remove(tenant)

    def gpus_of(self, tenant: Tenant) -> list[str]:
        job = self._ledger.jobs.get(tenant.account.job or 0)
        return [tenant.only] if tenant.only else job.gpus if job else []

    @contextlib.asynccontextmanager
    async def leased(
        self, tenant: Tenant, is_urgent: bool = False, prefer: str | None = None, task: int | None = None
    ) -> AsyncIterator[GpuLease]:
        """One of its job's GPUs, however long that takes."""
        device = self._ledger.store.plan(tenant.account.job).spec.device if tenant.account.job else None
        tenant.shared = device is not None and device.shared
        while True:
            request = _Request(tenant, self.gpus_of(tenant), tenant.shared, is_urgent, prefer, task)
            with self._in_line(request):
                tenant.account.awaits_device += 1
                try:
                    uuid = await asyncio.shield(request.granted)
                finally:
                    tenant.account.awaits_device -= 1
                if await self._make_room(uuid, request) and not request.spoiled:
                    yield self._lease(uuid, tenant, request)
                    return

    def _lease(self, uuid: str, tenant: Tenant, request: _Request) -> GpuLease:
        start = time.monotonic()

        def note(pid: int) -> bool:
            if not request.spoiled:
                self.gpus.children[uuid].note(pid, tenant)
            return not request.spoiled

        async def counts() -> bool:
            if self._held.get(uuid) is not request:  # it was paused, and the GPU may be another's by now
                return False
            self._shares.charge(tenant, time.monotonic() - start)
            gpu = self.gpus.found.get(uuid)
            may_have_company = request.shared and gpu is not None and gpu.compute_mode != "exclusive"
            is_sure = may_have_company or await self.gpus.memory_was_ours(uuid, tenant)
            if request.spoiled or not is_sure or rules.stranger(self.gpus.found.get(uuid), request.shared):
                self._back_at[uuid] = time.monotonic() + random.uniform(0, BACK_OFF_SECONDS)
                return False
            return True

        return GpuLease(uuid, note, counts)

    @contextlib.asynccontextmanager
    async def borrowed(self, uuids: Sequence[str], shared: bool, patience_seconds: float) -> AsyncIterator[Loan | None]:
        """One of the GPUs, ahead of every job that waits, or None if none comes free in time."""
        deadline = time.monotonic() + patience_seconds
        while True:
            with self._in_line(request := _Request(None, list(uuids), shared)):
                if not request.granted.done():
                    await asyncio.wait([request.granted], timeout=max(0, deadline - time.monotonic()))
                if not request.granted.done():
                    break
                if await self._make_room(uuid := request.granted.result(), request):
                    try:
                        yield Loan(uuid, request, self.gpus)
                    finally:
                        self.gpus.children[uuid].end()
                    return
        yield None

    @contextlib.contextmanager
    def _in_line(self, request: _Request) -> Iterator[None]:
        self._waiting.append(request)
        try:
            self.schedule()
            yield
        finally:
            self._forget(request)

    async def _make_room(self, uuid: str, request: _Request) -> bool:
        """Before a context is opened. Says whether the GPU is still free: the last reading may be a second old."""
        children, gpu = self.gpus.children[uuid], self.gpus.found.get(uuid)
        if not request.tenant or (gpu and gpu.compute_mode == "exclusive"):
            children.end(lambda owner: owner is not request.tenant)
        if children.age(request.tenant) < math.inf and not children.are_ending():
            return True
        return not (rules.obstacle(await self.gpus.look(uuid), request.shared) or request.spoiled)

    def _forget(self, request: _Request) -> None:
        self._waiting = [each for each in self._waiting if each is not request]
        for uuid in [uuid for uuid, each in self._held.items() if each is request]:
            self._release(uuid)
            self.gpus.children[uuid].note_use(request.tenant or request)
        self.schedule()

    def _release(self, uuid: str) -> _Request:
        self._locks.release_gpu(uuid)
        return self._held.pop(uuid)

    def listed(self) -> list[Device]:
        def lease(request: _Request, state: str) -> Lease:
            if not request.tenant:
                return Lease(job=None, purpose="submit", state=state, priority=1)
            account, task = request.tenant.account, request.task if state == "timing" else None
            return Lease(job=account.job, purpose=account.purpose, state=state, priority=account.weight(), task=task)

        found = []
        for uuid, gpu in self.gpus.found.items():
            leases = {r.tenant: lease(r, "waiting") for r in self._waiting if uuid in r.gpus}
            leases |= {r.tenant: lease(r, "timing") for r in [self._held.get(uuid)] if r}
            problem = (why := rules.obstacle(gpu, False)) and f"It {why}."
            found.append(
                Device(name=uuid, model=gpu.model, cores=[], leases=[*leases.values()], problem=problem, gpu=gpu)
            )
        return found

    def schedule(self) -> None:
        """Call this whenever a GPU or a priority may have changed."""
        self._clear()
        at_device = {request.tenant for request in (*self._waiting, *self._held.values())}
        self._shares.set_weights({each: weight for each in at_device if each and (weight := each.account.weight())})
        free = {uuid for uuid in self.gpus.found if uuid not in self._held} if self._waiting else set()
        free = {uuid for uuid in free if not self._locks.has_other_user(uuid)}
        while free and (offers := [(each, uuid) for each in self._waiting if (uuid := self._offer(each, free))]):
            request, uuid = min(offers, key=lambda offer: self._rank(*offer))
            free.remove(uuid)
            if self._locks.take_gpu(uuid):
                self._waiting.remove(request)
                self._held[uuid] = request
                request.granted.set_result(uuid)
        self.gpus.leased = set(self._held)

    def _rank(self, request: _Request, uuid: str) -> tuple[int, float, bool]:
        if not request.tenant:
            return 0, 0, False
        is_exclusive = self.gpus.found[uuid].compute_mode == "exclusive"
        has_turn = is_exclusive and self.gpus.children[uuid].age(request.tenant) < TURN_SECONDS
        return 1 if has_turn else 2, self._shares.used(request.tenant), not request.is_urgent

    def _clear(self) -> None:
        """A paused job keeps no process on any GPU, and a call beside a stranger does not count."""
        paused = [tenant for tenant in self._tenants if not tenant.account.weight()]
        for uuid, holder in list(self._held.items()):
            if holder.tenant in paused:
                self._release(uuid).spoiled = True
            elif rules.stranger(self.gpus.found.get(uuid), holder.shared):
                holder.spoiled = True
        for uuid, children in self.gpus.children.items():
            children.end(lambda owner: owner in paused)
            self._end_unwanted(uuid, self.gpus.found.get(uuid))

    def _end_unwanted(self, uuid: str, gpu: Gpu | None) -> None:
        """Nobody waits with a context, or two daemons would each wait for the other's to go."""
        children, holder = self.gpus.children[uuid], self._held.get(uuid)
        user = holder and (holder.tenant or holder)
        staying = [user, *(tenant for tenant in self._tenants if tenant.keeps_context)]
        children.end(lambda owner: owner not in staying, IDLE_SECONDS)
        children.end(
            lambda owner: owner is not user and bool(rules.obstacle(gpu, isinstance(owner, Tenant) and owner.shared))
        )

    def _offer(self, request: _Request, unheld: set[str]) -> str | None:
        if unheld.isdisjoint(request.gpus) or (request.tenant and not request.tenant.account.weight()):
            return None
        usable = [uuid for uuid in request.gpus if not rules.obstacle(self.gpus.found.get(uuid), request.shared)]
        wanted = [request.prefer] if request.prefer in usable else usable
        free = [uuid for uuid in wanted if uuid in unheld]
        if request.tenant and not request.shared:
            free = [uuid for uuid in free if time.monotonic() >= self._back_at.get(uuid, 0)]
        # Where it has a context already, so that it opens no more than it can keep busy.
        return min(free, key=lambda uuid: self.gpus.children[uuid].age(request.tenant) == math.inf, default=None)

    def _update_jobs(self) -> None:
        try:
            self._waits.move_jobs()
            for job in [job for job in self._ledger.jobs.values() if job.gpus]:
                own = [each for each in self._waiting if each.tenant and each.tenant.account.job == job.id]
                for request in own:
                    assert request.tenant
                    request.gpus = self.gpus_of(request.tenant)
                active = [each for each in own if each.tenant and each.tenant.account.weight()]
                self._waits.report(job, waits=bool(active), shared=any(each.shared for each in active))
        except (sqlite3.OperationalError, StoreDamaged) as error:
            logger.warning("Cannot write to the store: %s", error)
