"""What each side of a comparison does in its own process. It imports nothing that a TVM runtime lacks."""

import json
import sys
from pathlib import Path

from tuned.worker.measure import references
from tuned.worker.measure.clock import seconds_per_call
from tuned.worker.measure.compare import distance


def take_turns(load, job_folder, turn_seconds):
    """`load` takes the job's inputs by name, and gives a function that runs the model and one that gives its outputs.

    The first line printed is how far the outputs are from the job's reference. Then, for each line that is read, the
    model runs for a while and the seconds of a run are printed.
    """
    reference = references.load(Path(job_folder))[0]
    names = [each["name"] for each in json.loads(Path(job_folder, "model.json").read_text())["inputs"]]
    run, outputs = load(dict(zip(names, reference.inputs, strict=True)))
    run()
    pairs = zip(outputs(), reference.outputs, strict=True)
    print(max(distance(got.ravel(), want.ravel()) for got, want in pairs), flush=True)
    for _ in sys.stdin:
        run()  # it has been stopped, and the others have had the caches
        print(seconds_per_call(run, turn_seconds), flush=True)
