"""What an engine must do. Timing, checking, budgets and findings are not its business."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ..errors import Refusal, headline
from ..setup import Setup

MAX_FOLDED_GROWTH = 16384  # elements; an operator on constants that adds more is left for run time
UNKNOWN_ERROR, FAILED_SECONDS = 8, 1e10  # in TVM's logs

Argument = tuple[tuple[int, ...], str]  # a shape and a type


@dataclass(frozen=True)
class PreparedModel:
    folder: Path
    inputs: list[dict[str, Any]]  # name, shape and dtype
    weight_bytes: int
    own_data: bool = True  # whether the user gave the inputs that it is checked on

    @property
    def native(self) -> Path:
        """TVM's own objects, pickled, if the model was given as those."""
        return self.folder / "native.pickle"

    @property
    def onnx(self) -> Path:
        return self.folder / "model.onnx"

    @property
    def exported_program(self) -> Path:
        return self.folder / "model.pt2"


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


@dataclass(frozen=True)
class Piece:
    """A kernel that is timed but not tuned: a library's, or one that the engine has no task for."""

    module: Any  # a model that only calls it
    weights: list[int]  # the positions of the arguments that are constants in the real model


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


@dataclass(frozen=True)
class Built:
    """A whole model. A kernel that no task stands for has None as its workload."""

    module: Any
    workloads: dict[str, str | None]  # by kernel name
    tuned: set[str]  # the kernels that got a record
    constants: list[tuple[Any, str]]  # each tensor in the library, and a kernel that reads it


Histories = Sequence[tuple[Task, Sequence[Outcome]]]


class Engine(ABC):
    graphs: ClassVar[str]  # relax or relay
    imports_torch: ClassVar[bool] = False  # whether it can take a torch.export program without ONNX

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @staticmethod
    @abstractmethod
    def onnx_operators() -> list[str]:
        """The ONNX operators that its importer knows."""

    def lower(self, model: PreparedModel, notes: list[str]) -> Any:
        """The result is pickled. `notes` go to the job's log."""
        return self.apply_recipe(self.import_model(model, notes), notes)

    @abstractmethod
    def import_model(self, model: PreparedModel, notes: list[str]) -> Any: ...

    @abstractmethod
    def apply_recipe(self, module: Any, notes: list[str]) -> Any: ...

    @abstractmethod
    def extract(self, lowered: Any, notes: list[str]) -> list[Task]: ...

    def untasked(self, lowered: Any) -> list[tuple[str, Piece]]:
        """Each call of a kernel that it has no task for, under a key that equal kernels share."""
        return []

    @abstractmethod
    def compile_alone(self, piece: Piece) -> Compiled: ...

    @abstractmethod
    def propose(self, task: Task, history: Sequence[Outcome], count: int) -> list[Candidate]:
        """Up to `count` schedules that are not in `history`; none only if the space has run out."""

    @abstractmethod
    def adopt(self, task: Task, schedule: str) -> Candidate:
        """A schedule from someone's log, as if `propose` had made it. Raises if it does not fit the task."""

    @abstractmethod
    def compile(self, task: Task, schedule: str | None, pack: bool) -> Compiled:
        """One kernel; for no schedule, the default one, which a build uses where it has no record.

        With `pack`, it takes its arguments as it would inside the model, where weights are laid out at
        build time. Without, it takes the untuned kernel's arguments.
        """

    @abstractmethod
    def learn(self, histories: Histories) -> bool:
        """Catch up with every task's outcomes. Returns whether a trained cost model now guides the search."""

    @abstractmethod
    def source(self, task: Task, schedule: str) -> str:
        """A schedule as Python, for people to read."""

    @abstractmethod
    def repro(self, task: Task, schedule: str) -> str:
        """Python that, given `target`, defines `scheduled()` and `plain()`. Each builds the kernel for a caller's
        arguments, and gives it with their shapes and types."""

    @abstractmethod
    def write_records(self, histories: Histories, folder: Path) -> None:
        """Write outcomes in the files that stock TVM keeps its own in."""

    @abstractmethod
    def build(self, lowered: Any, tasks: Sequence[Task], histories: Histories | None, notes: list[str]) -> Built:
        """Each history starts with the record to apply. With None, this is TVM's untuned build."""

    def build_for_cuda_graph(self, lowered: Any, histories: Histories | None) -> Built | None:
        """None if the usual build can be run as a CUDA graph as it is."""
        return None

    def warm_up(self, tasks: Sequence[Task]) -> None:
        """Load what their compiles may need, before the children that compile are forked."""
        return

    def rewritten(self, lowered: Any) -> Any:
        """The module that records are applied to."""
        return lowered

    def plain_layout(self, output: np.ndarray) -> np.ndarray:
        """A kernel's output in a layout that does not depend on its schedule."""
        return output


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def import_failure(error: Exception, operator: str | None = None) -> Refusal:
    where = f" at the operator {operator}" if operator else ""
    return Refusal(
        f"TVM cannot import the model{where}: {headline(error)}. Export the model without that construct, "
        "or try another engine: MetaSchedule has a different importer from Ansor and AutoTVM."
    )
