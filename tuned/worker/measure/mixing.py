"""Measuring what each lower precision gains and harms in each task, and then the mixtures of them."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from ...wire.building import Mix, Mixed, Tried
from ..run_library import Library
from ..search import mixtures
from ..search.mixtures import Mixture, Option, gain_of
from . import accuracy, profiling, splicing
from .accuracy import Limit, Score
from .clock import undisturbed
from .references import Reference

TURNS = 7  # in which the libraries' kernels are timed
HARM_SAMPLES = 4
LEAST_GAIN = 0.03  # of a task's time; less is no reason to lose digits
SHOWN = 5  # mixtures along the whole way, which are measured so that the user sees what other limits would give


class Mixer:
    """`load` gives a library of its own."""

    def __init__(self, order: Mix, folder: Path, load: Callable[[Path], Library]) -> None:
        self._order = order
        self._limit = Limit(order.metric, order.limit)
        self._seen, self._unseen = accuracy.samples_of(folder)
        self._exact = load(order.exact)
        libraries = {precision: load(path) for precision, path in order.lowered.items()}
        for library in (self._exact, *libraries.values()):
            library.set_inputs(self._seen[0].inputs)
        names, self._seconds = _timed({"float32": self._exact} | libraries)
        self._tasks = [order.tasks.get(name) for name in names]  # by call
        self._calls = {precision: splicing.calls_of(library) for precision, library in libraries.items()}
        self._libraries = libraries  # whose kernels those are
        self._scores: dict[Mixture, Score] = {}

    def mixed(self) -> Mixed:
        options = list(self._options())
        first = mixtures.fastest(options, self._is_accurate)
        way = list(mixtures.path(options))
        gains = np.array(list(map(gain_of, way)))
        for gain in np.linspace(0, gains[-1], SHOWN):
            self._score(way[np.abs(gains - gain).argmin()])
        slower = [each for each in self._scores if gain_of(each) <= gain_of(first) and self._is_accurate(each)]
        fallbacks = sorted(slower, key=gain_of, reverse=True)
        chosen = next((each for each in fallbacks if self._limit.is_met(self._on(each, self._unseen))), Mixture())
        return Mixed(self._tried(chosen), list(map(self._tried, self._front(chosen))), chosen != first)

    def _options(self) -> Iterator[Option]:
        samples = self._seen[:HARM_SAMPLES]
        exact = list(self._answers(Mixture(), samples))
        for precision, tasks in self._order.offered.items():
            for task in tasks:
                before, after = (self._seconds_of(task, each) for each in ("float32", precision))
                if after < (1 - LEAST_GAIN) * before:
                    answers = self._answers(Mixture([Option(task, precision, 0, 0)]), samples)
                    harm = statistics.fmean(each**2 for each in map(accuracy.relative_error, answers, exact))
                    yield from [Option(task, precision, before - after, harm)] if math.isfinite(harm) else []

    def _seconds_of(self, task: int, precision: str) -> float:
        return sum(seconds for own, seconds in zip(self._tasks, self._seconds[precision], strict=True) if own == task)

    def _answers(self, mixture: Mixture, samples: Sequence[Reference]) -> Iterator[list[np.ndarray]]:
        precisions: dict[int | None, str] = {each.task: each.precision for each in mixture}
        others = [
            self._calls[precisions[task]][at] if task in precisions else None for at, task in enumerate(self._tasks)
        ]
        return (splicing.answer(self._exact, each.inputs, others)[: len(each.outputs)] for each in samples)

    def _on(self, mixture: Mixture, samples: Sequence[Reference]) -> Score:
        return self._limit.score(self._answers(mixture, samples), samples)

    def _score(self, mixture: Mixture) -> Score:
        if mixture not in self._scores:
            self._scores[mixture] = self._on(mixture, self._seen)
        return self._scores[mixture]

    def _is_accurate(self, mixture: Mixture) -> bool:
        return self._limit.is_met(self._score(mixture), accuracy.MARGIN)

    def _front(self, chosen: Mixture) -> list[Mixture]:
        """Without those that a faster one is as accurate as."""
        front = list[Mixture]()
        best = -math.inf
        for mixture in sorted(self._scores, key=gain_of, reverse=True):
            goodness = self._limit.goodness(self._scores[mixture].figure)
            if goodness > best or mixture == chosen:
                front.insert(0, mixture)
                best = max(best, goodness)
        return front

    def _tried(self, mixture: Mixture) -> Tried:
        tasks = defaultdict(list)
        for option in sorted(mixture, key=lambda each: each.task):
            tasks[option.precision].append(option.task)
        return Tried(dict(tasks), sum(self._seconds["float32"]) - gain_of(mixture), self._score(mixture).figure)


def _timed(libraries: dict[str, Library]) -> tuple[list[str], dict[str, list[float]]]:
    """The names of a run's calls, and the seconds of each in every library. A turn's first run fills the caches."""
    runs = {name: profiling.timing_calls(library) for name, library in libraries.items()}
    turns = defaultdict(list)
    for _ in range(TURNS):
        for name, run in runs.items():
            run()
            turns[name].append(undisturbed(run))
    seconds = {
        name: np.median([[each for _, each in run] for run in own], axis=0).tolist() for name, own in turns.items()
    }
    return [name for name, _ in turns["float32"][0]], seconds
