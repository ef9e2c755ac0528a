"""Whether two sets of outputs agree. Trials and builds use the same rule."""

from collections.abc import Sequence

import numpy as np

# Relative to each value plus the output's mean size, because reordering a sum moves small values most.
TOLERANCE = {"float16": 3e-2, "float32": 1e-3, "float64": 1e-6}


def mismatch(
    actual: Sequence[np.ndarray], expected: Sequence[np.ndarray], tolerance: float | None = None
) -> str | None:
    """How `actual` differs from `expected`, or None where they agree. With `tolerance`, bytes may be one apart."""
    if len(actual) != len(expected):
        return f"{len(actual)} outputs where {len(expected)} were expected"
    for number, (got, want) in enumerate(zip(actual, expected, strict=True)):
        if got.shape != want.shape and not got.size == want.size == 1:
            return f"output {number} has shape {got.shape} where {want.shape} was expected"
        got, want = got.ravel(), want.ravel()
        wrong = np.flatnonzero(~_close(got, want, tolerance))
        if wrong.size:
            first = wrong[0]
            return (
                f"output {number} differs in {wrong.size} of {want.size} values, "
                f"first {got[first]:.6g} where {want[first]:.6g} was expected"
            )
    return None


def _close(got: np.ndarray, want: np.ndarray, given: float | None) -> np.ndarray:
    if given and want.dtype.name in ("int8", "uint8"):
        return np.asarray(np.abs(got.astype("int32") - want) <= 1)
    if want.dtype.name not in TOLERANCE:
        return np.asarray(got == want)
    tolerance = given or TOLERANCE[want.dtype.name]
    sizes = np.abs(want[np.isfinite(want)], dtype="float64")
    # A mask's fill value (-3e38, say) would otherwise excuse every other error.
    ordinary = sizes[sizes < np.finfo(want.dtype).max / 4]
    scale = float(ordinary.mean()) if ordinary.size else 0.0
    return np.asarray(np.isclose(got, want, rtol=tolerance, atol=tolerance * scale, equal_nan=True))
