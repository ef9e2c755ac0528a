"""How a machine's cores lie, and which of them a timing takes."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Core:
    """A logical CPU. `cache` and `physical` are the lowest numbers among those that share one with it."""

    node: int
    cache: int  # the last level
    physical: int
    number: int


@dataclass(frozen=True)
class Seat:
    """The cores of one timing."""

    cores: tuple[int, ...]
    reserved: frozenset[int]  # with their siblings, which stay idle
    zone: frozenset[int]  # all that share their memory, and so their cache


class Topology:
    def __init__(self, cores: Iterable[Core]) -> None:
        self._cores = sorted(cores)
        self._physical = [list(group) for _, group in itertools.groupby(self._cores, lambda core: core.physical)]
        self._seats: dict[int, list[Seat]] = {}
        self.numbers = sorted(core.number for core in self._cores)
        # Siblings come last, because they add little. Timings fill the machine from its other end.
        self.for_other_work = _by_layer(self._physical[::-1])

    def seats(self, threads: int) -> list[Seat]:
        """As many separate sets as fit, each within one cache if it can be, or else within one NUMA node."""
        if threads not in self._seats:
            self._seats[threads] = [self._seat(physical, threads) for physical in self._sets(threads)]
        return self._seats[threads]

    def _sets(self, threads: int) -> list[list[list[Core]]]:
        levels: tuple[Callable[[list[Core]], object], ...] = (
            lambda siblings: siblings[0].cache,
            lambda siblings: siblings[0].node,
            lambda siblings: None,
        )
        for level in levels:
            groups = [list(group) for _, group in itertools.groupby(self._physical, level)]
            sets = [each[at : at + threads] for each in groups for at in range(0, len(each) - threads + 1, threads)]
            if sets:
                return sets
        return [self._physical] if threads <= len(self._cores) else []

    def _seat(self, physical: list[list[Core]], threads: int) -> Seat:
        nodes, numbers = {siblings[0].node for siblings in physical}, _by_layer(physical)
        zone = frozenset(core.number for core in self._cores if core.node in nodes)
        return Seat(tuple(sorted(numbers[:threads])), frozenset(numbers), zone)


def _by_layer(physical: list[list[Core]]) -> list[int]:
    """The first logical CPU of each, then the second."""
    return [core.number for layer in itertools.zip_longest(*physical) for core in layer if core]
