"""ResNet-18 and MiniLM under MetaSchedule: the library against torch and ONNX Runtime, then the same model again.

MINUTES sets the tuning time.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from examples import resnet18
from tests.benchmarks.race.stock import THREADS
from tests.support.deck import ROOT, Deck
from tui import text
from tuned.worker.measure.clock import seconds_per_call
from tuned.worker.run_library import Library

TURNS, TURN_SECONDS = 9, 0.4
REST_SECONDS = 0.5  # each side's threads spin for a while after its turn
OVER_ONNX_RUNTIME = 1.25
AGAIN_SECONDS = 120


def encoder():
    """MiniLM's six layers as torch's own modules, which is its fastest way to run them; the embedding is left out."""
    layer = torch.nn.TransformerEncoderLayer(384, 12, 1536, activation="gelu", batch_first=True)
    return torch.nn.TransformerEncoder(layer, 6), torch.randn(1, 128, 384)


def latencies(job, folder, module, example):
    """Of the library, torch and ONNX Runtime, in turns."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    feed = dict(zip((each.name for each in session.get_inputs()), np.load(folder / "inputs.npz").values(), strict=True))
    library = Library(Path(job.build.library), list(feed))
    library.set_inputs(list(feed.values()))
    runs, samples = (library.run, lambda: module(example), lambda: session.run(None, feed)), ([], [], [])
    for _ in range(TURNS):
        for run, taken in zip(runs, samples, strict=True):
            time.sleep(REST_SECONDS)
            taken.append(seconds_per_call(run, TURN_SECONDS) * 1000)
    return [sorted(taken)[TURNS // 4] for taken in samples]


def again(deck, example):
    """A second job's build from records, its seconds until it was prepared, and from then until that build."""
    start = time.monotonic()
    job = deck.submit(example, name="again", reuse=True)
    deck.when(job, lambda found: found.stage == "tuning", 1800)
    prepared = time.monotonic()
    build = deck.when(job, lambda found: found.last_build and found.last_build.tuned_ms, 1800).last_build
    return build, prepared - start, time.monotonic() - prepared


def main():
    os.environ["TVM_NUM_THREADS"], os.environ["TVM_BIND_THREADS"] = str(THREADS), "0"
    torch.set_num_threads(THREADS)
    torch.set_grad_enabled(False)
    missed, minutes = [], os.environ.get("MINUTES", "10")
    for name, (module, example) in {
        "resnet18": (resnet18.make(), torch.randn(1, 3, 224, 224)),
        "minilm": encoder(),
    }.items():
        with tempfile.TemporaryDirectory() as folder, Deck(Path(folder)) as deck:
            job = deck.submit(
                job_file := ROOT / f"examples/{name}-metaschedule.toml", trials=1_000_000, time=f"{minutes}m"
            )
            job = deck.done(job, timeout=7200)
            own, in_torch, in_runtime = latencies(job, deck.home.jobs / str(job.id), module.eval(), example)
            build, preparing, building = again(deck, job_file)
        print(f"{name}: {own:.1f} ms after {job.trials} trials; torch {in_torch:.1f}, ONNX Runtime {in_runtime:.1f}")
        print(f"  {text.spent(job)}", flush=True)
        print(f"  again: prepared in {preparing:.0f} s, and {building:.0f} s later {build.delivered}, ", end="")
        print(f"{build.latency_ms:.1f} ms; the first job's last build took {job.built_ms:.1f}", flush=True)
        missed += [f"the second job of {name}"] if building > AGAIN_SECONDS or build.delivered != "tuned" else []
        missed += [f"the latency of {name}"] if own >= in_torch or own > OVER_ONNX_RUNTIME * in_runtime else []
    return missed
