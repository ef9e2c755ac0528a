"""The inputs that a job's builds are checked on, with the framework's outputs, as its folder has them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Reference:
    inputs: list[np.ndarray]
    outputs: list[np.ndarray]


def save(folder: Path, references: Sequence[Reference]) -> None:
    for reference, (inputs, outputs) in zip(references, _paths(folder), strict=False):
        np.savez(inputs, *reference.inputs)
        np.savez(outputs, *reference.outputs)


def load(folder: Path) -> list[Reference]:
    """The first is the one to time on. A job from an earlier release has no other."""
    found = itertools.takewhile(lambda paths: paths[0].exists(), _paths(folder))
    return [Reference(_arrays(inputs), _arrays(outputs)) for inputs, outputs in found]


def timing_inputs(folder: Path) -> list[np.ndarray]:
    return _arrays(next(_paths(folder))[0])


def _paths(folder: Path) -> Iterator[tuple[Path, Path]]:
    for number in itertools.count(1):
        suffix = f"-{number}" if number > 1 else ""
        yield folder / f"inputs{suffix}.npz", folder / f"outputs{suffix}.npz"


def _arrays(path: Path) -> list[np.ndarray]:
    with np.load(path) as arrays:  # the format has no name for bfloat16, and keeps it as plain bytes
        return [array.view("bfloat16") if array.dtype == "V2" else array for array in arrays.values()]
