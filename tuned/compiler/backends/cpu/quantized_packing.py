"""Quantizing a weight of floats as it is laid out. Each panel carries its own scales."""

import math
from dataclasses import dataclass

import ml_dtypes
import numpy as np

from ...ir.sizes import Argument, ceil_div
from ..base import Packing, padded
from .packing import BytePanels, Panels

BLOCK_TERMS = {4: 32, 8: 64}  # by bits
CLIPPINGS = (1.0, 0.95, 0.9, 0.85)  # of a block's range, of which 4 bits take the one with the least error


def signs(count: int) -> np.ndarray:
    """Of the terms of a group, before it is rotated. Without them, values of one sign would all add up in one term."""
    return np.array([1 - 2 * (0x9E3779B97F4A7C15 >> at & 1) for at in range(count)], "float32")


@dataclass(frozen=True)
class IntegerPanels(Packing):
    """Each has signed bytes, then each column's scale, and then the sum of its weights."""

    panels: Panels
    rotation: int = 0  # the terms in a group that Hadamard's matrix turns

    def argument(self, plain: Argument) -> Argument:
        count, *rest = self.panels.argument(plain)[0]
        return (count, math.prod(rest) + 2 * self.panels.width), "float32"

    def packed(self, weight: np.ndarray) -> np.ndarray:
        if self.rotation:
            matrix = np.ones((1, 1), "float32")
            while len(matrix) < self.rotation:
                matrix = np.block([[matrix, matrix], [matrix, -matrix]])
            turn = matrix * signs(self.rotation) / self.rotation
            weight = (turn @ weight.reshape(-1, self.rotation, weight.shape[-1])).reshape(weight.shape)
        scales = np.abs(weight).max(axis=(0, 1, 2)) / np.float32(127)
        whole = np.round(weight / np.where(scales > 0, scales, 1)).astype("int8")
        sums = whole.sum(axis=(0, 1, 2), dtype="int32").astype("float32") * scales
        numbers = self.panels.packed(whole)
        rows = (padded(each.reshape(self.panels.groups, -1), 1, self.panels.width) for each in (scales, sums))
        return np.concatenate([each.reshape(len(numbers), -1) for each in (numbers, *rows)], axis=1)


@dataclass(frozen=True)
class BlockPanels(Packing):
    """Each block has a word for each column, and then its numbers. A weight is number * scale + offset.

    The word has the scale in its upper half and the offset in its lower, both in bfloat16.
    """

    numbers: BytePanels
    in_words: bool = False  # a column has words of 8 nibbles; the lower half of a byte is 4 terms before the upper

    def argument(self, plain: Argument) -> Argument:
        bits, width = self.numbers.bits, self.numbers.width
        blocks = ceil_div(math.prod(plain[0][:-1]), BLOCK_TERMS[bits])
        return (self.numbers.argument(plain)[0][0], blocks, width + BLOCK_TERMS[bits] * bits * width // 32), "float32"

    def packed(self, weight: np.ndarray) -> np.ndarray:
        bits, columns = self.numbers.bits, weight.shape[-1]
        blocks = padded(weight.reshape(-1, columns), 0, BLOCK_TERMS[bits]).reshape(-1, BLOCK_TERMS[bits], columns)
        low, high = blocks.min(axis=1, keepdims=True), blocks.max(axis=1, keepdims=True)
        least = np.full_like(low, np.inf)
        words, whole = np.zeros(low.shape, "uint32"), np.zeros(blocks.shape, "uint8")
        for kept in CLIPPINGS if bits == 4 else CLIPPINGS[:1]:
            offset = (low + (high - low) * np.float32((1 - kept) / 2)).astype(ml_dtypes.bfloat16)
            scale = ((high - low) * np.float32(kept / (2**bits - 1))).astype(ml_dtypes.bfloat16)
            shifted, step = blocks - offset.astype("float32"), scale.astype("float32")
            numbers = np.round(shifted / np.where(step > 0, step, 1)).clip(0, 2**bits - 1)
            error = np.square(numbers * step - shifted).sum(axis=1, keepdims=True)
            is_better = ~(error >= least)
            least = np.where(is_better, error, least)
            words = np.where(is_better, scale.view("uint16").astype("uint32") << 16 | offset.view("uint16"), words)
            whole = np.where(is_better, numbers.astype("uint8"), whole)
        in_order = whole.reshape(-1, 2, 4, columns).swapaxes(1, 2) if self.in_words else whole
        lines = self.numbers.packed(in_order.reshape(-1, columns))
        if self.in_words:
            by_byte = lines.view("uint8").reshape(len(lines), -1, 4, self.numbers.width)
            lines = np.ascontiguousarray(by_byte.swapaxes(2, 3))
        words = padded(words.reshape(len(blocks), self.numbers.groups, -1), 2, self.numbers.width)
        first = words.reshape(len(blocks), len(lines), -1).transpose(1, 0, 2)
        return np.concatenate([first, lines.view("uint32").reshape(*first.shape[:2], -1)], axis=2).view("float32")
