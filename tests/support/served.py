"""Models whose requests vary in size, and a service's view of their builds."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime

VOCABULARY, WIDTH = 50, 64
SERVICE = Path(__file__).with_name("service.py")


def _saved(path, text, seed=0, **shapes):
    model, random = (
        onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 17]> {text}'),
        np.random.default_rng(seed),
    )
    for name, shape in shapes.items():
        weight = random.standard_normal(shape) / np.sqrt(1 if name == "table" else shape[0])
        model.graph.initializer.append(onnx.numpy_helper.from_array(weight.astype("float32"), name))
    onnx.save(model, path)
    return path


def encoder(path, hidden=4096, seed=0):
    """Its tokens see each other only through a mean that heeds the mask, so padding is right."""
    text = f"""
    encoder (int64[batch, seq] ids, int64[batch, seq] mask)
    => (float[batch, seq, {WIDTH}] tokens, float[batch, {WIDTH}] pooled)
    <int64[1] last = {{2}}, int64[1] middle = {{1}}> {{
        x = Gather(table, ids)
        wide = MatMul(x, up)
        active = Relu(wide)
        tokens = MatMul(active, down)
        kept = Cast<to = 1>(mask)
        column = Unsqueeze(kept, last)
        masked = Mul(tokens, column)
        total = ReduceSum<keepdims = 0>(masked, middle)
        count = ReduceSum<keepdims = 0>(column, middle)
        pooled = Div(total, count)
    }}"""
    return _saved(path, text, seed, table=(VOCABULARY, WIDTH), up=(WIDTH, hidden), down=(hidden, WIDTH))


def mixer(path, axis):
    """It subtracts a mean along that axis, which padding changes."""
    text = f"""
    mixer (float[batch, seq, 8] x) => (float[batch, seq, 8] y) {{
        mean = ReduceMean<axes = [{axis}]>(x)
        centred = Sub(x, mean)
        y = MatMul(centred, weight)
    }}"""
    return _saved(path, text, weight=(8, 8))


def lookups(path):
    """It indexes a weight and another input directly, and the weight again with a sum."""
    text = """
    lookups (int64[4] ids, int64[4] offsets, int32[2] rows, float[6, 8] x)
    => (float[4, 8] a, float[4, 8] b, float[2, 8] c) {
        a = Gather(table, ids)
        moved = Add(ids, offsets)
        b = Gather(table, moved)
        wide = Cast<to = 7>(rows)
        doubled = Add(x, x)
        c = Gather(doubled, wide)
    }"""
    return _saved(path, text, table=(VOCABULARY, 8))


def tabular(path):
    """The columns of `kinds` index tables of 3 and of 50 rows, and the tokens attend under a mask of -10,000."""
    text = """
    tabular (int64[batch, 2] kinds, int64[batch, seq] ids, float[batch, seq] mask) => (float[batch, seq, 8] y)
    <int64[1] middle = {1}, float one = {1}, float fill = {-10000}> {
        first, second = Split<axis = 1>(kinds)
        a = Gather(small, first)
        b = Gather(table, second)
        c = Gather(table, ids)
        x = Sum(a, b, c)
        keys = Transpose<perm = [0, 2, 1]>(x)
        scores = MatMul(x, keys)
        row = Unsqueeze(mask, middle)
        off = Sub(one, row)
        lowering = Mul(off, fill)
        masked = Add(scores, lowering)
        weights = Softmax(masked)
        y = MatMul(weights, x)
    }"""
    return _saved(path, text, table=(VOCABULARY, 8), small=(3, 8))


def ranker(path):
    text = """
    ranker (float[2, 8] x) => (float[2, 3] best, int64[2, 3] places) <int64[1] count = {3}> {
        scores = MatMul(x, weight)
        best, places = TopK(scores, count)
    }"""
    return _saved(path, text, weight=(8, 8))


def request(batch, seq, seed=0):
    ids = np.random.default_rng([batch, seq, seed]).integers(0, VOCABULARY, (batch, seq))
    return {"ids": ids, "mask": np.ones_like(ids)}


def expected(model, inputs):
    session = onnxruntime.InferenceSession(model)
    return dict(zip((each.name for each in session.get_outputs()), session.run(None, inputs), strict=True))


def assert_same(found, wanted):
    assert list(found) == list(wanted)
    for name in wanted:
        np.testing.assert_allclose(found[name], wanted[name], rtol=1e-3, atol=1e-3, strict=True)


def venv_with(folder, *packages):
    """Gives the Python of a new venv that has only these."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    for package in packages:
        for path in Path(np.__file__).parents[1].glob(f"{package}*"):
            (next(folder.glob("lib/*/site-packages")) / path.name).symlink_to(path)
    return folder / "bin/python"


def served(python, source, requests, scratch, env=None):
    """What four threads of a process in that Python got for each request: outputs, or an error's text.

    `source` is a build's folder, or the name of an installed package.
    """
    for number, inputs in enumerate(requests):
        np.savez(scratch / f"request{number}.npz", **inputs)
    command = [python, "-I", SERVICE, source, scratch, str(len(requests))]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    if isinstance(errors := json.loads(done.stdout), str):
        return errors
    return [error or dict(np.load(scratch / f"answer{number}.npz")) for number, error in enumerate(errors)]


def assert_hosts(python, check, *arguments, under=()):
    """One of host.py's checks."""
    command = [*under, python, "-I", SERVICE.with_name("host.py"), check, *arguments]
    env = {name: value for name, value in os.environ.items() if not name.startswith("TVM_")}
    done = subprocess.run(command, env=env | {"TOPHUB_LOCATION": "NONE"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def in_c(folder, inputs, scratch, env=None, build=None, under=()):
    """The outputs of the folder's C example, built with the command at its top, or its error. `build` is another's."""
    if not (folder / "example").exists():
        command = next(line for line in (folder / "runtime/example.c").read_text().splitlines() if " cc " in line)
        subprocess.run(command.strip(" *"), shell=True, cwd=folder, check=True)
    arguments = []
    for name, array in inputs.items():
        array.tofile(scratch / f"{name}.bin")
        arguments += ["x".join(map(str, array.shape)), f"{name}.bin"]
    done = subprocess.run(
        [*under, folder / "example", build or folder, *arguments],
        cwd=scratch,
        env=env or {},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        assert done.returncode == 1, done
        return done.stderr
    described = (line.split(" ", 3)[1:] for line in done.stdout.splitlines())
    return {
        name: np.fromfile(scratch / f"output{at}.bin", dtype).reshape(json.loads(shape))
        for at, (name, dtype, shape) in enumerate(described)
    }


def _passes(command, env):
    done = subprocess.run(command, env=env | {"GPUS_LAZY": "1"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def assert_serves_on_gpu(python, folder, env, *checks):
    """Those of gpu_service.py that any build must pass, after the named ones."""
    _passes([python, "-I", SERVICE.with_name("gpu_service.py"), folder, *checks], env)


def assert_serves_on_gpu_from_c(folder, env, is_one_graph=True):
    runtime, driver = folder / "runtime", Path(env["LD_LIBRARY_PATH"], "libcuda.so.1")
    options = [f"-I{runtime}", f"-L{runtime}", "-ltunedeck", f"-Wl,-rpath,{runtime}", driver]
    subprocess.run(["cc", SERVICE.with_name("gpu_service.c"), *options, "-o", folder / "service"], check=True)
    _passes([folder / "service", folder, *([] if is_one_graph else ["kernel-by-kernel"])], env)
