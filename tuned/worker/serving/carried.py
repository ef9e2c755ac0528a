"""Running a build through the runtime that it carries, with no TVM installed. c/tunedeck.h declares these calls."""

import ctypes
import math
import os
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

CARRIED_LIBRARY = "runtime/libtunedeck.so"


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("dtype", ctypes.c_char_p),
        ("rank", ctypes.c_int),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("data", ctypes.c_void_p),
    )


class _Tensors(ctypes.Structure):
    _fields_ = (("count", ctypes.c_int), ("items", ctypes.POINTER(_Tensor)))


class CarriedRuntime:
    def __init__(self, folder: Path, manifest: Mapping[str, Any]) -> None:
        self._inputs, self._calls = manifest["inputs"], ctypes.CDLL(str(folder / CARRIED_LIBRARY))
        self._calls.tunedeck_load.restype = ctypes.c_void_p
        self._calls.tunedeck_run.restype = ctypes.POINTER(_Tensors)
        self._calls.tunedeck_last_error.restype = ctypes.c_char_p
        self._model = ctypes.c_void_p(self._calls.tunedeck_load(os.fsencode(folder)))
        if not self._model:
            raise OSError(os.fsdecode(self._calls.tunedeck_last_error()))
        weakref.finalize(self, self._calls.tunedeck_free, self._model).atexit = False

    def run(self, shape: int, arrays: list[np.ndarray]) -> list[np.ndarray]:
        """The library finds the shape again from the arrays."""
        given = (_Tensor * len(arrays))()
        for tensor, each, array in zip(given, self._inputs, arrays, strict=True):
            tensor.name, tensor.dtype, tensor.rank = each["name"].encode(), each["dtype"].encode(), array.ndim
            tensor.shape, tensor.data = (ctypes.c_int64 * array.ndim)(*array.shape), array.ctypes.data
        if not (outputs := self._calls.tunedeck_run(self._model, given, len(arrays))):
            raise RuntimeError(os.fsdecode(self._calls.tunedeck_last_error()))
        try:
            return [_copied(tensor) for tensor in outputs.contents.items[: outputs.contents.count]]
        finally:
            self._calls.tunedeck_free_outputs(outputs)


def _copied(tensor: _Tensor) -> np.ndarray:
    array = np.empty(shape := tensor.shape[: tensor.rank], tensor.dtype.decode())
    ctypes.memmove(array.ctypes.data, tensor.data, math.prod(shape) * array.itemsize)
    return array
