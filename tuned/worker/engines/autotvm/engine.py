"""AutoTVM, on Relay."""

import dataclasses
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tvm
from tvm import auto_scheduler, autotvm, te
from tvm.autotvm.task.topi_integration import TaskExtractEnv
from tvm.relay.backend import te_compiler

from ....wire.errors import headline
from ...compat import relay_pickles
from ...compile import targets
from ...graph import relay_floats, relay_model, relay_shapes
from ...graph.naming import label
from ...setup import Setup
from ...values import Built, Candidate, Compiled, Histories, Layout, Outcome, Piece, PreparedModel, Task
from .. import repros
from ..base import Engine
from . import graph_tuner
from .steps import Steps, index_of, values_of
from .tuners import Search, candidate_at, measurement

_TEMPLATED = ("conv", "dense", "matmul")  # in the names of kernels that come from a template
_KNOBS = {"sp": "split", "re": "reorder", "an": "annotation", "ot": "choice"}

Template = tuple[str, Any]  # its name and its arguments


class _Records(autotvm.task.DispatchContext):
    """Answers a build's queries with our best records, and follows each workload through changes of layout."""

    def __init__(self, configs: dict[Any, Any]) -> None:
        super().__init__()
        self.configs = configs
        self._origins: dict[Any, Any] = {}
        self._asked: Any = None

    def _query_inside(self, target: Any, workload: Any) -> Any:
        self._asked = workload
        return self.configs.get(workload)

    def update(self, target: Any, workload: Any, cfg: Any) -> None:
        self.configs[workload] = cfg
        self._origins[workload] = getattr(cfg, "workload", self._asked)  # a fallback does not know its own

    def origin(self, workload: Any) -> Any:
        return self._origins.get(workload, workload)


def _workload(template: Template) -> str:
    return json.dumps(template, default=str)


def _alternative(usual: Task, template: Template) -> Task:
    """Its handle ends with the usual template, whose kernel its own are checked against."""
    name = template[0]
    return dataclasses.replace(
        usual,
        name=name,
        workload=_workload(template),
        handle=(*template, usual.handle),
        label=f"{usual.label.partition(' +')[0]} as {name.partition('.')[0]}",
        alternative_to=usual.workload,
    )


class AutoTvm(Engine):
    graphs = "relay"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._target = tvm.target.Target(setup.target)
        self._searches: dict[str, Search] = {}
        self._tasks: dict[str, Any] = {}
        autotvm.GLOBAL_SCOPE.silent = True

    @staticmethod
    def onnx_operators() -> list[str]:
        return relay_model.onnx_operators()

    def import_model(self, model: PreparedModel, notes: list[str]) -> Any:
        return relay_model.import_model(model, self.setup, notes)

    def for_pickle(self, lowered: Any) -> Any:
        return relay_pickles.taken_apart(lowered)

    def from_pickle(self, kept: Any) -> Any:
        return relay_pickles.put_together(kept)

    def apply_recipe(self, module: Any, notes: list[str]) -> Any:
        """The templates choose their own layouts."""
        return relay_floats.mended(module, self.setup)

    def extract(self, lowered: Any, notes: list[str]) -> list[Task]:
        """A task for each template of each distinct operator call. TVM's own extraction does not count the calls."""
        sites: dict[Template, list[tuple[Any, Any]]] = {}  # the operator's call, and its kernel's
        for fused in relay_model.fused_calls(lowered, self.setup, None, "AlterOpLayout"):
            for call in relay_model.calls(fused.op):
                if handle := self._template(call):
                    sites.setdefault(handle, []).append((call, fused))
        tasks = []
        for handle, own in sites.items():
            call = own[-1][0]
            tasks.append(usual := self._task_for(call, handle, len(own)))
            for _, fused in own if self.setup.shares_weights else ():
                usual.note_weights(relay_model.constants_of(fused))
            # A CPU's templates differ in their layouts, so their times alone do not say which is the faster.
            others = [each for each in self._templates(call) if each != handle] if self.setup.on_gpu else []
            tasks += [_alternative(usual, other) for other in others]
        return tasks

    def _task_for(self, call: Any, handle: Template, weight: int) -> Task:
        name, args = handle
        shapes = [[int(size) for size in each.checked_type.shape] for each in (*call.args, call)]
        task = Task(name, _workload(handle), weight, None, shapes, handle, name, "")
        with self._target:
            tensors = self._task(task).func(*args)[1]
        task.computation = str(auto_scheduler.ComputeDAG(tensors))
        task.label = label(name, shapes, task.computation, channels_last="nhwc" in name)
        task.flops = float(self._task(task).flop) or None
        return task

    def untasked(self, lowered: Any) -> list[tuple[str, Piece]]:
        functions = relay_model.fused_functions(lowered, self.setup, None, "AlterOpLayout")
        return relay_model.untasked(functions, lambda operator: any(word in operator.name for word in _TEMPLATED))

    def compile_alone(self, piece: Piece) -> Compiled:
        return relay_model.compile_alone(piece, self.setup)

    def _template(self, call: Any, by_records: bool = False) -> Template | None:
        """The one that an untuned build would use for this call, or that a build with the current records would."""

        def selected(*choice: Any) -> list[Any]:
            return [te_compiler.select_implementation(*choice, use_autotvm=by_records)[0]]

        return next(iter(self._traced(call, selected)), None)

    def _templates(self, call: Any) -> list[Template]:
        return self._traced(call, te_compiler.get_valid_implementations)

    def _traced(self, call: Any, implementations: Callable[..., Sequence[Any]]) -> list[Template]:
        if not isinstance(call.op, tvm.ir.Op) or not any(word in call.op.name for word in _TEMPLATED):
            return []
        inputs = [te.placeholder(arg.checked_type.shape, arg.checked_type.dtype) for arg in call.args]
        found, tracer = [], TaskExtractEnv.get()
        with self._target, self.setup.passes(relay_model.OPT_LEVEL):
            for implementation in implementations(call.op, call.attrs, inputs, call.checked_type, self._target):
                tracer.reset()
                with tracer:
                    implementation.compute(call.attrs, inputs, call.checked_type)
                found += tracer.get_tasks()[:1]
        return list(dict.fromkeys(found))

    def propose(
        self, task: Task, history: Sequence[Outcome], count: int, in_flight: Collection[str] = ()
    ) -> list[Candidate]:
        search = self._searches.get(task.workload)
        awaited = set(map(int, in_flight))
        if search is None or not search.catch_up(history, awaited):
            invalid = search.invalid if search else {}
            search = self._searches[task.workload] = Search(self._task(task), self.setup, history, invalid)
        return search.propose(count, awaited)

    def adopt(self, task: Task, schedule: str) -> Candidate:
        space = self._task(task).config_space
        index = index_of(space, autotvm.task.ConfigEntity.from_json_dict(json.loads(schedule)))
        return candidate_at(space, index)

    def learn(self, histories: Histories) -> bool:
        for task, history in histories:
            if task.workload in self._searches:
                self._searches[task.workload].catch_up(history, set())
        return any(search.trained for search in self._searches.values())

    def source(self, task: Task, schedule: str) -> str:
        return "\n".join(
            f"{knob} = {value!r}  # {_KNOBS.get(kind, kind)}" for knob, kind, value in json.loads(schedule)["entity"]
        )

    def repro(self, task: Task, schedule: str) -> str:
        record = measurement(self._task(task), Outcome(self.adopt(task, schedule), None))
        return repros.AUTOTVM.format(line=autotvm.record.encode(*record))

    def write_records(self, histories: Histories, folder: Path) -> None:
        pairs = (measurement(self._task(task), outcome) for task, history in histories for outcome in history)
        (folder / "records.json").write_text("".join(autotvm.record.encode(*pair) + "\n" for pair in pairs))

    def compile(self, task: Task, schedule: str | None, pack: bool) -> Compiled:
        steps, tensors = self._scheduled(task, schedule, pack)
        with self._target, self.setup.passes(relay_model.OPT_LEVEL, relay_model.lowering(self.setup, bool(schedule))):
            module = tvm.build(steps, tensors, target=self._target, name="kernel")
        return Compiled(module, "kernel", relay_model.arguments(tensors), pack, [] if "batch" in task.name else [1])

    def _scheduled(self, task: Task, schedule: str | None, pack: bool) -> tuple[Any, Any]:
        template = self._task(task)
        # While "in tuning", templates take their inputs already packed, as they are inside a model.
        autotvm.GLOBAL_SCOPE.in_tuning = pack
        with self._target:
            if schedule is None:
                if task.alternative_to:  # without a record, a build uses the usual template
                    template = autotvm.task.create(*task.handle[2], target=self._target)
                return tuple(template.func(*template.args))
            config = template.config_space.get(json.loads(schedule)["index"])
            steps, tensors = template.instantiate(config)
        if not config.valid():
            raise ValueError("; ".join(config.errors))
        return steps, tensors

    def layout(self, task: Task, schedule: str | None) -> Layout:
        try:
            shape = list(relay_model.arguments(self._scheduled(task, schedule, True)[1])[1][0])
        finally:
            autotvm.GLOBAL_SCOPE.in_tuning = False  # a build may follow
        return Layout() if shape == task.shapes[1] else Layout(str(shape))

    def like(self, task: Task, own: str | None, lender: Task, schedule: str) -> Iterator[Candidate]:
        if task.handle[0] == lender.handle[0]:
            template, cpu = self._task(task), targets.vectors(targets.host_of(self.setup.target))
            theirs = values_of(self._task(lender).config_space, json.loads(schedule)["index"])
            for index in Steps(template, cpu).like(theirs, json.loads(own)["index"] if own else None):
                yield candidate_at(template.config_space, index)

    def plain_layout(self, output: np.ndarray) -> np.ndarray:
        """Convolution templates write NCHWc, with a block size c that is one of their knobs."""
        return np.moveaxis(output, 4, 2).ravel() if output.ndim == 5 else output

    def build_shapes(
        self, shapes: Iterable[Any], tasks: Sequence[Task], histories: Histories | None, notes: list[str]
    ) -> Built:
        return relay_shapes.joined(self._build(each, tasks, histories, notes, at) for at, each in enumerate(shapes))

    def _build(
        self, lowered: Any, tasks: Sequence[Task], histories: Histories | None, notes: list[str], shape: int
    ) -> Built:
        measured = [[measurement(self._task(t), outcome) for outcome in history] for t, history in histories or ()]
        best = {pairs[0][0].task.workload: pairs[0][0].config for pairs in measured}
        context = records = _Records(dict(best))
        if histories and self.setup.graph_tuner:
            try:
                everything = [pair for pairs in measured for pair in pairs]
                context = graph_tuner.choose(lowered, everything, self._target, records)
                notes.append("The graph tuner chose the convolutions' layouts")
            except Exception as error:
                notes.append(f"The graph tuner was left out: {headline(error)}")
        with context:
            built = relay_model.build(
                lowered,
                self.setup,
                None if histories is None else relay_model.lowering(self.setup),
                shape,
            )
        # A query does not say which kernel it is for, so each kernel is asked again which template it uses.
        known = {self._task(task).workload: task.workload for task in tasks}
        asked: dict[str, Any] = {}
        for name, function in relay_model.kernels(built).items():
            with records:
                templates = (self._template(call, self.setup.on_gpu) for call in relay_model.calls(function))
                found = next(filter(None, templates), None)
            asked[name] = found and records.origin((found[0], *found[1]))
        workloads = {name: known.get(workload) for name, workload in asked.items()}
        return Built(built, workloads, {name for name in asked if asked[name] in best}, relay_model.constants(built))

    def _task(self, task: Task) -> Any:
        if task.workload not in self._tasks:
            self._tasks[task.workload] = autotvm.task.create(*task.handle[:2], target=self._target)
        return self._tasks[task.workload]
