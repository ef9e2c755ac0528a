"""Whether padding a request, or splitting its batch, gives what the framework gives at the request's own size."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...wire import shapes
from ..serving.requests import Requests, RunShape
from . import references
from .compare import mismatch

_WAYS = {"pads": "padded", "splits": "split"}


def checked_dims(
    folder: Path, serving: Mapping[str, Any], run: RunShape, tolerance: float | None
) -> dict[str, dict[str, Any]]:
    """`serving`'s dims, without the ways that give a wrong answer at one of its checked sizes."""
    dims = {name: dict(dim) for name, dim in serving["dims"].items()}
    names = [each["name"] for each in serving["inputs"]]
    allowances = references.widest_allowances(references.load(folder))
    for number, size in enumerate(serving["checked_sizes"]):
        if dims[size["dim"]][size["way"]]:
            (reference,) = references.load(shapes.checked_size_folder(folder, number))
            try:
                found = Requests({**serving, "dims": dims}, run).answer(dict(zip(names, reference.inputs, strict=True)))
                difference = mismatch(list(found.values()), reference.outputs, tolerance, allowances)
            except (ValueError, IndexError) as error:
                difference = str(error).partition(". ")[0]
            if difference:
                rule_out(dims[size["dim"]], size["dim"], size["way"], f"at {shapes.title(size['dims'])}, {difference}")
    return dims


def rule_out(dim: dict[str, Any], name: str, way: str, problem: str | None) -> None:
    """Closes one way of a dimension if there is a problem, and adds that to its reasons."""
    if problem and dim[way]:
        dim |= {way: False, "why": f"{dim['why'] or ''} {name} is not {_WAYS[way]}: {problem.rstrip('.')}.".strip()}
