"""This machine's NVIDIA GPUs, as NVML has them. Asking opens no CUDA context."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import psutil

from protocol.state import Gpu, GpuUser

# NVML's reasons for a lowered clock, apart from idleness and someone's settings.
THROTTLING = {0x4: "power cap", 0x8: "hardware", 0x20: "heat", 0x40: "heat", 0x80: "power brake"}


@functools.cache
def _nvml() -> Any:
    import pynvml

    pynvml.nvmlInit()
    return pynvml


def absence() -> str | None:
    """Why there is no NVML here."""
    try:
        _nvml()
    except Exception as error:
        return str(error)
    return None


def read() -> list[Gpu]:
    """Every process on a GPU is among its `others`. One that has fallen off the bus is left out."""
    if absence():
        return []
    found = []
    for index in range(_asked(_nvml().nvmlDeviceGetCount) or 0):
        with contextlib.suppress(_nvml().NVMLError):
            found.append(_gpu(index))
    return found


def users(uuid: str) -> list[GpuUser]:
    handle = _asked(_nvml().nvmlDeviceGetHandleByUUID, uuid)
    return _users(handle) if handle else []


def _asked(function: Callable[..., Any], *args: object) -> Any:
    try:
        return function(*args)
    except _nvml().NVMLError:
        return None


def _gpu(index: int) -> Gpu:
    nvml = _nvml()
    handle = nvml.nvmlDeviceGetHandleByIndex(index)
    capability = _asked(nvml.nvmlDeviceGetCudaComputeCapability, handle)
    rates, memory = _asked(nvml.nvmlDeviceGetUtilizationRates, handle), _asked(nvml.nvmlDeviceGetMemoryInfo, handle)
    reasons = _asked(nvml.nvmlDeviceGetCurrentClocksEventReasons, handle) or 0
    return Gpu(
        uuid=nvml.nvmlDeviceGetUUID(handle),
        index=index,
        model=nvml.nvmlDeviceGetName(handle),
        arch=capability and "sm_{}{}".format(*capability),
        load=rates and rates.gpu / 100,
        memory_mb=memory and memory.used >> 20,
        total_memory_mb=memory and memory.total >> 20,
        celsius=_asked(nvml.nvmlDeviceGetTemperature, handle, nvml.NVML_TEMPERATURE_GPU),
        throttling=sorted({name for bit, name in THROTTLING.items() if reasons & bit}),
        others=_users(handle),
    )


def _users(handle: object) -> list[GpuUser]:
    """Compute processes only: a display server is always there."""
    found = []
    for each in _asked(_nvml().nvmlDeviceGetComputeRunningProcesses, handle) or ():
        who: dict[str, Any] = {}
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(each.pid)
            who = {"user": process.username(), "command": process.name()}
        found.append(GpuUser(pid=each.pid, memory_mb=each.usedGpuMemory and each.usedGpuMemory >> 20, **who))
    return found
