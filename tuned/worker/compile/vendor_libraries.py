"""cuBLASLt and cuDNN in this runtime, and their shims as object code."""

import functools
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...compiler.backends.vendor import shims
from ...compiler.backends.vendor.libraries import LIBRARIES
from ..compat.tvm_import import import_tvm, is_relay_tvm
from ..run_library import load_nvidia_library
from . import targets
from .cuda import toolkits
from .linking import load_stub, usual_compiler


@functools.cache
def load(name: str) -> bool:
    """Gives whether the library is installed. If so, the shims in this process and in its forks will find it."""
    return load_nvidia_library(LIBRARIES[name].file, toolkits.lent_folders())


@functools.cache
def share_plans(name: str) -> None:
    """Under TVM 0.19 each candidate would otherwise leave a handle behind whenever it is loaded. See call.h."""
    if is_relay_tvm() and load(name):
        variable = shims.shared_state(name)
        load_stub(f"void* {variable};", f"{variable}.so", os.RTLD_GLOBAL)


def shim_compiler(target: dict[str, Any]) -> Callable[[str], Any] | None:
    """What makes a module of a shim's source. None for another machine, whose own compiler has to get the source."""
    return _compiled if targets.is_local(targets.host_of(target)) else None


def _compiled(source: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "shim.o")).write_bytes(_object_code(source))
        return import_tvm().runtime.load_static_library(str(file), [])


@functools.cache
def _object_code(source: str) -> bytes:
    """It takes a second, which each candidate would otherwise spend again."""
    includes = [f"-I{folder}" for folder in _tvm_headers()]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "shim.o")
        command = [usual_compiler(), "-std=c++17", "-O1", "-fPIC", *includes, "-c", "-o", str(file), "-x", "c++", "-"]
        subprocess.run(command, input=source, text=True, check=True)
        return file.read_bytes()


def _tvm_headers() -> list[str]:
    if is_relay_tvm():
        return list(import_tvm()._ffi.libinfo.find_include_path())
    from tvm_ffi import libinfo

    return [libinfo.find_include_path(), libinfo.find_dlpack_include_path()]
