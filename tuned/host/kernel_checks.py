"""The doctor's checks that depend on the daemon's environment: the compiler, and a kernel on each kind of device."""

import asyncio
import contextlib
import os
import subprocess
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager

from protocol.errors import TunedeckError
from protocol.state import Check, Gpu

from ..processes import runtimes
from ..processes.child import CallFailed, Child
from ..processes.interpreter import started_under
from ..processes.launcher import Launcher
from ..resources import cuda_order, nvml, slurm
from ..resources.gpu_leases import PATIENCE_SECONDS
from ..resources.in_flight import InFlight
from ..rules import gpu_selection as rules
from ..rules import timeouts
from ..rules.findings import first_line
from ..wire.errors import Refusal
from ..wire.runtime import Probe, TryCpu, TryGpu
from ..worker.compile.linking import COMPILER_FIX, usual_compiler

Start = Callable[[runtimes.Runtime], AbstractAsyncContextManager[Child]]
Lend = Callable[[list[Gpu], Child], AbstractAsyncContextManager[str | None]]  # one of them, if one is free


async def in_daemon(launcher: Launcher, in_flight: InFlight) -> list[Check]:
    @contextlib.asynccontextmanager
    async def lend(gpus: list[Gpu], worker: Child) -> AsyncIterator[str | None]:
        async with launcher.gpu_leases.borrowed([gpu.uuid for gpu in gpus], False, PATIENCE_SECONDS) as loan:
            if loan:
                loan.note(worker.pid)
            yield loan.uuid if loan else None

    await launcher.gpu_leases.gpus.refresh()
    gpus = list(launcher.gpu_leases.gpus.found.values())
    with in_flight.account("submit") as account:

        @contextlib.asynccontextmanager
        async def start(runtime: runtimes.Runtime) -> AsyncIterator[Child]:
            with account.claim("submit") as claim, started_under(launcher.launch_in(runtime, 1), claim) as worker:
                yield worker

        checks = await _checks(start, gpus, lend)
    error = launcher.gpu_leases.gpus.order_error
    return [*checks, _unknown_order(error)] if error else checks


async def without_daemon() -> list[Check]:
    """In this process's environment, which a daemon that is started from here would have."""

    def lend(gpus: list[Gpu], _: Child) -> AbstractAsyncContextManager[str | None]:
        return contextlib.nullcontext(next((gpu.uuid for gpu in gpus if not rules.obstacle(gpu, False)), None))

    gpus = nvml.read()
    try:
        order = cuda_order.read(gpus, os.environ)
    except TunedeckError as error:
        return [*await _checks(runtimes.lone_worker, [], lend), _unknown_order(error)]
    visible = rules.visible(gpus, os.environ.get("CUDA_VISIBLE_DEVICES"), order)
    return await _checks(runtimes.lone_worker, slurm.allocated(visible), lend)


def _unknown_order(error: TunedeckError) -> Check:
    return Check("CUDA_VISIBLE_DEVICES", "problem", "Its numbers name no GPU.", str(error))


async def _checks(start: Start, gpus: list[Gpu], lend: Lend) -> list[Check]:
    found, known = [await asyncio.to_thread(compiler)], runtimes.runtimes()
    for runtime in known.values():
        async with contextlib.AsyncExitStack() as stack:
            try:
                worker = await stack.enter_async_context(start(runtime))
                targets = (await worker.call(Probe(), timeouts.TRY))["targets"]
            except (CallFailed, Refusal):
                continue  # the runtime's own check says why
            found.append(await _on_cpu(runtime, worker))
        for model in dict.fromkeys(gpu.model for gpu in gpus) if "cuda" in targets else ():
            async with start(runtime) as worker:
                found.append(await _on_gpu(runtime, worker, [gpu for gpu in gpus if gpu.model == model], lend))
    if gpus and runtimes.MANAGED_CUDA not in known:
        lacking, fix = "Not installed; Ansor and AutoTVM need it for CUDA.", "Run `tunedeck runtime install {}`."
        found.append(Check(f"runtime {runtimes.MANAGED_CUDA}", "warning", lacking, fix.format(runtimes.MANAGED_CUDA)))
    return found


def compiler() -> Check:
    """In this process's environment."""
    try:
        name = usual_compiler()
    except Refusal as refusal:
        return Check("compiler", "problem", str(refusal).removesuffix(COMPILER_FIX).strip(), COMPILER_FIX)
    try:
        with tempfile.TemporaryDirectory() as folder:
            command = [name, "-shared", "-fPIC", "-x", "c++", "-", "-o", f"{folder}/test.so"]
            done = subprocess.run(command, input="int f() { return 1; }", capture_output=True, text=True, timeout=60)
        trouble = (first_line(done.stderr) or "it failed") if done.returncode else None
    except (OSError, subprocess.TimeoutExpired) as error:
        trouble = str(error)
    if trouble:
        return Check("compiler", "problem", f"{name} cannot link: {trouble}", COMPILER_FIX)
    return Check("compiler", "ok", f"{name} links a shared library.")


async def _on_cpu(runtime: runtimes.Runtime, worker: Child) -> Check:
    name = f"kernel in {runtime.name} on the CPU"
    try:
        await worker.call(TryCpu(), timeouts.TRY)
    except (CallFailed, Refusal) as error:
        said = " ".join(str(error).removesuffix(COMPILER_FIX).split())[:300]
        return Check(name, "problem", said, COMPILER_FIX)
    return Check(name, "ok", "It gave the right answer.")


async def _on_gpu(runtime: runtimes.Runtime, worker: Child, gpus: list[Gpu], lend: Lend) -> Check:
    name, target = f"kernel in {runtime.name} on {gpus[0].model}", f"cuda -arch={gpus[0].arch}"
    try:
        await worker.call(Probe(), timeouts.TRY)
        async with lend(gpus, worker) as uuid:
            if not uuid:
                return Check(name, "warning", "Not tried: no such GPU is free.", "`tunedeck devices` says why.")
            compiler = await worker.call(TryGpu(uuid, target), timeouts.TRY)
    except (CallFailed, Refusal) as error:
        return Check(name, "problem", "It does not run.", str(error))
    return Check(name, "ok", f"It gave the right answer, from {compiler['name']} in {compiler['toolkit']}.")
