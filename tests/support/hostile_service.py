"""Sends a build the requests that are pickled on its standard input, and pickles each one's outputs or error.

Its arguments are the build's folder, and `python` or `c`. Arrays travel as a type, a shape and bytes.
"""

import ctypes
import math
import pickle
import runpy
import sys

import numpy as np


def spoiled(inputs, defect, name):
    value = inputs.pop(name)
    changes = {
        "name": {f"{name}?": value},
        "missing": {},
        "dtype": {name: np.zeros(value.shape, "float64")},
        "rank": {name: value[None]},
        "size": {name: np.stack([value] * 2, -1) if not value.ndim else np.concatenate([value[None]] * 9, -1)[0]},
        "empty": {name: np.zeros((0, *value.shape), value.dtype)},
    }
    if defect == "size" and value.ndim == 1:  # a longer batch alone might be split
        changes["size"] = {name: np.zeros((2, 3, 4), value.dtype)}
    return inputs | changes.get(defect, {name: value})


def from_python(folder):
    model = runpy.run_path(f"{folder}/run.py")["load"](folder)

    def answer(inputs, null, name):
        try:
            return {
                k: (v.dtype.name, v.shape, v.tobytes())
                for k, v in model(inputs | ({name: None} if null else {})).items()
            }
        except (TypeError, ValueError) as error:
            return f"{type(error).__name__}: {error}"

    return answer


def from_c(folder):
    loader = runpy.run_path(f"{folder}/run.py")  # only for its declarations of tunedeck.h's structs
    tensor_type = loader["_Tensor"]
    calls = ctypes.CDLL(f"{folder}/runtime/libtunedeck.so")
    calls.tunedeck_load.restype = ctypes.c_void_p
    calls.tunedeck_run.restype = ctypes.POINTER(loader["_Tensors"])
    calls.tunedeck_last_error.restype = ctypes.c_char_p
    model = ctypes.c_void_p(calls.tunedeck_load(folder.encode()))
    assert model, calls.tunedeck_last_error()
    assert not (calls.tunedeck_run(None, None, 0) or calls.tunedeck_run(model, None, 3))

    def read(tensor):
        shape = tensor.shape[: tensor.rank]
        dtype = np.dtype(tensor.dtype.decode())
        return dtype.name, shape, ctypes.string_at(tensor.data, math.prod(shape) * dtype.itemsize)

    def answer(inputs, null, name):
        tensors = (tensor_type * len(inputs))()
        for tensor, (key, value) in zip(tensors, inputs.items(), strict=True):
            tensor.name = key.encode()
            tensor.dtype = value.dtype.name.encode()
            tensor.rank = value.ndim
            tensor.shape = (ctypes.c_int64 * value.ndim)(*value.shape)
            tensor.data = value.ctypes.data
            if null and key == name:
                tensor.rank = tensor.rank or (null == "shape")
                setattr(tensor, null, None)
                calls.tunedeck_bytes(ctypes.byref(tensor))
        if not (outputs := calls.tunedeck_run(model, tensors, len(inputs))):
            return calls.tunedeck_last_error().decode()
        found = {each.name.decode(): read(each) for each in outputs.contents.items[: outputs.contents.count]}
        calls.tunedeck_free_outputs(outputs)
        return found

    return answer


def main(folder, language):
    answer = {"python": from_python, "c": from_c}[language](folder)
    answers = []
    for plain, trouble in pickle.load(sys.stdin.buffer):
        inputs = {
            name: np.frombuffer(data, dtype).reshape(shape).copy() for name, (dtype, shape, data) in plain.items()
        }
        defect, name = trouble or ("", None)
        answers.append(answer(spoiled(inputs, defect, name) if defect else inputs, defect.partition("null ")[2], name))
    pickle.dump(answers, sys.stdout.buffer)


main(*sys.argv[1:])
