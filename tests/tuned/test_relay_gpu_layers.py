"""On the stand-in driver, Triton's kernels against those of Ansor and AutoTVM."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from tests.support import builds, models
from tuned.processes import runtimes

pytestmark = pytest.mark.full
LAUNCH_MS = 20
# The stand-in has no speeds of its own to count on, so each kernel takes a while, and the slow side has many.
KERNEL_MS = 5
SLOW_PRODUCTS = """
import dataclasses, sys
(module,) = (module for name, module in sys.modules.items() if name.endswith("triton.backend"))
real = module.TritonBackend.emit

def emit(backend, problem, design, symbol):
    kernel = real(backend, problem, design, symbol)
    is_product = isinstance(problem.layer, module.Matmul) and not problem.layer.window
    return dataclasses.replace(kernel, launches=kernel.launches * (8 if is_product else 1))

module.TritonBackend.emit = emit
"""
RUN_ON_CPU = """
import sys, numpy as np, tvm.relay
given, wanted = (np.load(f"{sys.argv[1]}/{name}.npz")["arr_0"] for name in ("inputs", "outputs"))
module = tvm.ir.load_json(open("module.json").read())
found = tvm.relay.create_executor("graph", module, target="llvm").evaluate()(given).numpy()
np.testing.assert_allclose(found, wanted, atol=0.05 * np.abs(wanted).mean())
"""


@pytest.mark.parametrize("engine", ["ansor", "autotvm"])
def test_each_layer_goes_to_the_faster_side_and_the_build_needs_no_triton(deck, stand_in, tmp_path, engine):
    gpus = stand_in("NVIDIA H100", GPUS_ARCH="90", GPUS_KERNEL_US=str(1000 * KERNEL_MS))
    (setup := tmp_path / "slow.py").write_text(SLOW_PRODUCTS)
    model = models.small_network(tmp_path / "model.onnx")
    job = deck.done(deck.submit(model, engine=engine, target="cuda", task_trials=2, setup=str(setup)))
    log = deck.log(job.id)
    assert "Trying" not in log
    assert all(task.record_ms and not task.failed_trials for task in job.tasks if task.constructed), log
    winners = {contest.name.split()[0]: contest.won_by for contest in job.contests}
    assert (winners["conv2d"], winners["matmul"]) == ("triton", engine)
    build = deck.client.get_build(job.build.id)
    assert (build.delivered, build.verified, build.cuda_graph) == ("tuned", True, True), log
    kernels = json.loads(Path(build.path, "manifest.json").read_text())["kernels"]
    backends = {kernel["backend"] for kernel in kernels if kernel["source"] == "tuned"}
    assert backends == {"triton", "tvm"}

    inputs = {"x": np.random.default_rng(7).standard_normal((5, 3, 3, 3), dtype="float32")}
    python = runtimes.find(runtimes.MANAGED).python  # it has no Triton, and the build brings the plug-in
    env = deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0]}
    output = builds.first_output(shutil.copytree(build.path, tmp_path / "moved"), tmp_path, inputs, python, env)
    assert np.allclose(output, onnxruntime.InferenceSession(model).run(None, inputs)[0], atol=1e-5)


def test_a_change_of_layout_is_timed_in_a_cuda_graph_as_the_tasks_are(deck, stand_in, tmp_path):
    stand_in("NVIDIA H100", GPUS_ARCH="90", GPUS_LAUNCH_US=str(1000 * LAUNCH_MS))
    job = deck.submit(models.small_network(tmp_path / "model.onnx"), engine="ansor", target="cuda", task_trials=1)
    job = deck.when(job, lambda found: any(each.fixed_ms for each in found.contests))
    assert all((each.fixed_ms or 0) < LAUNCH_MS for each in job.contests)


def test_a_trial_of_a_layer_becomes_a_script_for_stock_tvm(deck, stand_in, tmp_path):
    gpus = stand_in("NVIDIA H100", GPUS_ARCH="90")
    model = models.save(tmp_path / "model.onnx", [models.node("Softmax", ["x"], ["y"])], {"x": (models.FLOAT, [5, 33])})
    job = deck.when(deck.submit(model, engine="autotvm", target="cuda"), lambda found: found.trials)
    assert [task.backend for task in job.tasks] == ["triton"]
    deck.cli("repro", job.id, next(deck.client.trials(job.id)).id, "-o", tmp_path / "trial.py")
    command = [runtimes.find(job.runtime).python, "-I", tmp_path / "trial.py"]
    env = deck.env | {"CUDA_VISIBLE_DEVICES": gpus.uuids[0]}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert "It is right." in done.stdout, done.stderr


@pytest.mark.parametrize("precision", ["float16", "bfloat16"])
def test_an_exported_module_with_16_bit_tensors_runs_on_stock_tvm(deck, stand_in, tmp_path, precision):
    stand_in("NVIDIA H100", GPUS_ARCH="90")
    model = models.small_network(tmp_path / "model.onnx")
    job = deck.done(deck.submit(model, engine="autotvm", target="cuda", precision=precision, trials=1))
    assert "Trying" not in deck.log(job.id)
    deck.cli("export", job.id, tmp_path / "records", "--module", tmp_path / "module.json")
    command = [runtimes.find(runtimes.MANAGED).python, "-I", "-c", RUN_ON_CPU, deck.client.job_folder(job.id)]
    done = subprocess.run(
        command, cwd=tmp_path, env=deck.env | {"TOPHUB_LOCATION": "NONE"}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
