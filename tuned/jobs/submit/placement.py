"""Checking what a job says about where it runs, and what it is linked with for there."""

import os
import re
import shutil
from collections.abc import Mapping

from msgspec.structs import asdict, replace

from protocol.errors import TunedeckError
from protocol.spec import DeviceSpec, JobSpec, LinkSpec, parse_library, parse_tracker
from protocol.state import Gpu

from ...resources import cuda_order, nvml
from ...resources.gpu_inventory import Gpus
from ...rules import gpu_selection as rules
from ...rules.job import RpcDevice
from ...worker.graph.offload.catalog import LIBRARIES


def local_gpus(spec: JobSpec, known: Gpus, env: Mapping[str, str], dry_run: bool) -> list[Gpu]:
    """Those that a job for a GPU may use. `env` is the submitter's environment. It may wait for CUDA to start.

    A dry run times nothing there, so it may get none if its target says what they would be.
    """
    own, names = list(known.found.values()), (spec.device or DeviceSpec()).gpus
    every = [*own, *known.hidden]
    variable = env.get("CUDA_VISIBLE_DEVICES")
    allowed = [gpu for gpu in rules.visible(every, variable, cuda_order.read(every, env)) if gpu in own]
    names = names if isinstance(names, list) else [names]
    if dry_run and all(map(rules.unfitness, allowed)):
        if re.search(r"\barch\b|nvidia/", str(spec.target)):  # a tag such as nvidia/nvidia-h100 includes one
            return []
        raise TunedeckError(
            'There is no GPU here to take the architecture from. Give one: --target "cuda -arch=sm_90".'
        )
    if allowed:
        return rules.chosen(allowed, names)
    rules.require_no_mig(f"{variable},{known.variable}".split(","))
    if known.order_error:
        raise known.order_error
    if every and not own and known.variable is None:
        raise TunedeckError("The daemon runs in a Slurm job that has no GPU. Ask Slurm for one, with --gpus=1.")
    if every:
        raise TunedeckError(
            "CUDA_VISIBLE_DEVICES, yours and the daemon's together, leaves no GPU. "
            "Unset it, and run `tunedeck daemon restart`."
        )
    raise TunedeckError(
        f"This machine has no NVIDIA GPU ({nvml.absence() or 'NVML lists none'}). "
        "Check `nvidia-smi`, or name a remote [device]."
    )


def libraries(spec: JobSpec) -> list[dict[str, object]]:
    found = []
    for library in map(parse_library, spec.libraries):
        if ".py:" in library.name:
            require_function(library.name, "partition")
        elif (library := replace(library, name=library.name.strip().lower())).name not in LIBRARIES:
            raise TunedeckError(
                f"There is no library {library.name!r}. Use {', '.join(LIBRARIES)} or file.py:function, "
                "with :compete or :offload after it."
            )
        found.append(asdict(library))
    if len({library["name"] for library in found}) < len(found):
        raise TunedeckError("A library is listed twice. Keep one.")
    return found


def require_function(given: str, purpose: str) -> None:
    file, _, name = given.rpartition(":")
    if not (file.endswith(".py") and name.isidentifier()):
        raise TunedeckError(f'{given!r} names no {purpose} function. Write it as "file.py:name".')
    if not (os.path.isabs(file) and os.path.isfile(file)):
        raise TunedeckError(f"The {purpose} function's file {file} does not exist. It is relative to the job file.")


def remote(spec: JobSpec) -> RpcDevice | None:
    if not spec.device or (spec.device.tracker is None and spec.device.key is None):
        return None
    if spec.device.tracker is None or spec.device.key is None:
        missing = "key" if spec.device.tracker else "tracker"
        raise TunedeckError(f"The key 'device.{missing}' is missing: a remote device needs a tracker and a key.")
    if spec.device.gpus != [] or spec.device.shared:
        raise TunedeckError("gpus and shared are for this machine's GPUs. Remove them, or the tracker.")
    host, port = parse_tracker(spec.device.tracker)
    if not re.fullmatch(r"[!-~]{1,200}", spec.device.key):  # TVM's handshake splits at spaces, and counts characters
        raise TunedeckError(
            f"{spec.device.key!r} cannot be a device's key. Use ASCII without spaces, as its server does."
        )
    return RpcDevice(key=spec.device.key, tracker=f"[{host}]:{port}" if ":" in host else f"{host}:{port}")


def link(spec: JobSpec, search_path: str | None) -> LinkSpec:
    """With its compiler as the submitter's PATH has it, which the daemon's may not."""
    given = spec.link
    if given.compiler and given.function:
        raise TunedeckError("[link] names both a compiler and a function. Remove one.")
    if given.format is not None:
        given = replace(given, format=given.format.strip().lstrip(".").lower())
        if not re.fullmatch("so|dylib|dll|tar", given.format or ""):
            raise TunedeckError(f"TVM cannot load the format {given.format!r}. Use so, dylib, dll or tar.")
    if given.function:
        require_function(given.function, "link")
    if given.compiler:
        if not (found := shutil.which(given.compiler, path=search_path)):
            raise TunedeckError(f"The compiler {given.compiler!r} is not installed, or cannot be run. Give its path.")
        given = replace(given, compiler=os.path.abspath(found))
    return given
