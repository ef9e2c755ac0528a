"""A folder of records that a job is to start from. The job keeps a copy, as the folder may change or go."""

import asyncio

import msgspec

from protocol import record_files
from protocol.home import Home
from protocol.messages import UseRecords
from protocol.paths import from_client
from protocol.record_files import RecordFile
from protocol.state import TaskState

from ... import durable
from ...rules import lifecycle, recorded
from ...store.ledger import Ledger

_COPY = "given-records.json"


class Given(msgspec.Struct, frozen=True):
    files: list[RecordFile]
    retune: bool


async def use(ledger: Ledger, home: Home, command: UseRecords) -> list[int]:
    files = await asyncio.to_thread(record_files.read_folder, from_client(command.path))
    job = ledger.find(command.job)
    lifecycle.require_own(job, "give records to")
    lifecycle.require_one_precision(job)
    if not any(task.inherited is not None for task in job.tasks):
        path = home.job_folder(job.id) / _COPY
        (draft := path.with_suffix(".new")).write_bytes(msgspec.json.encode(Given(files, command.retune)))
        durable.sync(draft)
        durable.rename(draft, path)
    with ledger.transaction():
        for task in job.tasks if command.retune else ():
            if task.ended == TaskState.RECORDED:
                ledger.update_task(job.id, task.index, ended=None)
    return [job.id]


def of_job(home: Home, job: int) -> Given | None:
    path = home.job_folder(job) / _COPY
    return msgspec.json.decode(path.read_bytes(), type=Given) if path.exists() else None


def as_seen(ledger: Ledger, job: int, files: list[RecordFile]) -> recorded.Folder:
    plan = ledger.store.plan(job)
    setting = recorded.setting_of(ledger.jobs[job], plan.tvm_version, plan.device)
    return recorded.Folder(files, setting, ledger.store.workloads(job))
