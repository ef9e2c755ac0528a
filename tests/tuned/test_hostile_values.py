"""Builds keep their model's meaning on values that no check would draw, under every engine."""

import math
from collections import Counter

import numpy as np
import pytest
from onnx import helper, numpy_helper

from tests.support import random_builds

WAYS = list(random_builds.WAYS)
RANDOM = np.random.default_rng(0)
WHOLE = np.arange(4096, dtype="float32")
LINE = np.float32([*np.linspace(-12, 12, 4001), -1e4, 1e4, -np.inf, np.inf, np.nan])
EXPONENTS = np.float32([*np.linspace(-110, 90, 4001), 88.72, 88.73, -np.inf, np.inf, np.nan])
HOLES = np.float32([[np.nan] * 9, [1, 2, np.nan, 4, 5, 6, 7, 8, 9], [-np.inf] * 9, range(9)])
PRESSURE = np.float32(1013 + RANDOM.standard_normal((1, 2, 256, 256)))
BLANK = np.float32(RANDOM.uniform(1, 2000, (1, 16, 1, 1)) * np.ones((41, 53)))
HALVES = np.float16(RANDOM.uniform(0.5, 1, (2, 8192)))


def wide(x):
    return x.astype("float64")


def standard(x, axes):
    centred = wide(x) - wide(x).mean(axes, keepdims=True)
    return centred / np.sqrt(np.square(centred).mean(axes, keepdims=True) + 1e-5)


def gains(count):
    return np.ones(count, "float32"), np.zeros(count, "float32")


# By name: the input, a chain of operators with their constants and attributes, the answer, and its two tolerances.
with np.errstate(all="ignore"):
    CASES = {
        "floor": (WHOLE, [("Div", np.float32(41)), ("Floor",)], WHOLE // 41, 0, 0),
        "ceil": (WHOLE, [("Div", np.float32(60)), ("Ceil",)], -(-WHOLE // 60), 0, 0),
        "mean": (WHOLE[:, None] * np.ones(41, "float32"), [("ReduceMean", [1], {"keepdims": 0})], WHOLE, 0, 0),
        "window": (
            WHOLE.reshape(1, -1, 1, 1) * np.ones((1, 41), "float32"),
            [("AveragePool", {"kernel_shape": [1, 41]})],
            WHOLE,
            0,
            0,
        ),
        "rounding": (LINE, [("Add", np.float32(1.5 * 2**23)), ("Add", np.float32(-1.5 * 2**23))], LINE.round(), 0, 0),
        "times zero": (LINE, [("Mul", np.float32(0))], LINE * 0, 0, 0),
        "relu": (LINE, [("Relu",)], np.maximum(LINE, 0), 0, 0),
        "clip": (LINE, [("Clip", np.float32(0), np.float32(6))], LINE.clip(0, 6), 0, 0),
        "not less": (LINE, [("Less", np.float32(1)), ("Not",), ("Cast", {"to": 1})], ~(LINE < 1), 0, 0),
        "row maxima": (HOLES, [("ReduceMax", [1])], HOLES.max(1), 0, 0),
        "pool": (
            HOLES.reshape(1, 4, 3, 3),
            [("MaxPool", {"kernel_shape": [3, 3], "pads": [1] * 4, "strides": [3, 3]})],
            HOLES.reshape(4, 3, 3)[:, :2, :2].max((1, 2)),
            0,
            0,
        ),
        "places": (HOLES, [("ArgMax", {"axis": 1})], HOLES.argmax(1), 0, 0),
        "unit rows": (HOLES, [("LpNormalization",)], HOLES / np.linalg.norm(HOLES, axis=1, keepdims=True), 1e-6, 0),
        "exp": (EXPONENTS, [("Exp",)], np.exp(wide(EXPONENTS)).astype("float32"), 1e-6, 3e-45),
        "tanh": (LINE, [("Tanh",)], np.tanh(wide(LINE)), 1e-6, 2e-7),
        "erf": (LINE, [("Erf",)], np.vectorize(math.erf)(wide(LINE)), 1e-6, 0),
        "softplus": (LINE * 6, [("Softplus",)], np.logaddexp(0, wide(LINE * 6)), 5e-5, 0),
        "norm": (PRESSURE, [("InstanceNormalization", *gains(2))], standard(PRESSURE, (2, 3)), 0, 5e-5),
        "groups": (
            PRESSURE,
            [("GroupNormalization", *gains(2), {"num_groups": 1})],
            standard(PRESSURE, (1, 2, 3)),
            0,
            5e-5,
        ),
        "blank frame": (BLANK, [("InstanceNormalization", *gains(16))], 0 * BLANK, 0, 0),
        "blank rows": (BLANK, [("LayerNormalization", *gains(53))], 0 * BLANK, 0, 0),
        "sum": (PRESSURE, [("ReduceSum", [2, 3])], wide(PRESSURE).sum((2, 3)), 2e-7, 0),
        "half product": (
            HALVES,
            [("MatMul", np.ones((8192, 3), "float16"))],
            wide(HALVES) @ np.ones((8192, 3)),
            1e-3,
            0,
        ),
        "half angles": (HALVES, [("Atan",), ("Cosh",)], np.cosh(np.arctan(wide(HALVES))), 2e-3, 0),
        "to half": (wide(HALVES), [("Cast", {"to": 10})], HALVES, 0, 0),
        "half softmax": (
            HALVES,
            [("Softmax",)],
            np.exp(wide(HALVES)) / np.exp(wide(HALVES)).sum(1, keepdims=True),
            2e-3,
            0,
        ),
        "half pool": (
            HALVES[None],
            [("AveragePool", {"kernel_shape": [4096], "strides": [4096]})],
            wide(HALVES).reshape(4, -1).mean(1, keepdims=True),
            1e-3,
            0,
        ),
    }


def model_of_cases():
    nodes, weights, inputs, outputs = [], [], [], []
    for number, (given, chain, *_) in enumerate(CASES.values()):
        last = f"x{number}"
        inputs.append(helper.make_tensor_value_info(last, helper.np_dtype_to_tensor_dtype(given.dtype), given.shape))
        for operator, *rest in chain:
            attributes = rest.pop() if rest and isinstance(rest[-1], dict) else {}
            own = [numpy_helper.from_array(np.asarray(each), f"{last}w{at}") for at, each in enumerate(rest)]
            weights += own
            nodes.append(
                helper.make_node(operator, [last, *(each.name for each in own)], [last := f"{last}y"], **attributes)
            )
        outputs.append(helper.make_empty_tensor_value_info(last))
    graph = helper.make_graph(nodes, "cases", inputs, outputs, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def assert_cases_are_right(way, seeds):
    feed = {f"x{number}": case[0] for number, case in enumerate(CASES.values())}
    for report in random_builds.answers(way, [(seed, model_of_cases(), [feed]) for seed in seeds]):
        assert not report.get("failure")
        outputs = dict(zip(CASES, report["outputs"][0], strict=True))
        for name, (_, _, right, relative, absolute) in CASES.items():
            np.testing.assert_allclose(
                wide(outputs[name]).ravel(), wide(right).ravel(), relative, absolute, err_msg=name
            )
        for name in ("tanh", "erf"):
            assert np.nanmax(np.abs(outputs[name])) == 1
            assert outputs[name][-5:-1].tolist() == [-1, 1, -1, 1]


def assert_random_graphs_are_right(way, seeds):
    counts = Counter()
    assert list(random_builds.faults(way, seeds, counts)) == []
    assert counts["judged"] > 0.6 * counts["values"] > 0


@pytest.mark.parametrize("way", WAYS)
def test_known_traps(way):
    assert_cases_are_right(way, [0])


@pytest.mark.parametrize("way", WAYS)
def test_a_few_random_graphs(way):
    assert_random_graphs_are_right(way, range(24 if way == "layers" else 8))


@pytest.mark.full
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("way", WAYS)
def test_many_random_graphs(way):
    assert_cases_are_right(way, range(1, 4))
    assert_random_graphs_are_right(way, range(1000, 1200))


@pytest.mark.full
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("way", WAYS)
def test_on_a_gpu(way, stand_in):
    stand_in("NVIDIA H100", GPUS_ARCH="90")
    assert_cases_are_right(way, [0])
    assert_random_graphs_are_right(way, range(12))
