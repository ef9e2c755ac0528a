"""Many models through the intake and an engine, without a daemon, which would take ten times as long.

As a script in a runtime, its arguments are ENGINE FOLDER..., and it prints a line of JSON for each folder.
"""

import dataclasses
import functools
import hashlib
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tuned.wire.errors import RunFailed
from tuned.wire.ways import LOOPS, Way

ROOT = Path(__file__).parents[2]
BUILD_SECONDS = 300


def _in_runtime(engine, *arguments):
    from tuned.processes import runtimes

    runtime = runtimes.find(runtimes.usual_for(engine, "cuda" if "GPUS_ARCH" in os.environ else "native"))
    command, env = [runtime.python, __file__, engine, *map(str, arguments)], runtime.environment(1)
    with tempfile.TemporaryFile() as errors:
        done = subprocess.run(command, env=env | {"PYTHONPATH": str(ROOT)}, stdout=subprocess.PIPE, stderr=errors)
        errors.seek(0)
        assert not done.returncode, errors.read().decode()[-3000:]
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith((b"{", b"["))]


@functools.cache
def operators(engine):
    return _in_runtime(engine)[0]


def take_in(model, folder, engine, **changes):
    """As `submit` does. Gives the model's description, or raises the refusal."""
    from tuned.intake.main import Intake
    from tuned.wire.intake import Load

    folder.mkdir(parents=True)
    order = {"function": None, "inputs": {}, "outputs": [], "data": None, "setup": None, "threads": 1}
    order |= {"operators": operators(engine), "imports_torch": engine == "metaschedule", "normalizes": True}
    return Intake().load(Load(path=model, folder=folder, engine=engine, in_runtime=False, **order | changes))


def built(engine, folders):
    """For each folder, by its first way in: the `fault` that a job would find, its `tasks` and its `notes`.

    If it has a folder `unseen` with other inputs and outputs, `unseen` is the fault that only those show.
    """
    return _in_runtime(engine, *folders) if folders else []


def _digest(folder):
    """Many of ONNX's cases have the same normal form, which is then built once."""
    import onnx

    model = onnx.load(next(path for name in ("normal.onnx", "model.onnx") if (path := folder / name).exists()))
    for node in model.graph.node:
        node.doc_string = ""
    return hashlib.sha256(model.SerializeToString()).hexdigest()


def _build(engine, cache, folder):
    from tuned.intake.inputs import numpy_type
    from tuned.worker.measure import references
    from tuned.worker.measure.compare import TOLERANCE
    from tuned.worker.run_library import Library
    from tuned.worker.values import PreparedModel

    described, notes = json.loads((folder / "model.json").read_text()), []
    names = [each["name"] for each in described["inputs"] if numpy_type(each["dtype"])]
    tasks, made = [], cache / f"{_digest(folder)}.so"
    if not made.exists():
        lowered = engine.lower(PreparedModel(folder, described["inputs"], 0), notes)
        lowered = engine.from_pickle(pickle.loads(pickle.dumps(engine.for_pickle(lowered))))  # as a job keeps it
        tasks = engine.extract(lowered, notes) if os.environ.get("WITH_TASKS") else []
        engine.build(lowered, [], None, notes).module.export_library(str(made))
    shutil.copy(made, folder / "model.so")
    library = Library(folder / "model.so", names, engine.setup.target["kind"])

    def fault(place, tolerance):
        for each in (*references.load(place), *references.hostile(place)):
            library.set_inputs(each.inputs)
            library.run()
            if found := each.mismatch(library.outputs(), tolerance):
                return f"with {each.hostility}, {found}" if each.hostility else found
        return None

    usual = described.get("is_quantized") and TOLERANCE["float16"]
    for_unseen = float(os.environ.get("UNSEEN_TOLERANCE", 0)) or usual
    found = {"fault": fault(folder, usual), "unseen": fault(folder / "unseen", for_unseen), "notes": notes}
    return found | {"tasks": [[task.label, task.computation] for task in tasks]}


def main(name, *folders):
    from tuned.worker.compile import targets
    from tuned.worker.compile.cuda import compilers
    from tuned.worker.engines import load_engine
    from tuned.worker.isolation.forks import in_fork
    from tuned.worker.setup import Setup

    # bfloat16 has even a tiny model cut into layers, and without records none of them rounds.
    precision = "bfloat16" if os.environ.get("IN_LAYERS") else "float32"
    setup = Setup(
        targets.resolve("native", 1), 1, "xgb", False, "default", "fast", precision, way=Way(keeps_float32=True)
    )
    if arch := os.environ.get("GPUS_ARCH"):  # the models are for a stand-in GPU
        os.environ["CUDA_VISIBLE_DEVICES"] = "0"
        setup = dataclasses.replace(setup, target=targets.resolve(f"cuda -arch=sm_{arch}", 1), has_triton=True)
        compilers.first_that_works(setup.target, None, None)
    engine = load_engine(name)(setup)
    if arch:
        engine.warm_up([])
    known = engine.onnx_operators() + ([LOOPS] if engine.graphs == "relax" and not arch else [])
    if not folders:
        print(json.dumps(known))
    cache = tempfile.TemporaryDirectory()
    for folder in folders:
        try:
            found = in_fork(functools.partial(_build, engine, Path(cache.name), Path(folder)), BUILD_SECONDS)
        except RunFailed as failure:
            found = {"fault": str(failure), "unseen": None, "notes": [], "tasks": []}
        print(json.dumps(found), flush=True)


if __name__ == "__main__":
    sys.path.remove(str(Path(__file__).parent))
    main(*sys.argv[1:])
