"""Writing a job's records in its engine's own format, and a trial as a script. Each takes the job's TVM."""

import asyncio
import contextlib
import shutil
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, BinaryIO

from protocol import causes, placing
from protocol.errors import TunedeckError
from protocol.messages import Export, Repro
from protocol.paths import from_client
from protocol.state import Exported

from ...processes.child import CallFailed
from ...processes.forks import Forks
from ...processes.launcher import Launcher
from ...processes.worker import Forked
from ...resources.in_flight import InFlight
from ...rules import choices, lifecycle, timeouts
from ...rules.job import JobRecord
from ...wire.building import AddRecords, MakeRepro, WriteModule, WriteRecords
from ...wire.errors import Refusal
from ...wire.runtime import Fork

PAGE = 200
BEHIND = 1.001  # stock TVM takes the lowest time, so no record that was not checked may be ahead of the best


def _exported(job: JobRecord, row: dict[str, Any]) -> dict[str, Any]:
    task = job.tasks[row["task"]]
    best = (task.record_ms or 0) / 1000
    seconds = best if row["record"] == task.best_record else max(row["seconds"] or 0, BEHIND * best)
    return row | ({"seconds": None, "error": causes.tvm_number(row["cause"])} if row["cause"] else {"seconds": seconds})


def _copy(source: Path, file: BinaryIO) -> None:
    with source.open("rb") as made:
        shutil.copyfileobj(made, file)


@contextlib.asynccontextmanager
async def exporter_of(launcher: Launcher, in_flight: InFlight, job: int) -> AsyncIterator[tuple[Forked, Path]]:
    """With a scratch folder."""
    with in_flight.account("export", job) as account:
        async with launcher.worker(job, account) as worker:
            with account.claim("export") as claim:
                async with Forks(worker, Fork("exporter")).lent(claim) as exporter:
                    yield exporter, worker.scratch


async def export(launcher: Launcher, in_flight: InFlight, command: Export) -> Exported:
    job, dest = launcher.ledger.find(command.job), from_client(command.path)
    lifecycle.require_own(job, "export")
    if not any(task.record_ms for task in job.tasks):
        raise TunedeckError(f"{job.name} has no record to export yet.", "wrong_state")
    if module := command.module and from_client(command.module):
        placing.refuse_to_replace(module, command.force)
    names = placing.DATABASE if job.engine == "metaschedule" else (placing.RECORDS,)
    with placing.placed(dest, names, command.force) as files:
        try:
            async with exporter_of(launcher, in_flight, job.id) as (exporter, scratch):
                bests, after, counts = {task.best_record for task in job.tasks}, 0, Counter[int]()
                while page := launcher.ledger.store.records.timed(job.id, after, PAGE):
                    kept = [_exported(job, row) for row in page if row["record"] in bests or not command.best]
                    await exporter.call(AddRecords(kept), timeouts.STEP)
                    after = page[-1]["id"]
                    counts.update(row["task"] for row in kept)
                launcher.ledger.find(job.id)  # if it has been removed meanwhile, some records were missed
                (folder := scratch / "export").mkdir()
                await exporter.call(WriteRecords(folder), timeouts.STEP)
                for name, file in files.items():
                    await asyncio.to_thread(_copy, folder / name, file)
                if module:
                    made = scratch / "module.json"
                    unused = choices.replaced_tasks(job.tasks) | {task.index for task in job.tasks if task.is_retired}
                    await exporter.call(WriteModule(made, sorted(unused)), timeouts.STEP)
                    with placing.placed(module, ("module.json",), command.force) as beside:
                        await asyncio.to_thread(_copy, made, beside["module.json"])
        except (CallFailed, Refusal) as error:
            raise TunedeckError(f"Cannot export {job.name}: {error}") from error
    return Exported(path=str(dest), records=counts.total(), tasks=len(counts))


async def repro(launcher: Launcher, in_flight: InFlight, command: Repro) -> str:
    job = launcher.ledger.find(command.job)
    lifecycle.require_own(job, "reproduce a trial of")
    if not (trial := launcher.ledger.store.records.trial(job.id, command.trial)):
        lack = "no failed trial" if command.trial is None else f"no trial {command.trial}"
        raise TunedeckError(f"{job.name} has {lack}. `tunedeck trials {job.id}` lists its trials.", "not_found")
    outcome = f"It failed ({trial['cause']}): {trial['error']}" if trial["cause"] else "It did not fail."
    about = f"A trial of {job.tasks[trial['task']].title}, under {job.engine}. {outcome}"
    try:
        async with exporter_of(launcher, in_flight, job.id) as (exporter, _):
            return await exporter.call(MakeRepro(trial["task"], trial["schedule"], about), timeouts.STEP)
    except (CallFailed, Refusal) as error:
        raise TunedeckError(f"Cannot write the trial out: {error}") from error
