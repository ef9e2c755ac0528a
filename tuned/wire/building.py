"""Orders about a whole model: lowering it, building it, running the build, and exporting its records."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .orders import Order

Records = list[dict[str, Any]]  # each with its task, hash, schedule and seconds


@dataclass(frozen=True)
class Lowered:
    tasks: list[dict[str, Any]]
    contests: list[dict[str, Any]]
    notes: list[str]


@dataclass(frozen=True)
class Lower(Order[Lowered]):
    """Import the model, apply the recipe, and keep the result and its tasks in the job's folder."""


@dataclass(frozen=True)
class Made:
    kernels: list[dict[str, Any]]
    notes: list[str]
    largest: list[dict[str, Any]]  # its constants, if it is over the limit


@dataclass(frozen=True)
class CompileBuild(Order[Made]):
    """`records` come best first for each task; None gives the untuned model."""

    folder: Path
    records: Records | None
    won: list[int]  # the contests that go to their libraries
    size_limit: int


@dataclass(frozen=True)
class CompilePart(Order[None]):
    """The untuned build of the model in `folder`, which has the job's inputs."""

    folder: Path


@dataclass(frozen=True)
class CompileForCudaGraph(Order[None]):
    """`folder` has a copy of the build that was made of these."""

    folder: Path
    records: Records | None
    won: list[int]


@dataclass(frozen=True)
class Checked:
    seconds: float  # of its first run
    mismatch: str | None
    is_partial: bool
    blind_spot: str | None


@dataclass(frozen=True)
class CheckBuild(Order[Checked]):
    """Compare it with the framework. If its first run takes `slow_seconds`, on that input only."""

    path: Path
    cuda_graph: bool
    slow_seconds: float | None
    references: Path | None = None  # their folder, if it is not the job's


@dataclass(frozen=True)
class TimeBuild(Order[float]):
    path: Path
    cuda_graph: bool


@dataclass(frozen=True)
class ProfileBuild(Order[dict[str, dict[str, float]] | None]):
    path: Path


@dataclass(frozen=True)
class AddRecords(Order[None]):
    records: Records


@dataclass(frozen=True)
class WriteRecords(Order[None]):
    folder: Path


@dataclass(frozen=True)
class WriteModule(Order[None]):
    """The module that the records apply to."""

    path: Path


@dataclass(frozen=True)
class MakeRepro(Order[str]):
    task: int
    schedule: str
    about: str
