"""What every activity of the daemon works with: the home, the settings, the ledger, the CPU and workers."""

import asyncio
import contextlib
import dataclasses
import functools
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any

from protocol.errors import TunedeckError
from protocol.home import Home
from protocol.state import Job

from .devices.cpu import Claim, Cpu, cpu_model
from .devices.gpu_leases import GpuLeases, GpuWorker
from .devices.remote_devices import RemoteDevices, RemoteWorker, address
from .host import disk_space
from .host.reserve import Reserve
from .in_flight import InFlight
from .ledger import Ledger
from .plan import Plan
from .processes import runtimes
from .processes.child import Child, Launch, started
from .processes.code_copy import CodeCopy
from .settings import Settings
from .submitting import job_settings

OPEN_TIMEOUT = 1800  # a build may have to import the model first
STEP_TIMEOUT = 7200  # compiles and timings have their own, in the worker; this is for a worker that hangs
LATENCY_SAMPLES = 7
MOST_SAMPLES, MANY_CALLS_SECONDS = 25, 0.005  # a sample of a slower model has few calls, so it gets more samples
LATENCY_SECONDS = 3.0  # a slow model gets fewer samples


def absolute(text: str) -> Path:
    """A path from a client, whose working folder the daemon does not know."""
    if not Path(text).is_absolute() or "\0" in text:
        raise TunedeckError(f"The path {text!r} must be absolute.")
    return Path(text)


class Workshop:
    def __init__(self, home: Home, settings: Settings, ledger: Ledger) -> None:
        self.home, self.settings, self.ledger = home, settings, ledger
        self.cores = settings.usable_cores()
        self.cpu, self.cpu_model = Cpu(), cpu_model()
        self.in_flight, self.reserve = InFlight(self.cpu), Reserve(home, ledger.store.database)
        self.remotes = RemoteDevices(ledger)
        self.gpu_leases = GpuLeases(ledger, self.cpu, home.sockets / "gpus")
        self.code = CodeCopy(Path(__file__).parent, home.scratch / "code")

    def folder(self, job: int) -> Path:
        return self.home.jobs / str(job)

    def disk_is_full(self, after_bytes: int = 0) -> bool:
        return disk_space.lack(self.home.path, self.settings.min_free_mb, after_bytes) is not None

    def require_disk(self) -> None:
        """What fails on a full disk is nobody's fault, and costs no budget."""
        if self.disk_is_full():
            raise OSError("the disk is full")

    def launch(self, kind: str, python: str, env: Mapping[str, str], threads: int) -> Launch:
        return Launch(self.code.folder, kind, python, env, self.cores[:threads], self.home.scratch, self.code.lend())

    def launch_in(self, runtime: runtimes.Runtime, threads: int) -> Launch:
        return self.launch("worker", runtime.python, runtime.environment(threads), threads)

    def worker(self, job: int, role: str, claim: Claim) -> AbstractAsyncContextManager[Child]:
        """A worker in the job's runtime, ready for `tuning`, `building` or `exporting`."""
        return self.worker_for(self.ledger.jobs[job], self.ledger.store.plan(job), self.folder(job), role, claim)

    @contextlib.asynccontextmanager
    async def worker_for(self, job: Job, plan: Plan, folder: Path, role: str, claim: Claim) -> AsyncIterator[Child]:
        async with self.starting(job, plan, folder, role, claim) as (worker, ready):
            await ready()
            yield worker

    @contextlib.asynccontextmanager
    async def starting(
        self, job: Job, plan: Plan, folder: Path, role: str, claim: Claim, guided: bool = True
    ) -> AsyncIterator[tuple[Child, Callable[[], Awaitable[None]]]]:
        """A worker that imports TVM while the caller does other work, and what to await before its first call."""
        threads = len(self.cores) if job.is_remote else job.threads
        kind: Callable[[Launch, Claim, Path], Child] = Child
        if job.is_remote:
            kind = functools.partial(RemoteWorker, peers=self.remotes.workers)
        elif job.gpus:
            kind = functools.partial(GpuWorker, leases=self.gpu_leases)
        launch = self.launch_in(runtimes.find(job.runtime), threads)
        if job.gpus and any(each["name"] == "cutlass" for each in plan.libraries):
            # Its code generator tries kernels on a GPU. Timings there meanwhile see a stranger, and are taken again.
            launch = dataclasses.replace(launch, env={**launch.env, "CUDA_VISIBLE_DEVICES": job.gpus[0]})
        async with started(launch, claim, kind) as worker:
            loading = asyncio.ensure_future(worker.call("load", timeout=OPEN_TIMEOUT, engine=job.engine))

            async def ready() -> None:
                await loading
                order = _described(job, plan, threads, guided) | {"folder": str(folder), "scratch": str(worker.scratch)}
                order["gpus"] = {"socket": str(self.gpu_leases.socket), "uuids": job.gpus} if job.gpus else None
                await worker.call("open", timeout=OPEN_TIMEOUT, role=role, **order)

            try:
                yield worker, ready
            finally:
                if not loading.cancel() and not loading.cancelled():
                    loading.exception()  # or asyncio logs one that nobody came to await


def _described(job: Job, plan: Plan, threads: int, guided: bool) -> dict[str, Any]:
    return {
        "engine": job.engine,
        "tvm_version": plan.tvm_version,
        "link": plan.link,
        "cuda_compiler": plan.cuda_compiler,
        "tolerance": plan.spec.model.tolerance,
        "device": address(job.device) | {"threads": job.threads} if job.is_remote else None,
        "setup": {
            "target": job.target,
            "threads": threads,
            "tuner": plan.spec.tuner or "xgb",
            "graph_tuner": plan.spec.graph_tuner,
            "recipe": plan.recipe,
            "search": plan.spec.search,
            "guided": guided,
            "libraries": plan.libraries,
            "setup_file": plan.spec.setup,
            "graph": plan.spec.graph,
            "tuning": job_settings.tuning(plan.spec),
        },
    }


async def latencies_ms(child: Child, variants: list[dict[str, Any]]) -> list[tuple[float, float]]:
    """The lower quartile and the range of each variant's samples, taken in turns so that drift hits all alike.

    Whatever else the machine does only ever adds time, so the lower quartile repeats better than the median.
    """
    samples: list[list[float]] = [[] for _ in variants]
    for turn in range(MOST_SAMPLES):
        if turn >= LATENCY_SAMPLES and min(taken[0] for taken in samples) < MANY_CALLS_SECONDS:
            break
        for taken, variant in zip(samples, variants, strict=True):
            if sum(taken) < LATENCY_SECONDS:
                taken.append(await child.time("time", timeout=OPEN_TIMEOUT, **variant))
    return [(sorted(taken)[len(taken) // 4] * 1000, (max(taken) - min(taken)) * 1000) for taken in samples]
