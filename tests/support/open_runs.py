"""Runs kernels with open sizes against numpy, at other sizes than those that their designs are for.

python -m tests.support.open_runs TARGET THREADS DESIGNS [PROBLEM...]

DESIGNS is how many functions each problem gets of each method. It prints each fault, and then the number of runs.
"""

import dataclasses
import random
import sys
from collections import defaultdict

import numpy as np

from tests.support.open_problems import OPEN_PROBLEMS
from tuned.compiler.ir import layers, reference
from tuned.compiler.ir.layers import Attention
from tuned.compiler.ir.open_sizes import value_at
from tuned.worker.compat.tvm_import import import_tvm, to_tensor
from tuned.worker.compile import targets
from tuned.worker.measure import kernel_values
from tuned.worker.setup import Setup

import_tvm()
from tuned.compiler.frontends import functions  # noqa: E402
from tuned.worker.engines.layers import open_layers  # noqa: E402
from tuned.worker.engines.layers.constructor import Constructor  # noqa: E402

wanted, threads, count, *names = sys.argv[1:]
target = targets.resolve(wanted, int(threads), remote=True)
target = targets.with_own_features(target) if wanted == "native" else target
constructor = Constructor(Setup(target, 1, "xgb", False, "default", "fast", "bfloat16"))
(backend,) = constructor.backends
draw = random.Random(f"{wanted} {threads} {count}")


def some_sizes(general):
    return {
        each.name: draw.choice([each.low, each.low + 1, each.high, *(draw.randint(each.low, each.high) for _ in "abc")])
        for each in general.dimensions
    }


def tunings(general):
    """For each method, designs at two sizes that share a layout."""
    small = general.at({each.name: 2 for each in general.dimensions})
    by_method = defaultdict(list)
    for design, _ in backend.designs(small):
        by_method[design.method].append(design)
    for designs in by_method.values():
        for design in draw.sample(designs, min(len(designs), int(count))):
            other = general.at(some_sizes(general))
            kin = [each for each, _ in backend.designs(other) if each.method == design.method]
            free = {knob.name: draw.choice(knob.values) for knob in backend.knobs(small) if knob.values}
            first = draw.choice(kin or [design])
            yield [(other, first.having(**free)), (small, design.having(block=first.block, **free))]


def expected_of(layer, inputs):
    if isinstance(layer, Attention) and not layer.keys:
        return 0
    with np.errstate(all="ignore"):
        return reference.output_of(layer, inputs)


def fault_at(general, dims, module, packing, tolerance):
    fixed = layers._with_sizes(general, lambda size: value_at(size, dims))
    *inputs, output = (kernel_values.values(*each, "signed", (0, 100)) for each in enumerate(fixed.arguments))
    given = [packing.packed(each) if packing and at == packing.position else each for at, each in enumerate(inputs)]
    module["main"](*map(to_tensor, given), *dims.values(), result := to_tensor(output))
    if not output.size:
        return None
    expected = expected_of(fixed.layer, inputs)
    error = np.abs(result.numpy().ravel() - expected).max() / max(1, np.abs(expected).max())
    return None if error < tolerance else f"an error of {error}"


runs = 0
for name in names or OPEN_PROBLEMS:
    general = OPEN_PROBLEMS[name]()
    if layers.multiplies_floats(general.layer) or name in ("lookup", "four_bits"):
        general = dataclasses.replace(general, policy=dataclasses.replace(general.policy, precision="auto"))
    for tuned in tunings(general):
        with constructor.target:
            module = functions.built({"main": open_layers.function_of(constructor, tuned)}, constructor.target)
        tolerance = {"float32": 1e-4, "4-bit": 0.2}.get(tuned[0][1].precision, 0.03)
        for dims in (some_sizes(general) for _ in range(12)):
            runs += 1
            if fault := fault_at(general, dims, module, constructor.packing(*tuned[0]), tolerance):
                print(f"{name} at {dims}, with {[(each.dims, design) for each, design in tuned]}: {fault}", flush=True)
print(runs)
