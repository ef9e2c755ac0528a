"""Tunes one of the models of `peers`, and keeps the run for `forecast`. MODEL, ENGINE and MINUTES choose it."""

import os
import tempfile
import time
from pathlib import Path

from tests.benchmarks import forecast
from tests.benchmarks.peers.models import MODELS
from tests.support.deck import Deck, codes


def main():
    name, engine = os.environ.get("MODEL", "inverted_residuals"), os.environ.get("ENGINE", "metaschedule")
    with tempfile.TemporaryDirectory() as folder, Deck(Path(folder, "home")) as deck:
        MODELS[name](model := Path(folder, "model.onnx"))
        job = deck.submit(model, name=f"{name}-{engine}", engine=engine, time=f"{os.environ.get('MINUTES', 120)}m")
        recorder = forecast.Recorder(deck.client)
        while not (found := deck.client.job(job)).ended:
            recorder.look(found)
            time.sleep(2)
        recorder.keep()
    print(f"{found.name}: {found.state} after {found.trials} trials, of which {found.failed_trials} failed")
    return [] if found.state == "done" and "failing_trials" not in codes(found) else ["a sound run"]
