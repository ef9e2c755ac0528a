"""Builds random graphs with random designs and schedules, and judges their answers to hostile inputs.

python -m tests.support.random_builds WAY FIRST_SEED COUNT

The builds are made in the engine's runtime, where this file's arguments are --build WAY FOLDER...
"""

import dataclasses
import functools
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
# By name: the engine, and whether it constructs kernels.
WAYS = {
    "layers": ("metaschedule", True),
    "metaschedule": ("metaschedule", False),
    "ansor": ("ansor", False),
    "autotvm": ("autotvm", False),
    "ansor-layers": ("ansor", True),
    "autotvm-layers": ("autotvm", True),
}
GRAPHS_IN_A_MODEL, MODELS_IN_A_PROCESS = 4, 10
SEARCHED_SHARE = 0.25  # of TVM's own kernels; the others keep their default schedules
SPELT_SHARE = 0.5  # of Relay's models with layers; most of their layers then go to the engine
PRODUCT_NOISE = {"bfloat16": 2.0**-6, "winograd": 2.0**-17}


def _passes_its_trial(engine, task, candidate):
    """TVM gets some schedules of Winograd's method and of a fused padding wrong, as a job finds in its check."""
    from tuned.worker.compat.tvm_import import to_tensor
    from tuned.worker.measure.compare import mismatch

    if engine.setup.on_gpu or not (task.alternative_to or task.name.rstrip("0123456789").endswith("_pad")):
        return True

    def output(schedule):
        kernel, values = engine.compile(task, schedule, False), np.random.default_rng(0)
        tensors = [to_tensor(values.standard_normal(shape).astype(dtype)) for shape, dtype in kernel.arguments]
        kernel.module[kernel.entry](*tensors)
        return [tensors[-1].numpy()]

    return not mismatch(output(candidate.schedule), output(None))


def _candidate(engine, task, draw, methods):
    """Any design, even one that no search would try, or one of the first that a search proposes."""
    if not task.constructed:
        found = engine.propose(task, [], 1) if draw.random() < SEARCHED_SHARE and not engine.setup.has_layers else []
        if found and not _passes_its_trial(engine, task, found[0]):
            methods.add("rejected")
            return None
        methods |= {"searched"} if found else set()
        methods |= {"winograd"} if found and task.alternative_to else set()
        return found[0] if found else None
    constructor, problem = engine.constructor, engine.problem(task)
    backend, by_method = constructor.backends[0], defaultdict(list)
    for design, _ in backend.designs(problem):
        if design.precision == "float32" or "bfloat16" in methods:
            by_method[design.method].append(design)
    design = draw.choice(draw.choice(list(by_method.values())))
    methods |= {"winograd" if getattr(design, "winograd", 0) else type(problem.layer).__name__}
    knobs = {knob.name: draw.choice(knob.values) for knob in backend.knobs(problem) if knob.values}
    return constructor._candidate(design.having(**knobs))


def _build_and_run(engine, folder):
    from tuned.worker.compat import relay_cuda_fixes
    from tuned.worker.compat.tvm_import import import_tvm
    from tuned.worker.run_library import Library
    from tuned.worker.values import Outcome, PreparedModel

    inputs, notes, draw = json.loads((folder / "inputs.json").read_text()), [], random.Random(folder.name)
    methods = {"bfloat16"} if engine.setup.has_layers and draw.random() < 0.15 else set()
    lowered = engine.lower(PreparedModel(folder, inputs, 0), notes)
    tasks = engine.extract(lowered, notes)
    candidates = [(task, _candidate(engine, task, draw, methods)) for task in tasks]
    histories = [(task, [Outcome(own, 1.0)]) for task, own in candidates if own]
    spells_all = "SPELL_ALL" in os.environ
    if engine.graphs == "relay" and engine.setup.has_layers and (spells_all or draw.random() < SPELT_SHARE):
        ceded = [task for task in tasks if task.constructed and (spells_all or draw.random() < 0.7)]
        methods |= {"contested"} if any(list(map(engine.rival, ceded))) else set()
        lowered = engine.ceded(lowered, ceded)
        methods.add("spelt")
    is_untuned = not histories and draw.random() < 0.5
    engine.build(lowered, tasks, None if is_untuned else histories, notes).module.export_library(f"{folder}/model.so")
    relay_cuda_fixes.show_gpus(import_tvm())
    library = Library(folder / "model.so", [each["name"] for each in inputs], engine.setup.target["kind"])
    for path in folder.glob("in-*.npz"):
        library.set_inputs(list(np.load(path).values()))
        library.run()
        np.savez(folder / path.name.replace("in-", "out-"), *library.outputs())
    return {"methods": sorted(methods), "notes": [each for each in notes if "default kernel" not in each]}


def _serve(way, *folders):
    from tuned.wire.errors import RunFailed
    from tuned.wire.ways import Way
    from tuned.worker.compile import targets
    from tuned.worker.compile.cuda import compilers
    from tuned.worker.engines import load_engine
    from tuned.worker.isolation.forks import in_fork
    from tuned.worker.setup import Setup

    # With bfloat16 even a tiny model is cut into layers, and only a design rounds.
    name, has_layers = WAYS[way]
    setup = Setup(
        targets.resolve("native", 2),
        1,
        "xgb",
        False,
        "default",
        "fast",
        "bfloat16" if has_layers else "float32",
        engine=name,
        way=Way(keeps_float32=True),
    )
    setup = dataclasses.replace(setup, graph=dataclasses.replace(setup.graph, layers=has_layers, max_size=10))
    if arch := os.environ.get("GPUS_ARCH"):  # the builds are for a stand-in GPU
        os.environ["CUDA_VISIBLE_DEVICES"] = "0"
        target = targets.resolve(f"cuda -arch=sm_{arch}", 1)
        setup = dataclasses.replace(setup, target=target, has_triton=has_layers, precision="float32")
        compilers.first_that_works(setup.target, None, None)
    engine = load_engine(name)(setup)
    engine.warm_up([])
    engine.onnx_operators()
    for folder in map(Path, folders):
        try:
            found = in_fork(functools.partial(_build_and_run, engine, folder), 600)
        except RunFailed as failure:
            found = {"failure": str(failure)}
        (folder / "report.json").write_text(json.dumps(found))


def answers(way, cases, env=None):
    """Each case is a seed for the designs, a model, and its feeds. Gives a report for each, with their `outputs`."""
    import onnx

    from tests.support import front_door
    from tuned.intake.normal_form.model import normal_form
    from tuned.processes import runtimes

    engine = WAYS[way][0]
    runtime = runtimes.find(runtimes.usual_for(engine, "cuda" if "GPUS_ARCH" in (env or os.environ) else "native"))
    env = runtime.environment(1) | (env or {}) | {"PYTHONPATH": str(ROOT)}
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(seed)) for seed, _, _ in cases]
        for folder, (_, model, feeds) in zip(folders, cases, strict=True):
            folder.mkdir()
            inputs = [{"name": name, "shape": each.shape, "dtype": each.dtype.name} for name, each in feeds[0].items()]
            (folder / "inputs.json").write_text(json.dumps(inputs))
            onnx.save(normal_form(model, inputs, front_door.operators(engine)), folder / "normal.onnx")
            for number, feed in enumerate(feeds):
                np.savez(folder / f"in-{number}.npz", *feed.values())
        command = [runtime.python, "-m", __spec__.name, "--build", way, *folders]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert not done.returncode, done.stderr[-3000:]
        for folder in folders:
            outputs = [list(np.load(path).values()) for path in sorted(folder.glob("out-*.npz"))]
            yield json.loads((folder / "report.json").read_text()) | {"outputs": outputs}


def _faults(graphs, report, counts):
    from tests.support import random_graphs

    if trouble := report.get("failure") or report["notes"]:
        yield f"seeds {graphs[0].seed} to {graphs[-1].seed}: {trouble}"
        return
    counts.update(methods := report["methods"])
    noise = max(PRODUCT_NOISE.get(each, 0.0) for each in ["", *methods])
    frameworks = list(map(random_graphs.in_onnxruntime, graphs))
    for style, outputs in zip(random_graphs.STYLES, map(iter, report["outputs"]), strict=True):
        for graph, framework in zip(graphs, frameworks, strict=True):
            got, theirs = [next(outputs) for _ in graph.outputs], framework(feed := graph.feed(style))
            with np.errstate(all="ignore"):
                found = list(random_graphs.verdicts(graph, feed, got, theirs, noise, "winograd" in methods))
            for (value, is_judged, is_wrong, right), ours, other in zip(found, got, theirs, strict=True):
                counts.update(values=right.size, judged=int(is_judged.sum()))
                if wrong := np.flatnonzero(is_wrong).tolist():
                    numbers = ", ".join(f"{each.flat[wrong[0]]:.9g}" for each in (ours, right, other))
                    yield (
                        f"seed {graph.seed}, {style} {graph.dtype}: {len(wrong)} of {right.size} are wrong. "
                        f"Build, float64, ONNX Runtime: {numbers}. {value.story()[:500]}"
                    )


def faults(way, seeds, counts, env=None):
    """`counts` gets the number of `values`, of those `judged`, and of the models with each method."""
    import torch

    from tests.support.random_graphs import STYLES, Graph, as_model

    def case(graphs):
        feeds = [{name: array for g in graphs for name, array in g.feed(style).items()} for style in STYLES]
        return graphs[0].seed, as_model(graphs), feeds

    def in_runs(items, length):
        return [items[at : at + length] for at in range(0, len(items), length)]

    torch.set_num_threads(1)
    for bundles in in_runs(in_runs(seeds, GRAPHS_IN_A_MODEL), MODELS_IN_A_PROCESS):
        models = [list(map(Graph, bundle)) for bundle in bundles]
        for graphs, report in zip(models, answers(way, list(map(case, models)), env), strict=True):
            yield from _faults(graphs, report, counts)


def main(way, first, count):
    wrong, counts = 0, Counter()
    for fault in faults(way, range(int(first), int(first) + int(count)), counts):
        print(fault, flush=True)
        wrong += 1
    print(f"{count} graphs, {wrong} faults, {dict(counts)}")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(_serve(*sys.argv[2:]) if sys.argv[1] == "--build" else main(*sys.argv[1:]))
