"""Whether a runtime can do CUDA, and with which compiler."""

import importlib.util
import os
import shutil
from collections.abc import Callable

from .errors import Refusal, describe
from .tvm_import import import_tvm

OTHER_RUNTIME = (
    "Build TVM with it (USE_CUDA=ON for CUDA), add that with `tunedeck runtime add NAME --python PATH`, "
    "and submit with --runtime NAME."
)


def choose_compiler() -> None:
    """TVM 0.27 takes NVRTC even if its bindings are missing."""
    if not (importlib.util.find_spec("cuda") and importlib.util.find_spec("cuda.bindings")):
        os.environ.setdefault("TVM_CUDA_COMPILE_MODE", "nvcc")
    if not shutil.which("nvcc"):
        os.environ["PATH"] = f"{os.environ.get('PATH', '')}:{os.environ.get('CUDA_PATH', '/usr/local/cuda')}/bin"


def require(remote: bool, compile_any: Callable[[], object]) -> None:
    if not remote and not import_tvm().runtime.enabled("cuda"):
        raise Refusal(
            "This runtime's TVM cannot run CUDA: it was built without it, or cannot load the driver and the CUDA "
            f"runtime (apache-tvm needs libcudart.so.13 on the library path). {OTHER_RUNTIME}"
        )
    choose_compiler()
    try:
        compile_any()
    except Exception as error:
        reason = " ".join(describe(error).split())[-300:]
        raise Refusal(
            f"This runtime cannot compile for CUDA: {reason}. Install a CUDA toolkit whose nvcc knows the target's "
            "architecture, or cuda-bindings with NVRTC in the runtime."
        ) from error
