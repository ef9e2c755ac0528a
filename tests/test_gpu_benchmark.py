"""`make bench-gpu`, with tiny models: our side on the stand-in driver, and torch's on the CPU."""

import contextlib
import json
import math
import os
import signal
import subprocess
import sys

import psutil
import pytest
import torch

from protocol.errors import TunedeckError
from tests.benchmarks.gpu import library_calls, models, run, settings
from tests.benchmarks.gpu.results import Case, Results
from tests.benchmarks.side_turns import Timed
from tests.support import problems
from tests.support.deck import ROOT, alive, until
from tuned.resources import nvml

full = pytest.mark.full
RUN = """
import json, sys
from tests.benchmarks.gpu import run, settings
given = {"makers": "tests.support.tiny_models", "torch_device": "cpu", "batches": [2], **json.loads(sys.argv[1])}
run.benchmark(settings.Settings(**given))
"""


@pytest.fixture
def started(stand_in, tmp_path):
    """Starts a run. Gives its process, and a function that reads its results."""
    stand_in("NVIDIA H100", GPUS_ARCH="90", GPUS_LAUNCH_US="5000")
    path = tmp_path / "results" / "run.json"
    (scratch := tmp_path / "tmp").mkdir()
    with contextlib.ExitStack() as stack:

        def start(**given):
            command = [sys.executable, "-c", RUN, json.dumps({"results": str(path), **given})]
            env = os.environ | {"TMPDIR": str(scratch)}
            process = stack.enter_context(psutil.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True))
            stack.callback(lambda: alive(process) and process.kill())
            return process, lambda: json.loads(path.read_text()) if path.exists() else None

        yield start
    assert not list(scratch.glob("tunedeck-bench-*"))


@full
@pytest.mark.timeout(2400)
@pytest.mark.parametrize(
    ("model", "precision", "torch_calls"),
    [("gpt2", "float16", {"linear", "attention"}), ("convolution", "tf32", {"conv2d"})],
)
def test_a_model_and_its_layers_are_timed_against_torch(started, model, precision, torch_calls):
    process, read = started(models=[model, "broken"], precision=precision, tuning_seconds=8, seconds=2000)
    printed = process.communicate()[0]
    assert process.returncode == 0
    case, broken = read()["cases"]
    assert case["missing"] == {}
    assert list(case["sides"]) == ["eager", "reduce-overhead", "ours"]
    assert all(side["is_right"] and len(side["samples"]) == run.TURNS for side in case["sides"].values())
    assert case["job"]["tuning_seconds"] >= 8
    assert {kernel["backend"] for kernel in case["kernels"]} >= {"triton"}
    assert {layer["torch_call"] for layer in case["layers"]} == torch_calls
    assert all("this model cannot be made" in broken["missing"][what] for what in ("eager", "submitted"))
    assert "broken-2 has no ratio" in read()["missed"]
    ratio = case["sides"]["reduce-overhead"]["ours_over_it"]
    assert f"reduce-overhead: a geometric mean of {ratio:.2f} and at most {ratio:.2f} in 1 of 2 cases" in printed


@full
@pytest.mark.timeout(1200)
def test_tuning_is_cut_in_time_for_the_build(started):
    process, read = started(models=["convolution"], precision="float32", modes=[], tuning_seconds=9999, seconds=240)
    printed = process.communicate()[0]
    (case,) = read()["cases"]
    assert case["job"]["end_reason"] == "time"
    assert case["reached"]["timed"] < 240
    assert f"{case['job']['tuning_seconds']:.0f} of 9999 s of tuning" in printed


@full
def test_a_run_with_too_little_time_says_what_is_missing(started):
    process, read = started(models=["vit"], seconds=3)
    assert "Missing, submitted: time ran out" in process.communicate()[0]
    assert (read()["ending"], read()["missed"]) == ("finished", ["vit-2 has no ratio"])


@full
def test_a_run_that_is_ended_keeps_its_figures_and_leaves_no_process(started):
    process, read = started(models=["convolution"], modes=[], tuning_seconds=9999, seconds=20_000)
    until(lambda: (found := read()) and (found["cases"][0]["job"] or {}).get("trials"), 500)
    children = process.children(recursive=True)
    process.send_signal(signal.SIGTERM)
    assert "timed early" in process.communicate()[0].rpartition("of tuning")[2]
    assert read()["ending"].startswith("was cut short by SIGTERM")
    assert read()["cases"][0]["sides"]["eager"]["ms"]
    until(lambda: not any(map(alive, children)), 10)


@pytest.mark.skipif(bool(nvml.read()), reason="this machine has a GPU")
def test_without_a_gpu_nothing_is_claimed(tmp_path):
    with pytest.raises(TunedeckError, match="Nothing was measured: there is no NVIDIA GPU"):
        run.benchmark(settings.from_variables({"OUT": str(tmp_path)}))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "variables",
    [{"MODELS": "vit,bert"}, {"BATCHES": "0"}, {"PRECISION": "half"}, {"ENGINE": "relay"}],
)
def test_a_wrong_variable_is_named(variables):
    with pytest.raises(TunedeckError, match=list(variables)[-1]):
        settings.from_variables(variables)


def test_only_right_answers_count_toward_the_target(tmp_path):
    def case(batch, ours_seconds, error=0.0):
        return Case("vit", batch, {"ours": Timed(error, [ours_seconds]), "reduce-overhead": Timed(0.0, [1.0])})

    def missed(*cases):
        results = Results(settings.from_variables({"OUT": str(tmp_path)}), {}, list(cases))
        results.save()
        return json.loads((tmp_path / "gpu-metaschedule-float16.json").read_text())["missed"]

    assert missed(case(1, 0.6), case(8, 1.05)) == []  # their arithmetic mean is over the target
    assert missed(case(1, 0.7), case(8, 1.0)) == ["the geometric mean is over 0.8"]
    assert missed(case(1, 0.1), case(8, 1.2)) == ["vit-8 is over 1.1"]
    assert missed(case(1, 0.1, math.inf), case(8, 0.9)) == ["vit-1 has no ratio", "the geometric mean is over 0.8"]


@pytest.mark.parametrize("kind", ["matmul", "convolution", "stem", "grouped", "batch_matmul", "attention", "one_query"])
def test_torch_s_call_has_as_many_results_as_its_layer(kind):
    layer = problems.PROBLEMS[kind]("float32").layer
    assert library_calls.call_for(layer, torch.float32, "cpu")[1]().numel() == math.prod(layer.shape)


@full
@pytest.mark.parametrize(
    ("name", "parameters"),  # the originals' counts; MiniLM's is without its pooler, which it does not use
    [("resnet18", 11_689_512), ("minilm", 22_565_376), ("vit", 86_567_656), ("gpt2", 124_439_808)],
)
def test_a_model_has_its_original_s_size_and_stays_in_float16_s_range(name, parameters):
    module, inputs = models.seeded(getattr(models, name), 1)
    assert sum(each.numel() for each in module.parameters()) == parameters
    largest = []
    for part in module.modules():
        if not list(part.children()):
            part.register_forward_hook(lambda _part, _inputs, output: largest.append(output.abs().max()))
    with torch.no_grad():
        module(*inputs)
    assert 1 < max(largest) < torch.finfo(torch.float16).max / 100
