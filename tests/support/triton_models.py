"""Compiles a model that has been taken in for a GPU that need not be there: FOLDER ARCH PRECISION. Prints JSON.

It gives each task's first candidate and what its default kernel's machine code is like.
It leaves the untuned build in the folder.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import triton

from tuned.compiler.ir import layers
from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.compile import targets
from tuned.worker.compile.cuda import compilers
from tuned.worker.engines import load_engine
from tuned.worker.setup import Setup
from tuned.worker.values import PreparedModel

import_tvm()
from tuned.compiler.frontends.relax.problems import problem_of  # noqa: E402
from tuned.worker.engines.layers.constructor import Constructor  # noqa: E402

folder, arch, precision = Path(sys.argv[1]), *sys.argv[2:]
setup = Setup(targets.resolve(f"cuda -arch={arch}", 1), 1, "xgb", False, "default", "fast", precision, True)
engine, constructor = load_engine("metaschedule")(setup), Constructor(setup)
compilers.first_that_works(setup.target, None, None)


def machine_code(cubin):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(cubin)
        return subprocess.check_output(
            [triton.knobs.nvidia.nvdisasm.path, file.name], text=True, stderr=subprocess.DEVNULL
        )


def described(task):
    about = {"label": task.label, "backend": task.backend, "calls": task.weight, "flops": task.flops or 0}
    if problem := problem_of(task.handle["main"]):
        design = constructor.design_of(engine.propose(task, [], 1, [])[0].schedule)
        default = constructor.kernel(problem, constructor.default(problem))
        about |= {
            "design": vars(design),
            "types": [dtype for _, dtype in problem.arguments],
            "spilled": constructor.kernel(problem, design).spilled_bytes + default.spilled_bytes,
            "multiplies": layers.multiplies_floats(problem.layer),
            "tensor_cores": sorted(set(re.findall(r"\bHG?MMA\b", machine_code(default.launches[0].cubin)))),
        }
    return about


model, notes = json.loads((folder / "model.json").read_text()), []
lowered = engine.lower(PreparedModel(folder, model["inputs"], model["weight_bytes"]), notes)
tasks = engine.extract(lowered, notes)
engine.build(lowered, tasks, None, notes).module.export_library(str(library := folder / "model.so"))
print(
    json.dumps(
        {"tasks": list(map(described, tasks)), "notes": notes, "growth": library.stat().st_size / model["weight_bytes"]}
    )
)
