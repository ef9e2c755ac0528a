"""A job's shapes. Each is stored as a model of its own: the first in the job's folder, and the others below that."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any


def folder_of(job_folder: Path, shape: int) -> Path:
    return job_folder / "shapes" / str(shape) if shape else job_folder


def checked_size_folder(job_folder: Path, number: int) -> Path:
    """It has inputs of a size that is none of the shapes, and the framework's outputs for them."""
    return job_folder / "sizes" / str(number)


def title(dims: Mapping[str, int]) -> str:
    return " ".join(f"{name}={size}" for name, size in dims.items())


def serving_of(model: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a manifest that the loader reads. A job from an earlier release has one shape, and no more."""
    if "serving" in model:
        return dict(model["serving"])
    sizes = {side: [each["shape"] for each in model[side]] for side in ("inputs", "outputs")}
    has_integers = any("int" in each["dtype"] for each in model["inputs"])
    return {
        "inputs": model["inputs"],
        "outputs": [{"name": f"output{at}"} | each for at, each in enumerate(model["outputs"])],
        "shapes": [{"dims": {}, "share": 1.0, "ranges": {}} | sizes],
        "dims": {},
        "checked_sizes": [],
        "unchecked_indexes": ["any: the job is from an earlier release, and a clone checks them"]
        if has_integers
        else [],
    }


def shares_of(model: Mapping[str, Any]) -> list[float]:
    """Of the requests. They add up to 1."""
    return [each["share"] for each in model["serving"]["shapes"]] if "serving" in model else [1.0]
