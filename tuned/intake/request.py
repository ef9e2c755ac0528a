from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..wire.intake import Pretrained
from .data import Arrays, fitted, named, requests_in, resized, with_shapes
from .inputs import Declared, Given, Input, lengths_of, named_by_job, open_sizes_of, settle
from .open_inputs import example_dims, require_open


@dataclass(frozen=True)
class Request:
    """A model to store in `folder`, and what the job's engine is able to import."""

    path: Path
    function: str | None
    made: object  # what the function returned, if `path` is a .py file
    inputs: Given
    starts: list[str]
    outputs: list[str]
    data: Arrays
    folder: Path
    threads: int
    engine: str
    operators: list[str]
    imports_torch: bool
    in_runtime: bool
    own_python: str | None  # Tunedeck's interpreter, if this process runs in the user's
    dims: dict[str, int]
    normalizes: bool
    tolerance: float | None
    only_to_time: Path | None
    is_one_of_several: bool  # shapes, which share the data
    stored_in: Path | None
    retrains: Path | None = None
    bounds: dict[str, list[int]] = field(default_factory=dict)  # of the dimensions that stay open
    pretrained: Pretrained | None = None
    metric: str | None = None
    samples: Callable[[dict[str, int]], Arrays] | None = (
        None  # the model's own values at any sizes, where `data` has none
    )
    is_decoder: bool = False  # a language model, as a function of its cache

    def settled(self, declared: Sequence[Declared]) -> tuple[list[Input], Arrays]:
        """The model's inputs at this shape, and the user's values for them."""
        arrays = self.first_sample(declared)
        declared, given = named_by_job(declared, self.inputs)
        for each in declared:
            if self.is_one_of_several and each.name in arrays:
                arrays[each.name] = resized(arrays[each.name], lengths_of(each, self.dims))
        arrays = (self.samples(self.dims) if self.samples else {}) | arrays
        inputs = settle(declared, with_shapes(given, arrays, declared), self.dims)
        if self.bounds:
            pairs = zip(inputs, declared, strict=True)
            inputs = [
                replace(each, sizes=open_sizes_of(own, each.shape, self.dims, self.bounds)) for each, own in pairs
            ]
        return inputs, fitted(arrays, inputs)

    def first_sample(self, declared: Sequence[Declared]) -> Arrays:
        """The user's values for one request. Under `auto`, a batch whose size nothing fixes has one sample."""
        declared, given = named_by_job(declared, self.inputs)
        arrays = named(self.data, declared)
        for each in (each for each in declared if each.name in arrays):
            shape = given.get(each.name, {}).get("shape") or each.shape
            batch = shape[0] if shape else None
            batch = self.dims.get(batch) if isinstance(batch, str) else batch
            rank = None if shape is None else len(shape)
            arrays[each.name] = requests_in(arrays[each.name], rank, batch or (1 if self.metric else None))[0, ...]
        return arrays

    def examples(self, declared: Sequence[Declared]) -> tuple[list[Input], Arrays]:
        """The inputs to export the model at, and to look for its indexes in. Raises `CannotStayOpen`."""
        if not self.bounds or self.only_to_time:
            return self.settled(declared)
        require_open(self.settled(declared)[0], self.bounds)
        return replace(self, dims=example_dims(self.dims, self.bounds)).settled(declared)
