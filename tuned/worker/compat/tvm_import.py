"""Importing TVM quickly, and the few calls that its versions spell differently."""

import functools
import gc
import importlib
import importlib.util
import sys
import types
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import cuda_back_end, triton_import


@functools.cache
def import_tvm() -> Any:
    """TVM 0.27 imports torch if it can, which triples its import time, so torch is hidden meanwhile."""
    if "tvm" not in sys.modules and _has_relay():
        triton_import.prepare()
    hide = "torch" not in sys.modules
    if hide:
        sys.modules["torch"] = None  # type: ignore[assignment]
    thresholds = gc.get_threshold()
    gc.set_threshold(0)  # collections would take a fifth of the time, and find nothing
    try:
        tvm = importlib.import_module("tvm")
    finally:
        gc.set_threshold(*thresholds)
        if hide:
            del sys.modules["torch"]
    cuda_back_end.add_to(tvm)
    return tvm


def _has_relay() -> bool:
    """As `is_relay_tvm`, without importing TVM."""
    found = importlib.util.find_spec("tvm")
    return bool(found and found.origin and Path(found.origin).with_name("relay").is_dir())


def is_relay_tvm() -> bool:
    """TVM 0.19 rather than 0.27."""
    return not hasattr(import_tvm().runtime, "tensor")


def register_intrinsics(triple: str) -> None:
    """MetaSchedule 0.27 parses every vendor's tensor intrinsics, for 9 s or more. Load one CPU's or GPU kind's."""
    name = "tvm.s_tir.tensor_intrin"
    if name not in sys.modules:
        parent = importlib.import_module("tvm.s_tir")
        package = types.ModuleType(name)
        package.__path__ = [f"{parent.__path__[0]}/tensor_intrin"]
        sys.modules[name] = package
        setattr(parent, "tensor_intrin", package)  # noqa: B010
    families = {"x86": "x86", "aarch64": "arm_cpu", "arm": "arm_cpu", "riscv": "riscv_cpu", "cuda": "cuda"}
    family = next((family for start, family in families.items() if triple.startswith(start)), None)
    if family:
        importlib.import_module(f"{name}.{family}")


def to_tensor(array: np.ndarray, device: Any = None) -> Any:
    tvm = import_tvm()
    return (tvm.runtime.tensor if hasattr(tvm.runtime, "tensor") else tvm.nd.array)(array, device or tvm.cpu())


def view_as_tensor(array: np.ndarray) -> Any:
    """A tensor in the array's own memory."""
    tvm = import_tvm()
    return (tvm.runtime if hasattr(tvm.runtime, "tensor") else tvm.nd).from_dlpack(array)


def tir() -> Any:
    tvm = import_tvm()
    return tvm.tirx if hasattr(tvm, "tirx") else tvm.tir


def node_class(kind: str) -> Any:
    """TVM 0.27 has moved some of a kernel's nodes, such as Call, to `tvm.ir`."""
    return getattr(tir(), kind, None) or getattr(import_tvm().ir, kind, None) or getattr(import_tvm().s_tir, kind)


def type_of(expression: Any) -> str:
    """Such as float32, or float32x8 for a vector."""
    return str(expression.dtype if is_relay_tvm() else getattr(expression.ty, "dtype", ""))


def operator_of(call: Any) -> str:
    """Of a call in a kernel, such as exp."""
    return str(getattr(call.op, "name", "")).rpartition(".")[2]


def with_nodes(statement: Any, changes: Mapping[str, Callable[[Any], Any]]) -> Any:
    """A kernel's statement with each node of these kinds changed, operands first."""
    if is_relay_tvm():
        kinds = [kind if kind == "FloatImm" else f"tir.{kind}" for kind in changes]
        return tir().stmt_functor.ir_transform(statement, None, lambda node: changes[type(node).__name__](node), kinds)
    import tvm_ffi

    return tvm_ffi.structural_map(statement, [(node_class(kind), change) for kind, change in changes.items()])


def nodes_in(root: Any, kinds: Collection[str]) -> list[Any]:
    """The nodes of these kinds in a kernel's statement or expression."""
    found: list[Any] = []
    if is_relay_tvm():
        statement = root if isinstance(root, tir().Stmt) else tir().Evaluate(root)
        tir().stmt_functor.ir_transform(statement, None, found.append, [f"tir.{kind}" for kind in kinds])
        return found
    import tvm_ffi

    tvm_ffi.structural_walk(root, (tuple(map(node_class, kinds)), found.append))
    return found
