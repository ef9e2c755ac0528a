"""How long a compile or a run may take. Each limit counts only the time in which the work had its cores."""

import dataclasses

from protocol.spec import JobSpec, parse_duration

from ..wire.runtime import Method
from ..wire.tuning import HOPELESS, SLICES

COMPILE, CUDA_COMPILE = 30.0, 60.0
LEAST_RUN = 5.0
RUN_FACTOR = 20  # times the task's latency so far
UNTUNED = 900.0  # of a kernel whose latency is not known yet
AFTER_REHEARSAL = 60.0
TRY = 600.0  # trying out a runtime or a device
OPEN = 1800.0  # loading TVM, and importing a model
STEP = 7200.0  # of anything else: this is for a process that hangs


def seconds_of(value: str | float | None) -> float | None:
    return parse_duration(value) if value and value != "0" else None


def method_of(spec: JobSpec) -> Method:
    given = {each.name: getattr(spec.tuning, each.name) for each in dataclasses.fields(Method)}
    given |= {key: seconds_of(given[key]) for key in ("cooldown", "compile_timeout", "run_timeout")}
    return Method(**given)


def candidate_compile(method: Method, target_kind: str) -> float:
    return method.compile_timeout or (CUDA_COMPILE if target_kind == "cuda" else COMPILE)


def other_compile(method: Method, target_kind: str) -> float:
    """Of a kernel that a whole task depends on."""
    return 4 * max(COMPILE, candidate_compile(method, target_kind))


def candidate_run(method: Method, task_seconds: float) -> float:
    usual = max(LEAST_RUN, RUN_FACTOR * task_seconds) + _asked(method, task_seconds)
    return (method.run_timeout or usual) + (method.cooldown or 0)


def rehearsed_run(method: Method, seconds: float) -> float:
    return AFTER_REHEARSAL + 2 * seconds + _asked(method, seconds) + (method.cooldown or 0)


def _asked(method: Method, task_seconds: float) -> float:
    """What the job's own way of timing may take, for two kernels in turns."""
    sample = max((method.number or 0) * task_seconds, (method.min_repeat_ms or 0) / 1000)
    return 2 * HOPELESS * ((method.repeat or SLICES) + 1) * sample
