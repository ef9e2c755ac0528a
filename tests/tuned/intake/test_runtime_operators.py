"""ONNX Runtime's own operators and narrow weights mean the same in the normal form, and in a build."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest

from tests.support import exported, front_door, runtime_operators
from tests.support.deck import ENGINES
from tests.support.models import FLOAT, INT64, node
from tests.support.runtime_operators import CASES, Case, Fed, angles, fed, scales, whole
from tests.tuned.intake.test_serving import serving
from tuned.intake.onnx_runs import outputs_of, session_of_original
from tuned.wire.errors import Refusal
from tuned.worker.measure import references

QUICK = [
    "GroupQueryAttention: a later prompt",
    "GroupQueryAttention: a padded prompt and an empty past",
    "GatherBlockQuantized: int4, axes 0 and 1",
    "MatMulNBits: a short last block",
    "QMoE: weights of its own, normalized",
]


def taken_in(name, folder, engine="metaschedule", **changes):
    """With its first request as the job's data. ONNX Runtime's answers to all of them are in `unseen`."""
    folder.mkdir(exist_ok=True)
    case, job = CASES[name], folder / "job"
    np.savez(data := folder / "data.npz", **case.requests[0])
    path = case.saved(folder / "m.onnx")
    assert front_door.take_in(path, job, engine, **{"data": data} | changes)["notes"] == []
    session = session_of_original(path, [], 1)
    (job / "unseen").mkdir()
    answers = [references.Reference(list(each.values()), session.run(None, each)) for each in case.requests]
    references.save(job / "unseen", answers)
    return job


@pytest.mark.parametrize("name", CASES)
def test_the_normal_form_answers_as_onnx_runtime_does(tmp_path, name):
    job = taken_in(name, tmp_path)
    is_rounded = json.loads((job / "model.json").read_text()).get("is_quantized", False)
    assert is_rounded == name.startswith(("QMoE: blocks of 8 bits", "QEmbed"))
    assert not any(each.domain for each in onnx.load(job / "normal.onnx").graph.node)
    answers = references.load(job / "unseen")
    found = outputs_of(job / "normal.onnx", list(CASES[name].requests[0]), [each.inputs for each in answers], 1, True)
    for outputs, answer in zip(found, answers, strict=True):
        assert not any(flags.any() for flags in outputs[len(answer.outputs) :])
        for ours, theirs in zip(outputs[: len(answer.outputs)], answer.outputs, strict=True):
            tolerance = (5e-3 if theirs.dtype == "float16" else 1e-2 if is_rounded else 2e-5) * max(
                1, np.abs(theirs).max()
            )
            np.testing.assert_allclose(ours, theirs, atol=tolerance, equal_nan=False, strict=True)


@pytest.mark.parametrize(
    ("engine", "names", "in_layers"),
    [
        ("metaschedule", QUICK, "1"),
        *(pytest.param(engine, list(CASES), "", marks=pytest.mark.full) for engine in ENGINES),
        pytest.param("metaschedule", list(CASES), "1", marks=pytest.mark.full),
    ],
)
def test_a_build_answers_as_onnx_runtime_does(tmp_path, monkeypatch, engine, names, in_layers):
    monkeypatch.setenv("IN_LAYERS", in_layers)
    results = front_door.built(engine, [taken_in(name, tmp_path / str(at), engine) for at, name in enumerate(names)])
    found = {name: each["fault"] or each["unseen"] or each["notes"] for name, each in zip(names, results, strict=True)}
    assert {name: fault for name, fault in found.items() if fault} == {}


def test_grouped_queries_become_one_layer_of_attention(tmp_path, monkeypatch):
    monkeypatch.setenv("IN_LAYERS", "1")
    monkeypatch.setenv("WITH_TASKS", "1")
    (result,) = front_door.built("metaschedule", [taken_in("GroupQueryAttention: a long prompt", tmp_path)])
    assert (result["fault"], result["unseen"]) == (None, None)
    assert sum("attention" in label for label, _ in result["tasks"]) == 1


def test_a_level_of_accuracy_changes_no_reference(tmp_path):
    """At level 4, ONNX Runtime itself is further from the product than a build may be."""
    job = taken_in(name := "MatMulNBits: 4 bits, zeros None", tmp_path)
    _, packed, steps, _ = CASES[name].inputs
    weight = (np.stack([packed & 15, packed >> 4], -1).reshape(70, 11, 32) - 8.0) * steps[..., None]
    (x,), (found,) = (reference := references.load(job)[0]).inputs, reference.outputs
    np.testing.assert_allclose(found, x @ weight.reshape(70, -1).T, atol=1e-5)
    assert np.abs(onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"in0": x})[0] - found).max() < 0.1


@pytest.mark.parametrize("engine", ["metaschedule", pytest.param("ansor", marks=pytest.mark.full)])
def test_weights_of_four_bits_stay_packed_in_a_build(tmp_path, engine):
    own = {"domain": "com.microsoft", "block_size": 128}
    nodes = [
        node("GatherBlockQuantized", ["table", "ids", "scales"], ["rows"], **own),
        node("DequantizeLinear", ["square", "scales", "zeros"], ["weight"], axis=1, block_size=128),
        node("MatMul", ["rows", "weight"], ["hidden"]),
        node("MatMulNBits", ["hidden", "bytes", "scales"], ["y"], K=2048, N=2048, bits=4, accuracy_level=4, **own),
    ]
    weights = {name: whole(2048, 2048, dtype="int4") for name in ("table", "square")}
    weights |= {"bytes": whole(2048, 16, 64), "scales": scales(2048, 16), "zeros": whole(2048, 16, dtype="int4")}
    path = exported.written(tmp_path / "m", nodes, {"ids": (INT64, [1, 3])}, 21, **weights)
    described = front_door.take_in(path, job := tmp_path / "job", engine)
    assert (described["notes"], described.get("is_quantized")) == ([], None)
    assert references.timing_inputs(job)[0].max() > 100
    assert front_door.built(engine, [job])[0]["fault"] is None
    assert 6 * 2**20 < described["weight_bytes"] < (job / "model.so").stat().st_size < 7 * 2**20


@pytest.mark.parametrize("kind", ["int4", "uint4"])
def test_rounding_to_four_bits_saturates(tmp_path, kind):
    nodes = [
        node("QuantizeLinear", ["x", "step", "zero"], ["small"]),
        node("DequantizeLinear", ["small", "step", "zero"], ["y"]),
    ]
    constants = {"step": np.array(0.1, "float32"), "zero": np.array(3).astype(kind)}
    path = exported.written(tmp_path / "m", nodes, {"x": (FLOAT, [16, 16])}, 21, **constants)
    job = tmp_path / "job"
    assert front_door.take_in(path, job, "metaschedule")["notes"] == []
    ((found,),) = outputs_of(job / "normal.onnx", ["x"], [[np.linspace(-9, 9, 256, dtype="f").reshape(16, 16)]], 1)
    assert [round(10 * each) for each in (found.min(), found.max())] == ([-11, 4] if kind == "int4" else [-3, 12])


def with_lengths_as_inputs(path, present):
    """The queries are computed, and the model says that its cache of 7 comes out as long as `present`."""
    given = fed(1, 2, 64), None, None, fed(1, 1, 7, 16), fed(1, 1, 7, 16), Fed([0], dtype="i"), Fed(0, dtype="i")
    how = {"num_heads": 2, "kv_num_heads": 1, "do_rotary": 1}
    model = onnx.load(Case("GroupQueryAttention", [*given, *angles(8)], 3, how).saved(path))
    model.graph.node[0].input[0] = "packed"
    model.graph.node.insert(0, node("QuickGelu", ["in0"], ["packed"], domain="com.microsoft"))
    model.graph.output[1].CopyFrom(onnx.helper.make_tensor_value_info("out1", FLOAT, [1, 1, present, 16]))
    onnx.save(model, path)
    return path


@pytest.mark.parametrize(
    ("present", "length", "lasts", "totals"), [("total", 9, [1, 9], [9, 10]), (7, 7, [0, 7], [2, 8])]
)
def test_lengths_that_are_inputs_get_valid_values_and_are_held_to_them(tmp_path, present, length, lasts, totals):
    job = tmp_path / "job"
    found = serving(with_lengths_as_inputs(tmp_path / "m.onnx", present), tmp_path)
    assert (job / "normal.onnx").exists()
    assert {each.outputs[1].shape[2] for each in references.load(job)} == {length}
    assert found["shapes"][0]["ranges"] == {"in5": lasts, "in6": totals}


def test_a_range_of_the_job_s_says_that_the_cache_is_a_buffer_and_an_impossible_one_is_refused(tmp_path):
    path = with_lengths_as_inputs(tmp_path / "m.onnx", "total")
    found = serving(path, tmp_path, inputs={"in6": {"range": [4, 7]}})
    assert (found["outputs"][1]["shape"][2], found["shapes"][0]["ranges"]["in6"]) == (7, [4, 7])
    with pytest.raises(Refusal, match="in5 cannot be within its range"):
        serving(path, tmp_path / "other", inputs={"in5": {"range": [20, 30]}})


def test_a_first_position_leaves_room_for_the_tokens_after_it(tmp_path):
    path = Case("RotaryEmbedding", [fed(1, 39, 8), Fed([0]), *angles(4)], 1, {}).saved(tmp_path / "m.onnx")
    assert front_door.take_in(path, tmp_path / "job", "metaschedule")["notes"] == []
    assert references.timing_inputs(tmp_path / "job")[1].item() < 2


def test_an_option_that_has_no_normal_form_is_named(tmp_path):
    case = Case("CausalConvWithState", [fed(1, 5, 6), runtime_operators.floats(6, 1, 3)], 2, {"channels_last": 1})
    with pytest.raises(
        Refusal, match=r"cannot import CausalConvWithState .*, because its input is not \[batch, channel"
    ):
        front_door.take_in(case.saved(tmp_path / "m.onnx"), tmp_path / "job", "metaschedule")
