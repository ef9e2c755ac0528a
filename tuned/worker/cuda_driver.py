"""The NVIDIA driver's version. Asking does not start CUDA, so the process may still fork."""

import ctypes


def cuda_version() -> tuple[int, int] | None:
    """The newest CUDA that the driver runs, or None if there is no driver."""
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    version = ctypes.c_int()
    if library.cuDriverGetVersion(ctypes.byref(version)):
        return None  # a toolkit's stub of the driver
    return split(version.value)


def split(version: int) -> tuple[int, int]:
    """CUDA writes 12.9 as 12090."""
    return version // 1000, version % 1000 // 10
