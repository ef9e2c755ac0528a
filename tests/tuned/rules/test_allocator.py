from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from protocol.state import Budget
from tests.support.states import job, task, tuned
from tuned.rules.allocator import as_if_done, likely_next, pick, pick_beside
from tuned.rules.sharing import FairShare


def play(subject, rounds, cores=1):
    """Each pick in turn, where a trial takes a second and only a first one gains."""
    turns, picks = FairShare(), []
    while len(picks) < rounds and (chosen := pick(subject, turns, cores)):
        picks.append(chosen)
        old, tasks = subject.tasks[chosen.task], list(subject.tasks)
        turns.charge(old.priority, chosen.trials)
        tasks[old.index] = replace(
            old,
            trials=old.trials + chosen.trials,
            tuning_seconds=old.tuning_seconds + chosen.trials,
            best_ms=old.best_ms or 1.0,
        )
        subject = replace(subject, tasks=tasks, trials=subject.trials + chosen.trials)
    return picks


def spent(picks):
    totals = Counter()
    for chosen in picks:
        totals[chosen.task] += chosen.trials
    return totals


def test_every_task_gets_a_short_first_round_heaviest_first():
    picks = play(job(task(0, flops=10), task(1, flops=6, weight=2), task(2), task(3, flops=50)), 5)
    assert [(chosen.task, chosen.trials) for chosen in picks[:4]] == [(3, 4), (1, 4), (0, 4), (2, 4)]
    assert picks[0].reason == "first round: the heaviest of 4 untried"
    assert "expected gain" in picks[4].reason


@pytest.mark.parametrize(
    "better", [{"best_ms": 2.0}, {"weight": 2}, {"tuning_seconds": 1.0}, {"recent_gain": 0.2}], ids=str
)
def test_later_rounds_go_by_expected_gain_per_second(better):
    assert pick(job(tuned(0), tuned(1, **better), tuned(2)), FairShare()).task == 1


def test_paused_and_ended_tasks_get_nothing():
    closed = (tuned(0, 9.0, paused=True), task(1, ended="failed"))
    assert set(spent(play(job(*closed, tuned(2)), 10))) == {2}
    assert pick(job(*closed), FairShare()) is None


@given(st.integers(1, 300), st.integers(1, 20))
def test_a_budget_is_spent_exactly_and_covers_as_many_tasks_as_it_can(trials, count):
    totals = spent(play(job(*map(task, range(count)), budget=Budget(trials=trials)), 1000))
    assert totals.total() == trials
    assert len(totals) == min(trials, count)


def test_a_raised_priority_is_a_share_of_the_jobs_time_whatever_the_task_is_worth():
    totals = spent(play(job(tuned(0, 0.001, priority=10), tuned(1), tuned(2), budget=Budget()), 200))
    assert totals[0] / totals.total() == pytest.approx(10 / 20, abs=0.02)


def test_a_lowered_priority_caps_a_task_and_never_helps_it():
    heavy = spent(play(job(tuned(0, 100.0, priority=1), tuned(1), budget=Budget()), 200))
    assert heavy[0] / heavy.total() == pytest.approx(1 / 6, abs=0.02)
    assert spent(play(job(tuned(0, 0.0001, priority=1), tuned(1), budget=Budget()), 50))[0] == 0


def test_the_likely_next_pick_is_the_one_that_comes_when_nothing_is_gained():
    for subject in (
        job(task(0, flops=1), task(1, flops=3), task(2, flops=2)),
        job(tuned(0, 2.0), tuned(1), tuned(2, 0.5)),
    ):
        first, second = play(subject, 2)
        assert likely_next(subject, FairShare(), first).task == second.task != first.task


@pytest.mark.parametrize(
    ("tasks", "cores", "search", "sizes"),
    [(1, 2, "fast", [4, 8]), (1, 24, "fast", [24, 24]), (4, 128, "fast", [32, 32]), (1, 2, "stock", [64, 64])],
)
def test_rounds_have_a_candidate_for_every_core_and_stock_rounds_are_tvm_s(tasks, cores, search, sizes):
    assert [chosen.trials for chosen in play(job(*map(task, range(tasks)), search=search), 2, cores)] == sizes


def test_trials_in_flight_reserve_the_job_s_budget_and_the_task_s():
    subject = job(tuned(0), trials=4, budget=Budget(trials=12))
    assert pick(as_if_done(subject, {0: 5}), FairShare()).trials == 3
    assert pick(as_if_done(subject, {0: 8}), FairShare()) is None
    capped = job(tuned(0, 9.0), tuned(1), trials=8, budget=Budget(trials=100, task_trials=10))
    chosen = [pick(as_if_done(capped, {0: count}), FairShare()) for count in (4, 6)]
    assert [(each.task, each.trials) for each in chosen] == [(0, 2), (1, 6)]


def test_while_the_leader_is_searched_only_a_task_that_is_nearly_as_promising_gets_a_round():
    assert pick_beside(job(tuned(0, 2.0), tuned(1)), FairShare(), 8, {0}).task == 1
    assert pick_beside(job(tuned(0, 200.0), tuned(1)), FairShare(), 8, {0}) is None
    assert pick_beside(job(tuned(0)), FairShare(), 8, {0}) is None
