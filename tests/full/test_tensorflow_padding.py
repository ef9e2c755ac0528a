"""A TensorFlow model is padded on the same terms as any other."""

import subprocess
import sys

import pytest

from tests.support.deck import ROOT
from tests.support.described import serving, ways

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tensorflow")
    subprocess.run([sys.executable, ROOT / "tests/support/tensorflow_sequences.py", folder], check=True)
    return folder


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
