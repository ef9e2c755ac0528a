"""Running the user's command when a job ends, fails or stalls."""

import asyncio
import contextlib
import os
import signal
import subprocess
from pathlib import Path

import msgspec

from protocol.state import Job

from .. import clock
from ..rules import findings
from ..rules.job import JobRecord
from ..store.ledger import Ledger
from ..wire.errors import describe_exit

TIMEOUT = 60


def occasion(old: JobRecord, new: JobRecord) -> str | None:
    if new.ended and not old.ended:
        return new.stage
    stalls = (findings.STALLED, findings.DISK_FULL, findings.DEVICE_UNREACHABLE, findings.DEVICE_BUSY)
    if any(findings.has(new.findings, code) and not findings.has(old.findings, code) for code in stalls):
        return "stalled"
    return None


class Notifier:
    def __init__(self, ledger: Ledger, folder: Path, usual_command: list[str]) -> None:
        self._ledger, self._folder, self._usual_command = ledger, folder, usual_command
        self._running: set[asyncio.Task[None]] = set()
        ledger.watchers.append(self._job_changed)

    def _job_changed(self, old: JobRecord | None, new: JobRecord | None) -> None:
        if old and new and (event := occasion(old, new)):
            own = self._ledger.store.plan(new.id).spec.notify
            if command := self._usual_command if own is None else own:
                task = asyncio.create_task(self._notify(command, event, self._ledger.view(new.id)))
                self._running.add(task)
                task.add_done_callback(self._running.discard)

    async def _notify(self, command: list[str], event: str, job: Job) -> None:
        try:
            problem = await self._run(command, event, job)
        except (OSError, ValueError) as error:
            problem = f"cannot be run: {error}"
        if problem and job.id in self._ledger.jobs:
            self._ledger.log(job.id, "warning", f"The notify command {command[0]} {problem}")

    async def _run(self, command: list[str], event: str, job: Job) -> str | None:
        process = await asyncio.create_subprocess_exec(
            os.path.expanduser(command[0]),
            *command[1:],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd=self._folder,
            env={**os.environ, "TUNEDECK_EVENT": event},
            process_group=0,
        )
        try:
            _, errors = await clock.wait_for(process.communicate(msgspec.json.encode(job) + b"\n"), TIMEOUT)
        except TimeoutError:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            return f"was ended after {TIMEOUT} s"
        if not process.returncode:
            return None
        return f"{describe_exit(process.returncode)}: {errors[-500:].decode(errors='replace').strip()}"
