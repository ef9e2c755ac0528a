"""What can be done for a GPU without one, inside a runtime: CHECK MODEL ENGINE TARGET [LIBRARY...]. Prints JSON."""

import contextlib
import dataclasses
import functools
import json
import random
import sys
from pathlib import Path
from unittest import mock

from tuned.wire.runtime import Graph
from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.compile import targets
from tuned.worker.engines import load_engine
from tuned.worker.services.offers import Offers
from tuned.worker.setup import Setup
from tuned.worker.values import Outcome, PreparedModel

check, model, name, target, *libraries = sys.argv[1:]
offered = [{"name": each.split(":")[0], "mode": each.split(":")[1], "options": {}} for each in libraries]
setup = Setup(targets.resolve(target, 1, remote=True), 1, "xgb", False, "default", "fast", libraries=offered)
engine, prepared = load_engine(name)(setup), PreparedModel(Path(model).parent, [], 0)


def device_source(module):
    (device,) = module.imports if hasattr(module, "imports") else module.imported_modules
    return device.inspect_source() if hasattr(device, "inspect_source") else device.get_source()


def kernels():
    """For each task, the device's source of its reference, its default kernel and a candidate; then a build."""
    lowered = engine.lower(prepared, [])
    tasks, found, histories = engine.extract(lowered, []), {}, []
    for task in tasks:
        candidates = engine.propose(task, [], 6)
        found[task.label] = [device_source(engine.compile(task, None, pack).module) for pack in (False, True)]
        for candidate in candidates:
            with contextlib.suppress(RuntimeError):  # not every schedule can be lowered
                found[task.label].append(device_source(engine.compile(task, candidate.schedule, True).module))
                histories.append((task, [Outcome(candidate, 1.0)]))
                break
    return {"sources": found, "tuned": len(engine.build(lowered, tasks, histories, []).tuned)}


def lowered_kernels():
    """For a TVM without the code generator: each task's first candidate, as far as TIR."""
    found = {}
    for task in engine.extract(engine.lower(prepared, []), []):
        state = engine._state(task, engine.propose(task, [], 2)[0].schedule)
        found[task.label] = str(import_tvm().lower(*task.handle[0].compute_dag.apply_steps_from_state(state)))
    return found


def last_resort():
    """Whether each of AutoTVM's candidates is within the GPU's limits, when its tuner has nothing more to offer."""
    from tuned.worker.engines.autotvm.limits import fits_gpu

    task = max(engine.extract(engine.lower(prepared, []), []), key=lambda each: each.flops or 0)
    with mock.patch("tvm.autotvm.tuner.model_based_tuner.ModelBasedTuner.has_next", return_value=False):
        candidates, own = engine.propose(task, [], 12), engine._task(task)
    return [fits_gpu(own, own.config_space.get(int(each.hash))) for each in candidates]


def in_flight():
    """The hashes of four rounds, each proposed while the one before had no outcomes."""
    task = max(engine.extract(engine.lower(prepared, []), []), key=lambda each: each.flops or 0)
    history, timing = [], engine.propose(task, [], 4)
    for _ in range(3):
        later = engine.propose(task, history, 4, [each.hash for each in timing])
        history += [Outcome(each, 1.0 + rank) for rank, each in enumerate(reversed(timing))]
        engine.learn([(task, history)])
        timing = later
    return [each.candidate.hash for each in history] + [each.hash for each in timing]


def first_round():
    """For the heaviest task's first constructed candidates, whether the sum is split and the loads are pipelined."""
    task = max(engine.extract(engine.lower(prepared, []), []), key=lambda each: each.flops or 0)
    return [
        ["RFactor" in each.schedule, "software_pipeline" in each.schedule] for each in engine.propose(task, [], 4)[:3]
    ]


def spaces_in_float16():
    """For each of many searches of the heaviest task, whether its first sketch is for tensor cores."""
    random.seed(0)
    halves = dataclasses.replace(setup, graph=Graph(float16=True))
    first = load_engine(name)(halves)
    task = max(first.extract(first.lower(prepared, []), []), key=lambda each: each.flops or 0)
    return ["wmma" in load_engine(name)(halves).sketches(task)[0].sketch for _ in range(100)]


def offers():
    if name != "metaschedule" and "tensorrt:offload" in libraries:
        pretend_tensorrt()
    tasks, contests = Offers.of_model(engine, prepared, 0, []).survey([])
    labels = {task.workload: task.label for task in tasks}
    named = [
        {field: each[field] for field in ("name", "library", "mode", "calls")}
        | {side: [labels[workload] for workload in each[side]] for side in ("replaces", "leaves")}
        for each in map(vars, contests)
    ]
    return {"tasks": list(labels.values()), "contests": named}


def pretend_tensorrt():
    """Relay's partitioning reads its settings from a kind of target that only a build with TensorRT has."""
    from tvm.relay.op.contrib import tensorrt

    settings = {"tensorrt_version": [8, 6, 1], "use_implicit_batch": True, "remove_no_mac_subgraphs": False}
    pretended = type("Target", (contextlib.nullcontext,), {"attrs": settings | {"use_fp16": False}})()
    tensorrt.is_tensorrt_compiler_enabled, tensorrt.get_tensorrt_target = lambda: True, lambda: pretended
    tensorrt.partition_for_tensorrt = functools.partial(tensorrt.partition_for_tensorrt, target=pretended)


print(json.dumps(globals()[check]()))
