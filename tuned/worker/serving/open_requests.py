"""Checking a request to a build whose sizes are open. c/open_requests.h does the same for C."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .requests import Sizes, require_no_fault, require_within, wrong_names, wrong_type


class OpenRequests:
    """It remembers nothing of a request, as each may have sizes of its own."""

    def __init__(self, manifest: Mapping[str, Any], run: Callable[[list[np.ndarray]], list[np.ndarray]]) -> None:
        self._run = run
        self._inputs = manifest["inputs"]
        self._bounds = manifest["bounds"]
        self._names = dict.fromkeys(each["name"] for each in self._inputs).keys()
        self._dtypes = [np.dtype(each["dtype"]) for each in self._inputs]
        self._output_names = [each["name"] for each in manifest["outputs"]]
        self._ranges = manifest["shapes"][0]["ranges"]
        self._checks = manifest["shapes"][0]["checks"]

    def answer(self, given: Mapping[str, Any]) -> dict[str, Any]:
        if self._names != given.keys():
            raise wrong_names(self._names, given)
        arrays = [np.asarray(given[name]) for name in self._names]
        sizes = self._sizes(arrays)
        for name, array in zip(self._names, arrays, strict=True):
            if name in self._ranges:
                require_within(name, array, *self._ranges[name])
        outputs = self._run(arrays)
        if len(outputs) > len(self._output_names):
            require_no_fault(self._checks, outputs.pop(), sizes)
        return dict(zip(self._output_names, outputs, strict=True))

    def _sizes(self, arrays: list[np.ndarray]) -> Sizes:
        """Raises unless the arrays have the build's types, and its shapes at one size of each dimension."""
        sizes: Sizes = {}
        sums = []
        for each, dtype, array in zip(self._inputs, self._dtypes, arrays, strict=True):
            if array.dtype != dtype:
                raise wrong_type(each["name"], each["dtype"], array.dtype)
            if array.ndim != len(each["sizes"]):
                raise _wrong_shape(each, array)
            for wanted, size in zip(each["sizes"], array.shape, strict=True):
                if wanted in self._bounds:
                    if sizes.setdefault(wanted, size) != size:
                        earlier = f"{sizes[wanted]} in an earlier input or axis"
                        raise ValueError(f"{wanted} is {size} in {each['name']!r}, but {earlier}.")
                    low, high = self._bounds[wanted]
                    if not low <= size <= high:
                        limits = f"the build takes {wanted} from {low} to {high}"
                        raise ValueError(f"{wanted} is {size} in {each['name']!r}, but {limits}.")
                elif isinstance(wanted, str):
                    sums.append((each["name"], wanted, size))
                elif wanted != size:
                    raise _wrong_shape(each, array)
        for name, wanted, size in sums:
            if (total := sum(sizes[term] if term in sizes else int(term) for term in wanted.split("+"))) != size:
                raise ValueError(f"{wanted} is {size} in {name!r}, but {total} by the other inputs.")
        return sizes


def _wrong_shape(tensor: Mapping[str, Any], array: np.ndarray) -> ValueError:
    wanted = ", ".join(map(str, tensor["sizes"]))
    return ValueError(f"The input {tensor['name']!r} must have the shape [{wanted}], not {list(array.shape)}.")
