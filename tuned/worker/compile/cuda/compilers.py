"""Which of NVIDIA's compilers a job uses, and making TVM use it."""

import contextlib
import ctypes
import functools
import importlib.util
import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....wire.errors import Refusal, describe
from ...compat import relay_cuda_fixes
from ...compat.tvm_import import import_tvm, is_relay_tvm
from . import nvrtc, toolkits
from .toolkits import Toolkit

CALLBACK = "tvm_callback_cuda_compile"
# It has the headers that float16 and tensor cores need, so that a missing one shows before any trial.
_SAMPLE = """#include <cuda_fp16.h>
#include <mma.h>
extern "C" __global__ void sample(float* values) { values[threadIdx.x] = 1; }
"""
_EIGHT_HALVES = """
static inline __device__ uint4 make_uint4(half a, half b, half c, half d, half e, half f, half g, half h) {
  return make_uint4(__pack_half2(a, b), __pack_half2(c, d), __pack_half2(e, f), __pack_half2(g, h));
}
"""
_GET_A_TOOLKIT = (
    "Run `pip install 'tunedeck[cuda]'` for NVIDIA's own packages, or `tunedeck runtime install tvm-0.19-cuda` for "
    "Ansor and AutoTVM, or name a toolkit with CUDA_PATH. Then run `tunedeck daemon restart`."
)
_VARIABLES = ("PATH", "NVCC_APPEND_FLAGS", "TVM_CUDA_COMPILE_MODE", "TVM_CUDA_NVRTC_EXTRA_OPTS")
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

    def use(self) -> None:
        """Every later compile of this process and of its children goes to this compiler."""
        os.environ["CUDA_PATH"], os.environ["TVM_CUDA_COMPILE_MODE"] = str(self.toolkit.root), self.name
        os.environ["NVCC_APPEND_FLAGS"] = f"-w {_GIVEN['NVCC_APPEND_FLAGS']}"  # or warnings bury a trial's error
        if self.toolkit.nvcc:
            os.environ["PATH"] = f"{self.toolkit.nvcc.parent}{os.pathsep}{_GIVEN['PATH']}"
        library = nvrtc.load(self.file) if self.name == "nvrtc" else None
        if is_relay_tvm():
            self._use_in_relay_tvm(library)
        else:
            self._use_in_relax_tvm()

    def _use_in_relay_tvm(self, library: ctypes.CDLL | None) -> None:
        from tvm.contrib import nvcc

        def compiled(source: str, target: Any) -> Any:
            source = relay_cuda_fixes.without_clashes(source)
            if library:
                return nvrtc.compile_cubin(library, source, target.arch, self.toolkit.includes)
            return nvcc.compile_cuda(source, target_format="cubin", arch=str(target.arch))

        import_tvm().register_func(CALLBACK, compiled, override=True)

    def _use_in_relax_tvm(self) -> None:
        from tvm.support import nvcc

        # TVM 0.27 does not look for headers where NVIDIA's packages keep them.
        includes = shlex.join(f"-I{folder}" for folder in self.toolkit.includes)
        os.environ["TVM_CUDA_NVRTC_EXTRA_OPTS"] = f"-w {includes} {_GIVEN['TVM_CUDA_NVRTC_EXTRA_OPTS']}"
        # A build and its twin for a CUDA graph have the same source, which may take minutes to compile.
        compiled = functools.lru_cache(maxsize=2)(nvcc.tvm_callback_cuda_compile)
        import_tvm().register_global_func(
            CALLBACK, lambda source: compiled(_with_half_vectors(str(source))), override=True
        )


def _with_half_vectors(source: str) -> str:
    """TVM 0.27 gathers eight float16 values with a `make_uint4` that takes four, in one tensor-core kernel of eight."""
    return source.replace('extern "C"', f'{_EIGHT_HALVES}extern "C"', 1) if "__pack_half2(const" in source else source


def candidates(wanted: str | None, newest: int | None = None) -> list[Compiler]:
    """NVRTC comes first, because it is the faster. `newest` is the driver's CUDA: it cannot load a later one's code."""
    found = [kit for kit in _toolkits() if not (newest and kit.version and kit.version[0] > newest)]
    usable = [Compiler("nvcc", kit, kit.nvcc) for kit in found if kit.nvcc]
    if is_relay_tvm() or (importlib.util.find_spec("cuda") and importlib.util.find_spec("cuda.bindings")):
        usable = [Compiler("nvrtc", kit, library) for kit in found if (library := _nvrtc_for(kit, found))] + usable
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


def resume(stored: dict[str, str] | None, target: dict[str, Any], newest: int | None) -> None:
    """Use the job's compiler, or another if that one is gone. If none works, each compile says why."""
    for compiler in candidates(stored["name"], newest) if stored else ():
        if compiler.as_stored() == stored:
            compiler.use()
            return
    with contextlib.suppress(Refusal):
        first_that_works(target, None, newest)


def _compile_sample(target: dict[str, Any]) -> None:
    tvm = import_tvm()
    with tvm.target.Target(target) as current:
        tvm.get_global_func(CALLBACK)(*((_SAMPLE, current) if is_relay_tvm() else (_SAMPLE,)))


def _cause(text: str) -> str:
    """A compiler's first error, without the source and the warnings around it."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    errors = [line for line in lines if any(word in line.lower() for word in ("error:", "fatal", "failed"))]
    return next((line for line in errors if not line.endswith(":")), lines[-1])[-250:].rstrip(".")


def _fix(failures: str, arch: str) -> str:
    words = failures.lower()
    if "architecture" in words or "-arch" in words:
        return (
            f"These compilers do not know the architecture {arch}. Correct -arch, or get a toolkit that has it: "
            "CUDA 13 begins at sm_75, and sm_100 and later need CUDA 12.8."
        )
    if "no_binary" in words or "no kernel image" in words:
        return f"The GPU does not run code for {arch}. Leave -arch out, and the GPU's own is used."
    if "no such file" in words or "open source file" in words or "headers" in words:
        return f"A header is missing. {_GET_A_TOOLKIT}"
    if "unsupported gnu version" in words:
        return "This nvcc does not take this g++. Use --cuda-compiler nvrtc."
    return "Check that `nvidia-smi` works for the daemon's user. `tunedeck selftest --target cuda` gives a report."
