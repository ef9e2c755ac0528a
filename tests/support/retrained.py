"""One graph with different weights, and checking a delivered build against a file."""

import subprocess

import numpy as np
import onnxruntime

from tests.support.models import FLOAT, node, save
from tuned.processes import runtimes


def network(path, seed, scale=0.5, rows=64, width=256, activation="Relu"):
    """It is large enough for layers. With seed 0 its bias is uniform, and is folded into a kernel as `scale` is."""
    random = np.random.default_rng(seed)
    nodes = [node("MatMul", ["x", "a"], ["h"]), node("Add", ["h", "bias"], ["s"]), node(activation, ["s"], ["r"])]
    nodes += [node("MatMul", ["r", "b"], ["p"]), node("Mul", ["p", "scale"], ["y"])]
    weights = {
        "a": random.standard_normal((256, width), "float32") / 16,
        "bias": random.standard_normal(width, "float32") if seed else np.ones(width, "float32"),
        "b": random.standard_normal((width, 64), "float32") / 16,
        "scale": np.array(scale, "float32"),
    }
    return save(path, nodes, {"x": (FLOAT, [rows, 256])}, **weights)


def error_of(build, model, engine="metaschedule", rows=64):
    """The largest difference of the build's run.py from ONNX Runtime, over the outputs' mean size."""
    x = np.random.default_rng(7).standard_normal((rows, 256), "float32")
    np.savez(given := build.with_name("in.npz"), x=x)
    runtime = runtimes.find(runtimes.usual_for(engine))
    command = [runtime.python, build / "run.py", given, taken := build.with_name("out.npz")]
    subprocess.run(command, env=runtime.environment(1), check=True)
    (expected,) = onnxruntime.InferenceSession(model).run(None, {"x": x})
    return np.abs(np.load(taken)["arr_0"] - expected).max() / np.abs(expected).mean()
