"""SmolLM2-135M under the precision auto: what twenty minutes give over two, and against llama.cpp's Q8_0 and Q4_0.

PARTS (longer, llama_cpp) narrows it. MINUTES and LONG_MINUTES set the tuning times, and TURNS the turns. With FOLDER,
the job and the builds stay there, and a later run goes on with them. llama.cpp's programs must be on PATH.
"""

import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np

from tests.benchmarks.decoder import llama_cpp
from tests.benchmarks.race.stock import THREADS
from tests.support.deck import ROOT, Deck

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
MINUTES, LONG_MINUTES = float(os.environ.get("MINUTES", 2)), float(os.environ.get("LONG_MINUTES", 20))
TURNS = int(os.environ.get("TURNS", 7))
LIMIT = 1.05  # on perplexity; 8 bits meet it and 4 do not, so the layers have to be told apart
PROMPT, NEW, CONTEXT, CHUNKS = 200, 100, 512, 16
SAMPLE_CHARACTERS = 40_000
# The part of llama.cpp's divergence that our limit allows. A text's perplexity scatters by half of Q8_0's.
KINDS = {"Q8_0": 0.5, "Q4_0": 1}


class Study:
    """The text is Python's own manual. The job gets its end as samples, and perplexity is measured on its start."""

    def __init__(self, deck, folder):
        from transformers import AutoTokenizer

        self._deck = deck
        self.folder = folder
        text = " ".join(" ".join(topics.values()).split())
        tokenizer = AutoTokenizer.from_pretrained(NAME)
        tokens = tokenizer(text[:-SAMPLE_CHARACTERS], verbose=False).input_ids[: CHUNKS * CONTEXT + CONTEXT // 2]
        np.save(folder / "tokens.npy", tokens)
        (folder / "unseen.txt").write_text(tokenizer.decode(tokens))
        (folder / "samples.txt").write_text(text[-SAMPLE_CHARACTERS:])

    def tuned(self, minutes):
        """The build that ends the job after that much tuning."""
        client = self._deck.client
        if not (kept := self.folder / f"after-{minutes:g}").exists():
            if job := next(iter(client.jobs()), None):
                self._deck.cli("set", job.id, f"accuracy=perplexity={LIMIT}")
                client.extend(job.id, time=60 * minutes - job.tuning_seconds)
            else:
                settings = {"precision": "auto", "data": self.folder / "samples.txt", "accuracy": f"perplexity={LIMIT}"}
                self._deck.submit(f"hf:{NAME}", name="decoder", threads=THREADS, time=60 * minutes, **settings)
            client.fetch(self._deck.done("decoder", 600 * minutes + 900).build, kept)
        return kept

    def within(self, limit):
        if not (kept := self.folder / f"within-{limit:.4f}").exists():
            self.tuned(MINUTES)
            self._deck.cli("set", "decoder", f"accuracy=perplexity={limit}")
            self._deck.client.fetch(self._deck.client.build("decoder", wait=True), kept)
        return kept

    def run(self, build, *arguments):
        command = [sys.executable, "-m", "tests.benchmarks.decoder.side", build, self.folder / "tokens.npy", *arguments]
        return list(map(float, subprocess.check_output(list(map(str, command)), cwd=ROOT).split()))


def _described(build):
    manifest = json.loads((build / "manifest.json").read_text())
    calls = next(each["calls"] for each in manifest["mixtures"] if each["is_built"])
    size = (build / "model.so").stat().st_size / 1e6
    return f"{calls}, {size:.0f} MB, {manifest['accuracy']['figure']:.4f} on unseen samples"


def _in_turns(first, second):
    """For the prompt and for the steps: each side's tokens a second, and the median of the turns' ratios of those."""
    turns = [(first(), second()) for _ in range(TURNS)]
    for part, (title, tokens) in enumerate({"prompt": PROMPT, "steps": NEW}.items()):
        speeds = [tokens / statistics.median(turn[side][part] for turn in turns) for side in (0, 1)]
        ratio = statistics.median(theirs[part] / own[part] for own, theirs in turns)
        print(f"    {title}: {speeds[0]:.0f} tokens a second against {speeds[1]:.0f}, {ratio:.2f}", flush=True)
        yield ratio


def longer(study):
    short, long = study.tuned(MINUTES), study.tuned(LONG_MINUTES)
    print(f"At perplexity={LIMIT}, {LONG_MINUTES:g} minutes against {MINUTES:g}")
    for build in (long, short):
        print(f"    {_described(build)}; perplexity {study.run(build, 'perplexity', CONTEXT)[0]:.3f}")
    _, steps = _in_turns(*(lambda build=build: study.run(build, "seconds", PROMPT, NEW) for build in (long, short)))
    return 1 / steps <= 0.9


def against_llama_cpp(study):
    """Our limit follows from how far llama.cpp's quantized model is from its own float32."""
    if not shutil.which("llama-bench"):
        print("llama.cpp is not on PATH. Build it for this CPU, or install it from conda-forge.")
        return False
    exact, logits = study.folder / "float32.gguf", study.folder / "logits"
    if not logits.exists():
        llama_cpp.write_model(NAME, exact)
        llama_cpp.keep_logits(exact, study.folder / "unseen.txt", CONTEXT, logits)
    is_met = True
    for kind, part in KINDS.items():
        theirs = llama_cpp.quantized(exact, kind)
        their_perplexity, divergence = llama_cpp.quality(theirs, CONTEXT, logits)
        build = study.within(limit := round(math.exp(part * divergence), 4))
        (perplexity,) = study.run(build, "perplexity", CONTEXT)
        print(f"At perplexity={limit} against {kind}: {_described(build)}")
        print(f"    perplexity {perplexity:.3f} against {their_perplexity:.3f}")
        ratios = _in_turns(
            lambda build=build: study.run(build, "seconds", PROMPT, NEW),
            lambda theirs=theirs: llama_cpp.seconds(theirs, PROMPT, NEW),
        )
        is_met &= min(ratios) >= 1 and perplexity <= their_perplexity
    return is_met


def main():
    parts = {"longer": longer, "llama_cpp": against_llama_cpp}
    names = os.environ.get("PARTS", " ".join(parts)).replace(",", " ").split()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(os.environ.get("FOLDER", scratch))).mkdir(exist_ok=True)
        with Deck(folder / "home") as deck:
            study = Study(deck, folder)
            return [f"decoder, {name}" for name in names if not parts[name](study)]
