"""Updating a folder of records with those that a job's builds apply."""

import asyncio
from pathlib import Path

from protocol import record_files
from protocol.errors import TunedeckError
from protocol.messages import UpdateRecords
from protocol.paths import from_client
from protocol.record_files import Entry
from protocol.state import Recorded, TaskState

from ...processes.child import CallFailed
from ...processes.launcher import Launcher
from ...resources.disk import Disk
from ...resources.in_flight import InFlight
from ...rules import lifecycle, recorded
from ...rules.job import JobRecord
from ...wire.errors import Refusal
from ..records import given
from . import bisect, variants


async def update(launcher: Launcher, in_flight: InFlight, disk: Disk, command: UpdateRecords) -> Recorded:
    ledger, path = launcher.ledger, from_client(command.path)
    job = ledger.find(command.job)
    lifecycle.require_own(job, "write the records of")
    lifecycle.require_one_precision(job)
    folder = given.as_seen(ledger, job.id, await asyncio.to_thread(record_files.read_folder, path))
    started_from = given.of_job(launcher.home, job.id)
    unfit = given.as_seen(ledger, job.id, started_from.files).unfit(job) if started_from else []
    file, written = next((path / each.name for each in folder.own_files), None), 0
    if any(task.trials or task.misfit or not (recorded.is_optional(task) or folder.own(task)) for task in job.tasks):
        try:
            applied = await _applied(launcher, in_flight, disk, job)
        except (CallFailed, Refusal) as error:
            raise TunedeckError(f"Cannot write the records of {job.name}: {error}") from error
        file, written = await asyncio.to_thread(_write, path, folder, job, applied)
    tasks = [task for task in job.needed_tasks if task.recorded_ms or not recorded.is_optional(task)]
    reused = sum(task.recorded_ms is not None or task.ended == TaskState.RECORDED for task in tasks)
    return Recorded(path=str(file) if file else None, tasks=len(tasks), reused=reused, written=written, unfit=unfit)


async def _applied(launcher: Launcher, in_flight: InFlight, disk: Disk, job: JobRecord) -> dict[int, Entry]:
    """By task. Tasks that share a weight agree on its layout, so each may have another record than its fastest."""
    workloads = launcher.ledger.store.workloads(job.id)
    with in_flight.account("export", job.id) as account:
        async with (
            launcher.worker(job.id, account) as worker,
            variants.opened(launcher, disk, job.id, worker) as made,
        ):
            selection = await bisect.select(launcher.ledger, made, job, force=False)
            briefs = await made.briefs(selection.records)
    own_seconds = {group[0]["task"]: group[0]["seconds"] for group in selection.groups}
    entries = {}
    for record, brief in zip(selection.records, briefs, strict=True):
        task = job.tasks[record["task"]]
        ms = 1000 * own_seconds[task.index] if task.index in own_seconds else None  # a follower's was never timed
        entries[task.index] = recorded.entry_of(task, workloads[task.index], brief, ms)
    return entries


def _write(path: Path, seen: recorded.Folder, job: JobRecord, applied: dict[int, Entry]) -> tuple[Path | None, int]:
    """The file of the job's setting, and how many of its results are new. Another run may have written since."""
    with record_files.locked(path):
        folder = recorded.Folder(record_files.read_folder(path), seen.setting, seen.workloads)
        own = next(iter(folder.own_files), None)
        before = own.entries if own else []
        after = folder.updated(job, applied, before)
        file = path / (own.name if own else record_files.name_for(folder.setting, path))
        if written := sum(each not in before for each in after):
            record_files.write(file, folder.setting, after)
    return file if own or written else None, written
