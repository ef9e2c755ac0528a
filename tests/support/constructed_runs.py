"""Runs designs of each layer of models against its definition, and then each whole model against ONNX Runtime.

python -m tests.support.constructed_runs TARGET THREADS DESIGNS FOLDER...

DESIGNS is how many each layer gets of each method. With NARROW set, tensors may be in bfloat16,
and PRECISION may be auto.
It prints a line of JSON for each folder.
"""

import json
import os
import random
import sys
from collections import defaultdict
from pathlib import Path

from tuned.compiler.backends import packings
from tuned.wire.ways import Way
from tuned.worker.compat.tvm_import import import_tvm, to_tensor
from tuned.worker.compile import targets
from tuned.worker.engines import load_engine
from tuned.worker.measure import kernel_values, references
from tuned.worker.measure.compare import TOLERANCE, allowance_for_kernel, distance, mismatch
from tuned.worker.run_library import Library
from tuned.worker.setup import Setup
from tuned.worker.values import Candidate, Outcome, PreparedModel

import_tvm()
from tuned.compiler.frontends.relax.problems import problem_of  # noqa: E402
from tuned.worker.engines.layers.constructor import Constructor  # noqa: E402

wanted, threads, count, *folders = sys.argv[1:]
target = targets.resolve(wanted, int(threads), remote=True)
target = targets.with_own_features(target) if wanted == "native" else target
# With this precision even a tiny model is cut into layers.
way = Way(keeps_float32="NARROW" not in os.environ)
engine = load_engine("metaschedule")(
    Setup(target, 1, "xgb", False, "default", "fast", os.environ.get("PRECISION", "bfloat16"), way=way)
)
constructor = Constructor(engine.setup)
(backend,) = constructor.backends
schedule_of = constructor.schedule_of
draw = random.Random(f"{wanted} {threads}")


def some_designs(problem):
    """Also those that no search would try, because they are hopeless."""
    by_method = defaultdict(list)
    for design, _ in backend.designs(problem):
        by_method[design.method].append(design)
    for designs in by_method.values():
        for design in draw.sample(designs, min(len(designs), int(count))):
            yield design.having(
                **{knob.name: draw.choice(knob.values) for knob in backend.knobs(problem) if knob.values}
            )


def output_of(compiled, arrays):
    arrays = list(arrays)
    if weight := compiled.packed_weight:
        arrays[weight.position] = packings.from_text(weight.packing).packed(arrays[weight.position])
    tensors = list(map(to_tensor, arrays))
    compiled.module[compiled.entry](*tensors)
    return [tensors[-1].numpy()]


def faults_of(task, designs):
    plain = engine.compile(task, None, False)
    arrays = [kernel_values.values(*each, "signed", (-100, 100)) for each in enumerate(plain.arguments)]
    expected = output_of(plain, arrays)
    for design in designs:
        compiled = engine.compile(task, schedule_of(design), True)
        if fault := mismatch(
            output_of(compiled, arrays),
            expected,
            compiled.tolerance,
            [allowance_for_kernel(compiled.noise, compiled.tolerance)],
        ):
            yield f"{task.label} {design}: {fault}"


def faults_of_model(folder, described, built, errors):
    built.module.export_library(str(path := folder / f"{len(list(folder.iterdir()))}.so"))
    library, tolerance = Library(path, []), TOLERANCE["float16"] if described.get("is_quantized") else None
    tolerance = tolerance if way.keeps_float32 else TOLERANCE["bfloat16"]
    for each in references.load(folder):
        library.set_inputs(each.inputs)
        library.run()
        errors.append(distance(library.outputs()[0].ravel(), each.outputs[0].ravel()))
        if fault := each.mismatch(library.outputs(), tolerance):
            yield f"the model: {fault}"


def report(folder):
    described, notes, faults, histories, methods = json.loads((folder / "model.json").read_text()), [], [], [], set()
    lowered = engine.lower(PreparedModel(folder, described["inputs"], described["weight_bytes"]), notes)
    tasks = engine.extract(lowered, notes)
    for task in (each for each in tasks if each.constructed):
        designs = list(some_designs(problem_of(task.handle["main"])))
        methods |= {f"winograd {each.winograd}" if each.winograd else each.unit for each in designs}
        methods |= {"rounded winograd" for each in designs if each.winograd and each.precision != "float32"}
        methods |= {each.quantizes for each in designs if each.quantizes}
        methods |= {"narrow" for _, dtype in engine.problem(task).arguments if dtype == "bfloat16"}
        faults += faults_of(task, designs)
        exact = draw.choice([each for each in designs if each.precision == "float32"])
        histories.append((task, [Outcome(Candidate("", schedule_of(exact), None), 1.0)]))
    faults += faults_of_model(folder, described, engine.build(lowered, tasks, histories, notes), errors := [])
    layers, others = ([task.label for task in tasks if task.constructed == each] for each in (True, False))
    found = {"layers": layers, "others": others, "methods": sorted(methods), "error": max(errors)}
    return found | {"faults": faults, "notes": notes}


for each in folders:
    print(json.dumps(report(Path(each))), flush=True)
