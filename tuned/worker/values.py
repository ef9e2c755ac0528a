"""What the parts of a worker hand to each other: a model, its tasks, their schedules, and compiled code."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..wire.tuning import Argument, PackedWeight
from ..wire.ways import AS_EXPORTED, NATIVE, Way

MAX_FOLDED_GROWTH = 16384  # elements; an operator on constants that adds more is left for run time
MAX_FOLDED_BYTES = 4 * MAX_FOLDED_GROWTH  # the same, in bytes
UNKNOWN_ERROR, FAILED_SECONDS = 8, 1e10  # in TVM's logs


@dataclass(frozen=True)
class PreparedModel:
    folder: Path
    inputs: list[dict[str, Any]]  # name, shape and dtype
    weight_bytes: int
    own_data: bool = True  # whether the user gave the inputs that it is checked on
    way: Way = field(default_factory=Way)
    held_inputs: Sequence[str] = ()  # the loader's ranges keep every index that comes from only these in bounds
    # If sizes stay open: the least and the greatest of each. Every shape then has the first one's model.
    bounds: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    dims: Mapping[str, int] = field(default_factory=dict)  # this shape's sizes

    @property
    def native(self) -> Path:
        """TVM's own objects, pickled, if the model was given as those."""
        return self.folder / NATIVE

    @property
    def onnx(self) -> Path:
        return self.folder / AS_EXPORTED


@dataclass
class Task:
    name: str
    workload: str  # the same for the same computation in any model
    weight: int  # calls per run of the model
    flops: float | None
    shapes: list[list[int]]
    handle: Any  # the engine's own, and picklable
    label: str
    computation: str  # as TVM prints it
    alternative_to: str | None = None  # the workload of the task whose calls this one takes if it is faster
    constructed: bool = False
    backend: str = "tvm"  # of its default kernel
    ended: str | None = None  # "retired" if the model lost it when it was lowered anew
    frequency: float = 1.0  # as in the daemon's task
    weights: dict[str, int] = field(default_factory=dict)  # bytes, by `content_key`

    def note_weights(self, constants: Sequence[np.ndarray]) -> None:
        """Of one call. Only its largest constant is ever packed."""
        if constants and (largest := max(constants, key=lambda array: array.nbytes)).ndim > 1:
            self.weights[content_key(largest)] = largest.nbytes


@dataclass(frozen=True)
class Layout:
    """How a kernel wants its weight. Kernels that agree on it can share one copy."""

    key: str = "plain"
    growth: float = 1.0  # its size over the plain weight's


@dataclass(frozen=True)
class Piece:
    """A kernel that is timed but not tuned: a library's, or one that the engine has no task for."""

    module: Any  # a model that only calls it
    weights: list[int]  # the positions of the arguments that are constants in the real model


Pieces = list[list[tuple[Piece, int]]]  # on the library's side of a contest and on the other, each with its calls


@dataclass
class Contest:
    """As the daemon's, but it names tasks by their workloads."""

    key: str  # the same in every shape that has it
    name: str
    library: str
    mode: str
    calls: int
    replaces: Counter[str]
    leaves: Counter[str]
    pieces: Pieces
    weights: dict[str, int]  # those of the replaced tasks that the library would store in its own way
    layer: str | None = None
    frequency: float = 1.0


@dataclass(frozen=True)
class Rival:
    """An engine's own kernels for one call of a layer."""

    tasks: list[Task]
    pieces: list[tuple[str, Piece]]  # as `Engine.untasked` gives them


@dataclass(frozen=True)
class Candidate:
    hash: str
    schedule: str  # JSON, in the engine's own terms
    features: np.ndarray | None
    score: float | None = None  # what the cost model expected; higher is faster


@dataclass(frozen=True)
class Outcome:
    candidate: Candidate
    seconds: float | None  # None for a failed trial
    error: int = UNKNOWN_ERROR  # how it failed, in the numbers of TVM's logs
    at: float = 0.0


@dataclass(frozen=True)
class Compiled:
    module: Any
    entry: str
    arguments: list[Argument]
    packed: bool
    weights: list[int]  # the positions of the arguments that are constants in the model
    packed_weight: PackedWeight | None = None  # this and the next three are as in `Kernel`
    tolerance: float | None = None
    noise: float = 0.0
    library: str | None = None


@dataclass(frozen=True)
class Built:
    """A whole model. A kernel that no task stands for has None as its workload."""

    module: Any
    workloads: dict[str, str | None]  # by kernel name
    tuned: set[str]  # the kernels that got a record
    constants: list[tuple[Any, str]]  # each tensor in the library, and a kernel that reads it
    backends: dict[str, str] = field(default_factory=dict)  # of the constructed kernels, by name
    untried: dict[str, list[str]] = field(default_factory=dict)  # by name, as in the daemon's kernel
    precisions: dict[str, str] = field(default_factory=dict)  # by name, of the kernels for `LoweredCalls`


Histories = Sequence[tuple[Task, Sequence[Outcome]]]


@dataclass(frozen=True)
class LoweredCalls:
    """As a `Lowering` of the wire."""

    precision: str
    histories: Histories
    calls: Mapping[str, Sequence[int]]


def current(tasks: Sequence[Task]) -> list[Task]:
    """Without the retired ones, which are only kept so that their records can be exported."""
    return [task for task in tasks if not task.ended]


def fastest_first(history: Sequence[Outcome]) -> list[Outcome]:
    """Without the failed trials."""
    return sorted((outcome for outcome in history if outcome.seconds), key=lambda outcome: outcome.seconds or 0)


def content_key(array: np.ndarray) -> str:
    content = np.ascontiguousarray(array).reshape(-1).view("uint8")
    return f"{array.dtype} {array.shape} {hashlib.sha256(content.data).hexdigest()[:32]}"


def folded_size(elements: int, dtype: str) -> float:
    """What `MAX_FOLDED_GROWTH` bounds. A float32's worth of bytes counts as one element."""
    bits = int("".join(filter(str.isdigit, dtype))[:2] or 8)
    return elements * bits / 32
