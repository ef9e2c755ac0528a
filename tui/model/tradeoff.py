"""A build's mixtures of precisions as latency against error, ready to be plotted. No I/O."""

import math
import string
from dataclasses import dataclass

from protocol.state import Accuracy, Build, Mixture

from .. import text

MOST_DECADES = 6
_OF_EXACT_ANSWER = {"cosine": 1, "top1": 1, "rank": 1, "error": 0, "perplexity": 1}
_ERRORS = {"error": "error", "perplexity": "perplexity - 1"}


@dataclass(frozen=True)
class Tradeoff:
    """The error's axis counts powers of ten from the least. A smaller error lies at its start."""

    accuracy: Accuracy
    mixtures: dict[str, Mixture]  # by letter
    exact: float  # the figure that has no error
    least_power: int
    decades: int

    @classmethod
    def of(cls, build: Build) -> "Tradeoff | None":
        if not (build.accuracy and build.mixtures):
            return None
        exact = _OF_EXACT_ANSWER.get(build.accuracy.metric, build.mixtures[0].figure)
        errors = (abs(figure - exact) for figure in (build.accuracy.limit, *(each.figure for each in build.mixtures)))
        powers = [math.log10(each) for each in errors if each] or [0]
        highest = math.ceil(max(powers))
        decades = min(MOST_DECADES, max(1, highest - math.floor(min(powers))))
        mixtures = dict(zip(string.ascii_letters, build.mixtures, strict=False))
        return cls(build.accuracy, mixtures, exact, highest - decades, decades)

    @property
    def error(self) -> str:
        """What the axis shows."""
        name = self.accuracy.metric
        return _ERRORS.get(name, f"1 - {name}") if name in _OF_EXACT_ANSWER else f"the fall in {text.metric(name)}"

    @property
    def latencies(self) -> list[float]:
        return [each.latency_ms for each in self.mixtures.values()]

    def place(self, figure: float) -> float:
        return max(0, math.log10(error) - self.least_power) if (error := abs(figure - self.exact)) else 0

    def label(self, place: float) -> str:
        return f"{10 ** (self.least_power + place):g}".replace("e-0", "e-")
