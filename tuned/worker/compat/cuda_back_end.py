"""Giving TVM its CUDA back end. For the managed TVM 0.19 that is the plug-in of processes/cuda_plugin.py."""

import contextlib
import functools
import sys
from pathlib import Path
from typing import Any

from .. import cuda_driver
from ..run_library import find_plugin, load_cuda_back_end
from . import relay_cuda_fixes


def plugin() -> Path | None:
    return find_plugin(Path(sys.prefix))


def add_to(tvm: Any) -> None:
    if hasattr(tvm.runtime, "tensor"):
        if not tvm.runtime.enabled("cuda") and cuda_driver.cuda_version():
            with contextlib.suppress(OSError):  # only a CUDA job minds, and cuda_checks.py tells it why
                load_cuda_back_end(tvm, Path(sys.prefix))
        return
    if plugin():
        load_cuda_back_end(tvm, Path(sys.prefix))
        tvm.register_func("target.build.cuda", functools.partial(build, tvm))
    if tvm.get_global_func("target.build.cuda", allow_missing=True):
        relay_cuda_fixes.hide_gpus(tvm)
        relay_cuda_fixes.read_any_architecture(tvm)


def build(tvm: Any, module: Any, target: Any) -> Any:
    """The steps of TVM's own `BuildCUDA`."""
    names, kernels = zip(*module.functions.items(), strict=True)
    source = tvm.get_global_func("tunedeck.cuda.generate")(list(names), list(kernels))
    if rewrite := tvm.get_global_func("tvm_callback_cuda_postproc", allow_missing=True):
        source = rewrite(source, target)
    with target:
        binary = tvm.get_global_func("tvm_callback_cuda_compile")(source, target)
    return tvm.get_global_func("tunedeck.cuda.wrap")(binary, module, source)
