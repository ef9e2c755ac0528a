"""Compiling cuda_plugin.cc against the managed runtime's wheel."""

import base64
import hashlib
import importlib.metadata
import os
import subprocess
from pathlib import Path

from protocol.errors import TunedeckError

from ..worker.compile.cuda.toolkits import Toolkit

SOURCE = Path(__file__).with_suffix(".cc")
WHEEL, VERSION = "xtc-tvm-python-bindings", "0.19.0.12"  # whose code generator the source declares
LACKING_HEADERS = Path(__file__).parents[1] / "worker/compat/include"
_INCLUDES = ("include", "src", "3rdparty/dlpack/include", "3rdparty/dmlc-core/include")
_OPTIONS = (
    *("-std=c++17", "-O1", "-w", "-shared", "-fPIC", "-DNDEBUG", "-DDMLC_USE_LOGGING_LIBRARY=<tvm/runtime/logging.h>"),
    "-Wl,-Bsymbolic-functions",  # libtvm.so has a CUDAModuleCreate too, which only says that CUDA is not enabled
    "-Wl,-z,lazy",  # so that it loads, and compiles kernels, where there is no driver
    "-Wl,--enable-new-dtags",  # LD_LIBRARY_PATH goes before the toolkit's folder
)


def check_wheel(packages: Path) -> None:
    """With any other libtvm.so, the plug-in's declarations could corrupt memory."""
    found = next(iter(importlib.metadata.distributions(name=WHEEL, path=[str(packages)])), None)
    listed = [file.hash.value for file in found.files or () if file.hash and file.name == "libtvm.so"] if found else []
    with (packages / "tvm/libtvm.so").open("rb") as library:
        digest = base64.urlsafe_b64encode(hashlib.file_digest(library, "sha256").digest()).decode().rstrip("=")
    if not found or found.version != VERSION or digest not in listed:
        raise TunedeckError(
            f"The TVM in {packages} is not that of {WHEEL} {VERSION}, the only one that the CUDA plug-in fits. "
            f"Delete {packages.parents[2]}, and run this again."
        )


def make(tvm: Path, toolkit: Toolkit, major: int, folder: Path) -> None:
    runtime = toolkit.library(f"libcudart.so.{major}")
    assert runtime
    includes = [f"-I{each}" for each in (LACKING_HEADERS, *toolkit.includes, *(tvm / part for part in _INCLUDES))]
    links = [f"-L{tvm}", "-ltvm", str(runtime), "-Xlinker", f"-rpath={runtime.parent}"]
    command = [os.environ.get("CXX") or "g++", *_OPTIONS, *includes, str(SOURCE), *links]
    command += ["-o", str(folder / f"tvm-cuda{major}.so")]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise TunedeckError(
            f"{command[0]} cannot compile the CUDA plug-in, so the runtime is not installed. It needs C++17; "
            f"CXX names another compiler.\n{done.stderr[-1500:]}"
        )
