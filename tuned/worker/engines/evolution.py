"""The search that Ansor and MetaSchedule have in common.

A task starts from tiles that suit the device and from what similar tasks have found, and then tries steps from its best
schedule. Once the cost model has seen enough of it, part of each round comes from TVM's evolutionary search.
"""

import dataclasses
import itertools
import random
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compile import targets
from ..search.cost_model import CostModel
from ..search.design import Design, borrowed, neighbours, transplanted
from ..search.registers import RegisterBlocks
from ..search.thread_blocks import ThreadBlocks
from ..setup import Setup
from ..values import Candidate, Histories, Outcome, Task, fastest_first
from .base import Engine

SAMPLING_TRIES = 5  # a space has run out when this many samplings in a row bring nothing new
FITTED = 8  # first candidates from the preferred sketch; each other sketch gives one
LENDERS = 2
SCREENED = 2  # steps that the cost model sees for each one that is timed
NEAR = 0.85  # a step that keeps less than this of its origin's use of the registers is not worth compiling
ORIGINS = 4  # the best schedules, whose steps are tried in turn
EVOLVE_FROM = 48  # trials of the task


@dataclass(frozen=True)
class Breeding:
    population: int
    fresh: int  # random states in the first generation
    generations: int
    random_share: float  # of a round, so that the cost model's blind spots get seen


class EvolvingEngine(Engine):
    """A `state` below is the engine's own object for a schedule."""

    stock_breeding: Breeding

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.cost_model = CostModel(setup.search_threads)
        self._cpu = targets.vectors(targets.host_of(setup.target))
        self._fit = ThreadBlocks.of(setup.target) if setup.target["kind"] == "cuda" else RegisterBlocks(self._cpu)
        self._histories: Histories = []
        self._sketches: dict[str, list[Design]] = {}
        self._hashes: dict[tuple[str, int], str | None] = {}  # by workload and design; None if it is not valid

    @abstractmethod
    def sample(self, task: Task, count: int) -> Iterable[Any]:
        """About `count` random states."""

    @abstractmethod
    def evolve(self, task: Task, parents: Sequence[Outcome], breeding: Breeding) -> Iterable[Any]:
        """States bred from `parents` and random ones, the most promising first."""

    @abstractmethod
    def sketches(self, task: Task) -> list[Design]:
        """A design of each structure, with any tiles. First comes one that finishes each block as it is made."""

    @abstractmethod
    def design(self, schedule: str) -> Design: ...

    @abstractmethod
    def realize(self, task: Task, design: Design) -> Any | None:
        """The design's state, if it is a valid one."""

    @abstractmethod
    def replay(self, task: Task, schedule: str) -> Any:
        """A schedule's state."""

    @abstractmethod
    def identify(self, task: Task, state: Any) -> str:
        """A hash that is equal for states that give the same program."""

    @abstractmethod
    def candidates(self, task: Task, states: dict[str, Any]) -> list[Candidate]: ...

    def propose(
        self, task: Task, history: Sequence[Outcome], count: int, in_flight: Collection[str] = ()
    ) -> list[Candidate]:
        known, fastest = {*in_flight, *(outcome.candidate.hash for outcome in history)}, fastest_first(history)
        chosen: list[Candidate] = []

        def take(states: Iterable[tuple[str, Any]], limit: int, screened: int = 1) -> bool:
            room, fresh = limit - len(chosen), dict[str, Any]()
            for key, state in states if room > 0 else ():
                if key not in known:
                    fresh[key] = state
                if len(fresh) == room * screened:
                    break
            found = self._scored(self.candidates(task, fresh)) if fresh else []
            chosen.extend(sorted(found, key=lambda each: -(each.score or 0))[:room] if screened > 1 else found)
            known.update(candidate.hash for candidate in chosen)
            return bool(found)

        def identified(states: Iterable[Any]) -> Iterator[tuple[str, Any]]:
            return ((self.identify(task, state), state) for state in states)

        guided, breeding = bool(fastest) and self.cost_model.trained, self.stock_breeding
        if self.setup.search == "fast":
            breeding = Breeding(max(64, 4 * count), max(16, count), 3, 0)  # about as long as the round's timings
        if self.setup.search == "fast" and self.setup.target["kind"] in ("llvm", "cuda"):
            # The model of a GPU is rough, so TVM's own search always has a part of its rounds.
            is_shared = self.setup.on_gpu or (guided and len(history) >= EVOLVE_FROM)
            ours = count - count // 3 if is_shared else count
            take(self._realized(task, self._first(task), known), count // 3 if fastest else ours)
            take(self._realized(task, self._steps(fastest), known), ours, SCREENED if guided else 1)
        if guided and len(chosen) < count:
            bred = self.evolve(task, fastest[: breeding.population // 5], breeding)
            take(identified(bred), count - int(count * breeding.random_share))
        misses = 0
        while len(chosen) < count and misses < SAMPLING_TRIES:
            size = min(max(64, 8 * count), 2 * (count - len(chosen)) * 4**misses)
            misses = 0 if take(identified(self.sample(task, size)), count) else misses + 1
        return chosen

    def keep_exact(self, task: Task) -> None:
        super().keep_exact(task)
        self._sketches.pop(task.workload, None)

    def adopt(self, task: Task, schedule: str) -> Candidate:
        state = self.replay(task, schedule)
        return self.candidates(task, {self.identify(task, state): state})[0]

    def like(self, task: Task, own: str | None, lender: Task, schedule: str) -> Iterator[Candidate]:
        theirs = self.design(schedule)
        starts = itertools.chain([self.design(own)] if own else [], self._sketches_of(task))
        for design in (each for start in starts for each in transplanted(start, theirs, is_own=bool(own))):
            if (state := self.realize(task, design)) is not None:
                yield from self.candidates(task, {self.identify(task, state): state})

    def _sketches_of(self, task: Task) -> Iterator[Design]:
        if task.workload not in self._sketches:
            self._sketches[task.workload] = self.sketches(task)
        yield from self._sketches[task.workload]

    def learn(self, histories: Histories) -> bool:
        self._histories = histories
        if self.setup.guided:
            self.cost_model.fit(history for _, history in histories)
        return self.cost_model.trained

    def _scored(self, candidates: list[Candidate]) -> list[Candidate]:
        if not self.cost_model.trained:
            return candidates
        scores = self.cost_model.predict([c.features for c in candidates if c.features is not None])
        return [dataclasses.replace(c, score=float(score)) for c, score in zip(candidates, scores, strict=True)]

    def _realized(self, task: Task, designs: Iterable[Design], known: set[str]) -> Iterator[tuple[str, Any]]:
        for design in designs:
            key = (task.workload, hash(design))
            if self._hashes.get(key, "") is None or self._hashes.get(key) in known:
                continue
            state = self.realize(task, design)
            self._hashes[key] = found = None if state is None else self.identify(task, state)
            if found is not None:
                yield found, state

    def _first(self, task: Task) -> Iterator[Design]:
        if not (sketches := list(self._sketches_of(task))):
            return
        fitted = list(itertools.islice(self._fit.fitted(sketches[0]), FITTED))
        others = (design for sketch in sketches[1:] for design in itertools.islice(self._fit.fitted(sketch), 1))
        if not fitted:
            yield from others
            return
        yield fitted[0]
        if self.setup.on_gpu:  # its sketches differ more: with tensor cores and without, or with the sum split
            yield from others
        if self._fit.is_tiled(fitted[0]):
            lent = (borrowed(fitted[0], self.design(schedule)) for schedule in self._bests_of_similar(task))
            least = NEAR * self._fit.promise(fitted[0])
            useful = (design for design in lent if design and self._fit.promise(design) >= least)
            yield from itertools.islice(useful, LENDERS)
        yield from fitted[1:]
        yield from others

    def _bests_of_similar(self, task: Task) -> Iterator[str]:
        """Other tasks' best schedules, nearest first by the sizes of the first two operands."""

        def sizes(each: Task) -> np.ndarray:
            return np.log([max(size, 1) for shape in each.shapes[:2] for size in shape])

        own = sizes(task)
        others = [pair for pair in self._histories if pair[0] is not task and len(sizes(pair[0])) == len(own)]
        for _, history in sorted(others, key=lambda pair: float(np.abs(sizes(pair[0]) - own).sum())):
            yield from (best.candidate.schedule for best in fastest_first(history)[:1])

    def _steps(self, fastest: Sequence[Outcome]) -> Iterator[Design]:
        for outcome in fastest[:ORIGINS]:
            origin = self.design(outcome.candidate.schedule)
            least = NEAR * self._fit.promise(origin)
            steps = [step for step in neighbours(origin) if self._fit.promise(step) >= least]
            yield from random.sample(steps, len(steps))
