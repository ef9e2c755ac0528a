"""No request ends a service or reads other memory. A build raises where its framework does, and answers elsewhere."""

import json
import sys

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest

from tests.support import served
from tests.support.deck import ENGINES
from tests.support.described import serving
from tests.support.hostile_requests import PARTS, assert_right, assert_survives, cases, saved
from tuned.processes import runtimes
from tuned.worker.serving.requests import Requests

full = pytest.mark.full
IMPORTED_AS_THEY_ARE = ("direct", "sum", "division", "elements", "coordinates", "scatter", "old_regions")
TORCH_MODEL = """
import torch

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.rows = torch.nn.Embedding.from_pretrained(torch.arange(10.0)[:, None])

    def forward(self, a, b):
        return self.rows(a * b) + self.rows.weight[a - b]

def make():
    return Net(), (torch.tensor([2, 3]), torch.tensor([1, 2]))
"""
TVM_OBJECTS = """
import numpy as np
import tvm
from tvm import te

TABLE = np.arange(10, dtype="float32")

def kernel():
    x = te.placeholder((10,), name="x")
    a = te.placeholder((2,), "int64", name="a")
    b = te.placeholder((2,), "int64", name="b")
    return [x, a, b, te.compute((2,), lambda i: x[te.div(a[i], b[i])])]

def module():
    if not hasattr(tvm.runtime, "tensor"):
        from tvm import relay
        a, b = (relay.var(name, shape=[2], dtype="int64") for name in "ab")
        return relay.Function([a, b], relay.take(relay.const(TABLE), a / b, 0, mode="fast"))
    from tvm import relax
    a, b = (relax.Var(name, relax.TensorType([2], "int64")) for name in "ab")
    builder = relax.BlockBuilder()
    with builder.function("main", [a, b]):
        builder.emit_func_output(builder.emit(relax.op.take(relax.const(TABLE), relax.op.divide(a, b), 0)))
    return builder.get()
"""


def built(deck, folder, parts, with_runtime=True, **settings):
    """Gives the services that can run the build, and the model."""
    own = saved(folder, parts)
    model = own.pop("model")
    job = deck.done(deck.submit(model, **{"tune": False} | own | settings), timeout=1200)
    assert job.build.verified and "imported as it is" not in deck.log(job.id), deck.log(job.id)
    services = [(runtimes.find(job.runtime).python, job.build.path, "python")]
    if with_runtime:
        deck.client.fetch(job.build, folder / "build", with_runtime=True)
        services += [(sys.executable, folder / "build", language) for language in ("python", "c")]
    return services, model


def answers(deck, folder, model, requests, **settings):
    """For each request, the first output as a list, or the error's text."""
    job = deck.done(deck.submit(model, tune=False, **settings))
    found = served.served(runtimes.find(job.runtime).python, job.build.path, requests, folder)
    return [each if isinstance(each, str) else next(iter(each.values())).ravel().tolist() for each in found]


def pairs(*given):
    return [{"a": np.int64([2, a]), "b": np.int64([1, b])} for a, b in given]


def test_the_normal_form_raises_where_onnx_runtime_does(tmp_path):
    own = saved(tmp_path, PARTS)
    described = json.loads(
        json.dumps(serving(own["model"], tmp_path, own["dims"], data=str(own["data"]), inputs=own["inputs"]))
    )
    session = onnxruntime.InferenceSession(tmp_path / "job/normal.onnx")
    names = [each.name for each in session.get_inputs()]
    requests = Requests(described, lambda _, arrays: session.run(None, dict(zip(names, arrays, strict=True))))
    for case in cases(own["model"], PARTS, 1500):
        inputs, defect, _ = case
        if not defect and -1 not in (*inputs["den"], *inputs["den32"]):  # ONNX Runtime may die of that
            try:
                answer = requests.answer(inputs)
            except ValueError as error:
                answer = str(error)
            assert_right(case, answer)


def test_a_process_survives_hostile_requests(deck, tmp_path):
    parts = ("counted", "division", "branch")
    assert_survives(*built(deck, tmp_path, parts), parts, 1000)


@full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_process_survives_ten_thousand_hostile_requests(deck, tmp_path, engine):
    errors = assert_survives(*built(deck, tmp_path, PARTS, engine=engine), PARTS, 10_000)
    error = "The operator Div (output out_div) divides an integer by zero. That comes from the input 'den'."
    assert errors[error] and errors[f"ValueError: {error}"]


@full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_the_stock_recipe_raises_too(deck, tmp_path, engine):
    parts = IMPORTED_AS_THEY_ARE
    services, model = built(deck, tmp_path, parts, with_runtime=False, engine=engine, recipe="stock")
    assert_survives(services, model, parts, 2000, pads=False)


@full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_gpu_survives_hostile_requests(deck, stand_in, tmp_path, engine):
    stand_in("NVIDIA A10")
    # What a cast makes of NaN is the device's own, and MetaSchedule has no default schedule for TVM's RoiAlign there.
    parts = [part for part in PARTS if part not in ("clipped", "old_regions")]
    assert_survives(*built(deck, tmp_path, parts, engine=engine, target="cuda"), parts, 1000, deck.env)


@full
@pytest.mark.parametrize("recipe", ["default", "stock"])
def test_a_torch_model_raises_where_torch_does(deck, tmp_path, recipe):
    (path := tmp_path / "net.py").write_text(TORCH_MODEL)
    found = answers(deck, tmp_path, f"{path}:make", pairs((1, 3), (10**9, 1), (-1, 1)), recipe=recipe)
    assert found[0] == [3, 11]
    assert "ValueError: The operator " in found[1] and "from the inputs 'a', 'b'" in found[1]
    assert recipe == "stock" or "has an index that is not from 0 to 9" in found[2]


@full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_tvm_module_raises_and_a_kernel_keeps_to_its_tensors(deck, tmp_path, engine):
    (path := tmp_path / "own.py").write_text(TVM_OBJECTS)
    requests = pairs((9, 3), (10**12, 1), (5, 0), (-(2**63), -1))
    np.savez(tmp_path / "data.npz", **requests[0])
    settings = {"engine": engine, "data": tmp_path / "data.npz"}
    right, far, by_zero, lowest = answers(deck, tmp_path, f"{path}:module", requests, **settings)
    assert right == [2, 3] and "divide divides an integer by zero. That comes from the input 'b'" in by_zero
    assert far == lowest and "take has an index that is not from 0 to 9" in far
    requests = [each | {"x": np.arange(10, dtype="float32")} for each in requests]
    assert answers(deck, tmp_path, f"{path}:kernel", requests, **settings) == [[2, 3], [2, 9], [2, 5], [2, 9]]


@full
def test_a_size_that_the_data_sets_does_not_overflow(deck, tmp_path):
    text = "g (int64 k) => (y) <int64 zero = {0}, int64 one = {1}> { y = Range(zero, k, one) }"
    onnx.save(onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 17]> {text}'), path := tmp_path / "m.onnx")
    right, huge = answers(deck, tmp_path, path, [{"k": np.int64(3)}, {"k": np.int64(2**62)}])
    assert right == [0, 1, 2] and "Range (output y) gives over 1,073,741,824 elements" in huge
