"""Taking in a job: everything that can be known at submit time is checked before the job exists."""

import contextlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

import msgspec

from protocol.errors import TunedeckError
from protocol.messages import Submit
from protocol.spec import DEFAULT_TRIALS, MODEL_SUFFIXES, BudgetSpec, JobSpec, parse_duration, parse_input
from protocol.state import Budget, BuildSchedule, Gpu, Job

from . import importing, placement, runtimes
from .child import CallFailed, started
from .cpu import Claim
from .names import job_name
from .plan import RECIPE, STOCK_RECIPE, Plan
from .worker.errors import Refusal
from .workshop import Workshop, latencies_ms

WEIGHT = 30  # someone is waiting at a prompt
LOAD_TIMEOUT = 1800


@contextlib.asynccontextmanager
async def prepared(shop: Workshop, command: Submit) -> AsyncIterator[Callable[[], Job]]:
    """Check the job and store its model. Yields the function that adds it, to call within a transaction."""
    spec = command.spec
    _check(shop, spec)
    path, function = _locate(spec.model.path)
    inputs = {name: msgspec.to_builtins(parse_input(name, given)) for name, given in spec.model.inputs.items()}
    budget, remote = _budget(spec), placement.remote_name(spec)
    threads = len(shop.cores) if remote else spec.threads or len(shop.cores)  # of this machine
    every = None if spec.build.every is None else parse_duration(spec.build.every)
    schedule = BuildSchedule(every_seconds=every, gain_percent=spec.build.gain)
    runtime = runtimes.find(spec.runtime or runtimes.usual_for(spec.engine))
    log_tasks = await _import_logs(shop, spec)
    env = runtimes.without_python_settings(command.env or os.environ)
    if function and command.env and "PYTHONPATH" in command.env:  # the model's own imports
        env["PYTHONPATH"] = command.env["PYTHONPATH"]

    with tempfile.TemporaryDirectory(dir=shop.home.scratch) as scratch:
        folder = Path(scratch, "job")
        folder.mkdir()
        with shop.cpu.claim(lambda: WEIGHT, "submit") as claim:
            found = await _examine(shop, claim, runtime, spec, threads, env)
            try:
                async with started(shop.launch("intake", sys.executable, env, threads), claim) as intake:
                    model = await intake.call(
                        "load",
                        timeout=LOAD_TIMEOUT,
                        path=str(path),
                        function=function,
                        inputs=inputs,
                        outputs=spec.model.outputs,
                        data=spec.model.data,
                        folder=str(folder),
                        threads=threads,
                        engine=spec.engine,
                        operators=found["operators"],
                        # A torch.export file is only sure to open in the torch that wrote it.
                        imports_torch=found["imports_torch"] and runtime.python == sys.executable,
                    )
                    ((framework_ms, _),) = await latencies_ms(intake, [{}])
            except Refusal as refusal:
                raise TunedeckError(str(refusal)) from refusal
            except CallFailed as failure:
                raise TunedeckError(f"Cannot load {path}: {failure}") from failure

        def add() -> Job:
            name = job_name(shop.ledger, spec.name, path.stem)
            device = remote or next((gpu.model for gpu in found["gpus"]), None)
            settled = {"tvm_version": found["tvm"], "link": found["link"], "model": model, "log_tasks": log_tasks}
            settled["libraries"] = placement.libraries(spec)
            plan = Plan(spec=spec, recipe=_recipe(spec), device=device or shop.cpu_model, **settled)
            job = Job(
                id=shop.ledger.store.add_job(plan),
                name=name,
                engine=spec.engine,
                paused=spec.paused,
                priority=spec.priority,
                runtime=runtime.name,
                target=found["target"],
                device=device or "cpu",
                gpus=[gpu.uuid for gpu in found["gpus"]],
                threads=found["target"].get("host", found["target"])["num-cores"],
                search=spec.search,
                recipe=plan.recipe_name,
                model=spec.model.path,
                framework=model["framework"] + (" on the host" if remote else " on the CPU" * bool(device)),
                framework_ms=framework_ms,
                submitted_at=time.time(),
                budget=budget,
                schedule=schedule,
            )
            shutil.rmtree(shop.folder(job.id), ignore_errors=True)  # left by a submit that did not commit
            folder.rename(shop.folder(job.id))
            return shop.ledger.put(job)

        yield add


def _check(shop: Workshop, spec: JobSpec) -> None:
    placement.libraries(spec)
    if spec.graph_tuner and (spec.device or spec.libraries):
        other = "[device]" if spec.device else "libraries"
        raise TunedeckError(f"The graph tuner is for a whole model on this machine's CPU. Remove it, or {other}.")
    if spec.engine != "autotvm" and (spec.tuner or spec.graph_tuner):
        raise TunedeckError(f'tuner and graph_tuner are not for {spec.engine}. Remove them, or use engine = "autotvm".')
    if _recipe(spec) > RECIPE:
        raise TunedeckError(f'There is no recipe {spec.recipe}. Use "stock", or a number up to {RECIPE}.')
    if not spec.tune and spec.budget != BudgetSpec():
        raise TunedeckError("A job with tune = false spends no budget. Remove one or the other.")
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


def model_file(text: str) -> tuple[Path, str]:
    """The file, and the function to call if it is Python."""
    file, colon, function = text.rpartition(":")
    return (Path(file), function) if colon and file.endswith(".py") else (Path(text), "make")


def _locate(text: str) -> tuple[Path, str | None]:
    path, function = model_file(text)
    if not path.is_absolute():
        raise TunedeckError(f"The model's path {text!r} must be absolute.")
    if os.path.isfile(path / "saved_model.pb") or (path.name == "saved_model.pb" and os.path.isfile(path)):
        return path if os.path.isdir(path) else path.parent, None
    if not os.path.isfile(path):
        what = "is a folder, and no SavedModel" if os.path.isdir(path) else "does not exist"
        raise TunedeckError(f"The model {path} {what}. Check the path; in a job file it is relative to that file.")
    if path.suffix.lower() not in MODEL_SUFFIXES:
        raise TunedeckError(
            f"Cannot tell what kind of model {path} is. Use ONNX (.onnx), TorchScript (.pt), "
            "torch.export (.pt2), model.py:make, or TensorFlow (.pb, .tflite or a SavedModel's folder)."
        )
    return path, function if path.suffix == ".py" else None


def _budget(spec: JobSpec) -> Budget:
    given = spec.budget
    seconds = None if given.time is None else parse_duration(given.time)
    return Budget(
        trials=given.trials or (None if seconds else DEFAULT_TRIALS) if spec.tune else 0,
        seconds=seconds,
        latency_ms=given.latency_ms,
        patience=given.patience,
        task_patience=given.task_patience,
    )


async def _examine(
    shop: Workshop, claim: Claim, runtime: runtimes.Runtime, spec: JobSpec, threads: int, env: dict[str, str]
) -> Any:
    """Ask the runtime whether it can run this job."""
    link = placement.link(spec, env.get("PATH"))
    try:
        async with started(shop.launch_in(runtime, threads), claim) as worker:
            found = await worker.call("probe", timeout=runtimes.PROBE_TIMEOUT)
            if spec.engine not in found["engines"]:
                usual = runtimes.usual_for(spec.engine)
                raise TunedeckError(
                    f"The runtime {runtime.name} (TVM {found['tvm']}) lacks the engine {spec.engine}; it has "
                    f"{' and '.join(found['engines']) or 'none'}. Use --runtime {usual}, or another engine."
                )
            if found["lacks"]:
                raise TunedeckError(f"The runtime {runtime.name} lacks {' and '.join(found['lacks'])}. Add that to it.")
            try:
                kind = await worker.call("kind", timeout=runtimes.PROBE_TIMEOUT, target=spec.target)
                found["gpus"] = gpus = await _gpus(shop, spec, kind, env)
                job: dict[str, Any] = {"engine": spec.engine, "target": spec.target, "host": spec.host, "link": link}
                job |= {"remote": spec.is_remote, "threads": spec.threads if spec.is_remote else threads}
                job |= {"arch": gpus[0].arch if gpus else None, "libraries": placement.libraries(spec)}
                return found | await worker.call("examine", timeout=runtimes.PROBE_TIMEOUT, **job)
            except Refusal as refusal:
                raise TunedeckError(str(refusal)) from refusal
    except (CallFailed, Refusal) as error:
        raise runtimes.unusable(runtime, error) from error


async def _gpus(shop: Workshop, spec: JobSpec, kind: str, env: dict[str, str]) -> list[Gpu]:
    if kind != "llvm" and spec.graph_tuner:
        raise TunedeckError("The graph tuner is for CPUs. Remove graph_tuner.")
    if kind != "cuda" and spec.device and (spec.device.gpus != [] or spec.device.shared):
        raise TunedeckError(f'gpus and shared are for target = "cuda", not {kind}. Add that, or remove them.')
    if kind != "cuda" or spec.is_remote:
        return []
    await shop.gpu_leases.gpus.refresh()
    return placement.local_gpus(spec, shop.gpu_leases.gpus, env.get("CUDA_VISIBLE_DEVICES"))
