"""Laying a weight out as a CPU's kernel reads it."""

import math
from dataclasses import dataclass

import numpy as np

from ...ir.sizes import BYTES, Argument, ceil_div
from ..base import Packing, padded

# The matrices G of Lavin and Gray's F(2, 3) and F(4, 3). writers/winograd.py has the other two of each.
_WINOGRAD = {
    2: np.array([[2, 0, 0], [1, 1, 1], [1, -1, 1], [0, 0, 2]]) / 2,
    4: np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24,
}


@dataclass(frozen=True)
class BytePanels(Packing):
    """Of a weight in blocks. With 4 bits, a byte has two terms of one column, and the earlier in its lower half."""

    bits: int
    groups: int
    width: int  # of a panel

    def argument(self, plain: Argument) -> Argument:
        """It is declared as float32, as `Panels` are."""
        *terms, columns = plain[0]
        panels = self.groups * ceil_div(columns // self.groups, self.width)
        return (panels, ceil_div(math.prod(terms) * self.bits, 8), self.width // 4), "float32"

    def packed(self, weight: np.ndarray) -> np.ndarray:
        shape, _ = self.argument((weight.shape, weight.dtype.name))
        weight = weight.reshape(-1, self.groups, weight.shape[-1] // self.groups)
        if self.bits == 4:
            weight = padded(weight, 0, 2)
            weight = weight[0::2] & 15 | weight[1::2] << 4
        weight = padded(weight, 2, self.width).reshape(len(weight), -1, self.width)
        return np.ascontiguousarray(weight.transpose(1, 0, 2)).view("float32").reshape(shape)


@dataclass(frozen=True)
class Panels(Packing):
    elements: str
    per_word: int
    groups: int
    runs: int
    words: int  # in a run
    width: int  # of a panel
    winograd: int = 0

    def argument(self, plain: Argument) -> Argument:
        """Whatever its elements, a packed weight is declared as float32, so that it is timed as cold as any other."""
        panels = self.groups * ceil_div(plain[0][-1] // self.groups, self.width)
        words = self.width * self.per_word * BYTES[self.elements] // 4
        return (panels, self.runs * self.words, words), "float32"

    def packed(self, weight: np.ndarray) -> np.ndarray:
        """From [down, across, channel, column] to [panel, run, word, column of the panel, element of the word]."""
        shape, _ = self.argument((weight.shape, weight.dtype.name))
        if self.winograd:
            matrix = _WINOGRAD[self.winograd]
            weight = np.tensordot(np.kron(matrix, matrix), weight.reshape(9, *weight.shape[2:]), 1)[None].astype(
                "float32"
            )
        if self.elements == "bfloat16":
            bits = np.ascontiguousarray(weight).view("uint32")
            weight = ((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16).astype("uint16")
        weight = padded(weight, 2, self.per_word)
        weight = weight.reshape(self.runs, -1, self.per_word, self.groups, weight.shape[-1] // self.groups)
        weight = padded(padded(weight, 1, self.words), 4, self.width)
        weight = weight.reshape(self.runs * self.words, self.per_word, -1, self.width)
        return np.ascontiguousarray(weight.transpose(2, 0, 3, 1)).reshape(-1).view("float32").reshape(shape)
