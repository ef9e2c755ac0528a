"""Fourier transforms, as products with a matrix. That suits the short windows of speech models."""

from typing import Any

import numpy as np

from ..graph import Graph
from ..open_rules import require_fixed
from ..values import Node
from .table import rewrites

MAX_LENGTH = 4096


@rewrites("DFT")
def dft(graph: Graph, node: Node) -> Any:
    x, length, axis = node.padded(3)
    axis, parts = (-2 if axis is None else axis.constant.item()) % x.rank, x.shape[-1]
    is_inverse, is_half = node.get("inverse", 0), node.get("onesided", 0)
    usual = 2 * (x.shape[axis] - 1) if is_inverse and is_half else x.shape[axis]
    size = usual if length is None else length.known.item()
    require_fixed("its length", size, x.shape[axis])
    if size > MAX_LENGTH:
        return None
    half = size // 2 + 1
    inputs, outputs = (half, size) if is_inverse and is_half else (size, half if is_half else size)
    x = x.part(axis, 0, inputs)
    steps = np.arange(x.shape[axis])[:, None]
    angles = graph.Mod(graph.Mul(steps, np.arange(outputs)), size).astype(x.dtype) * (2 * np.pi / size)
    cosines, sines = graph.Cos(angles), graph.Sin(angles) * (1 if is_inverse else -1)
    if is_inverse:  # half of a spectrum stands for its mirror image too
        factors = np.where(is_half & (steps > 0) & (2 * steps != size), 2, 1) / size
        cosines, sines = cosines * factors, sines * factors
    order = [each for each in range(x.rank - 1) if each != axis] + [axis]
    real, *imaginary = (x.item(-1, part).transpose(*order) for part in range(parts))
    results = [real @ cosines, real @ sines]
    if imaginary:
        results = [results[0] - imaginary[0] @ sines, results[1] + imaginary[0] @ cosines]
    back = np.argsort(order).tolist()
    kept = results[:1] if is_inverse and is_half else results
    return graph.Concat(*(graph.Unsqueeze(each.transpose(*back), [-1]) for each in kept), axis=-1)


@rewrites("STFT")
def stft(graph: Graph, node: Node) -> Any:
    signal, step, window, length = node.padded(4)
    size = window.size if length is None else length.constant.item()
    signal = signal if signal.rank == 3 else graph.Unsqueeze(signal, [2])
    starts = graph.arange(0, signal.shape[1] - size + 1, step.constant.item()).along(0, 2)
    frames = signal.take(graph.Add(starts, np.arange(size)), 1)
    return graph.DFT(frames if window is None else frames * window.reshape(size, 1), onesided=node.get("onesided", 1))
