"""Stock TVM against Tunedeck on three small models. SEEDS, MODELS and ENGINES in the environment narrow it."""

import json
import os
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.benchmarks.race import models, plot
from tests.benchmarks.race.contest import TIME_TARGETS, contest, verdict
from tests.benchmarks.race.stock import CACHE
from tests.support.deck import ENGINES, ROOT


def _chosen(name, usual):
    return os.environ.get(name, "").replace(",", " ").split() or usual


def main():
    spent, missed = defaultdict(Counter), []
    print("model      engine        seed  stock s  ours s  ratio  stock ms  ours ms  ratio")
    with tempfile.TemporaryDirectory() as folder:
        for seed in map(int, _chosen("SEEDS", (1, 2, 3))):
            for name in _chosen("MODELS", models.SMALL):
                for engine in _chosen("ENGINES", ENGINES):
                    curves, job = contest(engine, models.SMALL[name](Path(folder, f"{name}.onnx")), seed)
                    (CACHE / f"{name}-{engine}-{seed}.json").write_text(json.dumps(curves))
                    spent[engine].update(job.spent)
                    (theirs, own), (their_ms, own_ms) = verdict(curves), (curves[s][-1][1] for s in ("stock", "ours"))
                    own = own or float("inf")
                    times = f"{theirs:7.0f}  {own:6.0f}  {own / theirs:5.2f}"
                    latencies = f"{their_ms:8.3f}  {own_ms:7.3f}  {own_ms / their_ms:5.2f}"
                    print(f"{name:10} {engine:13} {seed:4}  {times}  {latencies}", flush=True)
                    missed += [f"time of {name} {engine} {seed}"] * (own > TIME_TARGETS[engine] * theirs)
                    missed += [f"latency of {name} {engine} {seed}"] * (own_ms > their_ms)
    for engine, steps in spent.items():
        print(engine, ", ".join(f"{step} {seconds / steps.total():.0%}" for step, seconds in steps.most_common()))
    for engine in spent:
        runs = {name: sorted(CACHE.glob(f"{name}-{engine}-*.json")) for name in models.SMALL}
        curves = {name: [json.loads(path.read_text()) for path in paths] for name, paths in runs.items() if paths}
        plot.draw(engine, curves, ROOT / f"docs/speed-{engine}.svg")
    return missed
