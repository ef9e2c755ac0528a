"""The checks that a model makes as it runs, as its manifest lists them.

A model that has any gives one more output than its framework: a vector of uint8 with each check's flags in turn.
"""

import json
import math
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from . import shapes, ways

DIVIDES_BY_ZERO = "divides an integer by zero"
MOST_JOINED = 32  # flags in one kernel, as a GPU's takes only so many arguments
FAR_CORNER = 4096  # pixels


def check(title: str, problem: str, inputs: Collection[str], shape: Sequence[int]) -> dict[str, Any]:
    """`title` names the operator, `inputs` are those that its operand is computed from, and `shape` is its flags'."""
    names = ", ".join(map(repr, sorted(inputs)))
    behind = f" That comes from the input{'s' * (len(inputs) > 1)} {names}." if inputs else ""
    return {"error": f"The operator {title} {problem}.{behind}", "shape": list(shape)}


def outside(noun: str, low: Any = None, end: Any = None) -> str:
    """With the bounds, if they are one pair of numbers."""
    if isinstance(low, int) and isinstance(end, int):
        return f"has {noun} that is not from {low} to {end - 1}"
    return f"has {noun} that is out of bounds"


def largest_corner(image: Sequence[int | None], scale: float, dtype: str) -> float:
    """A bound for RoiAlign's corners where TVM takes a sample for each pixel of a region, which might take for ever."""
    pixels = max([FAR_CORNER, *(2 * size for size in image[2:] if size)])
    return min(pixels / scale, 65504 if dtype == "float16" else math.inf)


def joined(vectors: list[Any], concatenate: Callable[[list[Any]], Any]) -> Any:
    while len(vectors) > 1:
        vectors = [concatenate(vectors[at : at + MOST_JOINED]) for at in range(0, len(vectors), MOST_JOINED)]
    return vectors[0]


def as_imported(job_folder: Path, serving: dict[str, Any]) -> dict[str, Any]:
    """A shape that was not imported from its normal form has the checks that the import gave it."""
    listed = []
    for number, shape in enumerate(serving["shapes"]):
        path = shapes.folder_of(job_folder, number) / ways.CHECKS
        listed.append(shape | {"checks": json.loads(path.read_bytes())} if path.exists() else shape)
    return serving | {"shapes": listed}
