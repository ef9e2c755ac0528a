"""Taking a model in for a job that exists, with the sizes and the settings that the job was submitted with."""

import contextlib
import dataclasses
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from protocol.spec import ShapeSpec

from ...processes import runtimes
from ...processes.child import Child
from ...processes.interpreter import started_under
from ...processes.launcher import Launcher
from ...resources.claims import Account, Claim
from ...rules import timeouts
from ...rules.core_allocation import Want
from ...rules.job import JobRecord
from ...rules.sizing import Sizing
from ...store.plan import Plan
from ...wire.runtime import ImportEngine, ListOperators
from ...wire.shapes import bounds_of
from ..together import together
from . import loading


@contextlib.asynccontextmanager
async def taken_in(
    launcher: Launcher,
    account: Account,
    job: JobRecord,
    plan: Plan,
    source: loading.Source,
    folder: Path,
    worker: Child | None = None,
    **changes: Any,
) -> AsyncIterator[tuple[Child, dict[str, Any]]]:
    """Stores it in `folder`, and gives the intake with the model's description. `changes` are to the `Load` order.

    Meanwhile `worker` imports TVM, on a core that importing the framework leaves idle.
    """
    runtime = runtimes.find(job.runtime)
    threads = min(job.threads, len(launcher.cpu.cores))
    if not (operators := plan.operators):
        with account.claim("build") as claim, started_under(launcher.launch_in(runtime, 1), claim) as lister:
            operators = await lister.call(ListOperators(job.engine), runtimes.PROBE_TIMEOUT)
    changes.setdefault("imports_torch", job.engine == "metaschedule" and runtime.python == sys.executable)
    order = dataclasses.replace(source.order(plan.spec, folder, threads), operators=operators, **changes)
    listed = plan.model.get("serving", {}).get("shapes", [{"dims": {}, "share": 1.0}])
    shapes = [ShapeSpec(dims=each["dims"], frequency=each["share"]) for each in listed]
    launch = source.launch(launcher, runtime, threads)
    with account.claim("build", want=Want(threads, threads)) as claim, started_under(launch, claim) as intake:
        why = plan.model.get("why_fixed")
        sizing = Sizing(shapes, bounds, plan.covering) if (bounds := bounds_of(plan.model)) else Sizing(shapes)
        async with together() as beside:
            if worker:
                beside.create_task(_import_engine(worker, claim, job.engine))
            model = await loading.stored(intake, order, sizing, why)
        yield intake, model


async def _import_engine(worker: Child, claim: Claim, engine: str) -> None:
    with worker.under(claim):
        await worker.call(ImportEngine(engine), timeouts.OPEN)
