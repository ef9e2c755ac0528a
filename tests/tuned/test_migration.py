"""A job of a lower revision is lowered anew. tests/full/test_released_home.py has homes that real releases made."""

import contextlib
import os
import sqlite3
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from tests.support import builds, models
from tests.support.deck import until
from tests.support.models import FLOAT, node
from tuned.jobs.migrate import folders


def two_layers(path, activation="Relu"):
    nodes = [node("MatMul", ["x", "a"], ["h"]), node(activation, ["h"], ["r"]), node("MatMul", ["r", "b"], ["y"])]
    return models.save(path, nodes, {"x": (FLOAT, [96, 256])}, a=(256, 320), b=(320, 128))


def lower_revision(store_path):
    with contextlib.closing(sqlite3.connect(store_path)) as store, store:
        store.execute(
            "UPDATE jobs SET plan = json_remove(json_set(plan, '$.revision', 0), '$.operators'), "
            "state = json_remove(state, '$.build.revision')"
        )
        store.execute("UPDATE builds SET state = json_set(state, '$.revision', 0, '$.latency_ms', 0.0001)")


def outdate(deck, job):
    """As if an earlier release had made it, and had lowered its first layer to another kernel than today's."""
    deck.cli("daemon", "stop")
    lower_revision(deck.home.store)
    Path(job.model).unlink()
    return two_layers(deck.home.job_folder(job.id) / "model.onnx", "Abs")


def assert_computes(build, model, scratch):
    inputs = {"x": np.random.default_rng(3).standard_normal((96, 256), dtype="float32")}
    expected = onnxruntime.InferenceSession(model).run(None, inputs)[0]
    assert np.allclose(builds.first_output(Path(build.path), scratch, inputs), expected, atol=1e-3)


def test_a_changed_layer_starts_from_its_best_design_and_the_old_one_keeps_its_history(deck, tmp_path):
    old = deck.done(deck.submit(two_layers(tmp_path / "m.onnx"), trials=6, threads=1))
    trials = list(deck.client.trials(old.id))
    stored = outdate(deck, old)

    build = deck.client.build(old.id, tuned=True, wait=True)
    job = deck.client.job(old.id)
    assert (build.verified, job.state, job.best_build, job.trials) == (True, "done", build.id, 6)
    assert list(deck.client.trials(job.id)) == trials
    (retired,) = (task for task in job.tasks if task.is_retired)
    kept, successor = job.current_tasks
    assert (retired.label, successor.label) == ("matmul 256→320 @96 +relu", "matmul 256→320 @96 +abs")
    assert (kept.trials + retired.trials, kept.best_record) == (6, old.tasks[kept.index].best_record)
    assert (successor.trials, successor.inherited) == (0, retired.trials)
    assert deck.client.source(job.id, successor.index).schedule == deck.client.source(job.id, retired.index).schedule
    assert {(each.task, each.source) for each in build.kernels} == {(kept.index, "tuned"), (successor.index, "tuned")}
    assert_computes(build, stored, tmp_path)
    assert Path(old.build.library).exists()


@pytest.mark.full
@pytest.mark.parametrize("order", ["list_operators", "compile_build", "adopt"])
def test_a_migration_that_is_killed_starts_again_and_happens_once(deck, faults, tmp_path, order):
    old = deck.done(deck.submit(two_layers(tmp_path / "m.onnx"), trials=6, threads=1))
    outdate(deck, old)
    reached = tmp_path / "reached"
    stall = f"if call['method'] == {order!r}: open({str(reached)!r}, 'w'); __import__('time').sleep(600)"
    (faults / "worker").write_text(stall)
    deck.client.extend(old.id, trials=4)
    until(reached.exists)
    deck.when(old.id, lambda job: job.waiting_for == "its model to be lowered anew")
    assert deck.client.export(old.id, tmp_path / "meanwhile").records == 6
    (faults / "worker").unlink()
    deck.kill(deck.daemon())
    deck.cli("daemon", "start")

    job = deck.done(old.id)
    assert (job.trials, job.failed_trials, job.last_build.verified, len(job.tasks)) == (10, 0, True, 3)
    assert [task.trials for task in job.tasks if task.is_retired] == [
        task.trials for task in old.tasks if "relu" in task.label
    ]
    assert deck.client.build(job.id, wait=True).verified
    assert deck.log(job.id).count("The model is lowered anew") == 1


@pytest.mark.full
def test_a_model_that_cannot_be_taken_in_again_leaves_the_job_as_it_was(deck, tmp_path):
    old = deck.done(deck.submit(two_layers(tmp_path / "m.onnx"), trials=4, threads=1))
    outdate(deck, old).write_text("damaged")
    build = deck.client.build(old.id, wait=True)
    assert (build.state, "cannot be lowered anew" in build.error) == ("failed", True)
    job = deck.client.job(old.id)
    assert (job.state, job.tasks, job.best_build) == ("done", old.tasks, old.best_build)
    assert deck.client.export(old.id, tmp_path / "records").records == 4


@pytest.mark.full
@pytest.mark.parametrize(("now", "built"), [("Relu", "Relu"), ("Neg", "Abs")])
def test_the_user_s_file_takes_the_copy_s_place_only_if_it_is_unchanged(deck, tmp_path, now, built):
    old = deck.done(deck.submit(model := two_layers(tmp_path / "m.onnx"), tune=False, threads=1))
    outdate(deck, old)
    two_layers(model, now)
    build = deck.client.build(old.id, wait=True)
    assert_computes(build, two_layers(tmp_path / "expected.onnx", built), tmp_path)


@pytest.mark.full
def test_the_folder_of_a_run_is_built_again(deck, dense, tmp_path):
    command = ["run", dense, "-o", tmp_path / "out", "--engine", "autotvm", "--trials", 2]
    old = deck.json(*command)
    lower_revision(tmp_path / "out/.tunedeck/store.sqlite")
    new = deck.json(*command)
    assert (new["job"]["trials"], new["build"]["id"]) == (2, old["build"]["id"] + 1)
    assert deck.json(*command)["build"]["id"] == new["build"]["id"]


def tree(folder, files=None):
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("steps", range(1, 9))
def test_replacing_a_job_s_files_may_stop_at_any_step(tmp_path, monkeypatch, steps):
    kept = {"builds/1/model.so": "kept", "notes.txt": "kept"}
    new = dict.fromkeys(("model.onnx", "tasks.pickle", "shapes/1/model.onnx"), "new")
    old = dict.fromkeys((*new, "normal.onnx", "shapes/1/normal.onnx", "untuned/model.so"), "old")
    tree(job := tmp_path / "job", kept | old)
    tree(fresh := tmp_path / "fresh", new)
    left = iter(range(steps))

    def until_killed(function):
        def step(*args, **options):
            if next(left, None) is None:
                raise SystemExit
            return function(*args, **options)

        return step

    with monkeypatch.context() as patch:
        for name in ("replace", "unlink"):
            patch.setattr(os, name, until_killed(getattr(os, name)))
        with pytest.raises(SystemExit):
            folders.replace_files(job, fresh)
    folders.finish(job)
    assert tree(job) == kept | new
