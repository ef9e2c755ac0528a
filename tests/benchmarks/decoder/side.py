"""Our side, in a process of its own, which gives its threads back when it ends.

python -m tests.benchmarks.decoder.side BUILD TOKENS.npy seconds PROMPT NEW | perplexity CONTEXT
"""

import runpy
import sys
import time

import numpy as np

from tests.benchmarks.race.stock import THREADS

folder, tokens_file, job, *sizes = sys.argv[1:]
model = runpy.run_path(f"{folder}/run.py")["load"](folder, threads=THREADS)
tokens = np.load(tokens_file)


def seconds(prompt, new):
    """Of reading a prompt, and of the greedy steps after it. The first run only warms up."""
    for _ in range(2):
        cache = model.new_cache()
        began = time.perf_counter()
        logits = cache.extend(tokens[None, :prompt])
        read = time.perf_counter()
        for _ in range(new):
            logits = cache.extend(logits.argmax(-1))
    return read - began, time.perf_counter() - read


def perplexity(context):
    """Over the tokens that llama.cpp scores."""
    losses = []
    for chunk in tokens[: len(tokens) // context * context].reshape(-1, context):
        places = np.arange(context // 2, context - 1)
        logits = model.new_cache().extend(chunk[None], logits_at=places)[0]
        logits = logits - logits.max(-1, keepdims=True)
        losses.append(np.log(np.exp(logits).sum(-1)) - logits[np.arange(len(places)), chunk[places + 1]])
    return [np.exp(np.mean(losses, dtype="float64"))]


print(*{"seconds": seconds, "perplexity": perplexity}[job](*map(int, sizes)))
