"""One model under one engine: stock TVM, then Tunedeck, then the judge."""

import json
import subprocess
import tempfile
from pathlib import Path

from tests.benchmarks.race.ours import Ours
from tests.benchmarks.race.stock import THREADS, Stock
from tests.support.deck import ROOT, Deck
from tuned.processes import runtimes

TIME_TARGETS = {"metaschedule": 1 / 5, "ansor": 1 / 5, "autotvm": 1 / 2}
WITHIN = 1.03
JUDGED_AT = (0.1, 0.2, 0.5, 1)  # of stock's time


def _judged(engine, ours, stock):
    runtime = runtimes.find(runtimes.usual_for(engine))
    order = ours.order() | {"stock": [(at, str(library)) for at, library in stock.libraries()]}
    options = {"cwd": ROOT, "env": runtime.environment(THREADS), "stdout": subprocess.PIPE, "text": True}
    done = subprocess.run(
        [runtime.python, "-m", f"{__package__}.judge"], input=json.dumps(order), check=True, **options
    )
    return json.loads(done.stdout.splitlines()[-1])


def contest(engine, model, seed):
    """Both curves, and our job. It is stopped once it is ahead of stock's end, or has had as much time."""
    stock = Stock(engine, model, seed)
    with tempfile.TemporaryDirectory() as folder, Deck(Path(folder)) as deck:
        ours = Ours(deck, engine, model)
        for share in JUDGED_AT:
            ours.run(lambda run, share=share: run.seconds >= share * stock.seconds)
            curves = _judged(engine, ours, stock)
            if curves["ours"] and curves["ours"][-1][1] <= curves["stock"][-1][1]:
                break
    return curves, ours.job


def verdict(curves):
    """Each side's seconds to come within 3% of stock's final latency; None if it never did."""
    goal = WITHIN * curves["stock"][-1][1]
    return [next((at for at, ms in curves[side] if ms <= goal), None) for side in ("stock", "ours")]
