"""Orders to the three stages of tuning: searchers, compilers, and the measurers of kernels."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .orders import Order

HOPELESS = 3  # times the best record: no drift of the machine's explains that, so a glance is enough
SLICES = 7  # in which a candidate and its rival take turns, so that the machine's drift hits them alike

Argument = tuple[tuple[int, ...], str]  # a shape and a type


DESIGN = "tunedeck.design"  # the annotation that is all of a constructed kernel's schedule
BFLOAT16_INTRINSICS = "tunedeck.wmma_"  # how their names begin, in MetaSchedule's own schedules


def design_in(schedule: str) -> dict[str, Any] | None:
    """The fields of a constructed kernel's design. None for one of TVM's own schedules."""
    if DESIGN not in schedule:
        return None
    quoted = next(given[1] for _, given, attributes, _ in json.loads(schedule)[0] if attributes == [DESIGN])
    fields: dict[str, Any] = json.loads(quoted[1:-1])
    return fields


def rounds(schedule: str) -> bool:
    return precision_of(schedule) != "float32"


def precision_of(schedule: str) -> str:
    """That its kernel rounds or quantizes factors of float32 to."""
    if (design := design_in(schedule)) is None:
        return "bfloat16" if BFLOAT16_INTRINSICS in schedule else "float32"
    rounded = (each for each in ("bfloat16", "float16", "tf32") if design.get("unit", "").endswith(each))
    return design.get("quantizes") or next(rounded, "float32")


def backend_of(schedule: str) -> str | None:
    """That makes its kernel, if it is a design which says so."""
    return (design_in(schedule) or {}).get("backend")


@dataclass(frozen=True)
class Proposal:
    """A candidate, with its features packed for the store."""

    hash: str
    schedule: str
    features: bytes | None = None
    score: float | None = None  # what the cost model expected; higher is faster


@dataclass(frozen=True)
class Known:
    """A candidate's outcome. One that failed has no time."""

    task: int
    candidate: Proposal
    seconds: float | None


@dataclass(frozen=True)
class Best:
    """The record to beat."""

    schedule: str
    seconds: float


@dataclass(frozen=True)
class PackedWeight:
    """The weight of a constructed kernel, which takes it in a layout of its own."""

    position: int  # among the arguments
    plain: Argument
    packing: str  # the text of one of the compiler's packings


@dataclass(frozen=True)
class Kernel:
    """A compiled kernel on disk. A `packed` one takes its arguments in a layout of its own, which only TVM knows."""

    path: Path
    entry: str
    arguments: list[Argument]
    packed: bool
    weights: list[int]
    integers: tuple[int, int] | None = None  # a range that is safe for its arguments, if any of them are integers
    packed_weight: PackedWeight | None = None
    tolerance: float | None = None  # for its check, if it rounds more than the plain kernel does
    noise: float = 0.0  # the same for the mean error, if a last bit may change how it rounds to whole numbers
    takes_nan: bool = False  # it makes no index and no narrow integer of its floats
    in_graph: bool = False  # it is timed inside a CUDA graph, as its build will run it
    library: str | None = None  # that it calls through a shim

    @property
    def plain_arguments(self) -> list[Argument]:
        """With a constructed kernel's weight as it is before it is packed."""
        plain = {self.packed_weight.position: self.packed_weight.plain} if self.packed_weight else {}
        return [plain.get(position, argument) for position, argument in enumerate(self.arguments)]

    @property
    def size(self) -> int:
        """About the bytes that running it elsewhere moves."""
        return self.path.stat().st_size + sum(4 * math.prod(shape) for shape, _ in self.arguments)


@dataclass(frozen=True)
class Timing:
    """A kernel's latency, and how much of its cores' time went to other processes while it was taken."""

    seconds: float
    rival_seconds: float | None  # of the kernel that it was timed beside
    core_seconds: float
    foreign_seconds: float


@dataclass(frozen=True)
class Reference:
    """Runs of a task's plain kernel. Each has its range of integers, and a file with the arguments that it wrote."""

    runs: list[tuple[tuple[int, int] | None, Path]]
    written: list[int]
    style: str  # of its floats
    with_nan: tuple[list[int], Path] | None = None  # one more run, with NaN in these arguments


@dataclass(frozen=True)
class Remember(Order[None]):
    outcomes: list[Known]


@dataclass(frozen=True)
class Learn(Order[bool]):
    """Gives whether a trained cost model now guides the search."""


@dataclass(frozen=True)
class Search(Order[list[Proposal]]):
    """Up to `count` schedules that are neither known nor in flight; none only if the space has run out."""

    task: int
    count: int
    in_flight: list[str]  # by hash, with those that were dropped for not fitting the device
    best: Best | None
    may_round: bool = True


@dataclass(frozen=True)
class Adopt(Order[Proposal]):
    """A schedule from someone's log, as if a search had proposed it."""

    task: int
    schedule: str


@dataclass(frozen=True)
class Adopted:
    candidate: Proposal
    is_current: bool  # its back end has the version that it was timed with


@dataclass(frozen=True)
class AdoptBrief(Order[Adopted]):
    """The same for a schedule from a folder of records."""

    task: int
    brief: dict[str, Any]


@dataclass(frozen=True)
class CompileKernel(Order[Kernel | None]):
    """See `Engine.compile`. Gives None for a design that needs more registers or memory than the device has."""

    task: int
    schedule: str | None
    pack: bool
    path: Path


@dataclass(frozen=True)
class CompileSample(Order[Kernel]):
    """A kernel that any working tool chain and device can handle."""

    path: Path


@dataclass(frozen=True)
class Describe(Order[str]):
    """A schedule as Python, for people to read."""

    task: int
    schedule: str


@dataclass(frozen=True)
class ListPieces(Order[list[list[int]]]):
    """The calls of each kernel that is no task, on the library's side of a contest and on the other."""

    contest: int


@dataclass(frozen=True)
class CompilePiece(Order[Kernel]):
    contest: int
    side: int
    number: int
    path: Path


@dataclass(frozen=True)
class Demand:
    """The least that a task's kernel has to do."""

    operations: dict[str, float]  # by each type of factors that it may use
    weight_bytes: int
    other_bytes: int


@dataclass(frozen=True)
class Probes:
    """Kernels that show a CPU's limits, each with the operations or bytes of a call, and what each task demands."""

    arithmetic: dict[str, tuple[Kernel, float]]  # by the type of the factors
    weights: tuple[Kernel, float]
    cache: tuple[Kernel, float]
    demands: list[Demand]


@dataclass(frozen=True)
class CompileProbes(Order[Probes]):
    path: Path  # theirs are like it


@dataclass(frozen=True)
class TimeKernel(Order[Timing]):
    kernel: Kernel
    rival: Kernel | None = None
    best_seconds: float | None = None
    style: str = "signed"


@dataclass(frozen=True)
class HasAlgorithm(Order[bool]):
    """Whether a kernel's library has the algorithm that its design names, which only the GPU can say."""

    kernel: Kernel


@dataclass(frozen=True)
class RunOnce(Order[tuple[float, bool]]):
    """Gives the seconds of one call, and whether the process was stopped meanwhile."""

    kernel: Kernel


@dataclass(frozen=True)
class MakeReference(Order[Reference]):
    kernel: Kernel


@dataclass(frozen=True)
class CheckKernel(Order[str | None]):
    """Gives how its output differs from the reference, if it does."""

    kernel: Kernel
    reference: Reference


@dataclass(frozen=True)
class CountThreads(Order[int]):
    """How many the device runs a kernel on."""
