"""A tensor may have no elements: as an input, inside the model, and as an output."""

import sys

import numpy as np
import onnx
import pytest

from protocol.spec import parse_sizes
from tests.support import front_door, models, served
from tests.support.deck import ENGINES
from tests.support.models import FLOAT, INT64, node
from tuned.intake.inputs import Declared, settle
from tuned.processes import runtimes
from tuned.worker.measure import references
from tuned.worker.serving.requests import Requests


def with_outputs(path, nodes, inputs, outputs, **weights):
    model = onnx.load(models.save(path, nodes, inputs, **weights))
    model.opset_import[0].version = 18
    del model.graph.output[:]
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, outputs))
    onnx.save(model, path)
    return path


def decoder(path):
    """It attends to a cache, and gives that back longer, and what it made of the old one."""
    nodes = [
        node("MatMul", ["x", "w"], ["new"]),
        node("Gather", ["table", "kinds"], ["shifts"]),
        node("Add", ["cache", "shifts"], ["old"]),
        node("Concat", ["old", "new"], ["longer"], axis=1),
        node("Transpose", ["longer"], ["keys"], perm=[0, 2, 1]),
        node("MatMul", ["new", "keys"], ["scores"]),
        node("Softmax", ["scores"], ["shares"]),
        node("MatMul", ["shares", "longer"], ["y"]),
    ]
    inputs = {"x": (FLOAT, [1, 5, 24]), "cache": (FLOAT, [1, "past", 16]), "kinds": (INT64, [1, "past"])}
    return with_outputs(path, nodes, inputs, ["y", "old", "longer"], w=(24, 16), table=(4, 16))


def inside(path):
    """Each of these is too large to be stored as a constant."""
    nodes = [
        node("Slice", ["x", "zero", "zero", "one"], ["none"]),
        node("Softmax", ["none"], ["shares"]),
        node("Relu", ["fixed"], ["rows"]),
        node("MatMul", ["shares", "rows"], ["product"]),
        node("Gemm", ["none", "rows", "x"], ["biased"]),
        node("Einsum", ["none", "rows"], ["summed"], equation="ij,jk->ik"),
        node("Pad", ["none", "pads", "fill"], ["padded"]),
        node("Unsqueeze", ["none", "one"], ["deep"]),
        node("Expand", ["deep", "wide"], ["cube"]),
        node("ReduceProd", ["cube", "last"], ["ones"], keepdims=0),
        node("ReduceMax", ["cube", "last"], ["lowest"], keepdims=0),
        node("Max", ["lowest", "x"], ["same"]),
        node("Cast", ["none"], ["places"], to=INT64),
        node("ScatterElements", ["x", "places", "none"], ["untouched"], axis=1),
        node("Split", ["x", "sizes"], ["first", "whole"], axis=1),
        node("Sum", ["product", "biased", "summed", "padded", "ones", "same", "untouched", "whole"], ["y"]),
    ]
    numbers = {"zero": [0], "one": [1], "last": [2], "pads": [0, 100, 0, 40], "wide": [140, 1], "sizes": [0, 140]}
    constants = {name: np.array(each) for name, each in numbers.items()} | {"fill": np.array(2, "float32")}
    inputs = {"x": (FLOAT, [130, 140]), "fixed": (FLOAT, [0, 140])}
    return with_outputs(path, nodes, inputs, ["first", "y", "places", "rows"], **constants)


def nothing_at_all(path):
    return models.save(path, [node("MatMul", ["x", "w"], ["y"])], {"x": (FLOAT, [0, 8])}, w=(8, 4))


@pytest.mark.parametrize("engine", ["metaschedule", "autotvm"])
def test_the_untuned_build_is_right(tmp_path, engine):
    jobs = [tmp_path / name for name in ("decoder", "inside", "nothing")]
    for make, job, dims in zip((decoder, inside, nothing_at_all), jobs, ({"past": 0}, {}, {}), strict=True):
        assert front_door.take_in(make(job.with_suffix(".onnx")), job, engine, dims=dims)["notes"] == []
    reference = references.load(jobs[1])[0]
    assert [each.shape for each in reference.outputs] == [(130, 0), (130, 140), (130, 0), (0, 140)]
    np.testing.assert_allclose(reference.outputs[1], 4 * reference.inputs[0] + 3, atol=1e-5)
    for result in front_door.built(engine, jobs):
        assert (result["fault"], result["notes"]) == (None, [])


@pytest.mark.parametrize("engine", [pytest.param(each, marks=pytest.mark.full) for each in ENGINES])
def test_a_prompt_and_a_step_are_served_from_python_and_from_c(deck, tmp_path, engine):
    model = decoder(tmp_path / "decoder.onnx")
    job = deck.done(deck.json("submit", model, "--dim", "past=0,6", "--engine", engine, "--trials", 4)["id"])
    assert job.build.verified and "Trying" not in deck.log(job.id)
    deck.cli("fetch", job.id, "-o", plain := tmp_path / "plain")
    deck.cli("fetch", job.id, "-o", carried := tmp_path / "carried", "--with-runtime")
    requests = [request(past) for past in (0, 6)]
    answers = [
        *served.served(runtimes.find(job.runtime).python, plain, requests, tmp_path),
        *served.served(sys.executable, carried, requests, tmp_path),
        *(served.in_c(carried, each, tmp_path) for each in requests),
    ]
    for answer, inputs in zip(answers, requests * 3, strict=True):
        served.assert_same(answer, served.expected(model, inputs))


def request(past):
    random = np.random.default_rng(past)
    x, cache = (random.standard_normal(shape, "float32") for shape in ((1, 5, 24), (1, past, 16)))
    return {"x": x, "cache": cache, "kinds": random.integers(4, size=(1, past))}


def test_an_empty_request_takes_only_a_shape_that_is_empty_too():
    def requests(*sizes):
        tensor = {"name": "x", "shape": [sizes[0]], "dtype": "int64", "axes": ["past"]}
        shapes = [{"dims": {"past": size}, "inputs": [[size]], "ranges": {"x": [0, 4]}} for size in sizes]
        dims = {"past": {"pads": True, "splits": True, "why": None}}
        return Requests({"inputs": [tensor], "outputs": [tensor], "shapes": shapes, "dims": dims}, lambda _, x: x)

    for size in (0, 3, 7):
        assert requests(0, 6).answer({"x": np.ones(size, "int64")})["x"].tolist() == [1] * size
    with pytest.raises(ValueError, match=r"no shape for x \[0\]"):
        requests(6).answer({"x": np.ones(0, "int64")})


def test_a_size_follows_from_one_that_is_zero():
    declared = [Declared("cache", ["past", 4]), Declared("mask", ["past + seq"])]
    assert [each.shape for each in settle(declared, {}, {"past": parse_sizes("past", "0"), "seq": 5})] == [[0, 4], [5]]


@pytest.mark.full
def test_the_untuned_build_is_right_on_a_gpu(tmp_path, stand_in):
    stand_in("NVIDIA H100", GPUS_ARCH="90")
    front_door.take_in(decoder(tmp_path / "m.onnx"), job := tmp_path / "job", "metaschedule", dims={"past": 0})
    (result,) = front_door.built("metaschedule", [job])
    assert (result["fault"], result["notes"]) == (None, [])
