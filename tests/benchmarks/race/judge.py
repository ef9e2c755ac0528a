"""Run inside a runtime: builds our libraries, checks them and stock's, and times them all in turns.

It reads its order on stdin, and prints each side's (seconds, milliseconds) as its last line.
"""

import json
import sys
import tempfile
from pathlib import Path

from tuned.wire.building import CheckBuild, CompileBuild
from tuned.wire.orders import decoded
from tuned.wire.runtime import Open
from tuned.worker.measure.build_check import Strictness
from tuned.worker.measure.build_runs import BuildRuns
from tuned.worker.measure.clock import seconds_per_call
from tuned.worker.services.builder import Builder
from tuned.worker.services.job import Job

TURNS, TURN_SECONDS = 40, 0.02
SLOW_TURNS, SLOW_SECONDS = 3, 0.25  # a library that has most of its default kernels left is no contender

order = json.load(sys.stdin)
with tempfile.TemporaryDirectory() as scratch:
    job, entries = Job(decoded(order["job"] | {"scratch": scratch}, Open)), []
    for at, records in order["points"]:
        Builder(job).compile_build(
            CompileBuild(folder := Path(tempfile.mkdtemp(dir=scratch)), records, [], sys.maxsize, [])
        )
        entries.append(("ours", at, folder / "model.so"))
    entries += [("stock", at, Path(library)) for at, library in order["stock"]]
    builds = BuildRuns(job.model, "llvm", Strictness(None, is_stock=True))  # stock TVM's ReLU drops a NaN
    for side, _, library in entries:
        mismatch = builds.check_build(CheckBuild(library, False, None)).mismatch
        assert not mismatch, f"a library of {side} is wrong: {mismatch}"
    runs = [builds.loaded[library, 0].run for _, _, library in entries]
    timings = [[] for _ in runs]
    for turn in range(TURNS):
        for run, samples in zip(runs, timings, strict=True):
            if turn < SLOW_TURNS or min(samples) < SLOW_SECONDS:
                samples.append(seconds_per_call(run, TURN_SECONDS))
curves = {"ours": [], "stock": []}
for (side, at, _), samples in zip(entries, timings, strict=True):
    curves[side].append((at, sorted(samples)[len(samples) // 4] * 1000))
print(json.dumps(curves))
