"""Whether CUDA works for a job, found out before it spends a trial."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..errors import Refusal
from ..places import Place
from ..run_library import WHEEL_CUDA, cuda_major_of
from ..small_kernels import gather
from ..tvm_import import import_tvm, is_relay_tvm
from . import back_end, compilers, driver
from .compilers import Compiler

_OLDEST_DRIVER = 580  # that runs WHEEL_CUDA
_FAR_OUTSIDE = 1 << 44  # elements past the start of any buffer


def check_compiler(target: dict[str, Any], wanted: str | None, has_gpu: bool, remote: bool) -> Compiler | None:
    """None if nothing has to compile here: for a dry run with no GPU, or where TVM leaves that to the server."""
    if has_gpu:
        return compilers.first_that_works(target, wanted, _require_driver())
    compiles_here = remote and (is_relay_tvm() or import_tvm().runtime.enabled("cuda"))
    if compiles_here or (not remote and (wanted or compilers.candidates(None))):
        return compilers.first_that_works(target, wanted, None)
    return None


def run_on(gpu: str, target: dict[str, Any], wanted: str | None) -> Compiler:
    """The first compiler whose kernel gives the right answer there. This process then holds a context."""
    os.environ["CUDA_VISIBLE_DEVICES"] = gpu

    def run() -> None:
        if (found := _gathered(target, [3, 0])) != [13, 10]:
            raise ValueError(f"a kernel that should give [13, 10] gave {found}")

    return compilers.first_that_works(target, wanted, _require_driver(), run)


def fault_on(gpu: str, target: dict[str, Any], stored: dict[str, str] | None) -> None:
    """Run a kernel that reads far outside its memory, which should raise."""
    os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    compilers.resume(stored, target, None)
    _gathered(target, [_FAR_OUTSIDE, 0])


def _gathered(target: dict[str, Any], indices: list[int]) -> list[float]:
    place = Place("cuda")
    with TemporaryDirectory() as folder:
        gather(target).export_library(path := f"{folder}/trial.so")
        arrays = np.arange(10, 14, dtype="float32"), np.array(indices, "int64"), np.zeros(2, "float32")
        tensors = [place.tensor(array) for array in arrays]
        place.load(Path(path))["gather"](*tensors)
        return [float(value) for value in tensors[-1].numpy()]


def _require_driver() -> int:
    """The major version of its CUDA."""
    if not (version := driver.cuda_version()):
        raise Refusal(
            "NVML lists a GPU, but the driver's libcuda.so.1 cannot be loaded. Check the daemon's LD_LIBRARY_PATH; "
            "a container needs the capability `compute`."
        )
    has = "The NVIDIA driver is too old: it runs CUDA {}.{}".format(*version)
    if (plugin := back_end.plugin()) and version[0] < (needed := cuda_major_of(plugin)):
        raise Refusal(
            f"{has}, and this runtime was installed for CUDA {needed}. Run `tunedeck runtime install tvm-0.19-cuda`."
        )
    if version[0] < WHEEL_CUDA and _is_the_wheel():
        raise Refusal(
            f"{has}, and MetaSchedule's TVM needs CUDA {WHEEL_CUDA}. Install driver {_OLDEST_DRIVER} or later, "
            "or use --engine ansor or autotvm, which run on CUDA 12."
        )
    if not (is_relay_tvm() or import_tvm().runtime.enabled("cuda")):
        raise Refusal(
            f"This runtime's TVM was built without CUDA, or cannot load libcudart.so.{WHEEL_CUDA}. Run `pip install "
            "'tunedeck[cuda]'`, or name a toolkit with CUDA_PATH. Then run `tunedeck daemon restart`."
        )
    return version[0]


def _is_the_wheel() -> bool:
    """Someone's own build of TVM may be linked with another CUDA."""
    library = Path(import_tvm().__file__).parent / "lib/libtvm_runtime_cuda.so"
    return library.exists() and b"libcudart.so.%d" % WHEEL_CUDA in library.read_bytes()
