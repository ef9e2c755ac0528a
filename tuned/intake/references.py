"""Choosing the inputs that builds are checked on: several, on which the framework's outputs could show a fault."""

import contextlib
import itertools
from collections.abc import Collection, Iterator

import numpy as np

from ..worker.measure.compare import Allowance, has_nan, is_float, is_varied, mismatch
from ..worker.measure.references import Reference
from .inputs import STYLES, Input, Loaded, make_values

Values = list[np.ndarray]


def choose(loaded: Loaded, given: Collection[str]) -> list[Reference]:
    """The first is the one to time on. `given` names the inputs that the user's data has values for."""
    usual = _reference(loaded.values, loaded.outputs)
    kept = [usual] if given or not has_nan(usual.outputs) else []
    for values in _candidates(loaded, given):
        if len(kept) > 1 and _merit(kept) == 2 * len(usual.outputs):
            break
        is_new = not any(all(map(np.array_equal, values, each.inputs)) for each in (usual, *kept))
        if is_new and (found := _run(loaded, values)) and (len(kept) < 2 or _merit([*kept, found]) > _merit(kept)):
            kept.append(found)
    kept = kept or [usual]
    if (padded := _padded(loaded, kept[-1].inputs)) and (found := _run(loaded, padded)):
        kept.append(found)
    return kept


def _merit(references: list[Reference]) -> int:
    """A point for each output that is varied, and one for each that depends on the inputs."""
    outputs = list(zip(*(each.outputs for each in references), strict=True))
    depends = [any(mismatch([other], [first]) for other in others) for first, *others in outputs]
    return sum(map(is_varied, outputs)) + sum(depends)


def _run(loaded: Loaded, values: Values) -> Reference | None:
    """None for values that the model does not take."""
    with contextlib.suppress(Exception):
        outputs = loaded.compute(values)
        if len(outputs) == len(loaded.outputs) and not has_nan(outputs):
            return _reference(values, outputs)
    return None


def _reference(values: Values, outputs: Values) -> Reference:
    return Reference(values, outputs, allowances=[Allowance()] * len(outputs))


def _candidates(loaded: Loaded, given: Collection[str]) -> Iterator[Values]:
    """The usual values in another order, which are as valid as they were; then other kinds of generated ones."""

    def shifted(each: Input, value: np.ndarray) -> np.ndarray:
        if each.name not in loaded.index_ranges:
            return np.roll(value, 1) if "float" in each.dtype else value
        sizes = np.broadcast(*loaded.index_ranges[each.name]).shape  # a column keeps to its own table
        alike = [axis for axis, size in enumerate(sizes) if size == 1]
        return np.roll(value, 1, None if len(alike) == len(sizes) else alike)

    yield (usual := list(map(shifted, loaded.inputs, loaded.values)))
    for style, seed in itertools.product(STYLES, (1, 2)):
        made = make_values(loaded.inputs, loaded.index_ranges, style, seed)
        yield [own if each.name in given else new for each, own, new in zip(loaded.inputs, usual, made, strict=True)]


def is_mask(loaded: Loaded, each: Input, value: np.ndarray) -> bool:
    """Whether the input has `mask` in its name, or is of flags with the shape of the token ids."""
    indices = [other.shape for other in loaded.inputs if other.name in loaded.index_ranges]
    beside_ids = each.shape in indices and each.name not in loaded.index_ranges and len(each.shape) > 1
    are_flags = beside_ids and not is_float(value) and bool(np.isin(value, (0, 1)).all() and value.any())
    is_long = value.size > 0 and value.ndim > 0 and value.shape[-1] > 1
    return ("mask" in each.name.lower() or are_flags) and is_long and not each.range


def _padded(loaded: Loaded, values: Values) -> Values | None:
    """With the end of each attention mask switched off, as for a short sentence in a batch."""

    def is_open(value: np.ndarray) -> bool:
        """All ones, or the noise that a float mask is given for want of anything better."""
        return bool((value == 1).all()) or (value.dtype.kind == "f" and np.unique(value).size > 2)

    padded = list(values)
    for position, (each, value) in enumerate(zip(loaded.inputs, values, strict=True)):
        if is_mask(loaded, each, value) and is_open(value):
            padded[position] = np.ones_like(value)
            padded[position][..., value.shape[-1] * 2 // 3 :] = 0
    return padded if any(new is not old for new, old in zip(padded, values, strict=True)) else None
