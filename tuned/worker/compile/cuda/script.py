"""The lines that give a stand-alone script the CUDA back end and the compiler that this process has."""

import inspect
import os
import shutil
from pathlib import Path

from ... import run_library
from ...compat import cuda_back_end, relay_cuda_fixes

_VARIABLES = ("CUDA_PATH", "TVM_CUDA_COMPILE_MODE", "TVM_CUDA_NVRTC_EXTRA_OPTS")
_LOAD = """
os.environ.update({variables!r})
os.environ["PATH"] += os.pathsep + {compilers!r}
if not tvm.runtime.enabled("cuda"):
    import pathlib

    exec({loader!r}, loader := {{"__name__": "loader"}})
    loader["load_cuda_back_end"](tvm, pathlib.Path({plugins!r}))
"""
_REGISTER = """
import functools
import re
from typing import Any

import tvm.contrib.nvcc


{functions}

tvm.register_func("target.build.cuda", functools.partial(build, tvm))
tvm.register_func("tvm_callback_cuda_postproc", lambda source, _: without_clashes(source))
"""


def preamble() -> str:
    plugin, nvcc = cuda_back_end.plugin(), shutil.which("nvcc")
    text = _LOAD.format(
        variables={name: os.environ[name] for name in _VARIABLES if name in os.environ},
        compilers=str(Path(nvcc).parent) if nvcc else "/usr/local/cuda/bin",
        loader=inspect.getsource(run_library),
        plugins=str(plugin.parent) if plugin else ".",
    )
    functions = f"{inspect.getsource(cuda_back_end.build)}\n\n{inspect.getsource(relay_cuda_fixes.without_clashes)}"
    return text + (_REGISTER.format(functions=functions) if plugin else "")
