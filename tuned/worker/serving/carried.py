"""Running a build through the runtime that it carries, with no TVM installed. c/tunedeck.cc has these calls."""

import ctypes
import json
import math
import os
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .dlpack import Located
from .private_copy import PrivateCopy

CARRIED_LIST = "runtime/libraries.txt"  # each line has a checksum and a file's name
_Read = TypeVar("_Read")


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


class _Description(ctypes.Structure):
    _fields_ = (("inputs", _Tensors), ("outputs", _Tensors), ("manifest", ctypes.c_char_p))


class CarriedRuntime:
    def __init__(self, folder: Path, manifest: Mapping[str, Any], threads: int | None = None, concurrency: int = 1):
        self._input_count = len(manifest["inputs"])
        self._described = [(each["name"].encode(), each["dtype"].encode()) for each in manifest["inputs"]]
        self._faults = {check["error"] for check in manifest["shapes"][0].get("checks", ())}
        words = (folder / CARRIED_LIST).read_text().split()
        checksums = dict(zip(words[1::2], words[::2], strict=False))
        copy = PrivateCopy(folder / "runtime/libtunedeck.so", checksums.get("libtunedeck.so", "none"))
        self._calls = ctypes.CDLL(copy.path)
        self._calls.tunedeck_load_with.restype = ctypes.c_void_p
        self._calls.tunedeck_describe.restype = ctypes.POINTER(_Description)
        self._calls.tunedeck_run.restype = ctypes.POINTER(_Tensors)
        self._calls.tunedeck_run_shape.restype = ctypes.POINTER(_Tensors)
        self._calls.tunedeck_launch.restype = ctypes.POINTER(_Tensors)
        self._calls.tunedeck_input_address.restype = ctypes.c_void_p
        self._calls.tunedeck_last_error.restype = ctypes.c_char_p
        options = (ctypes.c_int * 2)(threads or 0, concurrency)
        self._model = ctypes.c_void_p(self._calls.tunedeck_load_with(os.fsencode(folder), options))
        weakref.finalize(self, _unload, self._calls, self._model, copy).atexit = False
        if not self._model:
            raise OSError(os.fsdecode(self._calls.tunedeck_last_error()))
        if json.loads(self._calls.tunedeck_describe(self._model).contents.manifest) != manifest:
            raise OSError(f"The build in {folder} was replaced while it was being loaded.")

    def run(self, shape: int, arrays: list[np.ndarray]) -> list[np.ndarray]:
        """The arrays must be dense, and have exactly that shape."""
        addresses = (ctypes.c_void_p * self._input_count)(*(array.ctypes.data for array in arrays))
        return self._read(self._calls.tunedeck_run_shape(self._model, shape, addresses), _copied)

    def run_open(self, arrays: list[np.ndarray]) -> list[np.ndarray]:
        """The library reads the flags of the model's checks itself."""
        dense = [np.asarray(array, order="C") for array in arrays]
        tensors = (_Tensor * self._input_count)()
        for at, (described, array) in enumerate(zip(self._described, dense, strict=True)):
            shape = (ctypes.c_int64 * array.ndim)(*array.shape)
            tensors[at] = _Tensor(*described, array.ndim, shape, array.ctypes.data)
        return self._read(self._calls.tunedeck_run(self._model, tensors, self._input_count), _copied)

    def input_addresses(self, shape: int) -> list[int | None]:
        return [self._calls.tunedeck_input_address(self._model, shape, at) for at in range(self._input_count)]

    def launch(self, shape: int) -> list[Located]:
        return self._read(self._calls.tunedeck_launch(self._model, shape), _on_gpu)

    def _read(self, outputs: Any, read: Callable[[_Tensor], _Read]) -> list[_Read]:
        if not outputs:
            error = os.fsdecode(self._calls.tunedeck_last_error())
            raise (ValueError if error in self._faults else RuntimeError)(error)
        try:
            return [read(tensor) for tensor in outputs.contents.items[: outputs.contents.count]]
        finally:
            self._calls.tunedeck_free_outputs(outputs)


def _unload(calls: ctypes.CDLL, model: ctypes.c_void_p, copy: PrivateCopy) -> None:
    calls.tunedeck_free(model)
    ctypes.CDLL(None).dlclose(ctypes.c_void_p(calls._handle))
    copy.close()


def _on_gpu(tensor: _Tensor) -> Located:
    return Located(tensor.data or 0, tuple(tensor.shape[: tensor.rank]), tensor.dtype.decode())


def _copied(tensor: _Tensor) -> np.ndarray:
    array = np.empty(shape := tensor.shape[: tensor.rank], tensor.dtype.decode())
    ctypes.memmove(array.ctypes.data, tensor.data, math.prod(shape) * array.itemsize)
    return array
