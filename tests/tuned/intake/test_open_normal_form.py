"""A normal form with open sizes, and its Relax module, answer as ONNX Runtime does at every size."""

import numpy as np
import pytest
from onnxruntime.capi import onnxruntime_pybind11_state as ERRORS

from tests.support import open_graphs, operator_cases
from tests.support.open_graphs import CACHED, GRAPHS, IMAGE, TOKENS, N, model_of, opened
from tuned.intake.normal_form.checks import checks_of
from tuned.intake.normal_form.model import Stuck

QUICK = (
    "attention with a cache",
    "a table from the past on",
    "an empty product",
    "a size that the bounds fix",
    "a vocoder",
)


@pytest.mark.parametrize("name", GRAPHS)
def test_the_normal_form_and_its_shapes_are_right_at_every_size(name):
    model = model_of(*GRAPHS[name])
    normal = opened(model)
    ours = open_graphs.in_onnx_runtime(normal)
    theirs = open_graphs.in_onnx_runtime(model)
    for dims, feed in open_graphs.requests(model):
        expected = theirs(feed)
        open_graphs.assert_same(ours(feed), expected, dims)
        open_graphs.assert_described(normal, expected, dims)


@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.full) for name in GRAPHS]
)
def test_one_relax_module_is_right_at_every_size(tmp_path, name):
    model = model_of(*GRAPHS[name])
    ours = open_graphs.in_relax(opened(model), tmp_path)
    theirs = open_graphs.in_onnx_runtime(model)
    for dims, feed in open_graphs.requests(model):
        open_graphs.assert_same(ours(feed), theirs(feed), dims)


@pytest.mark.full
@pytest.mark.parametrize("name", GRAPHS)
def test_one_build_is_right_at_every_size(tmp_path, name):
    model = model_of(*GRAPHS[name])
    requests = list(open_graphs.requests(model))
    ours = open_graphs.in_layers(opened(model), tmp_path, requests[-1][0])
    theirs = open_graphs.in_onnx_runtime(model)
    for dims, feed in requests:
        open_graphs.assert_same(ours(feed), theirs(feed), dims)


def test_a_recurrence_may_have_any_number_of_steps(tmp_path):
    lstm = 'all, h, c = LSTM<hidden_size=2, direction="bidirectional">(x, #(2, 8, 4), #(2, 8, 2), #(2, 16))'
    model = model_of(TOKENS, f"{lstm}; last = Add(h, c); y = Mul(all, last)")
    requests = list(open_graphs.requests(model))
    ours = open_graphs.in_layers(opened(model, has_loops=True), tmp_path, requests[-1][0])
    theirs = open_graphs.in_onnx_runtime(model)
    for dims, feed in requests:
        open_graphs.assert_same(ours(feed), theirs(feed), dims)


@pytest.mark.full
def test_onnxs_own_cases_are_right_with_each_length_open():
    right = 0
    for case in operator_cases.cases():
        # With a longer state the convolution is not valid, though ONNX Runtime runs it.
        if "expanded" in case.name or "conv_with_state" in case.name or sum(map(np.size, case.inputs.values())) > 20000:
            continue
        for model, bounds, feeds in open_graphs.openings(case.model, case.inputs):
            try:
                expected = list(map(open_graphs.in_onnx_runtime(model), feeds))
                ours = open_graphs.in_onnx_runtime(opened(model, bounds))
            except (Stuck, ERRORS.Fail, ERRORS.InvalidArgument, ERRORS.NotImplemented, ERRORS.RuntimeException):
                continue
            for feed, theirs in zip(feeds, expected, strict=True):
                tolerance = 1e-2 if any(each.dtype == "float16" for each in theirs) else 2e-4
                open_graphs.assert_same(ours(feed), theirs, (case.name, bounds), tolerance)
            right += 1
    assert right > 1500


@pytest.mark.parametrize(
    ("inputs", "body", "operator", "why"),
    [
        (TOKENS, "y = NonZero(x)", "NonZero", "its shape depends on the data"),
        ("float[b, n] x, int64[2] s", "y = Reshape(x, s)", "Reshape", "its shape depends on the data"),
        (TOKENS, "y = LSTM<hidden_size=2>(x, #(1, 8, 4), #(1, 8, 2))", "LSTM", "its steps must be fixed, and is b"),
        (TOKENS, "y = Reshape(x, #[1, 9, 4])", "Reshape", r"reshapes \[b, n, 4\] to \[1, 9, 4\]"),
        (TOKENS, "y = Reshape(x, #[0, -1, 8])", "Reshape", "does not fit at every size"),
        (TOKENS, "y = Add(x, #(9, 4))", "Add", "the sizes n and 9 to be equal"),
        (CACHED, "y = Add(x, past)", "Add", "the sizes n and p to be equal"),
        (TOKENS, f"{N} y = Slice(#(5, 4), #[0], ns)", "Slice", "cuts an axis of length 5 at n"),
        (TOKENS, f"{N} m = Min(ns, #[3]); y = ConstantOfShape(m)", "ConstantOfShape", "no one formula for all sizes"),
        (TOKENS, "y = Squeeze(x)", "Squeeze", "an axis that it removes must be fixed"),
        (IMAGE, "y = Conv(x, #(1, 2, 6, 6))", "Conv", "must be at least 1, and can be 0"),
        (CACHED, "y = Gather<axis=1>(past, #0)", "Gather", "must be at least 1, and can be 0"),
        (TOKENS, f"{N} y = Loop(n, , x) <body = l (int64 i, bool c, u) => (c, v) {{ v = Neg(u) }}>", "Loop", "turns"),
    ],
)
def test_what_cannot_be_open_is_named(inputs, body, operator, why):
    with pytest.raises(Stuck, match=why) as raised:
        opened(model_of(inputs, body))
    assert raised.value.node.op_type == operator


def test_each_check_has_one_flag_which_follows_the_size(tmp_path):
    normal = opened(model_of(*GRAPHS["indices"]))
    assert [each["shape"] for each in checks_of(normal)] == [[], []]
    run = open_graphs.in_relax(normal, tmp_path)

    def flags(length, *indices):
        return run({"x": np.ones((1, length, 4), "float32"), "i": np.array(indices, "int64")})[-1].tolist()

    assert flags(3, 2, -3) == [0, 0]
    assert flags(3, 0, 3) == flags(2, -3) == [1, 0]
    assert flags(9, 5) == [0, 1]
    assert flags(1, 2**40) == [1, 1]


def test_positions_that_are_counted_need_no_check_unless_the_table_may_be_too_short():
    def checks(rows):
        return checks_of(
            opened(model_of(TOKENS, f"{N} r = Range(#0, n, #1); y = Gather<axis=1>(x, r); z = Gather(#({rows}, 2), r)"))
        )

    assert not checks(9)
    assert len(checks(8)) == 1


def test_a_mask_stays_one_row_for_all_queries():
    normal = opened(model_of(*GRAPHS["a mask that is spelt out for each query"]))
    (choice,) = (node.output[0] for node in normal.graph.node if node.op_type == "Where")
    (shape,) = (each.type.tensor_type.shape.dim for each in normal.graph.value_info if each.name == choice)
    assert [size.dim_param or size.dim_value for size in shape] == ["b", 1, "n"]
