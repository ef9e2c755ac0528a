"""Describing a model with open sizes for the loader, and storing the framework's outputs at untuned sizes."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..compiler.ir import open_sizes
from ..wire import shapes
from ..wire.errors import DoesNotRun, Refusal
from ..worker.measure import references
from ..worker.measure.compare import has_nan
from ..worker.measure.references import Reference
from .inputs import Loaded
from .open_inputs import Bounds, CannotStayOpen, Dims, dims_to_check
from .references import choose
from .serving import described_input, described_shape
from .stored_shape import Shape

MOST_BYTES = 32 << 20  # of the inputs and outputs at a checked size
MOST_NEEDED_BYTES = 512 << 20  # at one that cannot be lowered
MOST_SECONDS = 2  # of the framework's run there, as the tuned shapes foretell it

Sizes = Sequence[int | str]  # of a tensor's axes, each a number or an expression


def describe(
    folder: Path,
    own: Sequence[Shape],
    shares: Sequence[float],
    bounds: Bounds,
    output_sizes: Sequence[Sizes],
    load: Callable[[Dims], Loaded],
) -> dict[str, Any]:
    """`load` runs the framework at other sizes."""
    first = own[0].loaded
    known = _Sizes(first, output_sizes, bounds)
    for shape in own:
        known.require_to_hold(shape.dims, shape.loaded.outputs)
    allowances = references.widest_allowances([each for shape in own for each in shape.references])
    checked: list[dict[str, Dims]] = []
    for dims in _affordable(own, known, bounds):
        try:
            loaded = load(dims)
        except Refusal as refusal:
            cause = refusal.cause if isinstance(refusal, DoesNotRun) else str(refusal)
            advice = "Give ranges in which it runs at every size, or lists of sizes."
            raise Refusal(f"At {shapes.title(dims)}: {cause.rstrip('.')}. {advice}") from refusal
        known.require_to_hold(dims, loaded.outputs)
        found = choose(loaded, ())[0] if has_nan(loaded.outputs) else Reference(loaded.values, loaded.outputs)
        (kept := shapes.checked_size_folder(folder, len(checked))).mkdir(parents=True)
        references.save(kept, [Reference(found.inputs, found.outputs, allowances=allowances)])
        checked.append({"dims": dims})
    outputs = []
    for name, output, sizes in zip(first.names_of_outputs, first.outputs, output_sizes, strict=True):
        axes = [size if size in bounds else None for size in sizes]
        described = {"name": name, "shape": list(output.shape), "dtype": output.dtype.name, "sizes": list(sizes)}
        outputs.append(described | ({"axes": axes} if any(axes) else {}))
    return {
        "inputs": [described_input(each) | {"sizes": list(each.sizes)} for each in first.inputs],
        "outputs": outputs,
        "shapes": [described_shape(each, share) for each, share in zip(own, shares, strict=True)],
        "dims": {},
        "checked_sizes": checked,
        "unchecked_indexes": [],
    }


class _Sizes:
    """The shapes of a model's inputs and outputs at any sizes."""

    def __init__(self, first: Loaded, output_sizes: Sequence[Sizes], bounds: Bounds) -> None:
        limits = {name: (low, high) for name, (low, high) in bounds.items()}
        listed = [*(each.sizes for each in first.inputs), *output_sizes]
        self._all = [[open_sizes.parsed(str(size), limits) for size in sizes] for sizes in listed]
        self._item_bytes = [each.itemsize for each in (*first.values, *first.outputs)]
        self._first = first

    def _at(self, dims: Dims) -> list[list[int]]:
        return [[open_sizes.value_at(size, dims) for size in sizes] for sizes in self._all]

    def bytes_at(self, dims: Dims) -> int:
        return sum(math.prod(shape) * n for shape, n in zip(self._at(dims), self._item_bytes, strict=True))

    def require_to_hold(self, dims: Dims, outputs: Sequence[np.ndarray]) -> None:
        foretold = self._at(dims)[len(self._first.inputs) :]
        where = f"at {shapes.title(dims)}"
        if len(outputs) != len(foretold):
            raise CannotStayOpen(f"{where}, the model has other outputs")
        for name, shape, output in zip(self._first.names_of_outputs, foretold, outputs, strict=True):
            if list(output.shape) != shape:
                both = f"{list(output.shape)} in {self._first.framework} and {shape} in the graph"
                raise CannotStayOpen(f"{where}, the output {name} is {both}")


def _affordable(own: Sequence[Shape], known: _Sizes, bounds: Bounds) -> Iterator[Dims]:
    """A size that would cost too much is halved."""

    def seconds(dims: Dims) -> float:
        return min(
            each.seconds * math.prod(max(1, dims[name] / max(1, each.dims[name])) for name in bounds) for each in own
        )

    seen: list[Dims] = []
    for dims, large in dims_to_check(own[0].dims, bounds, own[0].loaded.doubtful_sizes):
        while large and dims[large] // 2 >= max(1, bounds[large][0]):
            if known.bytes_at(dims) <= MOST_BYTES and seconds(dims) <= MOST_SECONDS:
                break
            dims = dims | {large: dims[large] // 2}
        if dims not in seen:
            if not large and known.bytes_at(dims) > max(
                MOST_NEEDED_BYTES, *(known.bytes_at(each.dims) for each in own)
            ):
                raise CannotStayOpen(f"it would have to be checked at {shapes.title(dims)}, which is too large")
            seen.append(dims)
            yield dims
