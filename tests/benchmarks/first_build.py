"""A reranker by its name, with the download cached: the time from `submit` to a verified build in a folder."""

import tempfile
import time
from pathlib import Path

from huggingface_hub import snapshot_download

from tests.support.deck import Deck

NAME = "cross-encoder/ms-marco-MiniLM-L6-v2"
FIRST_SECONDS = 30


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


def main():
    snapshot_download(NAME, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    with tempfile.TemporaryDirectory() as scratch, Deck(Path(scratch, "home")) as deck:
        _, seconds = first_build(deck, Path(scratch, "first"))
    return ["the first build"] if seconds > FIRST_SECONDS else []
