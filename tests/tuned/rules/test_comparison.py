"""Who wins a comparison, who loses a race, and which findings still ask for action."""

import random

import pytest
from msgspec.structs import replace

from protocol.state import Budget, Build, Compared, Kernel, Race
from tests.support import states
from tuned.rules import build_findings, comparison, findings, race, relevance
from tuned.worker.graph import naming


def passes(chance, ms, noise):
    return [ms * chance.lognormvariate(0, noise) for _ in range(comparison.PASSES)]


@pytest.mark.parametrize(
    ("other_ms", "noise", "least", "most"),
    [(1.0, 0.03, 0, 0.01), (1.0, 0.3, 0, 0.03), (1.02, 0.001, 0, 0), (1.15, 0.03, 0.99, 1), (2, 0.15, 0.99, 1)],
)
def test_how_often_there_is_a_winner(other_ms, noise, least, most):
    chance = random.Random(1)
    won = [comparison.winner({1: passes(chance, 1, noise), 2: passes(chance, other_ms, noise)}) for _ in range(1000)]
    assert least <= 1 - won.count(None) / len(won) <= most
    assert other_ms == 1 or 2 not in won


def test_a_winner_is_ahead_of_all_the_others_and_has_a_rival():
    fast, slow = [1.0] * comparison.PASSES, [2.0] * comparison.PASSES
    assert [comparison.winner(each) for each in ({1: slow, 2: fast}, {1: slow, 2: fast, 3: fast}, {1: fast})] == [
        2,
        None,
        None,
    ]


def racer(number, trials, **fields):
    usual = {"group": "g", "race": Race(heat="h"), "covered_seconds": 1.0, "budget": Budget(trials=100)}
    return states.job(id=number, trials=trials, **usual | fields)


def test_a_heat_is_judged_at_each_quarter_of_its_budget():
    def due(*jobs):
        return [race.checkpoint(heat) for heat in race.heats(jobs).values()]

    judged = {"race": Race(heat="h", checkpoints=1)}
    assert due(racer(1, 20), racer(2, 29)) == [None]
    assert due(racer(1, 20), racer(2, 30)) == [1]
    assert due(racer(1, 40, **judged), racer(2, 40, **judged)) == [None]
    assert due(racer(1, 99, **judged), racer(2, 100, stage="done", built_ms=1.0)) == [3]
    assert due(racer(1, 50), racer(2, 50, paused=True), racer(3, 50, covered_seconds=None)) == [None]
    assert due(racer(1, 50), racer(2, 50, race=Race(heat="another model"))) == [None, None]


@pytest.mark.parametrize(
    ("trials", "ms", "behind", "lost"),
    [
        (25, 1.6, True, True),
        (25, 1.4, True, False),
        (75, 1.25, True, True),
        (75, 9, False, False),
        (10, 9, True, False),
    ],
)
def test_the_more_budget_a_job_has_left_the_further_behind_it_may_be(trials, ms, behind, lost):
    assert race.has_lost(racer(1, trials), Compared(id=1, name="", latency_ms=ms, behind=behind), 1.0) == lost


def test_a_loser_s_budget_is_shared_out_to_the_last_trial():
    budget = Budget(trials=100, seconds=60)
    heirs, loser = (
        [racer(1, 0, budget=budget), racer(2, 0, budget=budget)],
        racer(3, 25, budget=budget, tuning_seconds=20),
    )
    assert race.inherited(heirs, loser) == [Budget(trials=138, seconds=80), Budget(trials=137, seconds=80)]


def test_a_kernel_has_one_row_whatever_each_engine_calls_it():
    def entry(times):
        job = states.job(*(states.task(index, label=label) for index, label in enumerate(times)))
        kernels = [Kernel(name="k", source="tuned", task=index, ms=ms) for index, ms in enumerate(times.values())]
        total = sum(times.values())
        return job, Build(id=1, job=1, kernels=kernels, latency_ms=total), Compared(id=1, name="", latency_ms=total)

    product = [[8, 64], [64, 256], [8, 256]]
    relax = {naming.label("fused_matmul_add", product, "", False): 1, "layer_norm 8x64": 2, "softmax 1x10": 1}
    relay = {naming.label("fused_nn_dense", product, "", False): 6, "mean 8x1": 1, "variance 8x1": 3, "softmax 1x10": 1}
    no_build = states.job(), None, Compared(id=3, name="")
    assert [(row.name, row.values) for row in comparison.kernels([entry(relax), entry(relay), no_build])] == [
        ("dense 64→256 @8", [1, 6, None]),
        (comparison.OTHER_KERNELS, [2, 4, None]),
    ]
    assert comparison.kernels([no_build]) == []


def test_a_job_that_has_ended_is_not_told_to_pause():
    job = states.job(states.task(0))
    found = [findings.noisy_timings(0.5), findings.budget_too_small(job), build_findings.wrong_output("it differs")]
    job = replace(job, findings=[*found, findings.stalled(9), findings.nothing_to_tune("ansor")])

    def to_do(**fields):
        return [each.code for each in relevance.settled(replace(job, **fields)).to_do]

    assert to_do() == ["noisy_timings", "budget_too_small", "wrong_output", "stalled"]
    assert to_do(stage="done") == ["budget_too_small", "wrong_output"]
    assert to_do(stage="cancelled") == ["wrong_output"]
    cancelled = relevance.settled(replace(job, stage="cancelled"))
    assert "Pause" not in cancelled.findings[0].advice
    again = relevance.settled(replace(cancelled, stage="tuning"))
    assert [each.code for each in again.to_do] == ["budget_too_small", "wrong_output"]
