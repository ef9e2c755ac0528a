"""A series of contests: a line for each, where our time went, and the plots."""

import json
import os
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.benchmarks.race import plot
from tests.benchmarks.race.contest import TIME_TARGETS, contest, verdict
from tests.benchmarks.race.stock import CACHE
from tests.support.deck import ROOT


def _chosen(name, usual):
    return os.environ.get(name, "").replace(",", " ").split() or usual


def series(title, models, engines, seeds):
    """The targets that were missed. MODELS, ENGINES and SEEDS in the environment replace the choice."""
    spent, missed = defaultdict(Counter), []
    print("model      engine        seed  stock s  ours s  ratio  stock ms  ours ms  ratio")
    with tempfile.TemporaryDirectory() as folder:
        for seed in map(int, _chosen("SEEDS", seeds)):
            for name in _chosen("MODELS", models):
                for engine in _chosen("ENGINES", engines):
                    curves, job = contest(engine, models[name](Path(folder, f"{name}.onnx")), seed)
                    (CACHE / f"{name}-{engine}-{seed}.json").write_text(json.dumps(curves))
                    spent[engine].update(job.spent)
                    missed += _report(name, engine, seed, curves)
    for engine, steps in spent.items():
        print(engine, ", ".join(f"{step} {seconds / steps.total():.0%}" for step, seconds in steps.most_common()))
        runs = {name: sorted(CACHE.glob(f"{name}-{engine}-*.json")) for name in models}
        curves = {name: [json.loads(path.read_text()) for path in paths] for name, paths in runs.items() if paths}
        (ROOT / "bench-results").mkdir(exist_ok=True)
        plot.draw(engine, curves, ROOT / f"bench-results/{title}-{engine}.svg")
    return missed


def _report(name, engine, seed, curves):
    (theirs, own), (their_ms, own_ms) = verdict(curves), (curves[side][-1][1] for side in ("stock", "ours"))
    own = own or float("inf")
    times = f"{theirs:7.0f}  {own:6.0f}  {own / theirs:5.2f}"
    latencies = f"{their_ms:8.3f}  {own_ms:7.3f}  {own_ms / their_ms:5.2f}"
    print(f"{name:10} {engine:13} {seed:4}  {times}  {latencies}", flush=True)
    misses = {"time": own > TIME_TARGETS[engine] * theirs, "latency": own_ms > their_ms}
    return [f"{what} of {name} {engine} {seed}" for what, missed in misses.items() if missed]
