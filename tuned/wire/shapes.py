"""A job's shapes. Each is stored as a model of its own: the first in the job's folder, and the others below that."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def folder_of(job_folder: Path, shape: int) -> Path:
    return job_folder / "shapes" / str(shape) if shape else job_folder


def checked_size_folder(job_folder: Path, number: int) -> Path:
    """It has inputs of a size that is none of the shapes, and the framework's outputs for them."""
    return job_folder / "sizes" / str(number)


def title(dims: Mapping[str, int]) -> str:
    return " ".join(f"{name}={size}" for name, size in dims.items())


def function_name(kernel: str) -> str:
    """Of the function that a kernel of that name is, at all of its open sizes."""
    return kernel.partition(" at ")[0]


def kernel_name(function: str, dims: Mapping[str, int]) -> str:
    """With open sizes, one function has a kernel for each size that it is tuned at."""
    return f"{function} at {title(dims)}"


def shares_of(model: Mapping[str, Any]) -> list[float]:
    """Of the requests. They add up to 1. Release 0.1.0 had one shape, and stored no list."""
    return [each["share"] for each in model["serving"]["shapes"]] if "serving" in model else [1.0]


def blind_spot(by_shape: Sequence[str | None], is_open: bool) -> str | None:
    """With open sizes every shape runs the same code, so one that can show a fault is enough."""
    return None if is_open and None in by_shape else next(filter(None, by_shape), None)


def bounds_of(model: Mapping[str, Any]) -> dict[str, tuple[int, int]]:
    """The least and the greatest size of each dimension that stays open. The shapes are then only tuned at."""
    return {name: (low, high) for name, (low, high) in model.get("bounds", {}).items()}
