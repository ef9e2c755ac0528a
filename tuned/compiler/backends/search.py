"""The order in which a layer's designs are tried, under any back end."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Generic

from ..ir.layers import Problem
from .base import Backend, D

STEPS_OF_A_KIND = 4


class Space(Generic[D]):
    """The designs that one back end has for one problem."""

    def __init__(self, backend: Backend[D], problem: Problem) -> None:
        self.backend = backend
        self.problem = problem
        self._knobs = backend.knobs(problem)
        offered = sorted(backend.designs(problem), key=lambda pair: pair[1])
        least = {design.method: estimate for design, estimate in reversed(offered)}
        self.ranked = {  # with their estimates, the most promising first
            design: estimate for design, estimate in offered if estimate <= backend.hopeless * least[design.method]
        }

    def defaults(self) -> Iterator[D]:
        """The designs for a layer that has no record. It gets the first of them that fits the device."""
        return filter(self.backend.may_be_default, self.ranked)

    def is_valid(self, design: D) -> bool:
        """Whether a design from elsewhere is one that could have been proposed here."""
        has_known_values = all(getattr(design, knob.name) in knob.values for knob in self._knobs if knob.values)
        return has_known_values and any(self._varied_as(each, design) == design for each in self.ranked)

    def in_order(self, fastest: Sequence[D]) -> Iterator[D]:
        """The best guess for each method, steps from the fastest designs so far, and then the rest. Some come twice."""
        return (design for design in self._in_order(fastest) if self.backend.may_fit(self.problem, design))

    def like(self, own: D | None, lender: D) -> list[D]:
        """Designs near another shape's, which lay the weight out as that one does, in the best method here."""
        kin = [self._varied_as(each, own or each) for each in self.ranked if each.layout == lender.layout]
        kin = [each for each in kin if each.precision in (lender.precision, "float32")]
        kin = [each for each in kin if each.method == kin[0].method]
        kin.sort(key=lambda each: each.distance(own, lender))
        return [*kin[:1], *(self._varied_as(each, lender) for each in kin[:STEPS_OF_A_KIND])]

    def _in_order(self, fastest: Sequence[D]) -> Iterator[D]:
        guesses = list({design.method: design for design in reversed(self.ranked)}.values())
        guesses.sort(key=self.ranked.__getitem__)
        yield from guesses[:1]
        yield from itertools.islice(self.defaults(), 1)
        for design in guesses:
            if self.ranked[design] <= 2 * self.backend.hopeless * self.ranked[guesses[0]]:
                yield design
        for origin in (*(fastest[:1] or guesses[:1]), *fastest[1:4], *guesses):
            yield from self._steps(origin)
        for design in self.ranked:
            if not fastest:
                yield design
            elif design.method == fastest[0].method:
                varied = self._varied_as(design, fastest[0])
                yield varied if self.backend.may_fit(self.problem, varied) else design

    def _varied_as(self, design: D, other: D) -> D:
        """The design with the other's values for the free knobs."""
        return design.having(**{knob.name: getattr(other, knob.name) for knob in self._knobs if knob.values})

    def _steps(self, origin: D) -> Iterator[D]:
        """Each differs from the origin in one knob. The knobs take turns."""
        kin = [self._varied_as(design, origin) for design in self.ranked if design.method == origin.method]
        by_knob = []
        for knob in self._knobs:
            if knob.values:
                neighbours = [origin.having(**{knob.name: value}) for value in knob.values]
            else:
                own = {knob.name: getattr(origin, knob.name)}
                neighbours = [each for each in kin if each.having(**own) == origin]
            by_knob.append([each for each in neighbours if each != origin])
        for steps in itertools.islice(itertools.zip_longest(*by_knob), STEPS_OF_A_KIND):
            yield from filter(None, steps)


@functools.lru_cache(1024)
def space_of(backend: Backend[Any], problem: Problem) -> Space[Any]:
    return Space(backend, problem)
