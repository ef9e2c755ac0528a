"""A language model's keys and values, kept from one call of its build to the next."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

_CACHE_ALIGNMENT = 64  # bytes; the kernels read such an array where it is
_FIRST_CAPACITY = 1024  # tokens; memory that has not been written costs nothing


class _Sizes(NamedTuple):
    """Those that one entry of the build takes. A smaller request is padded to the start of each."""

    batch: range
    seq: range
    past: range
    kept: range


def _sizes_taken(manifest: Mapping[str, Any]) -> list[_Sizes]:
    def taken(name: str, size: int) -> range:
        low, high = manifest.get("bounds", {}).get(name) or (size, size)
        return range(low, high + 1)

    each = (_Sizes(*(taken(name, shape["dims"][name]) for name in _Sizes._fields)) for shape in manifest["shapes"])
    return list(dict.fromkeys(each))


def _aligned_zeros(shape: Sequence[int]) -> np.ndarray:
    memory = np.zeros(math.prod(shape) + _CACHE_ALIGNMENT // 4, np.float32)
    start = -memory.ctypes.data % _CACHE_ALIGNMENT // 4
    return memory[start : start + math.prod(shape)].reshape(shape)


def _filled_up(array: np.ndarray, rows: int, columns: int) -> np.ndarray:
    if array.shape == (rows, columns):
        return array
    padded = np.zeros((rows, columns), array.dtype)
    padded[: array.shape[0], : array.shape[1]] = array
    return padded


def _integer_rows(name: str, given: Any) -> np.ndarray:
    array = np.asarray(given)
    if array.ndim != 2 or not array.size:
        raise ValueError(
            f"{name} must have the shape [batch, tokens], with at least one token, not {list(array.shape)}."
        )
    if array.dtype.kind not in "biu":
        raise TypeError(f"{name} must be integers, not {array.dtype}.")
    return array.astype(np.int64, copy=False)


class KVCache:
    """The tokens that a batch of sequences has had so far. One thread may use it at a time.

    Rows beyond the build's largest batch run in groups. Each group's entries lie in one buffer, token after token, so
    the build reads the past where it is. Before the first token there is room for the padding of a fixed shape.
    """

    def __init__(self, run: Callable[[dict[str, Any]], dict[str, Any]], manifest: Mapping[str, Any]) -> None:
        self._run = run
        self._manifest = manifest
        self._context = manifest["pretrained"]["context"]
        self._all_sizes = _sizes_taken(manifest)
        self._front = max(each.past.start for each in self._all_sizes)
        self.length = 0
        self._allocate(1, 0)

    def extend(
        self, input_ids: Any, attention_mask: Any = None, position_ids: Any = None, *, logits_at: Any = (-1,)
    ) -> np.ndarray:
        """Add tokens [batch, tokens]. Gives the logits [batch, len(logits_at), vocabulary]; by default the last one's.

        The mask is 0 at padding, and covers the new tokens or all so far. Positions by default skip the padding.
        After an error the cache is as it was.
        """
        ids = _integer_rows("input_ids", input_ids)
        rows, count = ids.shape
        total = self.length + count
        if total > self._context:
            raise ValueError(f"That makes {total} tokens, and the model takes {self._context} at most.")
        if rows != self._rows:
            if self.length:
                raise ValueError(f"The cache has {self._rows} sequences, and input_ids has {rows}.")
            self._allocate(rows, total)
        elif total > self._capacity:
            self._move(range(rows), total)
        mask = self._mask_with(attention_mask, count)
        if position_ids is None:
            positions = np.maximum(mask[:rows, self._front : self._front + total].cumsum(1)[:, -count:] - 1, 0)
        else:
            positions = np.broadcast_to(_integer_rows("position_ids", position_ids), ids.shape)
        asked = np.arange(count)[np.asarray(logits_at, np.int64)]
        if asked.ndim != 1:
            raise ValueError("logits_at must be a list of positions among the new tokens.")
        wanted, order = np.unique(asked, return_inverse=True) if asked.size > 1 else (asked, None)
        logits = self._read(ids, positions, mask, wanted)
        self._mask = mask
        self.length = total
        return logits if order is None or np.array_equal(asked, wanted) else logits[:, order]

    def crop(self, length: int) -> None:
        """Forget all but the first tokens."""
        if not 0 <= length <= self.length:
            raise ValueError(f"The cache has {self.length} tokens, so it cannot keep {length}.")
        self.length = length

    def select(self, rows: Sequence[int]) -> None:
        """Go on with these sequences, in this order. Beam search repeats some and drops others."""
        chosen = np.arange(self._rows)[np.asarray(rows, np.int64)].tolist()
        if len(chosen) != self._rows:
            self._move(chosen, self.length)
            return
        changed = {row: source for row, source in enumerate(chosen) if row != source}
        sources = {source: self._entries(source).copy() for source in set(changed.values())}
        for row, source in changed.items():
            self._entries(row)[...] = sources[source]
        self._mask[: self._rows] = self._mask[chosen]

    def copy(self) -> "KVCache":
        """One that goes on by itself, as from a prompt that several requests share."""
        twin = KVCache(self._run, self._manifest)
        vars(twin).update(vars(self))
        twin._move(range(self._rows), self.length)
        return twin

    def __deepcopy__(self, memo: object) -> "KVCache":
        return self.copy()

    @property
    def rows(self) -> int:
        return self._rows

    def _allocate(self, rows: int, tokens: int) -> None:
        groups = -(-rows // max(each.batch[-1] for each in self._all_sizes))
        least = -(-rows // groups)
        self._width = min(max(least, each.batch.start) for each in self._all_sizes if least <= each.batch[-1])
        self._sizes = [each for each in self._all_sizes if self._width in each.batch]
        self._rows = rows
        self._capacity = min(max(2 * tokens, _FIRST_CAPACITY), self._context) if tokens else 0
        _, layers, _, _, *heads = next(each["shape"] for each in self._manifest["inputs"] if each["name"] == "past")
        room = self._front + self._capacity
        self._buffers = [_aligned_zeros((room, layers, 2, self._width, *heads)) for _ in range(groups)]
        self._mask = np.zeros((groups * self._width, room), np.int64)

    def _entries(self, row: int) -> np.ndarray:
        group, place = divmod(row, self._width)
        return self._buffers[group][self._front : self._front + self.length, :, :, place]

    def _move(self, rows: Sequence[int], tokens: int) -> None:
        """Put these rows into new buffers, with room for that many tokens."""
        entries = list(map(self._entries, rows))
        mask = self._mask[list(rows), : self._front + self.length]
        self._allocate(len(entries), tokens)
        for row, own in enumerate(entries):
            self._entries(row)[...] = own
        self._mask[: len(entries), : mask.shape[1]] = mask

    def _mask_with(self, given: Any, count: int) -> np.ndarray:
        end = self._front + self.length + count
        if given is None:
            self._mask[: self._rows, end - count : end] = 1
            return self._mask
        array = _integer_rows("attention_mask", given)
        if array.shape not in ((self._rows, count), (self._rows, self.length + count)):
            whole = [self._rows, self.length + count]
            raise ValueError(f"attention_mask must cover the new tokens, or all {whole}. It is {list(array.shape)}.")
        mask = self._mask.copy()
        mask[: self._rows, end - array.shape[1] : end] = array != 0
        return mask

    def _read(self, ids: np.ndarray, positions: np.ndarray, mask: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Run the build on each chunk of the tokens and each group of the rows. `wanted` is sorted."""
        start = 0
        chunks = []
        while start < ids.shape[1]:
            sizes, count = self._next_chunk(self.length + start, ids.shape[1] - start, wanted)
            kept = int(wanted.searchsorted(count))
            logits_at = np.zeros(max(kept, sizes.kept.start, 1), np.int64)
            logits_at[:kept] = wanted[:kept]
            seq = max(count, sizes.seq.start)
            end = self._front + self.length + start
            past = slice(end - max(self.length + start, sizes.past.start), end)
            groups = []
            for group, buffer in enumerate(self._buffers):
                rows = slice(group * self._width, (group + 1) * self._width)
                outputs = self._run(
                    {
                        "input_ids": _filled_up(ids[rows, start : start + count], self._width, seq),
                        "position_ids": _filled_up(positions[rows, start : start + count], self._width, seq),
                        "attention_mask": _filled_up(mask[rows, end : end + count], self._width, seq),
                        "past_mask": mask[rows, past],
                        "logits_at": logits_at,
                        "past": buffer[past],
                    }
                )
                buffer[end : end + count] = outputs["new"][:count]
                groups.append(outputs["logits"][:, :kept])
            chunks.append((np.concatenate(groups) if groups[1:] else groups[0])[: self._rows])
            wanted = wanted[kept:] - count
            start += count
        return np.concatenate(chunks, 1) if chunks[1:] else chunks[0]

    def _next_chunk(self, past: int, left: int, wanted: np.ndarray) -> tuple[_Sizes, int]:
        """The entry that takes the most tokens with the least padding, and how many."""

        def count(sizes: _Sizes) -> int:
            most = sizes.kept[-1]
            return min(left, sizes.seq[-1], int(wanted[most]) if len(wanted) > most else left)

        if not (roomy := [each for each in self._sizes if past <= each.past[-1]]):
            most = max(each.past[-1] for each in self._sizes)
            raise ValueError(
                f"The build takes a past of {most} tokens at most, and this one has {past}. "
                f"Submit the model with --dim past=0..{self._context - 1}."
            )
        best = min(roomy, key=lambda each: (-count(each), each.seq.start, each.past.start))
        return best, count(best)
