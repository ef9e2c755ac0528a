"""A model that protobuf cannot hold, with one weight that it cannot hold either, from its file to a service."""

import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper

from tests.support import served
from tests.support.deck import ROOT
from tests.support.described import serving
from tests.support.models import FLOAT, INT64, node
from tuned.processes import runtimes
from tuned.wire import ways
from tuned.worker.measure import references

pytestmark = [pytest.mark.full, pytest.mark.timeout(1800)]
ROWS, WIDTH = 2**19 + 2**12, 1024
IDS = np.array([[0, 7, 2**19 - 1, 2**19, ROWS - 1]])
WEIGHT = np.random.default_rng(0).standard_normal((WIDTH, 64), "float32") / 32


def rows(ids):
    return np.sin(ids[..., None] % 1009 + np.arange(WIDTH, dtype="float32"), dtype="float32")


def large_model(folder):
    """A table, and a product in a local function."""
    with (folder / "table.bin").open("wb") as file:
        for start in range(0, ROWS, 4096):
            rows(np.arange(start, start + 4096)).tofile(file)
    table = onnx.TensorProto(name="table", data_type=FLOAT, dims=[ROWS, WIDTH], data_location=onnx.TensorProto.EXTERNAL)
    table.external_data.add(key="location", value="table.bin")
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("own", 1)]
    head = helper.make_function("own", "Head", ["x", "w"], ["y"], [node("MatMul", ["x", "w"], ["y"])], opsets)
    graph = helper.make_graph(
        [node("Gather", ["table", "ids"], ["rows"]), node("Head", ["rows", "weight"], ["y"], domain="own")],
        "large",
        [helper.make_tensor_value_info("ids", INT64, IDS.shape)],
        [helper.make_tensor_value_info("y", FLOAT, None)],
        [table, onnx.numpy_helper.from_array(WEIGHT, "weight")],
    )
    onnx.save(helper.make_model(graph, opset_imports=opsets, functions=[head], ir_version=10), folder / "large.onnx")
    return folder / "large.onnx"


@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_model_of_over_two_gigabytes_is_tuned_built_and_served(deck, tmp_path, engine):
    job = deck.client.wait(deck.submit(large_model(tmp_path), engine=engine, trials=2), timeout=1500)
    assert (job.error, job.build.verified) == (None, True)
    assert not any(words in deck.log(job.id) for words in ("Trying", "as it is", "Going through"))
    assert 2**31 < job.build.size_bytes < 1.05 * 2**31
    deck.cli("fetch", job.id, "-o", build := tmp_path / "build")
    (answer,) = served.served(runtimes.find(job.runtime).python, build, [{"ids": IDS}], tmp_path)
    served.assert_same(answer, {"y": rows(IDS) @ WEIGHT})


@pytest.mark.parametrize("name", ["large.tflite", "saved"])
def test_a_tensorflow_model_of_over_two_gigabytes_is_taken_in(tmp_path, name):
    """From its normal form on, it is the model above."""
    np.save(tmp_path / "weight.npy", WEIGHT)
    script = ROOT / "tests/support/tensorflow_large.py"
    subprocess.run([sys.executable, script, tmp_path / name, str(ROWS), str(WIDTH)], check=True)
    serving(tmp_path / name, tmp_path)
    (found,) = onnxruntime.InferenceSession(tmp_path / "job" / ways.NORMAL_FORM).run(None, {"ids": IDS})
    np.testing.assert_allclose(found, rows(IDS) @ WEIGHT, atol=1e-4)
    reference = references.load(tmp_path / "job")[0]
    np.testing.assert_allclose(reference.outputs[0], rows(reference.inputs[0]) @ WEIGHT, atol=1e-4)
