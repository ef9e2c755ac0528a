"""The libraries that a job can name, and what each needs."""

import importlib
from collections.abc import Callable
from typing import Any

from ....wire.errors import Refusal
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


def require(library: dict[str, Any], graphs: str, target: dict[str, Any], remote: bool) -> None:
    from ...compat.tvm_import import import_tvm
    from . import openblas

    partitioner(library, graphs)
    if (name := library["name"]) not in LIBRARIES:
        return
    kind, option = LIBRARIES[name]
    if kind != target["kind"]:
        raise Refusal(f"{name} is for {kind} targets, not {target['kind']}. Remove it from the libraries.")
    if name == "openblas" and not remote:
        openblas.require()
    needed = _RELAY_NEEDS.get(name, f"relay.ext.{name}") if graphs == "relay" else f"relax.ext.{name}"
    if option and import_tvm().get_global_func(needed, allow_missing=True) is None:
        raise Refusal(
            f"This runtime's TVM was built without {name}. Build TVM with {option}, add that with "
            "`tunedeck runtime add NAME --python PATH`, and submit with --runtime NAME."
        )
