"""Commands for other machines, through a real sshd and links that are cut at the worst moments."""

import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import psutil
import pytest

from protocol import TunedeckError
from protocol.machines.remote_client import RemoteClient
from tests.support import models, scene
from tests.support.daemons import add_paused_jobs, released_tree
from tests.support.deck import ROOT, TUNEDECK, until
from tests.support.ssh import Wire

HOSTILE = "a $(touch x) 'b' \"c\";"


def test_a_model_goes_up_a_link_that_is_cut_and_its_build_and_records_come_back(deck, server, tmp_path):
    one, two = server("one"), server("two")
    one.client.ping(), two.client.ping()
    (folder := tmp_path / HOSTILE).mkdir()
    model = onnx.load(models.dense(tmp_path / "dense.onnx"))
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.random.rand(1 << 20), "ballast"))
    onnx.save(model, folder / "m.onnx", save_as_external_data=True, location="weights.bin")
    size = (folder / "weights.bin").stat().st_size
    one.wire.cut_after["up"] = size * 0.7

    job = deck.json("--on", "one", "submit", folder / "m.onnx", "--engine", "autotvm", "--trials", 4)
    assert one.wire.connections == 2
    assert size < one.wire.passed["up"] < 1.4 * size  # from the start again, it would be 1.7
    assert [each.name for each in one.client.jobs()] == ["m"]
    assert job["model"].startswith(str(one.home.uploads))
    assert [entry.who.partition(" from ")[2] for entry in one.client.history(1)] == [socket.gethostname()]

    assert deck.json("--on", "one", "wait", "m")["state"] == "done"
    one.wire.cut_after["down"] = one.wire.passed["down"] + 20_000
    build = deck.json("--on", "one", "fetch", "m", "-o", tmp_path / "built")
    assert not one.wire.cut_after
    there = one.client.job(1).build
    assert build["library"] == str(tmp_path / "built/model.so")
    assert subprocess.run(["diff", "-r", there.path, tmp_path / "built"]).returncode == 0
    assert "exists" in deck.refusal("--on", "one", "fetch", "m", "-o", tmp_path / "built")

    deck.cli("--on", "one", "export", "m", tmp_path / "far.log")
    one.cli("export", "m", tmp_path / "near.log")
    assert (tmp_path / "far.log").read_bytes() == (tmp_path / "near.log").read_bytes()
    assert len(list(one.home.uploads.iterdir())) == 1

    (copied,) = deck.json("--on", "one", "copy-records", "m", "--to", "two")["copied"]
    assert copied["added"] == 4 - one.client.job(1).failed_trials
    heir = deck.json("--on", "two", "submit", folder / "m.onnx", "--engine", "autotvm", "--trials", 1)
    assert sum(task.inherited for task in two.when(heir["id"], lambda job: job.stage != "preparing").tasks) > 0
    assert not deck.home.daemon_pid()
    assert not list(tmp_path.rglob("x"))


def test_a_script_goes_with_what_it_imports_and_reads_but_without_our_environment(deck, server, tmp_path):
    server("one").client.ping()
    (tmp_path / "nets").mkdir()
    (tmp_path / "nets/__init__.py").write_text("import helper")
    (tmp_path / "helper.py").write_text("WORD = open('word.txt').read()")
    (tmp_path / "word.txt").write_text("arrived")
    (tmp_path / "private.txt").touch()
    script = "import os, nets\ndef make(): raise Exception(nets.helper.WORD, os.getenv('SECRET'), sorted(os.listdir()))"
    (tmp_path / "model.py").write_text(script)
    deck.env["SECRET"] = "token"
    told = deck.refusal("--on", "one", "submit", "model.py", "--send", "word.txt", "--engine", "autotvm", cwd=tmp_path)
    assert "('arrived', None, ['helper.py', 'model.py', 'nets', 'word.txt'])" in told


def test_a_command_whose_answer_is_lost_is_done_once(deck, server):
    far = server("one")
    add_paused_jobs(far.home, "a")
    far.client.ping()
    with RemoteClient("one", deck.home) as client, ThreadPoolExecutor() as pool:
        client.ping()
        far.wire.blocked.add("down")
        extending = pool.submit(client.extend, "a", 7)
        until(lambda: far.client.job(1).budget.trials == 1007)
        assert not extending.done()
        far.wire.cut()
        far.wire.blocked.clear()
        extending.result(60)
    assert (far.wire.connections, far.client.job(1).budget.trials) == (2, 1007)
    assert [entry.what for entry in far.client.history(1)] == ["extended by 7 trials"]


def test_a_link_that_stays_down_says_that_the_command_may_have_been_done(deck, server):
    far = server("one")
    add_paused_jobs(far.home, "a")
    far.client.ping()
    with RemoteClient("one", deck.home, patience=1) as client, ThreadPoolExecutor() as pool:
        client.ping()
        far.wire.blocked.add("down")
        extending = pool.submit(client.extend, "a", 7)
        until(lambda: far.client.job(1).budget.trials == 1007)
        far.wire.refuses = True
        far.wire.cut()
        with pytest.raises(TunedeckError, match=r"Cannot reach one: .* may have gone on"):
            extending.result(60)


def test_a_followed_log_has_every_line_once_across_a_cut(deck, server, tmp_path):
    far = server("one")
    add_paused_jobs(far.home, "a")
    far.client.set_priority(1, 1)
    with (shown := tmp_path / "shown").open("w") as output:
        following = subprocess.Popen([TUNEDECK, "--on", "one", "logs", "a", "-f"], env=deck.env, stdout=output)
    until(lambda: "set to 1" in shown.read_text())
    far.wire.refuses = True
    far.wire.cut()
    for priority in (2, 3):
        far.client.set_priority(1, priority)
    far.wire.refuses = False
    far.client.cancel(1)
    assert following.wait(60) == 0
    assert shown.read_text() == far.cli("logs", "a").stdout
    assert len(shown.read_text().splitlines()) == 4


def test_ctrl_c_cancels_a_submit_on_the_other_machine(deck, server, tmp_path):
    far = server("one")
    (tmp_path / "slow.py").write_text("import time\ndef make(): time.sleep(600)")
    far.client.ping()
    command = [TUNEDECK, "--on", "one", "submit", tmp_path / "slow.py", "--engine", "autotvm"]
    submitting = subprocess.Popen(command, env=deck.env, process_group=0, stderr=subprocess.DEVNULL)
    until(far.client.in_flight)
    os.killpg(submitting.pid, signal.SIGINT)
    assert submitting.wait(60) == 130
    until(lambda: not far.client.in_flight(), 20)


def test_any_command_goes_there_and_no_port_opens(deck, server, tmp_path):
    (noisy := tmp_path / "noisy tunedeck").write_text(
        f'#!/bin/sh\n[ "$1" = bridge ] && printf Welcome\nexec {TUNEDECK} "$@"'
    )
    noisy.chmod(0o755)
    far = server("one", program=noisy, LocalForward="127.0.0.1:45871 127.0.0.1:9", RemoteCommand="exit 3")
    scene.make(far.home)
    far.client.ping()
    assert deck.json("--on", "one", "status") == far.json("status")
    assert deck.json("--on", "one", "daemon", "status") == far.json("daemon", "status")
    assert "`tunedeck --on one status` lists" in deck.refusal("--on", "one", "pause", HOSTILE)
    assert HOSTILE in deck.refusal("--on", "one", "inspect", f"/{HOSTILE}")
    assert 'name="resnet18-ansor"' in deck.cli("--on", "one", "metrics").stdout
    deck.cli("--on", "one", "report", 1, 2, "-o", tmp_path / "r.html")
    assert "fused_layout_transform" in (tmp_path / "r.html").read_text()
    with RemoteClient("one", deck.home) as client:
        client.ping()
        (ssh,) = [each for each in psutil.Process().children() if each.name() == "ssh"]
        assert [each.status for each in ssh.net_connections()] == ["ESTABLISHED"]
    assert "There is no machine 'two'" in deck.refusal("--on", "two", "status")


def test_machines_are_added_listed_with_their_troubles_and_removed(deck, server, sshd, tmp_path):
    server("fine").client.ping()
    server("down").wire.refuses = True
    server("frozen").wire.blocked.add("down")
    server("stranger", UserKnownHostsFile="/dev/null")
    server("bare", program="/nowhere/tunedeck")
    old = released_tree(tmp_path / "released") / "run"
    old.write_text(f'#!/bin/sh\ncd {old.parent}; exec {sys.executable} -m tunedeck "$@"')
    old.chmod(0o755)
    server("old", program=old)

    def listed():
        return {each["name"]: (each["state"], each["detail"]) for each in deck.json("machine", "list")["machines"]}

    found = until(lambda: (now := listed()) and [state for state, _ in now.values()].count("slow") == 1 and now)
    assert [state for state, _ in found.values()] == ["up", "down", "slow", "down", "down", "other release"]
    assert "Host key verification failed" in found["stranger"][1]
    assert "--program" in found["bare"][1]
    assert "Cannot reach down" in deck.refusal("--on", "down", "status")

    with Wire(sshd) as wire:
        places = "--ssh-config", sshd.client_config(tmp_path / "config", wire.port), "--home", tmp_path / "new"
        assert deck.json("machine", "add", "new", "server", "--program", "/nowhere", *places)["state"] == "down"
        assert deck.json("machine", "add", "new", "server", "--program", TUNEDECK, *places)["state"] == "up"
    assert "already" in deck.refusal("machine", "add", "new", "other")
    assert "not a destination" in deck.refusal("machine", "add", "--", "bad", "-oProxyCommand=true")
    assert "cannot name a machine" in deck.refusal("machine", "add", "../up", "server")
    deck.cli("machine", "remove", "new")
    assert "no machine" in deck.refusal("machine", "remove", "new")


@pytest.mark.full
def test_the_client_alone_installs_without_tvm_and_works_a_server(deck, server, tmp_path, dense):
    far = server("one")
    far.client.ping()
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "-q", "--only-binary", ":all:", ROOT / "client"], check=True)
    installed = {path.name for path in tmp_path.glob("venv/lib/*/site-packages/*")}
    assert installed.isdisjoint({"tvm", "torch", "numpy", "onnx", "xgboost"})

    def laptop(*args):
        command = [tmp_path / "venv/bin/tunedeck", *map(str, args), "--json"]
        return json.loads(subprocess.run(command, env=deck.env, cwd=tmp_path, stdout=subprocess.PIPE).stdout)

    for command in ("status", "doctor"):
        assert "Only Tunedeck's client is installed" in laptop(command)["error"]
    laptop("--on", "one", "submit", dense, "--engine", "autotvm", "--trials", 2)
    assert laptop("--on", "one", "wait", 1)["state"] == "done"
    assert laptop("--on", "one", "build", 1, "-o", "built")["verified"]
    assert laptop("--on", "one", "export", 1, "records.json")["records"] == laptop("inspect", "records.json")["records"]
    assert laptop("--on", "one", "report", 1, "-o", "r.html")["jobs"] == [1]
    assert (tmp_path / "built/run.py").exists()
