"""Preparation that hangs, is cut short, or has no compiler."""

import pytest

from tests.support.deck import Deck, until


@pytest.mark.full
def test_a_default_kernel_that_hangs_holds_up_nothing_and_extend_prepares_the_rest(deck, faults, dense):
    (faults / "plan").write_text("default hang\n")
    job, linked = deck.submit(dense, engine="autotvm", trials=1), faults / "defaults"
    until(linked.exists)
    deck.cli("submit", dense, "--engine", "autotvm", "--paused", timeout=120)  # it needs the CPU for a timing
    deck.client.pause(job)
    assert [lease.state for lease in deck.client.devices()[0].leases] == ["paused"]
    assert deck.client.job(job).stage == "preparing"

    deck.client.cancel(job)
    linked.unlink()
    deck.cli("daemon", "stop")
    deck.start_with("from tuned.rules import timeouts; timeouts.UNTUNED = 1.0")
    deck.client.extend(job, trials=100)
    found = deck.when(job, lambda found: found.trials)
    assert (found.untuned_ms is not None, found.tasks[0].inherited) == (True, 0)
    assert "its default kernel does not work: no result within 1 s" in deck.log(job)
    assert len(linked.read_text().splitlines()) == 1


def restart_without_compiler(deck):
    """Only the daemon lacks it: later commands have the usual environment."""
    bare = Deck(deck.home.path)
    bare.env = {key: value for key, value in deck.env.items() if key not in ("CXX", "CC")} | {"PATH": "/nowhere"}
    bare.cli("daemon", "restart")


def test_a_daemon_without_a_compiler_says_so_at_submit_and_in_its_jobs(deck, dense):
    job = deck.submit(dense, engine="autotvm", paused=True)
    restart_without_compiler(deck)
    deck.client.resume(job)
    for said in (deck.json("wait", job, status=1)["error"], deck.refusal("submit", dense, "--engine", "autotvm")):
        assert "there is none on the daemon's PATH (/nowhere)" in said
        assert "tunedeck daemon restart" in said


@pytest.mark.full
def test_doctor_reports_the_daemon_s_compiler_and_not_its_own(deck):
    restart_without_compiler(deck)
    checks = deck.json("doctor", status=1)["checks"]
    (compiler,) = (check for check in checks if check["name"] == "compiler")
    (kernel,) = (check for check in checks if check["name"] == "kernel in default on the CPU")
    for check in (compiler, kernel):
        assert (check["status"], "PATH (/nowhere)" in check["message"]) == ("problem", True)
        assert "tunedeck daemon restart" in check["fix"]
