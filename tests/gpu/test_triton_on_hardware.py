"""`make test-gpu`: Triton's kernels on this machine's GPU, where races show too. No test opens a context itself."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

from tests.benchmarks.gpu import run, settings
from tests.support.deck import ENGINES
from tests.support.problems import PROBLEMS
from tests.support.triton_checks import MULTIPLYING, checked_runs
from tuned.compiler.backends.triton.gpu import OLDEST_ARCH
from tuned.processes import runtimes
from tuned.resources import nvml
from tuned.selftest.model import CONVOLUTION_AND_ATTENTION

pytestmark = [pytest.mark.full, pytest.mark.skipif(not nvml.read(), reason="this machine has no NVIDIA GPU")]
DRAWN = 3  # designs of each method, beside the default
MOST_PROCESSES = 16  # each has a context


@pytest.fixture
def arch(gpu):
    if (number := int(re.sub(r"\D", "", gpu.arch))) < OLDEST_ARCH:
        pytest.skip(f"Triton's kernels need sm_{OLDEST_ARCH}")
    return number


@pytest.fixture
def run_cases(gpu, arch):
    """Compiling takes most of the time, so the cases run side by side."""
    processes = 1 if gpu.compute_mode == "exclusive" else min(MOST_PROCESSES, len(os.sched_getaffinity(0)))

    def run_cases(kinds, **case):
        with ThreadPoolExecutor(processes) as pool:
            found = pool.map(lambda kind: checked_runs(arch, [{"kind": kind, "drawn": DRAWN, **case}], gpu.uuid), kinds)
            return [each for runs in found for each in runs]

    return run_cases


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_many_designs_of_each_kind_of_layer_are_right(run_cases, dtype):
    runs = run_cases(PROBLEMS, dtype=dtype)
    assert len(runs) > 2 * len(PROBLEMS)


@pytest.mark.parametrize("precision", ["tf32", "float16", "bfloat16"])
def test_designs_that_round_float32_factors_are_right(run_cases, precision):
    runs = run_cases(MULTIPLYING, dtype="float32", precision=precision, drawn=2)
    assert precision in {each["design"]["unit"] for each in runs}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_job_is_tuned_and_its_build_is_as_accurate_as_float32(deck, gpu, arch, tmp_path, engine):
    if (runtime := runtimes.usual_for(engine, "cuda")) not in runtimes.runtimes():
        pytest.skip(f"the runtime {runtime} is not installed")
    model = CONVOLUTION_AND_ATTENTION
    job = deck.done(deck.submit(model.write(tmp_path), engine=engine, target="cuda", gpus=gpu.uuid, trials=48))
    log = deck.log(job.id)
    assert {task.backend for task in job.tasks if task.constructed} == {"triton"}, log
    causes = {trial.cause for trial in deck.client.trials(job.id)}
    assert causes.isdisjoint({"wrong_answer", "run_error", "run_crash"}), log
    assert (job.build.verified, job.build.cuda_graph) == (True, True), log
    assert model.run_build(Path(job.build.path), runtimes.find(job.runtime), gpu.uuid, tmp_path) < 1e-4


@pytest.mark.skipif(not torch.version.cuda, reason="this torch has no CUDA")
def test_the_benchmark_gets_every_figure_of_tiny_models(arch, tmp_path):
    """That takes a float16 build to a torch service, with its tensors on the GPU."""
    tiny = {"makers": "tests.support.tiny_models", "models": ("convolution", "minilm", "vit", "gpt2"), "batches": (2,)}
    run.benchmark(settings.Settings(results=str(tmp_path / "results.json"), tuning_seconds=5, **tiny))
    for case in json.loads((tmp_path / "results.json").read_text())["cases"]:
        assert case["missing"] == {}
        assert [side["is_right"] for side in case["sides"].values()] == [True] * 3
        assert case["layers"]
