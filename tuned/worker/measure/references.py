"""The inputs that a job's builds are checked on, with what is known of their outputs, as its folder has them.

Each has an `inputs` and an `outputs` file, and may have a `float64` and an `allowances` file. Those after the first
have their number in their names. The hostile ones are in a folder of their own, in the same layout.
"""

import functools
import itertools
import json
import operator
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from . import compare
from .compare import Allowance, mismatch

HOSTILE = "hostile"


@dataclass(frozen=True)
class Reference:
    inputs: list[np.ndarray]
    outputs: list[np.ndarray]  # the framework's
    exact: list[np.ndarray] | None = None  # computed in float64, and rounded to the outputs' types
    allowances: list[Allowance] = field(default_factory=list)  # by output, for the framework's own error
    hostility: str = ""  # what a hostile input has, such as "whole numbers"
    is_of_masks: bool = False  # only its masks are hostile

    def mismatch(self, actual: Sequence[np.ndarray], tolerance: float | None = None) -> str | None:
        """`actual` may end with the flags of the model's checks."""
        if len(actual) == len(self.outputs) + 1 and actual[-1].dtype == "uint8":
            *actual, flags = actual
            if flags.any():
                return "it finds an index or a divisor to be bad, where the framework does not"
        return mismatch(actual, self.outputs, tolerance, self.allowances, self.exact)


def blind_spot(ordinary: Sequence[Reference], own_data: bool) -> str | None:
    """Why agreeing with these references would not show that a model is right."""
    swamped = [each for one in ordinary for each in map(compare.is_swamped, one.outputs, one.allowances)]
    if swamped and all(swamped):
        return "rounding alone decides every output"
    return compare.blind_spot([each.outputs for each in ordinary], own_data)


def widest_allowances(known: Sequence[Reference]) -> list[Allowance]:
    """By output. They are relative, so they also serve for inputs of other sizes."""
    return [functools.reduce(operator.or_, each) for each in zip(*(one.allowances for one in known), strict=True)]


def save(folder: Path, references: Sequence[Reference]) -> None:
    folder.mkdir(exist_ok=True)
    for number, reference in enumerate(references):
        np.savez(_path(folder, "inputs.npz", number), *reference.inputs)
        np.savez(_path(folder, "outputs.npz", number), *reference.outputs)
        if reference.exact:
            np.savez(_path(folder, "float64.npz", number), *reference.exact)
    save_allowances(folder, references)


def save_allowances(folder: Path, references: Sequence[Reference]) -> None:
    for number, reference in enumerate(references):
        described = {
            "allowances": list(map(asdict, reference.allowances)),
            "hostility": reference.hostility,
            "is_of_masks": reference.is_of_masks,
        }
        _path(folder, "allowances.json", number).write_text(json.dumps(described))


def load(folder: Path) -> list[Reference]:
    """The ordinary references. The first is the one to time on."""
    return list(_each(folder))


def hostile(folder: Path) -> Iterator[Reference]:
    """The hostile references, one at a time."""
    return _each(folder / HOSTILE)


def timing_inputs(folder: Path) -> list[np.ndarray]:
    return _arrays(_path(folder, "inputs.npz", 0))


def _each(folder: Path) -> Iterator[Reference]:
    for number in itertools.takewhile(lambda at: _path(folder, "inputs.npz", at).exists(), itertools.count()):
        exact = _path(folder, "float64.npz", number)
        allowances = _path(folder, "allowances.json", number)
        described = json.loads(allowances.read_text()) if allowances.exists() else {}
        described["allowances"] = [Allowance(**each) for each in described.get("allowances", [])]
        yield Reference(
            inputs=_arrays(_path(folder, "inputs.npz", number)),
            outputs=_arrays(_path(folder, "outputs.npz", number)),
            exact=_arrays(exact) if exact.exists() else None,
            **described,
        )


def _path(folder: Path, name: str, number: int) -> Path:
    return folder / (name.replace(".", f"-{number + 1}.") if number else name)


def _arrays(path: Path) -> list[np.ndarray]:
    with np.load(path) as arrays:  # the format has no name for bfloat16, and keeps it as plain bytes
        return [array.view("bfloat16") if array.dtype == "V2" else array for array in arrays.values()]
