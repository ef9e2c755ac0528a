"""Compiling TVM 0.19's CUDA source with NVRTC. TVM does that only if it was itself compiled with CUDA."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

# The generated source expects what nvcc includes by itself.
_PREAMBLE = """
typedef signed char int8_t; typedef short int16_t; typedef int int32_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned int uint32_t;
"""


def load(library: Path) -> ctypes.CDLL:
    """NVRTC opens its builtins by name, and NVIDIA's packages are not on the library path."""
    for builtins in sorted(library.parent.glob("libnvrtc-builtins.so.*"))[:1]:
        ctypes.CDLL(str(builtins))
    return ctypes.CDLL(str(library))


def compile_cubin(nvrtc: ctypes.CDLL, source: str, arch: str, includes: Sequence[Path]) -> bytearray:
    program = ctypes.c_void_p()

    def fetched(what: str) -> bytes:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{what}")(program, buffer)
        return buffer.raw

    words = [f"--gpu-architecture={arch}", "-default-device", "-w", *(f"-I{folder}" for folder in includes)]
    options = (ctypes.c_char_p * len(words))(*(word.encode() for word in words))
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), (_PREAMBLE + source).encode(), b"kernels.cu", 0, None, None)
    try:
        if nvrtc.nvrtcCompileProgram(program, len(words), options):
            raise RuntimeError("Compilation error:\n" + fetched("ProgramLog").rstrip(b"\0").decode(errors="replace"))
        return bytearray(fetched("CUBIN"))
    finally:
        nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
