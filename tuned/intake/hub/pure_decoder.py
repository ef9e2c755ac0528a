"""A causal language model as a pure function of its tokens and its KV cache."""

import contextlib
import inspect
import math
from collections.abc import Iterator
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.cache_utils import Cache, DynamicLayer

ATTENTION = "tunedeck"


class PureDecoder(torch.nn.Module):
    """Takes new tokens and the cache of earlier ones. Returns the logits at `logits_at`, and only the new entries.

    The cache is [past, layers, 2, batch, kv_heads, head_size], so that a prefix of a longer buffer is contiguous.
    """

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.training = False

    def forward(
        self, input_ids: Any, position_ids: Any, attention_mask: Any, past_mask: Any, logits_at: Any, past: Any
    ) -> dict[str, Any]:
        layers = [_Layer(past, index) for index in range(past.shape[1])]
        with _head_only_at(self.model, logits_at):
            logits = self.model(
                input_ids=input_ids,
                position_ids=position_ids,
                attention_mask=torch.cat([past_mask, attention_mask], 1),
                use_cache=True,
                return_dict=True,
                **{cache_keyword(self.model): Cache(layers=layers)},
            ).logits
        new = torch.stack([each for layer in layers for each in layer.new], 1)
        return {"logits": logits, "new": new.unflatten(1, (len(layers), 2))}


def cache_keyword(model: Any) -> str:
    """transformers renamed it during its release 5."""
    return "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"


@contextlib.contextmanager
def _head_only_at(model: Any, positions: Any) -> Iterator[None]:
    """Not every model takes `logits_to_keep`."""
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, args: args[0].index_select(1, positions)):
        yield


class _Layer(DynamicLayer):
    """One layer's part of the cache. It keeps every token, so a sliding window is only a matter of the mask."""

    def __init__(self, past: Any, index: int) -> None:
        super().__init__()
        self._past = past
        self._index = index
        self.new: list[Any] = []

    def update(self, keys: Any, values: Any, *args: Any, **kwargs: Any) -> tuple[Any, Any]:
        self.new = [each.permute(2, 0, 1, 3) for each in (keys, values)]
        own = self._past[:, self._index]
        self.keys = torch.cat([own[:, 0].permute(1, 2, 0, 3), keys], 2)
        self.values = torch.cat([own[:, 1].permute(1, 2, 0, 3), values], 2)
        self.is_initialized = True
        return self.keys, self.values

    def get_seq_length(self) -> Any:
        return self.keys.shape[2] if self.new else self._past.shape[0]


def _mask(
    *,
    batch_size: int,
    q_length: int,
    kv_length: int,
    mask_function: Any,
    attention_mask: Any,
    use_vmap: bool = False,
    **_: Any,
) -> Any:
    """What is added to the scores. A token always sees itself, or padding would put NaN into the cache."""
    offset = kv_length - q_length
    queries = (torch.arange(q_length) + offset)[None, None, :, None]
    keys = torch.arange(kv_length)[None, None, None, :]
    if use_vmap:
        raise NotImplementedError("its attention has a mask of its own making")
    is_seen = mask_function(torch.arange(batch_size)[:, None, None, None], 0, queries, keys)
    is_seen = (is_seen & attention_mask[:, None, None, :]) | (queries == keys)
    return torch.where(is_seen, 0.0, -math.inf)


def _attention(
    module: Any,
    query: Any,
    key: Any,
    value: Any,
    attention_mask: Any,
    scaling: float | None = None,
    softcap: float | None = None,
    **_: Any,
) -> tuple[Any, None]:
    """The heads of a group share their keys and values by broadcasting, so that no copy of the cache is spelt."""
    grouped = query.unflatten(1, (key.shape[1], query.shape[1] // key.shape[1]))
    scores = grouped @ key[:, :, None].transpose(3, 4) * (query.shape[3] ** -0.5 if scaling is None else scaling)
    if softcap:
        scores = (scores / softcap).tanh() * softcap
    shares = (scores + attention_mask[:, :, None].to(scores.dtype)).softmax(-1)
    return (shares @ value[:, :, None]).flatten(1, 2).transpose(1, 2), None


AttentionInterface.register(ATTENTION, _attention)
AttentionMaskInterface.register(ATTENTION, _mask)
