"""Random graphs: where a trace says that the padding reaches no output, nothing that it holds may change one."""

import numpy as np
import onnxruntime
import pytest

from tests.support import padded_models
from tuned.intake.padding.tracing import trace
from tuned.wire.intake import TracePadding

SHAPE = [2, 9]
TURN = "Transpose<perm = [0, 2, 1]>"
SCORES = f"k# = {TURN}(IN); g# = MatMul(OTHER, k#); "
ATTEND = "; p# = Softmax(s#); OUT = MatMul(p#, IN)"

# Each makes a tensor [batch, seq, 8] from two earlier ones.
STEPS = [
    "g# = MatMul(IN, w); OUT = Tanh(g#)",
    "OUT = Mul(IN, column)",
    "OUT = Add(IN, OTHER)",
    "OUT = Mul(IN, OTHER)",
    "OUT = Add(IN, bias)",
    "OUT = Where(is_on, IN, zero)",
    "OUT = Where(is_on, IN, OTHER)",
    "OUT = CumSum(IN, i1)",
    "OUT = LayerNormalization(IN, bias, bias)",
    "g# = ReduceSum(IN, a1); OUT = Add(OTHER, g#)",
    "g# = Mul(IN, column); e# = ReduceSum(g#, a1); OUT = Add(OTHER, e#)",
    "g# = ReduceMax(IN, a1); OUT = Sub(OTHER, g#)",
    "g# = Where(is_on, IN, fill); e# = ReduceMax(g#, a1); OUT = Max(OTHER, e#)",
    "g# = Gather<axis = 1>(IN, a0); OUT = Add(OTHER, g#)",
    "g# = Slice(IN, a0, back, a1); e# = Slice(OTHER, a0, a1, a1); OUT = Concat<axis = 1>(e#, g#)",
    "g# = Slice(IN, a1, end, a1); e# = Slice(OTHER, a0, a1, a1); OUT = Concat<axis = 1>(g#, e#)",
    "g# = Reshape(IN, flat); e# = Relu(g#); OUT = Reshape(e#, sizes)",
    f"g# = {TURN}(IN); OUT = Reshape(g#, sizes)",
    *(f"g# = {TURN}(IN); e# = Conv<pads = {pads}>(g#, taps); OUT = {TURN}(e#)" for pads in ([2, 0], [1, 1], [0, 2])),
    f"g# = {TURN}(IN); e# = Conv<pads = [3, 1], dilations = [2]>(g#, taps); OUT = {TURN}(e#)",
    f"g# = {TURN}(IN); e# = MaxPool<kernel_shape = [2], pads = [1, 0]>(g#); OUT = {TURN}(e#)",
    SCORES + "b# = Mul(off, lowest); s# = Add(g#, b#)" + ATTEND,
    SCORES + "s# = Where(is_later, never, g#)" + ATTEND,
    SCORES + "s# = Mul(g#, row)" + ATTEND,
    SCORES + 'OUT = Einsum<equation = "bij,bjd->bid">(g#, IN)',
    f"k# = {TURN}(IN); g# = MatMul(k#, OTHER); OUT = MatMul(OTHER, g#)",
]


def drawn(random):
    names = ["h"]
    lines = []
    for number in range(count := random.integers(2, 6)):
        step = random.choice(STEPS).replace("#", f"_{number}").replace("IN", names[-1])
        step = step.replace("OTHER", random.choice(names))
        names.append("y" if number == count - 1 else f"out{number}")
        lines.append(step.replace("OUT", names[-1]))
    return "; ".join(lines)


@pytest.mark.parametrize("count", [40, pytest.param(1000, marks=pytest.mark.full)])
def test_what_a_trace_calls_free_of_padding_is(tmp_path, count):
    random = np.random.default_rng(count)
    free = 0
    for _ in range(count):
        session = onnxruntime.InferenceSession(padded_models.saved(tmp_path / "model.onnx", body := drawn(random)))
        names = [each.name for each in session.get_inputs()]
        inputs = [{"name": e, "shape": SHAPE, "dtype": "int64", "axes": ["batch", "seq"], "pad": 0} for e in names]
        outputs = [{"name": "y", "axes": ["batch", "seq", None]}]
        if problem := trace(TracePadding(str(tmp_path), inputs, outputs, ["seq"], None))["dims"]["seq"]["problems"][
            "pads"
        ]:
            assert "may depend on the padding" in problem, body
            continue
        free += 1
        for length in range(1, SHAPE[1]):
            is_own = np.arange(SHAPE[1]) < length
            mask = random.integers(0, 2, SHAPE) * is_own
            mask[:, random.integers(length)] = 1
            ids = random.integers(0, 50, SHAPE)
            feeds = ({"ids": np.where(is_own, ids, pad), "mask": mask} for pad in (0, random.integers(0, 50, SHAPE)))
            first, second = (session.run(None, {name: feed[name] for name in names})[0][:, :length] for feed in feeds)
            np.testing.assert_allclose(first, second, 1e-5, 1e-5, err_msg=body)
    assert 0.15 < free / count < 0.85
