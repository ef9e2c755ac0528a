"""Real jobs of one thread on two cores, against the same jobs on one. ENGINES in the environment narrows it."""

import os
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.benchmarks.race.models import convnet
from tests.support.deck import ENGINES, Deck

SECONDS = 30
TARGETS = {1: 1.4, 2: 1.7}  # by the number of jobs


def trials(engine, jobs, cores):
    with tempfile.TemporaryDirectory() as folder, Deck(Path(folder, "home")) as deck:
        deck.configure(cores=cores)
        model, settings = convnet(Path(folder, "m.onnx")), {"engine": engine, "threads": 1, "time": "1d"}
        numbers = [deck.submit(model, seed=seed, paused=True, **settings) for seed in range(jobs)]
        for job in numbers:
            deck.client.resume(job)
            deck.when(job, lambda found: found.stage == "tuning")
            deck.client.pause(job)
        before = sum(job.trials for job in deck.client.jobs())
        deck.client.resume(None)
        time.sleep(SECONDS)
        return sum(job.trials for job in deck.client.jobs()) - before


def main():
    totals = Counter()
    print(f"Trials in {SECONDS} s\nengine        jobs  one core  two cores  ratio")
    for engine in os.environ.get("ENGINES", "").replace(",", " ").split() or ENGINES:
        for jobs in TARGETS:
            one, two = (trials(engine, jobs, cores) for cores in (1, 2))
            totals.update({(jobs, 1): one, (jobs, 2): two})
            print(f"{engine:13} {jobs:4} {one:9} {two:10} {two / one:6.2f}", flush=True)
    ratios = {jobs: totals[jobs, 2] / totals[jobs, 1] for jobs in TARGETS}
    for jobs, ratio in ratios.items():
        print(f"{'all':13} {jobs:4} {totals[jobs, 1]:9} {totals[jobs, 2]:10} {ratio:6.2f}")
    return [f"{jobs} on two cores" for jobs, ratio in ratios.items() if ratio < TARGETS[jobs]]
