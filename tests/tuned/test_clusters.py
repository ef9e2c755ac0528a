"""Tuning through a real Dask scheduler."""

import json
import random
import signal
import stat
import time

import psutil
import pytest

from protocol.state import Budget
from tests.support import clusters, models, sleeping
from tests.support.clusters import Existing, keeper, node_processes, nodes
from tests.support.deck import TUNEDECK, alive, codes, engines, until
from tuned.processes import runtimes
from tuned.processes.cluster import known

pytestmark = pytest.mark.usefixtures("own_clusters")
QUICK = {"search": [0.01, 0.02], "compile": [0.1, 0.2], "time": [0.01, 0.02]}
NOTING_FILES = """
import hashlib, tuned.on_dask.content as content, tuned.on_dask.node as node
keep = node.keep
async def noting(files, dask_worker):
    with open("{}", "a") as log:
        log.writelines(hashlib.sha256(data).hexdigest() + "\\n" for data, _ in files)
    await keep(files, dask_worker)
node.keep = noting
"""


@pytest.fixture
def existing(tmp_path_factory):
    with Existing(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


def asleep(deck, tmp_path, *jobs):
    """Jobs whose stages only sleep, each given as its stages and its fields."""
    numbers = [sleeping.add_job(deck, stages, cluster="c", **fields) for stages, fields in jobs]
    sleeping.start(deck, tmp_path / "data", 4)
    return numbers


def assert_exact(deck, job, count):
    trials = list(deck.client.trials(job.id))
    assert job.trials == len(trials) == len({(each.task, each.hash) for each in trials}) == count
    return trials


@pytest.mark.parametrize("engine", engines("autotvm"))
def test_a_job_tunes_and_builds_on_two_nodes_that_share_no_folder_with_it(
    own_network, deck, existing, tmp_path, engine
):
    (own := tmp_path / "own").mkdir()
    (own / "setup.py").write_text(f"import os; open('{existing.folder}/set-up', 'a').write(__file__ + '\\n')")
    existing.join(deck)
    flags = ("--engine", engine, "--trials", 12, "--threads", 1, "--setup", own / "setup.py", "--cluster", "c")
    job = deck.json("submit", models.dense(own / "dense.onnx"), *flags)["id"]
    assert deck.when(job, lambda found: found.waiting_for).waiting_for == "the cluster c, which has no node yet"
    for name in "ab":
        existing.worker(name, deck.env, code=NOTING_FILES.format(existing.folder / name), hidden=[own, deck.home.path])
    until(lambda: len(nodes(deck)) == 2)
    until(lambda: "compiling 1 for dense" in deck.cli("devices").stdout)
    job = deck.done(job)
    trials = assert_exact(deck, job, 12)
    assert job.build.verified and any(each.verified for each in trials)
    assert {each.node.rpartition("/")[2] for each in trials} <= {"a", "b"}
    assert len({path.partition("/tunedeck-")[0] for path in (existing.folder / "set-up").read_text().split()}) == 3
    for name in "ab":
        sent = (existing.folder / name).read_text().split()
        assert len(sent) == len(set(sent)) >= 4


def test_a_started_cluster_grows_with_the_work_and_takes_only_its_own_keys(own_network, deck, tmp_path):
    started = deck.json("cluster", "start", "c", "local", "--workers", 2, "--cores", 1)
    assert started["address"].startswith("tls://127.0.0.1:") and not started["nodes"] and not node_processes()
    assert "already" in deck.refusal("cluster", "start", "c", "local")
    asleep(deck, tmp_path, (QUICK, {}))
    until(lambda: len(nodes(deck)) == 2)
    processes = [keeper(), *node_processes()]
    listening = [each.laddr for own in processes for each in own.net_connections() if each.status == "LISTEN"]
    assert [address.ip for address in listening] == ["127.0.0.1"] * 3
    assert stat.S_IMODE((known.find("c").folder / "key.pem").stat().st_mode) == 0o600

    address, strangers = started["address"], clusters.write_keys(tmp_path / "keys")
    trusting = ("--tls-ca-file", known.find("c").keys.authority, *strangers[2:])
    assert "Cannot join" in deck.refusal("cluster", "add", "other", address, *trusting)
    assert "Cannot join" in deck.refusal("cluster", "add", "other", address.replace("tls", "tcp"), "--no-tls")
    assert "say --no-tls" in deck.refusal("cluster", "add", "other", address.replace("tls", "tcp"))
    assert [(each["name"], len(each["nodes"])) for each in deck.json("cluster", "list")["clusters"]] == [("c", 2)]

    deck.cli("cluster", "stop", "c")
    until(lambda: not any(map(alive, processes)), 20)
    waiting = deck.when(1, lambda job: "There is no cluster 'c'" in (job.waiting_for or ""))
    deck.cli("set", 1, "cluster=none")
    assert deck.goes_on(1).failed_trials == 0 and list(deck.client.trials(1, after=0))[-1].node is None
    assert waiting.trials < deck.client.job(1).trials


@pytest.mark.full
def test_priorities_and_pauses_hold_in_a_cluster(deck, existing, tmp_path):
    existing.join(deck)
    stages = QUICK | {"compile": [0.3, 0.3]}
    low, high, slow = asleep(
        deck,
        tmp_path,
        (stages, {"priority": 2}),
        (stages, {"priority": 6}),
        (QUICK | {"compile": [600, 600]}, {"paused": True}),
    )
    node = psutil.Process(existing.worker("a", deck.env, 2, sleeping.cores(2)).pid)
    for job in (low, high):
        deck.goes_on(job)
    before = [deck.client.job(job).trials for job in (low, high)]
    # So many that the few trials in flight at either end hardly count.
    had = deck.when(high, lambda found: found.trials >= before[1] + 150).trials - before[1]
    assert 1.8 < had / (deck.client.job(low).trials - before[0]) < 5
    deck.client.pause(None)
    until(lambda: not nodes(deck)[0].uses)
    deck.client.resume(slow)
    until(lambda: sleeping.seconds_compiled(deck, slow) >= 2)
    deck.client.pause(slow)
    until(lambda: all(each.status() == "stopped" for own in node.children() for each in own.children() if alive(each)))
    assert deck.client.job(slow).trials == 0


@pytest.mark.full
def test_a_candidate_that_keeps_killing_nodes_is_blamed_and_no_other(deck, tmp_path):
    deck.cli("cluster", "start", "c", "local", "--cores", 2)
    (job,) = asleep(deck, tmp_path, (QUICK | {"3": "fatal"}, {"tasks": 1, "budget": Budget(trials=8)}))
    ended = deck.when(job, lambda found: found.stage != "tuning")
    (failed,) = [each for each in assert_exact(deck, ended, 8) if each.cause]
    assert failed.cause == "compile_crash" and "a node was lost" in failed.error and failed.node.endswith("/c-1")


@pytest.mark.full
def test_nodes_of_another_kind_are_named_and_do_not_time(own_network, deck, existing, dense, tmp_path):
    existing.join(deck)
    other = tmp_path / "other"
    (other / "tunedeck/runtimes").mkdir(parents=True)
    (other / "tunedeck/runtimes/tvm-0.19.json").write_text(
        json.dumps({"name": "tvm-0.19", "python": runtimes.find("default").python})
    )
    existing.worker("tvm", deck.env | {"XDG_DATA_HOME": str(other)})
    existing.worker("cpu", deck.env, code="from tuned.resources import machine; machine.cpu_model = lambda: 'Z80'")
    existing.worker("bare", deck.env, code="import sys; sys.modules['tuned'] = None")
    job = deck.submit(dense, engine="autotvm", trials=4, threads=1, cluster="c")
    found = deck.when(job, lambda found: "no_node" in codes(found) and "now has 0.27" in str(found.findings))
    assert "has no node that suits the job" in found.waiting_for and found.trials == 0
    assert "cpu only compiles, because it has another CPU, Z80" in (status := deck.cli("status", job).stdout)
    assert "bare is not used, because Tunedeck does not run there" in status
    existing.worker("right", deck.env)
    assert {each.node.rpartition("/")[2] for each in assert_exact(deck, deck.done(job), 4)} == {"right"}


@pytest.mark.full
@pytest.mark.parametrize("engine", engines("metaschedule"))
def test_a_gpu_job_compiles_anywhere_and_times_on_its_model(own_network, deck, existing, stand_in, dense, engine):
    gpus = stand_in("NVIDIA A10", "NVIDIA A10", "NVIDIA T4")
    existing.join(deck)
    for name, visible in (("same", gpus.uuids[1]), ("other", gpus.uuids[2]), ("none", "")):
        existing.worker(name, deck.env | {"CUDA_VISIBLE_DEVICES": visible})
    job = deck.submit(dense, engine=engine, target="cuda", gpus=0, trials=4, cluster="c")
    deck.when(job, lambda found: "other only compiles, because it has another GPU, NVIDIA T4" in str(found.findings))
    trials = assert_exact(deck, deck.done(job), 4)
    assert {each.node.rpartition("/")[2] for each in trials if each.latency_ms} == {"same"}
    assert gpus.contexts(1) and not gpus.contexts(2)


@pytest.mark.full
def test_a_node_or_a_scheduler_that_hangs_costs_nothing(own_network, deck, tmp_path):
    with Existing(tmp_path, tls=False) as existing:
        existing.join(deck)
        (job,) = asleep(deck, tmp_path, (QUICK, {}))
        hanging = existing.worker("a", deck.env)
        deck.goes_on(job)
        existing.scheduler.send_signal(signal.SIGSTOP)
        deck.when(job, lambda found: "cannot be reached" in (found.waiting_for or ""))
        existing.scheduler.send_signal(signal.SIGCONT)
        deck.goes_on(job)
        hanging.send_signal(signal.SIGSTOP)
        existing.worker("b", deck.env)
        deck.client.set(job, trials=(budget := deck.client.job(job).trials + 30))
        ended = deck.when(job, lambda found: found.stage != "tuning")
        assert not any(each.cause for each in assert_exact(deck, ended, budget))


@pytest.mark.full
def test_nodes_are_started_over_ssh(own_network, deck, dense, tmp_path):
    from tests.support.ssh import Sshd

    with Sshd(tmp_path) as sshd:
        flags = (
            "--listen",
            "127.0.0.1",
            "--ssh-config",
            sshd.client_config(tmp_path / "config", sshd.port),
            "--cores",
            1,
        )
        assert "Cannot start a node on server" in deck.refusal(
            "cluster", "start", "c", "ssh", "server", *flags, "--program", "/none"
        )
        deck.cli("cluster", "start", "c", "ssh", "server", *flags, "--program", TUNEDECK)
        job = deck.done(deck.submit(dense, trials=4, threads=1, cluster="c"))
        assert all(each.node.endswith("/server") for each in assert_exact(deck, job, 4))
        address = known.find("c").scheduler()
        started = [each for each in psutil.process_iter(["cmdline"]) if address in " ".join(each.info["cmdline"] or ())]
        deck.cli("cluster", "stop", "c")
        assert started and until(lambda: not any(map(alive, started)), 20)


@pytest.mark.full
@pytest.mark.timeout(1500)
def test_fifty_kills_of_nodes_and_the_scheduler_leave_the_budget_exact(own_network, two_cores, deck, mlp):
    deck.cli("cluster", "start", "c", "local", "--workers", 2, "--cores", 1)
    job, chance = (
        deck.submit(mlp, engine="autotvm", tuner="random", trials=5000, cluster="c"),
        random.Random(1),
    )
    for kill in range(50):
        if kill % 4 == 0:
            deck.goes_on(job)
        time.sleep(chance.uniform(0, 2))
        deck.kill(until(keeper) if chance.random() < 0.25 else chance.choice(until(node_processes)))
    deck.client.set(job, trials=(budget := deck.client.job(job).trials + 20))
    ended = deck.done(job)
    assert not any(each.cause for each in assert_exact(deck, ended, budget)) and ended.build.verified


def test_what_cannot_be_a_cluster_is_refused(deck, dense):
    assert "There is no cluster 'c'" in deck.refusal("submit", dense, "--cluster", "c")
    assert "cannot name a cluster" in deck.refusal("cluster", "start", "../c", "local")
    assert "not all of them" in deck.refusal("cluster", "start", "c", "local", "--listen", "0.0.0.0")
    assert "Give --listen" in deck.refusal("cluster", "start", "c", "slurm", status=2)
    assert "is for the kind slurm" in deck.refusal("cluster", "start", "c", "local", "--gpus", 1, status=2)
    assert "not a scheduler's address" in deck.refusal("cluster", "add", "c", "nowhere", "--no-tls")
    assert not known.clusters() and not deck.client.jobs()


@pytest.mark.full
@pytest.mark.parametrize("stage", ["compile", "time"])
def test_a_broken_node_costs_no_trial_and_the_last_one_stops_the_job(deck, existing, tmp_path, stage):
    existing.join(deck)
    (job,) = asleep(deck, tmp_path, (QUICK, {"paused": True}))
    existing.worker("good", deck.env)
    existing.worker("bad", deck.env | {"BROKEN": stage})
    until(lambda: len(deck.json("cluster", "list")["clusters"][0]["nodes"]) == 2)
    deck.client.resume(job)
    deck.when(job, lambda found: "nodes_unused" in codes(found) or found.failed_trials)
    going = deck.goes_on(job)
    assert going.failed_trials == 0
    assert f"nothing can {stage} here" in going.findings[-1].message
    (deck.home.job_folder(job) / f"broken-{stage}").touch()
    stopped = deck.json("wait", job, status=1)
    assert (stopped["failed_trials"], "the job has no other node" in stopped["error"]) == (0, True)
