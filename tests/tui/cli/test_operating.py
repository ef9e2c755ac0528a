"""The commands that need no daemon."""

import sys
from pathlib import Path

from tuned.host import doctor


def test_runtimes_are_listed_added_and_used(deck, own_runtimes, dense):
    assert "tunedeck runtime install tvm-0.19" in deck.refusal("submit", dense, "--engine", "ansor")
    added = deck.json("runtime", "add", "mine", "--python", own_runtimes["tvm-0.19"].python, "--env", "A=b=c")
    assert (added["engines"], added["lacks"], added["untested"]) == (["ansor", "autotvm"], [], [])
    listed = {each["name"]: each for each in deck.json("runtime", "list")["runtimes"]}
    assert (listed["default"]["engines"], listed["mine"]["env"]) == (["metaschedule"], {"A": "b=c"})
    assert [each["cost_model_error"] for each in listed.values()] == [None, None]
    assert deck.json("submit", dense, "--engine", "ansor", "--runtime", "mine", "--paused")["runtime"] == "mine"


def test_a_runtime_that_does_not_work_is_not_added(deck, own_runtimes, tmp_path):
    (tmp_path / "tvm.py").write_text("raise OSError('libcuda.so.1: cannot open')")
    broken = ("--python", sys.executable, "--env", f"PYTHONPATH={tmp_path}")
    assert "libcuda.so.1" in deck.refusal("runtime", "add", "mine", *broken)
    assert "does not work" in deck.refusal("runtime", "add", "mine", "--python", "false")
    assert "not a program" in deck.refusal("runtime", "add", "mine", "--python", "/no/python")
    assert "cannot name a runtime" in deck.refusal("runtime", "add", "../up", "--python", sys.executable)
    assert not list(tmp_path.glob("data/**/*.json"))


def test_a_cost_model_that_dies_shows_when_its_runtime_is_added(deck, own_runtimes, tmp_path):
    (tmp_path / "xgboost.py").write_text("DMatrix = list\ndef train(*_, **__): __import__('os').abort()")
    added = deck.cli("runtime", "add", "mine", "--python", sys.executable, "--env", f"PYTHONPATH={tmp_path}").stdout
    assert "xgboost fails, so searches will be unguided: the process was killed by SIGABRT" in added


def test_installing_the_runtime_again_is_quick_and_says_where_it_comes_from(deck):
    assert "is installed. Apache publishes no wheel" in deck.cli("runtime", "install", "tvm-0.19").stdout
    deck.env["PATH"] = "/nowhere"
    assert "g++, which is missing" in deck.refusal("runtime", "install", "tvm-0.19")


def test_doctor(deck):
    deck.configure(min_free_mb=10**9)
    deck.env["CXX"] = "false"
    checks = {check["name"]: check for check in deck.json("doctor", status=1)["checks"]}
    assert {name for name, check in checks.items() if check["status"] == "problem"} >= {"compiler", "disk"}
    assert checks["kernel in default on the CPU"]["status"] == "problem"
    assert checks["runtime default"]["status"] == checks["runtime tvm-0.19"]["status"] == "ok"
    assert {"device", "filesystem", "logout"} <= set(checks)
    assert all(check["fix"] for check in checks.values() if check["status"] != "ok")
    assert not deck.home.daemon_pid()


def test_doctor_sees_a_home_on_nfs():
    mounts = [("/", "ext4"), ("/home", "nfs4"), ("/home/local", "xfs")]
    statuses = [doctor.filesystem(Path(path), mounts).status for path in ("/home/me", "/homework", "/home/local/me")]
    assert statuses == ["warning", "ok", "ok"]


def test_the_systemd_unit(deck, tmp_path):
    deck.env |= {"XDG_CONFIG_HOME": str(tmp_path), "TUNEDECK_HOME": str(tmp_path / "100% mine")}
    assert "loginctl enable-linger" in deck.cli("daemon", "install-service").stdout
    unit = (tmp_path / "systemd/user/tunedeck.service").read_text()
    assert f'ExecStart="{sys.executable}" -I -m tuned\n' in unit
    assert f'Environment="TUNEDECK_HOME={tmp_path}/100%% mine"\n' in unit


def test_the_systemd_unit_keeps_cudas_variables_even_an_empty_one_but_no_key(deck, tmp_path):
    deck.env |= {"XDG_CONFIG_HOME": str(tmp_path), "CUDA_VISIBLE_DEVICES": "", "CUDA_PATH": "/opt/cuda 13"}
    deck.env["NVIDIA_API_KEY"] = "secret"
    deck.cli("daemon", "install-service")
    unit = (tmp_path / "systemd/user/tunedeck.service").read_text()
    assert 'Environment="CUDA_VISIBLE_DEVICES="\n' in unit
    assert 'Environment="CUDA_PATH=/opt/cuda 13"\n' in unit
    assert "secret" not in unit


def test_bad_settings_keep_the_daemon_from_starting_and_say_why(deck):
    deck.configure(nise=3)
    assert "Did you mean 'nice'?" in deck.refusal("status")
    deck.configure(cores=[9999])
    assert "cores must be" in deck.refusal("status")


def test_errors_are_one_line_and_with_json_one_object(deck):
    assert deck.json("status", "nothing", status=1)["code"] == "not_found"
    assert deck.json("priority", 1, 11, status=2)["code"] == "usage"
    assert "--all" in deck.refusal("pause", status=2)
    assert "needs a terminal" in deck.refusal()
