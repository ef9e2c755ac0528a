"""MetaSchedule with layers. A layer's definition is its task's workload, so TVM's own search competes in that task."""

import dataclasses
import functools
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import tvm

from ....compiler.backends.base import Design
from ....compiler.frontends import functions
from ....compiler.frontends.relax import from_relax, kernels, problems, to_relax
from ....compiler.ir.layers import BatchMatmul, Depthwise, Matmul, Problem
from ....wire.shapes import kernel_name
from ...graph import relax_model, relax_shapes
from ...values import Built, Candidate, Histories, LoweredCalls, Outcome, Task, fastest_first
from ..metaschedule.engine import OPT_LEVEL, MetaSchedule, workloads_of
from . import open_layers
from .constructing import Constructing, of_tvm
from .constructor import is_design

TVM_WAITS, TVM_SHARE = 16, 16  # on a GPU, after so many of a layer's trials, one in so many is of TVM's own search


def _suits_tvm(problem: Problem) -> bool:
    """Whether TVM's own search has tiles to offer for its definition, and may."""
    return isinstance(problem.layer, Matmul | Depthwise | BatchMatmul) and not (
        problem.policy.offloads or problem.general
    )


def _problems(lowered: Any) -> dict[str, Problem]:
    return {
        name.name_hint: problem
        for name, function in lowered.functions_items()
        if isinstance(function, tvm.tirx.PrimFunc) and (problem := problems.problem_of(function))
    }


class MetaScheduleWithLayers(Constructing, MetaSchedule):
    def problem(self, task: Task) -> Problem | None:
        return problems.problem_of(task.handle["main"])

    def _operations(self, module: Any) -> float:
        return from_relax.operations(module)

    def _cut(self, module: Any) -> Any:
        return to_relax.with_layers(module, self.constructor.backends, self.setup.precision, self.setup.graph.max_size)

    def _plain_function(self, task: Task) -> Any:
        return self._unscheduled(task)["main"]

    def _compiling(self) -> Any:
        return self.setup.passes(OPT_LEVEL)

    def apply_recipe(self, module: Any, notes: list[str]) -> Any:
        with self.setup.passes(OPT_LEVEL):
            return relax_model.apply_recipe(module, self.setup, notes, lambda each: self._with_layers(each, notes))

    def at_sizes(self, lowered: Any, dims: Mapping[str, int]) -> Any:
        return problems.at_sizes(lowered, dims)

    def extract(self, lowered: Any, notes: list[str]) -> list[Task]:
        tasks = super().extract(lowered, notes)
        for task in tasks:
            if problem := self.problem(task):
                self._describe(task, problem)
        return tasks

    def propose(
        self, task: Task, history: Sequence[Outcome], count: int, in_flight: Collection[str] = ()
    ) -> list[Candidate]:
        """TVM's search takes over when a layer's designs have run out. On a GPU it has a share before that."""

        def searched(count: int) -> list[Candidate]:
            return MetaSchedule.propose(self, task, of_tvm(history), count, in_flight)

        if not ((problem := self.problem(task)) and _suits_tvm(problem)):
            return super().propose(task, history, count, in_flight)
        due = (len(history) + count - TVM_WAITS) // TVM_SHARE - len(of_tvm(history))
        share = min(due, max(1, count // TVM_SHARE)) if self.setup.on_gpu else 0
        found = searched(share) if share > 0 else []
        return super().propose(task, history, count - len(found), in_flight) + found or searched(count)

    def rewritten(self, lowered: Any, histories: Histories) -> Any:
        """Stock TVM cannot construct a kernel, so the module has the fastest ones in it."""
        bests = [(task, best) for task, history in histories if (best := fastest_first(history)[:1])]
        designs = self._designs(lowered, workloads_of(lowered), self._schedules([], bests))
        return self._with_kernels(lowered, [designs], {})

    def _designs(
        self, lowered: Any, workloads: dict[str, str | None], schedules: dict[str | None, str]
    ) -> dict[str, tuple[Problem, Design]]:
        """By name, for each layer that no record of TVM's own is applied to."""
        searched = {workload for workload, schedule in schedules.items() if not is_design(schedule)}
        return {
            name: (problem, self._design(problem, schedules.get(workloads[name])))
            for name, problem in _problems(lowered).items()
            if name in workloads and workloads[name] not in searched
        }

    def _with_kernels(
        self, lowered: Any, chosen: Sequence[dict[str, tuple[Problem, Design]]], redirections: kernels.Redirections
    ) -> Any:
        """The module with these kernels in place of their definitions, and with their weights packed.

        With open sizes, designs are chosen for each size that it is tuned at.
        """
        made = {}
        for name, (problem, design) in chosen[0].items():
            if problem.general:
                function = open_layers.function_of(self.constructor, [each[name] for each in chosen])
            else:
                function = self.constructor.function(problem, design)
            made[name] = function, self.constructor.packing(problem, design)
        return kernels.with_kernels(lowered, made, redirections) if made else lowered

    def build_shapes(
        self, shapes: Iterable[Any], tasks: Sequence[Task], histories: Histories | None, notes: list[str]
    ) -> Built:
        return self.build_mixture(shapes, tasks, histories, [])

    def build_mixture(
        self,
        shapes: Iterable[Any],
        tasks: Sequence[Task],
        histories: Histories | None,
        lowerings: Sequence[LoweredCalls],
    ) -> Built:
        if not self.setup.has_open_sizes:
            return self._built([relax_shapes.joined(shapes)], tasks, histories, lowerings)[0]
        shapes = list(shapes)
        builds = self._built(shapes, tasks, histories, lowerings)
        whole = dataclasses.replace(builds[0], workloads={}, tuned=set(), backends={}, untried={}, precisions={})
        for shape, built in zip(shapes, builds, strict=True):
            named = functools.partial(kernel_name, dims=problems.dims_of(shape))
            whole.workloads.update({named(name): workload for name, workload in built.workloads.items()})
            whole.backends.update({named(name): backend for name, backend in built.backends.items()})
            whole.precisions.update({named(name): precision for name, precision in built.precisions.items()})
            whole.tuned.update(map(named, built.tuned))
        return whole

    def _built(
        self,
        shapes: Sequence[Any],
        tasks: Sequence[Task],
        histories: Histories | None,
        lowerings: Sequence[LoweredCalls],
    ) -> list[Built]:
        """One library, as each of these modules sees it. There are several only of a model with open sizes."""
        schedules = self._schedules(tasks, histories)
        workloads = list(map(workloads_of, shapes))
        designs = [self._designs(*each, schedules) for each in zip(shapes, workloads, strict=True)]
        redirections: dict[tuple[str, int], str] = {}
        precisions: dict[str, str] = {}
        for lowering in lowerings:
            schedules = self._schedules(tasks, lowering.histories)
            names = {name: f"{name}_{lowering.precision.replace('-', '_')}" for name in lowering.calls}
            redirections |= {(name, number): names[name] for name in names for number in lowering.calls[name]}
            precisions |= dict.fromkeys(names.values(), lowering.precision)
            for shape, own_workloads, own in zip(shapes, workloads, designs, strict=True):
                lowered = self._designs(shape, own_workloads, schedules)
                own.update({names[name]: lowered[name] for name in names if name in lowered})
                own_workloads.update({names[name]: own_workloads[name] for name in names})
        module = self._with_kernels(shapes[0], designs, redirections)
        uncalled = {name for name, _ in redirections} - {each.name_hint for each in module.get_global_vars()}
        for own_workloads, own in zip(workloads, designs, strict=True):
            for name in uncalled:
                del own_workloads[name]
                own.pop(name, None)
        if cubins := functions.cuda_modules(module, self.constructor.compile_shim):
            module = module.with_attr("external_mods", [*module.attrs.get("external_mods", ()), *cubins])
        searched = histories and [(task, history) for task, history in histories if of_tvm(history[:1])]
        others = {name: workload for name, workload in workloads[0].items() if name not in designs[0]}
        built = self._build(module, others, searched)
        recorded = {task.workload for task, _ in histories or []}
        return [
            dataclasses.replace(
                built,
                workloads=own_workloads,
                tuned=built.tuned | {name for name in own if own_workloads[name] in recorded or name in precisions},
                backends={name: self.constructor.backend_of(design).name for name, (_, design) in own.items()},
                untried=self._untried(_problems(shape)),
                precisions=precisions,
            )
            for shape, own_workloads, own in zip(shapes, workloads, designs, strict=True)
        ]
