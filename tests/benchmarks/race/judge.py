"""Run inside a runtime: builds our libraries, checks them and stock's, and times them all in turns.

It reads its order on stdin, and prints each side's (seconds, milliseconds) as its last line.
"""

import json
import sys
import tempfile
from pathlib import Path

from tuned.worker.building import Building
from tuned.worker.clock import seconds_per_call
from tuned.worker.job import Job

TURNS, TURN_SECONDS = 40, 0.02
SLOW_TURNS, SLOW_SECONDS = 3, 0.25  # a library that has most of its default kernels left is no contender

order = json.load(sys.stdin)
with tempfile.TemporaryDirectory() as scratch:
    building, entries = Building(Job(scratch=scratch, **order["job"])), []
    for at, records in order["points"]:
        building.compile(folder := tempfile.mkdtemp(dir=scratch), records, sys.maxsize)
        entries.append(("ours", at, folder))
    for at, library in order["stock"]:
        Path(folder := tempfile.mkdtemp(dir=scratch), "model.so").symlink_to(library)
        entries.append(("stock", at, folder))
    for side, _, folder in entries:
        mismatch = building.runs.check(building.library(folder))["mismatch"]
        assert not mismatch, f"a library of {side} is wrong: {mismatch}"
    runs = [building.runs.loaded[building.library(folder)].run for _, _, folder in entries]
    timings = [[] for _ in runs]
    for turn in range(TURNS):
        for run, samples in zip(runs, timings, strict=True):
            if turn < SLOW_TURNS or min(samples) < SLOW_SECONDS:
                samples.append(seconds_per_call(run, TURN_SECONDS))
curves = {"ours": [], "stock": []}
for (side, at, _), samples in zip(entries, timings, strict=True):
    curves[side].append((at, sorted(samples)[len(samples) // 4] * 1000))
print(json.dumps(curves))
