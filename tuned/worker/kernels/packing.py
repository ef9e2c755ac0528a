"""Laying a weight out as a constructed kernel reads it. A build does this once."""

import numpy as np

from ...wire.tuning import Argument, Packing
from .design import pieces

# The matrices G of Lavin and Gray's F(2, 3) and F(4, 3). writers/winograd.py has the other two of each.
_WINOGRAD = {
    2: np.array([[2, 0, 0], [1, 1, 1], [1, -1, 1], [0, 0, 2]]) / 2,
    4: np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24,
}
_BYTES = {"float32": 4, "bfloat16": 2, "int8": 1}


def argument(packing: Packing, columns: int) -> Argument:
    """Whatever its elements, a packed weight is declared as float32, so that it is timed as cold as any other."""
    panels = packing.groups * pieces(columns // packing.groups, packing.width)
    words = packing.width * packing.per_word * _BYTES[packing.elements] // 4
    return (panels, packing.runs * packing.words, words), "float32"


def packed(packing: Packing, weight: np.ndarray) -> np.ndarray:
    """From [down, across, channel, column] to [panel, run, word, column of the panel, element of the word]."""
    shape, _ = argument(packing, weight.shape[-1])
    if packing.winograd:
        matrix = _WINOGRAD[packing.winograd]
        weight = np.tensordot(np.kron(matrix, matrix), weight.reshape(9, *weight.shape[2:]), 1)[None].astype("float32")
    if packing.elements == "bfloat16":
        bits = np.ascontiguousarray(weight).view("uint32")
        weight = ((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16).astype("uint16")
    weight = _padded(weight, 2, packing.per_word)
    weight = weight.reshape(packing.runs, -1, packing.per_word, packing.groups, weight.shape[-1] // packing.groups)
    weight = _padded(_padded(weight, 1, packing.words), 4, packing.width)
    weight = weight.reshape(packing.runs * packing.words, packing.per_word, -1, packing.width)
    return np.ascontiguousarray(weight.transpose(2, 0, 3, 1)).reshape(-1).view("float32").reshape(shape)


def _padded(array: np.ndarray, axis: int, multiple: int) -> np.ndarray:
    missing = -array.shape[axis] % multiple
    return np.pad(array, [(0, missing if each == axis else 0) for each in range(array.ndim)]) if missing else array
