"""Beside stock TVM: its scripts' logs come in, and our exports go back to it."""

import shutil
import subprocess

import pytest

from tests.support import models
from tests.support.deck import ENGINES, ROOT, codes
from tuned.processes import runtimes

pytestmark = pytest.mark.full
TARGET = "llvm -mcpu=haswell"  # the script's


def stock(engine, action, model, folder):
    runtime = runtimes.find(runtimes.usual_for(engine))
    command = [runtime.python, ROOT / "tests/support/stock_script.py", engine, action, model]
    # With torch on the path, stock MetaSchedule's builders may take minutes to start.
    (folder / "torch.py").write_text("raise ModuleNotFoundError('no torch', name='torch')\n")
    env = runtime.environment(1) | {"PYTHONPATH": str(folder)}
    return subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True)


def log_in(folder, engine):
    return folder / ("records" if engine == "metaschedule" else "records.json")


def convolutions(path, count, channels=8):
    """Stock Ansor fails on every dense layer."""
    names, window = ["x", "h", "y"][:: 3 - count], {"kernel_shape": [3, 3], "pads": [1, 1, 1, 1]}
    nodes = [models.node("Conv", [names[at], f"w{at}"], [names[at + 1]], **window) for at in range(count)]
    weights = {f"w{at}": (2 * channels << at, channels << at, 3, 3) for at in range(count)}
    return models.save(path, nodes, {"x": (models.FLOAT, [1, channels, 16, 16])}, **weights)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_script_is_watched_live_and_its_log_is_imported_and_built(deck, tmp_path, engine):
    model, log = convolutions(tmp_path / "m.onnx", 1), log_in(tmp_path, engine)
    watch = deck.client.watch(log).id
    with stock(engine, "tune", model, tmp_path) as script:
        script.communicate()
    assert script.returncode == 0
    job = deck.when(watch, lambda found: found.trials >= 8)
    (task,) = deck.json("inspect", log)["tasks"]
    assert (job.engine, job.trials, job.watch.skipped_lines) == (engine, 8, 0)
    assert job.tasks[0].best_ms == pytest.approx(task["best_ms"])

    assert deck.client.import_log(log).added == task["records"] - task["failed"]
    build = deck.json("build", model, "--log", log, "--tuned")
    assert (build["verified"], build["delivered"]) == (True, "tuned")
    assert [kernel["source"] for kernel in build["kernels"] if kernel["task"] is not None] == ["tuned"]
    assert "records_unmatched" not in codes(deck.client.job(build["job"]))


@pytest.mark.parametrize("recipe", ["stock", "default"])
@pytest.mark.parametrize("engine", ENGINES)
def test_stock_tvm_applies_an_export_to_the_same_kernels(deck, tmp_path, engine, recipe):
    model = convolutions(tmp_path / "m.onnx", 2) if recipe == "stock" else models.convnet(tmp_path / "m.onnx")
    job = deck.done(deck.submit(model, engine=engine, recipe=recipe, target=TARGET, trials=12))
    tuned = {
        kernel.task for kernel in deck.client.build(job.id, tuned=True, wait=True).kernels if kernel.source == "tuned"
    }
    deck.cli("export", job.id, log_in(tmp_path, engine), "--module", tmp_path / "module.json")
    shutil.copy(ROOT / "tuned/worker/compat/relay_fixes.py", tmp_path)
    with stock(engine, "apply", model if recipe == "stock" else "module.json", tmp_path) as script:
        assert int(script.communicate()[0].split()[-1]) == len(tuned) == len(job.tasks) >= 2


@pytest.mark.parametrize("engine", ["ansor", "autotvm"])
def test_stock_tvm_skips_the_designs_of_a_job_with_layers_and_applies_the_engine_s_records(deck, tmp_path, engine):
    model = convolutions(tmp_path / "m.onnx", 2, channels=64)  # with few, its changes of layout alone may lose a layer
    job = deck.done(deck.submit(model, engine=engine, target=TARGET, threads=1, task_trials=2, trials=100))
    deck.cli("export", job.id, log := log_in(tmp_path, engine), "--module", tmp_path / "module.json")
    assert log.read_text().count("# tunedeck.design") == sum(task.trials for task in job.tasks if task.constructed) > 0
    own = [task for task in job.tasks if task.record_ms and not task.constructed]
    shutil.copy(ROOT / "tuned/worker/compat/relay_fixes.py", tmp_path)
    with stock(engine, "apply", "module.json", tmp_path) as script:
        assert int(script.communicate()[0].split()[-1]) == len(own) == 2
