"""What builds that were timed in turns show: which is faster beyond the noise, and how their jobs differ."""

import hashlib
import json
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from protocol.spec import JobSpec
from protocol.state import Build, Compared, Difference

from .faster import CLEARLY, is_faster
from .job import JobRecord, Placement

# Each pass loads the builds anew, because where a process's memory happens to lie can be worth a few percent.
PASSES = 10
KERNEL_GAP = 0.01  # of the fastest build's latency; a kernel that differs by less is left out
OTHER_KERNELS = "those that not every build has"
_NOT_COMPARED = ("name", "group", "tags", "note", "after", "race", "priority", "notify", "model")

Passes = Sequence[float]  # milliseconds, one figure for each


def heat(path: str, model: Mapping[str, Any], device: Placement) -> str:
    """The same for jobs whose builds can be compared. A function's export differs between engines."""
    is_function = path.endswith(".py") or ".py:" in path
    source = path + model.get("weights_sha256", "") if is_function else model.get("model_sha256", path)
    others = [[each["inputs"], each["share"]] for each in model.get("serving", {}).get("shapes", [])[1:]]
    described = json.dumps([source, model.get("inputs"), model.get("outputs"), str(device), *others], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def winner(timed: Mapping[int, Passes]) -> int | None:
    """The job that is faster than every other."""
    for job, own in timed.items():
        if len(timed) > 1 and all(is_faster(own, theirs, CLEARLY) for other, theirs in timed.items() if other != job):
            return job
    return None


def compared(job: JobRecord, build: Build | None, timed: Mapping[int, Passes], framework: Passes | None) -> Compared:
    if not build:
        return Compared(id=job.id, name=job.name)
    return with_times(Compared(id=job.id, name=job.name, build=build.id), timed, framework)


def with_times(entrant: Compared, timed: Mapping[int, Passes], framework: Passes | None) -> Compared:
    own, versus = timed[entrant.id], None
    if framework:
        is_slower = is_faster(framework, own, CLEARLY)
        versus = "faster" if is_faster(own, framework, CLEARLY) else "slower" if is_slower else "same"
    low, middle, high = statistics.quantiles(own, method="inclusive")
    return msgspec.structs.replace(
        entrant,
        latency_ms=middle,
        low_ms=low,
        high_ms=high,
        versus_framework=versus,
        behind=any(is_faster(theirs, own, CLEARLY) for theirs in timed.values()),
    )


def settings(specs: Sequence[JobSpec]) -> list[Difference]:
    """By their dotted keys. None is a default that the job leaves open."""
    rows = [_flat(spec) for spec in specs]
    found = (Difference(name=key, values=[row.get(key) for row in rows]) for key in {k: 0 for row in rows for k in row})
    return [each for each in found if any(value != each.values[0] for value in each.values)]


def _flat(spec: JobSpec) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in msgspec.structs.asdict(spec).items():
        if key in _NOT_COMPARED:
            continue
        if isinstance(value, msgspec.Struct):
            found |= {f"{key}.{name}": each for name, each in msgspec.structs.asdict(value).items()}
        else:
            found[key] = msgspec.to_builtins(value)
    return found


def kernels(entries: Sequence[tuple[JobRecord, Build | None, Compared]]) -> list[Difference]:
    """Where the builds differ most. A row is of a kernel that all of them have, or of all the others together.

    Engines cut a norm or an activation into different kernels, which would otherwise each show with only one build.
    """
    times = [_kernel_times(job, build, now.latency_ms or 0) if build else {} for job, build, now in entries]
    known = [each for each in times if each]
    shared = [name for name in next(iter(known), ()) if all(name in each for each in known)]
    rows = {name: [each.get(name) for each in times] for name in shared}
    rows[OTHER_KERNELS] = [sum(each[name] for name in each if name not in shared) if each else None for each in times]
    least = KERNEL_GAP * min((now.latency_ms for _, _, now in entries if now.latency_ms), default=0)
    gaps = {name: _spread([ms for ms in row if ms is not None]) for name, row in rows.items()}
    names = sorted((name for name in gaps if gaps[name] > least), key=lambda name: -gaps[name])
    return [Difference(name=name, values=rows[name]) for name in names]


def _spread(times: Sequence[float]) -> float:
    return max(times, default=0) - min(times, default=0)


def _kernel_times(job: JobRecord, build: Build, latency_ms: float) -> dict[str, float]:
    """From the build's own profile, at the speed that the machine had in the comparison."""
    found: dict[str, float] = {}
    for kernel in build.kernels:
        if kernel.ms and build.latency_ms:
            name = job.tasks[kernel.task].operator if kernel.task is not None else kernel.name
            found[name] = found.get(name, 0) + kernel.ms * latency_ms / build.latency_ms
    return found
