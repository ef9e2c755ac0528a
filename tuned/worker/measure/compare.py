"""Whether two sets of outputs agree, and whether a reference could show that they do not. For trials and builds."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

# Relative to each value plus the output's usual size, because reordering a sum moves small values most.
TOLERANCE = {"bfloat16": 6e-2, "float16": 3e-2, "float32": 1e-3, "float64": 1e-6}
WORST_MULTIPLE = 4  # of the framework's own worst error
MEAN_MULTIPLE = 3
# A framework that is further from float64 than this computes something else there, as where -1e9 swallows a score.
MOST_OWN_ERROR = 0.025
SWAMPED_FLOAT = 0.35  # as a mean error; that of zeros is about 0.4
SWAMPED_BYTE = 32
SMALLEST_FILL, SURE_FILL = 50, 1000
FILL_GAP, FILL_ODDS = 8, 1e4
FEW_FILLS = 8
OUTLIERS = 1e-3  # the share of a rounding kernel's values that may be off by twice the tolerance

Arrays = Sequence[np.ndarray]


@dataclass(frozen=True)
class Allowance:
    """How far one output's errors may go beyond the tolerance, in the tolerance's own measure."""

    worst: float = 0.0
    mean: float = 0.0
    least_size: float = 0.0  # stands for the output's usual size, if it is larger
    only_nan: bool = False  # nothing about the output is determined, except that NaN stays NaN
    anything: bool = False  # not even that

    def __or__(self, other: "Allowance") -> "Allowance":
        return Allowance(*map(max, astuple(self), astuple(other)))


def mismatch(
    actual: Arrays,
    expected: Arrays,
    tolerance: float | None = None,
    allowances: Sequence[Allowance] = (),
    exact: Arrays | None = None,
) -> str | None:
    """How `actual` differs from `expected`, or None where they agree.

    A value may be near the `exact` one instead. With `tolerance`, bytes may be one apart.
    """
    if len(actual) != len(expected):
        return f"{len(actual)} outputs where {len(expected)} were expected"
    for number, (got, want) in enumerate(zip(actual, expected, strict=True)):
        allowance = allowances[number] if allowances else Allowance()
        if difference := _difference(got, want, exact[number] if exact else want, tolerance, allowance):
            return f"output {number} {difference}"
    return None


def mismatch_with_float64(
    actual: Arrays, framework: Arrays, float64: Arrays, tolerance: float | None = None
) -> str | None:
    """How `actual` is further from `float64` than the tolerance and a small multiple of the framework's own error."""
    exact = in_types_of(framework, float64)
    return mismatch(actual, framework, tolerance, list(map(allowance_by_float64, framework, exact)), exact)


def in_types_of(framework: Arrays, float64: Arrays) -> list[np.ndarray]:
    with np.errstate(over="ignore"):
        return [wide.astype(own.dtype).reshape(own.shape) for own, wide in zip(framework, float64, strict=True)]


def allowance_by_float64(framework: np.ndarray, exact: np.ndarray, least_size: float = 0.0) -> Allowance:
    allowance = allowance_between(framework, exact, least_size)
    return allowance if allowance.mean <= MEAN_MULTIPLE * MOST_OWN_ERROR else Allowance(least_size=least_size)


def allowance_between(one: np.ndarray, other: np.ndarray, least_size: float = 0.0) -> Allowance:
    """A small multiple of the difference between two right results, where both are finite."""
    if one.shape != other.shape:
        return Allowance(only_nan=True)
    errors = _errors(other.ravel(), one.ravel(), max(least_size, usual_size(one)))
    if not (errors := errors[np.isfinite(errors)]).size:
        return Allowance(least_size=least_size)
    return Allowance(WORST_MULTIPLE * float(errors.max()), MEAN_MULTIPLE * float(errors.mean()), least_size)


def allowance_for_kernel(noise: float, tolerance: float | None) -> Allowance:
    """With `noise` it rounds to whole numbers, and a few values may be a step off if the mean error is below that.

    If it rounds its factors, a gate in its epilogue may enlarge the errors of a few values.
    """
    if noise or not tolerance or tolerance <= TOLERANCE["float32"]:
        return Allowance(worst=np.inf, mean=noise)
    return Allowance(worst=WORST_MULTIPLE * tolerance, mean=OUTLIERS * tolerance)


def distance(got: np.ndarray, want: np.ndarray) -> float:
    """The mean difference over the usual size. Infinite unless they are floats, and finite in the same places."""
    finite = np.isfinite(want) if is_float(want) else None
    if finite is None or not np.array_equal(np.isfinite(got), finite) or not (size := usual_size(want)):
        return np.inf
    return float(np.abs(got[finite].astype("float64") - want[finite]).mean() / size)


def is_varied(references: Arrays, tolerance: float | None = None) -> bool:
    """Whether one output, on several inputs, has values that are further apart than the tolerance."""
    values = np.concatenate([each.ravel() for each in references])
    values = values[np.isfinite(values)]
    return bool(values.size) and bool(mismatch([np.full_like(values, values[0])], [values], tolerance))


def blind_spot(references: Sequence[Arrays], own_data: bool) -> str | None:
    """Why agreeing with these outputs, a list for each input, would not show that a model is right.

    A model may have a constant among its outputs. Floats that are always zero are taken for one only on the
    user's own data, because a branch that generated inputs never reach looks the same. A wide tolerance makes no
    output constant: a score that moves by less than it is still far from what a wrong model gives.
    """
    outputs = {number: each for number, each in enumerate(zip(*references, strict=True)) if any(a.size for a in each)}
    flat = {number: each for number, each in outputs.items() if not is_varied(each, _finest_tolerance(each[0]))}
    for number, each in flat.items():
        values = np.concatenate([array.ravel() for array in each])
        if not (finite := values[np.isfinite(values)]).size:
            return f"output {number} is NaN or infinite throughout"
        is_dead = is_float(values) and not finite.any() and not own_data
        if is_dead or len(flat) == len(outputs):
            return f"output {number} is {float(finite[0]):.4g} throughout"
    return None if outputs else "every output is empty"


def is_swamped(output: np.ndarray, allowance: Allowance) -> bool:
    """Whether so much is allowed that an unrelated output might pass."""
    return allowance.mean >= (SWAMPED_FLOAT if is_float(output) else SWAMPED_BYTE if _is_bytes(output) else 1)


def has_nan(arrays: Arrays) -> bool:
    return any(np.isnan(array).any() for array in arrays)


def is_float(array: np.ndarray) -> bool:
    return array.dtype.name in TOLERANCE


def _finest_tolerance(output: np.ndarray) -> float | None:
    return min(TOLERANCE[output.dtype.name], TOLERANCE["float32"]) if is_float(output) else None


def _is_bytes(array: np.ndarray) -> bool:
    return array.dtype.name in ("int8", "uint8")


def _difference(
    got: np.ndarray, want: np.ndarray, exact: np.ndarray, tolerance: float | None, allowance: Allowance
) -> str | None:
    if allowance.anything:
        return None
    if got.shape != want.shape and not got.size == want.size == 1:
        return None if allowance.only_nan else f"has shape {got.shape} where {want.shape} was expected"
    has_exact = exact is not want
    got, want, exact = got.ravel(), want.ravel(), exact.ravel()
    if allowance.only_nan:
        excess = np.where(np.isnan(want) & np.isnan(exact) & np.isfinite(got), np.inf, 0)
    else:
        size = max(allowance.least_size, usual_size(want))
        errors = _errors(got, want, size)
        if has_exact:
            errors = np.minimum(errors, _errors(got, exact, size))
            # Where only one of the two has overflowed, the order of a sum decides between infinities and NaN.
            errors[~np.isfinite(got) & np.isinf(_errors(exact, want, size))] = 0
        free = (tolerance or TOLERANCE[want.dtype.name]) if is_float(want) else bool(tolerance and _is_bytes(want))
        excess = np.maximum(errors - free, 0)
    if not excess.any():
        return None
    if np.isfinite(worst := excess.max()) and worst <= allowance.worst and excess.mean() <= allowance.mean:
        return None
    at = excess.argmax()
    return (
        f"differs in {np.count_nonzero(excess)} of {want.size} values, "
        f"at worst {float(got[at]):.6g} where {float(want[at]):.6g} was expected"
    )


def _errors(got: np.ndarray, want: np.ndarray, size: float) -> np.ndarray:
    """Each value's error: a float's over its own size plus `size`, a byte's in steps, and any other's as 0 or 1.

    It is infinite where only one of the two is finite, or where they are different infinities or NaN.
    """
    if _is_bytes(want):
        return np.asarray(np.abs(got.astype("float64") - want))
    if not is_float(want):
        return np.asarray(got != want, "float64")
    got = got.astype("float64")
    want = want.astype("float64")
    with np.errstate(all="ignore"):
        errors: np.ndarray = np.abs(got - want) / (np.abs(want) + size)
    errors[np.isnan(errors)] = np.inf
    errors[(got == want) | (np.isnan(got) & np.isnan(want))] = 0
    return errors


def usual_size(values: np.ndarray) -> float:
    """The mean size without a mask's fills, such as -1e4 or -1e9, which would excuse every other error.

    A fill is told by the gap below it, not by its count: it may be most of the output, or have scores added to it.
    """
    if not is_float(values):
        return 0.0
    sizes = np.abs(values[np.isfinite(values)]).astype("float64")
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
