"""Each kind of model that people export gets in by the first way, and is right."""

import os

import numpy as np
import onnx
import pytest
import torch

from tests.support import exported, front_door, models
from tests.support.deck import ENGINES
from tuned.intake.unsupported import ONLY_IN_RELAY
from tuned.wire.errors import Refusal
from tuned.worker.graph import constants

pytestmark = pytest.mark.filterwarnings("ignore")
# It builds slowly, so the other kinds meet it only in whole jobs.
FOR_RELAY = ["control_flow", "in_bfloat16", "inputs_named_as_weights", "overflows", "pools_that_round_up", "u_net"]


@pytest.fixture(autouse=True)
def as_in_a_new_process():
    torch.manual_seed(0)
    yield
    torch.set_grad_enabled(True)


def taken_in(kind, folder, engine):
    (folder := folder / kind).mkdir()
    assert front_door.take_in(exported.KINDS[kind](folder / kind), folder / "job", engine)["notes"] == []
    assert (folder / "job/normal.onnx").exists()
    return folder / "job"


@pytest.mark.parametrize("engine", ["metaschedule", "autotvm"])
def test_the_untuned_build_is_right(tmp_path, engine):
    kinds = list(exported.KINDS) if engine == "metaschedule" else FOR_RELAY
    results = front_door.built(engine, [taken_in(kind, tmp_path, engine) for kind in kinds])
    found = {kind: (each["fault"], each["notes"]) for kind, each in zip(kinds, results, strict=True)}
    assert found == dict.fromkeys(kinds, (None, []))


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", exported.KINDS)
def test_a_job_ends_in_a_verified_build(shared_deck, tmp_path, kind, engine):
    model = exported.KINDS[kind](tmp_path / kind)
    job = shared_deck.client.wait(shared_deck.submit(model, engine=engine, trials=8))
    if kind in exported.DEPEND_ON_DATA and engine != "metaschedule":
        assert "depends on the data" in job.error
    else:
        assert (job.error, job.build.verified, job.trials) == (None, True, 8 if job.tasks else 0)
        assert "Trying" not in shared_deck.log(job.id)


def test_convolutions_stay_channels_last_beside_operators_that_cannot_be(tmp_path, monkeypatch):
    monkeypatch.setitem(os.environ, "WITH_TASKS", "1")
    for result in front_door.built(
        "metaschedule", [taken_in(kind, tmp_path, "metaschedule") for kind in ("u_net", "shuffle")]
    ):
        convolutions = [computation for _, computation in result["tasks"] if "conv2d" in computation]
        assert len(convolutions) >= 3
        assert not any("conv2d_nchw" in each for each in convolutions)


def test_a_kernel_with_nothing_to_search_is_no_task(tmp_path, monkeypatch):
    monkeypatch.setitem(os.environ, "WITH_TASKS", "1")
    (result,) = front_door.built("metaschedule", [taken_in("suppression", tmp_path, "metaschedule")])
    labels = " ".join(label for label, _ in result["tasks"])
    assert ("matmul" in labels, "non+max" in labels, "shape+func" in labels) == (True, False, False)


@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_quantized_weights_stay_small(tmp_path, engine):
    from onnxruntime import quantization

    quantization.quantize_dynamic(model := models.dense(tmp_path / "m.onnx", width=1024), model)
    front_door.take_in(model, folder := tmp_path / "job", engine)
    assert front_door.built(engine, [folder])[0]["fault"] is None
    assert (folder / "model.so").stat().st_size < 1.3 * 1024**2


def test_a_widened_weight_is_traced_to_itself_and_not_to_a_smaller_one_with_the_same_values():
    random = np.random.default_rng(0)
    weights = [(name, random.integers(-127, 128, (size, 64), "int8")) for name, size in (("small", 64), ("large", 256))]
    assert constants._origin(weights[1][1].T.astype("int32") - 3, weights) == "large"
    assert constants._origin(random.integers(-127, 128, (256, 64)), weights) is None


def test_another_engine_is_suggested_only_if_it_has_the_operator(tmp_path):
    assert set(ONLY_IN_RELAY) <= set(front_door.operators("ansor")) - set(front_door.operators("metaschedule"))
    nodes = [models.node("Relu", ["x"], ["a b"]), models.node("Det", ["a b"], ["y"], "last")]
    model = models.save(tmp_path / "det.onnx", nodes, {"x": (models.FLOAT, [4, 4])})
    with pytest.raises(Refusal, match=r"import Det \(node last\). To tune 50% of its arithmetic, add --output 'a b'$"):
        front_door.take_in(model, tmp_path / "whole", "metaschedule")
    assert front_door.take_in(model, tmp_path / "cut", "metaschedule", outputs=["a b"])["outputs"][0]["shape"] == [4, 4]

    line = models.node("LinearRegressor", ["x"], ["y"], domain="ai.onnx.ml", coefficients=[1.0] * 4, intercepts=[0.5])
    with pytest.raises(Refusal, match="use --engine ansor"):
        front_door.take_in(
            exported.written(tmp_path / "ml", [line], {"x": (models.FLOAT, [4, 4])}), tmp_path / "a", "metaschedule"
        )
    with pytest.raises(Refusal, match=r"cannot import GRU, LSTM, RNN.*The default recipe"):
        front_door.take_in(exported.recurrent(tmp_path / "old"), tmp_path / "b", "metaschedule", normalizes=False)


def test_the_normal_form_has_no_arithmetic_on_shapes_and_nothing_that_does_nothing(tmp_path):
    graph = onnx.load(taken_in("shape_arithmetic", tmp_path, "ansor") / "normal.onnx").graph
    operators, stored = [node.op_type for node in graph.node], {each.name for each in graph.initializer}
    assert not {"Shape", "If", "Cast", "Constant", "ConstantOfShape", "Range"} & set(operators)
    assert (operators.count("Identity"), operators.count("MatMul")) == (1, 1)
    assert all(set(node.input) - stored for node in graph.node)
