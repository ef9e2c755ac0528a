from dataclasses import dataclass
from pathlib import Path

from .data import Arrays
from .inputs import Given


@dataclass(frozen=True)
class Request:
    """A model to store in `folder`, and what the job's engine is able to import."""

    path: Path
    function: str | None
    made: object  # what the function returned, if `path` is a .py file
    inputs: Given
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
