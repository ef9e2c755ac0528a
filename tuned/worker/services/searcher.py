"""Proposing candidates. What a searcher holds is only a cache of the store."""

import dataclasses
import math
import random
import re
from collections.abc import Sequence

import numpy as np

from ...wire.tuning import Best, Learn, Proposal, Remember, Search, rounds
from ..engines.base import Engine
from ..search.proposals import packed, unpacked
from ..values import Candidate, Outcome, Task, fastest_first


class Searcher:
    def __init__(self, engine: Engine, tasks: Sequence[Task]) -> None:
        self._engine, self._tasks = engine, tasks
        self._history: list[list[Outcome]] = [[] for _ in tasks]
        self._loans: set[tuple[int, str, str]] = set()  # the task, the schedule and its lender
        np.random.seed()  # or every searcher would draw the numbers of the process that it was forked from

    def remember(self, order: Remember) -> None:
        for known in order.outcomes:
            if not self._tasks[known.task].ended:
                self._history[known.task].append(Outcome(unpacked(known.candidate), known.seconds))

    def learn(self, order: Learn) -> bool:
        pairs = zip(self._tasks, self._history, strict=True)
        return self._engine.learn([(task, history) for task, history in pairs if not task.ended])

    def search(self, order: Search) -> list[Proposal]:
        task, history = self._tasks[order.task], self._history[order.task]
        if order.best:
            _restate(history, order.best)
        if (seed := self._engine.setup.tuning.seed) is not None:  # TVM's searches draw their own seeds from these
            random.seed(f"{seed} {task.workload} {len(history) + len(order.in_flight)}")
            np.random.seed(random.getrandbits(32))
        if not order.may_round:
            if task.workload not in self._engine.exact:
                self._engine.keep_exact(task)
            history = [each for each in history if not rounds(each.candidate.schedule)]
        found = self._lent(order)
        if count := order.count - len(found):
            in_flight = [*order.in_flight, *(each.hash for each in found)]
            found += self._engine.propose(task, history, count, in_flight)
        return [packed(each) for each in found]

    def _lent(self, order: Search) -> list[Candidate]:
        """The best schedules of the task's kin: the one that takes most time, and the nearest in size."""
        task, history = self._tasks[order.task], self._history[order.task]
        kin = [(self._tasks[at], best) for at in self._kin(task) for best in fastest_first(self._history[at])[:1]]
        if not kin:
            return []
        heaviest = max(kin, key=lambda pair: pair[0].weight * pair[0].frequency * (pair[1].seconds or 0))
        nearest = min(kin, key=lambda pair: abs(math.log((pair[0].flops or 1) / (task.flops or 1))))
        known, found = {*order.in_flight, *(each.candidate.hash for each in history)}, list[Candidate]()
        own = order.best.schedule if order.best else None
        for lender, best in (heaviest, nearest):
            loan = order.task, best.candidate.hash, lender.workload
            if loan not in self._loans and len(found) < order.count:
                self._loans.add(loan)
                made = self._engine.following(task, own, lender, best.candidate.schedule)
                if made and made.hash not in known and (order.may_round or not rounds(made.schedule)):
                    known.add(made.hash)
                    found.append(made)
        return found

    def _kin(self, task: Task) -> list[int]:
        """Those that read its weights. If it has none, those of the same kind in other shapes."""

        def kind(each: Task) -> tuple[str, list[int]]:
            return re.sub(r"[\d_]+", "", each.name), list(map(len, each.shapes))

        def method(each: Task) -> tuple[bool, bool]:
            return each.constructed, bool(each.alternative_to)

        others = [
            (at, each) for at, each in enumerate(self._tasks) if each is not task and method(each) == method(task)
        ]
        if task.weights or not self._engine.setup.has_shapes:
            return [at for at, each in others if not task.weights.keys().isdisjoint(each.weights)]
        return [at for at, each in others if not each.weights and kind(each) == kind(task)]


def _restate(history: list[Outcome], best: Best) -> None:
    """The search starts from the fastest outcome, which must be the record that the daemon holds for the best."""
    for position, outcome in enumerate(history):
        if outcome.candidate.schedule == best.schedule:
            history[position] = dataclasses.replace(outcome, seconds=best.seconds)
