"""Leasing this machine's GPUs, one call at a time. worker/gpus.py is the other end.

A lease is a connection, so it ends with its worker. Each message is a line of JSON: the worker says who it is, hears a
UUID, names the process that will use it, says that it is done, and hears whether the result may be kept.
"""

import asyncio
import contextlib
import json
import logging
import math
import random
import sqlite3
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from protocol.state import Device, Gpu, Job, Lease

from ..decide import gpus as rules
from ..decide.sharing import FairShare
from ..ledger import Ledger
from ..processes.child import Launch, OffCpuChild
from ..store import StoreDamaged
from .cpu import Claim, Cpu
from .gpu_waits import GpuWaits
from .gpus import Gpus

logger = logging.getLogger(__name__)
READ_SECONDS = 1.0
IDLE_SECONDS = 5.0  # unused, before a child is ended, so that other people see a free GPU
TURN_SECONDS = 3.0  # on a GPU that allows one context: opening one takes longer than most calls
BACK_OFF_SECONDS = 3.0  # at most, and by chance, so that two daemons that met on a GPU do not come back together


class GpuWorker(OffCpuChild):
    def __init__(self, launch: Launch, claim: Claim, scratch: Path, leases: "GpuLeases") -> None:
        super().__init__(launch, claim, scratch)
        self.claim, self._workers = claim, leases.workers
        self._workers[str(scratch)] = self
        self.shared = False  # as its latest request was

    def close(self) -> None:
        del self._workers[str(self.scratch)]
        super().close()


@dataclass(eq=False)
class _Request:
    worker: GpuWorker | None  # None for a loan
    gpus: list[str]
    shared: bool
    priority: int = 0  # among its worker's
    prefer: str | None = None  # is waited for, if only another lease is in the way
    until_end: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    granted: asyncio.Future[str] = field(default_factory=asyncio.Future)
    spoiled: bool = False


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
    def __init__(self, ledger: Ledger, cpu: Cpu, socket: Path) -> None:
        self._ledger, self._cpu, self.socket = ledger, cpu, socket
        self.gpus, self.workers = Gpus(ledger.store), dict[str, GpuWorker]()
        self._waiting: list[_Request] = []
        self._held: dict[str, _Request] = {}
        self._shares: FairShare[GpuWorker] = FairShare()
        self._waits = GpuWaits(ledger, self.gpus)
        self._back_at: dict[str, float] = {}
        cpu.watchers.append(self.schedule)

    async def run(self) -> None:
        self._update_jobs()  # before any worker starts, because the GPUs may not be those of the last daemon
        with contextlib.ExitStack() as listening:
            listening.callback((await asyncio.start_unix_server(self._serve, self.socket)).close)
            while True:
                await asyncio.sleep(READ_SECONDS)
                if not self.socket.exists():  # as after a cleaner of old files
                    listening.close()
                    with contextlib.suppress(OSError):  # its folder is not back yet
                        listening.callback((await asyncio.start_unix_server(self._serve, self.socket)).close)
                if self.gpus.found or self.workers:
                    await self.gpus.refresh()
                self._update_jobs()
                self.schedule()

    @contextlib.asynccontextmanager
    async def borrowed(self, uuids: Sequence[str], shared: bool, patience_seconds: float) -> AsyncIterator[Loan | None]:
        """One of the GPUs, ahead of every job that waits, or None if none comes free in time."""
        deadline = time.monotonic() + patience_seconds
        while True:
            with self._in_line(request := _Request(None, list(uuids), shared)):
                if not request.granted.done():
                    for holder in [self._held[uuid] for uuid in uuids if uuid in self._held]:
                        if holder.worker:  # the borrower may have the CPU, without which this call would never end
                            holder.until_end.enter_context(holder.worker.claim.elsewhere())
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
        if not request.worker or (gpu and gpu.compute_mode == "exclusive"):
            children.end(lambda owner: owner is not request.worker)
        if children.age(request.worker) < math.inf and not children.are_ending():
            return True
        return not (rules.obstacle(await self.gpus.look(uuid), request.shared) or request.spoiled)

    def _forget(self, request: _Request) -> None:
        self._waiting = [each for each in self._waiting if each is not request]
        for uuid in [uuid for uuid, each in self._held.items() if each is request]:
            del self._held[uuid]
            self.gpus.children[uuid].note_use(request.worker or request)
        request.until_end.close()
        self.schedule()

    def listed(self) -> list[Device]:
        def lease(request: _Request, state: str) -> Lease:
            if not request.worker:
                return Lease(job=None, purpose="submit", state=state, priority=1)
            claim = request.worker.claim
            return Lease(job=claim.job, purpose=claim.purpose, state=state, priority=claim.weight())

        found = []
        for uuid, gpu in self.gpus.found.items():
            leases = {r.worker: lease(r, "waiting") for r in self._waiting if uuid in r.gpus}
            leases |= {r.worker: lease(r, "timing") for r in [self._held.get(uuid)] if r}
            problem = (why := rules.obstacle(gpu, False)) and f"It {why}."
            found.append(
                Device(name=uuid, model=gpu.model, cores=[], leases=[*leases.values()], problem=problem, gpu=gpu)
            )
        return found

    def schedule(self) -> None:
        """Call this whenever a GPU or a claim may have changed."""
        self._clear()
        self._shares.set_weights(
            {w: weight for w in self.workers.values() if (weight := w.claim.weight()) and self._is_at_device(w)}
        )
        while offers := [(request, uuid) for request in self._waiting if (uuid := self._offer(request))]:
            request, uuid = min(offers, key=lambda offer: self._rank(*offer))
            self._waiting.remove(request)
            self._held[uuid] = request
            request.granted.set_result(uuid)
        self.gpus.leased = set(self._held)
        for worker in self.workers.values():
            wants, has = (any(r.worker is worker for r in each) for each in (self._waiting, self._held.values()))
            worker.claim.set_waiting(bool(worker.claim.away) and wants and not has)

    def _rank(self, request: _Request, uuid: str) -> tuple[int, float, int]:
        if not request.worker:
            return 0, 0, 0
        is_exclusive = self.gpus.found[uuid].compute_mode == "exclusive"
        has_turn = is_exclusive and self.gpus.children[uuid].age(request.worker) < TURN_SECONDS
        return 1 if has_turn else 2, self._shares.used(request.worker), -request.priority

    def _is_at_device(self, worker: GpuWorker) -> bool:
        return bool(worker.claim.away) or any(r.worker is worker for r in (*self._waiting, *self._held.values()))

    def _clear(self) -> None:
        """A paused job keeps no process on any GPU, and a call beside a stranger does not count."""
        paused = [worker for worker in self.workers.values() if not worker.claim.weight()]
        for uuid, holder in list(self._held.items()):
            if holder.worker in paused:
                self._held.pop(uuid).spoiled = True
            elif rules.stranger(self.gpus.found.get(uuid), holder.shared):
                holder.spoiled = True
        for uuid, children in self.gpus.children.items():
            children.end(lambda owner: owner in paused)
            self._end_unwanted(uuid, self.gpus.found.get(uuid))

    def _end_unwanted(self, uuid: str, gpu: Gpu | None) -> None:
        """Nobody waits with a context, or two daemons would each wait for the other's to go."""
        children, holder = self.gpus.children[uuid], self._held.get(uuid)
        user = holder and (holder.worker or holder)
        children.end(lambda owner: owner is not user, IDLE_SECONDS)
        children.end(
            lambda owner: owner is not user and bool(rules.obstacle(gpu, isinstance(owner, GpuWorker) and owner.shared))
        )

    def _offer(self, request: _Request) -> str | None:
        claim = request.worker and request.worker.claim
        # One that is compiling may be stopped for another's turn, and would keep the GPU meanwhile.
        if claim and not (claim.weight() and (claim.away or self._cpu.is_only_for(claim))):
            return None
        usable = [uuid for uuid in request.gpus if not rules.obstacle(self.gpus.found.get(uuid), request.shared)]
        wanted = [request.prefer] if request.prefer in usable else usable
        free = [uuid for uuid in wanted if uuid not in self._held]
        if request.worker and not request.shared:
            free = [uuid for uuid in free if time.monotonic() >= self._back_at.get(uuid, 0)]
        # Where it has a context already, so that it opens no more than it can keep busy.
        return min(free, key=lambda uuid: self.gpus.children[uuid].age(request.worker) == math.inf, default=None)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, ValueError, KeyError, asyncio.CancelledError):
            asked = json.loads(await reader.readline())
            worker = self.workers[asked["worker"]]
            job = self._ledger.jobs[worker.claim.job or 0]
            worker.shared = self._shares_gpus(job)
            request = _Request(worker, job.gpus, worker.shared, asked["priority"], asked["prefer"])
            answer = asyncio.ensure_future(reader.readline())
            try:
                with self._in_line(request):
                    either: list[asyncio.Future[Any]] = [request.granted, answer]
                    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                    if request.granted.done():
                        counts = await self._lend(request, answer, reader, writer)
                        writer.write(b"true\n" if counts else b"false\n")
            finally:
                answer.cancel()

    async def _lend(
        self,
        request: _Request,
        pid: "asyncio.Future[bytes]",
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> bool:
        """Whether the call was made, and its result may be kept."""
        assert request.worker
        uuid, start = request.granted.result(), time.monotonic()
        with request.worker.claim.undisturbed():
            is_free = await self._make_room(uuid, request)
            writer.write(f"{json.dumps(uuid)}\n".encode())
            child = json.loads(await pid)
            if request.spoiled or not is_free:
                return False
            self.gpus.children[uuid].note(child, request.worker)
            writer.write(b"true\n")
            await reader.readline()
        if self._held.get(uuid) is not request:  # it was paused, and the GPU may be another's by now
            return False
        self._shares.charge(request.worker, time.monotonic() - start)
        gpu = self.gpus.found.get(uuid)
        may_have_company = request.shared and gpu is not None and gpu.compute_mode != "exclusive"
        is_sure = may_have_company or await self.gpus.memory_was_ours(uuid, request.worker)
        if request.spoiled or not is_sure or rules.stranger(self.gpus.found.get(uuid), request.shared):
            self._back_at[uuid] = time.monotonic() + random.uniform(0, BACK_OFF_SECONDS)
            return False
        return True

    def _shares_gpus(self, job: Job) -> bool:
        device = self._ledger.store.plan(job.id).spec.device
        return device is not None and device.shared

    def _update_jobs(self) -> None:
        try:
            self._waits.move_jobs()
            for job in [job for job in self._ledger.jobs.values() if job.gpus]:
                own = [each for each in self._waiting if each.worker and each.worker.claim.job == job.id]
                for request in own:
                    request.gpus = job.gpus
                active = [each for each in own if each.worker and each.worker.claim.weight()]
                self._waits.report(job, waits=bool(active), shared=any(each.shared for each in active))
        except (sqlite3.OperationalError, StoreDamaged) as error:
            logger.warning("Cannot write to the store: %s", error)
