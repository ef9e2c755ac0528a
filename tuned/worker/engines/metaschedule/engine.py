"""MetaSchedule, on Relax."""

import json
import math
import random
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tvm
import tvm_ffi
from tvm import relax, s_tir
from tvm.ir.utils import derived_object
from tvm.s_tir import meta_schedule as ms

from ....compiler.frontends.relax import open_shapes, problems
from ....wire.tuning import Argument, rounds
from ...compat import async_copies, relax_constants, relax_pickles, relax_single_terms, tensor_cores
from ...compat.tvm_import import register_intrinsics
from ...compile import float_lowering
from ...compile.cuda import callback
from ...graph import changes, cpu_schedules, relax_memory, relax_model, relax_shapes
from ...graph.naming import label
from ...graph.offload import relax_graphs
from ...measure.compare import TOLERANCE
from ...search.design import Design
from ...search.thread_blocks import ThreadBlocks
from ...setup import Setup
from ...values import (
    FAILED_SECONDS,
    Built,
    Candidate,
    Compiled,
    Histories,
    Layout,
    Outcome,
    Piece,
    PreparedModel,
    Task,
)
from .. import repros
from ..evolution import Breeding, EvolvingEngine
from . import designs, rounding
from .split_sums import SplitSums

OPT_LEVEL = 2  # TVM's default
MOST_AXES = 8
_CHANNELS_LAST = "conv2d_nhwc"  # in the name of such a convolution's block
_WORKAROUNDS = {"shared.dyn": tensor_cores, "async_stages": async_copies}  # by the word of a trace that needs it


@derived_object
class _Scorer(ms.cost_model.PyCostModel):
    def __init__(self, engine: "MetaSchedule") -> None:
        super().__init__()
        self.engine = engine

    def predict(self, context: Any, candidates: Sequence[Any]) -> np.ndarray:
        return self.engine.cost_model.predict(self.engine.features(context, candidates)).astype("float64")


def _hash(module: Any) -> str:
    return f"{tvm_ffi.structural_hash(module) % 2**64:016x}"


def _as_text(trace: Any) -> str:
    return json.dumps(trace.as_json(), default=lambda number: number.value)


def _as_candidate(schedule: Any) -> Any:
    return ms.MeasureCandidate(schedule, ms.arg_info.ArgInfo.from_entry_func(schedule.mod, True))


def _as_task(function: Any) -> Any:
    """A kernel as task extraction would have it."""
    return tvm_ffi.get_global_func("tvm.s_tir.meta_schedule.normalize_mod")(function)


def _arguments(module: Any) -> list[Argument]:
    return problems.arguments_of(module["main"])


def _script(function: Any) -> str:
    text = problems.without_problem(function).script()
    return re.sub(r"T\.int64\((\d+)\)", r"\1", text).partition("\n\n")[2]


def _has_nothing_to_search(module: Any, computation: str) -> bool:
    """Hand-written loops, as of a sort or of non-maximum suppression, and arithmetic on a few sizes.

    TVM takes minutes to find that it can schedule none of the first, and made-up sizes make the second divide by zero.
    """
    shape, dtype = _arguments(module)[-1]
    is_on_sizes = dtype == "int64" and len(shape) <= 1 and math.prod(shape) <= MOST_AXES
    return is_on_sizes or bool(re.search(r"^ *while |T\.(tvm_)?call_packed", computation, re.MULTILINE))


def _is_view(function: Any) -> bool:
    """The build never calls such a kernel. A layer with open sizes may be a mere reshape at only some of them."""
    return problems.GENERAL not in function.attrs and relax.analysis.has_reshape_pattern(function)


def workloads_of(lowered: Any) -> dict[str, str | None]:
    return {
        name.name_hint: _hash(_as_task(function))
        for name, function in lowered.functions_items()
        if isinstance(function, tvm.tirx.PrimFunc) and not _is_view(function)
    }


class MetaSchedule(EvolvingEngine):
    graphs, imports_torch = "relax", True
    stock_breeding = Breeding(population=512, fresh=50, generations=4, random_share=0.05)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._target = tvm.target.Target(setup.target)
        self._extractor = ms.feature_extractor.PerStoreFeature()
        self._spaces: dict[str, tuple[Any, list[Any]]] = {}
        if setup.target["kind"] == "cuda":
            tensor_cores.keep_shared_buffers_apart()
            async_copies.enable()

    @property
    def _schedules_may_round(self) -> bool:
        """Whether TVM's own schedules get tensor cores for bfloat16. They do on a GPU without constructed kernels."""
        return self.setup.on_gpu and self.setup.precision == "bfloat16" and not self.setup.has_layers

    def warm_up(self, tasks: Sequence[Task]) -> None:
        if not self.setup.on_gpu:
            register_intrinsics(self.setup.target["mtriple"])
        elif self._schedules_may_round:
            rounding.intrinsic_groups()
        else:
            register_intrinsics(self.setup.target["kind"] if any(map(tensor_cores.suit, tasks)) else "")

    @staticmethod
    def onnx_operators() -> list[str]:
        return relax_model.onnx_operators()

    def lower(self, model: PreparedModel, notes: list[str]) -> Any:
        return relax_model.load(
            model, self.setup, notes, lambda module: self.apply_recipe(self._changed(module), notes)
        )

    def import_model(self, model: PreparedModel, notes: list[str]) -> Any:
        return relax_model.load(model, self.setup, notes, self._changed)

    def apply_recipe(self, module: Any, notes: list[str]) -> Any:
        with self.setup.passes(OPT_LEVEL):
            return relax_model.apply_recipe(module, self.setup, notes)

    def for_pickle(self, lowered: Any) -> Any:
        return relax_pickles.taken_apart(lowered)

    def from_pickle(self, kept: Any) -> Any:
        return relax_pickles.put_together(kept)

    def _changed(self, module: Any) -> Any:
        return changes.changed(module, self.setup, self.graphs)

    def extract(self, lowered: Any, notes: list[str]) -> list[Task]:
        tasks = []
        for found in ms.relax_integration.extract_tasks(lowered, self._target):
            module, name = found.dispatched[0], str(found.task_name)
            if _is_view(module["main"]):
                continue
            if not relax_model.is_tunable(module["main"]):
                if not open_shapes.bounds_of(lowered["main"]):
                    notes.append(f"{name} keeps its default kernel: its shapes or its work depend on the data")
                continue
            flops = float(s_tir.analysis.estimate_tir_flops(module))
            shapes = [list(shape) for shape, _ in _arguments(module)]
            computation = _script(module["main"])
            if not self.setup.is_stock and _has_nothing_to_search(module, computation):
                notes.append(f"{name} keeps its default kernel: it has nothing to search")
                continue
            readable = label(name, shapes, computation, _CHANNELS_LAST in computation)
            tasks.append(
                Task(name, _hash(module), int(found.weight), flops or None, shapes, module, readable, computation)
            )
        if self.setup.shares_weights:
            workloads, by_workload = workloads_of(lowered), {task.workload: task for task in tasks}
            for name, constants in relax_shapes.weights_by_kernel(lowered):
                if reader := by_workload.get(workloads.get(name) or ""):
                    reader.note_weights(constants)
        return tasks

    def keep_exact(self, task: Task) -> None:
        super().keep_exact(task)
        self._spaces.pop(task.workload, None)

    def layout(self, task: Task, schedule: str | None) -> Layout:
        if not schedule:
            return Layout()
        packed = s_tir.transform.RemoveWeightLayoutRewriteBlock(skip_tensor_rewrite=True)(
            self._replay(task, schedule).mod
        )
        pairs = zip(_arguments(packed), _arguments(task.handle), strict=True)
        return next((Layout(str(own)) for own, plain in pairs if own != plain), Layout())

    def sample(self, task: Task, count: int) -> Iterable[Any]:
        return self._search(task, ms.search_strategy.ReplayTrace(), count)

    def evolve(self, task: Task, parents: Sequence[Outcome], breeding: Breeding) -> Iterable[Any]:
        strategy = ms.search_strategy.EvolutionarySearch(
            population_size=breeding.population,
            init_min_unmeasured=breeding.fresh,
            genetic_num_iters=breeding.generations,
            eps_greedy=0.0,
        )
        return self._search(task, strategy, breeding.population, self._database([(task, parents)]), _Scorer(self))

    def sketches(self, task: Task) -> list[Design]:
        found = [designs.plain(json.loads(_as_text(space.trace.simplified(True)))) for space in self._space(task)[1]]
        if self.setup.on_gpu:
            return sorted(found, key=designs.order_on_gpu)
        return sorted(found, key=lambda design: (-designs.depth(design), len(design.tiles)))

    def design(self, schedule: str) -> Design:
        return designs.read(json.loads(schedule))

    def realize(self, task: Task, design: Design) -> Any | None:
        made = s_tir.Schedule(task.handle, debug_mask=0, error_render_level="none")
        try:
            s_tir.schedule.Trace.apply_json_to_schedule(designs.write(design), made)
            made.enter_postproc()
            valid = all(postproc.apply(made) for postproc in self._space(task)[0].space_generator.postprocs)
        except Exception:  # TVM has no narrower kind for a step that does not apply
            return None
        return _as_candidate(made) if valid else None

    def replay(self, task: Task, schedule: str) -> Any:
        return _as_candidate(self._replay(task, schedule))

    def identify(self, task: Task, state: Any) -> str:
        return _hash(state.sch.mod)

    def candidates(self, task: Task, states: dict[str, Any]) -> list[Candidate]:
        features = self.features(self._space(task)[0], list(states.values()))
        return [
            Candidate(key, _as_text(state.sch.trace), rows)
            for (key, state), rows in zip(states.items(), features, strict=True)
        ]

    def features(self, context: Any, states: Sequence[Any]) -> list[np.ndarray]:
        return [rows.numpy().astype("float32") for rows in self._extractor.extract_from(context, states)]

    def compile(self, task: Task, schedule: str | None, pack: bool) -> Compiled:
        whole = self._replay(task, schedule).mod if schedule else self._unscheduled(task)
        module = s_tir.transform.RemoveWeightLayoutRewriteBlock(skip_tensor_rewrite=True)(whole) if pack else whole
        packed = not tvm_ffi.structural_equal(module, whole)
        entry = str(module["main"].attrs["global_symbol"])
        weights = [int(position) for position in task.handle["main"].attrs.get("layout_free_buffers") or ()]
        with self._target, self.setup.passes(OPT_LEVEL):  # where TVM looks for a GPU's architecture
            built = tvm.tirx.build(module, self._target, self._pipeline(is_tuned=bool(schedule or pack)))
        tolerance = TOLERANCE["bfloat16"] if schedule and rounds(schedule) else None
        return Compiled(built, entry, _arguments(module), packed, weights, tolerance=tolerance)

    def forget_kernels(self) -> None:
        callback.cubin_of.cache_clear()

    def compile_alone(self, piece: Piece) -> Compiled:
        return relax_graphs.compile_alone(piece, self.setup)

    def source(self, task: Task, schedule: str) -> str:
        return "\n".join(self._replay(task, schedule).trace.as_python())

    def repro(self, task: Task, schedule: str) -> str:
        return repros.METASCHEDULE.format(
            module=tvm.ir.save_json(task.handle),
            trace=schedule,
            intrinsics=rounding.saved_intrinsics(schedule) if rounds(schedule) else {},
            workaround="".join(module.as_script() for sign, module in _WORKAROUNDS.items() if sign in schedule),
        )

    def write_records(self, histories: Histories, folder: Path) -> None:
        self._database(histories, ms.database.JSONDatabase(work_dir=str(folder)))

    def build_shapes(
        self, shapes: Iterable[Any], tasks: Sequence[Task], histories: Histories | None, notes: list[str]
    ) -> Built:
        module = relax_shapes.joined(shapes)
        return self._build(module, workloads_of(module), histories)

    def _build(self, module: Any, workloads: dict[str, str | None], histories: Histories | None) -> Built:
        """`workloads` has the kernels that records may apply to."""
        if histories:
            with self._target, self._database([(task, history[:1]) for task, history in histories]):
                module = relax.transform.MetaScheduleApplyDatabase()(module)
        tuned = {name for name in workloads if module[name].attrs.get("tirx.is_scheduled")}
        module = self._with_cpu_defaults(relax_model.pack_weights(module))
        module = relax_single_terms.as_elementwise(module) if self.setup.on_gpu else module
        passes = relax_memory.build_pipeline() if open_shapes.bounds_of(module["main"]) else "default"
        with self._target, self.setup.passes(OPT_LEVEL):
            kernel_passes = self._pipeline(is_tuned=histories is not None)
            compiled = tvm.compile(module, self._target, relax_pipeline=passes, tir_pipeline=kernel_passes)
        return Built(compiled, workloads, tuned, relax_constants.stored(module))

    def _unscheduled(self, task: Task) -> Any:
        """The task's module with the least schedule that its device needs."""
        if self.setup.on_gpu:
            return relax_model.default_schedules(task.handle, self._target)
        return self._with_cpu_defaults(task.handle)

    def _with_cpu_defaults(self, module: Any) -> Any:
        return module if self.setup.is_stock or self.setup.on_gpu else cpu_schedules.with_default_schedules(module)

    def _pipeline(self, is_tuned: bool) -> str:
        """What other kernels are checked against keeps the C library's functions."""
        return float_lowering.relax_pipeline(self.setup.target["kind"], is_tuned and self.setup.approximates)

    def _space(self, task: Task) -> tuple[Any, list[Any]]:
        """A context for the task, and a schedule of each structure that it allows."""

        def draw() -> tuple[Any, list[Any]]:
            context = self._context(task, None)
            return context, context.generate_design_space()

        if task.workload not in self._spaces:
            self._spaces[task.workload] = tensor_cores.drawn_until_valid(draw)
        return self._spaces[task.workload]

    def _context(self, task: Task, strategy: Any) -> Any:
        self.warm_up([task])
        may_round = self._schedules_may_round and task.workload not in self.exact
        plain = self.setup.on_gpu and not tensor_cores.suit(task)
        kind = dict.fromkeys(("sch_rules", "postprocs", "mutator_probs"), "cuda" if plain else "from-target")
        kind |= {"postprocs": "from-target"} if may_round else {}
        space = ms.space_generator.PostOrderApply(**kind)
        own = [*self.setup.own("schedule_rules"), *([rounding.OnTensorCores()] if may_round else [])]
        if plain and self.setup.search == "fast" and isinstance(self._fit, ThreadBlocks):
            own.append(SplitSums(self._fit))
        if own:
            usual = ms.TuneContext(task.handle, target=self._target, space_generator=space).space_generator.sch_rules
            space = ms.space_generator.PostOrderApply(**kind | {"sch_rules": [*own, *usual]})
        return ms.TuneContext(
            task.handle,
            target=self._target,
            space_generator=space,
            search_strategy=strategy,
            rand_state=random.randrange(1, 2**31 - 1),
            num_threads=self.setup.search_threads,
        )

    def _search(self, task: Task, strategy: Any, count: int, database: Any = None, scorer: Any = None) -> list[Any]:
        # `pre_tuning` fixes the size of every later round, so each round gets a context of its own.
        context = self._context(task, strategy)
        context.pre_tuning(count, count, self._space(task)[1], database, scorer)
        try:
            return list(context.generate_measure_candidates() or [])
        finally:
            context.post_tuning()

    def _replay(self, task: Task, schedule: str) -> Any:
        if "ensorize" in schedule:
            self.warm_up([task])
        replayed = s_tir.Schedule(task.handle)
        s_tir.schedule.Trace.apply_json_to_schedule(json.loads(schedule), replayed)
        return replayed

    def _database(self, histories: Histories, database: Any = None) -> Any:
        database = ms.database.MemoryDatabase() if database is None else database
        for task, history in histories:
            workload = database.commit_workload(task.handle)
            arguments = ms.arg_info.ArgInfo.from_prim_func(task.handle["main"])
            for outcome in history:
                trace = self._replay(task, outcome.candidate.schedule).trace
                database.commit_tuning_record(
                    ms.database.TuningRecord(
                        trace, workload, [outcome.seconds or FAILED_SECONDS], self._target, arguments
                    )
                )
        return database
