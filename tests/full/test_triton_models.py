"""Four real models get Triton's kernels, with no GPU, and two of them are right on the stand-in driver."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import front_door, hub_models
from tests.support.deck import ROOT

MODELS = pytest.importorskip("tests.benchmarks.peers.models").MODELS
pytestmark = [pytest.mark.full, pytest.mark.timeout(1800)]


@pytest.fixture(scope="module", params=["resnet18", "minilm", "vit", "gpt2_step"])
def taken_in(request, tmp_path_factory):
    scratch = tmp_path_factory.mktemp(request.param)
    if request.param == "gpt2_step":
        model, dims = hub_models.gpt2_traced(scratch / "model.onnx")[0], {"past": 127}
    else:
        model, dims = MODELS[request.param](scratch / "model.onnx"), {}
    front_door.take_in(model, scratch / "job", "metaschedule", dims=dims)
    return scratch / "job"


@pytest.mark.parametrize("precision", ["float32", "float16"])
@pytest.mark.parametrize("arch", ["sm_80", "sm_90", "sm_120"])
def test_a_model_compiles_to_tensor_cores_without_spills(taken_in, arch, precision):
    command = [sys.executable, "-m", "tests.support.triton_models", taken_in, arch, precision]
    env = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    printed = subprocess.run(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, check=True).stdout
    found = json.loads(printed.splitlines()[-1])
    ours = [task for task in found["tasks"] if task["backend"] == "triton"]
    share = sum(each["calls"] * each["flops"] for each in ours) / sum(e["calls"] * e["flops"] for e in found["tasks"])
    products = [task for task in ours if task["multiplies"]]
    print(f"{share:.4%} of the arithmetic, {len(ours)} kernels, {found['growth']:.2f} times the weights")
    assert share >= 0.95
    assert [task["label"] for task in ours if task["spilled"]] == []
    assert products and [task["label"] for task in products if not task["tensor_cores"]] == []
    assert precision == "float32" or all("float16" in task["types"] for task in products)
    assert found["notes"] == []


@pytest.mark.parametrize("name", ["resnet18", "minilm"])
def test_a_model_in_float16_is_within_its_tolerance(deck, stand_in, tmp_path, name):
    stand_in("NVIDIA H100", GPUS_ARCH="90")
    model = MODELS[name](tmp_path / "model.onnx")
    job = deck.done(deck.submit(model, target="cuda", precision="float16", tune=False), 1700)
    print(f"mean error {job.build.mean_error:.1e}")
    assert job.build.verified
    assert "Trying" not in deck.log(job.id)
