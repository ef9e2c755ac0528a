"""The precision auto: the fastest mixture of precisions that is as accurate as the job asks."""

import json
import runpy
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch

from tests.support import models, pretrained
from tui import text
from tuned.intake.hub.samples import TEXT

FLAGS = set(Path("/proc/cpuinfo").read_text().split())
SAMPLES, ROWS, WIDTH = 16, 96, 256
needs_vnni = pytest.mark.skipif(not FLAGS & {"avx512_vnni", "avx_vnni"}, reason="integers would lose to float32 here")
OWN_METRIC = """
def closeness(outputs, expected):
    return -abs(outputs[0] - expected[0]).max()

def broken(outputs):
    return 1
"""


def three_products(path, rows, width):
    """They are one task. The second's weight has a huge row for a channel that is always zero, which leaves int8 no
    digits, and which float16 cannot hold.
    """
    weights = np.random.default_rng(0).standard_normal((3, width, width), "float32") / width**0.5
    weights[0, :, 0], weights[1, 0] = 0, 1e5
    nodes = []
    for number, (source, result) in enumerate(["xa", "ab", "by"]):
        nodes += [models.node("MatMul", [source, f"w{number}"], [f"{result}0"])]
        nodes += [models.node("Relu", [f"{result}0"], [result])]
    named = {f"w{number}": each for number, each in enumerate(weights)}
    model = models.save(path, nodes, {"x": (models.FLOAT, ["batch", rows, width])}, **named)
    np.savez(data := path.with_name("samples.npz"), x=np.random.default_rng(1).standard_normal((SAMPLES, rows, width)))
    return model, data


@pytest.fixture
def files(tmp_path):
    (tmp_path / "metric.py").write_text(OWN_METRIC)
    return three_products(tmp_path / "model.onnx", ROWS, WIDTH)


def calls_in(build, *precisions):
    return sum(
        each.calls for each in build.kernels if each.backend in ("cpu", "triton") and each.precision in precisions
    )


@needs_vnni
def test_only_the_layers_that_bear_it_get_integers_and_the_figure_is_of_unseen_samples(shared_deck, files, tmp_path):
    deck, (model, data) = shared_deck, files
    flags = "--precision", "auto", "--data", data, "--accuracy", "cosine=0.999", "--trials", 10, "--threads", 1
    job = deck.done(deck.json("submit", model, *flags)["id"])
    build = deck.client.get_build(job.build.id)
    assert build.verified
    assert [task.weight for task in job.tasks] == [3]
    assert (calls_in(build, "int8", "rotated-int8"), calls_in(build, None, "bfloat16")) == (2, 1)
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

    deck.cli("report", job.id, "-o", page := tmp_path / "report.html")
    assert "Latency against 1 - cosine" in page.read_text()

    deck.cli("set", job.id, f"accuracy={tmp_path}/metric.py:closeness=-1e-4")
    strict = deck.client.build(job.id, wait=True)
    assert strict.verified
    assert calls_in(strict, None) == 3
    assert deck.client.job(job.id).best_build == strict.id

    assert "clone" in deck.refusal("build", job.id, "--weights", model)


@pytest.mark.full
@needs_vnni
def test_a_layer_with_open_sizes_has_one_precision_at_all_of_them(shared_deck, files):
    deck, (model, data) = shared_deck, files
    settings = {"precision": "auto", "data": data, "accuracy": "cosine=0.999", "task_trials": 6, "threads": 1}
    job = deck.done(deck.submit(model, dims={"batch": "1..8"}, **settings))
    build = deck.client.get_build(job.build.id)
    assert calls_in(build, "int8", "rotated-int8") == 2 * calls_in(build, None, "bfloat16") > 0
    ours = runpy.run_path(f"{build.path}/run.py")["load"](build.path)
    for batch in (1, 3, 8):
        x = np.load(data)["x"][:batch].astype("float32")
        got, want = ours(x=x)["y"], onnxruntime.InferenceSession(model).run(None, {"x": x})[0]
        assert 1e-3 < np.linalg.norm(got - want) / np.linalg.norm(want) < 0.03


@pytest.mark.full
def test_a_language_model_is_judged_on_text_and_keeps_one_copy_of_its_few_bits(deck, tmp_path):
    sizes = {"hidden_size": 640, "intermediate_size": 2560, "vocab_size": 9000, "initializer_range": 0.02}
    model = pretrained.saved(tmp_path / "llama", "LlamaForCausalLM", **sizes)
    (data := tmp_path / "Prose.TXT").write_text(TEXT * 2, encoding="utf-8-sig")
    settings = {"precision": "auto", "data": data, "accuracy": "perplexity=1.1", "task_trials": 7, "threads": 1}
    job = deck.done(deck.submit(tmp_path / "llama", **settings), 900)
    build = deck.client.get_build(job.build.id)
    assert (build.verified, job.failed_trials) == (True, 0), deck.log(job.id)
    assert 1 < build.accuracy.figure < 1.1
    assert {each.precision for each in build.kernels if "lookup" in text.kernel_name(each, job.tasks)} == {"4-bit"}
    assert build.size_bytes < sum(each.numel() for each in model.parameters())

    ids = np.arange(5, 45)[None]
    expected = model(torch.from_numpy(ids)).logits.numpy()
    cache = runpy.run_path(f"{build.path}/run.py")["load"](build.path).new_cache()
    found = [cache.extend(ids[:, :37], logits_at=range(37)), *(cache.extend(ids[:, at, None]) for at in (37, 38, 39))]
    errors = np.linalg.norm(np.concatenate(found, 1) - expected, axis=-1) / np.linalg.norm(expected, axis=-1)
    assert errors.max() < 0.3


@pytest.mark.full
def test_on_a_gpu_the_layer_that_would_overflow_does_not_get_float16(deck, stand_in, tmp_path):
    stand_in("NVIDIA A100", GPUS_ARCH="80")
    model, data = three_products(tmp_path / "model.onnx", 32, 64)
    settings = {"precision": "auto", "data": data, "accuracy": "error=0.002", "trials": 6}
    job = deck.done(deck.submit(model, target="cuda", **settings))
    build = deck.client.get_build(job.build.id)
    assert (build.verified, build.delivered) == (True, "tuned"), deck.log(job.id)
    assert "as a CUDA graph, and" in deck.log(job.id)
    assert 1e-5 < build.accuracy.figure < 0.002
    assert calls_in(build, "float16") <= 2 <= calls_in(build, "float16", "tf32")


def test_what_auto_cannot_work_with_is_refused(shared_deck, files, tmp_path):
    model, data = files
    np.savez(few := tmp_path / "few.npz", x=np.load(data)["x"][:3])

    def refusal(*flags, accuracy="cosine=0.99"):
        return shared_deck.refusal("submit", model, "--precision", "auto", "--accuracy", accuracy, *flags)

    assert "needs real samples" in refusal()
    assert "is not a limit on accuracy" in refusal("--data", data, accuracy="sine=1")
    assert "at most 1" in refusal("--data", data, accuracy="top1=99")
    assert "such as 1.02" in refusal("--data", data, accuracy="perplexity=2%")
    (prose := tmp_path / "prose.txt").write_text("Some words.")
    assert "needs a model from Hugging Face" in refusal("--data", prose)
    assert "the engine metaschedule" in refusal("--data", data, "--engine", "ansor")
    assert "needs one shape" in refusal("--data", data, "--dim", "batch=1,4")
    assert "at least 8 samples, and the data has 3" in refusal("--data", few)
    assert "metric.py:broken failed" in refusal("--data", data, accuracy=f"{tmp_path}/metric.py:broken=1")
    assert "Add --precision auto" in shared_deck.refusal("submit", model, "--accuracy", "cosine=0.99")
