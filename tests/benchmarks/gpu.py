"""ResNet-18 and MiniLM on one GPU, against torch on that GPU. `make bench-gpu`; ENGINE may name another engine."""

import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.support.deck import ROOT, Deck
from tuned.resources import nvml

MODELS = Path(__file__).with_name("gpu_models.py")
TUNING_SECONDS, TARGET_SECONDS = 60, 480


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
        f"the GPU was leased {leased:.0%} of that time, and its load was {load:.0%}",
        flush=True,
    )
    return [] if job.framework_gpu else [f"{name}'s framework on the GPU"]


def main():
    if not nvml.read():
        print(f"Skipped: there is no NVIDIA GPU ({nvml.absence()}).")
        return ["a GPU"]
    began, missed, engine = time.monotonic(), [], os.environ.get("ENGINE", "metaschedule")
    os.environ["PYTHONPATH"] = str(ROOT)  # for the models' own imports
    with tempfile.TemporaryDirectory() as folder, Deck(Path(folder, "home")) as deck:
        gpu = next(device.gpu for device in deck.client.devices() if device.gpu and not device.problem)
        print(f"{engine} on {gpu.model} with {len(os.sched_getaffinity(0))} cores, {TUNING_SECONDS} s of tuning each")
        for name in ("resnet18", "minilm"):
            missed += report(name, *measure(deck, f"{MODELS}:{name}", gpu, engine=engine, time=TUNING_SECONDS))
    print(f"{(seconds := time.monotonic() - began):.0f} s in all")
    return missed + (["eight minutes"] if seconds > TARGET_SECONDS else [])
