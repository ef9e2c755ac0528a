"""What an engine must do. Timing, checking, budgets and findings are not its business."""

import hashlib
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ...wire.tuning import Demand
from ..setup import Setup
from ..values import (
    Built,
    Candidate,
    Compiled,
    Histories,
    Layout,
    LoweredCalls,
    Outcome,
    Piece,
    PreparedModel,
    Rival,
    Task,
)


class Engine(ABC):
    graphs: ClassVar[str]  # relax or relay
    imports_torch: ClassVar[bool] = False  # whether it can take a torch.export program without ONNX

    def __init__(self, setup: Setup) -> None:
        self.setup, self.exact = setup, set[str]()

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

    def at_sizes(self, lowered: Any, dims: Mapping[str, int]) -> Any:
        """One shape of a model whose sizes stay open."""
        raise NotImplementedError(f"{self.setup.engine} cannot leave sizes open")

    @abstractmethod
    def extract(self, lowered: Any, notes: list[str]) -> list[Task]: ...

    def untasked(self, lowered: Any) -> list[tuple[str, Piece]]:
        """Each call of a kernel that it has no task for, under a key that equal kernels share."""
        return []

    def rival(self, task: Task) -> Rival | None:
        """If the task is a layer, the engine's own kernels for one call of it."""
        return None

    def ceded(self, lowered: Any, tasks: Collection[Task]) -> Any:
        """The model with the rivals of these tasks in their places."""
        return lowered

    @abstractmethod
    def compile_alone(self, piece: Piece) -> Compiled: ...

    def keep_exact(self, task: Task) -> None:
        """Propose nothing for it from now on that rounds its factors."""
        self.exact.add(task.workload)

    def demand(self, task: Task) -> Demand:
        """Little is known of a kernel of TVM's: only arithmetic in float32 counts, and a byte for each result."""
        is_in_floats = not re.search(r"int8|int16|float16", task.computation)
        operations = {"float32": task.flops} if task.flops and is_in_floats else {}
        return Demand(operations, 0, max(map(math.prod, task.shapes[-1:]), default=0))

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

    def build(self, lowered: Any, tasks: Sequence[Task], histories: Histories | None, notes: list[str]) -> Built:
        """Of a single shape."""
        return self.build_shapes([lowered], tasks, histories, notes)

    @abstractmethod
    def build_shapes(
        self, shapes: Iterable[Any], tasks: Sequence[Task], histories: Histories | None, notes: list[str]
    ) -> Built:
        """One library for all of these lowered models, which stores equal constants once.

        Each history starts with the record to apply. With None, this is TVM's untuned build.
        """

    def build_mixture(
        self,
        shapes: Iterable[Any],
        tasks: Sequence[Task],
        histories: Histories | None,
        lowerings: Sequence[LoweredCalls],
    ) -> Built:
        """As `build_shapes`, with other kernels for some calls. Only an engine that has the precision auto is asked."""
        raise NotImplementedError

    @abstractmethod
    def layout(self, task: Task, schedule: str | None) -> Layout:
        """In which a build with that schedule, or with none, stores the task's weights."""

    @abstractmethod
    def like(self, task: Task, own: str | None, lender: Task, schedule: str) -> Iterator[Candidate]:
        """The lender's schedule, fitted to the task's sizes. The first stay nearest to the task's `own`."""

    def following(self, task: Task, own: str | None, lender: Task, schedule: str) -> Candidate | None:
        """A schedule for the task that packs its weights as the lender's does. It stays near `own` if it can."""
        wanted = self.layout(lender, schedule)
        found = self.like(task, own, lender, schedule)
        return next((each for each in found if self.layout(task, each.schedule) == wanted), None)

    def warm_up(self, tasks: Sequence[Task]) -> None:
        """Load what their compiles may need, before the children that compile are forked."""
        return

    def forget_kernels(self) -> None:
        """Drop cached code, so that compiling a kernel again shows whether the compilers still work."""
        return

    def rewritten(self, lowered: Any, histories: Histories) -> Any:
        """The module that stock TVM can apply these records to."""
        return lowered

    @abstractmethod
    def for_pickle(self, lowered: Any) -> Any:
        """The lowered model with its weights as arrays, which are pickled without a copy."""

    @abstractmethod
    def from_pickle(self, kept: Any) -> Any: ...

    def plain_layout(self, output: np.ndarray) -> np.ndarray:
        """A kernel's output in a layout that does not depend on its schedule."""
        return output


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
