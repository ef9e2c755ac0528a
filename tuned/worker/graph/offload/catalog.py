"""The libraries that a job can name, and what each needs."""

import importlib
from collections.abc import Callable
from typing import Any

from ....compiler.backends.vendor import libraries as of_layers
from ....wire.errors import Refusal
from ... import cuda_driver
from ...user_code import load_function

# name: (the kind of target that it runs on, the option that builds TVM with it)
LIBRARIES = {
    "openblas": ("llvm", None),
    "cublas": ("cuda", "USE_CUBLAS"),
    "cudnn": ("cuda", "USE_CUDNN"),
    "cutlass": ("cuda", "USE_CUTLASS"),
    "tensorrt": ("cuda", "USE_TENSORRT_CODEGEN and USE_TENSORRT_RUNTIME"),
}
# Relay registers these code generators from Python, whether or not TVM has the functions that they call.
_RELAY_NEEDS = {
    "cublas": "tvm.contrib.cublas.matmul",
    "cudnn": "tvm.contrib.cudnn.conv2d.forward",
    "cutlass": "relay.ext.cutlass.create_c_source_module",
}


def graphs_of(name: str) -> Any:
    """The module that partitions `relax` or `relay`. Both have the same functions."""
    return importlib.import_module(f".{name}_graphs", __package__)


def partitioner(library: dict[str, Any], graphs: str) -> Callable[[Any], Any]:
    """Getting it also registers the code generator, for a library that is not TVM's own."""
    name = library["name"]
    function: Callable[[Any], Any] = (
        graphs_of(graphs).partitioner(name, library["options"])
        if name in LIBRARIES
        else load_function(name, "partition")
    )
    return function


def placed(
    library: dict[str, Any], graphs: str, target: dict[str, Any], remote: bool, has_layers: bool
) -> dict[str, Any]:
    """The library, marked `in_layers` if it is to be offered a GPU's layers and not subgraphs. Raises Refusal."""
    from ...compile import vendor_libraries

    known = of_layers.LIBRARIES.get(name := library["name"])
    driver = None if remote else cuda_driver.cuda_version()
    is_too_old = driver is not None and driver[0] < of_layers.CUDA  # only TVM 0.19 runs on such a one
    if known and has_layers and not is_too_old and (remote or vendor_libraries.load(name)):
        if library["options"]:
            raise Refusal(f"{name} has no options, because its algorithms are searched. Remove them.")
        return library | {"in_layers": True}
    if known and has_layers and not _is_in_tvm(name, graphs):
        if is_too_old:
            raise Refusal(f"{known.title} needs a driver for CUDA {of_layers.CUDA}. Install one, or remove {name}.")
        raise Refusal(
            f"{known.title} is not installed: this runtime finds no {known.file}. Run `pip install 'tunedeck[vendor]'`."
        )
    _require(library, graphs, target, remote)
    return library


def _require(library: dict[str, Any], graphs: str, target: dict[str, Any], remote: bool) -> None:
    from . import openblas

    partitioner(library, graphs)
    if (name := library["name"]) not in LIBRARIES:
        return
    kind, option = LIBRARIES[name]
    if kind != target["kind"]:
        raise Refusal(f"{name} is for {kind} targets, not {target['kind']}. Remove it from the libraries.")
    if name == "openblas" and not remote:
        openblas.require()
    if option and not _is_in_tvm(name, graphs):
        other = " Or use a GPU from sm_80, with Triton and the usual graph settings."
        raise Refusal(
            f"This runtime's TVM was built without {name}. Build TVM with {option}, add that with "
            "`tunedeck runtime add NAME --python PATH`, and submit with --runtime NAME."
            + (other if name in of_layers.LIBRARIES else "")
        )


def _is_in_tvm(name: str, graphs: str) -> bool:
    from ...compat.tvm_import import import_tvm

    needed = _RELAY_NEEDS.get(name, f"relay.ext.{name}") if graphs == "relay" else f"relax.ext.{name}"
    return import_tvm().get_global_func(needed, allow_missing=True) is not None
