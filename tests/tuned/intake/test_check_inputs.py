"""What the intake stores lets a right implementation pass, and catches a wrong one. numpy stands in for the builds."""

import itertools

import numpy as np
import onnx
import pytest
from onnx import helper

from tests.support import models
from tests.support.models import FLOAT, INT64, node
from tuned.intake.main import Intake
from tuned.intake.onnx_float64 import InFloat64
from tuned.wire.intake import Load
from tuned.worker.measure import references
from tuned.worker.measure.compare import TOLERANCE, mismatch

pytestmark = pytest.mark.filterwarnings("ignore")
X = {"x": (FLOAT, [8, 64])}
f32 = np.float32


def taken_in(model, **changes):
    """The model's description, and its ordinary and hostile references."""
    (folder := model.parent / "job").mkdir()
    order = {"function": None, "inputs": {}, "outputs": [], "data": None, "setup": None, "threads": 1}
    order |= {"operators": [each.name for each in onnx.defs.get_all_schemas()], "imports_torch": False}
    described = Intake().load(Load(path=model, folder=folder, engine="ansor", in_runtime=False, **order | changes))
    return described, [*references.load(folder), *references.hostile(folder)]


def caught_by(known, build, tolerance=None):
    """The kinds of input on which the function is found wrong."""
    faults = (each for each in known if each.mismatch([np.asarray(build(*each.inputs))], tolerance))
    return {each.hostility or "ordinary" for each in faults}


def weights(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(f32)


def product_backwards(x, w):
    """Another order of the sum, in float32."""
    return (x[..., ::-1, None] * w[::-1]).cumsum(-2, dtype=f32)[..., -1, :]


@pytest.mark.parametrize("tolerance", [None, 1e-3])
def test_a_sensitive_model_is_allowed_its_own_error_unless_the_job_has_a_tolerance(tmp_path, tolerance):
    w = weights(64, 64)
    nodes = [node("MatMul", ["x", "w"], ["h"]), node("Mul", ["h", "gain"], ["a"]), node("Sin", ["a"], ["y"])]
    _, known = taken_in(models.save(tmp_path / "m.onnx", nodes, X, w=w, gain=np.array(300, f32)), tolerance=tolerance)
    right = caught_by(known, lambda x: np.sin(product_backwards(x, w) * f32(300)), tolerance)
    assert right == ({"ordinary"} if tolerance else set())
    assert "ordinary" in caught_by(known, lambda x: np.sin(product_backwards(x, w) * f32(300.01)), tolerance)


def test_a_model_that_rounding_decides_cannot_be_verified(tmp_path):
    nodes = [node("MatMul", ["x", "w"], ["h"]), node("Sin", ["h"], ["y"])]
    described, _ = taken_in(models.save(tmp_path / "m.onnx", nodes, X, w=weights(64, 64) * f32(1e7)))
    assert described["blind_spot"] == "rounding alone decides every output"


def test_a_well_conditioned_model_is_allowed_next_to_nothing(tmp_path):
    w = weights(64, 64)
    _, known = taken_in(models.save(tmp_path / "m.onnx", [node("MatMul", ["x", "w"], ["y"])], X, w=w))
    assert caught_by(known, lambda x: product_backwards(x, w)) == set()
    assert {"ordinary", "whole numbers", "a large offset"} <= caught_by(known, lambda x: x @ w * f32(1.003))


def test_a_deep_quantized_model_is_allowed_its_steps_and_no_more(tmp_path):
    w, step, nodes = weights(256, 256) / 16, f32(0.03), []
    names = ["x", *map(str, range(11)), "y"]
    for given, made in itertools.pairwise(names):
        nodes += [
            node("QuantizeLinear", [given, "step", "zero"], [f"{made}q"]),
            node("DequantizeLinear", [f"{made}q", "step", "zero"], [f"{made}d"]),
            node("MatMul", [f"{made}d", "w"], [made]),
        ]
    constants = {"w": w, "step": np.array(step), "zero": np.array(128, "uint8")}
    _, known = taken_in(models.save(tmp_path / "m.onnx", nodes, {"x": (FLOAT, [128, 256])}, **constants))

    last_bits = 1 + 5e-7 * weights(128, 256)

    def build(x, rounded=np.rint):
        for _ in names[1:]:
            x = (np.clip(rounded(x / step), -128, 127) * step) @ w * last_bits
        return x

    assert any(mismatch([build(*each.inputs)], each.outputs, TOLERANCE["float16"]) for each in known[:2])
    assert caught_by(known, build, TOLERANCE["float16"]) == set()
    assert "ordinary" in caught_by(known, lambda x: build(x, np.trunc), TOLERANCE["float16"])


def normalized(x, variance):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(variance + f32(1e-5))


def softmax(x):
    return (powers := np.exp(x - x.max(-1, keepdims=True))) / powers.sum(-1, keepdims=True)


# The nodes, a right implementation, a wrong one, and the only inputs that show it.
TRAPS = {
    "reciprocal": (
        [node("Div", ["x", "c"], ["d"]), node("Floor", ["d"], ["f"]), node("Add", ["f", "x"], ["y"])],
        lambda x: np.floor(x / f32(41)) + x,
        lambda x: np.floor(x * (1 / f32(41))) + x,
        {"whole numbers"},
    ),
    "lost NaN": ([node("Relu", ["x"], ["y"])], lambda x: np.maximum(x, 0), lambda x: np.fmax(x, 0), {"NaN"}),
    "variance from squares": (
        [node("LayerNormalization", ["x", "ones"], ["y"])],
        lambda x: normalized(x, x.var(-1, keepdims=True)),
        lambda x: normalized(x, (x * x).mean(-1, keepdims=True) - x.mean(-1, keepdims=True) ** 2),
        {"a large offset"},
    ),
    "zero over zero": (
        [node("LpNormalization", ["x"], ["y"])],
        lambda x: np.where(x == 0, 0, x / np.linalg.norm(x, axis=-1, keepdims=True)),
        lambda x: x / np.linalg.norm(x, axis=-1, keepdims=True),
        {"a blank frame"},
    ),
    "no index in a row of -inf": (
        [node("ArgMax", ["x"], ["i"], axis=1, keepdims=0), node("Cast", ["i"], ["y"], to=FLOAT)],
        lambda x: x.argmax(1).astype(f32),
        lambda x: np.where(x.max(1) == -np.inf, -1, x.argmax(1)).astype(f32),
        {"infinities"},
    ),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_hostile_inputs_catch_what_ordinary_ones_miss(tmp_path, trap):
    nodes, right, wrong, telling = TRAPS[trap]
    _, known = taken_in(models.save(tmp_path / "m.onnx", nodes, X, c=np.array(41, f32), ones=np.ones(64, f32)))
    assert (caught_by(known, right), caught_by(known, wrong)) == (set(), telling)


def test_a_tie_that_rounding_breaks_and_nan_that_spreads_are_not_judged(tmp_path):
    nodes = [
        node("Conv", ["x", "w", "b"], ["c"]),
        node("Flatten", ["c"], ["f"], axis=2),
        node("ArgMax", ["f"], ["y"], axis=1),
    ]
    w, b = weights(4, 3, 3, 3), weights(4)
    model = models.save(tmp_path / "m.onnx", nodes, {"x": (FLOAT, [1, 3, 12, 12])}, (INT64, None), w=w, b=b)
    _, known = taken_in(model)

    def peaks(x, error=1e-6):
        windows = np.lib.stride_tricks.sliding_window_view(x[0], (3, 3), (1, 2))
        heat = np.einsum("chwij,ocij->ohw", windows, w).reshape(4, -1) + b[:, None]
        heat[:, 7] += 0 * x.sum()
        return (heat * (1 + error * weights(4, 100))).argmax(1)[:, None]

    (blank,) = [each for each in known if each.hostility == "a blank frame"]
    assert mismatch([peaks(*blank.inputs)], blank.outputs)
    assert caught_by(known, peaks) == set()
    assert "ordinary" in caught_by(known, lambda x: peaks(x, error=1))


def test_nan_that_only_onnx_runtime_makes_is_not_asked_for(tmp_path):
    nodes = [node("LRN", ["x"], ["y"], size=1, alpha=1.0, beta=0.5)]
    _, known = taken_in(models.save(tmp_path / "m.onnx", nodes, {"x": (FLOAT, [1, 6, 3, 3])}))
    assert caught_by(known, lambda x: x / np.sqrt(1 + x * x)) == set()


ATTENTION = """
import torch

class Net(torch.nn.Module):
    def forward(self, x, mask):
        seen = (torch.ones(9, 9).tril() > 0) & (mask[:, None, None] > 0)
        return torch.nn.functional.scaled_dot_product_attention(x, x, x, seen, scale=1.0)

def make():
    return Net(), (torch.randn(2, 1, 9, 4), torch.ones(2, 9, dtype=torch.int64))
"""


def test_masked_rows_are_tried_and_may_not_be_nan_where_torch_is_finite(tmp_path):
    (model := tmp_path / "m.py").write_text(ATTENTION)
    _, known = taken_in(model, function="make")

    def attention(x, mask, empty_row=0.0):
        seen = np.tri(9, dtype=bool) & (mask[:, None, None] > 0)
        shares = softmax(x @ x.swapaxes(2, 3) + np.where(seen, f32(0), -np.inf))
        return np.where(seen.any(-1, keepdims=True), shares, f32(empty_row)) @ x

    assert all(each.exact for each in known)
    assert caught_by(known, attention) == set()
    assert caught_by(known, lambda x, mask: attention(x, mask, np.nan)) == {"left padding", "a masked row"}


CANCELS = """
import torch

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = torch.nn.Conv1d(1, 1, 1)
        torch.nn.init.ones_(self.conv.weight), torch.nn.init.constant_(self.conv.bias, 4096)

    def forward(self, x):
        return self.conv(x).float() - 4096

def make():
    return {}, (torch.randn(1, 1, 50),)
"""


@pytest.mark.parametrize("module", ["Net()", "torch.jit.script(Net())"])
def test_torch_runs_in_float64_and_its_module_stays_as_it_was(tmp_path, module):
    (model := tmp_path / "m.py").write_text(CANCELS.format(module))
    _, known = taken_in(model, function="make")
    (x,), (own,), (exact,) = known[0].inputs, known[0].outputs, known[0].exact
    np.testing.assert_allclose(exact, x, atol=1e-9)
    assert np.abs(own - x).max() > 1e-5
    assert {each.outputs[0].dtype.name for each in known} == {"float32"}


def test_an_onnx_file_runs_in_float64_through_convolutions_and_branches(tmp_path):
    def branch(operator):
        made = [node("Conv", ["x", "w", "far"], [f"{operator}0"]), node(operator, [f"{operator}0", "far"], [operator])]
        return helper.make_graph(made, operator, [], [helper.make_empty_tensor_value_info(operator)])

    nodes = [node("If", ["back"], ["y"], then_branch=branch("Sub"), else_branch=branch("Add"))]
    inputs = {"x": (FLOAT, [1, 1, 50]), "back": (onnx.TensorProto.BOOL, [])}
    model = models.save(tmp_path / "m.onnx", nodes, inputs, w=np.ones((1, 1, 1), f32), far=np.array([4096], f32))
    run, x = InFloat64(model, list(inputs), [], 1), weights(1, 1, 50)
    np.testing.assert_allclose(run([x, np.array(True)])[0], x, atol=1e-9)
    np.testing.assert_allclose(run([x, np.array(False)])[0], x.astype("float64") + 8192, atol=1e-9)


@pytest.mark.parametrize(
    ("sizes", "window", "how"),
    [
        ((9, 8), (3, 2), {"pads": [1, 0, 2, 1], "strides": [2, 1], "dilations": [1, 3], "group": 2}),
        ((10, 7), (4, 3), {"auto_pad": "SAME_UPPER", "strides": [3, 2]}),
        ((11,), (4,), {"auto_pad": "SAME_LOWER", "group": 4}),
        ((5, 4, 6), (2, 2, 3), {"auto_pad": "VALID"}),
    ],
)
def test_a_convolution_in_float64_is_onnx_runtime_s(tmp_path, sizes, window, how):
    w = weights(8, 4 // how.get("group", 1), *window)
    nodes = [node("Conv", ["x", "w", "b"], ["y"], **how)]
    _, known = taken_in(models.save(tmp_path / "m.onnx", nodes, {"x": (FLOAT, [2, 4, *sizes])}, w=w, b=(8,)))
    np.testing.assert_allclose(known[0].exact[0], known[0].outputs[0], atol=1e-4)


def test_a_fill_that_swallows_the_scores_only_in_float32_excuses_nothing(tmp_path):
    nodes = [
        node("Add", ["x", "fill"], ["s"]),
        node("Softmax", ["s"], ["p"]),
        node("Mul", ["p", "x"], ["y"]),
    ]
    _, known = taken_in(models.save(tmp_path / "m.onnx", nodes, X, fill=np.array(-1e9, f32)))
    assert "ordinary" not in caught_by(known, lambda x: x / 64)
    assert "ordinary" in caught_by(known, lambda x: x / 63)


def test_inputs_that_decide_positions_or_have_a_range_keep_valid_values(tmp_path):
    nodes = [node("GridSample", ["x", "grid"], ["s"]), node("Mul", ["s", "gain"], ["y"])]
    inputs = {"x": (FLOAT, [1, 1, 4, 4]), "grid": (FLOAT, [1, 3, 3, 2]), "gain": (FLOAT, [3, 3])}
    described, known = taken_in(models.save(tmp_path / "m.onnx", nodes, inputs), inputs={"gain": {"range": [2, 5]}})
    assert described["hostile_inputs"] == ["NaN", "whole numbers", "a large offset", "a blank frame", "infinities"]
    assert all(
        np.isfinite(each.inputs[1]).all() and 2 <= each.inputs[2].min() <= each.inputs[2].max() < 5 for each in known
    )


def test_a_resizing_need_not_read_a_neighbour_of_weight_zero(tmp_path):
    settings = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
    nodes = [node("Resize", ["x", "", "", "sizes"], ["y"], **settings)]
    model = models.save(tmp_path / "m.onnx", nodes, {"x": (FLOAT, [1, 1, 2, 4])}, sizes=np.array([1, 1, 1, 2]))
    _, known = taken_in(model)
    assert caught_by(known, lambda x: x[..., :1, ::3]) == set()
    assert {"ordinary", "whole numbers"} <= caught_by(known, lambda x: x[..., :1, ::2])
