"""Taking in a job: everything that can be known at submit time is checked before the job exists."""

import asyncio
import contextlib
import dataclasses
import os
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.home import Home
from protocol.messages import DryRun, Submit
from protocol.spec import JobSpec, parse_input
from protocol.state import Race, Shape

from ... import durable
from ...host import strays
from ...processes import runtimes
from ...processes.child import CallFailed, Child
from ...processes.cluster import known
from ...processes.forks import Forks
from ...processes.interpreter import started_under
from ...processes.launcher import Launcher
from ...processes.worker import Worker
from ...resources.claims import Account
from ...resources.disk import Disk
from ...resources.in_flight import InFlight, begin
from ...rules import build_findings, comparison, findings, matching, recipes, timeouts
from ...rules.core_allocation import Want
from ...rules.job import JobRecord, LocalCpu, LocalGpus
from ...rules.sizing import sizing_of
from ...store.ledger import Ledger
from ...store.plan import Plan
from ...tvm_logs.subjects import Subject
from ...wire import ways
from ...wire.building import Lower, Lowered
from ...wire.errors import Refusal
from ...wire.intake import ForeignShare, Load, LoadAhead
from ...wire.runtime import Fork
from ...wire.shapes import shares_of
from ..names import job_name
from ..records import importing
from ..records.health import NOISY
from . import examining, hub_models, job_settings, loading, model_files, placement
from .on_gpu import GpuVisit, Timed, time_framework

_KEPT_TO_IMPORTS = "The job starts from a log that you imported, and so has no layers. --no-reuse leaves that log out."


@dataclass(frozen=True)
class Prepared:
    """A job that has no id or name yet, with its model in a scratch folder."""

    ledger: Ledger
    home: Home
    job: JobRecord
    plan: Plan
    folder: Path
    warnings: list[str]
    blind_spot: str | None  # why no build of it can be verified

    def add(self, stem: str | None = None, group: str | None = None) -> JobRecord:
        """Call this within a transaction. A group gives its name, and the stem of the job's."""
        ledger, spec = self.ledger, self.plan.spec
        name = job_name(ledger, spec.name, stem or model_files.stem(spec.model.path))
        after = [each for each in self.job.after if each in ledger.jobs]
        job = replace(self.job, id=ledger.store.add_job(self.plan), name=name, group=group or spec.group, after=after)
        strays.clear_away(self.home.job_folder(job.id))
        durable.rename(self.folder, self.home.job_folder(job.id))
        job = ledger.put(job)
        note_model(ledger, job.id, self.plan.model, self.blind_spot, self.warnings)
        if job.cuda_compiler:
            ledger.log(job.id, "info", f"CUDA is compiled by {job.cuda_compiler}")
        return ledger.jobs[job.id]

    @contextlib.asynccontextmanager
    async def lowered(self, launcher: Launcher, account: Account) -> AsyncIterator[tuple[Worker, Lowered]]:
        """A worker that has found the model's tasks. Nothing that it has made stays in the folder."""
        try:
            async with launcher.worker_for(self.job, self.plan, self.folder, account) as worker:
                with account.claim("build") as claim:
                    found = await Forks(worker, Fork("builder")).call(Lower(), claim, timeouts.OPEN)
                yield worker, found
        except (CallFailed, Refusal) as error:
            raise TunedeckError(f"Cannot find the tasks: {error}") from error
        ways.forget(self.folder)


def note_model(ledger: Ledger, job: int, model: dict[str, Any], blind_spot: str | None, warnings: list[str]) -> None:
    """Tell the job's readers what the intake has found."""
    ledger.set_finding(job, "needs_data", build_findings.needs_data(job, blind_spot) if blind_spot else None)
    ledger.set_finding(job, "exact_shapes_only", build_findings.exact_shapes_only(model["serving"]))
    ledger.set_finding(job, "fixed_shapes", findings.fixed_shapes(model))
    for warning in warnings:
        ledger.log(job, "warning", warning)


@contextlib.asynccontextmanager
async def prepared(
    launcher: Launcher, in_flight: InFlight, disk: Disk, command: Submit | DryRun
) -> AsyncIterator[Prepared]:
    """Check the job and store its model. With logs and no recipe, it takes the recipe whose tasks they fit better."""
    spec = command.spec
    check(launcher, disk, spec)
    log_tasks = await _import_logs(launcher, disk, spec)
    logged = [each for each in log_tasks.values() if each.format == spec.engine]
    spec = recipes.for_logs(spec, logged)
    async with contextlib.AsyncExitStack() as stack:

        async def under(chosen: JobSpec) -> Prepared:
            made = _prepared(launcher, in_flight, replace(command, spec=chosen), list(log_tasks))
            return await stack.enter_async_context(made)

        async def tried(chosen: JobSpec) -> _Attempt:
            try:
                made = await under(chosen)
            except TunedeckError as error:
                return _Attempt(error, [])
            with contextlib.suppress(TunedeckError), in_flight.account("submit") as account:
                async with made.lowered(launcher, account) as (_, found):
                    return _Attempt(made, [task["workload"] for task in found.tasks])
            return _Attempt(made, [])  # the job itself has further ways to try

        if recipes.may_use_imports(spec) and (imported := launcher.ledger.store.imports.of_scripts(spec.engine)):
            attempt = await tried(recipes.for_logs(spec, imported))
            if covered := attempt.covered_by(imported):
                covered.warnings.append(_KEPT_TO_IMPORTS)
                yield covered
                return
        if spec.recipe or not spec.logs:
            yield await under(spec)
            return
        if recipes.must_be_default(spec, logged):
            yield await under(replace(spec, recipe="default"))
            return
        best = await tried(replace(spec, recipe="stock"))
        if not recipes.must_be_stock(best.workloads, logged):
            best = max(await tried(replace(spec, recipe="default")), best, key=lambda each: each.rank(logged))
        if isinstance(best.outcome, TunedeckError):
            raise best.outcome
        yield best.outcome


@dataclass(frozen=True)
class _Attempt:
    """A job under one recipe."""

    outcome: Prepared | TunedeckError
    workloads: list[str]

    def rank(self, logged: list[Subject]) -> tuple[int, bool]:
        return recipes.fit(self.workloads, logged), isinstance(self.outcome, Prepared)

    def covered_by(self, logged: list[Subject]) -> Prepared | None:
        """The job, if the logs have records for most of its tasks."""
        if isinstance(self.outcome, TunedeckError):
            return None
        usable = [each for each in logged if matching.serves(each.target, self.outcome.job.target)]
        return self.outcome if recipes.covers_most(self.workloads, usable) else None


@contextlib.asynccontextmanager
async def _prepared(
    launcher: Launcher, in_flight: InFlight, command: Submit | DryRun, log_tasks: list[int]
) -> AsyncIterator[Prepared]:
    spec, ledger, cpu = command.spec, launcher.ledger, launcher.cpu
    after = job_settings.awaited(ledger, spec)
    fields, remote = job_settings.job_fields(spec), placement.remote(spec)
    threads = len(cpu.cores) if remote else spec.threads or _usual_threads(spec, len(cpu.cores))  # of this machine
    runtime = runtimes.find(spec.runtime or runtimes.usual_for(spec.engine, spec.target))
    source = await loading.source_of(spec, command.env)

    with tempfile.TemporaryDirectory(dir=launcher.home.scratch) as scratch:
        (folder := Path(scratch, "job")).mkdir()
        visit = GpuVisit(launcher.gpu_leases, spec)
        order = source.order(spec, folder, threads)
        want = Want(threads, threads)  # a framework fits its threads to the cores that it sees when it starts
        with (
            in_flight.account("submit") as account,
            account.claim("submit", want=want) as claim,
            _refusing(order),
            started_under(source.launch(launcher, runtime, threads), claim) as intake,
        ):
            is_dry = isinstance(command, DryRun)
            examined = examining.examine(launcher, claim, runtime, visit, threads, source.env, is_dry)
            found = await _beside_loading(examined, intake, order, spec)
            # A torch.export file is only sure to open in the torch that wrote it.
            imports_torch = found["imports_torch"] and runtime.python == sys.executable
            order = dataclasses.replace(order, operators=found["operators"], imports_torch=imports_torch)
            pinned, sizing = await loading.sized(intake, spec.model)
            why_fixed = loading.why_fixed(spec, found) if sizing.bounds else None
            model = await loading.stored(intake, order, sizing, why_fixed)
            timed = await _timed(intake, model, threads, visit)

        device = remote or _local_device(found)
        is_on_cpu = isinstance(device, LocalCpu)
        where = " on the host" if remote else " on the GPU" if timed.gpu else "" if is_on_cpu else " on the CPU"
        blind_spot, warnings = model.pop("blind_spot"), [*visit.warnings, *model.pop("notes")]
        settled = {"tvm_version": found["tvm"], "link": found["link"], "model": model, "log_tasks": log_tasks}
        settled |= {"libraries": found["libraries"], "cuda_compiler": found["cuda_compiler"]}
        settled["operators"] = found["operators"]
        settled["covering"] = sizing.covering if "bounds" in model else []
        plan = Plan(
            spec=replace(spec, model=pinned),
            device=cpu.model if is_on_cpu else str(device),
            has_triton=found["has_triton"],
            **settled,
        )
        _check_kernel(plan)
        _check_precision(plan, found)
        noticed = [] if spec.precision in ("float32", "auto") or found["has_bfloat16"] else [findings.no_bfloat16()]
        if found["why_no_triton"] and not plan.model.get("is_kernel"):
            noticed.append(findings.no_triton(found["why_no_triton"]))
        pairs = zip(model["serving"]["shapes"], timed.by_shape_ms, strict=True)
        shapes = [Shape(dims=each["dims"], share=each["share"], framework_ms=ms) for each, ms in pairs]
        compiler = plan.cuda_compiler
        usual_traffic = "usual" if "pretrained" in model else "default"
        job = JobRecord(
            id=0,
            name="",
            engine=spec.engine,
            paused=spec.paused,
            imports_while_paused=spec.paused or bool(after),
            after=after,
            race=Race(heat=comparison.heat(spec.model.path, model, device)) if spec.race else None,
            runtime=runtime.name,
            target=found["target"],
            device=device,
            gpus=[gpu.uuid for gpu in found["gpus"]],
            threads=found["target"].get("host", found["target"])["num-cores"],
            cuda_compiler="{name}, with the toolkit in {toolkit}".format(**compiler) if compiler else None,
            recipe=spec.recipe_name,
            precision=spec.precision,
            model=spec.model.path,
            framework=model["framework"] + where,
            framework_gpu=timed.gpu,
            framework_ms=timed.mean_ms,
            shapes=shapes if shapes[1:] or sizing.bounds else [],
            bounds=model.get("bounds", {}),
            traffic=None if not sizing.bounds else "given" if sizing.is_observed else usual_traffic,
            findings=noticed,
            submitted_at=time.time(),
            **fields,
        )
        yield Prepared(ledger, launcher.home, job, plan, folder, warnings, blind_spot)


def _local_device(found: dict[str, Any]) -> LocalCpu | LocalGpus:
    if found["gpus"]:
        return LocalGpus(model=found["gpus"][0].model)
    target = found["target"]
    return LocalGpus(model=target["arch"]) if target["kind"] == "cuda" else LocalCpu()  # a dry run needs no GPU


@contextlib.contextmanager
def _refusing(order: Load) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise TunedeckError(str(refusal), flags=refusal.flags) from refusal
    except CallFailed as failure:
        raise TunedeckError(f"Cannot load {order.path}: {failure}") from failure


async def _beside_loading(examined: Awaitable[Any], intake: Child, order: Load, spec: JobSpec) -> Any:
    """What the runtime says of the job. Importing TVM and importing a framework each take seconds, on one core."""
    begin("loading it")
    if spec.target != "native":  # a model that is loaded onto a GPU would keep our own kernel off it
        return await examined
    loading_ahead = asyncio.ensure_future(intake.call(LoadAhead(order), timeouts.OPEN))
    try:
        found = await examined
        await loading_ahead
    finally:
        loading_ahead.cancel()
        await asyncio.gather(loading_ahead, return_exceptions=True)
    return found


async def _timed(intake: Child, model: dict[str, Any], threads: int, visit: GpuVisit) -> Timed:
    """The framework's latency."""
    begin(f"timing it in {model['framework']}")
    shares = shares_of(model)
    on_cpu = await time_framework(intake, threads, shares)
    foreign_share = await intake.call(ForeignShare(), timeouts.OPEN)
    if visit.gpus and (timed := await visit.time_framework(intake, shares)):
        return timed
    if foreign_share > NOISY:  # a framework's threads wait for each other, so load can cost it a hundredfold
        load = f"other processes took {min(foreign_share, 1):.0%} of the cores"
        visit.warnings.append(f"{model['framework']} was timed while {load}, so its figure may be far too slow")
    return on_cpu


def _check_kernel(plan: Plan) -> None:
    graph = plan.spec.graph
    if plan.model.get("is_kernel") and (
        plan.libraries or plan.spec.graph_tuner or graph.layout or graph.float16 or graph.passes
    ):
        raise TunedeckError("A single kernel has no graph. Remove libraries, graph_tuner, layout, float16 and passes.")


def _check_precision(plan: Plan, found: dict[str, Any]) -> None:
    """`found` is what the runtime has said of the job's target."""
    precision = plan.spec.precision
    is_cpu = found["target"]["kind"] == "llvm"
    if precision == "float32":
        return
    if plan.model.get("is_kernel"):
        raise TunedeckError("A single kernel computes in the types that it was written in. Remove precision.")
    if not (is_cpu or found["has_bfloat16"]):
        raise TunedeckError(f"{precision} needs the tensor cores of an NVIDIA GPU from sm_80. Remove precision.")
    if is_cpu and precision not in ("bfloat16", "auto"):
        raise TunedeckError(f"The precision {precision} is for NVIDIA GPUs. On a CPU, use bfloat16 or auto.")
    if not is_cpu and (plan.spec.engine, precision) == ("metaschedule", "bfloat16"):
        return  # its own schedules have tensor cores for that
    if setting := found["setting_against_layers"]:
        raise TunedeckError(f"The precision {precision} needs layers, which {setting} rules out. Remove one of them.")
    if not (is_cpu or plan.has_triton):
        raise TunedeckError(f"The precision {precision} needs Triton's kernels, but {found['why_no_triton']}")


def _usual_threads(spec: JobSpec, cores: int) -> int:
    """No more than a node has, where that is known."""
    return min(cores, known.find(spec.cluster).cores or cores) if spec.cluster else cores


def check(launcher: Launcher, disk: Disk, spec: JobSpec) -> None:
    """What can be known without starting a process."""
    ledger, cores = launcher.ledger, len(launcher.cpu.cores)
    placement.libraries(spec)
    job_settings.check(spec)
    job_settings.check_cluster(spec)
    for function in spec.graph.passes:
        placement.require_function(function, "pass")
    if spec.setup is not None and not (os.path.isabs(spec.setup) and os.path.isfile(spec.setup)):
        raise TunedeckError(f"The set-up file {spec.setup} does not exist. It is relative to the job file.")
    if spec.graph_tuner and (spec.device or spec.libraries):
        other = "[device]" if spec.device else "libraries"
        raise TunedeckError(f"The graph tuner is for a whole model on this machine's CPU. Remove it, or {other}.")
    sizing = sizing_of(spec.model)
    if spec.graph_tuner and (sizing.shapes[1:] or sizing.bounds):
        raise TunedeckError("A job with several shapes cannot have graph_tuner. Remove that, or give one shape.")
    if spec.precision != "float32" and (spec.recipe == "stock" or spec.graph.layout or spec.graph.float16):
        raise TunedeckError(
            f"{spec.precision} needs the default recipe, with neither graph.layout nor graph.float16. "
            "Remove that setting, or precision."
        )
    if spec.threads and spec.threads > cores and not spec.is_remote:
        raise TunedeckError(f"threads is {spec.threads}, but the daemon may use {cores} cores. Use fewer.")
    if disk.is_full():
        raise TunedeckError(f"The disk that holds {disk.folder} is full. Free some space and submit again.")
    job_name(ledger, spec.name, "")
    job_settings.awaited(ledger, spec)
    model_files.locate(spec.model.path)
    hub_models.check(spec)
    for name, given in spec.model.inputs.items():
        parse_input(name, given)


async def _import_logs(launcher: Launcher, disk: Disk, spec: JobSpec) -> dict[int, Subject]:
    tasks: dict[int, Subject] = {}
    for log in spec.logs:
        found, own = await importing.take_in(launcher.ledger, launcher.cpu, disk, log)
        if all(subject.format != spec.engine for subject in own.values()):
            raise TunedeckError(
                f'{log} has records of {found.format}, not {spec.engine}. Use engine = "{found.format}".'
            )
        tasks |= own
    return tasks
