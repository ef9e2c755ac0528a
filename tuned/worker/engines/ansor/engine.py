"""Ansor (`auto_scheduler`), on Relay."""

import json
import re
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tvm
from tvm import auto_scheduler, autotvm, relay
from tvm.auto_scheduler import LayoutRewriteOption, _ffi_api
from tvm.auto_scheduler.cost_model.cost_model import PythonBasedModel
from tvm.auto_scheduler.feature import get_per_store_features_from_states
from tvm.relay.dataflow_pattern import DFPatternCallback, is_op, rewrite, wildcard

from ....wire.foreign_messages import Tvm
from ...compat import relay_pickles
from ...compat.relay_fixes import extracting_under, forbid_winograd, keep_batch_matmul_layouts, repair_layout_rewrite
from ...graph import relay_floats, relay_model, relay_plain, relay_products, relay_shapes, relay_winograd
from ...graph.naming import label
from ...search.cost_model import CostModel
from ...search.design import Design
from ...setup import Setup
from ...values import FAILED_SECONDS, Built, Candidate, Compiled, Histories, Layout, Outcome, Piece, PreparedModel, Task
from .. import repros
from ..base import digest
from ..evolution import Breeding, EvolvingEngine
from . import designs, winograd
from .devices import hardware

SKETCH_SAMPLES, WINOGRAD_SKETCH_SAMPLES = 48, 2  # the latter has one sketch, which is slow to sample
_REDUCES = 3  # the first of Relay's operator patterns that does
_PRODUCTS = ("dense", "matmul", "batch_matmul")  # operators' tags
_CHANNELS_LAST = re.compile(r"nhwc|DepthwiseConv2d\(b, i, j, c\)")  # in the text of such a convolution
_ANSOR_BUILD = {"relay.backend.use_auto_scheduler": True}
_PACKING = "AutoSchedulerLayoutRewrite"


def _features(search_task: Any, states: Sequence[Any]) -> list[np.ndarray]:
    return [np.asarray(rows, "float32") for rows in get_per_store_features_from_states(states, search_task)]


class _Untransposer(DFPatternCallback):
    def __init__(self) -> None:
        super().__init__()
        self.pattern = is_op("nn.batch_matmul")(wildcard(), wildcard())

    def callback(self, pre: Any, post: Any, _: object) -> Any:
        if not pre.attrs.transpose_b:
            return post
        operands = post.args[0], relay.transpose(post.args[1], [0, 2, 1])
        return relay.nn.batch_matmul(*operands, pre.attrs.out_dtype, pre.attrs.transpose_a, transpose_b=False)


def _untransposed(module: Any) -> Any:
    others = {name: function for name, function in module.functions.items() if name.name_hint != "main"}
    return tvm.IRModule.from_expr(rewrite(_Untransposer(), module["main"], module), others)


class _Scorer(PythonBasedModel):
    def __init__(self, model: CostModel) -> None:
        super().__init__()
        self._model = model

    def predict(self, task: Any, states: Sequence[Any]) -> np.ndarray:
        features = _features(task, states)
        # Ansor picks parents in proportion to their scores, and zeroed features mean "does not lower".
        scores = np.maximum(self._model.predict(features), 1e-6)
        return np.where([rows.any() for rows in features], scores, -np.inf)


class _Records(auto_scheduler.DispatchContext):
    """Answers a build's queries with our best records, and notes what each kernel asked for."""

    def __init__(self, states: dict[str, Any], unpacked: Container[str] = ()) -> None:
        super().__init__()
        self._states, self._unpacked = states, unpacked
        self._origins: dict[str, str] = {}  # a rewritten layout's workload, and the task's that it came from
        self._asked = ""
        self.workloads: dict[str, str] = {}
        self.tuned: set[str] = set()

    def query(self, target: Any, workload_key: str, has_complex_op: bool, dag: Any, func_name: str) -> Any:
        state, self._asked = self._states.get(workload_key), str(workload_key)
        # The layout rewrite asks first, under a name that is not yet the kernel's.
        if auto_scheduler.relay_integration.TracingEnvironment.current is None:
            kernel = func_name.removeprefix(relay_model.KERNEL_PREFIX)
            self.workloads[kernel] = self._origins.get(self._asked, self._asked)
            if state is not None:
                self.tuned.add(kernel)
        elif self._asked in self._unpacked:
            return None
        return state

    def update(self, target: Any, workload_key: str, state: Any) -> None:
        self._states[workload_key] = state
        self._origins[str(workload_key)] = self._asked


def _operands_first(dag: Any) -> list[list[int]]:
    """The shapes of what the first reduction reads, and then the result's. Ansor may list a residual before those."""

    def source(tensor: Any) -> Any:
        return source(tensor.op.input_tensors[0]) if tensor.op.input_tensors else tensor

    reduction = next((op for op in dag.ops if getattr(op, "reduce_axis", None)), None)
    operands = map(source, reduction.input_tensors) if reduction else dag.tensors[:-1]
    return [list(shape) for shape, _ in relay_model.arguments([*operands, dag.tensors[-1]])]


class Ansor(EvolvingEngine):
    """A task's handle is its `SearchTask` and the fused Relay function that it came from."""

    graphs = "relay"
    stock_breeding = Breeding(population=2048, fresh=50, generations=4, random_share=0.05)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        if not setup.is_stock:
            repair_layout_rewrite()
            forbid_winograd()
            keep_batch_matmul_layouts()
        self._lowering = relay_model.lowering(setup)
        autotvm.GLOBAL_SCOPE.silent = True
        self._target = tvm.target.Target(setup.target)

    @staticmethod
    def onnx_operators() -> list[str]:
        return relay_model.onnx_operators()

    def import_model(self, model: PreparedModel, notes: list[str]) -> Any:
        return relay_model.import_model(model, self.setup, notes)

    def for_pickle(self, lowered: Any) -> Any:
        return relay_pickles.taken_apart(lowered)

    def from_pickle(self, kept: Any) -> Any:
        return relay_pickles.put_together(kept)

    def apply_recipe(self, plain: Any, notes: list[str]) -> Any:
        plain = relay_floats.mended(plain, self.setup)
        if self.setup.is_stock or self.setup.way.keeps_layout:
            return {"plain": plain, "rewritten": plain}
        passes = [
            relay.transform.SimplifyInference(),
            relay.transform.FoldConstant(),
            relay.transform.FoldScaleAxis(),
            relay.transform.ConvertLayout({"nn.conv2d": [self.setup.graph.layout or "NHWC", "default"]}),
            relay.transform.FoldConstant(),
        ]
        with tvm.transform.PassContext(opt_level=relay_model.OPT_LEVEL):
            module = tvm.transform.Sequential(passes)(plain if self.setup.on_gpu else _untransposed(plain))
            if not self.setup.on_gpu:
                module = relay.transform.FoldConstant()(relay_products.rewritten(module))
            return {"plain": plain, "rewritten": module}

    def extract(self, lowered: Any, notes: list[str]) -> list[Task]:
        tasks, calls = self._extract(module := lowered["rewritten"])
        if self.setup.is_stock or self.setup.on_gpu or self.setup.libraries or self.setup.has_layers:
            return tasks
        max_size = self.setup.graph.max_size
        return tasks + winograd.alternatives(module, tasks, calls, max_size, lambda part: self._extract(part)[0])

    def _extract(self, module: Any) -> tuple[list[Task], dict[str | None, list[Any]]]:
        """The tasks, and by workload the calls of their fused functions."""
        with extracting_under(lambda: self.setup.passes(relay_model.OPT_LEVEL, _ANSOR_BUILD, [_PACKING])):
            found, weights = auto_scheduler.extract_tasks(
                module, {}, self._target, hardware_params=hardware(self._target)
            )
        calls: dict[str | None, list[Any]] = {}
        for call in relay_model.fused_calls(module, self.setup, _ANSOR_BUILD, _PACKING):
            calls.setdefault(self._lower_default(call.op)[0], []).append(call)
        functions = {workload: own[-1].op for workload, own in calls.items()}
        tasks = []
        for task, weight in zip(found, weights, strict=True):
            name, workload, dag = (
                min(task.desc.split(",")).removeprefix("vm_mod_"),
                str(task.workload_key),
                task.compute_dag,
            )
            shapes = [list(shape) for shape, _ in relay_model.arguments(dag.tensors)]
            flops, handle = dag.flop_ct if dag.flop_ct > 0 else None, (task, functions.get(workload))
            readable = label(name, _operands_first(dag), str(dag), bool(_CHANNELS_LAST.search(str(dag))))
            tasks.append(Task(name, workload, weight, flops, shapes, handle, readable, str(dag)))
            for call in calls.get(workload, ()) if self.setup.shares_weights else ():
                tasks[-1].note_weights(relay_model.constants_of(call))
        return tasks, calls

    def untasked(self, lowered: Any) -> list[tuple[str, Piece]]:
        functions = relay_model.fused_functions(lowered["rewritten"], self.setup, _ANSOR_BUILD, _PACKING)
        return relay_model.untasked(functions, lambda operator: operator.get_attr("TOpPattern") >= _REDUCES)

    def compile_alone(self, piece: Piece) -> Compiled:
        return relay_model.compile_alone(piece, self.setup)

    def _lower_default(self, function: Any) -> tuple[str | None, Any]:
        """A fused function's workload, and what a build lowers it to if it has no record for that."""
        records, compiler = _Records({}), relay.backend.te_compiler.get()
        compiler.clear()
        with records, self.setup.passes(relay_model.OPT_LEVEL, _ANSOR_BUILD | self._lowering):
            lowered = compiler.lower(function, self._target)
        return next(iter(records.workloads.values()), None), lowered

    def sample(self, task: Task, count: int, **settings: int) -> list[Any]:
        # Only the features show whether a state is within a GPU's limits.
        scorer = _Scorer(CostModel(1)) if self.setup.on_gpu else auto_scheduler.RandomModel()
        try:
            return list(self._policy(task, scorer, count, **settings).sample_initial_population())
        except tvm.TVMError as error:
            if Tvm.NO_VALID_STATE.is_in(error):  # fatal to TVM 0.19, but only bad luck in a small sample
                return []
            raise

    def evolve(self, task: Task, parents: Sequence[Outcome], breeding: Breeding) -> Iterable[Any]:
        first = [*self.sample(task, breeding.fresh), *(self._state(task, p.candidate.schedule) for p in parents)]
        settings = {"evolutionary_search_num_iters": breeding.generations}
        policy = self._policy(task, _Scorer(self.cost_model), breeding.population, **settings)
        return list(policy.evolutionary_search(first, breeding.population))

    def sketches(self, task: Task) -> list[Design]:
        """A sketch's splits have no factors and so no JSON, but enough samples show every sketch."""
        count = WINOGRAD_SKETCH_SAMPLES if task.alternative_to else SKETCH_SAMPLES
        drawn = self.sample(task, count, disable_change_compute_location=1)
        if self.setup.on_gpu:  # the annotations bind its loops to threads
            plain = (designs.unrolled(designs.read(self._serialize(task, state)[1][1])) for state in drawn)
            by_tiles = {tuple(map(len, design.tiles)): design for design in sorted(plain, key=lambda d: len(d.sketch))}
            return sorted(by_tiles.values(), key=lambda design: -len(design.tiles))
        bare = (designs.bare(self._serialize(task, state)[1][1], self._cpu.lanes) for state in drawn)
        found = {design.sketch: design for design in bare}
        return sorted(found.values(), key=lambda design: (-designs.depth(design), len(design.tiles), design.sketch))

    def design(self, schedule: str) -> Design:
        return designs.read(json.loads(schedule)[1])

    def realize(self, task: Task, design: Design) -> Any | None:
        dag, steps = task.handle[0].compute_dag, designs.write(design)
        try:
            state = dag.infer_bound_from_state(self._state(task, json.dumps([[], steps])))
            if self.setup.on_gpu:  # only the features show whether it is within the GPU's limits
                return state.state_object if _features(task.handle[0], [state.state_object])[0].any() else None
            if designs.is_bare(steps):
                designs.annotate(state, self._cpu.lanes)
                state = dag.infer_bound_from_state(state)
        except tvm.TVMError:
            return None
        return state.state_object

    def replay(self, task: Task, schedule: str) -> Any:
        return task.handle[0].compute_dag.infer_bound_from_state(self._state(task, schedule)).state_object

    def identify(self, task: Task, state: Any) -> str:
        return digest(str(state))

    def candidates(self, task: Task, states: dict[str, Any]) -> list[Candidate]:
        features = _features(task.handle[0], list(states.values()))
        return [
            Candidate(key, json.dumps(self._serialize(task, state)[1]), rows)
            for (key, state), rows in zip(states.items(), features, strict=True)
        ]

    def compile(self, task: Task, schedule: str | None, pack: bool) -> Compiled:
        dag, function = task.handle[0].compute_dag, task.handle[1]
        free = [
            t for stage in dag.init_state.stages for t in dict(stage.op.attrs or {}).get("layout_free_placeholders", ())
        ]
        if schedule is None and pack and function is not None:
            default = self._lower_default(function)[1]
            module = tvm.build(default.funcs, target=self._target)
            arguments = relay_model.arguments([*default.inputs, *default.outputs])
            return Compiled(module, default.prim_fn_var.name_hint, arguments, True, [1] if free else [])
        if schedule is None and self.setup.on_gpu:
            steps, tensors = relay_plain.schedule(dag.tensors, on_gpu=True), dag.tensors
        elif schedule is None:
            steps, tensors = dag.apply_steps_from_state(dag.init_state)
        else:
            layout = task.handle[0].layout_rewrite_option if pack else LayoutRewriteOption.INSERT_TRANSFORM_STAGE
            if not self._packs(task):
                layout, pack = LayoutRewriteOption.NO_REWRITE, False
            steps, tensors = dag.apply_steps_from_state(self._state(task, schedule), layout)
        with self.setup.passes(relay_model.OPT_LEVEL, relay_model.lowering(self.setup, is_tuned=bool(schedule))):
            module = tvm.build(steps, tensors, target=self._target, name="kernel")
        weights = [position for position, tensor in enumerate(dag.tensors) if any(tensor.op == t.op for t in free)]
        return Compiled(module, "kernel", relay_model.arguments(tensors), bool(pack and schedule and free), weights)

    def _packs(self, task: Task) -> bool:
        """TVM 0.19 cannot lay out a product's weights anew without our repair, which the stock recipe leaves out."""
        if task.handle[0].layout_rewrite_option == LayoutRewriteOption.NO_REWRITE:  # as on a GPU
            return False
        return not self.setup.is_stock or all(
            stage.op.tag not in _PRODUCTS for stage in task.handle[0].compute_dag.init_state.stages
        )

    def layout(self, task: Task, schedule: str | None) -> Layout:
        if schedule is None or not self._packs(task):
            return Layout()
        growth = relay_winograd.GROWTH if task.alternative_to else 1
        rewritten = task.handle[0].compute_dag.rewrite_layout_from_state(self._state(task, schedule))
        found = (dict(stage.op.attrs or {}).get("new_placeholder_layout") for stage in rewritten.init_state.stages)
        return next((Layout(str(each), growth) for each in found if each), Layout(growth=growth))

    def rewritten(self, lowered: Any, histories: Histories) -> Any:
        return winograd.applied(lowered["rewritten"], histories)

    def source(self, task: Task, schedule: str) -> str:
        return str(task.handle[0].compute_dag.print_python_code_from_state(self._state(task, schedule)))

    def repro(self, task: Task, schedule: str) -> str:
        dag, line = task.handle[0].compute_dag, json.dumps(self._serialize(task, self._state(task, schedule)))
        layout = "INSERT_TRANSFORM_STAGE" if self._packs(task) else "NO_REWRITE"
        return repros.ANSOR.format(tensors=tvm.ir.save_json(dag.tensors), line=line, layout=layout)

    def write_records(self, histories: Histories, folder: Path) -> None:
        pairs = [(task, outcome) for task, history in histories for outcome in history]
        auto_scheduler.save_records(
            str(folder / "records.json"),
            [auto_scheduler.MeasureInput(t.handle[0], self._state(t, o.candidate.schedule)) for t, o in pairs],
            [
                auto_scheduler.MeasureResult([o.seconds or FAILED_SECONDS], 0 if o.seconds else o.error, "", 0, o.at)
                for _, o in pairs
            ],
        )

    def build_shapes(
        self, shapes: Iterable[Any], tasks: Sequence[Task], histories: Histories | None, notes: list[str]
    ) -> Built:
        return relay_shapes.joined(self._build(each, tasks, histories, shape) for shape, each in enumerate(shapes))

    def _build(self, lowered: Any, tasks: Sequence[Task], histories: Histories | None, shape: int) -> Built:
        states = {task.workload: self._state(task, history[0].candidate.schedule) for task, history in histories or ()}
        records = _Records(states, {task.workload for task in tasks if not self._packs(task)})
        if histories is None:
            built = relay_model.build(lowered["plain"], self.setup, shape=shape)
        else:
            module = winograd.applied(lowered["rewritten"], histories)
            with records:
                built = relay_model.build(module, self.setup, _ANSOR_BUILD | self._lowering, shape)
        workloads = {name: records.workloads.get(name) for name in relay_model.kernels(built)}
        return Built(built, workloads, records.tuned, relay_model.constants(built))

    def _policy(self, task: Task, scorer: Any, population: int, **settings: int) -> Any:
        settings |= {
            "evolutionary_search_population": population,
            "sample_init_min_population": 1,  # one pass; a small space would otherwise be sampled for long
        }
        return auto_scheduler.SketchPolicy(
            task.handle[0], scorer, settings, verbose=0, init_search_callbacks=self.setup.own("sketch_rules")
        )

    def _serialize(self, task: Task, state: Any) -> list[Any]:
        """[task, state], as the "i" of a line in Ansor's log."""
        return list(json.loads(_ffi_api.SerializeMeasureInput(auto_scheduler.MeasureInput(task.handle[0], state))))

    def _state(self, task: Task, schedule: str) -> Any:
        header = self._serialize(task, task.handle[0].compute_dag.init_state)[0]
        return _ffi_api.DeserializeMeasureInput(json.dumps([header, json.loads(schedule)])).state
