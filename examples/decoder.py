"""GPT-2 with a cache of a fixed size, as one model that both reads a prompt and takes a step.

    tunedeck submit examples/decoder.toml
    tunedeck build decoder -o gpt2-build
    python examples/decoder.py gpt2-build

The last command generates tokens with the build and with torch, and compares them. The weights are those of
openai-community/gpt2, from Hugging Face. It needs the `examples` extra, which `make setup` installs.
"""

import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

CACHE = 128  # tokens
PROMPT = [464, 3139, 286, 4881, 318]  # "The capital of France is"


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.ln_1, self.ln_2 = heads, nn.LayerNorm(width), nn.LayerNorm(width)
        self.attn = nn.ModuleDict({"c_attn": nn.Linear(width, 3 * width), "c_proj": nn.Linear(width, width)})
        self.mlp = nn.ModuleDict({"c_fc": nn.Linear(width, 4 * width), "c_proj": nn.Linear(4 * width, width)})

    def forward(self, x: Any, keys: Any, values: Any, hidden: Any) -> tuple[Any, Any, Any]:
        query, key, value = (
            each.unflatten(-1, (self.heads, -1)).transpose(1, 2) for each in self.attn.c_attn(self.ln_1(x)).chunk(3, -1)
        )
        scores = query @ torch.cat([keys, key], 2).transpose(2, 3) * query.shape[-1] ** -0.5 + hidden
        x = x + self.attn.c_proj((scores.softmax(-1) @ torch.cat([values, value], 2)).transpose(1, 2).flatten(2))
        return x + self.mlp.c_proj(nn.functional.gelu(self.mlp.c_fc(self.ln_2(x)), approximate="tanh")), key, value


class Decoder(nn.Module):
    """It returns only the new tokens' keys and values. The caller keeps the cache, so padding cannot spoil it."""

    def __init__(self, vocabulary: int, positions: int, width: int, heads: int, layers: int) -> None:
        super().__init__()
        self.wte, self.wpe = nn.Embedding(vocabulary, width), nn.Embedding(positions, width)
        self.h, self.ln_f = nn.ModuleList(Block(width, heads) for _ in range(layers)), nn.LayerNorm(width)

    def forward(self, ids: Any, positions: Any, keys: Any, values: Any, is_cached: Any) -> dict[str, Any]:
        x, tokens = self.wte(ids) + self.wpe(positions), ids.shape[1]
        unfilled = (1 - is_cached.float()).expand(tokens, -1)
        hidden, new = -1e9 * torch.cat([unfilled, torch.ones(tokens, tokens).triu(1)], 1), []
        for layer, block in enumerate(self.h):
            x, *own = block(x, keys[layer : layer + 1], values[layer : layer + 1], hidden)
            new.append(own)
        new_keys, new_values = (torch.cat(each) for each in zip(*new, strict=True))
        return {"logits": self.ln_f(x) @ self.wte.weight.T, "new_keys": new_keys, "new_values": new_values}


def make() -> Decoder:
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    model, saved = (
        Decoder(50257, 1024, 768, 12, 12),
        load_file(hf_hub_download("openai-community/gpt2", "model.safetensors")),
    )
    model.load_state_dict({name: saved[name].t() if ".c_" in name else saved[name] for name in model.state_dict()})
    return model.eval()


def generate(run: Callable[..., Any], cache_shape: list[int], prompt: list[int], count: int) -> list[int]:
    """The prompt is padded to the build's long shape, and each further token runs in its short one."""
    keys, values = np.zeros(cache_shape, "float32"), np.zeros(cache_shape, "float32")
    tokens, filled = list(prompt), 0
    while len(tokens) < len(prompt) + count:
        outputs = run(
            ids=np.array([tokens[filled:]]),
            positions=np.arange(filled, len(tokens))[None],
            keys=keys,
            values=values,
            is_cached=(np.arange(cache_shape[2]) < filled).astype("int64")[None],
        )
        keys[:, :, filled : len(tokens)] = outputs["new_keys"]
        values[:, :, filled : len(tokens)] = outputs["new_values"]
        filled = len(tokens)
        tokens.append(int(outputs["logits"][0, -1].argmax()))
    return tokens[len(prompt) :]


@torch.no_grad()
def generate_without_cache(model: Decoder, prompt: list[int], count: int) -> list[int]:
    heads, tokens = model.h[0].heads, list(prompt)
    empty = torch.zeros(len(model.h), heads, 0, model.wte.embedding_dim // heads)
    for _ in range(count):
        outputs = model(torch.tensor([tokens]), torch.arange(len(tokens))[None], empty, empty, torch.zeros(1, 0))
        tokens.append(int(outputs["logits"][0, -1].argmax()))
    return tokens[len(prompt) :]


if __name__ == "__main__":
    built = runpy.run_path(str(Path(sys.argv[1], "run.py")))["load"](sys.argv[1])
    ours, theirs = generate(built, [12, 12, CACHE, 64], PROMPT, 20), generate_without_cache(make(), PROMPT, 20)
    print(f"build: {ours}\ntorch: {theirs}")
    sys.exit(ours != theirs)
