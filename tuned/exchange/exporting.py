"""Writing a job's records in its engine's own format, and a trial as a script. Each takes the job's TVM."""

import asyncio
import shutil
from collections import Counter
from pathlib import Path
from typing import Any, BinaryIO

from protocol import causes
from protocol.errors import TunedeckError
from protocol.messages import Export, Repro
from protocol.state import Exported, Job

from ..decide import lifecycle
from ..processes.child import CallFailed
from ..tvm_logs import placing
from ..worker.errors import Refusal
from ..workshop import STEP_TIMEOUT, Workshop, absolute

PAGE = 200
BEHIND = 1.001  # stock TVM takes the lowest time, so no record that was not checked may be ahead of the best


def _exported(job: Job, row: dict[str, Any]) -> dict[str, Any]:
    task = job.tasks[row["task"]]
    best = (task.record_ms or 0) / 1000
    seconds = best if row["record"] == task.best_record else max(row["seconds"] or 0, BEHIND * best)
    return row | ({"seconds": None, "error": causes.tvm_number(row["cause"])} if row["cause"] else {"seconds": seconds})


def _copy(source: Path, file: BinaryIO) -> None:
    with source.open("rb") as made:
        shutil.copyfileobj(made, file)


async def export(shop: Workshop, command: Export) -> Exported:
    job, dest = shop.ledger.find(command.job), absolute(command.path)
    lifecycle.require_own(job, "export")
    if not any(task.record_ms for task in job.tasks):
        raise TunedeckError(f"{job.name} has no record to export yet.", "wrong_state")
    if module := command.module and absolute(command.module):
        placing.refuse_to_replace(module, command.force)
    names = placing.DATABASE if job.engine == "metaschedule" else (placing.RECORDS,)
    with (
        placing.placed(dest, names, command.force) as files,
        shop.in_flight.claim("export", job.id) as claim,
    ):
        try:
            async with shop.worker(job.id, "exporting", claim) as worker:
                bests, after, counts = {task.best_record for task in job.tasks}, 0, Counter[int]()
                while page := shop.ledger.store.records.timed(job.id, after, PAGE):
                    kept = [_exported(job, row) for row in page if row["record"] in bests or not command.best]
                    await worker.call("add", timeout=STEP_TIMEOUT, records=kept)
                    after = page[-1]["id"]
                    counts.update(row["task"] for row in kept)
                shop.ledger.find(job.id)  # if it has been removed meanwhile, some records were missed
                (folder := worker.scratch / "export").mkdir()
                await worker.call("write", timeout=STEP_TIMEOUT, folder=str(folder))
                for name, file in files.items():
                    await asyncio.to_thread(_copy, folder / name, file)
                if module:
                    made = await worker.call("module", timeout=STEP_TIMEOUT)
                    with placing.placed(module, ("module.json",), command.force) as beside:
                        await asyncio.to_thread(_copy, Path(made), beside["module.json"])
        except (CallFailed, Refusal) as error:
            raise TunedeckError(f"Cannot export {job.name}: {error}") from error
    return Exported(path=str(dest), records=counts.total(), tasks=len(counts))


async def repro(shop: Workshop, command: Repro) -> str:
    job = shop.ledger.find(command.job)
    lifecycle.require_own(job, "reproduce a trial of")
    if not (trial := shop.ledger.store.records.trial(job.id, command.trial)):
        lack = "no failed trial" if command.trial is None else f"no trial {command.trial}"
        raise TunedeckError(f"{job.name} has {lack}. `tunedeck trials {job.id}` lists its trials.", "not_found")
    outcome = f"It failed ({trial['cause']}): {trial['error']}" if trial["cause"] else "It did not fail."
    about = f"A trial of {job.tasks[trial['task']].title}, under {job.engine}. {outcome}"
    with shop.in_flight.claim("export", job.id) as claim:
        try:
            async with shop.worker(job.id, "exporting", claim) as worker:
                order = {"task": trial["task"], "schedule": trial["schedule"], "about": about}
                return str(await worker.call("repro", timeout=STEP_TIMEOUT, **order))
        except (CallFailed, Refusal) as error:
            raise TunedeckError(f"Cannot write the trial out: {error}") from error
