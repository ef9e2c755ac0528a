"""Running triton_runs.py on a GPU, real or not, and judging its errors."""

import json
import os
import subprocess
import sys

from tests.support.deck import ROOT

LIMITS = {"float32": 1e-5, "tf32": 2e-2, "float16": 1e-2, "bfloat16": 8e-2}
MULTIPLYING = ("matmul", "convolution", "stem", "batch_matmul", "attention")


def checked_runs(arch, cases, gpu, variables=None, runtime=None, **order):
    """Gives the runs of designs that fit, once it has checked their errors. `gpu` is a UUID."""
    env = (runtime.environment(1) if runtime else os.environ) | (variables or {}) | {"CUDA_VISIBLE_DEVICES": gpu}
    order |= {"arch": arch, "cases": cases}
    command = [runtime.python if runtime else sys.executable, "-m", "tests.support.triton_runs", json.dumps(order)]
    printed = subprocess.run(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, check=True).stdout
    runs = [each for each in map(json.loads, printed.splitlines()) if each["error"] is not None]
    wrong = [each for each in runs if not each["error"] < LIMITS[each["narrowest"]]]
    assert not wrong, wrong
    missing = {case["kind"] for case in cases} - {each["kind"] for each in runs}
    assert not missing, f"no design fits for {missing}"
    return runs
