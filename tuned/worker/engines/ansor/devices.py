"""What Ansor needs to know of a device."""

from typing import Any

from tvm import auto_scheduler

_GPU_LIMITS = ("max_shared_memory_per_block", "max_threads_per_block", "thread_warp_size")


def hardware(target: Any) -> Any:
    """Left to itself, Ansor asks a GPU of this machine for its limits."""
    if target.kind.name == "llvm":
        return auto_scheduler.HardwareParams(num_cores=int(target.attrs["num-cores"]), target=target)
    shared, threads, warp = (int(target.attrs[name]) for name in _GPU_LIMITS)
    return auto_scheduler.HardwareParams(-1, 16, 64, shared, 2**31 - 1, threads, max(1, warp // 4), warp)
