"""One run of the benchmark, in three phases that each end by a deadline.

1. Side by side, torch compiles each model, and its job imports it.
2. The jobs tune and build. They are `shared`, because torch's processes keep their contexts. Those are idle by then.
3. The daemon is stopped. Each model is timed in turns with torch, and then each heavy layer.
"""

import asyncio
import contextlib
import importlib.metadata
import os
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from protocol import Client, Home, TunedeckError
from protocol.launch import daemon_for_run
from tests.benchmarks.gpu.children import Child, ChildFailed
from tests.benchmarks.gpu.results import Case, Layer, Results
from tests.benchmarks.gpu.settings import ROOT
from tests.benchmarks.side_turns import Timed
from tuned.resources import nvml
from tuned.rules import gpu_selection
from tuned.selftest.main import machine

TURNS = 11
EARLY_TURNS = 3
HEAVY_SHARE = 0.02  # of a model's time
POLL_SECONDS = 1
SAVE_SECONDS = 5
MAKER = """
import sys
sys.path.insert(0, {root!r})
from tests.benchmarks.gpu.models import seeded
from {makers} import {model}

def make():
    return seeded({model}, {batch})
"""


def benchmark(settings):
    """Prints the results, and gives the targets that they miss."""
    if not nvml.read():
        raise TunedeckError(f"Nothing was measured: there is no NVIDIA GPU ({nvml.absence()}).")
    cases = [Case(model, batch) for model in settings.models for batch in settings.batches]
    versions = {name: importlib.metadata.version(name) for name in ("torch", "apache-tvm")}
    results = Results(settings, machine("cuda") | versions, cases)
    with tempfile.TemporaryDirectory(prefix="tunedeck-bench-") as folder:
        asyncio.run(Run(results, Path(folder)).until_done_or_stopped())
    return results.missed()


class Run:
    def __init__(self, results, folder):
        self._began = time.monotonic()
        self._results = results
        self._settings = results.settings
        self._cases = results.cases
        self._folder = folder
        self._home = Home(folder / "home")
        self._cores_each = max(1, len(os.sched_getaffinity(0)) // len(self._cases))
        self._torch_timing = asyncio.Lock()
        self._children = {}  # by case and module
        self._layers = {}  # by case, the tasks whose kernels are ready to be timed

    @property
    def _now(self):
        return time.monotonic() - self._began

    async def until_done_or_stopped(self):
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(2 * len(self._cases)))
        phases = asyncio.create_task(self._phases())
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            loop.add_signal_handler(number, self._stop, phases, number)
        try:
            await asyncio.wait([phases])
        finally:
            await asyncio.gather(*(child.end() for child in self._children.values()))
        if not phases.cancelled():
            phases.result()
            self._report("finished")

    def _stop(self, phases, number):
        """The report comes first, since a SIGKILL may follow."""
        if not self._results.ending:
            self._report(f"was cut short by {number.name} after {self._now:.0f} s")
            phases.cancel()

    def _report(self, ending):
        self._results.ending = ending
        self._results.save()
        print(*self._results.lines(), sep="\n", flush=True)

    async def _phases(self):
        settings = self._settings
        with daemon_for_run(self._home):
            self._gpu = await self._ask(_free_gpu)
            print(f"{settings.engine} in {settings.precision} on {self._gpu.model}. Results go to {settings.results}.")
            self._results.machine["gpu"] = self._gpu.model
            async with asyncio.TaskGroup() as group:
                compiling = [group.create_task(self._prepare_torch(case)) for case in self._cases]
                for case in self._cases:
                    group.create_task(self._prepare_ours(case, compiling))
        for case in self._cases:
            if case.sides:
                async with self._step(case, "timed", min(settings.timing_ends, self._now + settings.seconds / 24)):
                    await self._time_model(case, TURNS)
        for case in self._cases:
            if case.name in self._layers:
                async with self._step(case, "layers", min(settings.timing_ends, self._now + settings.seconds / 24)):
                    await self._time_layers(case)

    @contextlib.asynccontextmanager
    async def _step(self, case, name, deadline):
        """A step that fails or runs out of time is noted as missing, and the run goes on without it."""
        try:
            async with asyncio.timeout(deadline - self._now):
                yield
        except TimeoutError:
            case.missing[name] = f"time ran out at {deadline:.0f} s"
        except (ChildFailed, TunedeckError) as error:
            case.missing[name] = str(error)
        else:
            case.reached[name] = round(self._now, 1)
        print(f"{self._now:4.0f} s  {case.name}: {name}", case.missing.get(name, ""), flush=True)
        self._results.save()

    async def _ask(self, request):
        """In a thread with a client of its own, as some requests take a minute."""

        def ask():
            with Client(self._home, start=False, timeout=60) as client:
                return request(client)

        return await asyncio.to_thread(ask)

    async def _child(self, case, module):
        if (case.name, module) not in self._children:
            env = os.environ | {"CUDA_VISIBLE_DEVICES": self._gpu.uuid, "OMP_NUM_THREADS": "1"}
            env["TORCHINDUCTOR_COMPILE_THREADS"] = str(self._cores_each)
            self._children[case.name, module] = await Child.start(module, env)
        return self._children[case.name, module]

    async def _prepare_torch(self, case):
        settings = self._settings
        sides = await self._child(case, "model_sides")
        async with self._step(case, "eager", settings.timing_starts):
            await sides.call("make", settings.makers, case.model, case.batch, settings.torch_device)
            async with self._torch_timing:  # cuDNN chooses its kernels by timing them
                case.sides["eager"] = Timed(await sides.call("add_eager", settings.precision))
        if "eager" in case.missing:
            return
        for mode in settings.modes:
            async with self._step(case, mode, settings.timing_starts):
                case.sides[mode] = Timed(await sides.call("add_compiled", mode))
        async with self._step(case, "timed early", settings.timing_starts), self._torch_timing:
            await self._time_model(case, EARLY_TURNS)  # for a run that is cut short

    async def _prepare_ours(self, case, compiling):
        settings = self._settings
        build = self._folder / case.name
        async with self._step(case, "submitted", settings.timing_starts):
            job = await self._submit(case)
        if "submitted" in case.missing:
            return
        async with self._step(case, "built", settings.timing_starts):
            await asyncio.wait(compiling, timeout=max(0, settings.tuning_starts - self._now))
            job = await self._follow(case, job.id)
            await self._ask(lambda client: client.fetch(job.build, build, with_runtime=True))
        if "built" in case.missing:
            return
        async with self._step(case, "loaded", settings.timing_starts + settings.seconds / 48):
            await asyncio.wait([compiling[self._cases.index(case)]])
            if "eager" in case.missing:
                raise ChildFailed("it needs torch's process")
            case.sides["ours"] = Timed(await self._children[case.name, "model_sides"].call("add_build", str(build)))
        # Layers are timed beside torch, in a Python that has no TVM 0.19. Every engine has the same kernels for them.
        if settings.engine == "metaschedule" and any(task.constructed for task in job.tasks):
            async with self._step(case, "layers compiled", settings.timing_starts + settings.seconds / 48):
                await self._compile_layers(case, job, build)

    async def _submit(self, case):
        settings = self._settings
        maker = self._folder / f"{case.model}_{case.batch}.py"
        maker.write_text(MAKER.format(root=str(ROOT), makers=settings.makers, model=case.model, batch=case.batch))
        options = {"engine": settings.engine, "precision": settings.precision, "time": settings.tuning_seconds}
        options |= {"target": "cuda", "gpus": self._gpu.uuid, "shared": True, "reuse": False, "paused": True}
        options["threads"] = self._cores_each  # a submit holds that many cores, so with all of them they would queue
        return await self._ask(lambda client: client.submit(f"{maker}:make", name=case.name, **options))

    async def _follow(self, case, number):
        """Resume the job, and end its tuning in time for its build. Gives the job once it is done."""

        def look(client):
            return client.job(number), [f"{line.level}: {line.text}" for line in client.logs(number)]

        if not (await self._ask(look))[0].ended:
            await self._ask(lambda client: client.resume(number))
        resumed = saved = self._now
        is_cut = False
        while True:
            job, case.log = await self._ask(look)
            case.job = msgspec.to_builtins(job)
            if job.ended:
                break
            if job.stage in ("tuning", "building"):
                case.reached.setdefault("prepared", round(self._now, 1))
            if job.stage == "building":
                case.reached.setdefault("tuned", round(self._now, 1))
            preparing_seconds = case.reached.get("prepared", self._now) - resumed
            if not is_cut and job.stage != "building" and self._now > self._settings.tuning_ends(preparing_seconds):
                is_cut = True
                await self._ask(lambda client: client.set(number, time=min(1, self._settings.tuning_seconds)))
            if self._now > saved + SAVE_SECONDS:
                saved = self._now
                self._results.save()
            await asyncio.sleep(POLL_SECONDS)
        if job.state != "done":
            raise TunedeckError(f"its job has {job.state}: {job.error}")
        case.kernels = msgspec.to_builtins((await self._ask(lambda client: client.get_build(job.build.id))).kernels)
        return job

    async def _compile_layers(self, case, job, build):
        settings = self._settings
        total_ms = sum(task.model_ms for task in job.tasks)
        heavy = [task for task in job.tasks if task.model_ms >= HEAVY_SHARE * total_ms]
        indexes = [task.index for task in sorted(heavy, key=lambda task: -task.model_ms)]
        folders = str(self._home.job_folder(job.id)), str(build)
        sides = await self._child(case, "layer_sides")
        indexes = await sides.call("compile", *folders, job.target, settings.precision, settings.torch_device, indexes)
        self._layers[case.name] = [(job.tasks[index], job.tasks[index].model_ms / total_ms) for index in indexes]

    async def _time_model(self, case, turns):
        for name, samples in (await self._children[case.name, "model_sides"].call("time", turns)).items():
            case.sides[name].samples = samples

    async def _time_layers(self, case):
        for task, share in self._layers[case.name]:
            torch_call, samples = await self._children[case.name, "layer_sides"].call("time", task.index)
            ours, library = (Timed(0, samples[side]) for side in ("ours", "library"))
            figures = 1000 * ours.ms, 1000 * library.ms, ours.over(library)
            case.layers.append(Layer(task.title, task.weight, share, torch_call, *figures))


def _free_gpu(client):
    gpus = [device.gpu for device in client.devices() if device.gpu]
    obstacles = [
        gpu_selection.obstacle(gpu, False) or (gpu.compute_mode == "exclusive" and "allows only one process")
        for gpu in gpus
    ]
    if all(obstacles):
        said = "; ".join(f"GPU {gpu.index} {obstacle}" for gpu, obstacle in zip(gpus, obstacles, strict=True))
        raise TunedeckError(f"Nothing was measured: {said or 'CUDA_VISIBLE_DEVICES hides every GPU'}.")
    return next(gpu for gpu, obstacle in zip(gpus, obstacles, strict=True) if not obstacle)
