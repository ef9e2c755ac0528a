"""Kernels for trying out a compiler, a linker or a device."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..compat.tvm_import import import_tvm, tir
from ..executors.runtime_device import LocalDevice
from ..values import Compiled
from .targets import is_gpu


def gather(target: dict[str, Any]) -> Any:
    """A module whose function `gather` takes four floats, two int64 indices, and room for the two that they pick."""
    tvm = import_tvm()
    values, indices = tvm.te.placeholder((4,), "float32"), tvm.te.placeholder((2,), "int64")
    picked = tvm.te.compute((2,), lambda at: values[indices[at]], name="pick")
    return _built("gather", [values, indices, picked], target)


def sample(target: dict[str, Any]) -> Compiled:
    """A kernel that doubles four floats. Unlike `gather` it needs no int64, which some devices lack."""
    tvm = import_tvm()
    values = tvm.te.placeholder((4,), "float32")
    doubled = tvm.te.compute((4,), lambda at: values[at] * 2, name="doubled")
    return Compiled(_built("sample", [values, doubled], target), "sample", [((4,), "float32")] * 2, False, [])


def _built(name: str, tensors: list[Any], target: dict[str, Any]) -> Any:
    """The last tensor is the result, and has one axis."""
    tvm = import_tvm()
    function = tvm.te.create_prim_func(tensors).with_attr("global_symbol", name)
    if is_gpu(target):
        schedule = getattr(tvm, "s_tir", tir()).Schedule(function)
        block = (getattr(schedule, "get_sblock", None) or schedule.get_block)(tensors[-1].op.name)
        schedule.bind(schedule.get_loops(block)[0], "threadIdx.x")
        (function,) = schedule.mod.functions.values()
    with tvm.target.Target(target) as current:
        return getattr(tvm, "tirx", tvm).build(tvm.IRModule({name: function}), target=current)


def gathered(target: dict[str, Any], indices: list[int]) -> list[float]:
    """Compile, link, load and run it in this process, on the values 10 to 13."""
    place = LocalDevice(target["kind"])
    with TemporaryDirectory() as folder:
        gather(target).export_library(path := f"{folder}/trial.so")
        arrays = np.arange(10, 14, dtype="float32"), np.array(indices, "int64"), np.zeros(2, "float32")
        tensors = [place.tensor(array) for array in arrays]
        place.load(Path(path))["gather"](*tensors)
        return [float(value) for value in tensors[-1].numpy()]


def require_right_answer(target: dict[str, Any]) -> None:
    if (found := gathered(target, [3, 0])) != [13, 10]:
        raise ValueError(f"a kernel that should give [13, 10] gave {found}")
