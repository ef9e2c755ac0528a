"""An ONNX file is taken in as it was written, wherever its weights lie."""

import os

import numpy as np
import onnx
import pytest
from onnx import helper

from protocol.machines.companions import files_for
from tests.support import front_door, models
from tests.support.models import FLOAT, node
from tuned.intake import onnx_file, onnx_functions
from tuned.intake.onnx_runs import outputs_of
from tuned.wire.errors import Refusal
from tuned.worker.measure import references

OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid("own", 1)]


def referring(made, **names):
    for name, theirs in names.items():
        made.attribute.add(name=name, ref_attr_name=theirs, type=onnx.AttributeProto.FLOAT)
    return made


def function(name, body, inputs=("x",), outputs=("y",), attributes=(), opsets=OPSETS, overload=None, **defaults):
    protos = [helper.make_attribute(*each) for each in defaults.items()]
    return helper.make_function("own", name, inputs, outputs, body, opsets, attributes, protos, overload=overload)


def call(name, inputs=("x",), outputs=("y",), **attributes):
    return node(name, inputs, outputs, domain="own", **attributes)


def branch(made):
    return helper.make_graph([made], "branch", [], [helper.make_tensor_value_info(made.output[0], FLOAT, [2, 8])])


def leak(slope):
    return lambda x: np.where(x > 0, x, slope * x)


LEAKY = referring(node("LeakyRelu", ["x"], ["y"]), alpha="slope")
PASSES_ON = [referring(call("Leak"), slope="outer")]
IN_A_BRANCH = [
    node("Constant", [], ["yes"], value=onnx.numpy_helper.from_array(np.array(True))),
    node(
        "If",
        ["yes"],
        ["y"],
        then_branch=branch(referring(call("Leak", outputs=["a"]), slope="outer")),
        else_branch=branch(node("Neg", ["x"], ["b"])),
    ),
]
FUNCTIONS = [
    function("Leak", [LEAKY], slope=0.3),
    function("Leak", [LEAKY], overload="steep", slope=0.9),
    function("Bare", [LEAKY], attributes=["slope"]),
    function("Outer", PASSES_ON, outer=0.5),
    function("BareOuter", PASSES_ON, attributes=["outer"]),
    function("Branches", IN_A_BRANCH, outer=0.7),
    function("Both", [node("Neg", ["x"], ["h"]), node("Clip", ["h", "low"], ["y"])], ["x", "low"], ["y", "h"]),
    function(
        "Quick",
        [referring(node("QuickGelu", ["x"], ["y"], domain="com.microsoft"), alpha="rate")],
        opsets=[*OPSETS, helper.make_opsetid("com.microsoft", 1)],
        rate=2.0,
    ),
]
CALLS = {
    "default": ([call("Leak")], leak(0.3)),
    "given": ([call("Leak", slope=0.1)], leak(0.1)),
    "overload": ([call("Leak", overload="steep")], leak(0.9)),
    "the operator's default": ([call("Bare")], leak(0.01)),
    "the outer default": ([call("Outer")], leak(0.5)),
    "the inner default": ([call("BareOuter")], leak(0.3)),
    "given through two": ([call("BareOuter", outer=0.2)], leak(0.2)),
    "in a branch": ([call("Branches")], leak(0.7)),
    "names that meet": ([call("Both", outputs=["h__2"]), call("Both", ["h__2"])], lambda x: x),
    "another domain": ([call("Quick")], lambda x: x / (1 + np.exp(-2 * x))),
}


def with_functions(folder, nodes, functions=FUNCTIONS):
    model = onnx.load(path := models.save(folder / "m.onnx", nodes, {"x": (FLOAT, [2, 8])}))
    model.ir_version = 10
    model.opset_import.append(OPSETS[1])
    model.functions.extend(functions)
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("case", CALLS)
def test_a_local_function_keeps_its_meaning(tmp_path, case):
    nodes, meaning = CALLS[case]
    described = front_door.take_in(with_functions(tmp_path, nodes), job := tmp_path / "job", "metaschedule")
    assert described["notes"] == []
    reference = references.load(job)[0]
    copies = [outputs_of(job / name, ["x"], [reference.inputs], 1)[0] for name in ("model.onnx", "normal.onnx")]
    for (found,) in (reference.outputs, *copies):
        np.testing.assert_allclose(found, meaning(*reference.inputs), atol=1e-6)


@pytest.mark.parametrize("outputs", [[], ["h"]])
def test_a_fault_in_the_job_s_copy_does_not_reach_the_references(tmp_path, monkeypatch, outputs):
    def faulty(model):
        for each in model.functions:
            del each.attribute_proto[:]
        inline(model)

    inline = onnx_functions.inline
    monkeypatch.setattr(onnx_functions, "inline", faulty)
    path = with_functions(tmp_path, [call("Leak", outputs=["h"]), node("Identity", ["h"], ["y"])])
    described = front_door.take_in(path, job := tmp_path / "job", "metaschedule", outputs=outputs)
    reference = references.load(job)[0]
    np.testing.assert_allclose(reference.outputs[0], leak(0.3)(*reference.inputs))
    assert "gives another answer" in described["notes"][0]


def test_a_model_may_end_inside_a_function(tmp_path):
    front_door.take_in(with_functions(tmp_path, [call("Both")]), tmp_path / "job", "metaschedule", outputs=["h__1"])
    reference = references.load(tmp_path / "job")[0]
    assert np.array_equal(reference.outputs[0], -reference.inputs[0])


def test_a_function_that_calls_itself_is_refused(tmp_path):
    with pytest.raises(Refusal, match="Again calls itself"):
        onnx_file.read(with_functions(tmp_path, [call("Again")], [function("Again", [call("Again")])]))


def with_external_weights(folder, location="weights"):
    """Gives the model's path and its weight, which is in the file `weights` whatever the model says."""
    folder.mkdir(parents=True)
    model = onnx.load(path := models.dense(folder / "m.onnx"))
    weight = onnx.numpy_helper.to_array(tensor := model.graph.initializer[0])
    weight.tofile(folder / "weights")
    onnx.external_data_helper.set_external_data(tensor, location, 0, weight.nbytes)
    tensor.ClearField("raw_data")
    path.write_bytes(model.SerializeToString())
    return path, weight


def move_and_link(file, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    file.rename(target)
    file.symlink_to(os.path.relpath(target, file.parent))


@pytest.mark.parametrize("shared", [[], ["weights"], ["m.onnx", "weights"]])
def test_a_model_in_hugging_face_s_cache_is_taken_in(tmp_path, shared):
    repository = tmp_path / "hub/models--some--model"
    path, weight = with_external_weights(repository / "snapshots/main/onnx")
    for number, name in enumerate(("m.onnx", "weights")):
        move_and_link(path.with_name(name), blob := repository / f"blobs/{number}")
        if name in shared:
            move_and_link(blob, tmp_path / f"hub/blobs/0{number}/{number}")
    assert list(files_for(path)) == ["m.onnx", "weights"]
    assert front_door.take_in(path, tmp_path / "job", "metaschedule")["notes"] == []
    reference = references.load(tmp_path / "job")[0]
    np.testing.assert_allclose(reference.outputs[0], reference.inputs[0] @ weight, atol=1e-5)


def test_weights_may_have_a_second_name(tmp_path):
    path, weight = with_external_weights(tmp_path / "model")
    os.link(path.with_name("weights"), tmp_path / "second")
    assert onnx_file.read(path).graph.initializer[0].raw_data == weight.tobytes()
    assert front_door.take_in(path, tmp_path / "job", "metaschedule")["notes"] == []


@pytest.mark.parametrize("way", ["absolute", "upwards", "linked file", "linked folder", "linked blob"])
def test_weights_outside_the_model_s_folder_are_refused(tmp_path, way):
    outside, repository = tmp_path / "private/weights", tmp_path / "hub/model"
    locations = {"absolute": str(outside), "upwards": "../../../private/weights", "linked folder": "inner/weights"}
    path, _ = with_external_weights(repository / "main", locations.get(way, "weights"))
    (path.parent / "inner").symlink_to(outside.parent)
    weights = path.with_name("weights")
    if way == "linked blob":
        move_and_link(path, repository / "blobs/0")
        move_and_link(weights, weights := repository / "blobs/1")
    move_and_link(weights, outside)
    with pytest.raises(Refusal, match="leads outside its folder"):
        front_door.take_in(path, tmp_path / "job", "metaschedule")
    assert not list((tmp_path / "job").iterdir())
    assert list(files_for(path)) == ["m.onnx"]  # nor are they sent to another machine


def test_weights_that_are_cut_short_or_missing_are_named(tmp_path):
    path, _ = with_external_weights(tmp_path / "model")
    os.truncate(path.with_name("weights"), 100)
    with pytest.raises(Refusal, match="weights ends before its weights do"):
        onnx_file.read(path)
    path.with_name("weights").unlink()
    with pytest.raises(Refusal, match=r"there is no file .*/model/weights"):
        onnx_file.read(path)


def test_weights_that_one_file_cannot_hold_leave_the_nodes_small(tmp_path, monkeypatch):
    """They are in a constant and in two branches, under one name. The limit is lowered to reach them."""
    weights = np.random.default_rng(0).standard_normal((3, 256, 8), "float32")
    first, *inner = (onnx.numpy_helper.from_array(each, "w") for each in weights)
    branches = {f"{name}_branch": branch(node("MatMul", ["h", "w"], [name])) for name in ("then", "else")}
    for graph, weight in zip(branches.values(), inner, strict=True):
        graph.initializer.append(weight)
    nodes = [
        node("Constant", [], ["first"], value=first),
        node("Gemm", ["x", "first"], ["h"], transB=1),
        node("ReduceSum", ["x"], ["total"], keepdims=0),
        node("Greater", ["total", "zero"], ["is_positive"]),
        node("If", ["is_positive"], ["y"], **branches),
    ]
    path = models.save(tmp_path / "m.onnx", nodes, {"x": (FLOAT, [2, 8])}, zero=np.array(0, "float32"))
    monkeypatch.setattr(onnx_file, "_PROTOBUF_LIMIT", 20_000)
    onnx_file.save(onnx.load(path), path)
    assert path.stat().st_size < 2000
    assert sum(each.ByteSize() for each in onnx_file.read(path).graph.node) < 2000
    job = tmp_path / "job"
    described = front_door.take_in(path, job, "metaschedule")
    assert (described["notes"], described["weight_bytes"]) == ([], weights.nbytes + 4)
    for name in ("model.onnx", "normal.onnx"):
        assert (job / name).stat().st_size < 4000 < (job / f"{name}.data").stat().st_size
        for sign, weight in ((1, weights[1]), (-1, weights[2])):
            ((found,),) = outputs_of(job / name, ["x"], [[x := np.full((2, 8), sign, "float32")]], 1)
            np.testing.assert_allclose(found, x @ weights[0].T @ weight, atol=1e-3)
