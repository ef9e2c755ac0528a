"""Measuring what each lower precision gains and harms in each layer, and then the mixtures of them."""

import hashlib
import math
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ...wire import shapes
from ...wire.building import Calls, Mix, Mixed, Tried
from ..run_library import Library
from ..search import mixtures
from ..search.mixtures import Mixture, Option, gain_of
from . import accuracy, profiling, references, splicing
from .accuracy import Limit, Score
from .clock import undisturbed
from .references import Reference

TURNS = 7  # in which the libraries' kernels are timed
HARM_SAMPLES = 4
LEAST_GAIN = 0.03  # of a layer's time; less is no reason to lose digits
SHOWN = 7  # mixtures along the whole way, which are measured so that the user sees what other limits would give
NEAR = 0.97  # of a shown mixture's time; one that takes longer than that adds nothing to the picture


class Mixer:
    """A layer is one call of a kernel, or the calls that share a weight. `load` gives a library of its own."""

    def __init__(self, order: Mix, folder: Path, load: Callable[[Path], Library], on_gpu: bool) -> None:
        self._order = order
        self._limit = Limit(order.metric, order.limit)
        self._seen, self._unseen = accuracy.samples_of(folder)
        self._exact = load(order.exact)
        self._libraries = {"float32": self._exact} | {name: load(path) for name, path in order.lowered.items()}
        self._seconds = _timed(self._libraries, folder, order.shares, on_gpu)
        self._calls = {precision: splicing.calls_of(library) for precision, library in self._libraries.items()}
        self._names = [each.name for each in self._calls["float32"]]
        self._layers = splicing.sharing_weights(self._calls["float32"])
        self._exact_answers = list(self._answers(Mixture(), self._seen[:HARM_SAMPLES]))
        self._harms = dict(order.harms)
        self._scores: dict[Mixture, Score] = {}
        self._deadline = -math.inf  # for measuring layers one by one
        self._unmeasured = 0

    def mixed(self) -> Mixed:
        kinds = {kind: self._harm(kind) for kind in self._kinds()}
        options = list(mixtures.with_harms(kinds, self._own_harm))
        way = mixtures.path(options)
        if self._unmeasured and not (all(map(math.isfinite, kinds.values())) and self._is_accurate(way[-1])):
            self._deadline = time.monotonic() + self._order.seconds
            self._unmeasured = 0
            options = list(mixtures.with_harms(kinds, self._own_harm))
            way = mixtures.path(options)
        else:
            self._unmeasured = 0
        first = mixtures.fastest(way, options, self._is_accurate)
        gains = np.array(list(map(gain_of, way)))
        for gain in np.linspace(0, gains[-1], SHOWN):
            self._score(way[np.abs(gains - gain).argmin()])
        slower = [each for each in self._scores if gain_of(each) <= gain_of(first) and self._is_accurate(each)]
        fallbacks = sorted(slower, key=gain_of, reverse=True)
        chosen = next((each for each in fallbacks if self._limit.is_met(self._on(each, self._unseen))), Mixture())
        front = list(map(self._tried, self._front(chosen)))
        return Mixed(self._tried(chosen), front, chosen != first, self._harms, self._unmeasured)

    def _kinds(self) -> Iterator[Mixture]:
        """Each has one precision for all the layers that call the same kernels, if it is faster there."""
        alike = defaultdict(list)
        for layer, calls in enumerate(self._layers):
            alike[tuple(self._names[at] for at in calls)].append(layer)
        for precision, offered in self._order.offered.items():
            for names, layers in alike.items():
                before = sum(self._seconds["float32"][name] for name in names)
                gain = sum(
                    self._seconds["float32"][name] - self._seconds[precision][name] for name in names if name in offered
                )
                if gain > LEAST_GAIN * before:
                    yield Mixture(Option(layer, precision, gain) for layer in layers)

    def _lowered(self, mixture: Mixture) -> dict[int, str]:
        """The precision of each call that does not stay in float32."""
        return {
            at: each.precision
            for each in mixture
            for at in self._layers[each.layer]
            if self._names[at] in self._order.offered[each.precision]
        }

    def _key(self, mixture: Mixture) -> str:
        calls = [(at, self._names[at], precision) for at, precision in sorted(self._lowered(mixture).items())]
        return hashlib.sha256(repr((self._limit.harm.__name__, calls)).encode()).hexdigest()[:16]

    def _harm(self, mixture: Mixture) -> float:
        if (key := self._key(mixture)) not in self._harms:
            answers = self._answers(mixture, self._seen[:HARM_SAMPLES])
            with np.errstate(all="ignore"):
                harm = statistics.fmean(map(self._limit.harm, answers, self._exact_answers))
            self._harms[key] = harm if math.isfinite(harm) else None
        return math.inf if (known := self._harms[key]) is None else known

    def _own_harm(self, option: Option) -> float | None:
        if self._key(alone := Mixture([option])) in self._harms or time.monotonic() < self._deadline:
            return self._harm(alone)
        self._unmeasured += 1
        return None

    def _answers(self, mixture: Mixture, samples: Sequence[Reference]) -> Iterator[list[np.ndarray]]:
        others = {at: self._calls[precision][at] for at, precision in self._lowered(mixture).items()}
        return (splicing.answer(self._exact, each.inputs, others)[: len(each.outputs)] for each in samples)

    def _on(self, mixture: Mixture, samples: Sequence[Reference]) -> Score:
        return self._limit.score(self._answers(mixture, samples), samples)

    def _score(self, mixture: Mixture) -> Score:
        if mixture not in self._scores:
            self._scores[mixture] = self._on(mixture, self._seen)
        return self._scores[mixture]

    def _is_accurate(self, mixture: Mixture) -> bool:
        return self._limit.is_met(self._score(mixture), accuracy.MARGIN)

    def _seconds_of(self, mixture: Mixture) -> float:
        return sum(self._seconds["float32"][name] for name in self._names) - gain_of(mixture)

    def _front(self, chosen: Mixture) -> list[Mixture]:
        """Without those that a faster one is as accurate as, or that are near another."""
        front = list[Mixture]()
        best = -math.inf
        for mixture in sorted(self._scores, key=gain_of, reverse=True):
            goodness = self._limit.goodness(self._scores[mixture].figure)
            pairs = (sorted(map(self._seconds_of, (mixture, other))) for other in (chosen, *front[:1]))
            if mixture == chosen or (goodness > best and all(low < NEAR * high for low, high in pairs)):
                front.insert(0, mixture)
                best = max(best, goodness)
        return front

    def _tried(self, mixture: Mixture) -> Tried:
        lowered = self._lowered(mixture)
        calls: dict[str, Calls] = {precision: {} for precision in self._order.offered if precision in lowered.values()}
        counts = Counter[str]()
        for at, name in enumerate(self._names):
            if at in lowered:
                calls[lowered[at]].setdefault(name, []).append(counts[name])
            counts[name] += 1
        score = self._score(mixture)
        return Tried(calls, self._seconds_of(mixture), score.figure, self._limit.that_allows(score))


def _timed(
    libraries: Mapping[str, Library], folder: Path, shares: Sequence[float], on_gpu: bool
) -> dict[str, dict[str, float]]:
    """By library, the seconds of one call of each kernel in a mean request. A turn's first run fills the caches."""
    seconds: dict[str, dict[str, float]] = {precision: defaultdict(float) for precision in libraries}
    for shape, share in enumerate(shares):
        inputs = references.timing_inputs(shapes.folder_of(folder, shape))
        turns = defaultdict(list)
        for library in libraries.values():
            library.set_inputs(inputs)
        for _ in range(TURNS):
            for precision, library in libraries.items():
                run = profiling.timing_calls(library, on_gpu)
                run()
                calls = undisturbed(run)
                counts = Counter(name for name, _ in calls)
                for name, total in profiling.totals(calls).items():
                    turns[precision, name].append(total / counts[name])
        for (precision, name), own in turns.items():
            seconds[precision][name] += share * statistics.median(own)
    return seconds
