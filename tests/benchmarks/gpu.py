"""ResNet-18 and MiniLM on one GPU, against torch on that GPU. `make bench-gpu`

ENGINE may name another engine, MODELS one of the two, PRECISION bfloat16, and SECONDS_EACH another tuning time.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.peers.turns import commands_in_turns
from tests.support.deck import ROOT, Deck
from tuned.processes import runtimes
from tuned.resources import nvml

MODELS = Path(__file__).with_name("gpu_models.py")
TUNING_SECONDS, TARGET_SECONDS = float(os.environ.get("SECONDS_EACH", 60)), 480


def measure(deck, model, gpu, **settings):
    """The job once it has ended. For while it tuned, the mean load of the GPU and the share that it was leased."""
    job = deck.submit(model, target="cuda", gpus=gpu.uuid, **settings)
    loads, leased = [], []
    while not (found := deck.client.job(job)).ended:
        if found.stage == "tuning":
            (device,) = (each for each in deck.client.devices() if each.name == gpu.uuid)
            loads.append(device.gpu.load or 0)
            leased.append(any(lease.state == "timing" for lease in device.leases))
        time.sleep(0.1)
    return found, statistics.fmean(loads or [0]), statistics.fmean(leased or [0])


def report(name, job, load, leased):
    """Prints its figures, and gives the targets that it missed."""
    if job.state != "done":
        print(f"{name}: {job.error}")
        return [f"{name} builds"]
    build = job.build
    graph = " as a CUDA graph" if build.cuda_graph else ""
    print(
        f"{name}: {build.latency_ms:.3f} ms ({build.delivered}{graph}), untuned {build.untuned_ms:.3f}, "
        f"{job.framework} {job.framework_ms:.3f}, ratio {build.latency_ms / job.framework_ms:.2f}\n"
        f"  {job.trials} trials ({job.failed_trials} failed), {job.trials / job.tuning_seconds:.2f} a second; "
        f"the GPU was leased {leased:.0%} of that time, and its load was {load:.0%}"
    )
    return [] if job.framework_gpu else [f"{name}'s framework on the GPU"]


def compare_sides(deck, name, job, gpu, rivals=("torch_eager", "torch_graph")):
    """Times the build and its `run.py` in turns with the rivals, which are kinds of gpu_side.py."""
    pythons = dict.fromkeys(("build", "loader"), runtimes.find(job.runtime).python)
    pythons |= dict.fromkeys(rivals, sys.executable)
    given = [name, job.best_path, deck.home.job_folder(job.id)]
    commands = {kind: [python, "-m", "tests.benchmarks.gpu_side", kind, *given] for kind, python in pythons.items()}
    timed = commands_in_turns(commands, os.environ | {"CUDA_VISIBLE_DEVICES": gpu.uuid})
    for kind, each in timed.items():
        ratio = timed["build"].over(each)
        print(f"  {kind:12} {each.ms:.3f} ms, the build over it {ratio:.2f}, mean error {each.error:.0e}")
    return timed


def main():
    if not nvml.read():
        print(f"Skipped: there is no NVIDIA GPU ({nvml.absence()}).")
        return ["a GPU"]
    began, missed, engine = time.monotonic(), [], os.environ.get("ENGINE", "metaschedule")
    os.environ["PYTHONPATH"] = str(ROOT)  # for the models' own imports
    with tempfile.TemporaryDirectory() as folder, Deck(Path(folder, "home")) as deck:
        gpu = next(device.gpu for device in deck.client.devices() if device.gpu and not device.problem)
        cores = len(os.sched_getaffinity(0))
        print(f"{engine} on {gpu.model} with {cores} cores, {TUNING_SECONDS:g} s of tuning each")
        for name in os.environ.get("MODELS", "resnet18,minilm").split(","):
            settings = {"engine": engine, "time": TUNING_SECONDS, "precision": os.environ.get("PRECISION")}
            job, load, leased = measure(deck, f"{MODELS}:{name}", gpu, **settings)
            missed += report(name, job, load, leased)
            if job.state == "done":
                compare_sides(deck, name, job, gpu)
    print(f"{(seconds := time.monotonic() - began):.0f} s in all")
    return missed + (["eight minutes"] if seconds > TARGET_SECONDS else [])
