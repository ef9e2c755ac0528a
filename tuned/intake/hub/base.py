"""What each kind of model tells the intake: its inputs, their sizes, and values for them."""

import abc
import inspect
from typing import Any

import numpy as np

from ...wire.intake import SuggestedSizes
from ..data import Arrays
from . import samples
from .opening import Opened

MOST_ROWS = 8  # a build runs a larger batch in parts
Dims = dict[str, int]
Bounds = dict[str, list[int]]


class Kind(abc.ABC):
    module: Any  # it takes the inputs in their order, and returns a dict
    axes: dict[str, list[int | str]]  # of each input
    bounds: Bounds  # by default
    limits: Dims  # beyond which the model does not run
    about: dict[str, Any]  # for the build's loader

    def __init__(self, opened: Opened) -> None:
        self.opened = opened
        self.model = opened.model
        listed = inspect.signature(self.model.forward).parameters.values()
        self.parameters = [each.name for each in listed if each.kind is each.POSITIONAL_OR_KEYWORD]

    @abc.abstractmethod
    def values(self, dims: Dims) -> Arrays:
        """For each input, in their order."""

    @abc.abstractmethod
    def traffic(self) -> list[tuple[Dims, float]]:
        """The sizes to tune at, each with its frequency."""

    def tokenized(self, text: str, shortest: int, longest: int) -> Arrays:
        """The user's text as samples of one length, which is within these."""
        raise self.opened.refusal("reads no text. Give its inputs in an .npz file.")

    @property
    def _tokenizer(self) -> Any:
        if self.opened.preprocessor is None:
            raise self.opened.refusal("has no tokenizer. Give its input_ids in an .npz file.")
        return self.opened.preprocessor

    def covering(self, bounds: Bounds, given: Bounds) -> list[tuple[Dims, float]]:
        """Fixed shapes for where sizes cannot stay open."""
        return self.traffic()

    def suggested(self, given: Bounds) -> SuggestedSizes:
        if unknown := [name for name in given if name not in self.bounds]:
            raise self.opened.refusal(f"has no dimension called {unknown[0]!r}. Its own are: {', '.join(self.bounds)}.")
        bounds = self.bounds | given
        for name, most in self.limits.items():
            if bounds[name][1] > most:
                raise self.opened.refusal(f"takes {name} up to {most}, not {bounds[name][1]}. Correct --dim {name}.")

        def within(shapes: list[tuple[Dims, float]]) -> list[dict[str, Any]]:
            return [{"dims": _clamped(dims, bounds), "frequency": share} for dims, share in shapes]

        covering = within(self.covering(bounds, given))
        return SuggestedSizes(self.bounds, within(self.traffic()), covering, "past" in bounds, self.opened.revision)


def _clamped(dims: Dims, bounds: Bounds) -> Dims:
    return {name: min(max(size, bounds[name][0]), bounds[name][1]) for name, size in dims.items()}


def output_class(result: Any) -> str | None:
    """Its path, unless it is remote code."""
    kind = type(result)
    return f"{kind.__module__}.{kind.__name__}" if kind.__module__.startswith("transformers.") else None


def token_stream(opened: Opened) -> np.ndarray:
    """The sample text, without special tokens. A model that has no tokenizer gets tokens at random."""
    size = opened.model.config.get_text_config().vocab_size
    if opened.preprocessor is None:
        return np.random.default_rng(0).integers(0, size, 200)
    ids = np.array(opened.preprocessor(samples.TEXT, add_special_tokens=False)["input_ids"], np.int64)
    if not ids.size or ids.max() >= size:
        raise opened.refusal("has a tokenizer that is not its own: it gives tokens that the model lacks.")
    return ids


def rows_of(stream: np.ndarray, rows: int, count: int, start: int = 0) -> np.ndarray:
    """Each row is another stretch of the stream, which goes round."""
    return stream.take(37 * np.arange(rows)[:, None] + np.arange(start, start + count), mode="wrap")
