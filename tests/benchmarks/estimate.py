"""ResNet-18 and MiniLM: the estimate that follows a build, against the next build. EXAMPLES, a glob, narrows it."""

import os
import tempfile
from pathlib import Path

from tests.benchmarks.soak import EXAMPLES, report_builds
from tests.support.deck import Deck

SECONDS = 60  # of tuning before each build


def main():
    missed = []
    for example in (path for path in EXAMPLES if path.match(f"{os.environ.get('EXAMPLES', '*')}.toml")):
        with tempfile.TemporaryDirectory() as folder, Deck(Path(folder)) as deck:
            job = deck.done(deck.submit(example, trials=1_000_000, time=SECONDS), timeout=1800)
            deck.client.extend(job.id, time=SECONDS)
            missed += report_builds(deck, deck.done(job.id, timeout=1800))
    return missed
