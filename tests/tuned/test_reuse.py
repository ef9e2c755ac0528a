"""Records going from job to job, and out through a log and in again."""

import json
from pathlib import Path

import onnx
import pytest

from tests.support import models
from tests.support.deck import ENGINES, Deck, codes, engines


def with_other_weights(path):
    model = onnx.load(path)
    for weight in model.graph.initializer:
        weight.CopyFrom(onnx.numpy_helper.from_array(-onnx.numpy_helper.to_array(weight), weight.name))
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_a_network_that_was_tuned_before_is_built_before_any_trial(deck, tmp_path, engine):
    model = models.dense(tmp_path / "m.onnx", 64, 128)
    first = deck.done(deck.submit(model, engine=engine, trials=6))
    second = deck.done(deck.submit(with_other_weights(model), engine=engine, trials=4, reuse=True))
    assert [task.inherited for task in second.tasks] == [first.trials - first.failed_trials]
    assert "Starting from" in deck.log(second.id).partition("round of")[0]
    earlier, later = ({trial.hash for trial in deck.client.trials(job.id)} for job in (first, second))
    assert len(later - earlier) == second.trials == 4
    early, final = deck.client.builds(second.id)
    assert (early.scheduled, early.verified, final.final) == (True, True, True)
    assert early.delivered == "tuned" or engine != "metaschedule"  # the others' default kernels may win

    deck.client.export(first.id, log := tmp_path / "log")
    assert deck.json("submit", model, "--log", log, "--paused", "--no-wait")["recipe"] == "default"


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("recipe", ["default", "stock"])
def test_an_export_builds_in_another_home(deck, tmp_path, engine, recipe):
    model, log = models.mlp(tmp_path / "m.onnx"), tmp_path / "log"
    job = deck.done(deck.submit(model, engine=engine, recipe=recipe, trials=8))
    assert job.failed_trials == 0
    deck.cli("export", job.name, log)
    found = deck.json("inspect", log)
    assert (found["format"], found["records"]) == (engine, 8)
    assert [task["best_ms"] for task in found["tasks"]] == pytest.approx([t.record_ms for t in job.tasks], rel=1e-4)

    with Deck(tmp_path / "other") as other:
        build = other.json("build", model, "--log", log, "--tuned")
        built = other.client.job(build["job"])
    assert (build["verified"], build["delivered"], built.trials) == (True, "tuned", 0)
    assert built.recipe == ("default" if engine == "autotvm" else recipe)  # its tasks are the same under both
    assert {k["task"] for k in build["kernels"] if k["source"] == "tuned"} == {0, 1}
    assert "records_unmatched" not in codes(built)


@pytest.mark.full
@pytest.mark.parametrize("engine", ENGINES)
def test_a_log_that_does_not_fit_says_why(deck, tmp_path, engine):
    job = deck.done(deck.submit(models.mlp(tmp_path / "m.onnx"), engine=engine, recipe="stock", trials=4))
    deck.client.export(job.id, log := tmp_path / "log", best=True)
    build = deck.json("build", models.mlp(tmp_path / "m.onnx", batch=8), "--log", log)
    assert (build["verified"], build["delivered"]) == (True, "untuned")
    assert "fits none of the model's tasks, so the job starts untuned, by the recipe default" in deck.log(build["job"])
    (finding,) = (each for each in build["findings"] if each["code"] == "records_unmatched")
    assert "2 of 2 tasks" in finding["message"]
    assert "another batch size (16x" in finding["message"]
    other = "ansor" if engine != "ansor" else "autotvm"
    assert f"records of {engine}, not {other}" in deck.refusal(
        "submit", tmp_path / "m.onnx", "--log", log, "--engine", other
    )


@pytest.mark.full
def test_imported_records_count_only_as_they_are_timed_here(deck, dense, tmp_path):
    job = deck.done(deck.submit(dense, engine="ansor", recipe="stock", trials=8))
    deck.client.export(job.id, log := tmp_path / "log")
    rows = [json.loads(line) for line in log.read_text().splitlines()]
    for number, row in enumerate(rows):
        row["r"][0] = [1e-12 * (number + 1)]
    rows[0]["i"][1][1].append(["SP", 99, 99, 1, [1], 1])
    rows[1]["i"][1][1].append(["PR", 2, 0, "import_llvm"])
    log.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with Deck(tmp_path / "other") as other:
        other.client.import_log(log)
        job = other.done(other.submit(dense, engine="ansor", recipe="stock", trials=4, reuse=True))
        assert other.json("export", job.id, tmp_path / "timed")["records"] == 3 + 4
    assert job.tasks[0].inherited == 6
    assert job.tasks[0].best_ms > 1e-4


def layer_model(folder):
    """Its one product is large enough to become a layer."""
    return models.dense(folder / "m.onnx", 64, 256)


@pytest.mark.full
@pytest.mark.parametrize("engine", ["ansor", "autotvm"])
def test_a_layer_s_designs_go_to_later_jobs_and_through_a_log(deck, tmp_path, engine):
    model, log = layer_model(tmp_path), tmp_path / "log"
    job = deck.done(deck.submit(model, engine=engine, threads=1, trials=4))
    (layer,) = (task for task in job.tasks if task.constructed)
    assert "The job has layers" in deck.cli("export", job.id, log).stdout
    logged = deck.json("inspect", log)
    assert (logged["format"], logged["records"], logged["skipped_lines"]) == (engine, 4, 0)
    assert next(task for task in logged["tasks"] if task["name"] == layer.label)["best_ms"] == pytest.approx(
        layer.record_ms
    )
    heir = deck.submit(model, engine=engine, threads=1, reuse=True, tune=False)
    assert deck.done(heir).tasks[layer.index].inherited == layer.trials

    applied = deck.client.build(job.id, tuned=True, wait=True)
    with Deck(tmp_path / "other") as other:
        for source, count in ((Path(applied.path, "records.json"), 1), (log, layer.trials)):
            build = other.json("build", model, "--log", source, "--tuned")
            built = other.client.job(build["job"])
            assert (build["verified"], built.tasks[layer.index].inherited) == (True, count)
            assert [(each["backend"], each["source"]) for each in build["kernels"]] == [("cpu", "tuned")]
            assert "records_unmatched" not in codes(built)


@pytest.mark.full
@pytest.mark.parametrize("engine", ["ansor", "autotvm"])
def test_an_export_without_layers_gets_a_job_without_them(deck, tmp_path, engine):
    model = layer_model(tmp_path)
    job = deck.done(deck.submit(model, engine=engine, layers=False, threads=1, trials=2))
    log = tmp_path / "log"
    assert "has layers" not in deck.cli("export", job.id, log).stdout
    built = deck.done(deck.submit(model, engine=engine, logs=[log], threads=1, tune=False))
    assert [(task.constructed, task.inherited) for task in built.tasks] == [(False, 2)]
    assert not deck.client.spec(built.id).graph.layers


@pytest.mark.full
def test_a_script_s_imported_log_keeps_autotvm_to_its_own_kernels_if_it_fits(deck, tmp_path):
    model = layer_model(tmp_path)
    job = deck.done(deck.submit(model, engine="autotvm", recipe="stock", threads=1, trials=2))
    deck.client.export(job.id, log := tmp_path / "log")
    deck.client.remove(job.id)
    rows = [json.loads(line) for line in log.read_text().splitlines()]
    for row in rows:
        row["result"][2] = 0.5  # a script notes how long each measurement took
    log.write_text("".join(json.dumps(row) + "\n" for row in rows))
    deck.client.import_log(log)

    heir = deck.done(deck.submit(model, engine="autotvm", reuse=True, threads=1, tune=False))
    assert [(task.constructed, task.inherited) for task in heir.tasks] == [(False, 2)]
    assert "and so has no layers" in deck.log(heir.id)
    other = models.dense(tmp_path / "other.onnx", 96, 256)
    for path, reuse in ((model, False), (other, True)):
        assert deck.client.spec(deck.submit(path, engine="autotvm", reuse=reuse, paused=True)).graph.layers
