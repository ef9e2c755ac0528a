"""Inputs on which a rewrite or a kernel that is right on ordinary values may go wrong."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from ..worker.measure.compare import is_float
from ..worker.measure.kernel_values import with_nan
from ..worker.measure.references import Reference
from . import allowances
from .inputs import Input, Loaded
from .references import Values, is_mask

LARGEST_WHOLE = 255
OFFSET = 1000
NARROW_OFFSET = 30  # in 16 bits, where 1000 would leave nothing of the values
FEWEST_INTEGERS = 8  # a smaller input of them is likely a setting, such as a length
# A large model gets only the first few, to keep submitting and building it quick.
FEWEST = 2
MOST_SECONDS = 1  # of the framework's runs; measuring its error takes about ten times as long
MOST_BYTES = 100 << 20

Change = Callable[[Input, np.ndarray], np.ndarray]


def references(
    loaded: Loaded, ordinary: Sequence[Reference], positions: Collection[str] | None, seconds: float
) -> list[Reference]:
    """The hostile inputs that the framework takes.

    `positions` names the inputs that decide some, if that is known. `seconds` is how long one run takes.
    """
    usual = ordinary[0]
    size = sum(each.nbytes for each in (*usual.inputs, *usual.outputs))
    most = max(FEWEST, min(MOST_SECONDS / max(seconds, 1e-6), MOST_BYTES / max(size, 1)))
    allowed = allowances.for_hostile(ordinary)
    found: list[Reference] = []
    for hostility, values, is_of_masks in _inputs(loaded, usual.inputs, positions):
        if len(found) + 1 > most:
            break
        with contextlib.suppress(Exception):
            if len(outputs := loaded.compute(values)) == len(usual.outputs):
                found.append(Reference(values, outputs, None, allowed, hostility, is_of_masks))
    return found


def _inputs(loaded: Loaded, usual: Values, positions: Collection[str] | None) -> Iterator[tuple[str, Values, bool]]:
    pairs = list(zip(loaded.inputs, usual, strict=True))
    masks = {each.name for each, value in pairs if is_mask(loaded, each, value)}
    data = {each.name: value for each, value in pairs if value.size and each.name not in masks}
    floats = {name for name, value in data.items() if is_float(value)}
    settings = {*(positions or ()), *(name for name, value in data.items() if value.size == 1)}
    free = {each.name for each in loaded.inputs if not each.range} - settings
    counts = {name for name, value in data.items() if value.dtype.kind in "iu" and value.size >= FEWEST_INTEGERS}
    counts = set() if positions is None else (counts & free) - loaded.index_ranges.keys()
    kinds: list[tuple[str, Change, set[str]]] = [
        ("left padding", _left_padded, masks),
        ("NaN", lambda _, value: with_nan(value), floats & free),
        ("whole numbers", _whole, floats | counts),
        ("a large offset", _offset, floats & free),
        ("a blank frame", lambda _, value: np.zeros_like(value), floats & free),
        ("infinities", _with_infinities, floats & free),
        ("a masked row", _with_masked_row, masks),
    ]
    for hostility, change, names in kinds:
        if names:
            values = [np.asarray(change(each, v), v.dtype) if each.name in names else v for each, v in pairs]
            yield hostility, values, names is masks


def _whole(each: Input, value: np.ndarray) -> np.ndarray:
    """Every number of the range, as far as there is room. Integers leave out zero, which may be a divisor."""
    if is_float(value):
        low, high = each.range or (-LARGEST_WHOLE // 4, LARGEST_WHOLE + 1)
    else:
        low, high = 1, min(LARGEST_WHOLE, np.iinfo(value.dtype).max) + 1
    random = np.random.default_rng(list(each.name.encode()))
    return random.permutation(np.resize(random.permutation(np.arange(low, high)), value.size)).reshape(value.shape)


def _offset(each: Input, value: np.ndarray) -> np.ndarray:
    return np.asarray(value.astype("float64") + (OFFSET if value.itemsize > 2 else NARROW_OFFSET))


def _with_infinities(each: Input, value: np.ndarray) -> np.ndarray:
    """One at the start, and a last row that is all negative ones."""
    changed = value.copy()
    row = value.shape[-1] if value.ndim and value.shape[-1] < value.size else 1
    changed.flat[-row:] = -np.inf
    changed.flat[0] = np.inf
    return changed


def _left_padded(each: Input, value: np.ndarray) -> np.ndarray:
    return _masked(value, np.s_[..., : max(1, value.shape[-1] // 3)])


def _with_masked_row(each: Input, value: np.ndarray) -> np.ndarray:
    return _masked(value, np.s_[-1] if value.ndim > 1 else np.s_[:])


def _masked(mask: np.ndarray, hidden: object) -> np.ndarray:
    """A mask of zeros and negative numbers is one to add to scores, and keeps its own fill."""
    is_added = mask.max() == 0 and mask.min() < 0
    changed = mask.copy() if is_added else np.ones_like(mask)
    changed[hidden] = mask.min() if is_added else 0  # type: ignore[call-overload]
    return changed
