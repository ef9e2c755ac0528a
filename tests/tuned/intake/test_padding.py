"""A request is padded, or split, only where that cannot change its answer."""

import itertools
import math

import numpy as np
import onnxruntime
import pytest

from tests.support import padded_models
from tests.support.described import serving, ways
from tests.support.padded_models import BY_LENGTH, LEAKING, MIXING_ROWS, PICKING_WITHIN_ROWS, SAFE
from tuned.intake.padding.facts import reshaped
from tuned.worker.serving.requests import Requests

SHAPES = ({"batch": 2, "seq": 8}, {"batch": 2, "seq": 24})
TORCH_MODELS = """
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self, pool):
        super().__init__()
        torch.manual_seed(0)
        self.table, self.pool = nn.Embedding(50, 8), pool
        self.encoder = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)

    def forward(self, ids, mask):
        tokens = self.encoder(self.table(ids), src_key_padding_mask=mask == 0)
        return self.pool(tokens, mask[..., None].float())

def masked_label():
    return Net(lambda tokens, mask: ((tokens * mask).sum(1) / mask.sum(1).clamp(min=1)).argmax(-1))

def largest():
    return Net(lambda tokens, mask: (tokens * mask).amax(1))

def label_by_the_length():
    return Net(lambda tokens, mask: (tokens * mask).sum(1) / int(tokens.shape[1]) > 40)

def threshold_by_the_length():
    return Net(lambda tokens, mask: tokens > 40.0 + int(tokens.shape[1]))

def scaled_when_long():
    return Net(lambda tokens, mask: tokens * (2 if tokens.shape[1] > 6 else 1))

def program():
    sizes = {0: torch.export.Dim("batch"), 1: torch.export.Dim("seq")}
    example = (torch.arange(10).reshape(2, 5), torch.ones(2, 5, dtype=torch.int64))
    return torch.export.export(masked_label().eval(), example, dynamic_shapes=(sizes, sizes))
"""
TORCH_INPUTS = {name: {"shape": ["batch", "seq"], "dtype": "int64"} for name in ("ids", "mask")}


def described(tmp_path, body, *shapes):
    return serving(padded_models.saved(tmp_path / "m.onnx", body), tmp_path, *shapes or SHAPES)


@pytest.mark.parametrize("name", SAFE)
def test_a_safe_model_is_padded_and_right_at_every_length_and_mask(tmp_path, name):
    body, rule = SAFE[name]
    found = described(tmp_path, body)
    assert ways(found) == {"batch": (True, True), "seq": (True, False)}
    assert found["dims"]["seq"].get("masks") == (rule and {"mask": rule})

    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    names = [each["name"] for each in found["inputs"]]
    requests = Requests(found, lambda _, arrays: session.run(None, dict(zip(names, arrays, strict=True))))
    random = np.random.default_rng(1)
    for length, share in itertools.product(range(1, 25), (0, 0.2, 0.7, 1)):
        size = (random.integers(1, 6), length)
        mask = (random.random(size) < share).astype("int64")
        given = {"x": random.uniform(-255, 255, (*size, 8)).astype("float32"), "ids": random.integers(0, 50, size)}
        feed = {name: (given | {"mask": mask})[name] for name in names}
        is_met = {None: True, "some": mask.any(1).all(), "first": mask[:, 0].all(), "all": mask.all()}[rule]
        if is_met or length in (8, 24):
            np.testing.assert_allclose(requests.answer(feed)["y"], session.run(None, feed)[0], 1e-3, 1e-3, strict=True)
        else:
            with pytest.raises(ValueError, match=r"The mask 'mask' must be on at .* or padding seq to"):
                requests.answer(feed)


@pytest.mark.parametrize("name", LEAKING)
def test_padding_that_can_reach_an_output_is_found_in_the_graph(tmp_path, name):
    found = described(tmp_path, LEAKING[name], SHAPES[0])
    assert not found["dims"]["seq"]["pads"]
    assert "seq is not padded: the output y may depend on the padding" in found["dims"]["seq"]["why"]
    assert all(size["dim"] != "seq" for size in found["checked_sizes"])


@pytest.mark.parametrize("name", BY_LENGTH)
def test_a_model_that_changes_with_the_length_is_not_padded(tmp_path, name):
    found = described(tmp_path, BY_LENGTH[name])
    assert ways(found) == {"batch": (True, True), "seq": (False, False)}
    assert "at batch=2 seq=" in found["dims"]["seq"]["why"]


@pytest.mark.parametrize("batch", [1, 3])
@pytest.mark.parametrize("name", MIXING_ROWS)
def test_a_batch_whose_rows_are_not_independent_is_not_split(tmp_path, name, batch):
    found = described(tmp_path, MIXING_ROWS[name], {"batch": batch, "seq": 4})
    assert not found["dims"]["batch"]["splits"] and "batch is not split: " in found["dims"]["batch"]["why"]


@pytest.mark.parametrize("name", PICKING_WITHIN_ROWS)
def test_a_token_that_each_row_picks_leaves_the_batch_open(tmp_path, name):
    found = described(tmp_path, PICKING_WITHIN_ROWS[name], {"batch": 3, "seq": 4})
    assert ways(found) == {"batch": (True, True), "seq": (False, False)}


def test_a_size_that_serves_shorter_requests_only_at_one_batch_is_probed_there_too(tmp_path):
    found = described(tmp_path, BY_LENGTH["scaled_when_long"], {"batch": 1, "seq": 20}, {"batch": 2, "seq": 24})
    assert not found["dims"]["seq"]["pads"]


def test_a_refusal_names_the_operator(tmp_path):
    why = described(tmp_path, LEAKING["rarely_awake"])["dims"]["seq"]["why"]
    assert why == "seq is not padded: the output y may depend on the padding, through ReduceSum (output e)."


@pytest.mark.parametrize(
    ("function", "words"),
    [
        ("masked_label", None),
        ("largest", "may depend on the padding"),
        ("label_by_the_length", "the floats from which the model makes a choice differ"),
        pytest.param("threshold_by_the_length", "makes a choice differ", marks=pytest.mark.full),
        pytest.param("scaled_when_long", "at batch=1 seq=1, output 0 differs", marks=pytest.mark.full),
        pytest.param("program", None, marks=pytest.mark.full),
    ],
)
def test_a_torch_model_is_judged_by_its_export_and_by_itself(tmp_path, function, words):
    (path := tmp_path / "net.py").write_text(TORCH_MODELS)
    found = serving(path, tmp_path, {"batch": 1, "seq": 8}, function=function, inputs=TORCH_INPUTS)
    assert ways(found) == {"batch": (False, True), "seq": (not words, False)}, found["dims"]
    assert not words or words in found["dims"]["seq"]["why"]


def test_a_reshape_of_an_array_without_its_repeats_is_that_of_the_whole():
    random = np.random.default_rng(0)
    shapes = [shape for rank in (1, 2, 3, 4) for shape in itertools.product((1, 2, 3, 4, 6, 12), repeat=rank)]
    shapes = [shape for shape in shapes if math.prod(shape) == 12]
    for old, new in itertools.product(shapes[::3], shapes[1::3]):
        array = random.integers(0, 99, np.where(random.random(len(old)) < 0.5, old, 1))
        assert (np.broadcast_to(reshaped(array, old, new), new) == np.broadcast_to(array, old).reshape(new)).all()
