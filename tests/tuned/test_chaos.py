"""Kills at random moments, over real jobs of all three engines with work in flight on two cores."""

import contextlib
import random
import time
from pathlib import Path

import psutil
import pytest

from tests.support.deck import ENGINES, alive, until

KILLS = 100


@pytest.mark.full
@pytest.mark.timeout(3600)
def test_kills_lose_nothing(two_cores, deck, mlp):
    chance, client = random.Random(KILLS), deck.client
    jobs = [deck.submit(mlp, engine=engine, trials=10_000, threads=1 + (engine == "ansor")) for engine in ENGINES]
    paused = deck.submit(mlp, engine="autotvm", paused=True)
    shown, seen, victims = {job: [] for job in jobs}, set(), []

    def total_trials():
        return sum(job.trials for job in client.jobs())

    def check_history():
        for job in jobs:
            trials = list(client.trials(job))
            assert trials[: len(shown[job])] == shown[job]
            shown[job] = trials

    for job in jobs:
        deck.when(job, lambda found: found.trials)
    while len(victims) < KILLS:
        if chance.random() < 0.1:
            job = chance.choice(jobs)
            if all(build.finished_at for build in client.builds(job)):
                client.build(job)
        if len(victims) % 6 == 2:  # or nothing but start-ups would ever be killed
            before = total_trials()
            until(lambda before=before: total_trials() > before, 300)
        time.sleep(chance.uniform(0, 3))
        check_history()
        workers, processes = deck.workers(), deck.processes()
        seen.update(processes)
        kind = ("daemon", "worker", "child")[len(victims) % 3]
        group = {"daemon": [deck.daemon()], "worker": workers, "child": [p for p in processes if p not in workers]}[
            kind
        ]
        if group:
            victims.append(kind)
            deck.kill(chance.choice(group))

    # Budgets are set only now, so that every job was still running for every kill.
    budgets = {}
    for job in jobs:
        client.cancel(job)
        client.extend(job, trials=5)
        budgets[job] = client.job(job).budget.trials
    deck.kill(deck.daemon())
    for job in jobs:
        found = deck.done(job)
        check_history()
        trials = shown[job]
        assert found.trials == budgets[job] == len(trials) == sum(task.trials for task in found.tasks)
        assert len({(trial.task, trial.hash) for trial in trials}) == len(trials)
        assert found.failed_trials == sum(trial.cause is not None for trial in trials)
        assert all("SIGKILL" in trial.error or "Compilation error" in trial.error for trial in trials if trial.cause)
        assert found.build.verified
        folders = {str(folder) for folder in (deck.home.jobs / str(job) / "builds").iterdir()}
        assert {build.path for build in client.builds(job) if build.path} <= folders
        assert all(Path(folder, "manifest.json").exists() for folder in folders)
        assert not any(task.ended == "failed" for task in found.tasks)
    assert (client.job(paused).state, client.job(paused).trials) == ("paused", 0)
    until(lambda: not deck.processes() and not any(map(alive, seen)), 30)
    assert [path.name for path in deck.home.scratch.iterdir()] == ["code"]
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            assert not process.cwd().startswith(str(deck.home.path))
