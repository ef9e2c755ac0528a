"""Jobs that follow someone else's log: adding one, and keeping a follower going for each."""

import asyncio
import contextlib
import logging
import os
import sqlite3
import time
from pathlib import Path
from typing import Any

from protocol.errors import TunedeckError
from protocol.messages import Watch
from protocol.paths import from_client
from protocol.spec import JobSpec, ModelSpec
from protocol.state import JobState, Watched

from ...folder_watch import Hints
from ...resources.cpu import Cpu
from ...rules import findings, lifecycle
from ...rules.job import JobRecord, WatchedLog
from ...store import StoreDamaged
from ...store.ledger import Ledger
from ...store.plan import Plan
from ...tvm_logs import kinds
from ...tvm_logs.following import Follower
from ..names import job_name
from . import pacing
from .watched_trials import WatchedTrials

logger = logging.getLogger(__name__)
MAX_WATCHES = 32


def add(ledger: Ledger, command: Watch, stall_seconds: float) -> JobRecord:
    """A path that is watched already gives that job."""
    path = Path(os.path.realpath(from_client(command.path).parent), Path(command.path).name)
    live = {job.model: job for job in ledger.jobs.values() if job.stage == JobState.WATCHING}
    if str(path) in live:
        return live[str(path)]
    if len(live) >= MAX_WATCHES:
        raise TunedeckError(f"{MAX_WATCHES} logs are watched, the limit. Cancel one, or watch their folder.", "busy")
    try:
        kinds.check_watchable(path)
    except OSError as error:
        raise TunedeckError(f"Cannot read {path}: {error.strerror}.") from error
    name, now = job_name(ledger, command.name, path.name if path.is_dir() else path.stem), time.time()
    spec = JobSpec(model=ModelSpec(path=str(path)))
    number = ledger.store.add_job(Plan(spec=spec, tvm_version="", device="", model={}))
    watch = Watched(path=str(path), stall_seconds=command.stall_seconds or stall_seconds, grew_at=now)
    unknown: dict[str, Any] = {"engine": "", "runtime": "", "device": WatchedLog(), "search": ""}
    job = JobRecord(
        id=number, name=name, stage=JobState.WATCHING, model=str(path), submitted_at=now, watch=watch, **unknown
    )
    return ledger.put(job)


class Watchers:
    def __init__(self, ledger: Ledger, cpu: Cpu) -> None:
        self._ledger, self._cpu = ledger, cpu
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._ledger.watchers.append(self._job_changed)
        for job in self._ledger.jobs.values():
            self._job_changed(None, job)

    async def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    def _job_changed(self, _: JobRecord | None, job: JobRecord | None) -> None:
        if job and job.stage == JobState.WATCHING and job.id not in self._tasks:
            self._tasks[job.id] = asyncio.create_task(self._keep_following(job.id, Path(job.model)))
        elif job and job.ended and job.id in self._tasks:
            self._tasks.pop(job.id).cancel()

    async def _keep_following(self, job: int, path: Path) -> None:
        """After any fault it starts again from what the store has."""
        with contextlib.closing(Hints(path)) as hints:
            while True:
                try:
                    await self._follow(job, path, hints)
                except (OSError, TunedeckError, sqlite3.OperationalError) as error:
                    self._complain(job, error)
                except Exception as error:
                    logger.exception("A watch failed")
                    self._ledger.fail(job, f"A fault in the daemon ({error!r}). Its log has the details.")
                await hints.wait()

    async def _follow(self, job: int, path: Path, hints: Hints) -> None:
        book = WatchedTrials(self._ledger, job)
        with contextlib.closing(Follower(path, self._ledger.store.arrivals.cursors(job))) as follower:
            while True:
                if not lifecycle.is_held(self._ledger.jobs[job]):
                    await pacing.consume(self._cpu, "watch", follower.scan(), book.add, job)
                    problem = follower.problem and findings.log_unreadable(follower.problem)
                    self._ledger.set_finding(job, findings.LOG_UNREADABLE, problem or None)
                    self._check_stall(self._ledger.jobs[job])
                await hints.wait()

    def _check_stall(self, job: JobRecord) -> None:
        assert job.watch
        stalled = time.time() - job.watch.grew_at > (limit := job.watch.stall_seconds)
        self._ledger.set_finding(job.id, findings.STALLED, findings.log_stalled(job.id, limit) if stalled else None)

    def _complain(self, job: int, error: Exception) -> None:
        with contextlib.suppress(sqlite3.OperationalError, StoreDamaged):
            if isinstance(error, TunedeckError) and error.code == "too_large":
                self._ledger.fail(job, str(error))
            else:
                self._ledger.set_finding(job, findings.LOG_UNREADABLE, findings.log_unreadable(str(error)))
