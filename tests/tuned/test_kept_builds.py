"""A job's best build is not lost, and the store names only what is on the disk."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import models
from tests.support.deck import ROOT, Deck, until
from tests.support.scripts import slow_builds


def test_a_slower_build_does_not_replace_a_faster_one(deck, faults, dense):
    deck.configure(keep_builds=2)
    job = deck.done(deck.submit(dense, engine="autotvm", trials=1))
    (faults / "worker").write_text(slow_builds('"/tmp/build-" in folder'))  # the new tuned one
    slower = [deck.client.build(job.id, tuned=True, wait=True) for _ in range(2)]
    assert all(each.verified for each in slower)
    now = deck.client.job(job.id)
    assert (now.build, now.built_ms, now.last_build.id) == (job.build, job.built_ms, slower[-1].id)
    assert [each.id for each in deck.client.builds(job.id)] == [job.build.id, slower[-1].id]
    assert f"build {job.build.id} stays the job's best" in deck.log(job.id)

    builds = deck.home.jobs / str(job.id) / "builds"
    cut_short, copy = builds / "20200101-000000-99", builds / f"{Path(job.build.path).name}.mine"
    for folder in (cut_short, copy):
        shutil.copytree(job.build.path, folder)
    deck.cli("clean")
    until(lambda: set(builds.iterdir()) == {Path(job.build.path), copy})

    shutil.rmtree(job.build.path)
    assert job.build.path not in deck.cli("status", job.id).stdout
    assert deck.client.job(job.id).built_ms is None
    assert [(each.path, each.library) for each in deck.client.builds(job.id)] == [(None, None)]
    assert deck.client.build(job.id, wait=True).id == deck.client.job(job.id).best_build


@pytest.mark.full
def test_a_faster_build_does_and_a_moved_home_finds_it(deck, faults, dense, tmp_path):
    (faults / "worker").write_text(slow_builds("True"))
    job = deck.done(deck.submit(dense, engine="autotvm", trials=1))
    (faults / "worker").write_text(slow_builds('"/tmp/build-" not in folder'))
    faster = deck.client.build(job.id, tuned=True, wait=True)
    assert deck.client.job(job.id).build.id == faster.id
    deck.cli("daemon", "stop")
    with Deck(deck.home.path.rename(tmp_path / "moved")) as moved:
        build = moved.client.job(job.id).build
        assert (build.id, Path(build.library).is_relative_to(moved.home.path)) == (faster.id, True)


@pytest.mark.full
def test_a_scheduled_build_that_is_slow_does_not_outlive_the_final_one(deck, faults, dense):
    """The first build to compile records waits until the job has spent its budget, and then some more."""
    gate, first = faults / "gate", faults / "first"
    (faults / "worker").write_text(
        "import time\n"
        f"if call['method'] == 'compile_build' and call['args']['records'] and not os.path.exists({str(first)!r}):\n"
        f"    os.mkdir({str(first)!r})\n"
        f"    while not os.path.exists({str(gate)!r}): time.sleep(0.05)\n"
    )
    job = deck.submit(dense, engine="autotvm", trials=10_000, build_every="1s")
    until(first.exists)
    deck.client.set(job, trials=1)
    deck.when(job, lambda found: found.stage == "building")
    (faults / "worker").write_text(slow_builds('"/tmp/build-" not in folder'))  # so that the later build is the faster
    gate.touch()
    done = deck.done(job)
    scheduled, final = deck.client.builds(job)[-2:]
    assert (scheduled.scheduled, final.final, done.build.id) == (True, True, final.id)
    assert scheduled.finished_at < final.finished_at


@pytest.mark.full
def test_what_the_store_names_has_been_synced_and_an_empty_file_is_made_again(deck, dense, tmp_path):
    shim, log = tmp_path / "syncs.so", tmp_path / "syncs"
    subprocess.run(["gcc", "-shared", "-fPIC", ROOT / "tests/support/faults/syncs.c", "-o", shim], check=True)
    deck.env |= {"LD_PRELOAD": str(shim), "SYNCS": str(log)}
    deck.cli("submit", dense, "--engine", "autotvm", "--trials", 1)
    deck.done(1)
    folder, synced = deck.home.jobs / "1", set(map(int, log.read_text().split()))
    assert [path for path in (deck.home.jobs, folder, *folder.rglob("*")) if path.stat().st_ino not in synced] == []

    for name in ("tasks.pickle", "lowered.pickle", "untuned/compiled.json", "untuned/model.so"):
        (folder / name).write_bytes(b"")
    deck.client.extend(1, trials=1)
    job = deck.done(1)
    assert (job.trials, job.last_build.verified, bool(job.last_build.untuned_ms)) == (2, True, True)


def test_the_builds_of_a_store_that_was_moved_away_are_set_aside(deck, tmp_path):
    deck.home.create()
    for job in ("1", "7"):
        (deck.home.jobs / job / "builds").mkdir(parents=True)
    model = models.dense(tmp_path / "model.onnx", "batch")
    assert deck.submit(model, engine="autotvm", dims={"batch": [2, 8]}, paused=True) == 1
    shutil.copytree(deck.home.jobs / "1", deck.home.jobs / "8")  # as of a submit that did not commit
    deck.cli("daemon", "restart")
    assert sorted(path.parent.name for path in deck.home.path.glob("set-aside-*/*/builds")) == ["1", "7"]
    assert not list(deck.home.path.glob("set-aside-*/8"))
    assert [path.name for path in deck.home.jobs.iterdir()] == ["1"]
