"""Loading a job's model in its own framework again, to time that beside the builds."""

import contextlib
import dataclasses
from collections.abc import AsyncIterator

from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.spec import ModelSpec
from protocol.state import Job

from ...processes import runtimes
from ...processes.child import CallFailed
from ...processes.interpreter import started
from ...processes.launcher import Launcher
from ...resources.claims import Account
from ...rules import timeouts
from ...rules.core_allocation import Want
from ...wire import shapes, ways
from ...wire.errors import Refusal
from ...wire.intake import Time
from ..latency import ShapeSampler
from ..submit import loading
from ..submit.on_gpu import GpuVisit


@contextlib.asynccontextmanager
async def sampler(
    launcher: Launcher, account: Account, job: Job, env: dict[str, str] | None = None, gpu: str | None = None
) -> AsyncIterator[ShapeSampler]:
    """On a GPU it is timed at once, and the sampler repeats that figure: beside the builds it would be a stranger."""
    plan, folder = launcher.ledger.store.plan(job.id), launcher.home.job_folder(job.id)
    spec, threads = plan.spec, min(job.threads, len(launcher.cpu.cores))
    is_onnx, serving = plan.model["framework"] == "onnxruntime", shapes.serving_of(plan.model)
    if is_onnx:  # the job's own copy is what it ran
        spec = replace(spec, model=ModelSpec(path=str(folder / ways.AS_EXPORTED)))
    source = await loading.source_of(spec, env)
    with started(source.launch(launcher, runtimes.find(job.runtime), threads)) as intake:
        try:
            with account.claim("compare", want=Want(threads, threads)) as claim, intake.under(claim):
                for number, shape in enumerate(serving["shapes"]):
                    pairs, own = zip(serving["inputs"], shape["inputs"], strict=True), shapes.folder_of(folder, number)
                    inputs = {each["name"]: {"shape": sizes, "dtype": each["dtype"]} for each, sizes in pairs}
                    order = source.order(spec, intake.scratch, threads)
                    path = own / ways.AS_EXPORTED if is_onnx else order.path
                    order = dataclasses.replace(order, path=path, inputs=inputs, data=None, only_to_time=own)
                    digest = (await intake.call(order, timeouts.OPEN))["model_sha256"]
                    if digest not in (None, plan.model.get("model_sha256")):
                        raise TunedeckError(f"{source.path} has changed since the job was submitted")
                visit = GpuVisit(launcher.gpu_leases, spec, [launcher.gpu_leases.gpus.found[gpu]] if gpu else [])
                on_gpu = await visit.time_framework(intake, shapes.shares_of(plan.model)) if gpu else None
        except (Refusal, CallFailed) as error:
            raise TunedeckError(str(error)) from error
        if gpu and not on_gpu:
            raise TunedeckError(visit.warnings[-1].partition(": ")[2])

        async def sample(shape: int) -> float:
            if on_gpu:
                return on_gpu.by_shape_ms[shape] / 1000
            with account.claim("time", want=Want(threads, threads)) as claim, intake.under(claim):
                async with claim.timing(threads):
                    return await intake.call(Time(shape), timeouts.OPEN)

        yield sample
