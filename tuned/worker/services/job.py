"""A job as its processes see it: the engine, and the files in its folder."""

import contextlib
import dataclasses
import itertools
import json
import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ... import durable
from ...wire import shapes
from ...wire.building import Lowered
from ...wire.errors import Refusal, RunFailed, Verbatim
from ...wire.runtime import Open
from ...wire.ways import TASKS, Way
from .. import cuda_driver
from ..compat.tvm_import import import_tvm
from ..compile import targets
from ..compile.cuda import callback, compilers
from ..compile.linking import Linker
from ..engines import load_engine
from ..engines.base import Engine
from ..graph.offload import catalog
from ..isolation.forks import in_fork
from ..measure.build_check import Strictness
from ..measure.compare import TOLERANCE
from ..setup import Setup
from ..user_code import load_function, load_setup
from ..values import Histories, Piece, PreparedModel, Task
from .offers import Offers

LOWER_SECONDS = 1800
_UNREADABLE = (FileNotFoundError, EOFError, pickle.UnpicklingError)
MODEL_TOLERANCE = {"tf32": 0.03, "float16": 0.03, "bfloat16": 0.1}  # by precision; the errors of its layers add up


def _prepared(folder: Path, way: Way) -> PreparedModel:
    described = json.loads((folder / "model.json").read_text())
    own_data = described.get("own_data", True)
    held = described.get("held_inputs", ())
    return PreparedModel(folder, described["inputs"], described["weight_bytes"], own_data, way, held)


class Job:
    """The pickles hold only TVM's objects and plain values, so they outlive any change to our classes."""

    def __init__(self, order: Open) -> None:
        self.folder, self.scratch, target = order.folder, order.scratch, order.settings.target
        self.cuda_compiler: compilers.Compiler | None = None
        if target["kind"] == "cuda":
            version = cuda_driver.cuda_version() if order.has_driver else None
            self.cuda_compiler = compilers.resume(order.cuda_compiler, target, version[0] if version else None)
        self._workloads = order.workloads
        self.linker = Linker(**order.link)
        found = import_tvm().__version__
        if found != order.tvm_version:
            raise Refusal(
                f"The job was submitted under TVM {order.tvm_version}, but its runtime now has {found}, and records "
                "do not carry over between versions. Restore that version, or submit the model again."
            )
        described = json.loads((self.folder / "model.json").read_text())
        self.shares = shapes.shares_of(described)
        settings = dataclasses.replace(order.settings, target=targets.for_any_maker(target))
        is_kernel = described.get("is_kernel", False)
        self.engine: Engine = load_engine(order.engine, is_kernel)(
            Setup(**vars(settings), has_shapes=len(self.shares) > 1, engine=order.engine, is_kernel=is_kernel)
        )
        load_setup(self.engine.setup.setup_file)
        if target["kind"] == "cuda":  # after the set-up file, which may have a hook of its own
            callback.mend_kept_source(import_tvm())
        self.template: str | None = described.get("template")
        if self.template:  # it is Python, which only its own file can register
            load_function(self.template, "template's")()
        is_rounded = self.engine.setup.graph.float16 or described.get("is_quantized")
        usual = TOLERANCE["float16"] if is_rounded else None
        self.strictness = Strictness(
            tolerance=order.tolerance or MODEL_TOLERANCE.get(self.engine.setup.precision, usual),
            rounds=self.engine.setup.graph.float16 or self.engine.setup.precision != "float32",
            is_stock=self.engine.setup.recipe == "stock",
        )
        for library in self.engine.setup.subgraph_libraries:
            catalog.partitioner(library, self.engine.graphs)
        self.models = [
            _prepared(shapes.folder_of(self.folder, at), order.settings.way) for at in range(len(self.shares))
        ]
        self.model = self.models[0]

    def lower(self) -> Lowered:
        notes: list[str] = []
        contests: list[dict[str, Any]] = []
        if self.engine.setup.subgraph_libraries:
            offers = Offers.partition(self.engine, self.model, notes)
            lowered, (tasks, contests, pieces) = offers.kept, offers.survey(notes)
            self._save("pieces.pickle", [[[(vars(piece), n) for piece, n in side] for side in each] for each in pieces])
            self._save("lowered.pickle", lowered)
        else:
            tasks = self._lower_shapes(notes)
        names: set[str] = set()
        for task in tasks:
            stem, copy = task.name, 1
            while task.name in names:
                copy += 1
                task.name = f"{stem}_{copy}"
            names.add(task.name)
        numbered = self._numbered(tasks)
        numbers: dict[str | None, int] = {task.workload: at for at, task in enumerate(numbered) if not task.ended}
        for contest, side in itertools.product(contests, ("replaces", "leaves")):
            contest[side] = {numbers[tasks[at].workload]: calls for at, calls in contest[side].items()}
        self._save(TASKS, [vars(task) for task in numbered])
        described = [
            {key: value for key, value in vars(task).items() if key not in ("handle", "weights")} for task in numbered
        ]
        described = [each | {"alternative_to": numbers.get(each["alternative_to"])} for each in described]
        return Lowered(described, contests, list(dict.fromkeys(notes)))

    def _numbered(self, tasks: list[Task]) -> list[Task]:
        """The tasks that the store has keep their numbers, also if the model has lost them. New ones come after."""
        earlier: dict[str, Task] = {}
        with contextlib.suppress(*_UNREADABLE):
            earlier = {fields["workload"]: Task(**fields) for fields in self._read(TASKS, 0)}

        def retired(workload: str) -> Task:
            task = earlier.get(workload) or Task("", workload, 0, None, [], None, "", "")
            return dataclasses.replace(task, ended="retired", weight=0, alternative_to=None, weights={})

        new = {task.workload: task for task in tasks}
        known = [new.pop(workload) if workload in new else retired(workload) for workload in self._workloads]
        return [*known, *new.values()]

    def _lower_shapes(self, notes: list[str]) -> list[Task]:
        """Shapes that have an equal task share it."""
        tasks: dict[str, Task] = {}
        for shape, (model, share) in enumerate(zip(self.models, self.shares, strict=True)):
            lowered = self.engine.lower(model, notes)
            for task in self.engine.extract(lowered, notes):
                if (known := tasks.setdefault(task.workload, task)) is task:
                    task.frequency = share
                else:
                    calls = known.weight * known.frequency + task.weight * share
                    known.weight += task.weight
                    known.frequency, known.weights = calls / known.weight, known.weights | task.weights
            self._save("lowered.pickle", self.engine.for_pickle(lowered), shape)
        return list(tasks.values())

    def tasks(self) -> list[Task]:
        return [Task(**fields) for fields in self._load(TASKS)]

    def pieces(self, contest: int) -> list[list[tuple[Piece, int]]]:
        """What is no task on the library's side of a contest and on the other, each with its calls."""
        return [[(Piece(**fields), calls) for fields, calls in side] for side in self._load("pieces.pickle")[contest]]

    @property
    def is_lowered(self) -> bool:
        """A build may come before the job has got that far."""
        return (self.folder / TASKS).exists()

    def lowered(self, won: Sequence[int] = ()) -> tuple[Any, dict[str, str]]:
        """The model to build when libraries have `won` these contests, and the library of each such kernel."""
        if self.engine.setup.subgraph_libraries:
            return self._offers().lowered(won)
        if not self.is_lowered:
            return self.engine.lower(self.model, []), {}
        return self.engine.from_pickle(self._load("lowered.pickle")), {}

    def lowered_shapes(self) -> Iterator[Any]:
        """One at a time, because each has a copy of the weights."""
        yield self.lowered()[0]
        for shape, model in list(enumerate(self.models))[1:]:
            if self.is_lowered:
                yield self.engine.from_pickle(self._load("lowered.pickle", shape))
            else:
                yield self.engine.lower(model, [])

    def rewritten(self, histories: Histories) -> Any:
        """The module that stock TVM can apply these records to."""
        module = self._offers().rest(()) if self.engine.setup.subgraph_libraries else self.lowered()[0]
        return self.engine.rewritten(module, histories)

    def _offers(self) -> Offers:
        if self.is_lowered:
            return Offers(self.engine, **self._load("lowered.pickle"))
        return Offers.partition(self.engine, self.model, [])

    def _load(self, name: str, shape: int = 0) -> Any:
        try:
            return self._read(name, shape)
        except _UNREADABLE:
            # In a child: lowering starts TVM's threads, and a fork of this process would then wait for them for ever.
            try:
                in_fork(self.lower, LOWER_SECONDS)
            except RunFailed as failure:
                raise Verbatim(f"{name} is damaged, and cannot be made again: {failure}") from None
            return self._read(name, shape)

    def _read(self, name: str, shape: int) -> Any:
        with (self.models[shape].folder / name).open("rb") as file:
            return pickle.load(file)

    def _save(self, name: str, value: object, shape: int = 0) -> None:
        with (self.scratch / name).open("wb") as file:
            pickle.dump(value, file, protocol=5)  # it does not copy arrays
        durable.sync(self.scratch / name)
        durable.rename(self.scratch / name, self.models[shape].folder / name)
