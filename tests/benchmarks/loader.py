"""What the loader adds to a call of MiniLM at 1x128, checks included, and what several runs at once gain."""

import os
import runpy
import statistics
import tempfile
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from examples import minilm
from tests.benchmarks.race.stock import THREADS
from tests.support.deck import Deck
from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.measure import references
from tuned.worker.run_library import Library

CALLS, REST_SECONDS, TURNS = 500, 0.005, 9
MOST = 1.02


def _seconds(call):
    time.sleep(REST_SECONDS)
    return timeit.timeit(call, number=1)


def _busy_seconds(model, given):
    with ThreadPoolExecutor(THREADS) as callers:
        return _seconds(lambda: list(callers.map(model, [given] * 20)))


def main():
    # Each side has a pool of threads, which must be asleep while the other runs.
    os.environ |= {"TVM_NUM_THREADS": str(THREADS), "TVM_BIND_THREADS": "0", "TVM_THREAD_POOL_SPIN_COUNT": "5000"}
    import_tvm()
    missed = []
    with tempfile.TemporaryDirectory() as scratch, Deck(Path(scratch, "home")) as deck:
        dims = {"batch_size": 1, "sequence_length": 128}
        job = deck.done(deck.submit(minilm.make(), dims=dims, tune=False, threads=THREADS), 1800)
        deck.client.fetch(job.build, carried := Path(scratch, "carried"), with_runtime=True)
        inputs = references.timing_inputs(deck.client.job_folder(job.id))
        for name, folder in (("installed TVM", Path(job.best_path)), ("carried runtime", carried)):
            load = runpy.run_path(str(folder / "run.py"))["load"]
            model = load()
            given = dict(zip((each["name"] for each in model.inputs), inputs, strict=True))
            library = Library(Path(job.build.library), list(given))

            def bare(library=library):
                library.set_inputs(inputs)
                library.run()
                return library.outputs()

            ratio = statistics.median(_seconds(lambda: model(given)) / _seconds(bare) for _ in range(CALLS))  # noqa: B023
            several = load(threads=1, concurrency=THREADS)
            gain = statistics.median(_busy_seconds(model, given) / _busy_seconds(several, given) for _ in range(TURNS))
            print(f"{name}: a call takes {ratio:.3f} times as long as through Library; ", end="")
            print(f"{THREADS} runs at once on a thread each answer {gain:.2f} times as many requests", flush=True)
            missed += [f"loader, {name}"] if ratio >= MOST else []
    return missed
