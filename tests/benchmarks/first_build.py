"""A reranker by its name, with the download cached: the time to its first build, and to one with new weights."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from huggingface_hub import snapshot_download

from tests.support.deck import Deck

NAME = "cross-encoder/ms-marco-MiniLM-L6-v2"
FIRST_SECONDS = 30
RETRAINED_SECONDS = 20
TRIALS = 40  # that the job has had by then
RETRAIN = """
import sys, torch, transformers
model = transformers.AutoModelForSequenceClassification.from_pretrained(sys.argv[1])
for weight in model.requires_grad_(False).parameters():
    weight.mul_(1 + 0.02 * torch.randn_like(weight))
model.save_pretrained(sys.argv[2])
transformers.AutoTokenizer.from_pretrained(sys.argv[1]).save_pretrained(sys.argv[2])
"""


def first_build(deck, folder):
    """As a new user would, with no daemon running yet."""
    start = time.monotonic()
    job = deck.json("submit", f"hf:{NAME}")["id"]
    submitted = time.monotonic() - start
    build = deck.json("build", job, "-o", folder)
    seconds = time.monotonic() - start
    ratio = build["framework_ms"] / build["latency_ms"]
    print(f"submit returns after {submitted:.1f} s, and the build is there after {seconds:.1f} s", flush=True)
    print(f"  it is {ratio:.1f} times as fast as torch, with no tuning")
    return job, seconds


def retrained_build(deck, job, scratch):
    """Once the job is done, from a folder in which every weight has moved."""
    deck.cli("set", job, f"trials={TRIALS}")
    own = deck.done(job)
    subprocess.run([sys.executable, "-c", RETRAIN, NAME, scratch / "model"], check=True, capture_output=True)
    start = time.monotonic()
    build = deck.json("build", job, "--weights", scratch / "model", "-o", scratch / "retrained")
    seconds = time.monotonic() - start
    print(f"a verified build with new weights is there after {seconds:.1f} s")
    print(f"  it takes {build['latency_ms'] / own.built_ms:.2f} of the time of the job's own, timed apart")
    return seconds


def main():
    snapshot_download(NAME, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    with tempfile.TemporaryDirectory() as scratch, Deck(Path(scratch, "home")) as deck:
        job, first = first_build(deck, Path(scratch, "first"))
        retrained = retrained_build(deck, job, Path(scratch))
    missed = {"the first build": first > FIRST_SECONDS, "the build with new weights": retrained > RETRAINED_SECONDS}
    return [name for name, is_missed in missed.items() if is_missed]
