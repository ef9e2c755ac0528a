"""MiniLM at eight shapes in one job, against a job for each shape alone.

MINUTES is the tuning time of a job for one shape. SHAPES, such as "1x128 8x32", narrows those jobs. With FOLDER, the
jobs stay there, and a later run goes on with them.
"""

import itertools
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from examples import minilm
from tests.support.deck import Deck
from tuned.wire import shapes
from tuned.worker.compat.tvm_import import import_tvm
from tuned.worker.measure import references
from tuned.worker.measure.clock import seconds_per_call
from tuned.worker.run_library import Library

MINUTES = float(os.environ.get("MINUTES", 5))
DIMS = {"batch_size": [1, 8], "sequence_length": [32, 64, 128, 256]}
TUNING_FACTOR = 2  # which leaves a third of the time for preparing and building eight shapes
TURNS, TURN_SECONDS, REST_SECONDS = 45, 0.1, 0.05


def _job(deck, name, dims, minutes):
    """With the seconds from its submit to its end."""
    note = deck.home.path.with_name(f"{name}.seconds")
    if not note.exists():
        start = time.monotonic()
        deck.done(deck.submit(minilm.make(), name=name, dims=dims, time=60 * minutes), 3600)
        note.write_text(str(time.monotonic() - start))
    return deck.client.job(name), float(note.read_text())


def _over(run, other):
    """The median ratio of turns. Each side's threads spin for a while after its own."""

    def seconds(each):
        time.sleep(REST_SECONDS)
        each()
        return seconds_per_call(each, TURN_SECONDS)

    return statistics.median(seconds(run) / seconds(other) for _ in range(TURNS))


def _ready(library, inputs):
    library.set_inputs(inputs)
    return library


def _measure(deck):
    sizes = list(itertools.product(*DIMS.values()))
    chosen = [
        size for size in sizes if "{}x{}".format(*size) in os.environ.get("SHAPES", "{}x{}".format(*size)).split()
    ]
    whole, whole_seconds = _job(deck, "all", DIMS, TUNING_FACTOR * MINUTES)
    alone = {size: _job(deck, "{}x{}".format(*size), dict(zip(DIMS, size, strict=True)), MINUTES) for size in chosen}
    manifest = json.loads(Path(whole.best_path, "manifest.json").read_text())
    growth = whole.build.size_bytes / manifest["weight_bytes"]
    longer = whole_seconds / statistics.median(seconds for _, seconds in alone.values())
    print(
        f"One build of {growth:.2f} times the weights, after {whole_seconds:.0f} s: {longer:.2f} times one shape's job"
    )

    os.environ |= {"TVM_NUM_THREADS": str(manifest["threads"]), "TVM_BIND_THREADS": "0"}
    import_tvm()
    names, ratios = [each["name"] for each in manifest["inputs"]], []
    first, folder = Library(Path(whole.build.library), names), deck.client.job_folder(whole.id)

    def at(size):
        inputs = references.timing_inputs(shapes.folder_of(folder, number := sizes.index(size)))
        return _ready(first.of_shape(number), inputs), inputs

    for size, (job, seconds) in alone.items():
        ours, inputs = at(size)
        ratios.append(_over(ours.run, _ready(Library(Path(job.build.library), names), inputs).run))
        print(
            f"  {size[0]}x{size[1]}: {ratios[-1]:.2f} of the latency of its own job, which took {seconds:.0f} s",
            flush=True,
        )

    targets = {"size": growth <= 1.3, "time": longer <= 3, "latency": max(ratios) <= 1.1}
    return [f"shapes, {name}" for name, is_met in targets.items() if not is_met]


def main():
    with tempfile.TemporaryDirectory() as scratch, Deck(Path(os.environ.get("FOLDER", scratch), "home")) as deck:
        return _measure(deck)
