import pytest

from protocol import TunedeckError
from protocol.state import Budget
from tests.support.states import job, task, tuned
from tuned.rules import progress
from tuned.rules.job import JobStatus


def test_the_estimate_is_unknown_until_every_task_is_measured():
    assert progress.estimate_ms(job(tuned(0, 2.0, weight=3), task(1))) is None
    assert progress.estimate_ms(job(tuned(0, 2.0, weight=3), tuned(1, 0.5, paused=True))) == 6.5
    assert progress.estimate_ms(job(tuned(0, 2.0), task(1, ended="failed", best_ms=7.0))) == 9
    assert progress.estimate_ms(job(task(0, paused=True))) is None
    assert progress.estimate_ms(job()) is None


def test_the_eta_accounts_for_the_share():
    running = {"trials": 100, "tuning_seconds": 50.0}
    quarter = JobStatus(share=0.25)
    assert progress.eta_seconds(job(**running), quarter) == 1800
    assert progress.eta_seconds(job(**running, budget=Budget(trials=1000, seconds=60)), quarter) == 40
    assert progress.eta_seconds(job(**running), JobStatus()) is None


@pytest.mark.parametrize(
    ("subject", "reason"),
    [
        (job(tuned(0), trials=999), None),
        (job(tuned(0), trials=1000), "trials"),
        (job(tuned(0), tuning_seconds=5.0, budget=Budget(seconds=5)), "time"),
        (job(tuned(0, ended="failed"), tuned(1, ended="exhausted"), trials=8), "set_aside"),
        (job(tuned(0), estimate_ms=1.0, budget=Budget(latency_ms=1.5)), "target_latency"),
        (job(tuned(0), trials=30, last_gain_trial=10, last_gain_ms=1.0, budget=Budget(patience=20)), "converged"),
        (job(tuned(0), trials=29, last_gain_trial=10, last_gain_ms=1.0, budget=Budget(patience=20)), None),
        (job(tuned(0, ended="converged"), tuned(1, ended="exhausted"), trials=8), "converged"),
        (job(tuned(0, ended="exhausted"), task(1, ended="exhausted"), trials=4), "exhausted"),
        (job(tuned(0, paused=True)), None),
        (job(), "nothing_to_tune"),
        (job(task(0), trials=15, failed_trials=15), None),
        (job(task(0), trials=16, failed_trials=16), "failures"),
        (job(task(0), trials=3, failed_trials=3, budget=Budget(trials=3)), "failures"),
        (job(task(0, ended="failed")), "failures"),
        (job(task(0), tuning_seconds=1.0, budget=Budget(seconds=1)), "time"),
    ],
)
def test_why_a_job_ends(subject, reason):
    assert progress.ending(subject) == reason


def test_only_a_real_gain_puts_off_convergence():
    marked = progress.note_gain(task(0, trials=3), 10.0, 1.0)
    assert (marked.last_gain_trial, marked.last_gain_ms) == (3, 10.0)
    assert progress.note_gain(marked, 9.95, 2.0) is marked
    assert progress.note_gain(marked, 9.8, 3.0).last_gain_ms == 9.8


def test_extending():
    both = Budget(trials=100, seconds=60, latency_ms=2.0)
    assert progress.extended(job(budget=both), 10, None) == Budget(trials=110, seconds=60, latency_ms=2.0)
    ended = job(budget=both, stage="done", trials=40, tuning_seconds=61.0, estimate_ms=1.9)
    assert progress.extended(ended, 10, None) == Budget(trials=50)
    assert progress.extended(ended, None, 9) == Budget(seconds=70)
    with pytest.raises(TunedeckError, match="no limit on its time"):
        progress.extended(job(), None, 9)
