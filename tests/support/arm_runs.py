"""Builds models for an Arm CPU, once with each precision that its layers have, and runs them under qemu.

python -m tests.support.arm_runs CPU FOLDER...   prints a line of JSON for each build
"""

import json
import subprocess
import sys
from pathlib import Path

from tests.support import aarch64
from tests.support.deck import ROOT
from tuned.compiler.backends.search import space_of
from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.compile import targets
from tuned.worker.engines import load_engine
from tuned.worker.setup import Setup
from tuned.worker.values import Candidate, Outcome, PreparedModel

RUN = """
import json, sys
from pathlib import Path
sys.path.append(sys.argv[1])
from tuned.worker.measure import compare, references
from tuned.worker.run_library import Library
for path in map(Path, sys.argv[2:]):
    known = references.load(path.parent)[0]
    print(compare.distance(Library(path, []).answer(known.inputs)[0].ravel(), known.outputs[0].ravel()))
"""

import_tvm()
cpu, *folders = sys.argv[1:]
target = targets.resolve(f"llvm -mtriple=aarch64-linux-gnu -mcpu={cpu}", 1, remote=True)
builds = {}
for allowed, wanted in (("bfloat16", "bfloat16"), ("auto", "int8"), ("auto", "4-bit")):
    engine = load_engine("metaschedule")(Setup(target, 1, "xgb", False, "default", "fast", allowed))
    for folder in (each for each in map(Path, folders) if (each.name == "rows") == (wanted == "4-bit")):
        lowered = engine.lower(PreparedModel(folder, json.loads((folder / "model.json").read_text())["inputs"], 0), [])
        tasks, histories, units = engine.extract(lowered, []), [], set()
        for task in (each for each in tasks if each.constructed):
            ranked = space_of(engine.constructor.backends[0], engine.problem(task)).ranked
            design = next((each for each in ranked if each.precision == wanted), next(iter(ranked)))
            histories.append((task, [Outcome(Candidate("", engine.constructor.schedule_of(design), None), 1.0)]))
            units.add(design.unit)
        path = folder / f"{cpu}-{wanted}.so"
        engine.build(lowered, tasks, histories, []).module.export_library(str(path), cc=aarch64.TOOLS[0])
        builds[path] = {"model": folder.name, "precision": wanted, "units": sorted(units)}
errors = subprocess.check_output([*aarch64.python("metaschedule"), "-c", RUN, ROOT, *builds], text=True)
for about, error in zip(builds.values(), errors.split(), strict=True):
    print(json.dumps(about | {"error": float(error)}))
