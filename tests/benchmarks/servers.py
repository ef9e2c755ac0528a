"""Two RPC servers against one, each on a core of its own, for a job whose time goes into timing."""

import os
import tempfile
from pathlib import Path

import psutil

from tests.support import models
from tests.support.deck import Deck
from tests.support.rpc import Farm

TARGET = 1.7
ENGINE, TRIALS = "autotvm", 32


def seconds(folder, cores):
    """Of tuning, and the part of that which was timing."""
    folder.mkdir()
    with Deck(folder / "home") as deck, Farm(folder) as farm:
        farm.tracker()
        for core in cores:
            for thread in psutil.Process(farm.server(ENGINE).pid).threads():
                os.sched_setaffinity(thread.id, [core])
        model = models.dense(folder / "dense.onnx", rows=512, width=512)
        job = deck.submit(model, engine=ENGINE, tuner="grid", trials=TRIALS, threads=1, **farm.device())
        job = deck.when(job, lambda found: found.trials == TRIALS, 1800)
    return job.tuning_seconds, job.spent["time"]


def main():
    cores = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder:
        one, two = (seconds(Path(folder, str(count)), cores[:count]) for count in (1, 2))
    for name, (whole, timing) in (("one server", one), ("two", two)):
        print(f"{name}: {TRIALS} trials in {whole:.0f} s, {timing / whole:.0%} of it timing")
    print(f"ratio {one[0] / two[0]:.2f}")
    return ["two servers"] if one[0] < TARGET * two[0] else []
