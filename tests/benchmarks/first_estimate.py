"""ResNet-18: the time to the first whole-model estimate. Stock TVM is stopped once it has taken ten times ours."""

import math
import tempfile
from pathlib import Path

from tests.benchmarks.race.large_models import LARGE
from tests.benchmarks.race.ours import Ours
from tests.benchmarks.race.stock import Stock
from tests.support.deck import Deck

FACTOR = 10


def main():
    missed = []
    with tempfile.TemporaryDirectory() as folder:
        model = LARGE["resnet18"](Path(folder, "resnet18.onnx"))
        for engine in ("metaschedule", "ansor"):  # stock AutoTVM never gives one
            with Deck(Path(folder, engine)) as deck:
                ours = Ours(deck, engine, model)
                ours.run(lambda run: run.job.covered_seconds is not None)
            limit = 60 * math.ceil(FACTOR * ours.first_estimate / 60)
            stock = Stock(engine, model, 1, limit)
            theirs = (
                f"{stock.covered():.0f} s" if stock.covered() else f"none after {limit} s and {stock.trials} records"
            )
            print(f"{engine}: {ours.first_estimate:.0f} s, and a record for every task at {ours.seconds:.0f} s")
            print(f"  stock, with {stock.tasks} tasks: {theirs}", flush=True)
            if (stock.covered() or limit) < FACTOR * ours.first_estimate:
                missed.append(f"the first estimate of {engine}")
    return missed
