"""Comparing a whole model's library with its references."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..run_library import Library
from . import references
from .compare import Allowance, distance, is_varied, mismatch
from .references import Reference

POOLED_ANSWERS = 4  # runs, which is more than the right answers that other libraries may have left in TVM's pool
SURE_CHANGE = 0.01  # as a tolerance: more than the last bit of any type that a build computes in


@dataclass(frozen=True)
class Strictness:
    """What a job asks of its builds."""

    tolerance: float | None
    rounds: bool = False  # its precision is lower than the model's, so that nothing is left of hostile values
    is_stock: bool = False  # its graph is as TVM imports it, so what that makes of hostile values cannot be mended


def on_ordinary(library: Library, known: list[Reference], tolerance: float | None) -> tuple[str | None, float | None]:
    """How the library differs, or else its mean error. It has just run on the first input."""
    # An output that does not change with the input may be one of the library's constants, which must stay.
    by_output = list(zip(*(each.outputs for each in known), strict=True))
    changing = [any(mismatch([other], [first]) for other in others) for first, *others in by_output]
    errors: list[float] = []
    answers = []
    for number, reference in enumerate(known):
        found = answer_to(library, reference.inputs) if number else library.outputs()
        if difference := reference.mismatch(found, tolerance):
            return f"on input {number + 1} of {len(known)}, {difference}" if number else difference, None
        found = found[: len(reference.outputs)]
        errors += [distance(got.ravel(), want.ravel()) for got, want in zip(found, reference.outputs, strict=True)]
        answers.append(found)
        _spoil(itertools.compress(library.output_tensors(), changing))
    for number, (got, want) in enumerate(zip(zip(*answers, strict=True), by_output, strict=True)):
        if _is_stuck(got, want):
            return f"output {number} is {float(got[0].flat[0]):.6g} whatever the input", None
    return None, max(filter(math.isfinite, errors), default=None)


def on_only_input(library: Library, reference: Reference, tolerance: float | None) -> str | None:
    """With no second input, a library that writes nothing shows only once TVM's pool has no right answer left."""
    for _ in range(POOLED_ANSWERS):
        _spoil(library.output_tensors()[: len(reference.outputs)])
        if difference := reference.mismatch(answer_to(library, reference.inputs), tolerance):
            return difference
    return None


def on_hostile(library: Library, folder: Path, strictness: Strictness) -> str | None:
    for reference in references.hostile(folder):
        if strictness.rounds:
            reference = replace(
                reference, allowances=[each | Allowance(only_nan=True) for each in reference.allowances]
            )
        if difference := reference.mismatch(answer_to(library, reference.inputs), strictness.tolerance):
            return f"on an input with {reference.hostility}, {difference}"
    return None


def answer_to(library: Library, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
    library.set_inputs(inputs)
    library.run()
    return library.outputs()


def _is_stuck(got: tuple[np.ndarray, ...], want: tuple[np.ndarray, ...]) -> bool:
    """Whether a single score never moves. A wide tolerance may hold all that the framework's does."""
    are_scores = all(each.size == 1 and "float" in each.dtype.name for each in want)
    return are_scores and len({each.tobytes() for each in got}) == 1 and is_varied(want, SURE_CHANGE)


def _spoil(outputs: Iterable[Any]) -> None:
    """TVM hands their memory to later runs, of any library. One that wrote nothing must not find the answer there."""
    for tensor in outputs:
        if hasattr(tensor, "copyfrom"):
            array = tensor.numpy()
            tensor.copyfrom(np.full_like(array, np.nan) if "float" in array.dtype.name else np.asarray(~array))
