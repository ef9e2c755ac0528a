"""`tunedeck selftest`."""

from types import SimpleNamespace

import pytest

from tests.support.deck import ENGINES
from tuned.processes import runtimes
from tuned.resources import nvml
from tuned.selftest import jobs
from tuned.selftest.report import Failed

STEPS = ("submit", "compile", "time", "check", "pause", "build", "run")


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


@pytest.mark.skipif(bool(nvml.read()), reason="this machine has a GPU")
def test_without_a_gpu_nothing_passes(deck):
    report = deck.json("selftest", "--target", "cuda", status=1)
    found = results(report)
    assert found.pop("a free GPU") == "failed"
    assert set(found.values()) == {"skipped"}
    assert {"another process", "ansor: a faulting kernel", "metaschedule: tensor cores"} < set(found)
    assert not report["ok"]


@pytest.mark.full
def test_on_the_stand_in_all_passes_but_ansor_s_tensor_cores(deck, stand_in):
    gpus = stand_in("NVIDIA A10", "NVIDIA A10")
    with gpus.stranger(0):
        found = results(deck.json("selftest", "--target", "cuda"))
    assert found.pop("ansor: tensor cores") == "skipped"
    assert set(found.values()) == {"passed"}
    assert len(found) == len(ENGINES) * (len(STEPS) + 2) + 1
    assert len(gpus.contexts(0)) == 1
