"""One of a job's shapes, as the intake holds it between loading it and describing it for the loader."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..worker.measure.references import Reference
from .inputs import Loaded

Dims = dict[str, int]
USUAL_REFERENCES = 2  # the first ones, whose values are ordinary


@dataclass(frozen=True, eq=False)
class Shape:
    dims: Dims
    folder: Path
    loaded: Loaded
    references: list[Reference]
    indexes: dict[str, Any] | None  # its `ranges`, `element_ranges` and `checks`, if the model has an ONNX form
    seconds: float = 0  # of a run in the framework, roughly

    @property
    def elements(self) -> int:
        return sum(math.prod(each.shape) for each in self.loaded.inputs)

    def line_in(self, shapes: Sequence["Shape"], dim: str) -> list["Shape"]:
        """Those that differ from this one in no other dimension."""
        return [each for each in shapes if each.dims | {dim: 0} == self.dims | {dim: 0}]

    def values_at(self, dim: str, size: int, seed: int = 0) -> list[np.ndarray]:
        """Its check inputs at another size, shuffled if there is a seed. One alone would hide that rows mix."""
        usual = self.references[:USUAL_REFERENCES]
        places = np.arange(size)
        if seed:
            places = np.random.default_rng(seed).integers(0, len(usual) * self.dims[dim], size)
        values = []
        for position, each in enumerate(self.loaded.inputs):
            axes = [axis for axis, name in enumerate(each.axes) if name == dim]
            arrays = [reference.inputs[position] for reference in usual]
            value = np.concatenate(arrays, axes[0]) if axes else arrays[0]
            for axis in axes:
                value = value.take(places, axis, mode="wrap")
            values.append(value)
        return values


def gaps(shapes: Sequence[Shape], dim: str) -> list[tuple[Shape, range]]:
    """For each size that requests are padded to, from the lowest: the smallest shape that has it, and their sizes."""
    found: dict[int, tuple[Shape, range]] = {}
    for shape in sorted(shapes, key=lambda each: each.elements):
        top = shape.dims[dim]
        below = max((each.dims[dim] for each in shape.line_in(shapes, dim) if each.dims[dim] < top), default=0)
        base, lengths = found.get(top, (shape, range(top, top)))
        found[top] = (base, range(min(lengths.start, below + 1), top))
    return [found[top] for top in sorted(found) if found[top][1]]
