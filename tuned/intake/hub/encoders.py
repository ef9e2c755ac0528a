"""Models that read text, an image or a sound in one call, with whatever head they have."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from ...wire.errors import headline
from ..data import Arrays, resized
from . import samples
from .base import MOST_ROWS, Bounds, Dims, Kind, output_class, rows_of, token_stream
from .opening import TAKEN, Opened

USUAL_TOKENS = 512  # the bound where nothing states one
SHORTEST_SECONDS = 0.1
LONGEST_SECONDS = 30
_NO_LIMIT = 1 << 20  # a tokenizer that has none states a huge one


class _Fields(torch.nn.Module):
    def __init__(self, model: Any, inputs: list[str], fields: list[str]) -> None:
        super().__init__()
        self.model = model
        self.inputs = inputs
        self.fields = fields

    def forward(self, *tensors: Any) -> dict[str, Any]:
        result = self.model(**dict(zip(self.inputs, tensors, strict=True)), return_dict=True)
        return {name: result[name] for name in self.fields}


class Encoder(Kind):
    def __init__(self, opened: Opened) -> None:
        super().__init__(opened)
        self.bounds = {"batch": [1, MOST_ROWS]}
        self.limits = {}
        self.model.config.use_cache = False
        try:
            self._describe_inputs()
            values = self.values({name: low for name, (low, _) in self.bounds.items()} | self._small_sizes())
            result = self.model(**{name: torch.from_numpy(each) for name, each in values.items()}, return_dict=True)
        except (RuntimeError, TypeError, ValueError, IndexError, AttributeError, KeyError) as error:
            reason = f"does not run on {self.model.main_input_name} alone ({headline(error)[:200]})"
            raise opened.refusal(f"{reason}. {TAKEN}.") from error
        self.module = _Fields(self.model, list(self.axes), self._trained_fields(result))
        self.about = {"output_class": output_class(result), "parameters": self.parameters}

    def _describe_inputs(self) -> None:
        raise NotImplementedError

    def _small_sizes(self) -> Dims:
        return {name: min(size, self.bounds[name][1]) for name, size in self.traffic()[0][0].items()}

    def _trained_fields(self, result: Mapping[str, Any]) -> list[str]:
        """A checkpoint often lacks a pooler. Its output is left out, where transformers would make up weights."""
        parts = {name: list(each) if isinstance(each, tuple | list) else [each] for name, each in result.items()}
        tensors = {name: own for name, own in parts.items() if own and all(map(torch.is_tensor, own))}
        fields = [name for name, own in tensors.items() if not any(each.isnan().any() for each in own)]
        if self.opened.untrained and fields[:1] != list(tensors)[:1]:
            raise self.opened.refusal(f"has no weights for {self.opened.untrained[0]}. Name another --architecture.")
        return fields if self.opened.untrained else list(tensors)


class TextEncoder(Encoder):
    def _describe_inputs(self) -> None:
        config = self.model.config
        has_types = getattr(config, "type_vocab_size", 0) > 1
        names = ["input_ids", "attention_mask", *(["token_type_ids"] if has_types else [])]
        self.axes = {name: ["batch", "seq"] for name in names if name in self.parameters}
        self._stream = token_stream(self.opened)
        tokenizer = self.opened.preprocessor
        stated = [getattr(config, "max_position_embeddings", None), getattr(tokenizer, "model_max_length", None)]
        self.bounds["seq"] = [1, next((each for each in stated if each and 0 < each < _NO_LIMIT), USUAL_TOKENS)]
        table = getattr(getattr(self.model.base_model, "embeddings", None), "position_embeddings", None)
        if isinstance(table, torch.nn.Embedding):  # RoBERTa's positions start after that of padding
            unused = 0 if table.padding_idx is None else table.padding_idx + 1
            self.limits["seq"] = table.num_embeddings - unused
            self.bounds["seq"][1] = min(self.bounds["seq"][1], self.limits["seq"])
        around = [] if tokenizer is None else tokenizer("a")["input_ids"]
        special = set() if tokenizer is None else set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
        self._ends = {at: around[at] for at in (-1, 0) if around[1:] and around[at] in special}

    def values(self, dims: Dims) -> Arrays:
        """Each row is a pair of texts."""
        ids = rows_of(self._stream, dims["batch"], dims["seq"])
        question = dims["seq"] // 4
        if -1 in self._ends:
            ids[:, question] = self._ends[-1]
        for at, token in self._ends.items():
            ids[:, at] = token
        types = np.broadcast_to(np.arange(dims["seq"]) > question, ids.shape).astype(np.int64)
        made = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": types}
        return {name: made[name] for name in self.axes}

    def tokenized(self, text: str, shortest: int, longest: int) -> Arrays:
        """A line is a sample, and a tab parts the two texts of a pair. All are padded to the longest."""
        lines = [line.strip().partition("\t") for line in text.split("\n") if line.strip()]
        texts = [(first, second) if second else first for first, _, second in lines]
        made = self._tokenizer(texts, truncation=True, max_length=longest, return_token_type_ids=True)
        length = max(shortest, *map(len, made["input_ids"]))
        made = self._tokenizer.pad(made, padding="max_length", max_length=length, return_attention_mask=True)
        return {name: np.array(made[name], np.int64) for name in self.axes}

    def traffic(self) -> list[tuple[Dims, float]]:
        return [({"batch": 1, "seq": 24}, 4), ({"batch": 1, "seq": 192}, 2), ({"batch": 4, "seq": 96}, 1)]

    def covering(self, bounds: Bounds, given: Bounds) -> list[tuple[Dims, float]]:
        sizes = [(1, 32, 8), (1, 128, 4), (1, bounds["seq"][1], 1), (MOST_ROWS, 128, 1)]
        return [({"batch": batch, "seq": seq}, share) for batch, seq, share in sizes]


class VisionEncoder(Encoder):
    def _describe_inputs(self) -> None:
        """A processor that keeps a picture's proportions leaves its height and width open."""
        self._usual = [self._processed(*size, 0).shape for size in ((120, 160), (160, 120))]
        self.axes = {"pixel_values": ["batch", self._usual[0][0], "height", "width"]}
        sides = (
            [self._processed(*size, 0).shape for size in ((60, 180), (180, 60))] if len(set(self._usual)) > 1 else []
        )
        for axis, name in ((1, "height"), (2, "width")):
            sizes = [shape[axis] for shape in (*self._usual, *sides)]
            self.bounds[name] = [min(sizes), max(sizes)]

    def _processed(self, height: int, width: int, seed: int) -> np.ndarray:
        if (processor := self.opened.preprocessor) is not None:
            return np.asarray(processor(samples.picture(height, width, seed), return_tensors="np")["pixel_values"][0])
        size = np.broadcast_to(getattr(self.model.config, "image_size", 224), 2)
        image = samples.picture(size[0], size[1], seed).transpose(2, 0, 1) / 127.5 - 1
        return np.asarray(image.take(np.arange(getattr(self.model.config, "num_channels", 3)), 0, mode="wrap"))

    def values(self, dims: Dims) -> Arrays:
        pictures = np.stack([self._processed(120, 160, row) for row in range(min(dims["batch"], MOST_ROWS))])
        sizes = [dims["batch"], None, dims["height"], dims["width"]]
        return {"pixel_values": resized(pictures.astype(np.float32), sizes)}

    def traffic(self) -> list[tuple[Dims, float]]:
        sizes = [{"height": height, "width": width} for _, height, width in dict.fromkeys(self._usual)]
        return [*(({"batch": 1} | each, 4) for each in sizes), ({"batch": 4} | sizes[0], 1)]


class AudioEncoder(Encoder):
    def _describe_inputs(self) -> None:
        """An axis is open if it grows with the sound. Some extractors pad every sound to one length."""
        main = self.model.main_input_name
        self._length = "samples" if main == "input_values" else "frames"
        self._clips = [self._extracted(4, seed) for seed in range(2)]
        shortest, longest = (self._extracted(seconds, 0) for seconds in (SHORTEST_SECONDS, LONGEST_SECONDS))
        self.axes = {}
        for name, array in shortest.items():
            sizes = list(zip(array.shape, longest[name].shape, strict=True))
            self.axes[name] = ["batch", *(low if low == high else self._length for low, high in sizes)]
            if growing := [list(each) for each in sizes if each[0] != each[1]]:
                self.bounds[self._length] = growing[0]

    def _extracted(self, seconds: float, seed: int) -> Arrays:
        main = self.model.main_input_name
        if (extractor := self.opened.preprocessor) is None:
            if main != "input_values":
                raise self.opened.refusal("has no feature extractor. Save that in its folder too.")
            return {main: samples.voice(seconds, 16_000, seed)}
        rate = extractor.sampling_rate
        found = extractor(samples.voice(seconds, rate, seed), sampling_rate=rate, return_tensors="np")
        types = {main: np.float32, "attention_mask": np.int64}
        return {name: found[name][0].astype(types[name]) for name in types if name in found and name in self.parameters}

    def values(self, dims: Dims) -> Arrays:
        arrays = {}
        for name, axes in self.axes.items():
            clips = np.stack([clip[name] for clip in self._clips])
            arrays[name] = resized(clips, [dims[each] if isinstance(each, str) else None for each in axes])
        return arrays

    def traffic(self) -> list[tuple[Dims, float]]:
        if self._length not in self.bounds:
            return [({"batch": 1}, 4), ({"batch": 2}, 1)]
        second = self.bounds[self._length][1] // LONGEST_SECONDS
        return [({"batch": 1, self._length: 2 * second}, 2), ({"batch": 1, self._length: 8 * second}, 1)]
