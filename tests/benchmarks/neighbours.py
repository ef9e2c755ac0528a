"""Kernels while another job compiles on the other core, against their times in quiet: as first timed, and as booked."""

import statistics
import tempfile
from pathlib import Path

from tests.benchmarks.race.models import convnet
from tests.support import models
from tests.support.deck import Deck, until

SAMPLES, WITHIN = 60, 0.03
# This machine drifts by more than the target within seconds, so the daemon is made to time each would-be best again,
# with everything else stopped, right after it has settled what to book.
NOTE = """
from tuned.jobs.tune.trials import TaskTrials
async def challenge(self, trial, kernel, first, standings, real=TaskTrials._challenge):
    booked = await real(self, trial, kernel, first, standings)
    if first.had_company:
        quiet = await self._time(trial, kernel, standings, True, True)
        ratios = first.timing.seconds / quiet.timing.seconds, booked.seconds / quiet.seconds
        print(*ratios, file=open({path!r}, "a"), flush=True)
    return booked
TaskTrials._challenge = challenge
"""


def main():
    with tempfile.TemporaryDirectory() as folder, Deck(Path(folder, "home")) as deck:
        deck.configure(cores=2)
        (notes := Path(folder, "notes")).touch()
        deck.start_with(NOTE.format(path=str(notes)))
        large = models.dense(Path(folder, "dense.onnx"), 4, 2048)  # 16 MB of weights, each read for four rows
        for engine, model in (("ansor", convnet(Path(folder, "m.onnx"))), ("metaschedule", large), ("autotvm", large)):
            deck.submit(model, engine=engine, threads=1, time="1d")
        until(lambda: notes.read_text().count("\n") >= SAMPLES, 900)
        first, booked = zip(*(map(float, line.split()) for line in notes.read_text().splitlines()), strict=True)
    for name, found in (("a first timing beside other work", first), ("as booked", booked)):
        low, middle, high = statistics.quantiles(found, n=4)
        print(f"{name:34} {middle:.3f} of its quiet time (quartiles {low:.3f} and {high:.3f}, of {len(found)})")
    return ["a booked time"] if abs(statistics.median(booked) - 1) > WITHIN else []
