"""Runs Triton's kernels for the problems of problems.py on the process's GPU, against their float64 references.

Its argument is JSON with an `arch`, and `cases`. Each case has a problem's `kind` and `dtype`, and perhaps a
`precision`, `sizes` for the problem, and `special` values for its first input. It runs the default design, and either
that design with each of its `changes`, or `drawn` other designs of each method. It prints a line of JSON for each run.
A case with `plain` runs the layer's definition instead, under TVM 0.19, and `output` gives its result another type.
With a `library` in the JSON, the kernels are that library's, and so may the problems of library_problems.py be.
"""

import ctypes
import dataclasses
import json
import random
import sys
import tempfile
from collections import defaultdict

import numpy as np

from tests.support.library_problems import LIBRARY_PROBLEMS
from tests.support.problems import PROBLEMS
from tuned.compiler.backends import packings
from tuned.compiler.backends.base import Unfit
from tuned.compiler.backends.vendor import shims
from tuned.compiler.ir import reference
from tuned.compiler.ir.layers import Policy
from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.compile import targets
from tuned.worker.compile.cuda import compilers
from tuned.worker.executors.runtime_device import LocalDevice
from tuned.worker.run_library import as_array
from tuned.worker.setup import Setup
from tuned.worker.values import Compiled

tvm = import_tvm()
from tuned.compiler.frontends import definitions  # noqa: E402
from tuned.worker.engines.layers.constructor import Constructor  # noqa: E402
from tuned.worker.graph import relay_plain  # noqa: E402

NAN_OF_GPUS = np.uint32(0x7FFFFFFF).view("float32")  # what their arithmetic gives, and the stand-in's does not

order = json.loads(sys.argv[1])
target = targets.resolve(f"cuda -arch=sm_{order['arch']}", 1)
names = (order["library"],) if "library" in order else ()
libraries = [{"name": name, "mode": "offload", "in_layers": True} for name in names]
constructor = Constructor(Setup(target, 1, "xgb", False, "default", "fast", has_triton=True, libraries=libraries))
backend = constructor.backends[-1]


def made_up(problem, special):
    """An input for each argument. The output starts as NaN, so that an element which is never written shows."""
    numbers = np.random.default_rng(0)
    arrays = []
    for shape, dtype in problem.arguments:
        if "float" in dtype:
            arrays.append(numbers.standard_normal(shape).astype(dtype))
        else:
            arrays.append(numbers.integers(0, 2 if dtype == "bool" else 256, shape).astype(dtype))
        if dtype == "bool":
            arrays[-1][1:2] = False  # a query that sees no key
    arrays[0].flat[: 97 * len(special) : 97] = special
    if arrays[0].dtype == "float32":
        arrays[0][np.isnan(arrays[0])] = NAN_OF_GPUS
    arrays[-1].flat = np.nan if "float" in problem.arguments[-1][1] else 99
    return arrays


def designs_of(problem, case):
    default = constructor.default(problem)
    yield from (default.having(**changes) for changes in case.get("changes", [{}]))
    draw, by_method = random.Random(str(case)), defaultdict(list)
    for design, _ in backend.designs(problem):
        by_method[design.method].append(design)
    for designs in by_method.values():
        for design in draw.sample(designs, min(len(designs), case.get("drawn", 0))):
            free = [knob for knob in backend.knobs(problem) if knob.values]
            yield design.having(**{knob.name: draw.choice(knob.values) for knob in free})


def plain(problem):
    compilers.first_that_works(target, None, None)
    tensors = definitions.tensors_of(problem)
    module = tvm.build(relay_plain.schedule(tensors, on_gpu=True), tensors, constructor.target, name="main")
    return Compiled(module, "main", problem.arguments, False, [])


def output_of(compiled, arrays):
    arrays = list(arrays)
    if weight := compiled.packed_weight:
        arrays[weight.position] = packings.from_text(weight.packing).packed(arrays[weight.position])
    tensors = [LocalDevice("cuda").tensor(array) for array in arrays]
    with tempfile.TemporaryDirectory() as folder:
        compiled.module.export_library(f"{folder}/kernel.so", options=["-nostdlib"])
        for _ in range(2 if compiled.library else 1):  # a shim must not keep its file from being loaded anew
            tvm.runtime.load_module(f"{folder}/kernel.so")["main"](*tensors)
    return as_array(tensors[-1]).ravel().astype("float64")


def has_shared_plans():
    """Whether the shims have left theirs with the process."""
    process = ctypes.CDLL(None)
    variables = [name for name in map(shims.shared_state, names) if hasattr(process, name)]
    return any(ctypes.c_void_p.in_dll(process, name).value for name in variables)


def error_of(actual, expected):
    """The largest error, relative to its value plus the usual one. NaN and infinity must be in the same places."""
    finite = np.isfinite(expected)
    if not np.array_equal(actual[~finite], expected[~finite], equal_nan=True) or not np.isfinite(actual[finite]).all():
        return float("inf")
    sizes = np.abs(expected[finite])
    return float((np.abs(actual[finite] - expected[finite]) / (sizes + sizes.mean())).max())


for case in order["cases"]:
    problem = (PROBLEMS | LIBRARY_PROBLEMS)[case["kind"]](case["dtype"], **case.get("sizes", {}))
    policy = Policy(case.get("precision", "float32"), libraries=names, offloads=bool(names))
    *inputs, (shape, dtype) = problem.arguments
    problem = dataclasses.replace(problem, policy=policy, arguments=(*inputs, (shape, case.get("output", dtype))))
    arrays = made_up(problem, case.get("special", []))
    with np.errstate(all="ignore"):
        expected = reference.output_of(problem.layer, arrays)
    for design in designs_of(problem, case):
        try:
            compiled = plain(problem) if case.get("plain") else constructor.compile(problem, design)
            error = error_of(output_of(compiled, arrays), expected)
        except Unfit:
            error = None
        narrowest = next((dtype for _, dtype in problem.arguments if "float16" in dtype), design.precision)
        run = {"design": vars(design), "narrowest": narrowest, "error": error, "has_shared_plans": has_shared_plans()}
        print(json.dumps(case | run), flush=True)
