"""Which GPUs a job may use, and who else is on one."""

import itertools
from collections.abc import Collection, Sequence

from protocol.errors import TunedeckError
from protocol.state import Gpu, GpuUser


def _named(gpus: Sequence[Gpu], name: str) -> list[Gpu]:
    if name.isdecimal():
        return [gpu for gpu in gpus if str(gpu.index) == name]
    return [gpu for gpu in gpus if name.lower().startswith("gpu-") and gpu.uuid.lower().startswith(name.lower())]


def visible(gpus: Sequence[Gpu], variable: str | None) -> list[Gpu]:
    """As CUDA reads CUDA_VISIBLE_DEVICES: up to the first entry that names no single GPU."""
    if variable is None:
        return list(gpus)
    entries = (_named(gpus, entry.strip()) for entry in variable.split(","))
    return list({gpu.uuid: gpu for (gpu,) in itertools.takewhile(lambda found: len(found) == 1, entries)}.values())


def _listed(gpus: Sequence[Gpu]) -> str:
    return ", ".join(f"{gpu.index} ({gpu.model})" for gpu in gpus) or "none"


def one(gpus: Sequence[Gpu], name: int | str) -> Gpu:
    if len(found := _named(gpus, str(name).strip())) != 1:
        raise TunedeckError(f"{name!r} names no single GPU. The daemon has: {_listed(gpus)}.", "not_found")
    return found[0]


def chosen(gpus: Sequence[Gpu], names: Sequence[int | str]) -> list[Gpu]:
    """Those that `names` stand for, or with none all. Times only compare on one model, so they must be of one."""
    picked: dict[str, Gpu] = {}
    for name in (str(name).strip() for name in names):
        alike = [gpu for gpu in gpus if name.lower() in gpu.model.lower() and not (name.isdecimal() and len(name) < 3)]
        if not (found := _named(gpus, name) or alike):
            raise TunedeckError(f"There is no GPU {name!r}. Use one of {_listed(gpus)}.")
        picked |= {gpu.uuid: gpu for gpu in found}
    found = list(picked.values() or gpus)
    if len({gpu.model for gpu in found}) > 1:
        raise TunedeckError(f"A job's GPUs must be of one model. Choose with --gpu among {_listed(found)}.")
    return found


def others(listed: Sequence[GpuUser], ours: Collection[int]) -> list[GpuUser]:
    """In a container NVML gives the host's process ids, so each of ours that it lacks accounts for a nameless one."""
    rest = [user for user in listed if user.pid not in ours]
    unlisted = len(ours) - (len(listed) - len(rest))
    nameless = sorted((user for user in rest if user.command is None), key=lambda user: -user.pid)
    return [user for user in rest if user not in nameless[:unlisted]]


def obstacle(gpu: Gpu | None, shared: bool) -> str | None:
    """Why a job cannot have it."""
    if gpu is None:
        return "is not among the daemon's"
    if gpu.drained:
        return "is drained"
    if gpu.others and not shared:
        user = gpu.others[0]
        return f"is in use by process {user.pid}" + f" ({user.command}, of {user.user})" * bool(user.command)
    return None
