"""The part of an engine that tunes layers. It stands before the engine itself, and passes every other task on to it."""

import inspect
from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import tvm

from ....compiler.backends.base import Design
from ....compiler.backends.cpu import demands
from ....compiler.frontends import functions
from ....compiler.ir import titles
from ....compiler.ir.layers import Lookup, Matmul, Problem
from ....wire.errors import headline
from ....wire.tuning import Demand
from ...compile.backends import not_asked_for
from ...search.weight_copies import families
from ...setup import Setup
from ...values import Candidate, Compiled, Histories, Layout, Outcome, Task
from .. import repros
from ..base import Engine
from .constructor import Constructor, is_design

SMALLEST_MODEL = 2**22  # operations; TVM's own search soon finds what there is to gain in a model of microseconds


def of_tvm(history: Sequence[Outcome]) -> list[Outcome]:
    """The trials of TVM's own schedules."""
    return [outcome for outcome in history if not is_design(outcome.candidate.schedule)]


class Constructing(Engine):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.constructor = Constructor(setup)

    @abstractmethod
    def problem(self, task: Task) -> Problem | None:
        """None for a task that is no layer."""

    @abstractmethod
    def _operations(self, module: Any) -> float:
        """A rough count, for telling a tiny model from a real one."""

    @abstractmethod
    def _cut(self, module: Any) -> Any:
        """The module with calls of layers in it."""

    @abstractmethod
    def _plain_function(self, task: Task) -> Any:
        """A layer's definition, with the least schedule that its device needs."""

    @abstractmethod
    def _compiling(self) -> Any:
        """The pass context in which constructed kernels are compiled."""

    def _with_layers(self, module: Any, notes: list[str]) -> Any | None:
        """Even a tiny model gets them if its shapes are to share weights, or on a GPU, where they save launches."""
        setup = self.setup
        is_wanted = setup.precision != "float32" or setup.has_shapes or setup.has_open_sizes or setup.on_gpu
        if not (setup.has_layers and (is_wanted or self._operations(module) >= SMALLEST_MODEL)):
            return None
        try:
            return self._cut(module)
        except Exception as error:
            why = headline(error)
            notes.append(f"The model has only TVM's own kernels, because it cannot be cut into layers: {why}")
            return None

    def _describe(self, task: Task, problem: Problem) -> None:
        task.label = titles.label(problem.layer)
        task.constructed = True
        task.backend = self.constructor.backends_for(problem)[0].name

    def _design(self, problem: Problem, schedule: str | None) -> Design:
        return self.constructor.design_of(schedule) or self.constructor.default(problem)

    def _schedules(self, tasks: Sequence[Task], histories: Histories | None) -> dict[str | None, str]:
        """Those to build, by workload. Layers that share a weight and have no record follow the heaviest's default."""
        schedules: dict[str | None, str] = {task.workload: own[0].candidate.schedule for task, own in histories or ()}
        for indexes in families({at: task.weights for at, task in enumerate(tasks) if task.constructed}):
            family = [tasks[at] for at in indexes]
            leader = max(family, key=lambda task: task.weight * task.frequency * (task.flops or 0))
            if schedules.keys().isdisjoint(task.workload for task in family) and (problem := self.problem(leader)):
                default = self.constructor.schedule_of(self.constructor.default(problem))
                for task in family:
                    if task is not leader and (made := self.following(task, None, leader, default)):
                        schedules[task.workload] = made.schedule
        return schedules

    def _untried(self, problems: dict[str, Problem]) -> dict[str, list[str]]:
        """For each layer by name, the installed libraries that could take it but were not asked for."""
        libraries = not_asked_for(self.setup)
        return {
            name: [each.name for each in libraries if each.takes(problem.layer, problem.arguments[-1][1])]
            for name, problem in problems.items()
        }

    def warm_up(self, tasks: Sequence[Task]) -> None:
        for backend in self.constructor.backends:
            backend.warm_up()
        super().warm_up(tasks)

    def forget_kernels(self) -> None:
        self.constructor.forget_kernels()
        super().forget_kernels()

    def demand(self, task: Task) -> Demand:
        problem = self.problem(task)
        return Demand(*demands.least_work(problem)) if problem else super().demand(task)

    def propose(
        self, task: Task, history: Sequence[Outcome], count: int, in_flight: Collection[str] = ()
    ) -> list[Candidate]:
        if problem := self.problem(task):
            return self.constructor.propose(problem, history, count, in_flight, task.workload not in self.exact)
        return super().propose(task, history, count, in_flight)

    def learn(self, histories: Histories) -> bool:
        return super().learn([(task, of_tvm(history)) for task, history in histories])

    def adopt(self, task: Task, schedule: str) -> Candidate:
        design = self.constructor.design_of(schedule)
        return self.constructor.adopt(self.problem(task), design) if design else super().adopt(task, schedule)

    def layout(self, task: Task, schedule: str | None) -> Layout:
        if (problem := self.problem(task)) and (not schedule or is_design(schedule)):
            return self.constructor.layout(problem, self._design(problem, schedule))
        return super().layout(task, schedule)

    def like(self, task: Task, own: str | None, lender: Task, schedule: str) -> Iterator[Candidate]:
        theirs = self.constructor.design_of(schedule)
        mine = self.constructor.design_of(own)
        problem = self.problem(task)
        kinds = {type(each and each.layer) for each in (problem, self.problem(lender))}
        if len(kinds) > 1 and kinds != {Lookup, Matmul}:
            return iter(())
        if problem and theirs:
            return self.constructor.like(problem, mine, theirs)
        return super().like(task, None if mine else own, lender, schedule)

    def compile(self, task: Task, schedule: str | None, pack: bool) -> Compiled:
        design = self.constructor.design_of(schedule)
        if (problem := self.problem(task)) and (design or (pack and not schedule)):
            with self.constructor.target, self._compiling():
                return self.constructor.compile(problem, design)
        return super().compile(task, schedule, pack)

    def source(self, task: Task, schedule: str) -> str:
        if not (design := self.constructor.design_of(schedule)):
            return super().source(task, schedule)
        values = {"backend": self.constructor.backend_of(design).name, **vars(design)}
        return "\n".join(["# A constructed kernel", *(f"{name} = {value!r}" for name, value in values.items())])

    def repro(self, task: Task, schedule: str) -> str:
        if not ((problem := self.problem(task)) and (design := self.constructor.design_of(schedule))):
            return super().repro(task, schedule)
        backend = self.constructor.backend_of(design)
        return repros.CONSTRUCTED.format(
            functions="\n\n".join(map(inspect.getsource, functions.STANDALONE)),
            arguments=backend.arguments(problem, design),
            made=tvm.ir.save_json(self.constructor.function(problem, design)),
            plain=None if backend.packing(problem, design) else tvm.ir.save_json(self._plain_function(task)),
        )
