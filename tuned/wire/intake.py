"""Orders to the intake."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .orders import Order


@dataclass(frozen=True)
class Pretrained:
    """A model of Hugging Face's transformers."""

    name: str  # on the hub, or its folder
    is_on_hub: bool
    revision: str | None = None
    architecture: str | None = None
    trust_remote_code: bool = False


@dataclass(frozen=True)
class SuggestedSizes:
    bounds: dict[str, list[int]]  # the least and the greatest size of each dimension
    shapes: list[dict[str, Any]]  # to tune at, each with its `dims` and its `frequency`
    covering: list[dict[str, Any]]  # to take if sizes cannot stay open
    has_cache: bool  # it then needs those, whatever its traffic
    revision: str | None  # the commit that was loaded


@dataclass(frozen=True)
class SuggestSizes(Order[SuggestedSizes]):
    """Before the first `Load`. The shapes are within the bounds that the user has `given`."""

    pretrained: Pretrained
    given: dict[str, list[int]]


@dataclass(frozen=True)
class Load(Order[dict[str, Any]]):
    """Store the model in `folder`, at one of the job's shapes. Gives its description. Each shape stays loaded.

    This and `DescribeServing` give only `stuck`, a reason, if `bounds` cannot stay open. No shape is then loaded.
    """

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
    dims: dict[str, int] = field(default_factory=dict)
    # The least and the greatest size of each of `dims` that stays open. Only the first shape then stores the model.
    bounds: dict[str, list[int]] = field(default_factory=dict)
    starts: list[str] = field(default_factory=list)
    normalizes: bool = False
    tolerance: float | None = None
    only_to_time: Path | None = None  # a job's folder, on whose inputs the framework is to be timed again
    is_one_of_several: bool = False
    stored_in: Path | None = None  # a job's folder, whose model is taken in again; `path` and `data` may have gone
    retrains: Path | None = None  # the folder of a job that has this graph; its inputs stand in if `data` has gone
    pretrained: Pretrained | None = None  # in the place of `path`
    metric: str | None = None  # of a job of precision `auto`, for which all samples in `data` are stored


@dataclass(frozen=True)
class LoadAhead(Order[None]):
    """Do what that order can before the engine's operators are known: import the framework, and make the model."""

    load: Load


@dataclass(frozen=True)
class Fingerprint:
    exporter: str
    graph: str  # a digest of its operators
    weights: dict[str, str]  # a digest of each, by name


@dataclass(frozen=True)
class Identity:
    """A model beside a job's copy. It has fingerprints only if its files do not settle the matter."""

    has_same_files: bool
    has_same_inputs: bool = False
    has_same_outputs: bool = False  # on the inputs that the job's builds are checked on
    own: Fingerprint | None = None
    jobs: Fingerprint | None = None


@dataclass(frozen=True)
class Identify(Order[Identity]):
    """Load a model at its first shape, and set it beside the one in a job's folder."""

    load: Load
    job_folder: Path
    seed: int  # for the function's random numbers


@dataclass(frozen=True)
class CompareGraphs(Order[str | None]):
    """After the last `Load`. Gives how the graph that was stored in `folder` differs from the job's, if it does."""

    job_folder: Path
    folder: Path


@dataclass(frozen=True)
class TakeFingerprint(Order[dict[str, Any]]):
    """Gives the fields of a stored model's `Fingerprint`."""

    folder: Path


@dataclass(frozen=True)
class DescribeServing(Order[dict[str, Any]]):
    """After the last `Load`. Adds what the loader needs to the first one's description, and gives that part."""

    folder: Path
    shares: list[float]
    tolerance: float | None


@dataclass(frozen=True)
class Time(Order[float]):
    """One sample of the framework's latency."""

    shape: int = 0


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
    """From an intake in the user's interpreter to one in Tunedeck's, as are the three orders below."""

    folder: str
    failure: str | None  # why there is no ONNX file
    opened: dict[str, Any] = field(
        default_factory=dict
    )  # by input, if sizes are open: an example's shape, and its sizes


@dataclass(frozen=True)
class AdoptProgram(Order[bool]):
    folder: str
    names: list[str]
    keep: bool


@dataclass(frozen=True)
class Admit(Order[dict[str, Any]]):
    folder: str
    inputs: list[dict[str, Any]]
    engine: str
    operators: list[str]
    normalizes: bool
    is_quantized: bool
    tolerance: float | None
    threads: int
    can_cut: bool  # the user's file is ONNX
    # The least and the greatest of each size that stays open. Each input then has `axes`: a name or None for each.
    bounds: dict[str, list[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class CheckOpenSizes(Order[str | None]):
    """Gives what is wrong with the normal form at one of the job's checked sizes, if anything is."""

    folder: str
    input_names: list[str]
    sizes: list[dict[str, int]]
    tolerance: float | None
    threads: int


@dataclass(frozen=True)
class TracePadding(Order[dict[str, Any]]):
    """Whether the padding of each of `dims`, or another row of `batch`, can reach an output of a stored shape."""

    folder: str
    inputs: list[dict[str, Any]]  # each with its `axes` and its `pad`
    outputs: list[dict[str, Any]]
    dims: list[str]
    batch: str | None


@dataclass(frozen=True)
class MeasureRounding(Order[None]):
    """Widens the allowances of the ordinary references in `folder`, or of the hostile ones."""

    folder: str
    input_names: list[str]
    threads: int
    of_hostile: bool
    model_folder: str | None = None  # if the model is not in `folder`


@dataclass(frozen=True)
class Part:
    nodes: int
    last: str  # the title of its last node


@dataclass(frozen=True)
class CutPart(Order[Part]):
    """Store the first `nodes` of an ONNX file, or all that it has, in `folder`, with ONNX Runtime's outputs."""

    source: str
    nodes: int
    folder: str
    input_names: list[str]
