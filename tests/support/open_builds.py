"""Writes a small build with open sizes, without a job. Its arguments are FOLDER, and installed or carried.

It takes `ids` [batch, seq], `past` [past, WIDTH] and `mask` [batch, past+seq], and gives what `expected` does. Its
last output is the address that the kernels had for a `past` of the length TELLING. Its one check fails on a mask of 7.
"""

import json
import platform
import sys
from pathlib import Path

import numpy as np

from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.compile.linking import Linker
from tuned.worker.services import runtime_kit
from tuned.worker.serving import script

VOCABULARY, WIDTH = 50, 4
BOUNDS = {"batch": [1, 3], "seq": [2, 40], "past": [0, 100_000]}
TELLING = 1000
TABLE = np.random.default_rng(0).standard_normal((VOCABULARY, WIDTH)).astype("float32")
FAULT = "The operator Div divides an integer by zero."


def request(batch, seq, past):
    random = np.random.default_rng([batch, seq, past])
    return {
        "ids": random.integers(0, VOCABULARY, (batch, seq)),
        "past": random.random((past, WIDTH), "float32"),
        "mask": random.integers(0, 2, (batch, past + seq), "uint8"),
    }


def expected(ids, past, mask):
    return {
        "twice": TABLE[ids].repeat(2, 1),
        "shifted": past + 1,
        "seen": mask.sum(1, "int64"),
        "address": np.array([0]),
    }


def _module():
    from tvm import relax, te, tirx

    batch, seq, length = (tirx.Var(name, "int64") for name in BOUNDS)
    ids = relax.Var("ids", relax.TensorType((batch, seq), "int64"))
    past = relax.Var("past", relax.TensorType((length, WIDTH), "float32"))
    mask = relax.Var("mask", relax.TensorType((batch, length + seq), "uint8"))

    def twice(table, ids):
        return te.compute((ids.shape[0], 2 * ids.shape[1], WIDTH), lambda b, s, w: table[ids[b, s // 2], w])

    def shifted(x):
        return te.compute(x.shape, lambda *at: x[at] + 1)

    def seen(mask):
        along = te.reduce_axis((0, mask.shape[1]))
        return te.compute(mask.shape[:1], lambda b: te.sum(mask[b, along].astype("int64"), along))

    def address(x):
        def store(inputs, outputs):
            found = tirx.call_extern("int64", "llabs", inputs[0].access_ptr("r"))
            return tirx.BufferStore(outputs[0], found * (x.shape[0] == TELLING).astype("int64"), [0])

        return te.extern((1,), [x], store, dtype="int64")

    def flags(mask):
        return te.compute((1,), lambda at: te.if_then_else(mask[0, at].astype("int32") > 6, 1, 0).astype("uint8"))

    builder = relax.BlockBuilder()
    with builder.function("main", [ids, past, mask]):
        calls = (twice, relax.const(TABLE), ids), (shifted, past), (seen, mask), (address, past), (flags, mask)
        builder.emit_func_output(tuple(builder.emit_te(*call) for call in calls))
    return builder.get()


def _manifest(version, target):
    def tensor(name, dtype, *sizes):
        shape = [size if isinstance(size, int) else 2 for size in sizes]
        return {"name": name, "dtype": dtype, "sizes": sizes, "shape": shape}

    inputs = [tensor("ids", "int64", "batch", "seq"), tensor("past", "float32", "past", WIDTH)]
    inputs.append(tensor("mask", "uint8", "batch", "past+seq"))
    outputs = [tensor("twice", "float32", "batch", "2*seq", WIDTH), tensor("shifted", "float32", "past", WIDTH)]
    outputs += [tensor("seen", "int64", "batch"), tensor("address", "int64", 1)]
    shape = {"inputs": [each["shape"] for each in inputs], "outputs": [each["shape"] for each in outputs]}
    shape |= {"ranges": {"ids": [0, VOCABULARY]}, "checks": [{"error": FAULT, "shape": []}]}
    about = {"file": "model.so", "tvm": version, "threads": 1, "target": target, "reentrant": True}
    return about | {"inputs": inputs, "outputs": outputs, "bounds": BOUNDS, "shapes": [shape, shape], "dims": {}}


def write(folder, runtime):
    tvm = import_tvm()
    from tvm import relax

    folder.mkdir()
    target = {"kind": "llvm", "mtriple": f"{platform.machine()}-linux-gnu"}
    pipeline = relax.get_pipeline("default_build")
    tvm.compile(_module(), tvm.target.Target(target), relax_pipeline=pipeline).export_library(folder / "model.so")
    (folder / "manifest.json").write_text(json.dumps(_manifest(tvm.__version__, target)))
    (folder / "run.py").write_text(script.text())
    if runtime == "carried":
        runtime_kit.write(folder / "runtime", target, Linker(), [])


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])
