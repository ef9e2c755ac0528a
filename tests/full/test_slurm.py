"""Under a real Slurm: `run` in a batch job, and a cluster of batch jobs."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from tests.support.clusters import nodes
from tests.support.deck import ROOT, TUNEDECK, until
from tests.support.slurm import Slurm
from tests.tui.test_run import trials_in

pytestmark = pytest.mark.full


@pytest.fixture
def slurm(two_cores, own_network, tmp_path_factory, deck):
    with Slurm(tmp_path_factory.mktemp("slurm")) as slurm:
        deck.env |= slurm.env
        yield slurm


def test_the_example_goes_on_after_a_requeue(slurm, deck, dense, tmp_path):
    out, log = tmp_path / "out", tmp_path / "log"
    env = deck.env | {"PATH": f"{Path(TUNEDECK).parent}:{os.environ['PATH']}"}
    script = (
        ROOT / "examples/tune.sbatch",
        dense,
        out,
        "--engine",
        "autotvm",
        "--tuner",
        "random",
        "--trials",
        40,
        "--json",
    )
    job = slurm.run("sbatch", "--parsable", "--cpus-per-task=2", f"--output={log}", *script, env=env)
    before = trials_in(out, 4)
    slurm.run("scontrol", "requeue", job)
    until(lambda: slurm.run("squeue", "-h", "-o%T") == "PENDING")
    slurm.run("scontrol", "update", f"JobId={job}", "StartTime=now")
    until(lambda: not slurm.run("squeue", "-h"), 400)
    assert "ExitCode=0:0" in (shown := slurm.run("scontrol", "show", "job", job)) and "Restarts=1" in shown
    text = log.read_text()
    assert "Stopped by SIGTERM" in text and int(text.partition("Going on from ")[2].split()[0]) >= len(before)
    done = json.loads(text.splitlines()[-1])
    assert (done["job"]["trials"], done["job"]["failed_trials"]) == (40, 0) and (out / "model.so").exists()


@pytest.mark.parametrize(
    ("options", "launcher", "expected"),
    [
        (["--cpus-per-task=1", "--mem=2G"], "", ["1 1024"]),
        (["--ntasks=2", "--mem-per-cpu=1G"], "", ["2 1024"]),
        (["--ntasks=2", "--mem-per-cpu=1G"], "srun", ["1 512", "1 512"]),
    ],
)
def test_a_job_keeps_to_an_allocation_that_slurm_does_not_enforce(slurm, tmp_path, options, launcher, expected):
    code = "from tuned.settings import Settings; print(len(Settings().usable_cores()), Settings().memory_mb)"
    command = f"{launcher} {shlex.join([sys.executable, '-c', code])}"
    slurm.run("sbatch", "--wait", *options, f"--output={tmp_path / 'log'}", f"--wrap={command}")
    assert (tmp_path / "log").read_text().splitlines() == expected


def test_a_cluster_of_batch_jobs_grows_and_outlasts_a_cancelled_one(slurm, own_clusters, deck, mlp):
    start = (
        "cluster",
        "start",
        "c",
        "slurm",
        "--listen",
        "127.0.0.1",
        "--cores",
        1,
        "--workers",
        2,
        "--walltime",
        "20m",
    )
    assert "nvalid partition" in deck.refusal(*start, "--partition", "none")
    deck.cli(*start)
    assert not slurm.run("squeue", "-h")
    job = deck.submit(mlp, engine="autotvm", tuner="random", trials=5000, threads=1, cluster="c")
    until(lambda: len(nodes(deck)) == 2)
    deck.goes_on(job)
    slurm.run("scancel", slurm.run("squeue", "-h", "-o%i").split()[0])
    until(lambda: len(nodes(deck)) == 1)
    until(lambda: len(nodes(deck)) == 2)
    deck.client.set(job, trials=(budget := deck.client.job(job).trials + 10))
    ended = deck.done(job)
    assert (ended.trials, ended.failed_trials, ended.build.verified) == (budget, 0, True)
    deck.cli("cluster", "stop", "c")
    until(lambda: not slurm.run("squeue", "-h"), 60)
