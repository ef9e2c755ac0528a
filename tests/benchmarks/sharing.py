"""Three real jobs for five minutes, each for every core: their shares, as the kernel's process states show them."""

import contextlib
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.support import models
from tests.support.deck import ENGINES, Deck, alive, until

PRIORITIES = dict(zip(ENGINES, (2, 3, 5), strict=True))
SECONDS, TOLERANCE, PAUSE_LIMIT = 300, 0.15, 2


def running(deck, workers):
    """For each engine, the cores of its processes that are not stopped. A worker that was replaced is followed."""
    for engine in [engine for engine, worker in workers.items() if not alive(worker)]:
        workers[engine] = next(iter(set(deck.workers()) - set(workers.values())), workers[engine])
    cores = Counter()
    with contextlib.suppress(psutil.NoSuchProcess):
        for engine, worker in workers.items():
            awake = (each for each in worker.children() if alive(each) and each.status() != psutil.STATUS_STOPPED)
            cores[engine] = len({core for each in awake for core in each.cpu_affinity()})
    return +cores


def main():
    with tempfile.TemporaryDirectory() as folder, Deck(Path(folder, "home")) as deck:
        # AutoTVM must not run out of schedules in this time, as it does on the demo's model.
        model, workers = models.dense(Path(folder, "m.onnx"), 128, 256), {}
        for engine, priority in PRIORITIES.items():
            job = deck.submit(model, engine=engine, name=engine, priority=priority, time="1d")
            deck.when(job, lambda found: found.trials)
            (workers[engine],) = set(deck.workers()) - set(workers.values())
        turns, end = Counter(), time.monotonic() + SECONDS
        while time.monotonic() < end:
            turns.update(running(deck, workers))
            time.sleep(0.03)
        ended = {job.name: job.end_reason for job in map(deck.client.job, ENGINES) if job.stage != "tuning"}
        assert not ended, f"the shares mean nothing, because a job stopped tuning early: {ended}"
        delays = []
        for engine in ENGINES * 5:
            until(lambda engine=engine: engine in running(deck, workers))
            start = time.monotonic()
            deck.client.pause(engine)
            until(lambda engine=engine: engine not in running(deck, workers))
            delays.append(time.monotonic() - start)
            deck.client.resume(engine)
    missed = ["pausing"] if max(delays) > PAUSE_LIMIT else []
    for engine, priority in PRIORITIES.items():
        due, had = priority / sum(PRIORITIES.values()), turns[engine] / turns.total()
        print(f"{engine:13} priority {priority}: due {due:.1%}, had {had:.1%}, ratio {had / due:.2f}")
        missed += [f"{engine}'s share"] if abs(had / due - 1) > TOLERANCE else []
    print(f"slowest of {len(delays)} pauses: {max(delays) * 1000:.0f} ms")
    return missed
