import numpy as np
import pytest

from tests.support import models
from tests.support.deck import ENGINES
from tests.support.models import FLOAT, node
from tuned.worker.graph.naming import label

NCHW, NHWC = [[1, 64, 56, 56], [128, 64, 3, 3], [1, 128, 28, 28]], [[1, 56, 56, 64], [3, 3, 64, 128], [1, 28, 28, 128]]


@pytest.mark.parametrize(
    ("name", "shapes", "computation", "expected"),
    [
        ("conv2d_NCHWc.x86", NCHW, "data[n, ((oh*2) + kh)]", "conv2d 64→128 3x3/2 @28x28"),
        ("fused_conv2d3_add2_relu1", NCHW, "pad[v_yy * 2 + v_ry]", "conv2d 64→128 3x3/2 @28x28 +add+relu"),
        ("fused_nn_conv2d_add_nn_relu_4", NHWC, "pad[nn, (yy + ry)]", "conv2d 64→128 3x3 @28x28 +add+relu"),
        ("fused_conv2d_subtract_divide_multiply_add_relu", NCHW, "", "conv2d 64→128 3x3 @28x28 +norm+relu"),
        ("dense_pack.x86", [[1, 512], [1000, 512], [1, 1000]], "", "dense 512→1000"),
        ("fused_nn_batch_matmul_1", [[12, 128, 32], [12, 128, 32], [12, 128, 128]], "", "batch_matmul 32→128 @12x128"),
        ("max_pool2d1", [[1, 64, 112, 112], [1, 64, 56, 56]], "", "max_pool2d 1x64x112x112"),
        ("fused_reshape2_power_mean", [[4, 8], [4, 1]], "", "power+mean 4x1"),
        ("odd", [], "", "odd"),
    ],
)
def test_a_label_says_what_the_task_computes(name, shapes, computation, expected):
    assert label(name, shapes, computation, channels_last=shapes == NHWC) == expected


@pytest.mark.full
@pytest.mark.parametrize("recipe", ["default", "stock"])
@pytest.mark.parametrize("engine", ENGINES)
def test_a_residual_is_not_taken_for_an_operand(shared_deck, tmp_path, engine, recipe):
    nodes = [
        node("Conv", ["x", "widen"], ["wide"], pads=[1] * 4),
        node("Conv", ["wide", "narrow"], ["narrowed"]),
        node("Add", ["x", "narrowed"], ["sum"]),
        node("Reshape", ["sum", "rows"], ["flat"]),
        node("MatMul", ["flat", "w"], ["product"]),
        node("Add", ["other", "product"], ["y"]),
    ]
    weights = {"widen": (144, 24, 3, 3), "narrow": (24, 144, 1, 1), "rows": np.array([24, 196]), "w": (196, 40)}
    model = models.save(
        tmp_path / "m.onnx", nodes, {"x": (FLOAT, [1, 24, 14, 14]), "other": (FLOAT, [24, 40])}, **weights
    )
    job = shared_deck.submit(model, engine=engine, recipe=recipe, paused=True)
    labels = "\n".join(task.label for task in shared_deck.when(job, lambda found: found.tasks).tasks)
    for expected in ("conv2d 24→144 3x3 @14x14", "conv2d 144→24 1x1 @14x14", " 196→40 @24"):
        assert expected in labels
