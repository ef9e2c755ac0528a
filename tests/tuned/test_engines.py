"""Each engine through every layer, by the CLI."""

import hashlib
import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from tests.support import models
from tests.support.deck import ENGINES, codes, engines
from tuned.processes import runtimes

COUNT_RECORDS = {
    "metaschedule": "from tvm.s_tir import meta_schedule as m; print(len(m.database.JSONDatabase(work_dir='.')))",
    "ansor": "from tvm import auto_scheduler as a; print(len(list(a.load_records('records.json'))))",
    "autotvm": "from tvm import autotvm as a; print(len(list(a.record.load_from_file('records.json'))))",
}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_model_is_tuned_and_its_library_gives_the_right_answers(two_cores, deck, tmp_path, engine):
    model = models.convnet(tmp_path / "net.onnx")
    given = {"x": np.random.default_rng(5).standard_normal((1, 3, 8, 8), dtype="float32")}
    (expected,) = onnxruntime.InferenceSession(model).run(None, given)
    digest = hashlib.sha256(model.read_bytes()).hexdigest()
    extra = ["--graph-tuner"] if engine == "autotvm" else []
    job = deck.json("submit", model, "--engine", engine, "--trials", 15, "--paused", *extra)["id"]
    model.write_bytes(b"the job has a copy of its own")
    deck.cli("resume", job)

    status = deck.json("wait", "net")
    assert (status["state"], status["end_reason"], status["error"]) == ("done", "trials", None)
    assert (status["trials"], status["failed_trials"], status["eta_seconds"]) == (15, 0, 0)
    spent = status["spent"]
    assert min(spent.pop("prepare"), spent.pop("build"), *(spent[step] for step in ("search", "compile", "time"))) > 0
    assert sum(spent.values()) == pytest.approx(status["tuning_seconds"])
    assert ": prepare " in deck.cli("status", job).stdout
    tasks = status["tasks"]
    products = [task for task in tasks if "transpose" not in task["label"]]  # MetaSchedule tunes changes of layout too
    assert sorted(task["weight"] for task in products) == [1, 1, 2]
    assert sum(task["trials"] for task in tasks) == 15
    assert sorted(task["label"].split(" +")[0].split(" ", 1)[1] for task in products) == [
        "3→8 3x3 @8x8",
        "512→16",
        "8→8 3x3 @8x8",
    ]
    assert all(task["best_ms"] == min(task["untuned_ms"], task["record_ms"]) for task in tasks)
    assert "budget_too_small" in [finding["code"] for finding in status["findings"]]
    first = deck.client.curve(job)[0]
    assert (first.trials, first.estimate_ms) == (0, pytest.approx(sum(t["weight"] * t["untuned_ms"] for t in tasks)))
    source = deck.client.source(job, products[0]["index"])
    assert "tile" in source.schedule or "split" in source.schedule
    assert "conv" in source.computation or "matmul" in source.computation or "compute" in source.computation
    assert (status["build"]["final"], status["build"]["verified"]) == (True, True)
    trials = deck.json("trials", job)["trials"]
    assert len({(trial["task"], trial["hash"]) for trial in trials}) == 15
    first_round = next(
        line for line in deck.client.logs(job, 0) if "round of" in line.text
    )  # a later one may end sooner
    assert first_round.task == max(tasks, key=lambda task: task["weight"] * task["untuned_ms"])["index"]
    log = deck.cli("logs", job, "-f").stdout
    assert "highest expected gain" in log
    assert ("The graph tuner chose" in log) == (engine == "autotvm")

    build = deck.json("build", job, "--wait", "--tuned")
    assert (build["delivered"], build["verified"]) == ("tuned", True)
    assert min(build["latency_ms"], build["untuned_ms"], build["framework_ms"]) > 0
    calls = Counter()
    for kernel in build["kernels"]:
        assert (kernel["source"] == "tuned") == (kernel["why"] is None) == (kernel["task"] is not None)
        calls[kernel["task"]] += kernel["calls"]
    assert [calls[task["index"]] for task in tasks] == [task["weight"] for task in tasks]
    gap = build["gap"]
    assert gap.pop("measured_ms") == build["latency_ms"] == pytest.approx(sum(gap.values()))
    assert (gap["untasked_ms"] > 0) == (engine != "metaschedule")
    assert min(build["warmup_ms"], build["tuned_spread_ms"], build["untuned_spread_ms"]) > 0
    now = deck.json("status", job)
    assert (now["last_build"]["id"], now["built_ms"]) == (build["id"], now["build"]["latency_ms"])
    assert "The tasks alone take" in deck.cli("builds", job).stdout
    assert Path(build["library"]).stat().st_size == build["size_bytes"]

    copy = Path(shutil.copytree(build["path"], tmp_path / "deployed"))
    manifest = json.loads((copy / "manifest.json").read_text())
    assert (manifest["engine"], manifest["model_sha256"], manifest["kernels"]) == (engine, digest, build["kernels"])
    np.savez(copy / "in.npz", **given)
    python = runtimes.find(runtimes.usual_for(engine)).python
    # The import of a name that is None in `sys.modules` fails, wherever Tunedeck is installed.
    script = (
        "import runpy, sys; sys.modules.update(dict.fromkeys(['tunedeck', 'tuned', 'protocol', 'tui', 'torch']));"
        f"runpy.run_path('run.py', run_name='__main__'); {COUNT_RECORDS[engine]}"
    )
    ran = subprocess.run(
        [python, "-I", "-c", script, "in.npz", "out.npz"], cwd=copy, check=True, stdout=subprocess.PIPE
    )
    assert int(ran.stdout) >= 3
    np.testing.assert_allclose(np.load(copy / "out.npz")["arr_0"], expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_a_model_with_nothing_to_tune_says_so_and_builds(shared_deck, tmp_path, engine):
    model = models.single(tmp_path / "m.onnx", "Flatten" if engine == "metaschedule" else "Relu", (2, 3, 4))
    job = shared_deck.done(shared_deck.submit(model, engine=engine))
    assert (job.trials, job.estimate_ms, job.build.verified) == (0, None, True)
    assert codes(job) == ["nothing_to_tune"]
    assert "no schedule left" in shared_deck.refusal("extend", job.id, "--trials", 1)


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_search_space_that_runs_out_ends_the_job(shared_deck, tmp_path, engine):
    tiny = (
        models.single(tmp_path / "m.onnx", "Relu")
        if engine == "metaschedule"
        else models.dense(tmp_path / "m.onnx", 1, 1)
    )
    if engine == "ansor":
        tiny = models.single(tmp_path / "m.onnx", "ReduceMax", (2,))
    job = shared_deck.done(shared_deck.submit(tiny, engine=engine, trials=500))
    assert job.end_reason == "exhausted"
    assert 0 < job.trials == len({trial.hash for trial in shared_deck.client.trials(job.id)}) < 500


@pytest.mark.full
def test_metaschedule_tunes_what_is_static_beside_a_data_dependent_shape(shared_deck, tmp_path):
    job = shared_deck.done(shared_deck.submit(models.data_dependent(tmp_path / "m.onnx"), trials=2))
    assert (job.trials, job.failed_trials, job.build.verified) == (2, 0, True)


@pytest.mark.parametrize("engine", ["ansor", pytest.param("autotvm", marks=pytest.mark.full)])
def test_relay_names_the_operator_with_a_data_dependent_shape(shared_deck, tmp_path, engine):
    job = shared_deck.submit(models.data_dependent(tmp_path / "m.onnx"), engine=engine)
    assert "NonZero" in shared_deck.json("wait", job, status=1)["error"]


@pytest.mark.full
def test_ansor_builds_a_tuned_batch_matmul_with_a_constant(shared_deck, tmp_path):
    model = models.attention(tmp_path / "m.onnx")
    job = shared_deck.done(shared_deck.submit(model, engine="ansor", trials=2))
    assert "batch_matmul" in job.tasks[0].name
    assert job.failed_trials == 0
    assert shared_deck.client.build(job.id, tuned=True, wait=True).delivered == "tuned"


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_rewritten_model_under_tvm_s_own_search_parameters_gives_the_right_answers(shared_deck, tmp_path, engine):
    model = models.normalized(tmp_path / "m.onnx")
    job = shared_deck.json("submit", model, "--engine", engine, "--search", "Stock", "--trials", 5)["id"]
    assert (shared_deck.done(job).search, shared_deck.client.job(job).failed_trials) == ("stock", 0)
    build = shared_deck.client.build(job, tuned=True, wait=True)
    assert (build.delivered, build.verified) == ("tuned", True)


def test_a_table_that_is_looked_up_keeps_its_layout(shared_deck, tmp_path):
    """TVM's search would lay it out as if the one row that it reads were all of it."""
    lookup = [models.node("Gather", ["table", "ids"], ["y"])]
    model = models.save(tmp_path / "m.onnx", lookup, {"ids": (models.INT64, [1, 1])}, table=(300, 576))
    job = shared_deck.done(shared_deck.submit(model, trials=3, threads=1))
    assert {trial.cause for trial in shared_deck.client.trials(job.id)} == {None}
