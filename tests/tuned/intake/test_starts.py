"""Starting an ONNX model at tensors inside it, and the cut that a refusal suggests."""

import shlex

import numpy as np
import onnx
import onnx.parser
import pytest

from tests.support import front_door
from tui.cli.submit import batch_from
from tui.cli.suggestions import with_command
from tuned.wire.errors import Refusal
from tuned.worker.measure import references

# As a voice does: each token lasts as long as the data says, noise is added, and most of the work comes after.
VOICE = """
voice (int64[batch, tokens] ids, int64[batch] lengths) => (float[batch, 4, time] sound) {
    embedded = Gather(table, ids)
    encoded = Transpose<perm = [0, 2, 1]>(embedded)
    longest = ReduceMax<keepdims = 1>(lengths)
    two = Constant<value_ints = [1, 1]>()
    repeats = Concat<axis = 0>(two, longest)
    frames = Tile(encoded, repeats)
    size = Shape(frames)
    zeros = ConstantOfShape(size)
    noise = RandomNormalLike(zeros)
    level = Sigmoid(frames)
    scaled = Mul(noise, level)
    latent = Add(frames, scaled)
    gate = ReduceMax<axes = [1]>(level)
    hidden = Conv<pads = [1, 1]>(latent, first)
    gated = Mul(hidden, gate)
    sound = Conv<pads = [1, 1]>(gated, second)
}"""
VOICE_WEIGHTS = {"table": (50, 8), "first": (32, 8, 3), "second": (4, 32, 3)}
BETWEEN = """
between (float[3, 4, 4] x) => (float y) {
    a = Det(x)
    b = MatMul(a, first)
    c = Relu(b)
    d = MatMul(c, second)
    square = Constant<value_ints = [4, 4]>()
    e = Reshape(d, square)
    y = Det(e)
}"""
UNKNOWN = """
unknown (float[batch, 8] x) => (float[batch, 4] y) <float[batch, 8] a> {
    a = own.Mystery(x)
    y = MatMul(a, first)
}"""
HALVES = """
halves (float[rows, 8] x) => (float[rows, 4] y) {
    a = Exp(x)
    left, right = Split<axis = 1>(a)
    y = Sub(left, right)
}"""


def saved(folder, text, **weights):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17, "own": 1]> {text}')
    random = np.random.default_rng(0)
    for name, shape in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(random.normal(size=shape).astype("float32"), name))
    onnx.save(model, path := folder / "model.onnx")
    return path


def taken_in(path, name, **changes):
    described = front_door.take_in(path, path.parent / name, "metaschedule", **changes)
    shapes = {each["name"]: each["shape"] for each in described["inputs"]}
    return shapes, dict(zip(shapes, references.timing_inputs(path.parent / name), strict=True)), described


def refused(path, **changes):
    with pytest.raises(Refusal) as raised:
        front_door.take_in(path, path.parent / f"refused-{len(list(path.parent.iterdir()))}", "metaschedule", **changes)
    return raised.value


def refusal(path, **changes):
    return str(refused(path, **changes))


def test_starts_become_inputs_with_open_sizes_and_the_values_that_the_front_gives(tmp_path):
    path = saved(tmp_path, VOICE, **VOICE_WEIGHTS)
    starts = ["latent", "gate"]
    assert "--dim batch=1 --dim length=SIZE" in refusal(path, starts=starts)
    dims = {"batch": 2, "length": 5000, "tokens": 7}  # the last is only the front's
    shapes, values, described = taken_in(path, "rest", starts=starts, dims=dims)
    assert shapes == {"latent": [2, 8, 5000], "gate": [2, 1, 5000]}
    assert described["outputs"][0]["shape"] == [2, 4, 5000]
    assert described["weight_bytes"] == 4 * (32 * 8 * 3 + 4 * 32 * 3)
    assert values["gate"].min() > 0 and values["gate"].max() < 1 and np.unique(values["gate"]).size > 5


def test_the_users_data_goes_through_the_front(tmp_path):
    path = saved(tmp_path, HALVES)
    np.savez(data := tmp_path / "data.npz", x=(x := np.arange(24, dtype="float32").reshape(3, 8) / 10))
    shapes, values, _ = taken_in(path, "rest", starts=["a"], dims={"rows": 3}, data=str(data))
    assert shapes == {"a": [3, 8]}
    np.testing.assert_allclose(values["a"], np.exp(x), rtol=1e-6)


def test_a_node_stays_for_its_other_output(tmp_path):
    shapes, values, _ = taken_in(saved(tmp_path, HALVES), "rest", starts=["left"], dims={"rows": 3})
    assert shapes == {"x": [3, 8], "left": [3, 4]}
    (output,) = references.load(tmp_path / "rest")[0].outputs
    np.testing.assert_allclose(output, values["left"] - np.exp(values["x"][:, 4:]), rtol=1e-5, atol=1e-6)


def test_bad_starts_are_refused(tmp_path):
    path = saved(tmp_path, HALVES)
    assert "no tensor called 'lef', so it cannot start there. Did you mean 'left'?" in refusal(path, starts=["lef"])
    assert "No output depends on left" in refusal(path, starts=["left"], outputs=["a"])
    assert "left has 2 axes, not 1" in refusal(path, starts=["left"], inputs={"left": {"shape": [4]}})
    assert "is for ONNX models" in refusal(tmp_path / "model.pt", starts=["a"])


@pytest.mark.parametrize(
    ("text", "weights", "dims", "flags"),
    [
        (VOICE, VOICE_WEIGHTS, {}, "--start frames --start noise --dim batch=1 --dim length=1..2000"),
        (VOICE, VOICE_WEIGHTS, {"batch": 2, "tokens": 9}, "--start frames --start noise --dim length=1..2000"),
        (BETWEEN, {"first": (3, 64), "second": (64, 16)}, {}, "--start a --output e"),
        (UNKNOWN, {"first": (8, 4)}, {"batch": 3}, "--start a"),
    ],
    ids=["voice", "voice with sizes", "between", "unknown"],
)
def test_a_refusal_suggests_the_cut_that_keeps_most_and_that_cut_works(tmp_path, text, weights, dims, flags):
    path = saved(tmp_path, text, **weights)
    error = refused(path, dims=dims)
    assert str(error).endswith(f"of its arithmetic, add {flags}")
    given = ["submit", str(path), *(f"--dim={name}={size}" for name, size in dims.items())]
    model = batch_from(shlex.split(with_command(str(error), error.flags, given).splitlines()[-1])[2:]).specs[0].model
    sizes = {name: 3 if isinstance(size, str) else size for name, size in model.dims.items()}
    _, _, described = taken_in(path, "cut", starts=model.starts, outputs=model.outputs, dims=sizes)
    assert (tmp_path / "cut" / "normal.onnx").exists() and not described["blind_spot"]
    assert ("values are made up" in str(described["notes"])) == (text == UNKNOWN)


def test_a_suggestion_replaces_the_users_own_cut(deck, tmp_path):
    path = saved(tmp_path, BETWEEN, first=(3, 64), second=(64, 16))
    path.rename(tmp_path / "my model.onnx")
    message = deck.cli("submit", "my model.onnx", "--start", "b", "--trials=4", status=1, cwd=tmp_path).stderr.rstrip()
    assert message.endswith("The whole command is:\n  tunedeck submit 'my model.onnx' --trials=4 --start b --output e")
