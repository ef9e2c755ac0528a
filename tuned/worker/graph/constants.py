"""The largest constants in a library, and which of the model's weights each came from."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

LISTED = 5


def _bytes(tensor: Any) -> int:
    return int(math.prod(tensor.shape) * np.dtype(str(tensor.dtype)).itemsize)


def largest(constants: Sequence[tuple[Any, str]], onnx_file: Path) -> list[dict[str, Any]]:
    weights = sorted(_weights(onnx_file).items(), key=lambda item: item[1].size)
    found = []
    for tensor, reader in sorted(constants, key=lambda constant: -_bytes(constant[0]))[:LISTED]:
        origin = _origin(tensor.numpy(), weights)
        found.append({"shape": list(tensor.shape), "size_bytes": _bytes(tensor), "kernel": reader, "origin": origin})
    return found


def _origin(constant: np.ndarray, weights: Sequence[tuple[str, np.ndarray]]) -> str | None:
    """Folding keeps no names, so a constant is traced to the weight that it rearranges, repeats or widens.

    That has the same values equally often. Having some of its values shows nothing: all 8-bit weights do.
    """
    values, counts = np.unique(constant, return_counts=True)
    for name, weight in weights:
        if weight.size >= values.size and weight.size and not constant.size % weight.size:
            own, own_counts = np.unique(weight, return_counts=True)
            is_as_often = np.array_equal(own_counts * (constant.size // weight.size), counts)
            is_shifted = weight.dtype.kind in "iu" and own.size > 1  # by its zero point
            if is_as_often and (is_shifted or np.array_equal(own, values)):
                return name
    return None


def _weights(path: Path) -> dict[str, np.ndarray]:
    import onnx

    weights = onnx.load(path).graph.initializer if path.exists() else []
    return {weight.name: onnx.numpy_helper.to_array(weight) for weight in weights}
