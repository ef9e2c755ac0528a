"""Loading a job's model in its own framework again, to time that beside the builds."""

import contextlib
import dataclasses
import json
from collections.abc import AsyncIterator, Callable

from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.spec import ModelSpec

from ...processes import runtimes
from ...processes.child import CallFailed
from ...processes.interpreter import started
from ...processes.launcher import Launcher
from ...resources.claims import Account
from ...rules import timeouts
from ...rules.core_allocation import Want
from ...rules.job import JobRecord
from ...wire import shapes, ways
from ...wire.errors import Refusal
from ...wire.intake import Pid, Time
from ..latency import ShapeSampler
from ..submit import loading
from .gpu_guest import GpuGuest


@contextlib.asynccontextmanager
async def sampler(
    launcher: Launcher,
    account: Account,
    job: JobRecord,
    say: Callable[[str], None],
    env: dict[str, str] | None = None,
    gpu: str | None = None,
) -> AsyncIterator[ShapeSampler]:
    """For a job on GPUs it runs on `gpu`, or else on any of them. `say` takes notes on how it was timed."""
    plan, folder = launcher.ledger.store.plan(job.id), launcher.home.job_folder(job.id)
    spec, threads = plan.spec, min(job.threads, len(launcher.cpu.cores))
    is_onnx = plan.model["framework"] == "onnxruntime"
    if is_onnx:  # the job's own copy is what it ran
        spec = replace(spec, model=ModelSpec(path=str(folder / ways.AS_EXPORTED)))
    elif files := plan.model.get("pretrained_in"):  # the daemon may have another cache than the shell that submitted it
        spec = replace(spec, model=replace(spec.model, path=files))
    source = await loading.source_of(spec, env)
    with contextlib.ExitStack() as stack:
        intake = stack.enter_context(started(source.launch(launcher, runtimes.find(job.runtime), threads)))
        try:
            with account.claim("compare", want=Want(threads, threads)) as claim, intake.under(claim):
                for number in range(len(shapes.shares_of(plan.model))):
                    own = shapes.folder_of(folder, number)
                    listed = json.loads((own / "model.json").read_bytes())["inputs"]
                    inputs = {each["name"]: {"shape": each["shape"], "dtype": each["dtype"]} for each in listed}
                    order = source.order(spec, intake.scratch, threads)
                    order = dataclasses.replace(order, bounds=job.bounds)
                    path = own / ways.AS_EXPORTED if is_onnx and not job.bounds else order.path
                    order = dataclasses.replace(order, path=path, inputs=inputs, data=None, only_to_time=own)
                    digest = (await intake.call(order, timeouts.OPEN))["model_sha256"]
                    if digest not in (None, plan.model.get("model_sha256")):
                        raise TunedeckError(f"{source.path} has changed since the job was submitted")
                pid = await intake.call(Pid(), timeouts.TRY)
            if job.gpus:
                tenant = stack.enter_context(launcher.gpu_leases.tenant(account, gpu, keeps_context=True))
                guest = GpuGuest(launcher.gpu_leases, tenant, intake, pid, say)
                await guest.arrive(shapes.shares_of(plan.model))
        except (Refusal, CallFailed) as error:
            raise TunedeckError(str(error)) from error

        async def on_cpu(shape: int) -> float:
            with account.claim("time", want=Want(threads, threads)) as claim, intake.under(claim):
                async with claim.timing(threads):
                    return await intake.call(Time(shape), timeouts.OPEN)

        yield guest.sample if job.gpus else on_cpu
