"""`extend` and `retry` lead to more tuning, or are refused with the fix."""

import pytest

from protocol import TunedeckError
from protocol import messages as m
from protocol.state import Budget
from tests.support.ledgers import add_job, opened
from tuned.api.commands import Commands
from tuned.rules import progress

PREPARED = {"spent": {"prepare": 1.0}, "untuned_ms": 5.0}
TUNED = PREPARED | {"trials": 8, "tuning_seconds": 10.0}


@pytest.fixture
def ledger(tmp_path):
    with opened(tmp_path / "store.sqlite") as ledger:
        yield ledger


def apply(ledger, command):
    with ledger.transaction():
        Commands(ledger, None, 0, "a test").apply(command)
    return ledger.jobs[command.job]


def with_endings(ledger, endings, **fields):
    job = add_job(ledger, **TUNED | fields)
    for index, ended in enumerate(endings):
        ledger.update_task(job, index, ended=ended, trials=4, record_ms=1.0, best_ms=1.0)
    return job


@pytest.mark.parametrize("stage", ["queued", "preparing", "building", "done"])
@pytest.mark.parametrize("amount", [{"trials": 7}, {"seconds": 60}])
def test_a_job_that_was_not_to_tune_gets_what_it_is_given(ledger, stage, amount):
    job = apply(ledger, m.Extend(add_job(ledger, stage=stage, budget=Budget(trials=0)), **amount))
    assert (job.budget, progress.ending(job)) == (Budget(**amount), None)


@pytest.mark.parametrize("stage", ["tuning", "building", "done"])
@pytest.mark.parametrize(
    ("endings", "fix"),
    [
        (["capped", "capped"], "set 1 task_trials=N"),
        (["capped", "exhausted"], "set 1 task_trials=N"),
        (["capped", "converged"], "set 1 task_trials=N"),
        (["skipped", "exhausted"], "set 1 only="),
        (["exhausted", "exhausted"], "no schedule left"),
    ],
)
def test_an_extension_that_no_task_could_spend_is_refused_and_changes_nothing(ledger, stage, endings, fix):
    job = with_endings(ledger, endings, stage=stage, budget=Budget(trials=100, task_trials=4))
    before = ledger.jobs[job]
    with pytest.raises(TunedeckError, match=fix):
        apply(ledger, m.Extend(job, 10))
    assert ledger.jobs[job] == ledger.store.jobs()[job] == before


@pytest.mark.parametrize(
    ("ending", "task_trials", "fix"), [("capped", 4, {"task_trials": 9}), ("skipped", None, {"only": [0], "skip": []})]
)
def test_the_fixes_work(ledger, ending, task_trials, fix):
    job = with_endings(ledger, [ending, "exhausted"], stage="done", budget=Budget(trials=100, task_trials=task_trials))
    apply(ledger, m.Set(job, fix))
    found = apply(ledger, m.Extend(job, 10))
    assert (found.stage, progress.ending(found)) == ("tuning", None)


@pytest.mark.parametrize(
    ("budget", "fix"),
    [(Budget(trials=100, seconds=10), "extend 1 --time"), (Budget(trials=100, latency_ms=3), "set 1 latency_ms=N")],
)
def test_more_trials_are_refused_where_another_limit_is_about_to_end_the_job(ledger, budget, fix):
    with pytest.raises(TunedeckError, match=fix):
        apply(ledger, m.Extend(with_endings(ledger, [None, None], stage="preparing", budget=budget), 10))


@pytest.mark.parametrize(("stage", "room"), [("tuning", 10**9 - 100), ("done", 10**9 - 8)])
def test_a_budget_stays_within_what_a_job_file_can_say(ledger, stage, room):
    job = add_job(ledger, stage=stage, budget=Budget(trials=100, seconds=60), **TUNED)
    with pytest.raises(TunedeckError, match=f"by {room} trials at most"):
        apply(ledger, m.Extend(job, room + 1))
    with pytest.raises(TunedeckError, match="1,000,000,000,000 seconds at most"):
        apply(ledger, m.Extend(job, seconds=1e12))
    assert apply(ledger, m.Extend(job, room)).budget.trials == 10**9


def test_a_refund_stays_within_it_too(ledger):
    job = add_job(ledger, stage="failed", end_reason="failures", budget=Budget(trials=10**9, seconds=1e12), **TUNED)
    assert apply(ledger, m.Retry(job)).budget == Budget(trials=10**9, seconds=1e12)


@pytest.mark.parametrize("command", [m.Extend(1, 5), m.Retry(1)])
@pytest.mark.parametrize(
    ("fields", "stage"),
    [
        ({}, "queued"),
        ({"untuned_ms": 5.0, "spent": {"build": 1.0}}, "queued"),  # it was built while it was cancelled
        ({"spent": {"prepare": 1.0}}, "queued"),  # every task was set aside
        (PREPARED, "tuning"),
    ],
)
def test_preparation_that_was_cut_short_is_taken_up_again(ledger, command, fields, stage):
    add_job(ledger, stage="cancelled", **fields)
    assert apply(ledger, command).stage == stage
