"""One model under one engine: stock TVM, then Tunedeck, then the judge."""

import json
import subprocess
import tempfile
from pathlib import Path

from tests.benchmarks.race.ours import Ours
from tests.benchmarks.race.stock import THREADS, Stock
from tests.support.deck import ROOT, Deck
from tuned import runtimes

TIME_TARGETS = {"metaschedule": 1 / 5, "ansor": 1 / 5, "autotvm": 1 / 2}
WITHIN = 1.03


def _judged(engine, ours, stock):
    runtime = runtimes.find(runtimes.usual_for(engine))
    order = ours.order() | {"stock": [(at, str(library)) for at, library in stock.libraries()]}
    options = {"cwd": ROOT, "env": runtime.environment(THREADS), "stdout": subprocess.PIPE, "text": True}
    done = subprocess.run(
        [runtime.python, "-m", f"{__package__}.judge"], input=json.dumps(order), check=True, **options
    )
    return json.loads(done.stdout.splitlines()[-1])


def contest(engine, model, seed):
    """Both curves, and our job. It gets all of stock's time only if it is still behind after its target's share."""
    stock = Stock(engine, model, seed)
    with tempfile.TemporaryDirectory() as folder, Deck(Path(folder)) as deck:
        ours = Ours(deck, engine, model)
        for limit in (TIME_TARGETS[engine] * stock.seconds, stock.seconds):
            ours.run(lambda run, limit=limit: run.seconds >= limit)
            curves = _judged(engine, ours, stock)
            if curves["ours"] and curves["ours"][-1][1] <= curves["stock"][-1][1]:
                break
    return curves, ours.job


def verdict(curves):
    """Each side's seconds to come within 3% of stock's final latency; None if it never did."""
    goal = WITHIN * curves["stock"][-1][1]
    return [next((at for at, ms in curves[side] if ms <= goal), None) for side in ("stock", "ours")]
