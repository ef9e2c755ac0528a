"""An export for stock TVM 0.19 has each layer in Relay's own operators, also those for which no engine competes."""

import numpy as np
import onnx
import onnxruntime

from tests.support import random_builds
from tests.support.models import FLOAT, node, save

DRAW = np.random.default_rng(0)
BLOCKS = {"domain": "com.microsoft", "K": 256, "N": 128, "bits": 4, "block_size": 32}
# By name: the input's shape, the nodes, and the weights.
MODELS = {
    "3-D": (
        [2, 8, 5, 4, 6],
        [node("Conv", ["x", "w"], ["y"], pads=[2, 1, 0, 1, 1, 1], strides=[2, 1, 1], group=2)],
        {"w": (16, 4, 3, 3, 2)},
    ),
    "resizing": (
        [2, 16, 4, 3],
        [node("Conv", ["x", "w"], ["h"]), node("Resize", ["h", "", "scales"], ["y"], mode="linear")],
        {"w": (16, 16, 1, 1), "scales": np.array([1, 1, 2, 3], "float32")},
    ),
    "4-bit": (
        [5, 256],
        [node("MatMulNBits", ["x", "w", "scales", "zeros"], ["y"], **BLOCKS)],
        {
            "w": DRAW.integers(0, 256, (128, 8, 16), "uint8"),
            "scales": DRAW.uniform(-0.02, 0.02, 128 * 8).astype("float32"),
            "zeros": DRAW.integers(0, 256, 128 * 4, "uint8"),
        },
    ),
}


def test_volumes_resizings_and_weights_in_blocks_are_spelt_right(tmp_path):
    cases = []
    for seed, (shape, nodes, weights) in enumerate(MODELS.values()):
        model = onnx.load(save(tmp_path / f"{seed}.onnx", nodes, {"x": (FLOAT, shape)}, **weights))
        model.opset_import.add(domain="com.microsoft", version=1)
        cases.append((seed, model, [{"x": DRAW.standard_normal(shape, "float32")}]))
    reports = random_builds.answers("ansor-layers", cases, {"SPELL_ALL": "1"})
    for name, (_, model, [feed]), report in zip(MODELS, cases, reports, strict=True):
        assert "spelt" in report.get("methods", []), (name, report)
        [expected] = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feed)
        np.testing.assert_allclose(report["outputs"][0][0], expected, atol=1e-4, rtol=1e-4, err_msg=name)
