"""Work in flight on many cores. Most of these run the real daemon with stages that only sleep."""

import itertools
import os

import psutil
import pytest

from protocol.state import Budget
from tests.support import models, sleeping
from tests.support.deck import Deck, engines, until
from tuned.rules.job import LocalGpus

QUICK = {"search": [0.05, 0.05], "compile": [0.1, 0.4], "time": [0.02, 0.02]}


def uses(deck):
    return deck.client.devices()[0].uses


def test_one_job_fills_the_cores_with_several_tasks_and_spends_its_budget_exactly(deck, tmp_path):
    job = sleeping.add_job(deck, QUICK, budget=Budget(trials=203, task_trials=60))
    sleeping.start(deck, tmp_path, 16)
    until(lambda: sum(len(use.cores) for use in uses(deck)) == 16)
    found = deck.when(job, lambda found: len(found.in_flight) > 1 and found.limited_by == "compile")
    assert {task.index for task in found.tasks if task.state == "tuning"} >= {each.task for each in found.in_flight}
    found = until(lambda: (now := deck.client.job(job)).end_reason and now)
    assert found.trials == len({trial.hash for trial in deck.client.trials(job)}) == 203
    assert max(task.trials for task in found.tasks) <= 60
    asked = [
        int(line.partition("round of ")[2].split()[0]) for line in deck.log(job).splitlines() if "round of" in line
    ]
    assert sum(asked) == 203  # so nothing was compiled in vain


def test_nothing_waits_for_a_slow_compile(deck, tmp_path):
    job = sleeping.add_job(deck, QUICK | {"1": 600}, tasks=1)
    sleeping.start(deck, tmp_path, 4)
    assert deck.when(job, lambda found: found.trials >= 40, 25).failed_trials == 0  # it is given up after 30 s


def test_jobs_time_side_by_side_on_sets_of_their_own_and_a_pause_frees_them(deck, tmp_path):
    slow_timings = QUICK | {"compile": [0.05, 0.05], "time": [0.3, 0.3]}
    jobs = [sleeping.add_job(deck, slow_timings, threads=2) for _ in range(2)]
    sleeping.start(deck, tmp_path, 8)

    def timings():
        now = uses(deck)
        cores = [core for use in now for core in use.cores]
        assert len(cores) == len(set(cores))
        return {(use.job, len(use.cores)) for use in now if use.step == "time"}

    until(lambda: {job for job, _ in timings()} == set(jobs))
    deck.when(jobs[0], lambda found: found.limited_by == "time")
    assert [deck.client.job(job).share for job in jobs] == [1, 1]
    deck.client.pause(jobs[0])
    assert {use.job for use in uses(deck)} <= {jobs[1]}
    shown = until(lambda: "job2: timing" in (said := deck.cli("devices").stdout) and said)
    assert "8 cores" in shown


def test_jobs_on_their_own_gpus_each_have_all_of_theirs(deck, stand_in, tmp_path):
    gpus = stand_in("A10", "A10")
    stages = QUICK | {"time": [0.3, 0.3]}
    jobs = [sleeping.add_job(deck, stages, device=LocalGpus(model="A10"), gpus=[uuid]) for uuid in gpus.uuids]
    sleeping.start(deck, tmp_path, 8)

    def timed_by():
        return [[lease.job for lease in each.leases if lease.state == "timing"] for each in deck.client.devices()[1:]]

    until(lambda: timed_by() == [jobs[:1], jobs[1:]])
    assert [deck.client.job(job).share for job in jobs] == [1, 1]


def test_a_job_whose_threads_no_longer_fit_says_so_and_times_nothing(deck, tmp_path):
    job = sleeping.add_job(deck, QUICK, threads=8)
    sleeping.start(deck, tmp_path, 4)
    found = deck.json("wait", job, status=1)
    assert (found["trials"], "for 8 threads, but the daemon now has 4 cores" in found["error"]) == (0, True)
    deck.cli("daemon", "stop")
    sleeping.start(deck, tmp_path, 8)
    deck.cli("retry", job)
    assert deck.when(job, lambda found: found.trials).error is None


def test_two_daemons_keep_off_each_other_s_timings_and_both_get_on(deck, tmp_path):
    stages = QUICK | {"compile": [0.02, 0.02], "time": [0.2, 0.2]}
    with Deck(tmp_path / "other") as other:
        for each in (deck, other):
            sleeping.add_job(each, stages, threads=2)
            sleeping.start(each, tmp_path, 2)
        until(lambda: "another daemon" in deck.cli("devices").stdout)
        for each in (deck, other):
            each.when(1, lambda found: found.trials >= 8)
        spans = sorted([*sleeping.timings(deck, 1), *sleeping.timings(other, 1)])
        assert [(one, two) for one, two in itertools.pairwise(spans) if two[0] < one[1]] == []
        other.kill(other.daemon())
        deck.goes_on(1)


@pytest.mark.skipif(os.cpu_count() < 2, reason="it needs two cores")
@pytest.mark.parametrize("engine", engines("autotvm"))
def test_a_real_job_of_one_thread_compiles_beside_its_timings_but_never_on_their_core(
    two_cores, deck, tmp_path, engine
):
    job = deck.submit(models.mlp(tmp_path / "m.onnx"), engine=engine, threads=1, trials=10_000, cooldown=0.2)
    deck.when(job, lambda found: found.trials)

    def running_beside_a_timing():
        before = uses(deck)
        try:
            cores = [p.cpu_affinity() for p in deck.workers()[0].children() if p.status() != psutil.STATUS_STOPPED]
        except psutil.NoSuchProcess:
            return None
        is_steady = before == uses(deck) and {use.step for use in before} == {"compile", "time"}
        return is_steady and len(cores) == 2 and sorted(cores)

    assert until(running_beside_a_timing) == [[core] for core in sorted(os.sched_getaffinity(0))]
    assert deck.client.job(job).failed_trials == 0
