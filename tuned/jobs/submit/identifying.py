"""Loading a model again, to tell whether it is still the one that a job has."""

import dataclasses
import os
import shutil
import tempfile
from pathlib import Path

from protocol.errors import TunedeckError
from protocol.messages import CheckModel

from ...host.strays import SUBMITTED
from ...processes import runtimes
from ...processes.child import CallFailed
from ...processes.interpreter import started_under
from ...processes.launcher import Launcher
from ...resources.in_flight import InFlight
from ...rules import identity, lifecycle, timeouts
from ...rules.core_allocation import Want
from ...rules.sizing import sizing_of
from ...wire import ways
from ...wire.errors import Refusal
from ...wire.intake import Identify, Identity
from . import loading


async def difference(launcher: Launcher, in_flight: InFlight, command: CheckModel) -> str | None:
    """What differs between the spec's model and the job's own copy, in words, or None."""
    job = launcher.ledger.find(command.job)
    lifecycle.require_own(job, "check the model of")
    plan = launcher.ledger.store.plan(job.id)
    source = await loading.source_of(command.spec, command.env)
    threads = min(job.threads, len(launcher.cpu.cores))
    if job.traffic:  # it has chosen its shapes
        own = [shape.dims for shape in job.shapes]
    else:
        own = [shape.dims for shape in sizing_of(command.spec.model).shapes]
    with tempfile.TemporaryDirectory(dir=launcher.home.scratch) as scratch, in_flight.account("submit") as account:
        stored = _linked(launcher.home.job_folder(job.id), Path(scratch, "job"))

        async def loaded(seed: int) -> Identity:
            order = dataclasses.replace(
                source.order(command.spec, Path(tempfile.mkdtemp(dir=scratch)), threads),
                imports_torch=(stored / ways.TORCH_PROGRAM).exists(),
                dims=own[0],
                bounds=job.bounds,
                is_one_of_several=bool(own[1:] or job.bounds),
            )
            launch = source.launch(launcher, runtimes.find(job.runtime), threads)
            try:
                with (
                    account.claim("submit", want=Want(threads, threads)) as claim,
                    started_under(launch, claim) as intake,
                ):
                    return await intake.call(Identify(order, stored, seed), timeouts.OPEN)
            except (Refusal, CallFailed) as error:
                raise TunedeckError(f"Cannot tell whether {source.path} is still the job's model: {error}") from error

        is_seeded = "weights_sha256" in plan.model
        found = await loaded(0)
        told = identity.difference(found, is_seeded)
        if told and source.function and not is_seeded:
            return identity.difference(found, False, await loaded(1))
        return told


def _linked(job_folder: Path, folder: Path) -> Path:
    """The files of the job's first shape, which stay as they are even if the job is migrated meanwhile."""

    def others(place: str, names: list[str]) -> list[str]:
        return [name for name in names if not name.startswith(SUBMITTED) or Path(place, name).is_dir()]

    return shutil.copytree(job_folder, folder, ignore=others, copy_function=os.link)
