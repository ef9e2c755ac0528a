"""Which of NVIDIA's compilers a job uses, and making TVM use it."""

import contextlib
import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....wire.errors import Refusal, describe
from ....wire.foreign_messages import CudaCompiler, CudaDriver
from ...compat.tvm_import import import_tvm, is_relay_tvm
from . import callback, toolkits
from .nvrtc import Nvrtc
from .toolkits import Toolkit

# It has the headers that float16 and tensor cores need, so that a missing one shows before any trial.
_SAMPLE = """#include <cuda_fp16.h>
#include <mma.h>
extern "C" __global__ void sample(float* values) { values[threadIdx.x] = 1; }
"""
_GET_A_TOOLKIT = (
    "Run `pip install 'tunedeck[cuda]'` for NVIDIA's own packages, or `tunedeck runtime install tvm-0.19-cuda` for "
    "Ansor and AutoTVM, or name a toolkit with CUDA_PATH. Then run `tunedeck daemon restart`."
)
_VARIABLES = ("PATH", "NVCC_APPEND_FLAGS", "TVM_CUDA_COMPILE_MODE")
_GIVEN = {name: os.environ.get(name, "") for name in _VARIABLES}
_toolkits = functools.cache(toolkits.find)  # using one changes the variables by which they are found


@dataclass(frozen=True)
class Compiler:
    name: str  # nvrtc or nvcc
    toolkit: Toolkit  # whose headers it uses
    file: Path  # the program or the library

    def __str__(self) -> str:
        version = " of CUDA {}.{}".format(*self.toolkit.version) if self.toolkit.version else ""
        return f"{self.name}{version} in {self.toolkit.root}"

    def as_stored(self) -> dict[str, str]:
        return {"name": self.name, "toolkit": str(self.toolkit.root)}

    @property
    def nvrtc_arguments(self) -> tuple[str, list[str]]:
        return str(self.file), [str(folder) for folder in self.toolkit.includes]

    def use(self) -> None:
        """Every later compile of this process and of its forks goes to this compiler."""
        os.environ["CUDA_PATH"] = str(self.toolkit.root)
        os.environ["NVCC_APPEND_FLAGS"] = f"-w {_GIVEN['NVCC_APPEND_FLAGS']}"  # or warnings bury a trial's error
        if self.toolkit.nvcc:
            os.environ["PATH"] = f"{self.toolkit.nvcc.parent}{os.pathsep}{_GIVEN['PATH']}"
        callback.register(import_tvm(), Nvrtc(*self.nvrtc_arguments).cubin if self.name == "nvrtc" else None)


def candidates(wanted: str | None, newest: int | None = None) -> list[Compiler]:
    """NVRTC comes first, because it is the faster. `newest` is the driver's CUDA: it cannot load a later one's code."""
    found = [kit for kit in _toolkits() if not (newest and kit.version and kit.version[0] > newest)]
    usable = [Compiler("nvrtc", kit, library) for kit in found if (library := _nvrtc_for(kit, found))]
    usable += [Compiler("nvcc", kit, kit.nvcc) for kit in found if kit.nvcc]
    wanted = wanted or _GIVEN["TVM_CUDA_COMPILE_MODE"].lower()
    return [compiler for compiler in usable if wanted in ("", compiler.name)]


def _nvrtc_for(toolkit: Toolkit, others: list[Toolkit]) -> Path | None:
    """Its own, or that of another toolkit of its version, such as the one that torch brings."""
    kin = [toolkit, *(each for each in others if each.version == toolkit.version)] if toolkit.version else []
    return next(filter(None, (each.library("libnvrtc.so.[0-9][0-9]") for each in kin)), None)


def first_that_works(
    target: dict[str, Any], wanted: str | None, newest: int | None, run: Callable[[], None] = lambda: None
) -> Compiler:
    """The compiler that is then in use. It has compiled for the target, and `run` did not raise under it."""
    tried, failures = candidates(wanted, newest), []
    for compiler in tried:
        try:
            compiler.use()
            _compile_sample(target)
            run()
        except Exception as error:
            failures.append(_cause(describe(error)))
        else:
            return compiler
    if not tried:
        which = wanted or _GIVEN["TVM_CUDA_COMPILE_MODE"] or "CUDA compiler"
        for_driver = f" for this driver's CUDA {newest}" if newest else ""
        raise Refusal(f"There is no {which}{for_driver} here. {_GET_A_TOOLKIT}")
    reasons = " ".join(f"With {compiler}: {failure}." for compiler, failure in zip(tried, failures, strict=True))
    raise Refusal(f"No CUDA kernel works for {target['arch']}. {reasons} {_fix(' '.join(failures), target['arch'])}")


def resume(stored: dict[str, str] | None, target: dict[str, Any], newest: int | None) -> Compiler | None:
    """Use the job's compiler, or another if that one is gone. If none works, each compile says why."""
    for compiler in candidates(stored["name"], newest) if stored else ():
        if compiler.as_stored() == stored:
            compiler.use()
            return compiler
    with contextlib.suppress(Refusal):
        return first_that_works(target, None, newest)
    return None


def _compile_sample(target: dict[str, Any]) -> None:
    tvm = import_tvm()
    with tvm.target.Target(target) as current:
        tvm.get_global_func(callback.NAME)(*((_SAMPLE, current) if is_relay_tvm() else (_SAMPLE,)))


def _cause(text: str) -> str:
    """A compiler's first error, without the source and the warnings around it."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    errors = [line for line in lines if any(word in line.lower() for word in ("error:", "fatal", "failed"))]
    return next((line for line in errors if not line.endswith(":")), lines[-1])[-250:].rstrip(".")


def _fix(failures: str, arch: str) -> str:
    if CudaCompiler.UNKNOWN_ARCHITECTURE.is_in(failures):
        return (
            f"These compilers do not know the architecture {arch}. Correct -arch, or get a toolkit that has it: "
            "CUDA 13 begins at sm_75, and sm_100 and later need CUDA 12.8."
        )
    if CudaDriver.OTHER_ARCHITECTURE.is_in(failures):
        return f"The GPU does not run code for {arch}. Leave -arch out, and the GPU's own is used."
    if CudaCompiler.MISSING_HEADER.is_in(failures):
        return f"A header is missing. {_GET_A_TOOLKIT}"
    if CudaCompiler.UNSUPPORTED_HOST_COMPILER.is_in(failures):
        return "This nvcc does not take this g++. Use --cuda-compiler nvrtc."
    return "Check that `nvidia-smi` works for the daemon's user. `tunedeck selftest --target cuda` gives a report."
