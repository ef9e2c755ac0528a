"""Pausing, sharing, budgets and what else an operator does to running jobs."""

import json
import os
import sys
import time

import psutil
import pytest

from tests.support.deck import engines, until


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


@pytest.mark.parametrize("engine", engines("ansor"))
def test_a_paused_job_stands_still_in_any_step_and_loses_nothing(deck, dense, engine):
    job = deck.submit(dense, engine=engine, time="10m")
    for step in ("compile", "time", "search"):
        deck.when(job, lambda found, step=step: found.step == step)
        deck.client.pause(job)
        until(lambda: {process.status() for process in deck.forked()} == {psutil.STATUS_STOPPED}, 10)
        if step == "time":
            before, used = deck.client.job(job), cpu_seconds(deck.processes())
            time.sleep(6)  # longer than a timing may take
            after = deck.client.job(job)
            assert (after.state, after.eta_seconds, cpu_seconds(deck.processes())) == ("paused", None, used)
            assert after.tuning_seconds < before.tuning_seconds + 1.5
        deck.cli("resume", "--all")
    seen = deck.client.job(job).trials
    assert deck.when(job, lambda found: found.trials > seen).failed_trials == 0
    deck.cli("cancel", job)
    until(lambda: not deck.processes(), 10)
    assert deck.json("wait", job, status=1)["state"] == "cancelled"
    assert [entry["what"] for entry in deck.json("history", job)["history"]] == [
        "submitted",
        *["paused", "resumed"] * 3,
        "cancelled",
    ]


@pytest.mark.full
def test_jobs_that_need_the_same_core_take_turns_by_priority(deck, dense):
    deck.configure(cores=1)
    low, high = deck.submit(dense, engine="ansor", time="1h"), deck.submit(dense, engine="autotvm", time="1h")
    for job in (low, high):
        deck.when(job, lambda found: found.trials)
    deck.cli("priority", low, 2)
    deck.cli("priority", high, 6)
    start = {job.id: job.tuning_seconds for job in deck.client.jobs()}
    overlaps = []

    def gained():
        overlaps.append(len(deck.running_jobs()) > 1)
        gains = {job.id: job.tuning_seconds - start[job.id] for job in deck.client.jobs()}
        return sum(gains.values()) > 20 and gains

    gains = until(gained)
    assert gains[high] / sum(gains.values()) == pytest.approx(0.75, rel=0.15)
    assert sum(overlaps) < len(overlaps) / 10  # a look may straddle a hand-over
    found, (device,) = deck.client.job(low), deck.json("devices")["devices"]
    assert 0 < found.real_share < deck.client.job(high).real_share
    assert sorted((lease["job"], lease["priority"]) for lease in device["leases"]) == [(low, 2), (high, 6)]
    assert sum(lease["state"] == "waiting" for lease in device["leases"]) == 1
    assert (found.share, found.eta_seconds) == (0.25, pytest.approx((3600 - found.tuning_seconds) * 4, abs=0.1))


@pytest.mark.full
def test_a_paused_task_keeps_its_best_and_gets_no_trials(deck, mlp):
    job = deck.submit(mlp, engine="autotvm", time="10m")
    deck.when(job, lambda found: found.covered_seconds)
    deck.cli("pause", job, "--task", 1)
    both = deck.json("pause", job, "--task", deck.client.job(job).tasks[0].name)["jobs"][0]
    assert [task["state"] for task in both["tasks"]] == ["paused", "paused"]
    waiting = deck.when(job, lambda found: found.waiting_for == "a task to be resumed")
    deck.cli("resume", job, "--task", 1)
    deck.cli("priority", job, 9, "--task", 1)
    later = deck.when(job, lambda found: found.trials >= waiting.trials + 10)
    assert later.tasks[0].trials <= waiting.tasks[0].trials + 1  # the timing that the pause came in
    assert later.tasks[0].best_ms is not None
    assert (later.priority, later.tasks[1].priority) == (5, 9)
    assert "has no task 'nope'" in deck.refusal("pause", job, "--task", "nope")


def test_a_job_ends_on_time_and_extend_goes_on(deck, dense, tmp_path):
    inbox = tmp_path / "events; $(touch injected)"
    record = "import os, sys; print(os.environ['TUNEDECK_EVENT'], input(), file=open(sys.argv[1], 'a'))"
    deck.configure(notify=[sys.executable, "-c", record, str(inbox)], keep_builds=1)
    job = deck.submit(dense, engine="autotvm", time="4s", name="$(touch injected)")
    timed = deck.done(job)
    assert (timed.end_reason, timed.tuning_seconds) == ("time", pytest.approx(4.5, abs=0.5))
    deck.cli("extend", job, "--trials", 3)
    more = deck.done(job)
    assert (more.end_reason, more.trials) == ("trials", timed.trials + 3)
    assert [str(path) for path in (deck.home.jobs / str(job) / "builds").iterdir()] == [more.build.path]
    until(lambda: inbox.read_text().count("\n") == 2)
    event, _, told = inbox.read_text().splitlines()[1].partition(" ")
    assert (event, json.loads(told)["trials"]) == ("done", more.trials)
    assert not (deck.home.path / "injected").exists()

    deck.cli("remove", job)
    assert not (deck.home.jobs / str(job)).exists()
    assert "There is no job" in deck.refusal("status", job)


@pytest.mark.full
def test_a_job_ends_at_its_target_latency_or_when_it_converges(deck, dense):
    quick = deck.done(deck.submit(dense, engine="autotvm", latency_ms=1000))
    assert (quick.end_reason, quick.trials) == ("target_latency", 0)  # the default kernel is fast enough
    settled = deck.done(deck.submit(dense, engine="autotvm", task_patience=3))
    assert (settled.end_reason, settled.tasks[0].state) == ("converged", "converged")


@pytest.mark.full
def test_jobs_take_turns_when_memory_allows_one_worker(deck, dense):
    deck.configure(memory_mb=1, idle_seconds=1, cores=1, nice=os.nice(0) + 1)
    first, second = (deck.submit(dense, engine="autotvm", priority=1, time="10m", paused=True) for _ in range(2))
    deck.client.resume(None)
    deck.when(second, lambda job: job.waiting_for == "memory for its worker")
    deck.when(second, lambda job: job.trials)
    (worker,) = deck.workers()
    assert (len(worker.cpu_affinity()), worker.nice()) == (1, os.nice(0) + 1)
    seen = deck.client.job(first).trials
    deck.when(first, lambda job: job.trials > seen)
    assert "cancel 1` first" in deck.refusal("remove", first)
    assert deck.json("wait", first, "--timeout", 0, status=3)["state"] == "tuning"
    deck.cli("pause", "--all")
    until(lambda: not deck.processes(), 30)
