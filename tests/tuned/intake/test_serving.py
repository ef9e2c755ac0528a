"""What a submit finds out for the loader: names, axes, the bounds of indexes, and which sizes may be padded."""

import numpy as np
import pytest

from protocol import TunedeckError
from protocol.spec import ModelSpec, ShapeSpec, parse_input, parse_sizes, shapes_of
from tests.support import served
from tests.support.described import serving, ways
from tuned.wire.errors import Refusal
from tuned.wire.shapes import folder_of

TORCH_MODEL = """
import torch

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(4, 3)

    def forward(self, x, is_padding):
        y = self.linear(x)
        return {"each": y, "sums": [(y * ~is_padding[..., None]).sum(1)]}

def make():
    return Net()
"""


def test_an_index_is_bounded_by_its_table_and_a_computed_one_is_checked_by_the_model(tmp_path):
    found = serving(
        served.lookups(tmp_path / "m.onnx"), tmp_path, inputs={"ids": {"range": [0, 9]}, "offsets": {"range": [0, 3]}}
    )
    assert found["shapes"][0]["ranges"] == {"ids": [0, served.VOCABULARY], "rows": [0, 6]}
    error = "The operator Gather (output b) has an index that is not from -50 to 49. That comes from the inputs"
    assert found["shapes"][0]["checks"] == [{"error": f"{error} 'ids', 'offsets'.", "shape": [4]}]
    assert found["unchecked_indexes"] == []


def test_an_index_may_count_from_the_end_if_the_data_does(tmp_path):
    np.savez(data := tmp_path / "data.npz", rows=np.array([-1, 2]), ids=np.arange(4))
    found = serving(served.lookups(tmp_path / "m.onnx"), tmp_path, data=str(data))
    assert found["shapes"][0]["ranges"] == {"ids": [0, served.VOCABULARY], "rows": [-6, 6]}


@pytest.mark.parametrize("batch", [1, 4])
def test_a_batch_whose_rows_mix_is_neither_padded_nor_split(tmp_path, batch):
    found = serving(served.mixer(tmp_path / "m.onnx", axis=0), tmp_path, {"batch": batch, "seq": 6})
    assert ways(found) == {"batch": (False, False), "seq": (True, False)}
    assert (
        "batch is not split: the output y may depend on other rows, through ReduceMean" in found["dims"]["batch"]["why"]
    )


def test_the_data_is_cut_or_repeated_to_each_shape(tmp_path):
    np.savez(data := tmp_path / "data.npz", ids=np.arange(10)[None])
    serving(
        served.encoder(tmp_path / "m.onnx", 8),
        tmp_path,
        {"batch": 1, "seq": 4},
        {"batch": 2, "seq": 12},
        data=str(data),
    )
    first, second = (np.load(folder_of(tmp_path / "job", shape) / "inputs.npz")["arr_0"].tolist() for shape in (0, 1))
    assert (first, second) == ([[0, 1, 2, 3]], [[*range(10), 0, 1]] * 2)


@pytest.mark.parametrize("pad", [0, 1])
def test_a_torch_module_gets_names_from_the_job_and_may_need_its_own_padding(tmp_path, pad):
    (path := tmp_path / "net.py").write_text(TORCH_MODEL)
    inputs = {
        "x": {"shape": ["n", "seq", 4]},
        "is_padding": {"shape": ["n", "seq"], "dtype": "bool", "range": [0, 2], "pad": pad},
    }
    found = serving(path, tmp_path, {"n": 2, "seq": 4}, {"n": 2, "seq": 8}, function="make", inputs=inputs)
    assert [(each["name"], each["axes"]) for each in found["outputs"]] == [
        ("each", ["n", "seq", None]),
        ("sums.0", ["n", None]),
    ]
    assert ways(found) == {"n": (True, True), "seq": (bool(pad), False)}


def test_names_cannot_open_a_size_that_the_model_fixes(tmp_path):
    with pytest.raises(Refusal, match="Input x is batchxseqx8 in the model, so it cannot be axbxc"):
        serving(
            served.mixer(tmp_path / "m.onnx", 0),
            tmp_path,
            {"a": 1, "b": 1, "c": 8},
            inputs={"x": {"shape": list("abc")}},
        )


def test_shapes_are_combined_merged_and_limited():
    listed = [ShapeSpec(dims={"seq": 8}, frequency=6), ShapeSpec(dims={"seq": 4}), ShapeSpec(dims={"seq": 4})]
    found = shapes_of(ModelSpec(path="m", dims={"batch": parse_sizes("batch", " 1, 2,1")}, shapes=listed))
    assert [(*each.dims.values(), each.frequency) for each in found] == [
        (8, 1, 0.375),
        (8, 2, 0.375),
        (4, 1, 0.125),
        (4, 2, 0.125),
    ]
    assert parse_input("x", "max_len, 3:int64").shape == ["max_len", 3]
    with pytest.raises(TunedeckError, match="makes 1000000000 shapes"):
        shapes_of(ModelSpec(path="m", dims={name: list(range(1, 1001)) for name in "abc"}))
    with pytest.raises(TunedeckError, match="Only some of the model's shapes give batch"):
        shapes_of(ModelSpec(path="m", shapes=[*listed, ShapeSpec(dims={"seq": 1, "batch": 1})]))
    for text in ("1,", "-1", "1,x", ""):
        with pytest.raises(TunedeckError, match="is not a size"):
            parse_sizes("batch", text)
