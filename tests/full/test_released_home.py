"""A whole home that the released version made opens, tunes on and builds."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from tests.support import builds
from tests.support.deck import ENGINES, ROOT, until
from tuned.processes import runtimes

RELEASED = "5d5a91e"
pytestmark = [pytest.mark.full, pytest.mark.timeout(1800)]


def make_home(deck, model, tree):
    """With the released code, out of git. Gives its jobs: a finished one of each engine, and one that never began."""
    archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "x"], cwd=tree, input=archive, check=True)

    def released(*args):
        command = [sys.executable, "-m", "tunedeck", *map(str, args), "--json"]
        return json.loads(subprocess.run(command, cwd=tree, env=deck.env, stdout=subprocess.PIPE, check=True).stdout)

    with subprocess.Popen([sys.executable, "-m", "tunedeck", "daemon", "run"], cwd=tree, env=deck.env) as daemon:
        try:
            until(lambda: deck.home.daemon_pid() == daemon.pid)
            ids = [released("submit", model, "--engine", engine, "--trials", 4)["id"] for engine in ENGINES]
            jobs = [released("wait", each) for each in ids]
            return [*jobs, released("submit", model, "--engine", "autotvm", "--trials", 2, "--paused")]
        finally:
            daemon.terminate()


def test_its_jobs_go_on(deck, mlp, tmp_path):
    (tmp_path / "released").mkdir()
    *finished, waiting = make_home(deck, mlp, tmp_path / "released")
    assert "last_build" not in waiting  # it really was the released code
    inputs = {"x": np.random.default_rng(5).standard_normal((16, 64), dtype="float32")}
    expected = onnxruntime.InferenceSession(mlp).run(None, inputs)[0]
    for before in finished:
        now = deck.json("status", before["id"])
        assert {key: now[key] for key in ("state", "trials", "built_ms")} == {
            key: before[key] for key in ("state", "trials", "built_ms")
        }
        assert now["build"]["library"] == before["build"]["library"]
        assert len(list(deck.client.trials(before["id"]))) == 4

        deck.client.extend(before["id"], trials=4)
        job = deck.done(before["id"])
        assert (job.trials, job.failed_trials, job.last_build.final, job.last_build.verified) == (8, 0, True, True)
        assert len({trial.hash for trial in deck.client.trials(job.id)}) == 8
        for folder in (before["build"]["path"], job.last_build.path):
            output = builds.first_output(Path(folder), tmp_path, inputs, runtimes.find(job.runtime).python)
            assert np.allclose(output, expected, atol=1e-4)
    deck.client.resume(waiting["id"])
    assert deck.done(waiting["id"]).build.verified
    assert deck.client.compare(*(each["id"] for each in finished)).framework_ms > 0
