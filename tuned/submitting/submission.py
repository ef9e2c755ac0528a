"""Taking in a job: everything that can be known at submit time is checked before the job exists."""

import contextlib
import os
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.messages import DryRun, Submit
from protocol.spec import JobSpec, parse_input
from protocol.state import Job

from ..building import build_findings
from ..devices.cpu import Claim
from ..exchange import importing
from ..host import strays
from ..plan import RECIPE, STOCK_RECIPE, Plan
from ..processes import runtimes
from ..processes.child import CallFailed, Launch, started
from ..tuning.health import NOISY
from ..worker import durable
from ..worker.errors import Refusal
from ..workshop import Workshop, latencies_ms
from . import examining, job_settings, model_files, placement
from .names import job_name
from .on_gpu import GpuVisit

LOAD_TIMEOUT = 1800
_FIND_PACKAGES = ("PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE")


@dataclass(frozen=True)
class Prepared:
    """A job that has no id or name yet, with its model in a scratch folder."""

    shop: Workshop
    job: Job
    plan: Plan
    folder: Path
    warnings: list[str]
    blind_spot: str | None  # why no build of it can be verified

    def add(self) -> Job:
        """Call this within a transaction."""
        ledger, spec = self.shop.ledger, self.plan.spec
        name = job_name(ledger, spec.name, model_files.locate(spec.model.path)[0].stem)
        job = replace(self.job, id=ledger.store.add_job(self.plan), name=name)
        strays.clear_away(self.shop.folder(job.id))
        durable.rename(self.folder, self.shop.folder(job.id))
        job = ledger.put(job)
        if self.blind_spot:
            ledger.set_finding(job.id, "needs_data", build_findings.needs_data(job.id, self.blind_spot))
        for warning in self.warnings:
            ledger.log(job.id, "warning", warning)
        if compiler := self.plan.cuda_compiler:
            ledger.log(
                job.id, "info", f"CUDA is compiled by {compiler['name']}, with the toolkit in {compiler['toolkit']}"
            )
        return ledger.jobs[job.id]


@contextlib.asynccontextmanager
async def prepared(shop: Workshop, command: Submit | DryRun) -> AsyncIterator[Prepared]:
    """Check the job and store its model."""
    spec = command.spec
    _check(shop, spec)
    path, function = model_files.locate(spec.model.path)
    order: dict[str, Any] = {"path": str(path), "function": function, "outputs": spec.model.outputs}
    order["inputs"] = {name: msgspec.to_builtins(parse_input(name, given)) for name, given in spec.model.inputs.items()}
    fields, remote = job_settings.job_fields(spec), placement.remote_name(spec)
    threads = len(shop.cores) if remote else spec.threads or len(shop.cores)  # of this machine
    runtime = runtimes.find(spec.runtime or runtimes.usual_for(spec.engine, spec.target))
    log_tasks = await _import_logs(shop, spec)
    env = runtimes.without_python_settings(command.env or os.environ)
    if function and command.env and "PYTHONPATH" in command.env:  # the model's own imports
        env["PYTHONPATH"] = command.env["PYTHONPATH"]
    given = spec.model.in_runtime
    order["in_runtime"] = bool(function) and (model_files.is_for_runtime(path) if given is None else given)
    python = sys.executable
    if spec.model.python is not None:
        _check_python_applies(path, function, order["in_runtime"])
        env |= {key: value for key, value in (command.env or {}).items() if key in _FIND_PACKAGES}
        python, order["own_python"] = await model_files.interpreter(spec.model.python, env), sys.executable

    with tempfile.TemporaryDirectory(dir=shop.home.scratch) as scratch:
        (folder := Path(scratch, "job")).mkdir()
        with shop.in_flight.claim("submit") as claim:
            visit = GpuVisit(shop.gpu_leases, spec)
            found = await examining.examine(shop, claim, runtime, visit, threads, env, isinstance(command, DryRun))
            order |= {"data": spec.model.data, "folder": str(folder), "threads": threads, "engine": spec.engine}
            # A torch.export file is only sure to open in the torch that wrote it.
            order["imports_torch"] = found["imports_torch"] and runtime.python == sys.executable
            order |= {"operators": found["operators"], "setup": spec.setup}
            if order["in_runtime"]:
                launch = shop.launch("intake", runtime.python, runtime.environment(threads), threads)
            else:
                launch = shop.launch("intake", python, env, threads)
            model, framework_gpu, framework_ms = await _load(launch, claim, order, visit)

        device = remote or next((gpu.model for gpu in found["gpus"]), None)
        device = device or (found["target"]["arch"] if found["target"]["kind"] == "cuda" else None)  # a dry run's
        where = " on the host" if remote else " on the GPU" if framework_gpu else " on the CPU" if device else ""
        blind_spot = model.pop("blind_spot")
        settled = {"tvm_version": found["tvm"], "link": found["link"], "model": model, "log_tasks": log_tasks}
        settled |= {"libraries": placement.libraries(spec), "cuda_compiler": found["cuda_compiler"]}
        plan = Plan(spec=spec, recipe=_recipe(spec), device=device or shop.cpu_model, **settled)
        _check_kernel(plan)
        job = Job(
            id=0,
            name="",
            engine=spec.engine,
            paused=spec.paused,
            runtime=runtime.name,
            target=found["target"],
            device=device or "cpu",
            gpus=[gpu.uuid for gpu in found["gpus"]],
            threads=found["target"].get("host", found["target"])["num-cores"],
            recipe=plan.recipe_name,
            model=spec.model.path,
            framework=model["framework"] + where,
            framework_gpu=framework_gpu,
            framework_ms=framework_ms,
            submitted_at=time.time(),
            **fields,
        )
        yield Prepared(shop, job, plan, folder, visit.warnings, blind_spot)


async def _load(
    launch: Launch, claim: Claim, order: dict[str, Any], visit: GpuVisit
) -> tuple[dict[str, Any], str | None, float]:
    """The model's description, the GPU that its framework was timed on if any, and its latency."""
    try:
        async with started(launch, claim) as intake:
            model = await intake.call("load", timeout=LOAD_TIMEOUT, **order)
            ((latency_ms, _),) = await latencies_ms(intake, [{}])
            foreign_share = await intake.call("foreign_share", timeout=LOAD_TIMEOUT)
            if visit.gpus and (timed := await visit.time_framework(intake)):
                return model, *timed
            if foreign_share > NOISY:  # a framework's threads wait for each other, so load can cost it a hundredfold
                load = f"other processes took {min(foreign_share, 1):.0%} of the cores"
                visit.warnings.append(f"{model['framework']} was timed while {load}, so its figure may be far too slow")
            return model, None, latency_ms
    except Refusal as refusal:
        raise TunedeckError(str(refusal)) from refusal
    except CallFailed as failure:
        raise TunedeckError(f"Cannot load {order['path']}: {failure}") from failure


def _check_python_applies(path: Path, function: str | None, in_runtime: bool) -> None:
    if not function:
        raise TunedeckError(
            f"--python is for a function, as in model.py:make, and {path.name} is a saved model. "
            "Remove it, or submit a function that returns this file's path."
        )
    if in_runtime:
        raise TunedeckError(
            f"{path.name} gives TVM's own objects, so it runs in the job's runtime. Remove --python, "
            "or set in_runtime = false under [model] if it gives a torch module."
        )


def _check_kernel(plan: Plan) -> None:
    graph = plan.spec.graph
    if plan.model.get("is_kernel") and (
        plan.libraries or plan.spec.graph_tuner or graph.layout or graph.float16 or graph.passes
    ):
        raise TunedeckError("A single kernel has no graph. Remove libraries, graph_tuner, layout, float16 and passes.")


def _check(shop: Workshop, spec: JobSpec) -> None:
    placement.libraries(spec)
    job_settings.check(spec)
    for function in spec.graph.passes:
        placement.require_function(function, "pass")
    if spec.setup is not None and not (os.path.isabs(spec.setup) and os.path.isfile(spec.setup)):
        raise TunedeckError(f"The set-up file {spec.setup} does not exist. It is relative to the job file.")
    if spec.graph_tuner and (spec.device or spec.libraries):
        other = "[device]" if spec.device else "libraries"
        raise TunedeckError(f"The graph tuner is for a whole model on this machine's CPU. Remove it, or {other}.")
    if _recipe(spec) > RECIPE:
        raise TunedeckError(f'There is no recipe {spec.recipe}. Use "stock", or a number up to {RECIPE}.')
    if spec.threads and spec.threads > len(shop.cores) and not spec.is_remote:
        raise TunedeckError(f"threads is {spec.threads}, but the daemon may use {len(shop.cores)} cores. Use fewer.")
    if shop.disk_is_full():
        raise TunedeckError(f"The disk that holds {shop.home.path} is full. Free some space and submit again.")
    job_name(shop.ledger, spec.name, "")


def _recipe(spec: JobSpec) -> int:
    if isinstance(spec.recipe, int):
        return spec.recipe
    return STOCK_RECIPE if spec.recipe or spec.logs else RECIPE


async def _import_logs(shop: Workshop, spec: JobSpec) -> list[int]:
    tasks = []
    for log in spec.logs:
        found, own = await importing.take_in(shop, log)
        if all(subject.format != spec.engine for subject in shop.ledger.store.imports.subjects(own)):
            raise TunedeckError(
                f'{log} has records of {found.format}, not {spec.engine}. Use engine = "{found.format}".'
            )
        tasks += own
    return tasks
