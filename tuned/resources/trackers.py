"""Jobs' remote devices: what their trackers say of them, and who is waiting for one."""

import asyncio
import contextlib
import logging
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from protocol.spec import parse_tracker
from protocol.state import Device, Lease

from ..rules import findings, tracker_health
from ..rules.job import JobRecord, RpcDevice
from ..store import StoreDamaged
from ..store.ledger import Ledger
from ..wire import tracker
from .claims import Account

logger = logging.getLogger(__name__)
ASK_SECONDS = 1.0
WAITING_SECONDS, STARVED_SECONDS = 1.0, 8.0  # a server takes a moment to come back after each session


@dataclass(eq=False)
class Call:
    in_session: bool = False  # or else it waits for a server
    since: float = field(default_factory=time.monotonic)


@dataclass(eq=False)
class Caller:
    """One of a job's activities."""

    job: int
    device: RpcDevice
    account: Account
    calls: set[Call] = field(default_factory=set)
    met_foreign: bool = False  # its latest server spoke another TVM's protocol

    @property
    def has_server(self) -> bool:
        return any(call.in_session for call in self.calls)

    @property
    def seconds_waited(self) -> float:
        """For how long it has wanted a server, if it has none."""
        return 0 if self.has_server else min((time.monotonic() - call.since for call in self.calls), default=0)

    @contextlib.contextmanager
    def calling(self) -> Iterator[Call]:
        self.calls.add(call := Call())
        try:
            yield call
        finally:
            self.calls.discard(call)
            for other in self.calls:  # a wait beside a server of its own was no lack
                if call.in_session and not other.in_session:
                    other.since = time.monotonic()


class Trackers:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._callers = ledger, set[Caller]()
        self._answers: dict[RpcDevice, tracker_health.Answer] = {}
        self._most_servers: dict[RpcDevice, int] = {}
        self._losses: defaultdict[int, Counter[str]] = defaultdict(Counter)

    @contextlib.contextmanager
    def caller(self, job: int, device: RpcDevice, account: Account) -> Iterator[Caller]:
        self._callers.add(caller := Caller(job, device, account))
        try:
            yield caller
        finally:
            self._callers.discard(caller)

    def servers(self, device: RpcDevice) -> int:
        """How many calls are worth making at once."""
        return self._most_servers.get(device, 1)

    def count_loss(self, job: int, suspect: str) -> int:
        """How often the device has now been lost under it. A worker may be replaced while a board restarts."""
        self._losses[job][suspect] += 1
        return self._losses[job][suspect]

    def waiting_for(self, job: JobRecord) -> str | None:
        if findings.has(job.findings, findings.DEVICE_UNREACHABLE):
            return "its device"
        waits = any(each.seconds_waited > WAITING_SECONDS for each in self._callers if each.job == job.id)
        return "a free server" if waits else None

    def listed(self) -> list[Device]:
        found = []
        for device in self._answers:
            accounts = {each.account for each in self._callers if each.device == device and each.calls}
            leases = [Lease(job=a.job, purpose=a.purpose, state="remote", priority=a.weight()) for a in accounts]
            servers, problem = self._under_its_key(device).seen, self._problem(device)
            found.append(
                Device(name=str(device), model="RPC", cores=[], leases=leases, servers=servers, problem=problem)
            )
        return found

    async def watch(self) -> None:
        while True:
            wanted = list({device for job in self._ledger.jobs.values() if (device := self._needed_by(job))})
            self._answers = dict(zip(wanted, await asyncio.gather(*map(_ask, wanted)), strict=True))
            for device in wanted:  # a tracker hears of a server behind a proxy only while it is free
                found = self._under_its_key(device)
                self._most_servers[device] = max(found.seen, self.servers(device) if found.proxied else 1)
            try:
                for job in [job for job in self._ledger.jobs.values() if job.is_remote]:
                    needed = self._needed_by(job)
                    problem = self._problem(needed) if needed and needed in wanted else None
                    finding = findings.device_unreachable(problem) if problem else None
                    self._ledger.set_finding(job.id, findings.DEVICE_UNREACHABLE, finding)
            except (sqlite3.OperationalError, StoreDamaged) as error:
                logger.warning("Cannot write to the store: %s", error)
            await asyncio.sleep(ASK_SECONDS)

    def _needed_by(self, job: JobRecord) -> RpcDevice | None:
        is_live = not job.ended or any(build.job == job.id for build in self._ledger.pending_builds.values())
        return job.device if is_live and isinstance(job.device, RpcDevice) else None

    def _under_its_key(self, device: RpcDevice) -> tracker.Servers:
        answer, none = self._answers[device], tracker.Servers()
        return none if isinstance(answer, str) else answer.get(device.key, none)

    def _problem(self, device: RpcDevice) -> str | None:
        callers = [each for each in self._callers if each.device == device and each.job in self._ledger.jobs]
        waiting = [each for each in callers if each.seconds_waited > WAITING_SECONDS]
        version = next((self._ledger.store.plan(each.job).tvm_version for each in waiting if each.met_foreign), None)
        starved = any(each.seconds_waited > STARVED_SECONDS for each in callers)
        starved = starved and not any(each.has_server for each in callers)
        return tracker_health.problem(device, self._answers[device], starved, version)


async def _ask(device: RpcDevice) -> tracker_health.Answer:
    try:
        return await asyncio.to_thread(tracker.ask, *parse_tracker(device.tracker))
    except (OSError, UnicodeError) as error:
        return getattr(error, "strerror", None) or str(error)
