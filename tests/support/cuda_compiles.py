"""Compiling a model's first candidates with NVIDIA's real compilers, inside a runtime. Prints JSON.

python -m tests.support.cuda_compiles MODEL ENGINE ARCH float32|float16 COUNT COMPILER...
"""

import itertools
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tuned.worker import targets
from tuned.worker.children import Failure, Pool, Template
from tuned.worker.cuda import compilers
from tuned.worker.engines import load_engine
from tuned.worker.engines.base import PreparedModel
from tuned.worker.setup import Graph, Setup
from tuned.worker.tuning import CUDA_COMPILE_TIMEOUT
from tuned.worker.tvm_import import import_tvm

HEAVIEST = 8  # tasks, which share the candidates that are left when each task has one

model, name, arch, precision, count, *wanted = sys.argv[1:]
target = targets.resolve(f"cuda -arch={arch}", 1)
engine = load_engine(name)(Setup(target, 1, "xgb", False, 2, "fast", graph=Graph(float16=precision == "float16")))
assert name != "metaschedule" or import_tvm().runtime.enabled("cuda"), "without a driver, it only keeps the source"
tasks = engine.extract(engine.lower(PreparedModel(Path(model).parent, [], 0), []), [])
tasks.sort(key=lambda task: -task.weight * (task.flops or 0))
engine.warm_up(tasks)
turns = itertools.chain(range(len(tasks)), itertools.cycle(range(min(HEAVIEST, len(tasks)))))
shares = Counter(itertools.islice(turns, int(count)))
candidates = [(at, each.schedule) for at, share in shares.items() for each in engine.propose(tasks[at], [], share)]


class Service:
    def compile(self, task, schedule):
        """The CUDA source that the compiler took."""
        module = engine.compile(tasks[task], schedule, True).module
        (device,) = module.imports if hasattr(module, "imports") else module.imported_modules
        return str(device.inspect_source() if hasattr(device, "inspect_source") else device.get_source())


found = {}
for compiler in wanted:
    compilers.first_that_works(target, compiler, None)
    with tempfile.TemporaryDirectory() as scratch:
        pool = Pool(Template(Service(), Path(scratch)), len(os.sched_getaffinity(0)))
        results = pool.map([("compile", *each) for each in candidates], CUDA_COMPILE_TIMEOUT)
    failures = [
        (tasks[at], each) for (at, _), each in zip(candidates, results, strict=True) if isinstance(each, Failure)
    ]
    found[compiler] = {
        "candidates": len(candidates),
        "failures": [f"{task.label}: {failure.text[:600]}" for task, failure in failures],
        "on_tensor_cores": sum(isinstance(each, str) and "wmma::mma_sync" in each for each in results),
    }
print(json.dumps(found))
