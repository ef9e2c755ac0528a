"""Asking a runtime whether it can run a job."""

import asyncio
from typing import Any

import msgspec

from protocol.errors import TunedeckError
from protocol.spec import JobSpec
from protocol.state import Gpu

from ...processes import runtimes
from ...processes.child import CallFailed
from ...processes.interpreter import started_under
from ...processes.launcher import Launcher
from ...resources.claims import Claim
from ...resources.gpu_inventory import Gpus
from ...wire.errors import Refusal
from ...wire.runtime import Examine, Graph, Probe, TargetKind
from . import placement
from .on_gpu import GpuVisit


async def examine(
    launcher: Launcher,
    claim: Claim,
    runtime: runtimes.Runtime,
    visit: GpuVisit,
    threads: int,
    env: dict[str, str],
    dry_run: bool,
) -> Any:
    spec = visit.spec
    link = placement.link(spec, env.get("PATH"))
    try:
        with started_under(launcher.launch_in(runtime, threads), claim) as worker:
            found = await worker.call(Probe(), runtimes.PROBE_TIMEOUT)
            if spec.engine not in found["engines"]:
                usual = runtimes.usual_for(spec.engine, spec.target)
                raise TunedeckError(
                    f"The runtime {runtime.name} (TVM {found['tvm']}) lacks the engine {spec.engine}; it has "
                    f"{' and '.join(found['engines']) or 'none'}. Use --runtime {usual}, or another engine."
                )
            if found["lacks"]:
                raise TunedeckError(f"The runtime {runtime.name} lacks {' and '.join(found['lacks'])}. Add that to it.")
            try:
                kind = await worker.call(TargetKind(spec.target), runtimes.PROBE_TIMEOUT)
                found["gpus"] = gpus = visit.gpus = await _gpus(visit.leases.gpus, spec, kind, env, dry_run)
                order = Examine(
                    engine=spec.engine,
                    target=spec.target,
                    host=spec.host,
                    threads=spec.threads if spec.is_remote else threads,
                    arch=gpus[0].arch if gpus else None,
                    remote=spec.is_remote,
                    link=msgspec.structs.asdict(link),
                    libraries=placement.libraries(spec),
                    graph=Graph(**msgspec.structs.asdict(spec.graph)),
                    setup=spec.setup,
                    cuda_compiler=spec.cuda_compiler,
                    recipe=spec.recipe_name,
                    graph_tuner=spec.graph_tuner,
                )
                found |= await worker.call(order, runtimes.PROBE_TIMEOUT)
            except Refusal as refusal:
                raise TunedeckError(str(refusal)) from refusal
        if gpus:  # in a new worker, because CUDA may have started in that one, where it sees no GPU
            with started_under(launcher.launch_in(runtime, threads), claim) as worker:
                found["cuda_compiler"] = await visit.try_kernel(worker, found["target"]) or found["cuda_compiler"]
        return found
    except (CallFailed, Refusal) as error:
        raise runtimes.unusable(runtime, error) from error


async def _gpus(known: Gpus, spec: JobSpec, kind: str, env: dict[str, str], dry_run: bool) -> list[Gpu]:
    if kind != "llvm" and spec.graph_tuner:
        raise TunedeckError("The graph tuner is for CPUs. Remove graph_tuner.")
    if kind != "cuda" and spec.device and (spec.device.gpus != [] or spec.device.shared):
        raise TunedeckError(f'gpus and shared are for target = "cuda", not {kind}. Add that, or remove them.')
    if kind != "cuda" or spec.is_remote:
        return []
    await known.refresh()
    return await asyncio.to_thread(placement.local_gpus, spec, known, env, dry_run)
