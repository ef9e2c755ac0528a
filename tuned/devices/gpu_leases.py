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
    worker: GpuWorker
    gpus: list[str]
    shared: bool
    priority: int  # among its worker's
    prefer: str | None  # is waited for, if only another lease is in the way
    granted: asyncio.Future[str] = field(default_factory=asyncio.Future)
    spoiled: bool = False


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

    def listed(self) -> list[Device]:
        def lease(request: _Request, state: str) -> Lease:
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
            request, uuid = min(offers, key=lambda offer: (self._shares.used(offer[0].worker), -offer[0].priority))
            self._waiting.remove(request)
            self._held[uuid] = request
            request.granted.set_result(uuid)
        for worker in self.workers.values():
            wants, has = (any(r.worker is worker for r in each) for each in (self._waiting, self._held.values()))
            worker.claim.set_waiting(bool(worker.claim.away) and wants and not has)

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
            for worker in paused:
                self.gpus.evict(uuid, worker)
            if gpu.drained and uuid not in self._held:
                self.gpus.evict(uuid)

    def _offer(self, request: _Request) -> str | None:
        claim = request.worker.claim
        # One that is compiling may be stopped for another's turn, and would keep the GPU meanwhile.
        if not claim.weight() or not (claim.away or self._cpu.is_only_for(claim)) or request.granted.done():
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
                self._waiting = [each for each in self._waiting if each is not request]
                self._held = {uuid: each for uuid, each in self._held.items() if each is not request}
                self.schedule()

    async def _lend(
        self,
        request: _Request,
        pid: "asyncio.Future[bytes]",
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        uuid, start = request.granted.result(), time.monotonic()
        with request.worker.claim.undisturbed():
            writer.write(f"{json.dumps(uuid)}\n".encode())
            self.gpus.note_child(uuid, json.loads(await pid), request.worker)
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
        waiting = [r for r in self._waiting if r.worker.claim.job == job.id and r.worker.claim.weight()]
        found = [(self.gpus.found.get(uuid), uuid) for uuid in job.gpus] if waiting else []
        obstacles = {f"GPU {gpu.index}" if gpu else uuid: rules.obstacle(gpu, waiting[0].shared) for gpu, uuid in found}
        if not waiting or not all(obstacles.values()):
            self._stuck_since.pop(job.id, None)
            self._ledger.set_finding(job.id, findings.DEVICE_BUSY, None)
        elif time.monotonic() - self._stuck_since.setdefault(job.id, time.monotonic()) >= BUSY_SECONDS:
            problems = [f"{name} {why}" for name, why in obstacles.items()]
            self._ledger.set_finding(job.id, findings.DEVICE_BUSY, findings.device_busy(problems))
