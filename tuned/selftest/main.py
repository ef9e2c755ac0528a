"""Which checks a self-test makes, and in what order."""

import contextlib
import importlib.metadata
import os
import platform
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from protocol import Client, Home, TunedeckError
from protocol.state import Gpu
from protocol.stopping import stop_daemon
from protocol.version import RELEASE

from ..processes import runtimes
from ..resources import nvml
from ..resources.machine import cpu_model
from ..rules import gpu_selection as rules
from ..worker import cuda_driver
from ..worker.compile.cuda import toolkits
from . import model, on_gpu
from .jobs import SmallJob
from .report import Failed, Report, Result, Step


def machine(target: str) -> dict[str, str]:
    """What someone who reads a bug report would ask first."""
    found = {
        "tunedeck": RELEASE,
        "python": platform.python_version(),
        "system": platform.platform(),
        "cpu": f"{cpu_model()}, {len(os.sched_getaffinity(0))} cores",
        "runtimes": ", ".join(runtimes.runtimes()),
    }
    if target == "cuda":
        version = cuda_driver.cuda_version()
        kits = ("{} (CUDA {}.{})".format(each.root, *each.version) for each in toolkits.find() if each.version)
        found["gpus"] = ", ".join(f"{gpu.model} ({gpu.arch}, {gpu.compute_mode})" for gpu in nvml.read()) or "none"
        found["driver"] = "for CUDA {}.{}".format(*version) if version else "none"
        found["toolkits"] = ", ".join(kits) or "none"
        found["triton"] = next((each.version for each in importlib.metadata.distributions(name="triton")), "none")
    return found


def run(target: str, engines: list[str], show: Callable[[Result], None]) -> Report:
    report, chosen = Report(show), list[Gpu]()
    with _own_daemon() as (client, folder):

        def choose_gpu() -> str:
            chosen.append(gpu := _free_gpu(client))
            return f"GPU {gpu.index}, {gpu.model}."

        lacks_gpu = target == "cuda" and not report.take([Step("a free GPU", choose_gpu)])
        gpu, shared = next(iter(chosen), None), False
        for engine in engines:
            runtime = runtimes.usual_for(engine, target)
            obstacle = "It needs a free GPU." if lacks_gpu else _absence(runtime)
            job = SmallJob(client, folder, engine, gpu)
            works = report.take(job.steps(), obstacle)
            if target == "cuda":
                obstacle = obstacle or (None if works else "It needs a job that works.")
                report.take([Step(f"{engine}: a faulting kernel", partial(on_gpu.faulting_kernel, job))], obstacle)
                is_first = not shared and (works or engine == engines[-1])  # for what is the same under every engine
                if is_first:
                    shared = True
                    report.take([Step("another process", partial(on_gpu.another_process, job))], obstacle)
                job.cancel()
                if is_first:
                    layers = SmallJob(client, folder, engine, gpu, model.CONVOLUTION_AND_ATTENTION)
                    tuning = Step("triton: tensor cores", partial(on_gpu.triton_on_tensor_cores, layers))
                    report.take([tuning, Step("triton: run", layers.runs)], obstacle or job.why_no_triton())
                    layers.cancel()
                job = SmallJob(client, folder, engine, gpu)
                report.take([Step(f"{engine}: tensor cores", partial(on_gpu.tensor_cores, job))], obstacle)
            job.cancel()
    return report


def _absence(runtime: str) -> str | None:
    try:
        runtimes.find(runtime)
    except TunedeckError as error:
        return str(error)
    return None


def _free_gpu(client: Client) -> Gpu:
    gpus = [device.gpu for device in client.devices() if device.gpu]
    if not gpus:
        raise Failed(f"There is no NVIDIA GPU here ({nvml.absence() or 'NVML lists none that this user may use'}).")
    if free := [gpu for gpu in gpus if not rules.obstacle(gpu, False)]:
        return free[0]
    raise Failed("; ".join(f"GPU {gpu.index} {rules.obstacle(gpu, False)}" for gpu in gpus) + ".")


@contextlib.contextmanager
def _own_daemon() -> Iterator[tuple[Client, Path]]:
    with tempfile.TemporaryDirectory(prefix="tunedeck-selftest-") as folder, Client(Home(f"{folder}/home")) as client:
        try:
            yield client, Path(folder)
        finally:
            stop_daemon(client.home)
