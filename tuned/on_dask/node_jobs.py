"""The jobs that a node has open, each with a worker in the job's runtime."""

import asyncio
import contextlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.spec import DEFAULT_PRIORITY

from ..processes.child import CallFailed, WorkerLost
from ..processes.cluster.messages import BRIEF, Brief, Work
from ..processes.compilers import LocalCompilers
from ..processes.devices.pool import DevicePool, Ran
from ..processes.launcher import Launcher
from ..processes.worker import Worker
from ..rules import findings, gpu_selection
from ..rules.lifecycle import Event
from ..wire.errors import Refusal
from ..wire.orders import Order
from ..wire.runtime import LoadTasks
from . import content

IDLE_SECONDS = 120.0
LOOK_SECONDS = 1.0


class Unfit(Exception):
    """Why this node cannot work for the job, for now."""


class OpenJob:
    def __init__(self, launcher: Launcher, job: int, worker: Worker, stack: contextlib.AsyncExitStack) -> None:
        self._launcher, self._id, self._worker, self._stack = launcher, job, worker, stack
        self._compilers = LocalCompilers(worker, launcher.cpu, launcher.most_compilers)
        self._device: DevicePool | None = None

    async def run(self, order: Order[Any], work: Work) -> Ran[Any]:
        if not work.on_device:
            return await self._compilers.run(order, work.use, work.rank, lambda: None)
        jobs = self._launcher.ledger.jobs
        if not self._device:
            self._device = self._stack.enter_context(self._launcher.device(jobs[self._id], self._worker, "kernel_runs"))
        running = asyncio.create_task(self._device.run(lambda: order, work.use))
        try:
            while not (await asyncio.wait([running], timeout=LOOK_SECONDS))[0]:
                if findings.has(jobs[self._id].findings, findings.DEVICE_BUSY):  # another node may have a free one
                    raise Unfit("its GPUs are in use by others")
            return running.result()
        finally:
            running.cancel()


@dataclass
class _Entry:
    opening: asyncio.Task[OpenJob]
    stack: contextlib.AsyncExitStack
    users: int = 0
    used_at: float = field(default_factory=time.monotonic)


class NodeJobs:
    """A job is known by its files, so one whose settings have changed is another."""

    def __init__(self, launcher: Launcher, kept: content.Kept) -> None:
        self._launcher, self._kept = launcher, kept
        self._entries: dict[str, _Entry] = {}

    @contextlib.asynccontextmanager
    async def opened(self, files: dict[str, str]) -> AsyncIterator[OpenJob]:
        if (key := json.dumps(files)) not in self._entries:
            stack = contextlib.AsyncExitStack()
            self._entries[key] = _Entry(asyncio.create_task(self._open(files, stack)), stack)
        entry = self._entries[key]
        entry.users += 1
        try:
            yield await asyncio.shield(entry.opening)
        except (WorkerLost, OSError):
            await self._close(key, entry)
            raise
        finally:
            entry.users, entry.used_at = entry.users - 1, time.monotonic()
            if entry.opening.done() and entry.opening.exception():
                await self._close(key, entry)

    async def tidy(self) -> None:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            for key, entry in list(self._entries.items()):
                if entry.opening.done() and not entry.users and time.monotonic() - entry.used_at > IDLE_SECONDS:
                    await self._close(key, entry)

    async def _close(self, key: str, entry: _Entry) -> None:
        if self._entries.get(key) is entry:
            del self._entries[key]
            await entry.stack.aclose()

    async def _open(self, files: dict[str, str], stack: contextlib.AsyncExitStack) -> OpenJob:
        launcher, ledger = self._launcher, self._launcher.ledger
        folder = Path(tempfile.mkdtemp(prefix="job-", dir=launcher.home.scratch))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        brief = self._lay_out(files, folder)
        found = launcher.gpu_leases.gpus.found.values()
        gpus = [gpu.uuid for gpu in found if gpu.model == str(brief.job.device) and not gpu_selection.unfitness(gpu)]
        with ledger.transaction():
            job = ledger.put(replace(brief.job, id=ledger.store.add_job(brief.plan), gpus=gpus))
        stack.callback(ledger.move, job.id, Event.CANCEL)
        account = stack.enter_context(launcher.cpu.account(lambda: DEFAULT_PRIORITY, "tuning", job.id))
        try:
            worker = await stack.enter_async_context(launcher.worker_for(job, brief.plan, folder, account))
            await worker.load(LoadTasks())
        except (CallFailed, Refusal, TunedeckError) as error:
            if isinstance(error, CallFailed) and (error.killed or error.terminated):
                raise
            raise Unfit(f"the job does not open there: {' '.join(str(error).split())[:400]}") from error
        return OpenJob(launcher, job.id, worker, stack)

    def _lay_out(self, files: dict[str, str], folder: Path) -> Brief:
        """A script that the node has at its own path is run there, where it can import what lies beside it."""
        for place, name in files.items():
            self._kept.link(name, folder / place)
        for path, place in msgspec.json.decode((folder / BRIEF).read_bytes(), type=Brief).scripts.items():
            if os.access(path, os.R_OK) and content.name_of(Path(path)) == files[place]:
                continue
            for naming in (folder / BRIEF, folder / "model.json"):
                text = msgspec.json.encode(msgspec.json.decode(naming.read_bytes()))
                naming.unlink()  # a link to what is kept
                old, new = (msgspec.json.encode(each)[:-1] for each in (path, str(folder / place)))
                naming.write_bytes(text.replace(old, new))
        return msgspec.json.decode((folder / BRIEF).read_bytes(), type=Brief)
