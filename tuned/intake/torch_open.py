"""Exporting a torch module once, for all sizes within the job's bounds."""

import re
from collections.abc import Sequence
from typing import Any

import torch

from ..wire.errors import headline
from .open_inputs import Bounds, CannotStayOpen
from .torch_decompositions import DecomposingEarly
from .torch_exports import exported

_VIOLATION = re.compile(r"^\s*- (.*)", re.MULTILINE)


def program_of(module: Any, tensors: list[Any], sizes: Sequence[Sequence[int | str]], bounds: Bounds) -> Any:
    """torch.export fails if the module does something else at some of these sizes, other than at 0 and 1."""
    try:
        # torch takes every size to be 2 or more, and refuses a range that has only one such size.
        dims = {name: torch.export.Dim(name, min=low, max=max(high, 3)) for name, (low, high) in bounds.items()}
        axes = [{axis: _dim(size, dims) for axis, size in enumerate(own) if isinstance(size, str)} for own in sizes]
        with DecomposingEarly():
            return exported(module, tensors, dynamic_shapes=(tuple(axes),))
    except Exception as error:
        violation = _VIOLATION.search(str(error)) if "Constraints violated" in str(error) else None
        cause = violation[1][:300] if violation else headline(error)[:300]
        raise CannotStayOpen(f"torch.export cannot export the model for all of them: {cause.rstrip('.')}") from error


def _dim(size: str, dims: dict[str, Any]) -> Any:
    """torch can name one dimension plus a number. It works a sum of several out for itself."""
    name, *rest = size.split("+")
    if not rest:
        return dims[name]
    return dims[name] + int(rest[0]) if rest[0].isdecimal() else torch.export.Dim.AUTO
