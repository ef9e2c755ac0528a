"""The time to import a model into Relay under the latest recipe, normal form included, over recipe 2's."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

from tests.benchmarks.race.large_models import LARGE
from tests.support import exported, front_door
from tests.support.deck import ROOT
from tuned.processes import runtimes
from tuned.wire.recipes import LATEST_RECIPE

TARGET = 0.25
GIVE_UP = 10  # times ours: recipe 2 is not waited for any longer
IMPORT = """
import json, sys, time
from pathlib import Path
from tuned.worker.compile import targets
from tuned.worker.engines import load_engine
from tuned.worker.setup import Setup
from tuned.worker.values import PreparedModel
import signal
folder, recipe, limit = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
engine = load_engine("ansor")(Setup(targets.resolve("native", 1), 1, "xgb", False, recipe, "fast"))
began = time.monotonic()
signal.alarm(limit)
engine.import_model(PreparedModel(folder, json.loads((folder / "model.json").read_text())["inputs"], 0), [])
print(time.monotonic() - began)
"""


def seconds(model, folder, recipe, limit=0):
    """Of the intake, and of the import; None if that was stopped."""
    front_door.operators("ansor")
    began = time.monotonic()
    front_door.take_in(model, folder, "ansor", normalizes=recipe == LATEST_RECIPE)
    intake, runtime = time.monotonic() - began, runtimes.find(runtimes.MANAGED)
    command = [runtime.python, "-c", IMPORT, folder, str(recipe), str(limit)]
    done = subprocess.run(command, env=runtime.environment(1), cwd=ROOT, stdout=subprocess.PIPE)
    assert done.returncode in (0, -14)
    return intake, json.loads(done.stdout) if done.stdout else None


def main():
    missed = []
    for name, make in (("MiniLM", LARGE["minilm"]), ("a stacked LSTM", exported.stacked_lstm)):
        with tempfile.TemporaryDirectory() as folder:
            model = make(Path(folder, "model.onnx"))
            ours = sum(seconds(model, Path(folder, "new"), LATEST_RECIPE))
            intake, importing = seconds(model, Path(folder, "old"), 2, limit := round(GIVE_UP * ours))
        old, bound = intake + (importing or limit), "" if importing else "over "
        print(f"{name:15} {ours:5.1f} s against {bound}{old:.0f} s: {ours / old:.2f}", flush=True)
        missed += [name] if ours / old >= TARGET else []
    return missed
