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
from protocol.home import Home
from protocol.messages import DryRun, Submit
from protocol.spec import JobSpec, parse_input
from protocol.state import Job

from ... import durable
from ...host import strays
from ...processes import runtimes
from ...processes.child import CallFailed
from ...processes.interpreter import Launch, started_under
from ...processes.launcher import Launcher
from ...resources.claims import Account
from ...resources.disk import Disk
from ...resources.in_flight import InFlight
from ...rules import build_findings, timeouts
from ...rules.core_allocation import Want
from ...store.ledger import Ledger
from ...store.plan import Plan
from ...wire.errors import Refusal
from ...wire.intake import ForeignShare, Load
from ...wire.recipes import LATEST_RECIPE, RECIPES, STOCK_RECIPE, Rewrite
from ..names import job_name
from ..records import importing
from ..records.health import NOISY
from . import examining, job_settings, model_files, placement
from .on_gpu import GpuVisit, framework_ms

_FIND_PACKAGES = ("PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE")


@dataclass(frozen=True)
class Prepared:
    """A job that has no id or name yet, with its model in a scratch folder."""

    ledger: Ledger
    home: Home
    job: Job
    plan: Plan
    folder: Path
    warnings: list[str]
    blind_spot: str | None  # why no build of it can be verified

    def add(self) -> Job:
        """Call this within a transaction."""
        ledger, spec = self.ledger, self.plan.spec
        name = job_name(ledger, spec.name, model_files.locate(spec.model.path)[0].stem)
        job = replace(self.job, id=ledger.store.add_job(self.plan), name=name)
        strays.clear_away(self.home.job_folder(job.id))
        durable.rename(self.folder, self.home.job_folder(job.id))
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
async def prepared(
    launcher: Launcher, in_flight: InFlight, disk: Disk, command: Submit | DryRun
) -> AsyncIterator[Prepared]:
    """Check the job and store its model."""
    spec, ledger, cpu = command.spec, launcher.ledger, launcher.cpu
    _check(ledger, len(cpu.cores), disk, spec)
    path, function = model_files.locate(spec.model.path)
    inputs = {name: msgspec.to_builtins(parse_input(name, given)) for name, given in spec.model.inputs.items()}
    fields, remote = job_settings.job_fields(spec), placement.remote_name(spec)
    threads = len(cpu.cores) if remote else spec.threads or len(cpu.cores)  # of this machine
    runtime = runtimes.find(spec.runtime or runtimes.usual_for(spec.engine, spec.target))
    log_tasks = await _import_logs(launcher, disk, spec)
    env = runtimes.without_python_settings(command.env or os.environ)
    if function and command.env and "PYTHONPATH" in command.env:  # the model's own imports
        env["PYTHONPATH"] = command.env["PYTHONPATH"]
    given = spec.model.in_runtime
    in_runtime = bool(function) and (model_files.is_for_runtime(path) if given is None else given)
    python, own_python = sys.executable, None
    if spec.model.python is not None:
        _check_python_applies(path, function, in_runtime)
        env |= {key: value for key, value in (command.env or {}).items() if key in _FIND_PACKAGES}
        python, own_python = await model_files.interpreter(spec.model.python, env), sys.executable

    with tempfile.TemporaryDirectory(dir=launcher.home.scratch) as scratch:
        (folder := Path(scratch, "job")).mkdir()
        with in_flight.account("submit") as account:
            visit = GpuVisit(launcher.gpu_leases, spec)
            with account.claim("submit") as claim:
                found = await examining.examine(
                    launcher, claim, runtime, visit, threads, env, isinstance(command, DryRun)
                )
            order = Load(
                path=path,
                function=function,
                folder=folder,
                inputs=inputs,
                outputs=spec.model.outputs,
                data=spec.model.data,
                setup=spec.setup,
                threads=threads,
                engine=spec.engine,
                operators=found["operators"],
                # A torch.export file is only sure to open in the torch that wrote it.
                imports_torch=found["imports_torch"] and runtime.python == sys.executable,
                in_runtime=in_runtime,
                own_python=own_python,
                dims=spec.model.dims,
                normalizes=Rewrite.NORMAL_FORM in RECIPES[_recipe(spec)],
                tolerance=spec.model.tolerance,
            )
            if in_runtime:
                python, env = runtime.python, runtime.environment(threads)
            model, framework_gpu, latency_ms = await _load(
                launcher.launch("intake", python, env), account, order, visit
            )

        device = remote or next((gpu.model for gpu in found["gpus"]), None)
        device = device or (found["target"]["arch"] if found["target"]["kind"] == "cuda" else None)  # a dry run's
        where = " on the host" if remote else " on the GPU" if framework_gpu else " on the CPU" if device else ""
        blind_spot, warnings = model.pop("blind_spot"), [*visit.warnings, *model.pop("notes")]
        settled = {"tvm_version": found["tvm"], "link": found["link"], "model": model, "log_tasks": log_tasks}
        settled |= {"libraries": placement.libraries(spec), "cuda_compiler": found["cuda_compiler"]}
        plan = Plan(spec=spec, recipe=_recipe(spec), device=device or cpu.model, **settled)
        _check_kernel(plan)
        job = Job(
            id=0,
            name="",
            engine=spec.engine,
            paused=spec.paused,
            imports_while_paused=spec.paused,
            runtime=runtime.name,
            target=found["target"],
            device=device or "cpu",
            gpus=[gpu.uuid for gpu in found["gpus"]],
            threads=found["target"].get("host", found["target"])["num-cores"],
            recipe=plan.recipe_name,
            model=spec.model.path,
            framework=model["framework"] + where,
            framework_gpu=framework_gpu,
            framework_ms=latency_ms,
            submitted_at=time.time(),
            **fields,
        )
        yield Prepared(ledger, launcher.home, job, plan, folder, warnings, blind_spot)


async def _load(
    launch: Launch, account: Account, order: Load, visit: GpuVisit
) -> tuple[dict[str, Any], str | None, float]:
    """The model's description, the GPU that its framework was timed on if any, and its latency."""
    want = Want(order.threads, order.threads)  # a framework fits its threads to the cores that it sees when it starts
    try:
        with account.claim("submit", want=want) as claim, started_under(launch, claim) as intake:
            model = await intake.call(order, timeouts.OPEN)
            latency_ms = await framework_ms(intake, order.threads)
            foreign_share = await intake.call(ForeignShare(), timeouts.OPEN)
            if visit.gpus and (timed := await visit.time_framework(intake)):
                return model, *timed
            if foreign_share > NOISY:  # a framework's threads wait for each other, so load can cost it a hundredfold
                load = f"other processes took {min(foreign_share, 1):.0%} of the cores"
                visit.warnings.append(f"{model['framework']} was timed while {load}, so its figure may be far too slow")
            return model, None, latency_ms
    except Refusal as refusal:
        raise TunedeckError(str(refusal)) from refusal
    except CallFailed as failure:
        raise TunedeckError(f"Cannot load {order.path}: {failure}") from failure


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


def _check(ledger: Ledger, cores: int, disk: Disk, spec: JobSpec) -> None:
    placement.libraries(spec)
    job_settings.check(spec)
    for function in spec.graph.passes:
        placement.require_function(function, "pass")
    if spec.setup is not None and not (os.path.isabs(spec.setup) and os.path.isfile(spec.setup)):
        raise TunedeckError(f"The set-up file {spec.setup} does not exist. It is relative to the job file.")
    if spec.graph_tuner and (spec.device or spec.libraries):
        other = "[device]" if spec.device else "libraries"
        raise TunedeckError(f"The graph tuner is for a whole model on this machine's CPU. Remove it, or {other}.")
    if _recipe(spec) > LATEST_RECIPE:
        raise TunedeckError(f'There is no recipe {spec.recipe}. Use "stock", or a number up to {LATEST_RECIPE}.')
    if spec.threads and spec.threads > cores and not spec.is_remote:
        raise TunedeckError(f"threads is {spec.threads}, but the daemon may use {cores} cores. Use fewer.")
    if disk.is_full():
        raise TunedeckError(f"The disk that holds {disk.folder} is full. Free some space and submit again.")
    job_name(ledger, spec.name, "")


def _recipe(spec: JobSpec) -> int:
    if isinstance(spec.recipe, int):
        return spec.recipe
    return STOCK_RECIPE if spec.recipe or spec.logs else LATEST_RECIPE


async def _import_logs(launcher: Launcher, disk: Disk, spec: JobSpec) -> list[int]:
    tasks = []
    for log in spec.logs:
        found, own = await importing.take_in(launcher.ledger, launcher.cpu, disk, log)
        if all(subject.format != spec.engine for subject in launcher.ledger.store.imports.subjects(own)):
            raise TunedeckError(
                f'{log} has records of {found.format}, not {spec.engine}. Use engine = "{found.format}".'
            )
        tasks += own
    return tasks
