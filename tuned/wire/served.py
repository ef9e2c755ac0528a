"""Orders to a child that serves a build. It also answers the intake's `Time`, `Pid` and `UseGpu`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .orders import Order


@dataclass(frozen=True)
class OpenBuild(Order[None]):
    """`inputs` and `shapes` say what to time it on. They are those of a manifest, which may be another build's."""

    path: Path
    package: str | None  # if the path is a wheel's
    inputs: list[dict[str, Any]]
    shapes: list[dict[str, Any]]


@dataclass(frozen=True)
class Reload(Order[None]):
    """Load the build, into other memory than before."""
