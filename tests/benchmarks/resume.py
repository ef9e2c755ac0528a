"""From `kill -9` of the daemon to the next trial, for a job of each engine that has 10,000 records."""

import io
import json
import random
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np

from tests.support import models
from tests.support.deck import ENGINES, Deck
from tests.support.ledgers import opened
from tuned.store import Measured

RECORDS, REAL, LIMIT_SECONDS = 10_000, 40, 15
WATCH_SECONDS = 60


def jittered(features, noise):
    rows = np.load(io.BytesIO(zlib.decompress(features)))
    np.save(buffer := io.BytesIO(), (rows * noise.uniform(0.9, 1.1, rows.shape)).astype("float32"))
    return zlib.compress(buffer.getvalue())


def multiply(home, job_id):
    """Pad the job's real trials with slower, jittered copies; for AutoTVM, with other configs."""
    chance, noise = random.Random(0), np.random.default_rng(0)
    with opened(home.store) as ledger, ledger.transaction():
        job = ledger.jobs[job_id]
        real = [row for row in ledger.store.records.outcomes(job_id, 0, RECORDS).values() if row.seconds]
        unused = [n for n in range(2 * RECORDS) if str(n) not in {row.candidate.hash for row in real}]
        for number in chance.sample(unused, RECORDS - job.trials):
            row = chance.choice(real)
            schedule = row.candidate.schedule if row.candidate.features else json.dumps({"index": number})
            features = row.candidate.features and jittered(row.candidate.features, noise)
            copy = Measured(str(number), schedule, features, seconds=row.seconds * chance.uniform(1, 1.5))
            ledger.store.records.add_trial(job, 0, copy)
        ledger.update_task(job_id, 0, trials=RECORDS)
        ledger.update(job_id, trials=RECORDS)


def learning_share(deck, job):
    steps, end = [], time.monotonic() + WATCH_SECONDS
    while time.monotonic() < end:
        steps.append(deck.client.job(job).step)
        time.sleep(0.05)
    return steps.count("learn") / len(steps)


def main():
    missed = []
    for engine in ENGINES:
        with tempfile.TemporaryDirectory() as folder, Deck(Path(folder, "home")) as deck:
            job = deck.submit(models.dense(Path(folder, "m.onnx"), 128, 256), engine=engine, time="1d")
            deck.when(job, lambda found: found.trials >= REAL)
            deck.kill(deck.daemon())
            multiply(deck.home, job)
            start = time.monotonic()
            deck.when(job, lambda found: found.trials > RECORDS)
            took = time.monotonic() - start
            daemon_mb = deck.daemon().memory_info().rss / 2**20
            share = learning_share(deck, job)
        print(f"{engine:13} next trial after {took:4.1f} s, with the daemon at {daemon_mb:.0f} MB; ", end="")
        print(f"learning took {share:.0%} of the next minute", flush=True)
        missed += [f"resuming {engine}"] if took > LIMIT_SECONDS else []
    return missed
