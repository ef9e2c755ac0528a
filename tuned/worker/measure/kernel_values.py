"""Made-up arguments for timing and checking one kernel."""

import re
from collections.abc import Sequence

import numpy as np

from ...wire.tuning import Argument
from ..values import Task

# Signed floats make the best test, but a root or a logarithm turns them into NaN, and a threshold into zeros.
FLOAT_STYLES = {"signed": (-1, 1), "positive": (0.1, 1.1), "above one": (1, 3), "large": (-300, 300)}
MOST_INTEGER, MOST_SHIFT = 100, 7
_INDIRECT = re.compile(
    r"\w\[[^\]\n]*\w\[|(range|serial|grid)\([^)\n]*\w\[|take|gather|scatter|embed|extern|index_|dyn\.|dynamic_"
)


def reads_by_index(text: str) -> bool:
    """Whether what TVM has printed may use a tensor's values as positions, which it does without bounds checks."""
    return bool(_INDIRECT.search(text))


def integer_range(task: Task, arguments: Sequence[Argument]) -> tuple[int, int]:
    """The sizes that its integers may safely have, both ends included. Zero may be a divisor, so it is left out."""
    text = f"{task.name} {task.computation}"
    if reads_by_index(text):
        return 0, min((size for shape, _ in arguments for size in shape if size > 1), default=2) - 1
    return (1, MOST_SHIFT) if re.search("shift|pow|<<|>>", text) else (-MOST_INTEGER, MOST_INTEGER)


def takes_nan(task: Task, arguments: Sequence[Argument]) -> bool:
    """Whether every schedule of the task must give NaN in the same places.

    NaN is no index, and a kernel with bytes among its arguments may compute in integers, which have none. TVM's
    Winograd multiplies by constant zeros, which spread a NaN unless the schedule unrolls them away.
    """
    has_bytes = any(dtype.endswith("int8") for _, dtype in arguments)
    is_winograd = not task.constructed and "winograd" in f"{task.name} {task.label}"
    return not (has_bytes or is_winograd or reads_by_index(f"{task.name} {task.computation}"))


def with_nan(value: np.ndarray) -> np.ndarray:
    """NaN at the start, so that there are whole rows and windows of it, some with a part, and some with none."""
    changed = value.copy()
    changed.flat[: value.size // 3 + 1] = np.nan
    return changed


def is_integer(argument: Argument) -> bool:
    return "int" in argument[1]


def values(position: int, argument: Argument, style: str, integers: tuple[int, int] | None = None) -> np.ndarray:
    """Without `integers`, those are 0 and 1."""
    shape, dtype = argument
    random = np.random.default_rng(position)
    if "float" in dtype:
        low, high = FLOAT_STYLES[style]
        return np.asarray(random.random(shape, dtype="float32") * (high - low) + low).astype(dtype)
    if not (integers and is_integer(argument)):
        return random.integers(0, 2, shape).astype(dtype)
    low, high = integers
    drawn = random.integers(low, high + 1, shape)
    if low < 0:
        drawn = np.where(drawn == 0, 1, abs(drawn) if dtype.startswith("u") else drawn)
    return np.asarray(drawn).astype(dtype)
