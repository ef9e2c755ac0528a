"""This machine's NVIDIA GPUs, as NVML has them. Asking opens no CUDA context."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import psutil
from msgspec.structs import replace

from protocol.state import Gpu, GpuUser

from ..rules.gpu_users import Reading, is_mps_server

# NVML's reasons for a lowered clock, apart from idleness and someone's settings.
THROTTLING = {0x4: "power cap", 0x8: "hardware", 0x20: "heat", 0x40: "heat", 0x80: "power brake"}
COMPUTE_MODES = {1: "exclusive", 2: "prohibited", 3: "exclusive"}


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
    """Every compute process on a GPU is among its `others`."""
    return [each.gpu for each in readings()]


def users(uuid: str) -> list[GpuUser]:
    return _reading(_nvml().nvmlDeviceGetHandleByUUID(uuid)).gpu.others


def readings() -> list[Reading]:
    """A GPU that has fallen off the bus is left out."""
    if absence():
        return []
    found = []
    for index in range(_if_known(_nvml().nvmlDeviceGetCount) or 0):
        with contextlib.suppress(_nvml().NVMLError):
            found.append(_reading(_nvml().nvmlDeviceGetHandleByIndex(index), index))
    return found


def reading(gpu: Gpu) -> Reading:
    """Of a GPU that was there before."""
    try:
        return _reading(_nvml().nvmlDeviceGetHandleByUUID(gpu.uuid), gpu.index)
    except _nvml().NVMLError as error:
        return Reading(replace(gpu, others=[], error=str(error)))


def _if_known(function: Callable[..., Any], *args: object) -> Any:
    try:
        return function(*args)
    except _nvml().NVMLError:
        return None


def _if_supported(function: Callable[..., Any], *args: object) -> Any:
    try:
        return function(*args)
    except (_nvml().NVMLError_NotSupported, _nvml().NVMLError_FunctionNotFound):
        return None


def _reading(handle: object, index: int = 0) -> Reading:
    nvml = _nvml()
    capability = _if_known(nvml.nvmlDeviceGetCudaComputeCapability, handle)
    rates = _if_known(nvml.nvmlDeviceGetUtilizationRates, handle)
    reasons = _if_known(nvml.nvmlDeviceGetCurrentClocksEventReasons, handle) or 0
    mig_now, _ = _if_known(nvml.nvmlDeviceGetMigMode, handle) or (0, 0)
    gpu = Gpu(
        uuid=nvml.nvmlDeviceGetUUID(handle),
        index=index,
        model=nvml.nvmlDeviceGetName(handle),
        arch=capability and "sm_{}{}".format(*capability),
        load=rates and rates.gpu / 100,
        celsius=_if_known(nvml.nvmlDeviceGetTemperature, handle, nvml.NVML_TEMPERATURE_GPU),
        throttling=sorted({name for bit, name in THROTTLING.items() if reasons & bit}),
        mig=bool(mig_now),
    )
    try:
        return _with_users(gpu, handle)
    except nvml.NVMLError as error:
        return Reading(replace(gpu, error=str(error)))


def _with_users(gpu: Gpu, handle: object) -> Reading:
    nvml = _nvml()
    mode = _if_supported(nvml.nvmlDeviceGetComputeMode, handle)
    gpu = replace(gpu, compute_mode=COMPUTE_MODES.get(mode, "default"))
    # The first version of this call counts what the driver reserves, hundreds of MB, as used.
    if memory := _if_supported(nvml.nvmlDeviceGetMemoryInfo, handle, nvml.nvmlMemory_v2):
        used = max(0, memory.total - memory.free - memory.reserved)
        gpu = replace(gpu, memory_mb=used >> 20, total_memory_mb=memory.total >> 20)
    listed = _if_supported(nvml.nvmlDeviceGetComputeRunningProcesses, handle)
    if listed is None and memory is None:
        return Reading(replace(gpu, error="it reports neither processes nor memory"))
    compute = _users(listed, [])
    ask = _if_supported if any(map(is_mps_server, compute)) else _if_known
    compute += _users(ask(nvml.nvmlDeviceGetMPSComputeRunningProcesses, handle), compute)
    graphics = _users(_if_known(nvml.nvmlDeviceGetGraphicsRunningProcesses, handle), compute)
    return Reading(replace(gpu, others=compute), tuple(graphics))


def _users(processes: list[Any] | None, known: list[GpuUser]) -> list[GpuUser]:
    """Without those that are `known` from another of NVML's lists."""
    found = []
    for each in processes or ():
        if all(user.pid != each.pid for user in known):
            who: dict[str, Any] = {}
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(each.pid)
                who = {"user": process.username(), "command": process.name()}
            found.append(GpuUser(pid=each.pid, memory_mb=each.usedGpuMemory and each.usedGpuMemory >> 20, **who))
    return found
