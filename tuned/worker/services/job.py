"""A job as its processes see it: the engine, and the files in its folder."""

import contextlib
import dataclasses
import json
import pickle
from collections.abc import Callable, Iterator, Mapping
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
from ..values import Contest, Histories, Piece, Pieces, PreparedModel, Task
from .offers import NoOffers, Offers
from .survey import Survey

LOWER_SECONDS = 1800
_UNREADABLE = (FileNotFoundError, EOFError, pickle.UnpicklingError)
MODEL_TOLERANCE = {"tf32": 0.03, "float16": 0.03, "bfloat16": 0.1}  # by precision; the errors of its layers add up


def _prepared(job_folder: Path, first: Mapping[str, Any], shape: int, way: Way) -> PreparedModel:
    """`first` is the first shape's description."""
    folder = shapes.folder_of(job_folder, shape)
    described = json.loads((folder / "model.json").read_text())
    dims = first["serving"]["shapes"][shape]["dims"] if "serving" in first else {}
    own_data = described.get("own_data", True)
    held = described.get("held_inputs", ())
    bounds = shapes.bounds_of(first)
    return PreparedModel(folder, described["inputs"], described["weight_bytes"], own_data, way, held, bounds, dims)


def _described_task(task: Task, numbers: Mapping[str | None, int]) -> dict[str, Any]:
    """As the daemon has it. `numbers` are those of the tasks, by workload."""
    fields = {key: value for key, value in vars(task).items() if key not in ("handle", "weights")}
    return fields | {"alternative_to": numbers.get(task.alternative_to)}


def _described_contest(contest: Contest, numbers: Mapping[str | None, int]) -> dict[str, Any]:
    fields = {key: value for key, value in vars(contest).items() if key not in ("key", "pieces", "weights")}
    for side in ("replaces", "leaves"):
        fields[side] = {numbers[workload]: calls for workload, calls in fields[side].items()}
    return fields | {"layer": numbers.get(contest.layer)}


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
        traits: dict[str, Any] = {
            "has_shapes": bool(self.shares[1:]),
            "has_open_sizes": bool(shapes.bounds_of(described)),
        }
        self.engine: Engine = load_engine(order.engine, is_kernel)(
            Setup(**vars(settings), **traits, engine=order.engine, is_kernel=is_kernel)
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
            rounds=self.engine.setup.graph.float16 or self.engine.setup.precision in MODEL_TOLERANCE,
            is_stock=self.engine.setup.recipe == "stock",
        )
        for library in self.engine.setup.subgraph_libraries:
            catalog.partitioner(library, self.engine.graphs)
        self._kind_of_offers = Offers if self.engine.setup.subgraph_libraries else NoOffers
        self.models = [_prepared(self.folder, described, at, order.settings.way) for at in range(len(self.shares))]
        self.model = self.models[0]

    def lower(self) -> Lowered:
        notes: list[str] = []
        survey = Survey()

        def lowered(shape: int) -> Offers | NoOffers:
            offers = self._kind_of_offers.of_model(self.engine, self.models[shape], shape, notes)
            self._save("lowered.pickle", offers.for_pickle(), shape)
            return offers

        for offers, share in zip(self._each_shape(lowered), self.shares, strict=True):
            survey.add(*offers.survey(notes), share)
        survey.add_rivals(self.engine, notes)
        contests = survey.contests()
        pieces = [[[(vars(piece), calls) for piece, calls in side] for side in each.pieces] for each in contests]
        self._save("pieces.pickle", pieces)
        self._save("contests.pickle", [vars(each) | {"pieces": []} for each in contests])
        tasks = self._numbered(survey.tasks())
        self._save(TASKS, [vars(task) for task in tasks])
        numbers: dict[str | None, int] = {task.workload: at for at, task in enumerate(tasks) if not task.ended}
        return Lowered(
            [_described_task(task, numbers) for task in tasks],
            [_described_contest(contest, numbers) | {"index": index} for index, contest in enumerate(contests)],
            list(dict.fromkeys(notes)),
        )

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

    def tasks(self) -> list[Task]:
        return [Task(**fields) for fields in self._load(TASKS)]

    def contests(self) -> list[Contest]:
        """Without their pieces."""
        return [Contest(**fields) for fields in self._load("contests.pickle")]

    def pieces(self, contest: int) -> Pieces:
        """What is no task on the library's side of a contest and on the other, each with its calls."""
        return [[(Piece(**fields), calls) for fields, calls in side] for side in self._load("pieces.pickle")[contest]]

    @property
    def is_lowered(self) -> bool:
        """A build may come before the job has got that far."""
        return (self.folder / TASKS).exists()

    def shapes(self) -> Iterator[Offers | NoOffers]:
        """One at a time, because each has a copy of the weights."""

        def lowered(shape: int) -> Offers | NoOffers:
            if self.is_lowered:
                return self._kind_of_offers.from_pickle(self.engine, self._load("lowered.pickle", shape))
            return self._kind_of_offers.of_model(self.engine, self.models[shape], shape, [])

        return self._each_shape(lowered)

    def _each_shape(self, lowered: Callable[[int], Offers | NoOffers]) -> Iterator[Offers | NoOffers]:
        """With open sizes, the first shape's model serves them all."""
        if not self.model.bounds:
            return map(lowered, range(len(self.models)))
        general = lowered(0).lowered(())
        return (NoOffers(self.engine, self.engine.at_sizes(general, model.dims)) for model in self.models)

    def rewritten(self, histories: Histories) -> Any:
        """The first shape's module, which stock TVM can apply these records to."""
        return self.engine.rewritten(next(self.shapes()).rest(()), histories)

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
