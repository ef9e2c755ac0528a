"""Runtimes: Python interpreters that have a TVM. All of a user's homes share them."""

import asyncio
import contextlib
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from protocol.errors import TunedeckError
from protocol.home import xdg_folder

from ..resources import machine
from ..resources.cpu import Cpu
from ..rules.core_allocation import Want
from ..wire.errors import Refusal
from ..wire.runtime import Probe, TryCostModel
from ..worker.compat import triton_import
from ..worker.compile.cuda import toolkits
from .child import CallFailed, Child
from .interpreter import Launch, started_under

DEFAULT = "default"
MANAGED = "tvm-0.19"
MANAGED_CUDA = "tvm-0.19-cuda"
TESTED = {"metaschedule": "0.27", "ansor": "0.19", "autotvm": "0.19"}
PROBE_TIMEOUT = 120


class Runtime(msgspec.Struct, frozen=True):
    name: str
    python: str
    env: dict[str, str] = {}

    def environment(self, threads: int) -> dict[str, str]:
        return {
            **without_python_settings(os.environ),
            **{key: value for key, value in os.environ.items() if key.startswith("TVM_CUDA_")},
            toolkits.PACKAGES_VARIABLE: os.pathsep.join(map(str, toolkits.package_folders())),
            triton_import.VARIABLE: "" if self.name == MANAGED else triton_import.own_folder(),  # that one has no CUDA
            "TVM_NUM_THREADS": str(threads),
            "TVM_BIND_THREADS": "0",  # TVM would pin to the machine's first cores, whichever ours are
            "OMP_NUM_THREADS": str(threads),
            "OMP_WAIT_POLICY": "passive",  # or xgboost's threads spin on into the next timing
            "OPENBLAS_NUM_THREADS": "1",
            "TOPHUB_LOCATION": "NONE",  # or AutoTVM tries to download records
            "CUDA_VISIBLE_DEVICES": "",  # only a timing child sees a GPU: the one that it has leased
            **self.env,
        }


def without_python_settings(env: Mapping[str, str]) -> dict[str, str]:
    """A login's PYTHONPATH or TVM_LIBRARY_PATH may well point at another TVM."""
    return {key: value for key, value in env.items() if not key.startswith(("PYTHON", "TVM_"))}


def folder() -> Path:
    return xdg_folder("XDG_DATA_HOME", ".local/share") / "runtimes"


def runtimes() -> dict[str, Runtime]:
    found = {DEFAULT: Runtime(DEFAULT, sys.executable)}
    for path in sorted(folder().glob("*.json")):
        try:
            found[path.stem] = msgspec.json.decode(path.read_bytes(), type=Runtime)
        except (OSError, msgspec.DecodeError, RecursionError):
            continue  # as good as absent, and `runtime add` writes it anew
    return found


def find(name: str) -> Runtime:
    known = runtimes()
    if name in known:
        return known[name]
    if name in (MANAGED, MANAGED_CUDA):
        raise TunedeckError(f"The runtime {name} is not installed. Run `tunedeck runtime install {name}`.")
    raise TunedeckError(f"There is no runtime {name!r}. Use one of {', '.join(known)}, or `tunedeck runtime add`.")


def usual_for(engine: str, target: str | Mapping[str, Any] = "") -> str:
    if engine == "metaschedule":
        return DEFAULT
    return MANAGED_CUDA if _is_cuda(target) else MANAGED


def _is_cuda(target: str | Mapping[str, Any]) -> bool:
    """As a job may write it: by kind, as JSON, or as one of TVM's tags."""
    if not isinstance(target, str):
        return target.get("kind") == "cuda"
    return bool(re.match(r'\s*(cuda\b|nvidia/|\{.*"kind"\s*:\s*"cuda")', target, re.DOTALL))


def register(runtime: Runtime) -> dict[str, Any]:
    """Keep a runtime if it has any engine at all. Returns what it has."""
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,63}", runtime.name) or runtime.name == DEFAULT:
        raise TunedeckError(f"{runtime.name!r} cannot name a runtime. Use letters, digits, . _ and -, but not default.")
    found = probe(runtime)
    if not found["engines"]:
        raise TunedeckError(f"TVM {found['tvm']} has none of Tunedeck's engines. Use a build of 0.19 or 0.27.")
    folder().mkdir(parents=True, exist_ok=True)
    fresh = folder() / f".{runtime.name}.{os.getpid()}"
    fresh.write_bytes(msgspec.json.encode(runtime))
    fresh.replace(folder() / f"{runtime.name}.json")
    return found


@contextlib.asynccontextmanager
async def lone_worker(runtime: Runtime) -> AsyncIterator[Child]:
    """A worker in the runtime, outside any daemon."""
    cpu = Cpu(machine.topology(os.sched_getaffinity(0)))
    with tempfile.TemporaryDirectory() as scratch, cpu.account(lambda: 1, "probe") as account:
        launch = Launch(Path(__file__).parents[1], "worker", runtime.python, runtime.environment(1), Path(scratch))
        with account.claim("probe", want=Want(1, len(cpu.cores))) as claim, started_under(launch, claim) as worker:
            yield worker


def probe(runtime: Runtime) -> dict[str, Any]:
    """What the runtime has."""

    async def ask() -> dict[str, Any]:
        async with lone_worker(runtime) as worker:
            found: dict[str, Any] = await worker.call(Probe(), PROBE_TIMEOUT) | {"cost_model_error": None}
            try:
                if "xgboost" not in found["lacks"]:
                    await worker.call(TryCostModel(), PROBE_TIMEOUT)
            except CallFailed as failure:
                found["cost_model_error"] = " ".join(str(failure).split())[:500]
            return found

    try:
        found = asyncio.run(ask())
    except (CallFailed, Refusal) as error:
        raise unusable(runtime, error) from error
    untested = [name for name in found["engines"] if not found["tvm"].startswith(TESTED[name])]
    return found | {"untested": untested}


def unusable(runtime: Runtime, error: Exception) -> TunedeckError:
    lines = str(error).splitlines()
    cause = f"{lines[0]} {lines[-1]}" if len(lines) > 1 else str(error)
    fix = (
        f"Run `tunedeck runtime install {runtime.name}`."
        if runtime.name in (MANAGED, MANAGED_CUDA)
        else "It must be Python 3.10 or later with TVM; `runtime add --env PYTHONPATH=...` finds a source build."
    )
    return TunedeckError(f"The runtime {runtime.name} ({runtime.python}) does not work: {cause}. {fix}")
