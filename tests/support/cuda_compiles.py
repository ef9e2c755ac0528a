"""Compiling a model's first candidates with NVIDIA's real compilers, inside a runtime. Prints JSON.

python -m tests.support.cuda_compiles MODEL ENGINE ARCH float32|float16|bfloat16 COUNT COMPILER...

With "ptxas" for the compiler, it takes only constructed candidates, and gives what each of them uses of the GPU.
"""

import functools
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tuned.wire.errors import RunFailed
from tuned.wire.runtime import Graph
from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.compile import targets
from tuned.worker.compile.cuda import compilers
from tuned.worker.engines import load_engine
from tuned.worker.isolation.forks import in_fork
from tuned.worker.setup import Setup
from tuned.worker.values import PreparedModel

SECONDS = 60  # as a job allows a compile
HEAVIEST = 8  # tasks, which share the candidates that are left when each task has one

model, name, arch, precision, count, *wanted = sys.argv[1:]
target = targets.resolve(f"cuda -arch={arch}", 1)
rounding = {"precision": precision} if precision == "bfloat16" else {"graph": Graph(float16=precision == "float16")}
engine = load_engine(name)(Setup(target, 1, "xgb", False, "default", "fast", **rounding))
assert name != "metaschedule" or import_tvm().runtime.enabled("cuda"), "without a driver, it only keeps the source"
tasks = engine.extract(engine.lower(PreparedModel(Path(model).parent, [], 0), []), [])
tasks.sort(key=lambda task: -task.weight * (task.flops or 0))
engine.warm_up(tasks)
turns = itertools.chain(range(len(tasks)), itertools.cycle(range(min(HEAVIEST, len(tasks)))))
shares = Counter(itertools.islice(turns, int(count)))


def proposed(task, share):
    if wanted != ["ptxas"]:
        return engine.propose(task, [], share)
    return engine.candidates(task, dict(itertools.islice(engine._realized(task, engine._first(task), set()), share)))


candidates = [(at, each.schedule) for at, share in shares.items() for each in proposed(tasks[at], share)]


def source_of(task, schedule):
    """The CUDA source that the compiler took."""
    module = engine.compile(tasks[task], schedule, True).module
    (device,) = module.imports if hasattr(module, "imports") else module.imported_modules
    return str(device.inspect_source() if hasattr(device, "inspect_source") else device.get_source())


def usage(source, nvcc):
    """What ptxas reports of its kernels."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.cu").write_text(source)
        command = [nvcc, f"-arch={arch}", "-cubin", "-Xptxas", "-v", "kernel.cu"]
        report = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    numbers = {"registers": r"Used (\d+) registers", "spilled": r"(\d+) bytes spill", "shared": r"(\d+) bytes smem"}
    return {name: max(map(int, re.findall(pattern, report)), default=0) for name, pattern in numbers.items()}


found = {}
for compiler in wanted:
    used = compilers.first_that_works(target, compiler.replace("ptxas", "nvrtc"), None)
    results, failures = [], []
    for at, schedule in candidates:
        try:
            results.append(in_fork(functools.partial(source_of, at, schedule), SECONDS))
        except RunFailed as failure:
            failures.append((tasks[at], failure))
    found[compiler] = {
        "candidates": len(candidates),
        "failures": [f"{task.label}: {str(failure)[:600]}" for task, failure in failures],
        "on_tensor_cores": sum("wmma::mma_sync" in each for each in results),
        "pipelined": sum("cp.async.wait_group" in each for each in results),
        "asynchronous": sum(bool(re.search(r"cp\.async\.c[ag]", each)) for each in results),
        "usage": [usage(each, used.toolkit.nvcc) for each in results if compiler == "ptxas"],
    }
print(json.dumps(found))
