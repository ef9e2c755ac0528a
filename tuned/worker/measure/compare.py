"""Whether two sets of outputs agree, and whether a reference could show that they do not. For trials and builds."""

from collections.abc import Sequence

import numpy as np

# Relative to each value plus the output's usual size, because reordering a sum moves small values most.
TOLERANCE = {"bfloat16": 6e-2, "float16": 3e-2, "float32": 1e-3, "float64": 1e-6}
SMALLEST_FILL, SURE_FILL = 50, 1000
FILL_GAP, FILL_ODDS = 8, 1e4
FEW_FILLS = 8


def mismatch(
    actual: Sequence[np.ndarray], expected: Sequence[np.ndarray], tolerance: float | None = None, noise: float = 0
) -> str | None:
    """How `actual` differs from `expected`, or None where they agree.

    With `tolerance`, bytes may be one apart. An output also agrees if its `distance` is below `noise`.
    """
    if len(actual) != len(expected):
        return f"{len(actual)} outputs where {len(expected)} were expected"
    for number, (got, want) in enumerate(zip(actual, expected, strict=True)):
        if got.shape != want.shape and not got.size == want.size == 1:
            return f"output {number} has shape {got.shape} where {want.shape} was expected"
        got, want = got.ravel(), want.ravel()
        wrong = np.flatnonzero(~_close(got, want, tolerance))
        if wrong.size and not (noise and distance(got, want) < noise):
            first = wrong[0]
            return (
                f"output {number} differs in {wrong.size} of {want.size} values, "
                f"first {float(got[first]):.6g} where {float(want[first]):.6g} was expected"
            )
    return None


def distance(got: np.ndarray, want: np.ndarray) -> float:
    """The mean difference over the usual size. Infinite unless they are floats, and finite in the same places."""
    finite = np.isfinite(want) if want.dtype.name in TOLERANCE else None
    if finite is None or not np.array_equal(np.isfinite(got), finite) or not (size := _usual_size(want)):
        return np.inf
    return float(np.abs(got[finite].astype("float64") - want[finite]).mean() / size)


def is_varied(references: Sequence[np.ndarray], tolerance: float | None = None) -> bool:
    """Of one output on several inputs: whether a library that wrote the same number everywhere would be caught."""
    values = np.concatenate([each.ravel() for each in references])
    values = values[np.isfinite(values)]
    return bool(values.size) and not _close(np.full_like(values, values[0]), values, tolerance).all()


def blind_spot(references: Sequence[Sequence[np.ndarray]], tolerance: float | None, own_data: bool) -> str | None:
    """Why agreeing with these outputs, a list for each input, would not show that a model is right.

    A model may have a constant among its outputs. Floats that are always zero are taken for one only on the
    user's own data, because a branch that generated inputs never reach looks the same.
    """
    outputs = {number: each for number, each in enumerate(zip(*references, strict=True)) if any(a.size for a in each)}
    flat = {number: each for number, each in outputs.items() if not is_varied(each, tolerance)}
    for number, each in flat.items():
        values = np.concatenate([array.ravel() for array in each])
        if not (finite := values[np.isfinite(values)]).size:
            return f"output {number} is NaN or infinite throughout"
        is_dead = values.dtype.name in TOLERANCE and not finite.any() and not own_data
        if is_dead or len(flat) == len(outputs):
            return f"output {number} is {float(finite[0]):.4g} throughout"
    return None if outputs else "every output is empty"


def has_nan(arrays: Sequence[np.ndarray]) -> bool:
    return any(np.isnan(array).any() for array in arrays)


def _close(got: np.ndarray, want: np.ndarray, given: float | None) -> np.ndarray:
    if given and want.dtype.name in ("int8", "uint8"):
        return np.asarray(np.abs(got.astype("int32") - want) <= 1)
    if want.dtype.name not in TOLERANCE:
        return np.asarray(got == want)
    tolerance = given or TOLERANCE[want.dtype.name]
    got, want = got.astype("float64"), want.astype("float64")
    return np.asarray(np.isclose(got, want, rtol=tolerance, atol=tolerance * _usual_size(want), equal_nan=True))


def _usual_size(values: np.ndarray) -> float:
    """The mean size without a mask's fills, such as -1e4 or -1e9, which would excuse every other error.

    A fill is told by the gap below it, not by its count: it may be most of the output, or have scores added to it.
    """
    sizes = np.abs(values[np.isfinite(values)])
    if not sizes.size or sizes.max() < SMALLEST_FILL:
        return float(sizes.mean()) if sizes.size else 0.0
    steps = np.unique(sizes[sizes > 0])
    gaps = np.diff(np.log(steps))
    # Among ordinary values, k of them lie a gap of g below the rest about once in g**k.
    unlikely = gaps * np.arange(1, steps.size) >= np.log(FILL_ODDS)
    unlikely[:1] &= steps[1:2] >= SURE_FILL  # one small value alone may be what a cancellation has left
    if (fills := steps[1:][unlikely & (gaps >= np.log(FILL_GAP)) & (steps[1:] >= SMALLEST_FILL)]).size:
        return float(sizes[sizes < fills[0]].mean())
    is_mask = steps.size <= FEW_FILLS and steps[0] >= SMALLEST_FILL and not sizes.all()  # only zeros and fills
    return 1.0 if is_mask else float(sizes.mean())
