"""A whole home that an earlier release made opens, and its jobs build and tune on."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from tests.support import awkward_models, builds, models, torch_models
from tests.support.daemons import released_tree
from tests.support.deck import ENGINES, ROOT, until
from tuned.processes import runtimes

pytestmark = [pytest.mark.full, pytest.mark.timeout(1800)]


@contextlib.contextmanager
def released_daemon(deck, commit, tree):
    """Runs the code of that commit, out of git. Gives a function that runs its commands."""
    released_tree(tree, commit)

    def released(*args, as_json=True):
        command = [sys.executable, "-m", "tunedeck", *map(str, args), *["--json"] * as_json]
        printed = subprocess.run(command, cwd=tree, env=deck.env, stdout=subprocess.PIPE, text=True, check=True).stdout
        return json.loads(printed) if as_json else printed

    with subprocess.Popen([sys.executable, "-m", "tunedeck", "daemon", "run"], cwd=tree, env=deck.env) as daemon:
        try:
            until(lambda: deck.home.daemon_pid() == daemon.pid)
            yield released
        finally:
            daemon.terminate()


def history(deck, job):
    client = deck.client
    lines = [line.text for line in client.logs(job)]
    return list(client.trials(job)), client.curve(job), lines, [build.library for build in client.builds(job)]


def opens_whole(deck, before, folder):
    """Checks what the job was against what its release said, and that it can be exported and fetched."""
    now, job = deck.json("status", before["id"]), before["id"]
    for key in ("state", "trials", "built_ms"):
        assert now[key] == before[key]
    assert now["build"]["library"] == before["build"]["library"]
    assert [(t["label"], t["trials"]) for t in now["tasks"]] == [(t["label"], t["trials"]) for t in before["tasks"]]
    folder.mkdir()
    assert deck.client.export(job, folder / "records", module=folder / "module.json").records == before["trials"]
    assert "of an earlier release" in deck.cli("fetch", job, "-o", folder / "build").stderr
    trials, curve, lines, _ = kept = history(deck, job)
    assert (len(trials), bool(curve), bool(lines)) == (before["trials"], True, True)
    assert "import tvm" in deck.client.repro(job, trials[0].id)
    return kept


def migrates_whole(deck, before, folder):
    """Builds it, with no new trial, and then tunes it on. Gives the job and its build as they were in between."""
    kept = opens_whole(deck, before, folder)
    build = deck.client.build(before["id"], tuned=True, wait=True)
    migrated = deck.client.job(before["id"])
    assert (build.error, build.verified, migrated.best_build) == (None, True, build.id)
    assert (migrated.state, migrated.trials) == ("done", before["trials"])
    assert [now[: len(then)] for now, then in zip(history(deck, migrated.id), kept, strict=True)] == list(kept)
    assert deck.client.export(migrated.id, folder / "later", module=folder / "later.json").records >= before["trials"]

    deck.client.extend(migrated.id, trials=2)
    job = deck.done(migrated.id)
    assert (job.trials, job.failed_trials, job.last_build.verified) == (before["trials"] + 2, 0, True)
    assert len({(trial.task, trial.hash) for trial in deck.client.trials(job.id)}) == job.trials
    assert [t.trials for t in job.tasks if t.is_retired] == [t.trials for t in migrated.tasks if t.is_retired]
    assert deck.log(job.id).count("The model is lowered anew") == 1
    return migrated, build


def finished(released, model, *flags, trials=4):
    return released("wait", released("submit", model, "--trials", trials, "--no-reuse", *flags)["id"])


@pytest.mark.parametrize("commit", ["5d5a91e", "535c2d7"])
def test_a_job_of_each_engine_opens_whole_and_goes_on(deck, mlp, tmp_path, commit):
    with released_daemon(deck, commit, tmp_path / "released") as released:
        jobs = [finished(released, mlp, "--engine", engine) for engine in ENGINES]
        waiting = released("submit", mlp, "--engine", "autotvm", "--trials", 2, "--paused")
    assert isinstance(waiting["recipe"], int)  # it really was the released code
    assert deck.client.compare(*(each["id"] for each in jobs)).framework_ms > 0
    inputs = {"x": np.random.default_rng(5).standard_normal((16, 64), dtype="float32")}
    expected = onnxruntime.InferenceSession(mlp).run(None, inputs)[0]
    for before in jobs:
        job, build = migrates_whole(deck, before, tmp_path / before["engine"])
        assert all(task.record_ms for task in job.current_tasks)
        for folder in (before["build"]["path"], build.path):
            output = builds.first_output(Path(folder), tmp_path, inputs, runtimes.find(job.runtime).python)
            assert np.allclose(output, expected, atol=1e-4)
    deck.client.resume(waiting["id"])
    assert deck.done(waiting["id"]).build.verified


@pytest.mark.parametrize("engine", ["ansor", "autotvm"])
def test_a_job_whose_model_would_now_get_layers_keeps_its_kernels_and_records(deck, tmp_path, engine):
    model = models.dense(tmp_path / "m.onnx", 64, 256)
    with released_daemon(deck, "535c2d7", tmp_path / "released") as released:
        before = finished(released, model, "--engine", engine, "--threads", 1)
        released("export", before["id"], tmp_path / "exported")
    job, build = migrates_whole(deck, before, tmp_path / "out")
    assert [(task.constructed, bool(task.record_ms)) for task in job.current_tasks] == [(False, True)]
    assert {kernel.source for kernel in build.kernels if kernel.task is not None} == {"tuned"}

    from_log = deck.done(deck.submit(model, engine=engine, tune=False, threads=1, logs=[tmp_path / "exported"]))
    assert [(task.constructed, bool(task.record_ms)) for task in from_log.tasks] == [(False, True)]
    clone = deck.json("clone", job.id, "graph.layers=true", "paused=true")
    assert any(task.constructed for task in deck.when(clone["id"], lambda found: found.tasks).tasks)


def designs(deck, job, tasks):
    return sorted(deck.client.source(job, task.index).schedule for task in tasks)


def test_its_layers_keep_their_designs_and_its_records_and_job_file_serve_new_jobs(deck, tmp_path):
    model = awkward_models.tokens(tmp_path / "model.onnx", count=150)
    with released_daemon(deck, "535c2d7", tmp_path / "released") as released:
        before = finished(released, model, "--threads", 1, trials=15)
        released("export", before["id"], tmp_path / "exported")
        (tmp_path / "job.toml").write_text(released("show", before["id"], as_json=False))
    assert "recipe = 4" in (tmp_path / "job.toml").read_text()
    assert all(task["constructed"] and "backend" not in task for task in before["tasks"])

    from_log = deck.done(deck.submit(model, tune=False, threads=1, logs=[tmp_path / "exported"]))
    assert all(task.record_ms for task in from_log.tasks)
    deck.client.remove(from_log.id)
    deck.cli("clean", "--imports")
    heir = deck.done(deck.json("submit", tmp_path / "job.toml", "--name", "heir", "--reuse", "--trials", 1)["id"])
    assert (heir.recipe, sum(task.inherited for task in heir.tasks)) == ("default", 15)

    old_designs = designs(deck, before["id"], deck.client.job(before["id"]).tasks)
    assert {task.backend for task in deck.client.job(before["id"]).tasks} == {"cpu"}
    build = deck.client.build(before["id"], tuned=True, wait=True)
    job = deck.client.job(before["id"])
    assert {(kernel.backend, kernel.source) for kernel in build.kernels} == {("cpu", "tuned")}
    for old, new in zip(old_designs, designs(deck, job.id, job.current_tasks), strict=True):
        assert set(old.splitlines()) <= set(new.splitlines())  # it also names its back end and the later fields


OWN, KERNELS = ROOT / "tests/support/own", ROOT / "examples/kernels/matmul.py"
KINDS = {
    "shapes": lambda folder: [models.mlp(folder / "m.onnx", "batch"), "--dim", "batch=2,8"],
    "library": lambda folder: [models.mlp(folder / "m.onnx"), "--library", "openblas"],
    "stock": lambda folder: [models.mlp(folder / "m.onnx"), "--recipe", "stock", "--engine", "ansor"],
    "recipe 1": lambda folder: [models.convnet(folder / "m.onnx"), "--recipe", 1],
    "torch": lambda _: [f"{torch_models.__file__}:make"],
    "relay": lambda _: [f"{OWN}/relay_model.py:module", "--engine", "ansor"],
    "function": lambda _: [f"{OWN}/relax_model.py:function"],
    "search task": lambda _: [f"{KERNELS}:workload", "--engine", "ansor"],
    "template": lambda _: [f"{KERNELS}:template", "--engine", "autotvm"],
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_job_is_migrated(deck, tmp_path, kind):
    with released_daemon(deck, "535c2d7", tmp_path / "released") as released:
        before = finished(released, *KINDS[kind](tmp_path))
    (tmp_path / "m.onnx").unlink(missing_ok=True)
    job, build = migrates_whole(deck, before, tmp_path / "out")
    old, new = (json.loads(Path(each, "manifest.json").read_text()) for each in (before["build"]["path"], build.path))
    for key in ("framework", "inputs", "outputs", "model_sha256", "dims"):
        assert new[key] == old[key]
    assert job.recipe == new["recipe"] == ("stock" if kind == "stock" else "default")
    assert len(build.contests) == (2 if kind == "library" else 0)
    assert kind == "recipe 1" or any(kernel.source == "tuned" for kernel in build.kernels)
