"""Checks that must run inside a runtime: its arguments are CHECK MODEL ENGINE [TUNER], and it prints JSON."""

import functools
import json
import math
import re
import sys
from pathlib import Path

from tuned.wire.runtime import Graph
from tuned.worker.compat.tvm_import import import_tvm, is_relay_tvm
from tuned.worker.compile import float_lowering, targets
from tuned.worker.engines import load_engine
from tuned.worker.search import registers
from tuned.worker.search.design import neighbours
from tuned.worker.setup import Setup
from tuned.worker.values import Outcome, PreparedModel


def tasks_of(model, engine, tuner="xgb", search="fast"):
    """Without layers, whose designs would take the place of the engine's own search."""
    setup = Setup(targets.resolve("native", 1), 1, tuner, False, "default", search, graph=Graph(layers=False))
    engine = load_engine(engine)(setup)
    return engine, engine.extract(engine.lower(PreparedModel(Path(model).parent, [], 0), []), [])


def start(*args, **settings):
    engine, tasks = tasks_of(*args, **settings)
    return engine, tasks[0]


def labels(model, name):
    return [task.label for task in tasks_of(model, name)[1]]


def descent(model, name):
    """How well the first candidates use the registers, under each search; and how far later ones are from the best."""
    found = {}
    for search in ("stock", "fast"):
        engine, task = start(model, name, search=search)
        first = engine.propose(task, [], 12)
        found[search] = [registers.promise(engine.design(each.schedule), engine._cpu) for each in first]
    history = [Outcome(each, 1.0 + rank) for rank, each in enumerate(first)]
    best = engine.design(first[0].schedule)
    found["same"] = engine.identify(task, engine.realize(task, best)) == first[0].hash
    later = (engine.design(each.schedule) for each in engine.propose(task, history, 6))
    found["steps"] = [design in set(neighbours(best)) for design in later]
    return found


def knobs_of(candidate):
    return {knob: value for knob, _, value in json.loads(candidate.schedule)["entity"]}


def knob_descent(model, name):
    """The first config's block of registers, and in how many knobs later configs differ from the best."""
    engine, task = start(model, name)
    first = engine.propose(task, [], 8)
    later = engine.propose(task, [Outcome(each, 1.0 + rank) for rank, each in enumerate(first)], 6)
    best, *others = map(knobs_of, (first[0], *later))
    vectors = best["tile_y"][-1] * best["tile_x"][-1] / targets.vectors(engine.setup.target).lanes
    return [vectors, [sum(other[knob] != best[knob] for knob in best) for other in others]]


def first_knobs(model, name):
    engine, task = start(model, name)
    return [knobs_of(each) for each in engine.propose(task, [], 4)]


def unrolling(model, name):
    """Under each search, how many copies of its body each config makes of a product's inner loop."""
    found = {}
    for search in ("stock", "fast"):
        (engine, task), history = start(model, name, search=search), []
        while len(history) < 100:  # the made-up times draw the search towards more copies
            for candidate in engine.propose(task, history, 20):
                tiles = {knob: value[-1] for knob, value in knobs_of(candidate).items()}
                vectors = math.ceil(tiles["tile_x"] / targets.vectors(engine.setup.target).lanes)
                history.append(Outcome(candidate, 1 / (copies := tiles["tile_y"] * tiles["tile_k"] * vectors)))
                found.setdefault(search, []).append(copies)
            engine.learn([(task, history)])
    return found


def flag_fetches(model, name):
    """How often extracting a model's tasks had TVM list its build flags, and how often it wanted them."""
    tasks_of(model, name)
    from tvm.relay.backend import te_compiler

    counts = te_compiler.libinfo.cache_info()
    return [counts.misses, counts.misses + counts.hits]


def polynomials(_, __):
    """By function: whether the C library is still called, for float32 and for float64. And a deep nest's length."""
    tvm = import_tvm()
    from tvm import te, topi

    def code(function, dtype):
        x = te.placeholder((24,), dtype)
        module = tvm.IRModule({"main": te.create_prim_func([x, function(x)])})
        if not is_relay_tvm():
            return tvm.tirx.build(module, "llvm", float_lowering.relax_pipeline("llvm", True)).inspect_source("ll")
        with tvm.transform.PassContext(config=float_lowering.relay_config("llvm", True)):
            return tvm.build(module, target="llvm").get_source("ll")

    def calls(name, dtype):
        return bool(re.search(r"call .*@(llvm\.exp\.|erf|tanh|tunedeck_)", code(getattr(topi, name), dtype)))

    def nested(x):
        return te.compute(x.shape, lambda i: functools.reduce(lambda y, _: te.erf(y), range(8), x[i]))

    found = {name: [calls(name, "float32"), calls(name, "float64")] for name in ("exp", "erf", "tanh", "sigmoid")}
    return found | {"nested": len(code(nested, "float32"))}


def search(model, name, tuner):
    """Search with made-up times: starting the engine anew once, dropping some candidates, and with some in flight."""
    (engine, task), history, in_flight = start(model, name, tuner), [], []
    for turn in range(1, 200):
        if turn == 4:
            engine = start(model, name, tuner)[0]
        candidates = engine.propose(task, history, 12, [each.hash for each in in_flight])
        if not (candidates or in_flight):
            break
        kept, in_flight = [*in_flight, *(candidates[:5] if turn == 6 else candidates)], []
        if turn in (2, 8, 9):
            kept, in_flight = kept[:-3], kept[-3:]
        history += [Outcome(c, None if int(c.hash) % 11 == 0 else 2 + math.sin(int(c.hash))) for c in kept]
        engine.learn([(task, history)])
    search = engine._searches[task.workload]
    fitted = getattr(getattr(search._tuner, "cost_model", None), "bst", None) is not None
    return {"tried": [int(o.candidate.hash) for o in history], "space": len(search._space), "fitted": fitted}


def replay(model, name):
    """Each candidate's hash, and the hash of what its stored schedule gives back."""
    engine, task = start(model, name)
    hashes = []
    for candidate in engine.propose(task, [], 8):
        if name == "ansor":
            state = (
                task.handle[0].compute_dag.infer_bound_from_state(engine._state(task, candidate.schedule)).state_object
            )
        else:
            state = type("Candidate", (), {"sch": engine._replay(task, candidate.schedule)})
        hashes.append([candidate.hash, engine.identify(task, state)])
    return hashes


def small_samples(model, name):
    """How many states each of many draws of one gives."""
    engine, task = start(model, name)
    return [len(engine.sample(task, 1)) for _ in range(300)]


def guidance(model, name):
    """Tell the engine that one feature decides speed. That feature's mean, in random and then in guided candidates."""
    import numpy as np

    engine, task = start(model, name)
    first = engine.propose(task, [], 60)
    totals = np.array([candidate.features.sum(0) for candidate in first])
    column = max(range(totals.shape[1]), key=lambda column: len(set(totals[:, column])))
    values = totals[:, column]
    history = [
        Outcome(c, float(np.exp(-(v - values.mean()) / values.std()))) for c, v in zip(first, values, strict=True)
    ]
    engine.learn([(task, history)])
    guided = engine.propose(task, history, 7)
    return [float(values.mean() + values.std() / 2), float(np.mean([c.features.sum(0)[column] for c in guided]))]


print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
