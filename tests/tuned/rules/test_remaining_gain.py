"""Ending a job that has nothing left to gain, and keeping findings to the tasks that matter."""

import pytest
from msgspec.structs import replace

from protocol.spec import BudgetSpec, JobSpec, ModelSpec
from protocol.state import Budget, Contest, Kernel
from tests.support.ledgers import PLAN
from tests.support.states import job, task, tuned
from tuned.jobs.submit import job_settings
from tuned.rules import allocator, build_findings, diagnosis, findings, forecast, progress, relevance
from tuned.rules.sharing import FairShare

DEFAULT = Budget(trials=2000, is_default=True)


def running(*tasks, **fields):
    usual = {"budget": DEFAULT, "trials": 100, "tuning_seconds": 60.0, "covered_seconds": 1.0, "estimate_ms": 10.0}
    return job(*tasks, **usual | fields)


def at_limit(index, ms=10.0, **fields):
    return tuned(index, ms, constructed=True, limit_ms=0.93 * ms, **fields)


def far_off(index, ms=10.0, **fields):
    return tuned(index, ms, **{"constructed": True, "limit_ms": 0.5 * ms} | fields)


@pytest.mark.parametrize(
    ("subject", "ends"),
    [
        (running(at_limit(0)), True),
        (running(at_limit(0), far_off(1, 0.2)), True),
        (running(at_limit(0), far_off(1, 1.0)), False),
        (running(far_off(0, trials=40, last_gain_trial=8)), True),
        (running(far_off(0, trials=40, last_gain_trial=9)), False),
        (running(far_off(0, trials=200, constructed=False)), False),
        (running(far_off(0, trials=256, constructed=False)), True),
        (running(at_limit(0), *(far_off(index, 0.04) for index in range(1, 20))), True),
        (running(at_limit(0), tuning_seconds=30.0), False),
        (running(at_limit(0), far_off(1, limit_ms=17.0)), False),  # the limits are of a busy machine
        (running(at_limit(0), covered_seconds=None), False),
        (running(at_limit(0), far_off(1, paused=True)), False),
        (running(at_limit(0, 1000.0, ended="skipped"), far_off(1)), False),
        (running(at_limit(0), budget=Budget(trials=2000)), False),
    ],
)
def test_only_a_job_with_no_budget_of_its_own_ends_once_nothing_is_left_to_gain(subject, ends):
    assert progress.ending(subject) == ("nothing_to_gain" if ends else None)


@pytest.mark.parametrize(("trials", "reason"), [(10, None), (64, "nothing_to_gain")])
def test_the_engine_gets_its_chance_at_a_layer_that_is_far_from_its_limit(trials, reason):
    contest = Contest(index=0, name="c", library="ansor", mode="compete", calls=1, layer=0, trials=trials)
    assert progress.ending(running(far_off(0, trials=40), contests=[contest])) == reason


def test_such_a_job_spends_its_trials_on_the_tasks_that_keep_it_from_ending():
    tasks = [far_off(0, 100.0, trials=40), far_off(1, 5.0)]
    assert allocator.pick(running(*tasks), FairShare()).task == 1
    assert allocator.pick(running(*tasks, budget=Budget(trials=2000)), FairShare()).task == 0


def test_a_budget_is_the_users_own_once_any_part_is_given_or_it_is_extended():
    def budget(**given):
        return job_settings.job_fields(JobSpec(model=ModelSpec(path="/m"), budget=BudgetSpec(**given)))["budget"]

    assert budget() == DEFAULT
    assert not any(each.is_default for each in (budget(trials=2000), budget(time="1h"), budget(patience=500)))
    assert progress.extended(running(at_limit(0)), 10, None) == Budget(trials=2010)
    assert job_settings.effective(running(), PLAN).budget == BudgetSpec()  # which `set` and `clone` start from


def test_a_job_that_has_nothing_to_gain_advises_no_more_tuning():
    many = [at_limit(index) for index in range(50)]
    ended = running(*many, stage="building", end_reason="nothing_to_gain", budget=replace(DEFAULT, trials=60))
    assert not progress.budget_is_too_small(ended)
    assert forecast.forecast(ended, []).low_ms == ended.estimate_ms
    noticed = [build_findings.untuned_faster(2, 1), build_findings.slower_than_framework(ended, 2, 1)]
    (left,) = relevance.of_build(ended, noticed)
    assert (left.code, "extend" in left.advice) == ("slower_than_framework", False)
    assert relevance.of_build(replace(ended, end_reason="trials"), noticed) == noticed


@pytest.mark.parametrize(("count", "ms", "matters"), [(9, 0.01, False), (9, 1.0, True), (60, 0.04, True)])
def test_no_finding_is_about_tasks_that_take_no_time_unless_they_add_up(count, ms, matters):
    small = [task(index, untuned_ms=ms, best_ms=ms, unmatched="no record") for index in range(1, count + 1)]
    subject = job(tuned(0, 10.0), *small, budget=Budget(trials=20))
    kernels = [Kernel(name=t.name, source="default", task=t.index, calls=1, ms=t.best_ms) for t in subject.tasks]
    assert bool(diagnosis.coverage(subject, kernels, subject.tasks_ms)) == matters
    assert progress.budget_is_too_small(subject) == relevance.has_unmatched_tasks(subject) == matters
    assert ("for 1 task:" in findings.budget_too_small(subject).message) != matters
    failed = replace(subject, tasks=[*subject.tasks[:-1], replace(small[-1], ended="failed")])
    assert bool(relevance.set_aside(failed)) == matters
