"""Proposing candidates. What a searcher holds is only a cache of the store."""

import dataclasses
import random
from collections.abc import Sequence

import numpy as np

from ...wire.tuning import Best, Learn, Proposal, Remember, Search
from ..engines.base import Engine
from ..search.proposals import packed, unpacked
from ..values import Outcome, Task


class Searcher:
    def __init__(self, engine: Engine, tasks: Sequence[Task]) -> None:
        self._engine, self._tasks = engine, tasks
        self._history: list[list[Outcome]] = [[] for _ in tasks]
        np.random.seed()  # or every searcher would draw the numbers of the process that it was forked from

    def remember(self, order: Remember) -> None:
        for known in order.outcomes:
            self._history[known.task].append(Outcome(unpacked(known.candidate), known.seconds))

    def learn(self, order: Learn) -> bool:
        return self._engine.learn(list(zip(self._tasks, self._history, strict=True)))

    def search(self, order: Search) -> list[Proposal]:
        task, history = self._tasks[order.task], self._history[order.task]
        if order.best:
            _restate(history, order.best)
        if (seed := self._engine.setup.tuning.seed) is not None:  # TVM's searches draw their own seeds from these
            random.seed(f"{seed} {task.workload} {len(history) + len(order.in_flight)}")
            np.random.seed(random.getrandbits(32))
        return [packed(each) for each in self._engine.propose(task, history, order.count, order.in_flight)]


def _restate(history: list[Outcome], best: Best) -> None:
    """The search starts from the fastest outcome, which must be the record that the daemon holds for the best."""
    for position, outcome in enumerate(history):
        if outcome.candidate.schedule == best.schedule:
            history[position] = dataclasses.replace(outcome, seconds=best.seconds)
