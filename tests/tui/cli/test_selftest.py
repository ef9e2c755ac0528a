"""`tunedeck selftest`."""

import json
import sys
from types import SimpleNamespace

import pytest

from tests.support.deck import ENGINES
from tuned.processes import runtimes
from tuned.resources import nvml
from tuned.selftest import jobs
from tuned.selftest.report import Failed

STEPS = ("submit", "compile", "time", "check", "pause", "build", "run")
TRITON_STEPS = ("triton: tensor cores", "triton: run")


def results(report):
    return {check["name"]: check["result"] for check in report["checks"]}


@pytest.mark.full
def test_an_installed_engine_passes_and_a_missing_one_is_skipped(deck, own_runtimes, tmp_path):
    deck.env["TMPDIR"] = str(scratch := tmp_path / "tmp")
    scratch.mkdir()
    report = deck.json("selftest", "--engine", "metaschedule", "--engine", "ansor")
    expected = {"metaschedule": "passed", "ansor": "skipped"}
    assert results(report) == {f"{engine}: {step}": how for engine, how in expected.items() for step in STEPS}
    assert report["ok"]
    assert f"runtime install {runtimes.MANAGED}" in report["checks"][-1]["detail"]
    assert not deck.home.path.exists()
    assert not list(scratch.glob("tunedeck-selftest-*"))


@pytest.mark.full
def test_a_broken_linker_fails_one_check_and_skips_the_rest(deck):
    deck.env["CXX"] = "false"
    report = deck.json("selftest", "--engine", "autotvm", status=1)
    assert list(results(report).values()) == ["passed", "failed", *["skipped"] * 5]
    assert not report["ok"]
    assert "false" in report["checks"][1]["detail"]


class LateBooker:
    """A daemon that books a trial in each of the first few waits after a pause."""

    def __init__(self, late):
        self.late, self.trials, self.state = late, 5, "tuning"

    def pause(self, job):
        self.state = "paused"

    def resume(self, job):
        self.state = "tuning"

    def job(self, job):
        self.trials += self.state == "tuning"
        return SimpleNamespace(state=self.state, trials=self.trials, ended=False)

    def sleep(self, seconds):
        self.trials += self.late > 0
        self.late -= 1


def test_a_pause_passes_if_a_trial_lands_just_after_it_but_not_if_they_keep_coming(monkeypatch, tmp_path):
    def pause_step(late):
        monkeypatch.setattr(jobs.time, "sleep", (daemon := LateBooker(late)).sleep)
        return jobs.SmallJob(daemon, tmp_path, "ansor", None).steps()[STEPS.index("pause")].run()

    assert pause_step(late=1).startswith("It stood at 6 trials")
    with pytest.raises(Failed, match="1 more trials"):
        pause_step(late=2)


def test_a_job_that_ends_between_two_looks_has_not_failed(tmp_path):
    looks = (SimpleNamespace(ended=number > 0) for number in range(9))
    job = jobs.SmallJob(SimpleNamespace(job=lambda _: next(looks)), tmp_path, "ansor", None)
    assert job.until("its end", lambda: job.now.ended)


@pytest.mark.skipif(bool(nvml.read()), reason="this machine has a GPU")
def test_without_a_gpu_nothing_passes(deck):
    report = deck.json("selftest", "--target", "cuda", status=1)
    found = results(report)
    assert found.pop("a free GPU") == "failed"
    assert set(found.values()) == {"skipped"}
    assert {"another process", "ansor: a faulting kernel", "metaschedule: tensor cores"} < set(found)
    assert not report["ok"]


@pytest.mark.full
def test_on_the_stand_in_all_passes_that_an_old_gpu_can_do(deck, stand_in):
    gpus = stand_in("NVIDIA A10", "NVIDIA A10")
    with gpus.stranger(0):
        found = results(deck.json("selftest", "--target", "cuda"))
    assert {found.pop(name) for name in ("ansor: tensor cores", *TRITON_STEPS)} == {"skipped"}  # they are of sm_75
    assert set(found.values()) == {"passed"}
    assert len(found) == len(ENGINES) * (len(STEPS) + 2) + 1
    assert len(gpus.contexts(0)) == 1


@pytest.fixture
def on_hopper(deck, stand_in, own_runtimes, tmp_path):
    """Gives MetaSchedule's checks by name, from a runtime that has these files first on its path."""
    stand_in("NVIDIA H100", GPUS_ARCH="90")

    def checks(files, status=0):
        for name, text in files.items():
            (tmp_path / "first" / name).parent.mkdir(parents=True)
            (tmp_path / "first" / name).write_text(text)
        runtime = {"name": runtimes.DEFAULT, "python": sys.executable, "env": {"PYTHONPATH": str(tmp_path / "first")}}
        (runtimes.folder() / f"{runtimes.DEFAULT}.json").write_text(json.dumps(runtime))
        report = deck.json("selftest", "--target", "cuda", "--engine", "metaschedule", status=status)
        return {check["name"]: f"{check['result']}: {check['detail']}" for check in report["checks"]}

    return checks


@pytest.mark.full
def test_from_sm_80_both_triton_and_tvm_s_own_schedules_are_proved(on_hopper):
    found = on_hopper({})
    assert all(each.startswith("passed") for each in found.values()), found
    assert "the back end triton" in found["metaschedule: compile"]
    assert {*TRITON_STEPS, "metaschedule: tensor cores"} < set(found)


@pytest.mark.full
def test_from_sm_80_ansor_alone_proves_triton_and_its_own_kernels(deck, stand_in):
    stand_in("NVIDIA H100", GPUS_ARCH="90")
    report = deck.json("selftest", "--target", "cuda", "--engine", "ansor")
    found = results(report)
    assert found.pop("ansor: tensor cores") == "skipped"
    assert set(found.values()) == {"passed"}
    assert set(TRITON_STEPS) < set(found)
    (check,) = (each for each in report["checks"] if each["name"] == "ansor: check")
    assert check["detail"].count("gave the right answer") == 2


@pytest.mark.full
def test_without_a_usable_triton_its_checks_are_skipped_with_the_fix(on_hopper):
    found = on_hopper({"triton-1.0.dist-info/METADATA": "Name: triton\nVersion: 1.0\n"})
    assert "the back end tvm" in found["metaschedule: compile"]
    assert all(found[name].startswith("skipped") and "pip install" in found[name] for name in TRITON_STEPS)


# A child loads our modules under a name of its own, so the one to spoil is found by its file.
WRONG_IN_FLOAT16 = """
from importlib.machinery import SourceFileLoader

def exec_module(loader, module, usual=SourceFileLoader.exec_module):
    usual(loader, module)
    if loader.path.endswith("backends/triton/units.py"):
        right = module.Unit.dot
        module.Unit.dot = lambda unit, *operands: right(unit, *operands) + (" * 2" if unit.name == "native" else "")

SourceFileLoader.exec_module = exec_module
"""


@pytest.mark.full
def test_a_wrong_kernel_fails_its_check_although_its_job_would_fall_back(on_hopper):
    found = on_hopper({"sitecustomize.py": WRONG_IN_FLOAT16}, status=1)
    assert [name for name, each in found.items() if each.startswith("failed")] == ["triton: tensor cores"]
    assert "differs" in found["triton: tensor cores"]
