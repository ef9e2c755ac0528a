"""The user's own values for a model's inputs, from an .npz file or from text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..wire.errors import Refusal, headline
from .inputs import Declared, Given, Input, numpy_type

Arrays = dict[str, np.ndarray]
MOST_CHARACTERS = 2_000_000  # of a text; that is more than any job keeps as samples


def is_text(path: str | None) -> bool:
    return Path(path or "").suffix.lower() == ".txt"


def read_text(path: str) -> str:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MOST_CHARACTERS)
    except OSError as error:
        raise Refusal(f"Cannot read the data {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise Refusal(f"{path} is not text in UTF-8. Save it so.") from error
    if not text.strip():
        raise Refusal(f"{path} has no text.")
    return text


def read(path: str | None) -> Arrays:
    if path is None:
        return {}
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
    except FileNotFoundError as error:
        raise Refusal(
            f"The data {path} does not exist. Check the path; in a job file it is relative to that file."
        ) from error
    except Exception as error:
        raise Refusal(
            f"{path} is not an .npz file of plain arrays ({headline(error)[:100]}). "
            "Write it with numpy.savez(path, NAME=array)."
        ) from error
    if not arrays or any(getattr(array, "dtype", np.dtype("O")).kind not in "biuf" for array in arrays.values()):
        raise Refusal(f"{path} must hold arrays of numbers. Write it with numpy.savez(path, NAME=array).")
    return arrays


def named(arrays: Arrays, declared: Sequence[Declared]) -> Arrays:
    """`numpy.savez` calls arrays that were given by position arr_0, arr_1 and so on."""
    positions = {f"arr_{position}": each.name for position, each in enumerate(declared)}
    return {positions.get(name, name): array for name, array in arrays.items()}


def requests_in(array: np.ndarray, rank: int | None, batch: int | None) -> np.ndarray:
    """With a first axis for the requests of an input of this rank, whose own first axis has that length.

    The data may count them on an axis of their own, or along the input's first. A last batch that is short is left out.
    """
    if rank is not None and array.ndim == rank + 1 and len(array):
        return array
    if not (array.ndim and batch and len(array) > batch):
        return array[None]
    return array[: len(array) // batch * batch].reshape(-1, batch, *array.shape[1:])


def with_shapes(given: Given, arrays: Arrays, declared: Sequence[Declared]) -> Given:
    """The data settles what the model and the job leave open. numpy's float64 is seldom meant."""
    typed = {each.name for each in declared if each.dtype}
    found: Given = {name: {"shape": list(array.shape)} for name, array in arrays.items()}
    for name in found.keys() - typed:
        found[name]["dtype"] = arrays[name].dtype.name.replace("float64", "float32")
    return {name: found.get(name, {}) | given.get(name, {}) for name in found | given}


def resized(array: np.ndarray, lengths: Sequence[int | None]) -> np.ndarray:
    """Cut short or repeated along the axes that have a length."""
    for axis, length in enumerate(lengths[: array.ndim]):
        if length is not None and array.shape[axis]:
            array = array.take(np.arange(length), axis, mode="wrap")
    return array


def fitted(arrays: Arrays, inputs: Sequence[Input]) -> Arrays:
    """The arrays in the inputs' types."""
    values = {}
    for name, shape, dtype in ((each.name, each.shape, each.dtype) for each in inputs if each.name in arrays):
        array = arrays[name]
        if list(array.shape) != shape:
            raise Refusal(
                f"The data for {name} has the shape {list(array.shape)}, but the job says {shape}. Correct one."
            )
        values[name] = array.astype(numpy_type(dtype), order="C")
        if "float" not in dtype and not np.array_equal(values[name], array):
            raise Refusal(f"The data for {name} is {array.dtype}, with values that its type, {dtype}, cannot hold.")
    return values
