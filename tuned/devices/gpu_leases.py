"""Leasing this machine's GPUs, one call at a time. worker/gpus.py is the other end.

A lease is a connection, so it ends with its worker. Each message is a line of JSON: the worker says who it is, hears a
UUID, names the process that will use it, says that it is done, and hears whether the result may be kept.
"""

import asyncio
import contextlib
import json
import logging
import sqlite3
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from protocol.state import Device, Job, Lease

from .. import findings
from ..decide import gpus as rules
from ..decide.sharing import FairShare
from ..ledger import Ledger
from ..processes.child import Launch, OffCpuChild
from ..store import StoreDamaged
from .cpu import Claim, Cpu
from .gpus import Gpus

logger = logging.getLogger(__name__)
READ_SECONDS = 1.0
BUSY_SECONDS = 3.0  # without a GPU, before a job says so


class GpuWorker(OffCpuChild):
    def __init__(self, launch: Launch, claim: Claim, scratch: Path, leases: "GpuLeases") -> None:
        super().__init__(launch, claim, scratch)
        self.claim, self._workers = claim, leases.workers
        self._workers[str(scratch)] = self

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
        """That process is ours, and may open a context. It is killed when the loan ends."""
        self._gpus.children[self.uuid].note(pid, self._request)

    async def was_alone(self) -> bool:
        """Whether what was timed so far may be kept, as it always may on a shared GPU."""
        return self._request.shared or not (await self._gpus.others_now(self.uuid) or self._request.spoiled)


class GpuLeases:
    def __init__(self, ledger: Ledger, cpu: Cpu, socket: Path) -> None:
        self._ledger, self._cpu, self.socket = ledger, cpu, socket
        self.gpus, self.workers = Gpus(ledger.store), dict[str, GpuWorker]()
        self._waiting: list[_Request] = []
        self._held: dict[str, _Request] = {}
        self._shares: FairShare[GpuWorker] = FairShare()
        self._stuck_since: dict[int, float] = {}
        cpu.watchers.append(self.schedule)

    async def run(self) -> None:
        with contextlib.closing(await asyncio.start_unix_server(self._serve, self.socket)):
            while True:
                await asyncio.sleep(READ_SECONDS)
                if self.gpus.found or self.workers:
                    await self.gpus.refresh()
                    self.schedule()
                try:
                    for job in [job for job in self._ledger.jobs.values() if job.gpus]:
                        self._report(job)
                except (sqlite3.OperationalError, StoreDamaged) as error:
                    logger.warning("Cannot write to the store: %s", error)

    @contextlib.asynccontextmanager
    async def borrowed(self, uuids: Sequence[str], shared: bool, patience_seconds: float) -> AsyncIterator[Loan | None]:
        """One of the GPUs, ahead of every job that waits, or None if none comes free in time."""
        request = _Request(None, list(uuids), shared)
        self._waiting.append(request)
        try:
            self.schedule()
            if not request.granted.done():
                for holder in [self._held[uuid] for uuid in uuids if uuid in self._held]:
                    if holder.worker:  # the borrower may have the CPU, without which this call would never end
                        holder.until_end.enter_context(holder.worker.claim.elsewhere())
                await asyncio.wait([request.granted], timeout=patience_seconds)
            if not request.granted.done():
                self._forget(request)
                yield None
                return
            children = self.gpus.children[uuid := request.granted.result()]
            children.end()
            await children.wait_for_ends()
            try:
                yield Loan(uuid, request, self.gpus)
            finally:
                children.end()
        finally:
            self._forget(request)

    def _forget(self, request: _Request) -> None:
        self._waiting = [each for each in self._waiting if each is not request]
        self._held = {uuid: each for uuid, each in self._held.items() if each is not request}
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
            request, uuid = min(offers, key=lambda offer: self._rank(offer[0]))
            self._waiting.remove(request)
            self._held[uuid] = request
            request.granted.set_result(uuid)
        for worker in self.workers.values():
            wants, has = (any(r.worker is worker for r in each) for each in (self._waiting, self._held.values()))
            worker.claim.set_waiting(bool(worker.claim.away) and wants and not has)

    def _rank(self, request: _Request) -> tuple[float, int]:
        return self._shares.used(request.worker) if request.worker else -1, -request.priority

    def _is_at_device(self, worker: GpuWorker) -> bool:
        return bool(worker.claim.away) or any(r.worker is worker for r in (*self._waiting, *self._held.values()))

    def _clear(self) -> None:
        """A paused job and a drained GPU keep no process there."""
        paused = [worker for worker in self.workers.values() if not worker.claim.weight()]
        for uuid, gpu in self.gpus.found.items():
            if (holder := self._held.get(uuid)) and holder.worker in paused:
                self._held.pop(uuid).spoiled = True
            elif holder and gpu.others and not holder.shared:
                holder.spoiled = True
            self.gpus.children[uuid].end(lambda owner: owner in paused)
            if gpu.drained and uuid not in self._held:
                self.gpus.children[uuid].end()

    def _offer(self, request: _Request) -> str | None:
        claim = request.worker and request.worker.claim
        # One that is compiling may be stopped for another's turn, and would keep the GPU meanwhile.
        if claim and not (claim.weight() and (claim.away or self._cpu.is_only_for(claim))):
            return None
        usable = [uuid for uuid in request.gpus if not rules.obstacle(self.gpus.found.get(uuid), request.shared)]
        wanted = [request.prefer] if request.prefer in usable else usable
        return next((uuid for uuid in wanted if uuid not in self._held), None)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, ValueError, KeyError, asyncio.CancelledError):
            asked = json.loads(await reader.readline())
            worker = self.workers[asked["worker"]]
            job = self._ledger.jobs[worker.claim.job or 0]
            request = _Request(worker, job.gpus, self._shares_gpus(job), asked["priority"], asked["prefer"])
            self._waiting.append(request)
            answer = asyncio.ensure_future(reader.readline())
            try:
                self.schedule()
                either: list[asyncio.Future[Any]] = [request.granted, answer]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                if request.granted.done():
                    await self._lend(request, answer, reader, writer)
            finally:
                answer.cancel()
                self._forget(request)

    async def _lend(
        self,
        request: _Request,
        pid: "asyncio.Future[bytes]",
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        assert request.worker
        uuid, start = request.granted.result(), time.monotonic()
        with request.worker.claim.undisturbed():
            writer.write(f"{json.dumps(uuid)}\n".encode())
            self.gpus.children[uuid].note(json.loads(await pid), request.worker)
            if not request.spoiled:
                writer.write(b"true\n")
                await reader.readline()
        if not request.spoiled:
            self._shares.charge(request.worker, time.monotonic() - start)
        disturbed = bool(await self.gpus.others_now(uuid)) and not request.shared
        writer.write(b"false\n" if request.spoiled or disturbed else b"true\n")

    def _shares_gpus(self, job: Job) -> bool:
        device = self._ledger.store.plan(job.id).spec.device
        return device is not None and device.shared

    def _report(self, job: Job) -> None:
        waiting = [r for r in self._waiting if r.worker and r.worker.claim.job == job.id and r.worker.claim.weight()]
        found = [(self.gpus.found.get(uuid), uuid) for uuid in job.gpus] if waiting else []
        obstacles = {f"GPU {gpu.index}" if gpu else uuid: rules.obstacle(gpu, waiting[0].shared) for gpu, uuid in found}
        if not waiting or not all(obstacles.values()):
            self._stuck_since.pop(job.id, None)
            self._ledger.set_finding(job.id, findings.DEVICE_BUSY, None)
        elif time.monotonic() - self._stuck_since.setdefault(job.id, time.monotonic()) >= BUSY_SECONDS:
            problems = [f"{name} {why}" for name, why in obstacles.items()]
            self._ledger.set_finding(job.id, findings.DEVICE_BUSY, findings.device_busy(problems))
