"""Jobs with several shapes, and their builds in a service: through TVM, as a wheel, and from C."""

import json
import os
import platform
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from protocol.wheel import default_version
from tests.support import served
from tests.support.deck import codes, engines
from tests.support.served import VOCABULARY, assert_same, expected, request
from tuned.compiler.size_budget import size_limit
from tuned.processes import runtimes

SIZES = [(1, 8), (4, 16), (1, 3), (3, 11), (9, 16), (6, 1)]  # exact, padded, and split
GOOD = request(1, 8)
BAD = [
    (GOOD | {"ids": GOOD["ids"] * 0 + VOCABULARY}, "ValueError", f"must be from 0 to {VOCABULARY - 1}. It has 50"),
    (GOOD | {"ids": GOOD["ids"] * 0 - 10**12}, "ValueError", "It has -1000000000000"),
    (request(1, 17), "ValueError", "no shape for ids [1, 17], mask [1, 17]"),
    (request(1, 0), "ValueError", "no shape for ids [1, 0]"),
    (GOOD | {"ids": GOOD["ids"][0]}, "ValueError", "no shape for ids [8]"),
    (GOOD | {"mask": GOOD["mask"][:, :5]}, "ValueError", "seq is 5 in 'mask', but 8"),
    (GOOD | {"ids": GOOD["ids"].astype("float32")}, "TypeError", "'ids' must be int64, not float32"),
    ({"ids": GOOD["ids"]}, "TypeError", "'mask' is missing"),
    (GOOD | {"self": GOOD["ids"]}, "TypeError", "There is no input 'self'"),
]
RUN_ON_GPU = """
import ctypes
calls = ctypes.CDLL("runtime/libtunedeck.so")
calls.tunedeck_load.restype, calls.tunedeck_last_error.restype = ctypes.c_void_p, ctypes.c_char_p
assert not calls.tunedeck_run_on_gpu(ctypes.c_void_p(calls.tunedeck_load(b".")), None, 0, None)
print(calls.tunedeck_last_error())
"""


def manifest_of(folder):
    return json.loads(Path(folder, "manifest.json").read_text())


def assert_serves(python, source, model, scratch):
    requests = [request(*size) for size in SIZES]
    answers = served.served(python, source, [*requests, *(inputs for inputs, _, _ in BAD)], scratch)
    for inputs, answer in zip(requests, answers, strict=False):
        assert_same(answer, expected(model, inputs))
    for (_, kind, words), answer in zip(BAD, answers[len(SIZES) :], strict=True):
        assert answer.startswith(kind) and words in answer


@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_one_job_of_four_shapes_is_served_through_tvm_as_a_wheel_and_from_c(deck, tmp_path, engine):
    model = served.encoder(tmp_path / "encoder.onnx")
    flags = ("--dim", "batch=1,4", "--dim", "seq=8,16", "--engine", engine, "--trials", 12)
    job = deck.done(deck.json("submit", model, *flags)["id"])
    assert [(shape.dims["batch"], shape.dims["seq"], shape.share) for shape in job.shapes] == [
        (batch, seq, 0.25) for batch in (1, 4) for seq in (8, 16)
    ]
    assert all(shape.latency_ms and shape.framework_ms for shape in job.build.shapes)
    assert "batch=4 seq=16, 25% of requests" in deck.cli("status", job.id).stdout
    assert "exact_shapes_only" not in codes(job)

    built = deck.json("build", job.id, "--tuned", "-o", plain := tmp_path / "plain")
    manifest = manifest_of(plain)
    assert built["delivered"] == "tuned" and any(kernel["source"] == "tuned" for kernel in built["kernels"])
    assert built["size_bytes"] <= size_limit(manifest["weight_bytes"], None) < 2.5 * manifest["weight_bytes"]
    assert [(each["name"], each["axes"]) for each in manifest["outputs"]] == [
        ("tokens", ["batch", "seq", None]),
        ("pooled", ["batch", None]),
    ]
    assert manifest["unchecked_indexes"] == []
    assert_serves(runtimes.find(job.runtime).python, plain, model, tmp_path)

    python = served.venv_with(tmp_path / "venv", "numpy")
    assert "which this Python lacks" in served.served(python, plain, [], tmp_path)
    wheel = deck.json("fetch", job.id, "-o", tmp_path / "wheel", "--wheel", "my_encoder")["library"]
    subprocess.run([sys.executable, "-m", "pip", "-q", "--python", python, "install", "--no-index", wheel], check=True)
    assert_serves(python, "my_encoder", model, tmp_path)
    best = deck.client.job(job.id).build
    assert os.path.basename(wheel).startswith(f"my_encoder-{default_version(best)}-")
    named = deck.json("fetch", job.id, "-o", tmp_path / "named", "--wheel", "my_encoder", "--wheel-version", "v2.0-RC1")
    assert "Version: 2.0rc1\n" in zipfile.Path(named["library"], "my_encoder-2.0rc1.dist-info/METADATA").read_text()

    deck.cli("fetch", job.id, "-o", carried := tmp_path / "carried", "--with-runtime")
    assert sum(path.stat().st_size for path in (carried / "runtime").rglob("*")) < 6.5e6
    assert "Apache License" in (carried / "runtime/licenses/tvm-LICENSE").read_text()
    for size in SIZES:
        assert_same(served.in_c(carried, request(*size), tmp_path), expected(model, request(*size)))
    for inputs, kind, words in BAD:
        assert kind == "TypeError" or words in served.in_c(carried, inputs, tmp_path)
    refused = subprocess.run([python, "-c", RUN_ON_GPU], cwd=carried, stdout=subprocess.PIPE, text=True, check=True)
    assert "The build is for a CPU" in refused.stdout

    assert wheel.endswith(f"-manylinux_2_28_{platform.machine()}.whl") and "sse4a" not in manifest["cpu_features"]
    served.assert_hosts(python, "alone", carried)
    served.assert_hosts(runtimes.find(job.runtime).python, "alone", plain)
    served.assert_hosts(runtimes.find(job.runtime).python, "sharing", carried, "tvm", plain, carried)

    for change, words in (
        ({"cpu_features": ["sse2", "avx9"]}, "lacks avx9"),
        ({"tvm": "0.4.1"}, "needs TVM 0.4.1"),
        ({"file_checksum": "0"}, "does not belong to the rest of its folder"),
    ):
        for folder, interpreter in ((plain, runtimes.find(job.runtime).python), (carried, python)):
            (folder / "manifest.json").write_text(json.dumps(manifest | change))
            assert words in served.served(interpreter, folder, [], tmp_path)
        assert words in served.in_c(carried, GOOD, tmp_path)


def test_a_dimension_that_padding_changes_is_served_at_its_exact_sizes(deck, tmp_path):
    model = served.mixer(tmp_path / "mixer.onnx", axis=1)
    (path := tmp_path / "job.toml").write_text(
        'model = { path = "mixer.onnx", dims = { batch = 2 }, shapes = ['
        "{ dims = { seq = 4 }, frequency = 3 }, { dims = { seq = 8 } }] }\ntune = false"
    )
    submitted = deck.cli("submit", path)
    assert "seq is not padded: the output y may depend on the padding" in submitted.stdout + submitted.stderr
    job = deck.done(deck.client.jobs()[0].id)
    assert [shape.share for shape in job.shapes] == [0.75, 0.25] and "exact_shapes_only" in codes(job.build)
    assert {task.frequency for task in job.tasks} == {0.75, 0.25}
    requests = [{"x": np.random.default_rng(0).random((*size, 8), "float32")} for size in ((1, 4), (5, 8), (2, 6))]
    *answers, refused = served.served(sys.executable, job.best_path, requests, tmp_path)
    for inputs, answer in zip(requests, answers, strict=False):
        assert_same(answer, expected(model, inputs))
    assert "Its shapes are: seq=4 batch=2; seq=8 batch=2. seq is not padded" in refused


@pytest.mark.full
@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_python_and_c_hold_each_column_to_its_table_and_pad_no_empty_mask(deck, tmp_path, engine):
    model = served.tabular(tmp_path / "tabular.onnx")
    job = deck.done(deck.submit(model, dims={"batch": 2, "seq": 6}, engine=engine, tune=False))
    deck.client.fetch(job.build, carried := tmp_path / "carried", with_runtime=True)

    def given(kinds, mask):
        mask = np.float32(mask)
        return {"kinds": np.int64(kinds), "ids": request(*mask.shape)["ids"], "mask": mask}

    good = [given([[2, 49], [0, 7], [1, 3]], [[0, 0, 1], [1, 0, 1], [1, 1, 0]]), given([[1, 20]], [[0, 1, 0, 1, 1, 0]])]
    bad = {
        "'kinds' at [1, 0] is an index, and must be from 0 to 2. It has 3": given([[2, 49], [3, 7]], [[1], [1]]),
        "'kinds' at [0, 1] is an index, and must be from 0 to 49. It has 50": given([[2, 50]], [[1]]),
        "'mask' must be on at some position of each row, or padding seq to 6": given([[0, 0]] * 2, [[0, 1], [-0.0, 0]]),
    }
    requests = [*good, *bad.values()]
    in_c = [served.in_c(carried, inputs, tmp_path) for inputs in requests]
    for answers in (in_c, served.served(sys.executable, carried, requests, tmp_path)):
        for inputs, answer in zip(good, answers, strict=False):
            assert_same(answer, expected(model, inputs))
        for words, answer in zip(bad, answers[len(good) :], strict=True):
            assert words in answer


def test_the_best_build_has_a_stable_path_and_its_copies_are_readable(deck, dense, tmp_path):
    deck.configure(keep_builds=1)
    job = deck.done(deck.submit(dense, tune=False))
    link = Path(job.best_path)
    assert link.resolve() == Path(job.build.path) and str(link) in deck.cli("status", job.id).stdout
    deck.cli("build", job.id, "-o", tmp_path / "out", umask=0o022)
    assert link.resolve() == Path(deck.client.get_build(deck.client.job(job.id).best_build).path)
    for folder in (tmp_path / "out", link):
        assert all(path.stat().st_mode & 0o044 == 0o044 for path in (folder, *folder.iterdir()))
    assert all(flag in Path("/proc/cpuinfo").read_text().split() for flag in manifest_of(link)["cpu_features"])

    deck.cli("daemon", "stop")
    link.unlink()  # as in a home of an earlier release
    deck.cli("daemon", "start")
    shutil.rmtree(link.resolve(strict=True))
    assert deck.client.job(job.id).best_path is None and not os.path.lexists(link)
    assert "cannot be a package's name" in deck.refusal("fetch", job.id, "-o", tmp_path / "w", "--wheel", "My-Model")
    assert "go with -o" in deck.cli("build", job.id, "--with-runtime", status=2).stderr


@pytest.mark.full
def test_a_build_for_an_older_cpu_needs_only_its_features(deck, dense):
    job = deck.done(deck.submit(dense, tune=False, target="llvm -mcpu=x86-64-v2"))
    assert set(manifest_of(job.best_path)["cpu_features"]) == {"ssse3", "sse4_1", "sse4_2", "popcnt"}


@pytest.mark.full
@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_shapes_on_a_gpu_are_served_with_a_carried_runtime(deck, stand_in, tmp_path, engine):
    gpus = stand_in("NVIDIA T4", GPUS_LAUNCH_US="20000")  # which a graph's kernels are spared
    model = served.encoder(tmp_path / "encoder.onnx", hidden=8)
    job = deck.done(
        deck.submit(model, dims={"batch": 2, "seq": [2, 4]}, engine=engine, target="cuda", gpus=0, trials=4)
    )
    assert job.build.cuda_graph
    deck.cli("fetch", job.id, "-o", plain := tmp_path / "plain")
    deck.cli("fetch", job.id, "-o", carried := tmp_path / "carried", "--with-runtime")
    requests = [request(1, 2), request(2, 3)]
    own = deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0]}
    other = own | {"GPUS_ARCH": "80"}
    for python, folder in (
        (runtimes.find(job.runtime).python, plain),
        (served.venv_with(tmp_path / "venv", "numpy"), carried),
    ):
        for inputs, answer in zip(requests, served.served(python, folder, requests, tmp_path, own), strict=True):
            assert_same(answer, expected(model, inputs))
        served.assert_serves_on_gpu(python, folder, own, "one_graph", "no_copy_to_the_host")
        assert "for a GPU of sm_75, and this one is sm_80" in served.served(python, folder, [], tmp_path, other)
    assert_same(served.in_c(carried, requests[1], tmp_path, own), expected(model, requests[1]))
    served.assert_serves_on_gpu_from_c(carried, own)


@pytest.mark.full
@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_shapes_are_checked_and_timed_on_a_remote_device(deck, farm, tmp_path, engine):
    farm.tracker()
    farm.server(engine)
    model, dims = served.encoder(tmp_path / "encoder.onnx", hidden=8), {"batch": 1, "seq": [2, 4]}
    job = deck.done(deck.submit(model, dims=dims, engine=engine, trials=4, threads=1, **farm.device()))
    assert all(shape.latency_ms for shape in job.build.shapes)
    assert manifest_of(job.best_path)["dims"]["seq"]["pads"]


@pytest.mark.full
@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_a_model_that_sorts_runs_on_its_carried_runtime(deck, tmp_path, engine):
    job = deck.done(deck.submit(model := served.ranker(tmp_path / "ranker.onnx"), engine=engine, tune=False))
    deck.client.fetch(job.build, carried := tmp_path / "carried", with_runtime=True)
    inputs = {"x": np.random.default_rng(0).random((2, 8), "float32")}
    assert_same(served.in_c(carried, inputs, tmp_path), expected(model, inputs))
