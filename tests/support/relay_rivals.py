"""Gives every layer of each model to the engine, and prints a line of JSON about the tasks before and after.

python -m tests.support.relay_rivals ENGINE FOLDER...   in the engine's runtime; each folder has a prepared model
"""

import json
import sys
from collections import Counter
from pathlib import Path

from tuned.wire.ways import Way
from tuned.worker.compile import targets
from tuned.worker.engines import load_engine
from tuned.worker.setup import Setup
from tuned.worker.values import PreparedModel

name, *folders = sys.argv[1:]
# With bfloat16 even a tiny model is cut into layers.
engine = load_engine(name)(
    Setup(
        targets.resolve("native", 1),
        1,
        "xgb",
        False,
        "default",
        "fast",
        "bfloat16",
        engine=name,
        way=Way(keeps_float32=True),
    )
)
for folder in map(Path, folders):
    notes = []
    lowered = engine.lower(PreparedModel(folder, json.loads((folder / "model.json").read_text())["inputs"], 0), notes)
    tasks = engine.extract(lowered, notes)
    rivals = [(task, rival) for task in tasks if (rival := engine.rival(task))]
    promised = Counter({task.workload: task.weight for task in tasks if not task.constructed})
    for layer, rival in rivals:
        promised.update({task.workload: task.weight * layer.weight for task in rival.tasks})
    ceded = engine.ceded(lowered, [layer for layer, _ in rivals])
    found = {task.workload: task.weight for task in engine.extract(ceded, notes) if not task.constructed}
    layers = sorted(task.label for task in tasks if task.constructed)
    contested = sorted(layer.label for layer, _ in rivals)
    print(json.dumps({"layers": layers, "contested": contested, "promised": promised, "found": found, "notes": notes}))
