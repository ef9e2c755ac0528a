"""The compiler's back ends that a job uses."""

import importlib.metadata
import os
import sys
from pathlib import Path
from typing import Any

from ...compiler.backends.base import Backend
from ...compiler.backends.cpu.backend import CpuBackend
from ...compiler.backends.triton import cubins
from ...compiler.backends.triton.backend import TritonBackend
from ...compiler.backends.triton.gpu import gpu_of
from ...compiler.backends.vendor.backend import LibraryBackend
from ...compiler.backends.vendor.cublas import CublasBackend
from ...compiler.backends.vendor.cudnn import CudnnBackend
from ...wire.errors import Refusal
from .. import cuda_driver
from ..compat import triton_import
from ..compat.tvm_import import import_tvm, is_relay_tvm
from ..run_library import load_cuda_back_end
from ..setup import Setup
from . import targets, vendor_libraries
from .cuda import callback
from .linking import load_stub

_OF_LIBRARIES: dict[str, type[LibraryBackend[Any]]] = {"cublas": CublasBackend, "cudnn": CudnnBackend}
_STUB = 'extern "C" int cuDriverGetVersion(int*) { return 34; }'  # CUDA's code for "this is only a stub"


def of_job(setup: Setup) -> list[Backend[Any]]:
    """The first has designs for every layer, and decides how the graph is cut. Any others compete with it."""
    narrows = not setup.way.keeps_float32
    if not setup.on_gpu:
        return [CpuBackend(targets.cpu(setup.target), narrows)]
    if not setup.has_layers:
        return []
    if why := why_no_triton():
        raise Refusal(f"The job's kernels need Triton, but {why}")
    triton = TritonBackend(gpu_of(targets.arch_of(setup.target)), narrows)
    asked = [library for library in setup.libraries if library not in setup.subgraph_libraries]
    for library in asked:
        vendor_libraries.load(library["name"])  # a process that only compiles can do without
        vendor_libraries.share_plans(library["name"])
    return [triton, *(_OF_LIBRARIES[each["name"]](triton, each["mode"] == "offload") for each in asked)]


def not_asked_for(setup: Setup) -> list[LibraryBackend[Any]]:
    """The back ends of the libraries that are installed, and that the job could have had."""
    triton = next(iter(of_job(setup)), None)
    if not isinstance(triton, TritonBackend):
        return []
    asked = {library["name"] for library in setup.libraries}
    return [kind(triton) for name, kind in _OF_LIBRARIES.items() if name not in asked and vendor_libraries.load(name)]


def why_no_triton() -> str | None:
    """Gives why this runtime cannot make Triton's kernels, and the fix. If it can, it is ready to from now on."""
    fix = "Run `pip install 'tunedeck[cuda]'`, and then `tunedeck daemon restart`."
    import_tvm()  # which may borrow Triton
    try:
        version = importlib.metadata.version("triton")
    except importlib.metadata.PackageNotFoundError:
        if lent := triton_import.lent():
            install = f"{sys.executable} -m pip install triton=={lent.version}"
            return f"Tunedeck's Triton is for another version of Python than this runtime's. Run `{install}`."
        return f"Triton is not installed. {fix}"
    if not cubins.OLDEST_TRITON <= tuple(map(int, version.split(".")[:2])) < cubins.TOO_NEW_TRITON:
        return f"Triton {version} is not one that Tunedeck supports. {fix}"
    try:
        _load_cuda_back_end()
    except OSError as error:
        return f"TVM cannot load its CUDA back end ({error}). {fix}"
    return None


def _load_cuda_back_end() -> None:
    """TVM 0.27 can wrap a cubin only with that, which links with the driver. A machine without one gets a stub."""
    tvm = import_tvm()
    if is_relay_tvm() or tvm.runtime.enabled("cuda"):  # the plug-in of TVM 0.19 loads without a driver
        return
    if not cuda_driver.cuda_version():
        load_stub(_STUB, "libcuda.so.1")
        os.environ[callback.KEEP_SOURCE] = "1"  # TVM's own kernels stay so, as a board's CUDA may be older than ours
    load_cuda_back_end(tvm, Path(sys.prefix))
