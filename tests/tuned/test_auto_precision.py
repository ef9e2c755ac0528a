"""The precision auto: the fastest mixture of precisions that is as accurate as the job asks."""

import json
import runpy
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from tests.support import models
from tui import text

FLAGS = set(Path("/proc/cpuinfo").read_text().split())
SAMPLES, ROWS, WIDTH = 16, 96, 256
needs_vnni = pytest.mark.skipif(not FLAGS & {"avx512_vnni", "avx_vnni"}, reason="integers would lose to float32 here")
OWN_METRIC = """
def closeness(outputs, expected):
    return -abs(outputs[0] - expected[0]).max()

def broken(outputs):
    return 1
"""


@pytest.fixture
def files(tmp_path):
    """The last product's weight has a huge row for a channel that is always zero, which leaves int8 no digits."""
    draw = np.random.default_rng(0)
    first, last = (draw.standard_normal(shape, "float32") / 16 for shape in ((WIDTH, 520), (520, 200)))
    first[:, 0], last[0] = 0, 100
    nodes = [
        models.node("MatMul", ["x", "first"], ["a"]),
        models.node("Relu", ["a"], ["b"]),
        models.node("MatMul", ["b", "last"], ["y"]),
    ]
    model = models.save(
        tmp_path / "model.onnx", nodes, {"x": (models.FLOAT, ["batch", ROWS, WIDTH])}, first=first, last=last
    )
    np.savez(data := tmp_path / "samples.npz", x=draw.standard_normal((SAMPLES, ROWS, WIDTH)))
    (tmp_path / "metric.py").write_text(OWN_METRIC)
    return model, data


def precisions(build, job):
    return {job.tasks[each.task].label.split()[1]: each.precision for each in build.kernels}


@needs_vnni
def test_only_the_layer_that_bears_it_gets_integers_and_the_figure_is_of_unseen_samples(shared_deck, files, tmp_path):
    deck, (model, data) = shared_deck, files
    flags = "--precision", "auto", "--data", data, "--accuracy", "cosine=0.999", "--trials", 16, "--threads", 1
    job = deck.done(deck.json("submit", model, *flags)["id"])
    build = deck.client.get_build(job.build.id)
    assert build.verified
    assert precisions(build, job)["256→520"] in ("int8", "rotated-int8")
    assert precisions(build, job)["520→200"] in (None, "bfloat16")
    assert [each.is_built for each in build.mixtures].count(True) == 1
    assert build.mixtures[-1].figure < 0.999 < build.mixtures[0].figure

    ours = runpy.run_path(f"{build.path}/run.py")["load"](build.path)
    theirs = onnxruntime.InferenceSession(model)
    cosines = []
    for x in np.load(data)["x"][1::2, None].astype("float32"):
        got, want = ours(x=x)["y"].ravel().astype("float64"), theirs.run(None, {"x": x})[0].ravel().astype("float64")
        cosines.append(got @ want / np.linalg.norm(got) / np.linalg.norm(want))
    assert (build.accuracy.samples, build.accuracy.figure) == (SAMPLES // 2, pytest.approx(np.mean(cosines), abs=1e-7))
    assert 0.999 < build.accuracy.figure < 0.99999
    manifest = json.loads(Path(build.path, "manifest.json").read_text())
    assert (manifest["precision"], manifest["accuracy"]["figure"]) == ("auto", build.accuracy.figure)
    assert "on 8 samples that the search did not see" in deck.cli("builds", job.id).stdout
    with np.errstate(all="ignore"):
        assert np.isnan(ours(x=np.where(np.arange(WIDTH) == 5, np.nan, x).astype("float32"))["y"]).all()

    deck.cli("set", job.id, f"accuracy={tmp_path}/metric.py:closeness=-1e-4")
    strict = deck.client.build(job.id, wait=True)
    assert strict.verified
    assert set(precisions(strict, job).values()) == {None}
    assert deck.client.job(job.id).best_build == strict.id

    assert "clone" in deck.refusal("build", job.id, "--weights", model)


@pytest.mark.full
@needs_vnni
def test_a_layer_with_open_sizes_has_one_precision_at_all_of_them(shared_deck, files):
    deck, (model, data) = shared_deck, files
    settings = {"precision": "auto", "data": data, "accuracy": "cosine=0.999", "task_trials": 6, "threads": 1}
    job = deck.done(deck.submit(model, dims={"batch": "1..8"}, **settings))
    build = deck.client.get_build(job.build.id)
    first = {each.precision for each in build.kernels if "256→520" in text.kernel_name(each, job.tasks)}
    assert first in ({"int8"}, {"rotated-int8"})
    ours = runpy.run_path(f"{build.path}/run.py")["load"](build.path)
    for batch in (1, 3, 8):
        x = np.load(data)["x"][:batch].astype("float32")
        got, want = ours(x=x)["y"], onnxruntime.InferenceSession(model).run(None, {"x": x})[0]
        assert 1e-3 < np.linalg.norm(got - want) / np.linalg.norm(want) < 0.02


def test_what_auto_cannot_work_with_is_refused(shared_deck, files, tmp_path):
    model, data = files
    np.savez(few := tmp_path / "few.npz", x=np.load(data)["x"][:3])

    def refusal(*flags, accuracy="cosine=0.99"):
        return shared_deck.refusal("submit", model, "--precision", "auto", "--accuracy", accuracy, *flags)

    assert "needs real samples" in refusal()
    assert "is not a limit on accuracy" in refusal("--data", data, accuracy="sine=1")
    assert "at most 1" in refusal("--data", data, accuracy="top1=99")
    assert "the engine metaschedule" in refusal("--data", data, "--engine", "ansor")
    assert "needs one shape" in refusal("--data", data, "--dim", "batch=1,4")
    assert "at least 8 samples, and the data has 3" in refusal("--data", few)
    assert "metric.py:broken failed" in refusal("--data", data, accuracy=f"{tmp_path}/metric.py:broken=1")
    assert "Add --precision auto" in shared_deck.refusal("submit", model, "--accuracy", "cosine=0.99")
