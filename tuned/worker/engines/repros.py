"""The parts of a script that takes one trial again with nothing but TVM. See `Engine.repro`."""

METASCHEDULE = """
from tvm import s_tir
from tvm.s_tir import dlight, meta_schedule

module = tvm.ir.load_json({module!r})
trace = json.loads({trace!r})
for name, functions in {intrinsics!r}.items():  # those of the trace that TVM does not have
    s_tir.TensorIntrin.register(name, *map(tvm.ir.load_json, functions))
{workaround}

def built(module):
    found = meta_schedule.arg_info.ArgInfo.from_prim_func(module["main"])
    return tvm.tirx.build(module, target), [([int(size) for size in each.shape], str(each.dtype)) for each in found]


def scheduled():
    if "ensorize" in str(trace):
        import tvm.s_tir.tensor_intrin
    schedule = s_tir.Schedule(module)
    s_tir.schedule.Trace.apply_json_to_schedule(trace, schedule)
    return built(schedule.mod)


def plain():
    return built(dlight.ApplyDefaultSchedule(dlight.gpu.Fallback())(module) if "gpu" in target.keys else module)
"""

CONSTRUCTED = """
from collections.abc import Mapping
from pathlib import Path
from typing import Any
import base64
import tempfile


{functions}

def loaded(text):
    function = tvm.ir.load_json(text)
    kernel = built({{"main": function}}, target)
    if "tunedeck.shim" in function.attrs:  # it has to be linked, and needs its library on LD_LIBRARY_PATH
        with tempfile.TemporaryDirectory() as folder:
            kernel.export_library(folder + "/kernel.so")
            kernel = tvm.runtime.load_module(folder + "/kernel.so")
    return kernel["main"], {arguments!r}


def scheduled():
    return loaded({made!r})


def plain():
    definition = {plain!r}  # None if the kernel takes its weight in a layout of its own
    return definition and loaded(definition)
"""

_TE = """

def built(schedule, tensors):
    with tvm.transform.PassContext(config={{"tir.disable_cse_tir": target.kind.name == "llvm"}}):
        return tvm.build(schedule, tensors, target), [([int(size) for size in t.shape], t.dtype) for t in tensors]
"""

ANSOR = (
    """
from tvm import auto_scheduler

line = {line!r}
tensors = list(tvm.ir.load_json({tensors!r}))
auto_scheduler.workload_registry.register_workload_tensors(json.loads(line)[0][0], tensors)
dag = auto_scheduler.ComputeDAG(tensors)
"""
    + _TE
    + """

def scheduled():
    state = auto_scheduler._ffi_api.DeserializeMeasureInput(line).state
    return built(*dag.apply_steps_from_state(state, auto_scheduler.LayoutRewriteOption.{layout}))


def plain():
    return None if "gpu" in target.keys else built(*dag.apply_steps_from_state(dag.init_state))
"""
)

AUTOTVM = (
    """
from tvm import autotvm, relay, te

given, _ = autotvm.record.decode({line!r})
task = autotvm.task.create(given.task.name, given.task.args, target)
"""
    + _TE
    + """

def scheduled():
    return built(*task.instantiate(given.config))


def plain():
    tensors = task.instantiate(given.config)[1]
    outputs = [each.op for each in tensors if not isinstance(each.op, te.PlaceholderOp)]
    return None if "gpu" in target.keys else built(te.create_schedule(outputs), tensors)
"""
)

SCRIPT = """{about}
# It needs TVM {version}. It compiles the schedule, runs it on this machine, and compares it with the plain kernel.
import json
import os

os.environ.setdefault("TOPHUB_LOCATION", "NONE")

import numpy as np
import tvm

target = tvm.target.Target({target!r})
{setup}{engine}

def run(kernel, arguments):
    random, device = np.random.default_rng(0), tvm.device(target.get_target_device_type(), 0)
    make = tvm.runtime.tensor if hasattr(tvm.runtime, "tensor") else tvm.nd.array
    values = [make(np.asarray(random.random(shape) + 0.1).astype(dtype), device) for shape, dtype in arguments]
    kernel(*values)
    return [each.numpy() for each in values]


with target:
    kernel = scheduled()
    print("It compiles.", flush=True)
    results = run(*kernel)
    print("It runs.", flush=True)
    if reference := plain():
        for actual, expected in zip(results, run(*reference)):
            is_coarse = {rounds} or "float16" in actual.dtype.name
            np.testing.assert_allclose(actual, expected, rtol=3e-2 if is_coarse else 1e-3, atol=1e-4)
        print("It is right.")
"""
