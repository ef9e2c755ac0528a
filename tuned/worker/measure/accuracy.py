"""How near a model's answers to the user's samples are to the framework's, in the user's own terms."""

import decimal
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...wire.errors import Refusal, headline
from ..user_code import load_function
from . import references
from .references import Reference

SAMPLES = "samples"  # a job's folder of them
LARGEST = 1e9  # of a figure; a ratio of signal to noise is infinite for an exact answer
MARGIN = 2  # standard errors, by which a mixture must meet the limit on the search's samples

Outputs = Sequence[np.ndarray]


def samples_of(folder: Path) -> tuple[list[Reference], list[Reference]]:
    """The search's, and those that are kept from it. They alternate, as a file may be sorted."""
    samples = references.load(folder / SAMPLES)
    return samples[0::2], samples[1::2]


def _vectors(got: Outputs, want: Outputs) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    """Of each output, the values that the framework has finite."""
    for own, theirs in zip(got, want, strict=True):
        is_finite = np.isfinite(theirs).ravel()
        yield own.ravel()[is_finite].astype("float64"), theirs.ravel()[is_finite].astype("float64")


def relative_error(got: Outputs, want: Outputs) -> float:
    """Of the output that is furthest off: the length of the difference, over its own."""
    pairs = _vectors(got, want)
    return float(np.max([np.linalg.norm(a - b) / np.linalg.norm(b) if (a != b).any() else 0 for a, b in pairs]))


def _cosine_of(a: np.ndarray, b: np.ndarray) -> float:
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1)) if (a != b).any() else 1.0


def _cosine(got: Outputs, want: Outputs) -> float:
    return float(np.min([_cosine_of(*pair) for pair in _vectors(got, want)]))


def _top1(got: Outputs, want: Outputs) -> float:
    """An output of whole numbers has its classes already."""
    own, theirs = (each[0].argmax(-1) if want[0].dtype.kind == "f" else each[0] for each in (got, want))
    return float(np.mean(own == theirs))


def _rank(got: Outputs, want: Outputs) -> float:
    """Spearman's correlation, along the first output's last axis that has several values."""
    own, theirs = (np.squeeze(each[0]).argsort(-1, kind="stable").argsort(-1) for each in (got, want))
    count = theirs.shape[-1]
    return float(1 - 6 * np.square(own - theirs).mean() / (count**2 - 1))


def _log_shares(logits: np.ndarray) -> np.ndarray:
    shifted = logits.astype("float32") - logits.max(-1, keepdims=True)
    logs: np.ndarray = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True, dtype="float64")).astype("float32")
    return logs


def _divergence(got: Outputs, want: Outputs) -> float:
    """Kullback and Leibler's, between the softmaxes along the first output's last axis."""
    own, theirs = _log_shares(got[0]), _log_shares(want[0])
    terms = np.exp(theirs) * (theirs - own)
    return max(float(terms.sum(-1, dtype="float64", where=np.isfinite(theirs)).mean()), 0.0)


def _perplexity(got: Outputs, want: Outputs) -> float:
    """The factor by which it grows, on text that is drawn from the framework's model."""
    return float(np.exp(_divergence(got, want)))


def _squared_error(got: Outputs, want: Outputs) -> float:
    return relative_error(got, want) ** 2


_BUILT_IN = {"cosine": _cosine, "top1": _top1, "rank": _rank, "error": relative_error, "perplexity": _perplexity}


@dataclass(frozen=True)
class Score:
    figure: float  # the mean over the samples
    doubt: float  # its standard error


@dataclass(frozen=True)
class Limit:
    metric: str
    value: float

    def score(self, answers: Iterable[Outputs], samples: Sequence[Reference]) -> Score:
        """A model that gives one number for each sample ranks the samples."""
        pairs = [
            (answer[: len(each.outputs)], each.outputs) for answer, each in zip(answers, samples, strict=True)
        ]  # an answer may end with the flags of the model's checks
        if self.metric == "rank" and samples[0].outputs[0].size == 1:
            got, want = ([np.stack([each[0] for each in side])] for side in zip(*pairs, strict=True))
            pairs = [(got, want)]
        if any((np.isfinite(b) & ~np.isfinite(a)).any() for pair in pairs for a, b in zip(*pair, strict=True)):
            return Score(math.nan, 0)
        with np.errstate(all="ignore"):
            figures = np.array([self._function(*pair) for pair in pairs]).clip(-LARGEST, LARGEST)
        return Score(float(figures.mean()), float(figures.std()) / math.sqrt(max(1, len(figures) - 1)))

    def is_met(self, score: Score, margin: float = 0) -> bool:
        """It is not by NaN."""
        return self.goodness(score.figure) - margin * score.doubt >= self.goodness(self.value)

    def goodness(self, figure: float) -> float:
        return -figure if self.metric in ("error", "perplexity") else figure

    def that_allows(self, score: Score) -> float:
        """The strictest limit of six digits at which the search takes a mixture with this score."""
        digits = decimal.Context(6, decimal.ROUND_FLOOR)
        return self.goodness(float(digits.create_decimal(self.goodness(score.figure) - MARGIN * score.doubt)))

    @property
    def harm(self) -> Callable[[Outputs, Outputs], float]:
        """A measure of the distance that roughly adds up over the layers."""
        return _divergence if self.metric == "perplexity" else _squared_error

    def require_to_suit(self, samples: Sequence[Reference]) -> None:
        """Refuses a metric that does not work on the model's outputs, or that could not tell a wrong one."""
        first = samples[0].outputs[0]
        if self.metric == "top1" and first.dtype.kind == "f" and first.shape[-1:] in ((), (1,)):
            raise Refusal("top1 needs several classes on the first output's last axis. Use rank, or error.")
        if self.metric == "perplexity" and (first.dtype.kind != "f" or first.shape[-1:] in ((), (1,))):
            raise Refusal("perplexity needs logits on the first output's last axis. Use another metric.")
        if not math.isfinite(figure := self.score((each.outputs for each in samples), samples).figure):
            raise Refusal(f"The metric {self.metric} gives {figure} for the framework's own outputs.")

    @property
    def _function(self) -> Callable[[Outputs, Outputs], float]:
        if self.metric in _BUILT_IN:
            return _BUILT_IN[self.metric]
        function = load_function(self.metric, "metric's")

        def own(got: Outputs, want: Outputs) -> float:
            try:
                return float(function([each.copy() for each in got], [each.copy() for each in want]))
            except (Exception, SystemExit) as error:
                raise Refusal(
                    f"The metric {self.metric} failed: {headline(error)}. It takes a sample's outputs and the "
                    "framework's, as lists of arrays, and returns a number that is higher for a better answer."
                ) from error

        return own
