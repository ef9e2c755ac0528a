"""What each reference allows a build beyond the tolerance, for the framework's own error on that input."""

import contextlib
import math
import operator
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..worker.measure import compare
from ..worker.measure.compare import Allowance
from ..worker.measure.references import Reference, widest_allowances
from .inputs import Loaded

INPUT_NUDGE = 4  # in last bits
LARGEST_NUDGE = 1e-3  # about the last bit of a float16
FEW_VALUES = 1000  # an output with fewer gives too rough an estimate from one input
UNDETERMINED = 0.05  # as a mean allowance: on a hostile input, rounding then decides the output
_SHARES = np.random.default_rng(0).uniform(-1, 1, 4099).astype("float32")  # of a nudge; a prime, to match no axis


def with_float64(loaded: Loaded, known: Sequence[Reference]) -> list[Reference]:
    """The references, each with its outputs in float64 if the model runs that way, and with what that allows."""
    found = list(known)
    compute = None
    with contextlib.suppress(Exception):
        compute = loaded.open_in_float64 and loaded.open_in_float64()
    for number, reference in enumerate(known if compute else ()):
        with contextlib.suppress(Exception):  # an operator may have no such kernel, or a tie may change a shape
            assert compute
            exact = compare.in_types_of(reference.outputs, compute(reference.inputs))
            sizes = [each.least_size for each in reference.allowances]
            allowances = list(map(compare.allowance_by_float64, reference.outputs, exact, sizes))
            found[number] = widened(replace(reference, exact=exact), allowances)
    return found


def by_nudged_inputs(loaded: Loaded, reference: Reference) -> Reference:
    """For a model whose operators cannot be nudged one by one, because it has no ONNX form."""

    def outputs(nudge: float) -> list[np.ndarray]:
        inputs = enumerate(reference.inputs)
        return loaded.compute([nudged(each, nudge, at) if compare.is_float(each) else each for at, each in inputs])

    with contextlib.suppress(Exception):
        found = map(compare.allowance_between, outputs(INPUT_NUDGE), outputs(-INPUT_NUDGE))
        return widened(reference, [replace(each, only_nan=False) for each in found])
    return reference


def pooled(ordinary: Sequence[Reference]) -> list[Reference]:
    """Each small output of floats gets the widest of its allowances on these inputs."""
    pairs = zip(widest_allowances(ordinary), ordinary[0].outputs, strict=True)
    few = [each if compare.is_float(output) and output.size < FEW_VALUES else Allowance() for each, output in pairs]
    return [widened(each, few) for each in ordinary]


def for_hostile(ordinary: Sequence[Reference]) -> list[Allowance]:
    """A hostile input allows what an ordinary one does. An output that it makes all but zero keeps its usual size."""
    sizes = map(compare.usual_size, ordinary[0].outputs)
    return [replace(each, least_size=size) for each, size in zip(widest_allowances(ordinary), sizes, strict=True)]


def widened(reference: Reference, more: Sequence[Allowance]) -> Reference:
    allowances = list(map(operator.or_, reference.allowances, more))
    if reference.hostility:
        finite = Allowance(worst=math.inf, mean=math.inf)
        allowances = [each | finite if each.mean > UNDETERMINED else each for each in allowances]
    return replace(reference, allowances=allowances)


def nudged(array: np.ndarray, last_bits: float, seed: int) -> np.ndarray:
    """Each value moved by up to that many of its last bits. The opposite number moves each the opposite way."""
    last_bit = float(np.spacing(np.ones((), array.dtype)))
    nudge = math.copysign(min(abs(last_bits) * last_bit, max(last_bit, LARGEST_NUDGE)), last_bits)
    factors = 1 + nudge * np.roll(_SHARES, seed % _SHARES.size).astype(np.promote_types(array.dtype, "float32"))
    return np.asarray(array * np.resize(factors, array.shape)).astype(array.dtype, copy=False)
