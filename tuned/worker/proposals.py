"""Where a round's candidates come from: a search now, or one that was made while a GPU timed the round before."""

import random
from collections.abc import Sequence

import numpy as np

from .engines.base import Candidate, Engine, Outcome, Task


class Proposals:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._ahead: dict[str, list[Candidate]] = {}  # by workload

    def take(self, task: Task, history: Sequence[Outcome], count: int) -> list[Candidate]:
        """Up to `count` schedules that are not in `history`; none only if the space has run out."""
        known = {outcome.candidate.hash for outcome in history}
        ready = [candidate for candidate in self._ahead.pop(task.workload, ()) if candidate.hash not in known]
        return ready[:count] or self._search(task, history, count)

    def make_ahead(self, task: Task, history: Sequence[Outcome], count: int, timing: Sequence[Candidate]) -> None:
        """`timing` are the task's candidates that have no outcome yet, which the engine may well find again."""
        if task.workload not in self._ahead:
            busy, found = {candidate.hash for candidate in timing}, self._search(task, history, count + len(timing))
            self._ahead[task.workload] = [candidate for candidate in found if candidate.hash not in busy][:count]

    def _search(self, task: Task, history: Sequence[Outcome], count: int) -> list[Candidate]:
        if (seed := self._engine.setup.tuning.seed) is not None:  # TVM's searches draw their own seeds from these
            random.seed(f"{seed} {task.workload} {len(history)}")
            np.random.seed(random.getrandbits(32))
        return self._engine.propose(task, history, count)
