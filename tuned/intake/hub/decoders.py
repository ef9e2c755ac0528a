"""Causal language models: the shape of their cache, their sizes, and a check that the pure function is the model."""

from typing import Any

import numpy as np
import torch
from transformers import DynamicCache

from ...wire.errors import headline
from ..data import Arrays
from .base import MOST_ROWS, Bounds, Dims, Kind, output_class, rows_of, token_stream
from .opening import Opened
from .pure_decoder import ATTENTION, PureDecoder, cache_keyword

MOST_NEW_TOKENS = 512  # a longer prompt is read in chunks
USUAL_PROMPT = 128
USUAL_CONTEXT = 2048  # where the config states none
FIXED_CONTEXT = 1024  # a fixed shape attends to all of its past, padding included
FIXED_CHUNK = 64
_SAMPLED_TOKENS = 32
_PLAIN_LAYERS = {"DynamicLayer", "DynamicSlidingWindowLayer"}


class Decoder(Kind):
    def __init__(self, opened: Opened) -> None:
        super().__init__(opened)
        self._stream = token_stream(opened)
        self._context = self._settle_context()
        tokens = min(MOST_NEW_TOKENS, self._context)
        self.limits = {"seq": self._context, "past": self._context - 1}
        self.bounds = {"batch": [1, MOST_ROWS], "seq": [1, tokens], "past": [0, self._context - 1], "kept": [1, tokens]}
        self.module = PureDecoder(self.model)
        ids = torch.from_numpy(rows_of(self._stream, 2, min(_SAMPLED_TOKENS, self._context // 2)))
        try:
            result = self._run_as_it_is(ids)
            self.about = {"output_class": output_class(result), "context": self._context}
            self.about["positions_skip_padding"] = self._skips_padding(ids)
            if self.model._can_set_attn_implementation():
                self.model.set_attn_implementation(ATTENTION)
            self._require_same_logits(ids, result.logits)
        except (RuntimeError, TypeError, ValueError, IndexError, AttributeError, KeyError) as error:
            raise self._no_cache(headline(error)[:200]) from error
        _, layers, _, _, heads, size = self._past.shape
        self.axes = {name: ["batch", "seq"] for name in ("input_ids", "position_ids", "attention_mask")}
        self.axes["past_mask"] = ["batch", "past"]
        self.axes["logits_at"] = ["kept"]
        self.axes["past"] = ["past", layers, 2, "batch", heads, size]

    def _no_cache(self, why: str) -> Exception:
        return self.opened.refusal(f"cannot be given a KV cache: {why}.")

    def _settle_context(self) -> int:
        """Some rotary embeddings change beyond a length. The context ends there, so theirs is a constant."""
        config = self.model.config.get_text_config()
        lengths = [getattr(config, "max_position_embeddings", None) or getattr(config, "max_seq_len", USUAL_CONTEXT)]
        for module in self.model.modules():
            if not (kinds := getattr(module, "rope_type", None)):
                continue
            for layer, kind in kinds.items() if isinstance(kinds, dict) else [(None, kinds)]:
                if kind == "longrope":
                    stated = config.rope_parameters[layer] if layer else config.rope_parameters
                    lengths.append(stated["original_max_position_embeddings"])
            module.rope_type = dict.fromkeys(kinds, "default") if isinstance(kinds, dict) else "default"
        return int(min(lengths))

    def _run_as_it_is(self, ids: Any) -> Any:
        """It also keeps the cache, which has the shape and the usual values of one."""
        if kinds := {type(each).__name__ for each in DynamicCache(config=self.model.config).layers} - _PLAIN_LAYERS:
            raise self._no_cache(f"it keeps more than keys and values, in a {min(kinds)}")
        self.model.set_attn_implementation("eager")  # the only one that has every architecture's details
        cache = DynamicCache()
        result = self.model(input_ids=ids, use_cache=True, return_dict=True, **{cache_keyword(self.model): cache})
        if self.opened.untrained and result.logits.isnan().any():
            raise self.opened.refusal(f"has no weights for {self.opened.untrained[0]}. Name another --architecture.")
        entries = [each for layer in cache.layers for each in (layer.keys, layer.values)]
        if not entries or any(each is None for each in entries):
            raise self._no_cache("it does not use the cache of transformers")
        if len({each.shape for each in entries}) > 1:
            raise self._no_cache("its keys and values are not all of one shape")
        self._past = torch.stack(entries).unflatten(0, (-1, 2)).permute(4, 0, 1, 2, 3, 5).contiguous().numpy()
        return result

    def _skips_padding(self, ids: Any) -> bool:
        """Whether the positions that the model takes when it is given none leave padding out."""
        inputs = {"input_ids": ids[:1, :4], "attention_mask": torch.tensor([[1, 0, 1, 1]]), "use_cache": False}
        counted = self.model(**inputs, position_ids=torch.arange(4)[None], return_dict=True).logits
        return not torch.equal(self.model(**inputs, return_dict=True).logits[:, -1], counted[:, -1])

    def _require_same_logits(self, ids: Any, expected: Any) -> None:
        """The last tokens go on from a cache of the first, with padding on both sides as in a fixed shape."""
        split = ids.shape[1] // 2
        count = ids.shape[1] - split
        pad = torch.nn.functional.pad
        found = self.module(
            input_ids=pad(ids[:, split:], (0, 2)),
            position_ids=pad(torch.arange(split, split + count).expand(2, -1), (0, 2)),
            attention_mask=pad(torch.ones_like(ids[:, split:]), (0, 2)),
            past_mask=pad(torch.ones_like(ids[:, :split]), (3, 0)),
            logits_at=torch.arange(count),
            past=torch.from_numpy(self._past.take(np.arange(-3, split), 0)),
        )
        pairs = ((found["logits"], expected[:, split:]), (found["new"][:count], torch.from_numpy(self._past[split:])))
        if not all(a.shape == b.shape and (a - b).abs().max() <= 1e-3 * b.std() for a, b in pairs):
            raise self._no_cache("from one it gives other logits than from the whole text")

    def values(self, dims: Dims) -> Arrays:
        batch, seq, past, kept = (dims[name] for name in ("batch", "seq", "past", "kept"))
        positions = np.arange(past, past + seq) % self._context
        return {
            "input_ids": rows_of(self._stream, batch, seq, past),
            "position_ids": np.tile(positions, (batch, 1)),
            "attention_mask": np.ones((batch, seq), np.int64),
            "past_mask": np.ones((batch, past), np.int64),
            "logits_at": np.arange(seq - kept, seq) % seq,
            "past": self._past.take(np.arange(batch), 3, mode="wrap").take(np.arange(past), 0, mode="wrap"),
        }

    def tokenized(self, text: str, shortest: int, longest: int) -> Arrays:
        """The whole text, in pieces as long as a usual prompt."""
        ids = np.array(self._tokenizer(text, verbose=False)["input_ids"], np.int64)
        length = max(shortest, min(USUAL_PROMPT, longest))
        return {"input_ids": np.resize(ids, (max(1, len(ids) // length), length))}

    def traffic(self) -> list[tuple[Dims, float]]:
        prompt = {"batch": 1, "seq": min(USUAL_PROMPT, self._context // 2), "past": 0, "kept": 1}
        step = {"batch": 1, "seq": 1, "past": min(256, self._context // 2), "kept": 1}
        return [(prompt, 1), (step, 64)]

    def covering(self, bounds: Bounds, given: Bounds) -> list[tuple[Dims, float]]:
        """The cache pads the past at its front, and a chunk of a prompt at its end."""
        past = bounds["past"][1] if "past" in given else min(FIXED_CONTEXT, self._context) - 1
        chunk = min(FIXED_CHUNK, self._context // 4)
        sizes = [(chunk, min(past, self._context - chunk), 2), (1, past, 64)]
        return [({"batch": 1, "seq": seq, "past": length, "kept": 1}, share) for seq, length, share in sizes]
