"""One kernel while another job compiles on the other core, against its time in quiet: as first timed, and as booked."""

import statistics
import tempfile
from pathlib import Path

from tests.benchmarks.race.models import convnet
from tests.support import models
from tests.support.deck import Deck

TURNS, WITHIN = 12, 0.03
# The daemon notes each comparison of a crowded timing with a quiet one, which it otherwise keeps to itself.
NOTE = """
from tuned.rules.neighbours import Disturbance
def note(self, crowded, quiet, real=Disturbance.note):
    print(crowded, quiet, file=open({path!r}, "a"), flush=True)
    real(self, crowded, quiet)
Disturbance.note = note
"""


def booked(deck, model):
    """A new job's first candidate, which is always the same."""
    job = deck.submit(model, engine="autotvm", threads=1, trials=1, seed=1)
    found = deck.when(job, lambda found: found.trials)
    deck.client.cancel(job)
    return next(deck.client.trials(job)), found.tasks[0].record_ms


def main():
    with tempfile.TemporaryDirectory() as folder, Deck(Path(folder, "home")) as deck:
        deck.configure(cores=2)
        deck.start_with(NOTE.format(path=str(notes := Path(folder, "notes"))))
        model = models.dense(Path(folder, "dense.onnx"), 4, 2048)  # 16 MB of weights, each read for four rows
        neighbour = deck.submit(convnet(Path(folder, "m.onnx")), engine="ansor", threads=1, time="1d")
        deck.when(neighbour, lambda found: found.trials)
        ratios, hashes, first = [], set(), []
        for _ in range(TURNS):
            deck.client.resume(neighbour)
            trial, crowded_ms = booked(deck, model)
            deck.client.pause(neighbour)
            again, quiet_ms = booked(deck, model)
            ratios.append(crowded_ms / quiet_ms)
            hashes |= {trial.hash, again.hash}
        assert len(hashes) == 1
        pairs = (map(float, line.split()) for line in notes.read_text().splitlines())
        first = [crowded / quiet for crowded, quiet in pairs]
    for name, found in (("a first timing beside other work", first), ("as booked", ratios)):
        low, middle, high = statistics.quantiles(found, n=4)
        print(f"{name:34} {middle:.3f} of its quiet time (quartiles {low:.3f} and {high:.3f}, of {len(found)})")
    return ["a booked time"] if abs(statistics.median(ratios) - 1) > WITHIN else []
