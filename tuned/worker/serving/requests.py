"""Checking a request, and fitting it to one of a build's shapes. c/requests.h does the same for C."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from .gpu_arrays import GpuArray

Array = np.ndarray | GpuArray
Arrays = list[Any]  # of those, and of numpy's alone unless the request had one on the GPU
RunShape = Callable[[int, Arrays], Arrays]  # takes the number of a shape, and inputs of exactly that shape
Sizes = dict[str, int]  # by dimension
MOST_KINDS = 4096  # of requests that are remembered
# What a mask may have to meet along a padded axis, from the mildest. Each has its test, and its words.
MASK_RULES: dict[str, tuple[Callable[[np.ndarray, int], Any], str]] = {
    "some": (lambda is_on, axis: is_on.any(axis).all(), "at some position"),
    "first": (lambda is_on, axis: is_on.take(0, axis).all(), "at the first position"),
    "all": (lambda is_on, axis: is_on.all(), "at every position"),
}


class _ElementRanges:
    """For an input whose elements index different tables. `shape` broadcasts to it, and None is for no index."""

    def __init__(self, shape: Sequence[int], ranges: Sequence[Sequence[int] | None]) -> None:
        parts = zip(*((True, *each) if each else (False, 0, 0) for each in ranges), strict=True)
        self._parts = [np.reshape(each, shape) for each in parts]

    def require(self, name: str, array: np.ndarray) -> None:
        """The array may be smaller than the build's shape."""
        is_index, lows, highs = (each[tuple(map(slice, array.shape))] for each in self._parts)
        if (is_outside := is_index & ~((lows <= array) & (array < highs))).any():
            place = np.argwhere(is_outside)[0].tolist()
            low, high, value = (each.item(*place) for each in np.broadcast_arrays(lows, highs, array))
            raise _outside(f"{name!r} at {place}", low, high, value)


class Requests:
    """`described` has a manifest's `inputs`, `outputs`, `shapes` and `dims`."""

    def __init__(self, described: Mapping[str, Any], run: RunShape) -> None:
        self._inputs, self._outputs, self._run = described["inputs"], described["outputs"], run
        self._shapes, self._dims = described["shapes"], described["dims"]
        self._batch = next((name for name, dim in self._dims.items() if dim["splits"]), None)
        elements = [sum(map(math.prod, shape["inputs"])) for shape in self._shapes]
        self._smallest_first = sorted(range(len(elements)), key=elements.__getitem__)
        self._names = dict.fromkeys(each["name"] for each in self._inputs).keys()
        self._element_ranges = [
            {name: _ElementRanges(**each) for name, each in shape.get("element_ranges", {}).items()}
            for shape in self._shapes
        ]
        self._fitted: dict[tuple[Any, ...], tuple[Sizes, int | None]] = {}  # by the inputs' shapes and types

    def answer(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """After a run, Python's caches are cold. So a kind of request is checked and fitted only once."""
        if self._names != given.keys():
            raise wrong_names(self._names, given)
        arrays = [each if isinstance(each := given[name], GpuArray) else np.asarray(each) for name in self._names]
        if not (fitted := self._fitted.get(kind := tuple((array.shape, array.dtype) for array in arrays))):
            self._require_types(arrays)
            fitted = self._sizes(arrays), self._smallest_for(arrays)
            if len(self._fitted) < MOST_KINDS:
                self._fitted[kind] = fitted
        sizes, number = fitted
        outputs = self._answer(arrays, sizes) if number is None else self._in_shape(number, arrays, sizes)
        return {each["name"]: output for each, output in zip(self._outputs, outputs, strict=True)}

    def _require_types(self, arrays: Arrays) -> None:
        for each, array in zip(self._inputs, arrays, strict=True):
            if array.dtype.name != each["dtype"] or not array.dtype.isnative:
                raise wrong_type(each["name"], each["dtype"], array.dtype)

    def _smallest_for(self, arrays: Arrays) -> int | None:
        return next((number for number in self._smallest_first if self._fits(number, arrays)), None)

    def _sizes(self, arrays: Arrays) -> Sizes:
        sizes: Sizes = {}
        for each, array in zip(self._inputs, arrays, strict=True):
            if array.ndim != len(each["shape"]):
                raise self._no_fit(arrays)
            for name, size in zip(_axes(each), array.shape, strict=True):
                if name and sizes.setdefault(name, size) != size:
                    raise ValueError(f"{name} is {size} in {each['name']!r}, but {sizes[name]} in an earlier input.")
        return sizes

    def _fits(self, number: int, arrays: Arrays, apart_from: str | None = None) -> bool:
        return all(
            size == room
            or (name is not None and size > 0 and (name == apart_from or (size < room and self._dims[name]["pads"])))
            for each, array, shape in zip(self._inputs, arrays, self._shapes[number]["inputs"], strict=True)
            for name, size, room in zip(_axes(each), array.shape, shape, strict=True)
        )

    def _answer(self, arrays: Arrays, sizes: Sizes) -> Arrays:
        if (number := self._smallest_for(arrays)) is not None:
            return self._in_shape(number, arrays, sizes)
        if batch := self._batch:
            rooms = (each["dims"][batch] for at, each in enumerate(self._shapes) if self._fits(at, arrays, batch))
            if step := max((room for room in rooms if room < sizes[batch]), default=0):
                return self._in_parts(arrays, sizes, batch, step)
        raise self._no_fit(arrays)

    def _in_parts(self, arrays: Arrays, sizes: Sizes, batch: str, step: int) -> Arrays:
        parts = []
        for start in range(0, sizes[batch], step):
            rows = {batch: slice(start, start + step)}
            own = [_cut(array, each, rows) for each, array in zip(self._inputs, arrays, strict=True)]
            parts.append(self._answer(own, sizes | {batch: min(step, sizes[batch] - start)}))
        by_output = zip(self._outputs, zip(*parts, strict=True), strict=True)
        return [_concatenated(pieces, _axes(each).index(batch)) for each, pieces in by_output]

    def _in_shape(self, number: int, arrays: Arrays, sizes: Sizes) -> Arrays:
        shape, padded = self._shapes[number], []
        for each, array, room in zip(self._inputs, arrays, shape["inputs"], strict=True):
            if bounds := shape["ranges"].get(each["name"]):
                require_within(each["name"], array, *bounds)
            if ranges := self._element_ranges[number].get(each["name"]):
                ranges.require(each["name"], _on_host(array))
            if array.shape != tuple(room):
                self._require_mask_fit(each, array, room)
            padded.append(_padded(array, tuple(room), each.get("pad", 0)))
        outputs = self._run(number, padded)
        if len(outputs) > len(self._outputs):
            *outputs, flags = outputs
            require_no_fault(shape["checks"], _on_host(flags), sizes)
        if not (kept := {name: slice(size) for name, size in sizes.items() if size < shape["dims"][name]}):
            return outputs
        pairs = zip(self._outputs, outputs, strict=True)
        return [_dense(_cut(output, each, kept)) for each, output in pairs]

    def _require_mask_fit(self, tensor: Mapping[str, Any], array: Array, room: Sequence[int]) -> None:
        """Where a mask hides all that a token may see, a model sees everything alike, and so the padding too."""
        for dim, axis in {dim: axis for axis, dim in enumerate(_axes(tensor)) if dim}.items():
            if array.shape[axis] < room[axis] and (rule := self._dims[dim].get("masks", {}).get(tensor["name"])):
                is_met, where = MASK_RULES[rule]
                if not is_met(_on_host(array) != np.array(tensor.get("pad", 0), array.dtype), axis):
                    raise ValueError(
                        f"The mask {tensor['name']!r} must be on {where} of each row, or padding {dim} to {room[axis]} "
                        "would change the answer. Send a request of one of the build's own sizes."
                    )

    def _no_fit(self, arrays: Arrays) -> ValueError:
        def listed(shapes: Any) -> str:
            return ", ".join(f"{each['name']} {list(shape)}" for each, shape in zip(self._inputs, shapes, strict=True))

        sizes = [" ".join(f"{name}={size}" for name, size in shape["dims"].items()) for shape in self._shapes]
        others = f" Its shapes are: {'; '.join(sizes)}." if self._dims else ""
        reasons = "".join(f" {dim['why']}" for dim in self._dims.values() if dim["why"])
        first = listed(self._shapes[0]["inputs"])
        given = listed(array.shape for array in arrays)
        return ValueError(f"The build has no shape for {given}. It takes inputs such as {first}.{others}{reasons}")


def _axes(tensor: Mapping[str, Any]) -> list[str | None]:
    """The dimension of each axis, or None for one that has no name."""
    return tensor.get("axes") or [None] * len(tensor["shape"])


def wrong_names(wanted: Collection[str], given: Collection[str]) -> TypeError:
    problems = [f"There is no input {name!r}" for name in given if name not in wanted]
    problems += [f"The input {name!r} is missing" for name in wanted if name not in given]
    return TypeError(f"{problems[0]}. The model takes {', '.join(wanted) or 'none'}.")


def wrong_type(name: str, wanted: str, given: object) -> TypeError:
    return TypeError(f"The input {name!r} must be {wanted}, not {given}.")


def _cut(array: Array, tensor: Mapping[str, Any], kept: Mapping[str, slice]) -> Array:
    index: list[Any] = [kept.get(name or "", slice(None)) for name in _axes(tensor)]
    return array.part(index) if isinstance(array, GpuArray) else np.asarray(array[tuple(index)])


def _dense(array: Array) -> Array:
    return array.dense() if isinstance(array, GpuArray) else np.asarray(array, order="C")


def _padded(array: Array, room: tuple[int, ...], pad: float) -> Array:
    """It is dense if it is on the host."""
    if isinstance(array, GpuArray):
        return array if array.shape == room else array.padded(room, pad)
    if array.shape == room:
        return np.asarray(array, order="C")
    padded = np.full(room, pad, array.dtype)
    padded[tuple(map(slice, array.shape))] = array
    return padded


def _concatenated(pieces: Sequence[Any], axis: int) -> Array:
    return GpuArray.concatenate(pieces, axis) if isinstance(pieces[0], GpuArray) else np.concatenate(pieces, axis)


def _on_host(array: Array) -> np.ndarray:
    return array.numpy() if isinstance(array, GpuArray) else array


def require_within(name: str, given: Array, low: int, high: int) -> None:
    array = _on_host(given)
    for value in (array.item(array.argmin()), array.item(array.argmax())) if array.size else ():
        if not low <= value < high:
            raise _outside(repr(name), low, high, value)


def require_no_fault(checks: Sequence[Mapping[str, Any]], flags: np.ndarray, sizes: Sizes) -> None:
    """`flags` has each check's in turn. One that needs a longer request than this is the padding's."""
    for check in checks if flags.any() else ():
        own, flags = np.split(flags, [math.prod(check["shape"])])
        own = own.reshape(check["shape"])
        for dim, needs in check.get("needs", {}).items():
            own = own & (np.reshape(needs["sizes"], needs["shape"]) <= sizes[dim])
        if own.any():
            raise ValueError(check["error"])


def _outside(what: str, low: int, high: int, value: float) -> ValueError:
    return ValueError(f"The input {what} is an index, and must be from {low} to {high - 1}. It has {value}.")
