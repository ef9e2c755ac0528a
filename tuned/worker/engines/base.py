"""What an engine must do. Timing, checking, budgets and findings are not its business."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ..setup import Setup
from ..values import Built, Candidate, Compiled, Histories, Outcome, Piece, PreparedModel, Task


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
    def propose(
        self, task: Task, history: Sequence[Outcome], count: int, in_flight: Collection[str] = ()
    ) -> list[Candidate]:
        """Up to `count` schedules that are in neither `history` nor `in_flight`; none only if the space has run out."""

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
