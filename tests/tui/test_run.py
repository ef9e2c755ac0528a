"""`tunedeck run`, as a batch system treats it."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from protocol import Client, Home
from tests.support import models
from tests.support.deck import TUNEDECK, alive, engines, until

AUTOTVM = ("--engine", "autotvm", "--tuner", "random")
# As on a file system whose locks each machine keeps to itself.
ELSEWHERE = """
import fcntl, socket, sys
fcntl.flock, socket.getfqdn = lambda *_: None, lambda: "elsewhere"
from tunedeck.__main__ import main
main()
"""


@contextlib.contextmanager
def running(deck, *arguments):
    with subprocess.Popen(
        [TUNEDECK, "run", *map(str, arguments)], env=deck.env, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            yield run
        finally:
            run.kill()


def trials_in(folder, least):
    until(lambda: (folder / ".tunedeck/run.json").exists() and Home(folder).daemon_pid())
    with Client(folder, start=False) as client:
        return until(lambda: (found := list(client.trials(1)) if client.jobs() else [])[least - 1 :] and found)


def test_a_run_is_stopped_and_goes_on_elsewhere_to_its_build(deck, dense, tmp_path):
    first, out = tmp_path / "first", tmp_path / "out"
    with running(deck, dense, "-o", first, *AUTOTVM, "--trials", 5000) as run:
        before = trials_in(first, 3)
        assert f"Another run has {first}: process {run.pid}" in deck.refusal("run", dense, "-o", first)
        everything = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
        for process in reversed(everything):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()
        assert run.wait() == 128 + signal.SIGTERM and until(lambda: not any(map(alive, everything)), 5)
        assert "Tuning: " in (log := run.stderr.read()) and "\x1b" not in log
    looking = subprocess.run([TUNEDECK, "status"], env=deck.env | {"TUNEDECK_HOME": str(first)}, capture_output=True)
    assert b"No `tunedeck run` is at work" in looking.stderr

    first.rename(out)
    moved = models.dense(tmp_path / "elsewhere.onnx").replace(dense)
    assert "other settings" in deck.cli("run", moved, "-o", out, "--engine", "ansor", status=1).stderr
    done = deck.json("run", moved, "-o", out, *AUTOTVM, "--trials", len(before) + 12)
    assert done["finished"] and done["build"]["verified"] and done["build"]["library"] == str(out / "model.so")
    assert (done["job"]["trials"], done["job"]["failed_trials"]) == (len(before) + 12, 0)
    assert not Home(out).daemon_pid() and not deck.home.path.exists()

    (out / "run.py").write_text(edited := (written := (out / "run.py").read_text()) + "# mine")
    assert "would replace run.py" in deck.refusal("run", moved, "-o", out, *AUTOTVM, "--trials", 5000)
    assert (out / "run.py").read_text() == edited
    (out / "run.py").write_text(written)
    os.link(out / "manifest.json", held := tmp_path / "held by a service")
    before_more = held.read_bytes()
    more = deck.json("run", moved, "-o", out, *AUTOTVM, "--trials", len(before) + 14, "--with-runtime")
    assert more["job"]["trials"] == len(before) + 14
    assert (out / "runtime").is_dir() and more["build"]["verified"]
    best = Home(out).job_folder(1) / "best/manifest.json"  # the earlier build stays the best if it is timed faster
    assert held.read_bytes() == before_more and (out / "manifest.json").read_bytes() == best.read_bytes()
    models.mlp(moved)
    assert "for another dense.onnx" in deck.cli("run", moved, "-o", out, *AUTOTVM, status=1).stderr


@pytest.mark.full
def test_a_run_replaces_only_its_own_unchanged_files(deck, dense, tmp_path):
    arguments = ("run", dense, "-o", out := tmp_path / "out", "--set", "tune=false")
    deck.cli(*arguments, "--with-runtime")
    deck.cli(*arguments, "--wheel", "w", "--wheel-version", 1)
    mine = [out / "runtime/my_service.c", out / "w-shipped.whl", out / "w-3-py3-none-any.whl"]
    for path in mine:
        path.write_text("mine")
    deck.cli(*arguments, "--with-runtime")
    wheel = deck.json(*arguments, "--wheel", "w", "--wheel-version", 2)["build"]["library"]
    assert {path.read_text() for path in mine} == {"mine"}
    assert set(out.glob("*.whl")) == {Path(wheel), *mine[1:]}

    assert "would replace w-3-py3" in deck.refusal(*arguments, "--wheel", "w", "--wheel-version", 3)
    (out / "runtime/licenses").rename(tmp_path / "licenses")
    (out / "runtime/licenses").symlink_to(tmp_path / "licenses")
    assert "would replace runtime/licenses" in deck.refusal(*arguments, "--with-runtime")


def test_a_run_that_cannot_begin_leaves_nothing(deck, dense, tmp_path):
    (bad := tmp_path / "bad.onnx").write_text("no model")
    deck.cli("run", bad, "-o", tmp_path / "out", status=1)
    assert not (tmp_path / "out").exists()
    assert "new or empty" in deck.refusal("run", dense, "-o", tmp_path) and not (tmp_path / ".tunedeck").exists()
    assert "takes one job" in deck.refusal("run", dense, "-o", tmp_path / "out", "--engine", "ansor,autotvm")


@pytest.mark.full
@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_a_deadline_leaves_time_for_the_build(deck, mlp, tmp_path, engine):
    deck.env["SLURM_JOB_END_TIME"] = str(round(time.time() + 110))
    done = deck.json("run", mlp, "-o", tmp_path / "out", "--engine", engine, "--time", "1d")
    assert not done["finished"] and done["build"]["verified"] and done["build"]["trials"] > 0
    assert json.loads((tmp_path / "out/manifest.json").read_text())["engine"] == engine


@pytest.mark.full
def test_a_run_is_refused_without_shared_locks_and_a_killed_one_is_taken_over(deck, dense, tmp_path):
    arguments = [dense, "-o", out := tmp_path / "out", *AUTOTVM]
    with running(deck, *arguments) as run:
        trials_in(out, 1)
        deck.kill(psutil.Process(Home(out).daemon_pid()))
        rival = subprocess.run([sys.executable, "-c", ELSEWHERE, "run", *arguments], env=deck.env, capture_output=True)
        assert rival.returncode == 1 and b"Another run has" in rival.stderr
        count, started = len(trials_in(out, 1)), psutil.Process(run.pid).children(recursive=True)
        os.kill(run.pid, signal.SIGKILL)
        run.wait()
        until(lambda: not any(map(alive, started)), 20)
        assert "The daemon has ended, and is started again" in run.stderr.read()
    assert deck.json("run", *arguments, "--trials", count + 10)["job"]["trials"] == count + 10
