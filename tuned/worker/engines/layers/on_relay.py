"""Ansor and AutoTVM with layers. The engine competes for a layer with the tasks that it finds in its spelling."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import tvm
from tvm import relay

from ....compiler.backends.base import Design
from ....compiler.frontends import definitions, functions
from ....compiler.frontends.relay import calls, from_relay, spelling, to_relay
from ....compiler.ir import layers, text, titles
from ....compiler.ir.layers import Problem
from ...graph import relay_model, relay_plain
from ...values import Built, Compiled, Histories, Piece, Rival, Task
from ..ansor.engine import Ansor
from ..autotvm.engine import AutoTvm
from ..base import digest
from . import design_records
from .constructing import Constructing

LAYERED = "layered"  # the key of a lowered model that has layers. The engine's own recipe is applied to it anew.


def _layered(lowered: Any) -> Any | None:
    return lowered.get(LAYERED) if isinstance(lowered, dict) else None


def _workload(problem: Problem) -> str:
    return f"layer {digest(text.dumps(problem))}"


def _of_engine(histories: Histories) -> Histories:
    return [(task, history) for task, history in histories if not task.constructed]


class _OnRelay(Constructing):
    """A layer's handle has its problem as text, and the positions of the arguments that are constants."""

    image_layout: str  # in which the engine has its best kernels for a layer's convolution

    def problem(self, task: Task) -> Problem | None:
        return layers.problem_from_text(task.handle[0]) if task.constructed else None

    def _operations(self, module: Any) -> int:
        return from_relay.operations(module)

    def _cut(self, module: Any) -> Any:
        passes = [relay.transform.SimplifyInference()]
        if not self.setup.way.keeps_layout:  # for the sake of the operators between the layers
            passes.append(relay.transform.ConvertLayout({"nn.conv2d": ["NHWC", "default"]}))
        with tvm.transform.PassContext(opt_level=relay_model.OPT_LEVEL):
            module = tvm.transform.Sequential([*passes, relay.transform.InferType()])(module)
        return to_relay.with_layers(module, self.constructor.backends, self.setup.precision, self.setup.graph.max_size)

    def _compiling(self) -> Any:
        return self.setup.passes(relay_model.OPT_LEVEL, relay_model.lowering(self.setup, is_tuned=False))

    def _plain_function(self, task: Task) -> Any:
        """It is lowered under the caller's passes, because a trial's script does not have ours."""
        tensors = definitions.tensors_of(layers.problem_from_text(task.handle[0]))
        with self.constructor.target:
            return tvm.lower(relay_plain.schedule(tensors, self.setup.on_gpu), tensors)["main"]

    def apply_recipe(self, module: Any, notes: list[str]) -> Any:
        layered = self._with_layers(module, notes)
        return super().apply_recipe(module, notes) if layered is None else {LAYERED: layered}

    def _rest(self, lowered: Any) -> Any:
        """The model as the engine has it. To that, a layer is a call of someone else's function."""
        layered = _layered(lowered)
        return lowered if layered is None else super().apply_recipe(layered, [])

    def extract(self, lowered: Any, notes: list[str]) -> list[Task]:
        found = [] if (layered := _layered(lowered)) is None else calls.of_layers(layered).items()
        return [
            *(self._task_of(problem, sites) for problem, sites in found),
            *super().extract(self._rest(lowered), notes),
        ]

    def _task_of(self, problem: Problem, sites: Sequence[Any]) -> Task:
        constants = [at for at, each in enumerate(sites[0].args) if isinstance(each, relay.Constant)]
        function = tvm.te.create_prim_func(definitions.tensors_of(problem))
        task = Task(
            titles.name(problem.layer),
            _workload(problem),
            len(sites),
            float(tvm.tir.analysis.estimate_tir_flops(function.body)) or None,
            [list(shape) for shape, _ in problem.arguments],
            (text.dumps(problem), constants),
            "",
            function.script().partition("\n\n")[2],
        )
        self._describe(task, problem)
        for site in sites if self.setup.shares_weights else ():
            task.note_weights(relay_model.constants_of(site))
        return task

    def untasked(self, lowered: Any) -> list[tuple[str, Piece]]:
        return super().untasked(self._rest(lowered))

    def rival(self, task: Task) -> Rival | None:
        problem = self.problem(task)
        if not problem or problem.policy.offloads or not spelling.may_have_tasks(problem):
            return None
        lowered = super().apply_recipe(spelling.alone(problem, task.handle[1], self.image_layout), [])
        if not (tasks := super().extract(lowered, [])):
            return None
        spelt = {f"spelt {key}": size for key, size in task.weights.items()}  # the layer's, which a build stores apart
        tasks = [dataclasses.replace(each, weights=spelt if each.weights else {}) for each in tasks]
        return Rival(tasks, super().untasked(lowered))

    def ceded(self, lowered: Any, tasks: Collection[Task]) -> Any:
        if not tasks or (layered := _layered(lowered)) is None:
            return lowered
        return {LAYERED: spelling.in_place_of(layered, set(map(self.problem, tasks)), self.image_layout)}

    def rewritten(self, lowered: Any, histories: Histories) -> Any:
        """Stock TVM cannot construct a kernel, so the module has each layer in Relay's own operators."""
        if (layered := _layered(lowered)) is not None:
            lowered = {LAYERED: spelling.in_place_of(layered, calls.of_layers(layered), self.image_layout)}
        return super().rewritten(self._rest(lowered), _of_engine(histories))

    def learn(self, histories: Histories) -> bool:
        return super().learn(_of_engine(histories))

    def write_records(self, histories: Histories, folder: Path) -> None:
        super().write_records(_of_engine(histories), folder)
        of_layers = [(task, history) for task, history in histories if task.constructed]
        design_records.append(folder / "records.json", self.setup.engine, self.constructor.target, of_layers)

    def compile(self, task: Task, schedule: str | None, pack: bool) -> Compiled:
        if schedule or pack or not (problem := self.problem(task)):
            return super().compile(task, schedule, pack)
        with self.constructor.target, self._compiling():
            module = functions.built({"main": self._plain_function(task)}, self.constructor.target)
        return Compiled(module, "main", list(problem.arguments), False, [])

    def build_shapes(
        self, shapes: Iterable[Any], tasks: Sequence[Task], histories: Histories | None, notes: list[str]
    ) -> Built:
        chosen: dict[Problem, Design] = {}
        rests = self._with_packed_weights(shapes, self._schedules(tasks, histories), chosen)
        own_tasks = [task for task in tasks if not task.constructed]
        built = super().build_shapes(rests, own_tasks, histories and _of_engine(histories), notes)
        return self._with_kernels(built, chosen, histories or [])

    def _with_packed_weights(
        self, models: Iterable[Any], schedules: dict[str | None, str], chosen: dict[Problem, Design]
    ) -> Iterator[Any]:
        """Each model as the engine is to build it. `chosen` gets the designs of their layers."""
        for lowered in models:
            if (layered := _layered(lowered)) is not None:
                own = {each: self._design(each, schedules.get(_workload(each))) for each in calls.of_layers(layered)}
                chosen |= own
                packings = {problem: self.constructor.packing(problem, design) for problem, design in own.items()}
                lowered = {LAYERED: calls.with_packed_weights(layered, packings)}
            yield self._rest(lowered)

    def _with_kernels(self, built: Built, chosen: dict[Problem, Design], histories: Histories) -> Built:
        """They are compiled apart from the model, and once for all of its shapes."""
        if not chosen:
            return built
        constructor = self.constructor
        with constructor.target, self._compiling():
            made = {calls.symbol(each): constructor.function(each, design) for each, design in chosen.items()}
            library = functions.built(made, constructor.target, constructor.compile_shim)
        relay_model.library_of(built.module).import_module(library)
        named = {calls.symbol(each).removeprefix(relay_model.KERNEL_PREFIX): each for each in chosen}
        recorded = {task.workload for task, _ in histories}
        return dataclasses.replace(
            built,
            workloads=built.workloads | {name: _workload(problem) for name, problem in named.items()},
            tuned=built.tuned | {name for name, problem in named.items() if _workload(problem) in recorded},
            backends={name: constructor.backend_of(chosen[problem]).name for name, problem in named.items()},
            untried=self._untried(named),
        )


class AnsorWithLayers(_OnRelay, Ansor):
    image_layout = "NHWC"


class AutoTvmWithLayers(_OnRelay, AutoTvm):
    image_layout = "NCHW"
