"""Orders to the intake."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .orders import Order


@dataclass(frozen=True)
class Load(Order[dict[str, Any]]):
    """Store the model in `folder`. Gives its description."""

    path: Path
    function: str | None
    folder: Path
    inputs: dict[str, Any]
    outputs: list[str]
    data: str | None
    setup: str | None
    threads: int
    engine: str
    operators: list[str]  # of ONNX, that the engine imports
    imports_torch: bool
    in_runtime: bool
    own_python: str | None = None  # Tunedeck's interpreter, if the intake runs in the user's


@dataclass(frozen=True)
class Time(Order[float]):
    """One sample of the framework's latency."""


@dataclass(frozen=True)
class ForeignShare(Order[float]):
    """Of its cores, what others took during the timings."""


@dataclass(frozen=True)
class Pid(Order[int]):
    """The process that holds a GPU's context. The one that the daemon started may be a script around Python."""


@dataclass(frozen=True)
class UseGpu(Order[str | None]):
    """Makes `Time` run the model on that GPU. Or gives why it cannot, and `Time` stays on the CPU."""

    uuid: str


@dataclass(frozen=True)
class CheckExports(Order[dict[str, Any]]):
    """From an intake in the user's interpreter to one in Tunedeck's, as is `AdoptProgram`."""

    folder: str
    operators: list[str]
    engine: str
    failure: str | None


@dataclass(frozen=True)
class AdoptProgram(Order[str | None]):
    folder: str
    names: list[str]
    failure: str | None
    keep: bool
