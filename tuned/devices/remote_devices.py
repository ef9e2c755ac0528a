"""Jobs' remote devices: asking their trackers about them, and workers whose calls may have to wait for one."""

import asyncio
import logging
import sqlite3
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from protocol.spec import parse_tracker
from protocol.state import Device, Job, Lease

from .. import findings
from ..decide import reach
from ..ledger import Ledger
from ..processes.child import Launch, OffCpuChild
from ..store import StoreDamaged
from ..worker import lanes, tracker
from .cpu import Claim

logger = logging.getLogger(__name__)
ASK_SECONDS, LOOK_SECONDS = 1.0, 0.25
WAITING_SECONDS, STARVED_SECONDS = 1.0, 8.0  # a server takes a moment to come back after each session


def address(device: str) -> dict[str, Any]:
    key, _, place = device.rpartition("@")
    host, port = parse_tracker(place)
    return {"host": host, "port": port, "key": key}


class RemoteWorker(OffCpuChild):
    """The time in which it has no server is not counted."""

    def __init__(self, launch: Launch, claim: Claim, scratch: Path, peers: set["RemoteWorker"]) -> None:
        super().__init__(launch, claim, scratch)
        self.job, self._peers = claim.job, peers
        peers.add(self)

    @property
    def waiting(self) -> bool:
        return self._claim.waiting

    async def run(self, method: str, **args: Any) -> Any:
        with self.at_device():
            call = asyncio.ensure_future(self.call(method, **args))
            try:
                while not (await asyncio.wait([call], timeout=LOOK_SECONDS))[0]:
                    self._claim.set_waiting(lanes.waited(self.scratch) > WAITING_SECONDS)
            finally:
                call.cancel()
                self._claim.set_waiting(False)
            return call.result()

    def close(self) -> None:
        self._peers.discard(self)
        super().close()


@dataclass
class RemoteDevices:
    ledger: Ledger
    workers: set[RemoteWorker] = field(default_factory=set)
    _answers: dict[str, reach.Answer] = field(default_factory=dict)  # by device

    def waiting_for(self, job: Job) -> str | None:
        if findings.has(job.findings, findings.DEVICE_UNREACHABLE):
            return "its device"
        return "a free server" if any(each.waiting for each in self.workers if each.job == job.id) else None

    def listed(self, leases: list[Lease]) -> list[Device]:
        found = []
        for name, answer in self._answers.items():
            own = [each for each in leases if each.job in self._jobs_on(name) and each.state == "remote"]
            servers = 0 if isinstance(answer, str) else answer.get(address(name)["key"], tracker.Servers()).seen
            problem = self._problem(name)
            found.append(Device(name=name, model="RPC", cores=[], leases=own, servers=servers, problem=problem))
        return found

    async def watch(self) -> None:
        while True:
            names = sorted({job.device for job in self.ledger.jobs.values() if self._needs_device(job)})
            self._answers = dict(zip(names, await asyncio.gather(*map(_ask, names)), strict=True))
            try:
                for job in [job for job in self.ledger.jobs.values() if job.is_remote]:
                    problem = self._problem(job.device) if job.device in names and self._needs_device(job) else None
                    finding = findings.device_unreachable(problem) if problem else None
                    self.ledger.set_finding(job.id, findings.DEVICE_UNREACHABLE, finding)
            except (sqlite3.OperationalError, StoreDamaged) as error:
                logger.warning("Cannot write to the store: %s", error)
            await asyncio.sleep(ASK_SECONDS)

    def _needs_device(self, job: Job) -> bool:
        building = any(build.job == job.id for build in self.ledger.pending_builds.values())
        return job.is_remote and (building or not job.ended)

    def _jobs_on(self, name: str) -> list[int]:
        return [job.id for job in self.ledger.jobs.values() if job.device == name]

    def _problem(self, name: str) -> str | None:
        workers = [each for each in self.workers if each.job in self._jobs_on(name)]
        foreign = next((each.job for each in workers if each.waiting and lanes.met_foreign(each.scratch)), None)
        version = self.ledger.store.plan(foreign).tvm_version if foreign else None
        starved = any(lanes.waited(each.scratch) > STARVED_SECONDS for each in workers)
        starved = starved and not any(lanes.any_runs(each.scratch) for each in workers)
        return reach.problem(name, self._answers[name], starved, version)


async def _ask(device: str) -> reach.Answer:
    found = address(device)
    try:
        return await asyncio.to_thread(tracker.ask, found["host"], found["port"])
    except (OSError, UnicodeError) as error:
        return getattr(error, "strerror", None) or str(error)
