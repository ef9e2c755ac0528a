"""Orders about a whole model: lowering it, building it, running the build, and exporting its records."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .orders import Order

Records = list[dict[str, Any]]  # each with its task, hash, schedule and seconds
Calls = dict[str, list[int]]  # by function, some of its calls; they are counted in the order of a run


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
class Lowering:
    """Calls that have the kernels which a build from other records would give them."""

    precision: str
    records: Records
    calls: Calls


@dataclass(frozen=True)
class CompileBuild(Order[Made]):
    """`records` come best first for each task; None gives the untuned model."""

    folder: Path
    records: Records | None
    won: list[int]  # the contests that go to their libraries
    size_limit: int
    lowerings: list[Lowering]


@dataclass(frozen=True)
class Shared:
    groups: list[Records]  # the records to apply, each with those of other tasks that are derived from it
    won: list[int]
    runners_up: Records  # the other records that would leave the build's size as it is


@dataclass(frozen=True)
class ShareWeights(Order[Shared]):
    """Of the options that are ahead, keep those whose copies of the weights fit the build's size."""

    groups: list[Records]  # of each task that may have a record, the best first
    default_seconds: list[float | None]  # by task
    model_seconds: float
    room: int  # bytes, beyond the weights
    replaced: list[int]  # the tasks whose calls go to another task
    won: list[int]  # the contests that go to their libraries
    gains: list[float | None]  # by contest, the seconds of a mean request that its library saves, if it may have it


@dataclass(frozen=True)
class WriteLoader(Order[dict[str, Any]]):
    """A build's run.py. Gives the manifest's `cpu_features` and `file_checksum`."""

    library: Path
    has_run_here: bool


@dataclass(frozen=True)
class WriteRuntime(Order[None]):
    folder: Path


@dataclass(frozen=True)
class LinkSample(Order[None]):
    """Compile the simplest kernel, and link it as a model is linked."""

    folder: Path


@dataclass(frozen=True)
class CompilePart(Order[None]):
    """The untuned build of the model in `folder`, which has the job's inputs."""

    folder: Path


@dataclass(frozen=True)
class Checked:
    seconds: float  # of its first run
    mismatch: str | None
    is_partial: bool
    blind_spot: str | None
    mean_error: float | None  # of the output that is furthest off, over its mean size
    caveat: str | None  # how it differs on a hostile input, under the stock recipe


@dataclass(frozen=True)
class CheckBuild(Order[Checked]):
    """Compare it with the framework. If its first run takes `slow_seconds`, on that input only."""

    path: Path
    cuda_graph: bool
    slow_seconds: float | None
    references: Path | None = None  # their folder, if it is not the job's
    shape: int = 0


@dataclass(frozen=True)
class CheckOpenBuild(Order[str | None]):
    """How a build with open sizes is wrong at one of the job's checked sizes, if it is."""

    path: Path
    sizes: list[dict[str, int]]


@dataclass(frozen=True)
class CheckSizes(Order[dict[str, dict[str, Any]]]):
    """Gives `serving`'s dims, without any padding or splitting that this build gets wrong."""

    path: Path
    cuda_graph: bool
    serving: dict[str, Any]


@dataclass(frozen=True)
class Tried:
    """A mixture of precisions."""

    calls: dict[str, Calls]  # by each lower precision
    seconds: float  # of all kernels, in a mean request
    figure: float  # on the search's samples
    limit: float  # the strictest one that it meets there


@dataclass(frozen=True)
class Mixed:
    chosen: Tried
    front: list[Tried]  # the slowest first, with the chosen one
    has_stepped_back: bool  # a faster one met the limit only on the search's samples
    harms: dict[str, float | None]  # all that have been measured; None is infinite
    unmeasured: int  # options whose own harm would matter, and for which there was no time


@dataclass(frozen=True)
class Mix(Order[Mixed]):
    """Find the fastest mixture that meets the limit, from a library of each precision."""

    exact: Path
    lowered: dict[str, Path]
    offered: dict[str, list[str]]  # the functions that each of those has in its precision
    shares: list[float]  # of the shapes
    metric: str
    limit: float
    harms: dict[str, float | None]  # as an earlier one gave them
    seconds: float  # for measuring the layers one by one


@dataclass(frozen=True)
class Measured:
    seconds: float  # of its first run
    figure: float
    samples: int
    mean_error: float | None
    mismatch: str | None  # how it misses the limit, or loses a NaN


@dataclass(frozen=True)
class MeasureAccuracy(Order[Measured]):
    """On the samples that are kept from the search."""

    path: Path
    cuda_graph: bool
    metric: str
    limit: float


@dataclass(frozen=True)
class TimeBuild(Order[float]):
    path: Path
    cuda_graph: bool
    shape: int = 0


@dataclass(frozen=True)
class Profile:
    kernels: dict[str, dict[str, float]]  # each one's `calls` and its `seconds` in one run
    run: list[str]  # the kernels as they are called


@dataclass(frozen=True)
class ProfileBuild(Order[Profile | None]):
    """The first shape comes last: the others are made from it."""

    path: Path
    shape: int = 0


@dataclass(frozen=True)
class ProfileInTurns(Order[list[list[dict[str, float]]]]):
    """Gives each library's runs, as seconds by kernel in a mean request."""

    paths: list[Path]
    shares: list[float]  # of its shapes


@dataclass(frozen=True)
class DescribeRecords(Order[list[str]]):
    """Their schedules, for people to read."""

    records: Records


@dataclass(frozen=True)
class BriefRecords(Order[list[dict[str, Any]]]):
    """Their schedules, as a folder of records has them."""

    records: Records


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
    losers: list[int]  # the tasks whose calls go to an alternative


@dataclass(frozen=True)
class MakeRepro(Order[str]):
    task: int
    schedule: str
    about: str
