"""The self-test's model: one product, of a size that every GPU template and the tensor cores take."""

import os
import subprocess
from pathlib import Path

import numpy as np
import onnx

from ..processes.runtimes import Runtime
from .report import Failed

ROWS, WIDTH = 32, 64
RUN_SECONDS, TOLERANCE = 120, 1e-3
_WEIGHTS = np.random.default_rng(0).standard_normal((WIDTH, WIDTH), dtype="float32") / 8


def write(path: Path) -> None:
    helper = onnx.helper
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [ROWS, WIDTH]) for name in "xy")
    weights = onnx.numpy_helper.from_array(_WEIGHTS, "w")
    graph = helper.make_graph([helper.make_node("MatMul", ["x", "w"], ["y"])], "selftest", [x], [y], [weights])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)


def run_build(build: Path, runtime: Runtime, gpu: str | None, scratch: Path) -> float:
    """Through its own run.py, on an input that it has not seen. Gives the largest error."""
    x = np.random.default_rng(1).standard_normal((ROWS, WIDTH), dtype="float32")
    given, result = scratch / "inputs.npz", scratch / f"{build.name}.npz"
    np.savez(given, x=x)
    command = [runtime.python, *map(os.fspath, (build / "run.py", given, result))]
    env = runtime.environment(1) | {"CUDA_VISIBLE_DEVICES": gpu or ""}
    try:
        done = subprocess.run(command, env=env, capture_output=True, text=True, errors="replace", timeout=RUN_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise Failed(f"run.py did not end within {RUN_SECONDS} s.") from error
    if done.returncode:
        raise Failed(f"run.py failed: {done.stderr.strip()[-500:]}")
    with np.load(result) as outputs:
        difference = float(np.abs(outputs["arr_0"] - x @ _WEIGHTS).max())
    if not difference < TOLERANCE:
        raise Failed(f"run.py's output differs from NumPy's by {difference:.3g}.")
    return difference
