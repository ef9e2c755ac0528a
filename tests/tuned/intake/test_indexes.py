"""Each element of an input is held to the tables that it indexes, and to no other."""

import itertools

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest

from tests.support.described import serving, ways
from tuned.worker.measure import references
from tuned.worker.serving.requests import Requests

CONSTANTS = {"i0": 0, "i1": 1, "i2": 2, "a0": [0], "a1": [1], "a2": [2], "a3": [3], "parts": [1, 2]}
CONSTANTS |= {"offsets": [0, 30, 990], "shift": 500, "flat": [-1], "back": [-1], "far": [-9]}
TABLES = {"small": (3, 2), "large": (1000, 2), "grid": (3, 40, 1000)}
SMALL, LARGE = [0, 3], [0, 1000]
LOOK_UP = "; y = Gather(small, a); z = Gather(large, b)"

# Each with the type of its input, and the range of each of that one's columns.
MODELS = {
    "gathers": ("a = Gather<axis = 1>(x, i0); b = Gather<axis = 1>(x, i1)" + LOOK_UP, "int64", [SMALL, LARGE, None]),
    "slices": ("a = Slice(x, a2, a3, a1); b = Slice(x, a0, a2, a1)" + LOOK_UP, "int32", [LARGE, LARGE, SMALL]),
    "split": ("a, b = Split<axis = 1>(x, parts)" + LOOK_UP, "int64", [SMALL, LARGE, LARGE]),
    "sequence": (
        "s = SplitToSequence<axis = 1>(x); a = SequenceAt(s, i2); b = SequenceAt(s, i0)" + LOOK_UP,
        "int64",
        [LARGE, None, SMALL],
    ),
    "turned_and_flipped": (
        "t = Transpose(x); f = Slice(t, back, far, a0, back); a = Gather(f, i0); b = Reshape(x, flat)" + LOOK_UP,
        "int64",
        [LARGE, LARGE, SMALL],
    ),
    "offsets": (
        "e = Add(x, offsets); y = Gather(large, e); z = Identity(y)",
        "int64",
        [LARGE, [-30, 970], [-990, 10]],
    ),
    "counted_from_500": (
        "e = Gather<axis = 1>(x, i1); a = Sub(e, shift); b = Identity(x)" + LOOK_UP,
        "int64",
        [LARGE, [500, 503], LARGE],
    ),
    "among_floats": (
        "w = Cast<to = 7>(x); a = Gather<axis = 1>(w, i0); b = Gather<axis = 1>(w, i2)" + LOOK_UP,
        "float",
        [SMALL, None, LARGE],
    ),
    "coordinates": ("y = GatherND(grid, x); z = Identity(y)", "int64", [SMALL, [0, 40], LARGE]),
}


def saved(path, body, dtype):
    text = f"g ({dtype}[batch, 3] x) => (y, z) {{ {body.replace(';', chr(10))} }}"
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 17]> {text}')
    random = np.random.default_rng(0)
    arrays = {name: np.int64(value) for name, value in CONSTANTS.items()}
    arrays |= {name: random.random(shape, "float32") for name, shape in TABLES.items()}
    used = {name for node in model.graph.node for name in node.input}
    model.graph.initializer.extend(onnx.numpy_helper.from_array(np.asarray(arrays[k]), k) for k in arrays if k in used)
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("name", MODELS)
def test_each_column_is_held_to_its_own_table(tmp_path, name):
    body, dtype, ranges = MODELS[name]
    found = serving(model := saved(tmp_path / "m.onnx", body, dtype), tmp_path, {"batch": 4})
    assert found["shapes"][0]["element_ranges"] == {"x": {"shape": [1, 3], "ranges": ranges}}
    assert found["shapes"][0]["checks"] == [] and found["shapes"][0]["ranges"] == {}

    session = onnxruntime.InferenceSession(model)
    requests = Requests(found, lambda _, arrays: session.run(None, {"x": arrays[0]}))
    generated = [each.inputs[0] for each in references.load(tmp_path / "job")]
    assert len(generated) > 1 and np.max(generated) > 100
    for x in generated:
        requests.answer({"x": x})
    for column, (end, step) in itertools.product(range(3), ((0, -1), (1, 1))):
        x = generated[0].copy()
        x[2, column] = ranges[column][end] - end if ranges[column] else step * 5000
        np.testing.assert_array_equal(requests.answer({"x": x})["y"], session.run(None, {"x": x})[0])
        if ranges[column]:
            x[2, column] += step
            with pytest.raises(ValueError, match=rf"'x' at \[2, {column}\] is an index, and must be from"):
                requests.answer({"x": x})


def test_the_jobs_own_data_is_served_in_any_batch(tmp_path):
    np.savez(data := tmp_path / "data.npz", x=np.float32([[2, -1.5, 1], [0, 0.5, 2], [1, -2.5, 0], [2, -1, 999]]))
    model = saved(tmp_path / "m.onnx", *MODELS["among_floats"][:2])
    assert ways(serving(model, tmp_path, {"batch": 4}, data=str(data))) == {"batch": (True, True)}


def test_a_column_that_the_request_chooses_is_checked_by_the_model_and_leaves_the_others_free(tmp_path):
    body = "f = Reshape(x, flat); k = ArgMax<keepdims = 0>(f); a = Gather(f, k); b = Identity(x)" + LOOK_UP
    found = serving(saved(tmp_path / "m.onnx", body, "int64"), tmp_path, {"batch": 2})
    assert found["shapes"][0]["ranges"] == {"x": LARGE}
    assert ["Gather (output y)" in each["error"] for each in found["shapes"][0]["checks"]] == [True]


@pytest.mark.full
def test_a_torch_modules_columns_get_valid_values(tmp_path):
    (path := tmp_path / "net.py").write_text(
        "import torch\n"
        "class Net(torch.nn.Module):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        self.tables = torch.nn.ModuleList(torch.nn.Embedding(size, 2) for size in (3, 1000))\n"
        "    def forward(self, x):\n"
        "        return sum(table(column) for table, column in zip(self.tables, x.unbind(1)))\n"
        "def make():\n"
        "    return Net()\n"
    )
    found = serving(path, tmp_path, function="make", inputs={"x": {"shape": [8, 2], "dtype": "int64"}})
    assert found["shapes"][0]["element_ranges"] == {"x": {"shape": [1, 2], "ranges": [SMALL, LARGE]}}
    assert references.timing_inputs(tmp_path / "job")[0][:, 1].max() > 100
