"""The largest constants in a library, and which of the model's weights each came from."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

LISTED = 5
PROBES = 16


def _bytes(tensor: Any) -> int:
    return int(math.prod(tensor.shape) * np.dtype(str(tensor.dtype)).itemsize)


def largest(constants: Sequence[tuple[Any, str]], onnx_file: Path) -> list[dict[str, Any]]:
    """Folding keeps no names, so a constant is traced to the smallest weight that has a sample of its values."""
    weights = sorted(_weights(onnx_file).items(), key=lambda item: item[1].size)
    found = []
    for tensor, reader in sorted(constants, key=lambda constant: -_bytes(constant[0]))[:LISTED]:
        sample = np.random.default_rng(0).choice(tensor.numpy().ravel(), PROBES)
        origin = next((name for name, weight in weights if np.isin(sample, weight).all()), None)
        found.append({"shape": list(tensor.shape), "size_bytes": _bytes(tensor), "kernel": reader, "origin": origin})
    return found


def _weights(path: Path) -> dict[str, np.ndarray]:
    import onnx

    weights = onnx.load(path).graph.initializer if path.exists() else []
    return {weight.name: onnx.numpy_helper.to_array(weight) for weight in weights}
