import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.deck import ENGINES, ROOT
from tests.support.described import serving, ways
from tuned.wire.ways import NORMAL_FORM
from tuned.worker.measure import references

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tensorflow")
    for script in ("tensorflow_models.py", "tensorflow_sequences.py"):
        subprocess.run([sys.executable, ROOT / "tests/support" / script, folder], check=True)
    return folder


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ["frozen.pb", "saved", "lite.tflite"])
def test_each_format_is_built_and_checked_against_tensorflow(shared_deck, files, name, engine):
    job = shared_deck.done(shared_deck.submit(files / name, engine=engine, inputs={"image": "2x16x16x3"}, trials=6))
    assert (job.build.verified, job.framework) == (True, "tflite" if "lite" in name else "tensorflow")
    assert job.framework_ms > 0
    manifest = json.loads(Path(job.build.path, "manifest.json").read_text())
    inputs = {each["name"]: (each["shape"], each["dtype"]) for each in manifest["inputs"]}
    assert inputs == {"image": ([2, 16, 16, 3], "float32"), "a_word": ([2], "int32")}
    assert sorted(each["shape"] for each in manifest["outputs"]) == [[2, 10], [2, 128]]


@pytest.mark.parametrize("name", ["frozen.pb", "saved", "lite.tflite"])
def test_weights_that_are_kept_out_of_the_graph_reach_the_same_operators(files, tmp_path, monkeypatch, name):
    def taken_in(folder):
        serving(files / name, folder, inputs={"image": {"shape": [2, 16, 16, 3]}})
        assert (folder / "job" / NORMAL_FORM).exists()  # which is written only if it agrees with TensorFlow
        return references.load(folder / "job")[0].outputs

    usual = taken_in(tmp_path / "usual")
    monkeypatch.setattr("tuned.intake.tensorflow_weights.BYTES_IN_GRAPH", 600)
    for found, expected in zip(taken_in(tmp_path / "kept out"), usual, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_graph_is_cut_at_the_outputs_that_the_job_names(shared_deck, files):
    job = shared_deck.json("submit", files / "odd.pb", "--output", "hidden", "--trials", 2)["id"]
    assert shared_deck.done(job).build.verified


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("saved/saved_model.pb", "leaves these dynamic: batch (in"),
        ("saved --output score", "no output called 'score'. It has features, scores"),
        ("odd.pb", "Digamma has no ONNX form"),
        ("thawed.pb", "not frozen"),
        ("cut.pb", "not a readable TensorFlow model"),
        ("cut.tflite", "not a readable TensorFlow model"),
    ],
)
def test_refusals(shared_deck, files, command, said):
    assert said in shared_deck.refusal("submit", *command.split(), cwd=files)


@pytest.mark.parametrize("suffix", ["", ".tflite"])
@pytest.mark.parametrize(
    ("name", "words"),
    [("masked_label", None), ("largest", "may depend on the padding"), ("by_length", "makes a choice differ")],
)
def test_only_a_safe_model_is_padded(files, tmp_path, name, words, suffix):
    inputs = {each: {"shape": ["batch", "seq"]} for each in ("ids", "mask")}
    found = serving(files / f"{name}{suffix}", tmp_path, {"batch": 1, "seq": 8}, inputs=inputs)
    assert ways(found) == {"batch": (False, True), "seq": (not words, False)}, found["dims"]
    assert not words or words in found["dims"]["seq"]["why"]
