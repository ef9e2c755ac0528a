"""This machine's CPU and memory, as far as they are ours to use."""

import contextlib
import platform
import random
import re
from collections.abc import Iterable
from pathlib import Path

import psutil

from .. import cgroup
from ..rules.topology import Core, Topology
from ..worker.serving.machine import cpu_flags
from . import slurm

CPUINFO = Path("/proc/cpuinfo")
CPUS = Path("/sys/devices/system/cpu")
LOAD_SECONDS = 0.1
_FOR_KERNELS = re.compile("avx|amx|sse|ssse|fma|f16c|bmi|popcnt|asimd|sve|sme2|i8mm|bf16")


def cpu_model() -> str:
    """The name that records are kept under. Linux names no Arm CPU, so the numbers of each kind of core follow."""
    kinds = set()
    for listing in CPUINFO.read_text().split("\n\n"):
        fields = dict(re.findall(r"(?m)^CPU (\w+)\s*: (\w+)", listing))
        if fields.keys() >= {"implementer", "part", "variant", "revision"}:
            kinds.add(f"{fields['implementer']}/{fields['part']} r{int(fields['variant'], 16)}p{fields['revision']}")
    return f"{listed_cpu_name()} ({', '.join(sorted(kinds))})" if kinds else listed_cpu_name()


def listed_cpu_name() -> str:
    """Linux's own, which on Arm is the same for many CPUs. Earlier releases kept records under it."""
    lines = CPUINFO.read_text().splitlines()
    return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())


def instruction_sets() -> list[str]:
    """Those of this CPU that a native kernel may use."""
    return sorted(filter(_FOR_KERNELS.match, cpu_flags() or ()))


def memory_bytes() -> int:
    return min(filter(None, (psutil.virtual_memory().total, cgroup.memory_limit(), slurm.memory_limit())))


def topology(numbers: Iterable[int], cpus: Path = CPUS) -> Topology:
    return Topology(_core(cpus / f"cpu{number}", number) for number in numbers)


def within_quota(numbers: list[int]) -> list[int]:
    """A cgroup or Slurm gives only a count. Everyone would take the same first cores, so we take the least busy."""
    limit = min(filter(None, (cgroup.cpu_limit(), slurm.cpu_limit())), default=None)
    if not limit or limit >= len(numbers):
        return numbers
    loads, seats = dict(enumerate(psutil.cpu_percent(LOAD_SECONDS, percpu=True))), topology(numbers).seats(limit)
    chosen = min(random.sample(seats, len(seats)), key=lambda seat: sum(loads.get(core, 0) for core in seat.reserved))
    return list(chosen.cores)


def _core(folder: Path, number: int) -> Core:
    node = next((int(path.name[4:]) for path in folder.glob("node[0-9]*")), 0)
    last_level = max(folder.glob("cache/index[0-9]"), default=folder)
    return Core(
        node,
        _first(last_level / "shared_cpu_list", 0),
        _first(folder / "topology/thread_siblings_list", number),
        number,
    )


def _first(path: Path, otherwise: int) -> int:
    """Of a list such as 0-7,64-71. A sandbox may show none."""
    with contextlib.suppress(OSError, ValueError):
        return int(re.split("[-,]", path.read_text())[0])
    return otherwise
